"""The exact grower: it tries every threshold, a level of many trees at a time."""
