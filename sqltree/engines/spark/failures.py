"""Spark's failures as errors that say what to change."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from py4j.protocol import Py4JError
from pyspark.errors import PySparkException

from sqltree.errors import SqlTreeError, StatementError

_SERVERLESS = (
    "Databricks serverless compute forbids the settings and global views that sqltree needs. Use classic "
    "compute, or train in DuckDB on a Parquet export and score with exported SQL (dialect='spark')."
)
_ADVICE = {
    "CONFIG_NOT_AVAILABLE": _SERVERLESS,
    "NOT_SUPPORTED_WITH_SERVERLESS": _SERVERLESS,
    "MANAGED_TABLE_FORMAT": "Unity Catalog does not manage Parquet tables. Save models to a DuckDB file, or "
    "make a schema of hive_metastore the current one.",
    "CHECKPOINT_RDD_BLOCK_ID_NOT_FOUND": "Spark lost an executor, and with it a part of the work table. "
    "Run it again, on executors that are not taken away meanwhile.",
    "OutOfMemoryError": "Spark ran out of memory. Raise spark.executor.memory, or with a local master "
    "spark.driver.memory.",
    "No space left on device": "Spark's disk is full. Free some space, or point spark.local.dir elsewhere.",
}


@contextmanager
def translated() -> Iterator[None]:
    """Lets only SqlTreeError and KeyboardInterrupt out of a call to Spark."""
    try:
        yield
    except (PySparkException, Py4JError, ConnectionError) as error:
        text = str(error)
        for sign, advice in _ADVICE.items():
            if sign in text:
                raise SqlTreeError(f"{advice} ({sign})") from error
        # What follows is a Java stack trace, a query plan or an excerpt of generated SQL.
        text = re.sub(r"^An error occurred while calling \S+\n: ", "", text)
        raise StatementError(re.split(r" SQLSTATE:|\n", text.strip())[0]) from error
