"""The table that all trees of a model share: its encoding, its bins and its folds."""
