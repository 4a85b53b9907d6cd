"""Runs a model's SQL on data."""
