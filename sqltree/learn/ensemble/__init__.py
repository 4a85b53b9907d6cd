"""Forests and boosting: many trees grown together, level by level, on one binned table."""
