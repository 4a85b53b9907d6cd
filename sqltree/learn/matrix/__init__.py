"""The table that all trees of a model share: its encoding and its bins."""
