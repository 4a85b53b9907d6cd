"""The databases that run sqltree's SQL."""
