"""A model as SQL expressions."""
