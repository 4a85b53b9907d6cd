"""Writes rows to a file, a table or standard output."""
