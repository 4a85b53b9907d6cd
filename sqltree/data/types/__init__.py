"""Decides the type of a column, whatever its source, and reads new data as a model's own was read."""
