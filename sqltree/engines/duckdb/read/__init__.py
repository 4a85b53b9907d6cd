"""Opens files, tables, queries and DataFrames, each as a `Source`."""
