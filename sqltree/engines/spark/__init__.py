"""Running statements in Spark. Nothing imports pyspark until there is a session, or one is asked for."""

from sqltree.engines.spark.sessions import SparkSession, is_spark, start_session

__all__ = ["SparkSession", "is_spark", "start_session"]
