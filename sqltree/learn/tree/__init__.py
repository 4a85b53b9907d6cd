"""A single tree from start to end: which trees to grow, their pruning, and the model."""
