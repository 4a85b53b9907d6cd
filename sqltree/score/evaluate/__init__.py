"""How well a model predicts, and whether the data has changed."""
