"""Spark as an engine. Nothing imports pyspark until there is a session, or one is asked for."""
