"""The same splits, counted anew on other rows."""
