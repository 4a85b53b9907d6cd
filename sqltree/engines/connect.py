"""Finds the kind of database that `con=` or `db` names, and opens it."""

import importlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from sqltree.engines.base import Engine, Trace
from sqltree.errors import SqlTreeError, StatementError

BACKENDS = ("spark", "server", "duckdb")
"""The folders of this package, in the order in which they are asked. The `backend` module of each has:

- `accepts(con, data)`: whether `con`, or without one the `data`, is of its kind;
- `connect(con, data, limits, trace, writable)`: a context manager for its `Engine`;
- `catalog(db, access)`: a context manager for its `store.catalog.Catalog`.
"""

Limits = dict[str, object]
"""`threads` and `memory_limit`, where they are given."""

_SIZE = re.compile(r"(?=[\d.]*[1-9])\d+(\.\d+)? ?[KMGT]i?B", re.IGNORECASE)


def backend_for(con: object, data: object = None) -> Any:
    for name in BACKENDS:
        backend = importlib.import_module(f"sqltree.engines.{name}.backend")
        if backend.accepts(con, data):
            return backend
    raise SqlTreeError(
        "Expected a DuckDB connection or the path of a DuckDB file, a postgresql:// URL, an ADBC connection "
        f"or a SparkSession, not a {type(con).__name__}."
    )


@contextmanager
def connect(
    con: object = None,
    *,
    threads: int | None = None,
    memory_limit: str | None = None,
    trace: Trace | None = None,
    writable: bool = False,
    data: object = None,
) -> Iterator[Engine]:
    """An engine that leaves nothing behind. A database is only read unless it is opened as `writable`."""
    limits, engine = _limits(threads, memory_limit), None
    try:
        with backend_for(con, data).connect(con, data, limits, trace, writable) as engine:
            yield engine
    except SqlTreeError as error:
        is_the_databases = isinstance(error, StatementError) or isinstance(error.__cause__, StatementError)
        if engine is None or not (engine.secrets and is_the_databases):
            raise
        message = re.sub("|".join(map(re.escape, engine.secrets)), "...", str(error))
        raise SqlTreeError(message) from None


def _limits(threads: object, memory_limit: object) -> Limits:
    threads = int(threads) if isinstance(threads, np.integer) else threads
    if threads is not None and (not isinstance(threads, int) or isinstance(threads, bool) or threads < 1):
        raise SqlTreeError(f"threads must be a whole number of at least 1, not {threads!r}.")
    if memory_limit is not None and not (isinstance(memory_limit, str) and _SIZE.fullmatch(memory_limit)):
        raise SqlTreeError(f"memory_limit must be a size such as '500MB' or '2GB', not {memory_limit!r}.")
    limits = {"threads": threads, "memory_limit": memory_limit}
    return {name: value for name, value in limits.items() if value is not None}
