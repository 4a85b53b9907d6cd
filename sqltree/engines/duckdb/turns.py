"""Lets threads that share one DuckDB connection take turns at it.

A connection holds one pending result and one transaction, so a turn lasts for a whole call and not for one
statement.
"""

import threading
from contextlib import AbstractContextManager, nullcontext
from weakref import WeakKeyDictionary

import duckdb

_LOCKS: WeakKeyDictionary[duckdb.DuckDBPyConnection, AbstractContextManager[object]] = WeakKeyDictionary()
_FINDING = threading.Lock()


def turn_at(con: object) -> AbstractContextManager[object]:
    """Waits until no other thread's call is using `con`. Anything but a DuckDB connection needs no turn."""
    if not isinstance(con, duckdb.DuckDBPyConnection):
        return nullcontext()
    with _FINDING:
        return _LOCKS.setdefault(con, threading.RLock())
