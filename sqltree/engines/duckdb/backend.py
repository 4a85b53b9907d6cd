"""DuckDB, the default: a file's path, a connection, or no `con` at all."""

import os
from contextlib import AbstractContextManager

import duckdb

from sqltree.engines.base import Engine, Trace
from sqltree.engines.connect import Limits
from sqltree.engines.duckdb.catalog import open_catalog as catalog
from sqltree.engines.duckdb.connection import open_engine

__all__ = ["accepts", "catalog", "connect"]


def accepts(con: object, data: object) -> bool:
    return con is None or isinstance(con, str | os.PathLike | duckdb.DuckDBPyConnection)


def connect(
    con: object, data: object, limits: Limits, trace: Trace | None, writable: bool
) -> AbstractContextManager[Engine]:
    return open_engine(con, limits, trace, writable)
