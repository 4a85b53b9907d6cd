"""A SparkSession, or a Spark DataFrame, which brings its own."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from typing import Any

from sqltree.engines.base import Engine, Trace
from sqltree.engines.connect import Limits
from sqltree.engines.spark.sessions import is_spark
from sqltree.errors import SqlTreeError
from sqltree.store.catalog import WRITE_LOCK, Access, Catalog


def accepts(con: object, data: object) -> bool:
    return is_spark(con, "SparkSession") or (con is None and is_spark(data, "DataFrame"))


def connect(
    con: Any, data: Any, limits: Limits, trace: Trace | None, writable: bool
) -> AbstractContextManager[Engine]:
    from sqltree.engines.spark.engine import SparkEngine

    if limits:
        raise SqlTreeError(f"{' and '.join(limits)} cannot be given with Spark. Configure Spark instead.")
    return closing(SparkEngine(data.sparkSession if con is None else con, trace))


@contextmanager
def catalog(db: object, access: Access) -> Iterator[Catalog]:
    """With no transactions to keep them apart, readers take the lock too."""
    from sqltree.engines.spark.catalog import SparkCatalog
    from sqltree.engines.spark.engine import SparkEngine

    with WRITE_LOCK, closing(SparkEngine(db)) as engine:
        yield SparkCatalog(engine)
