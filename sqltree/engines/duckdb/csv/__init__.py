"""Opens delimited text as columns of untyped cells."""
