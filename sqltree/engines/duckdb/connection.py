"""Opens a DuckDB of sqltree's own, a database file or the caller's connection."""

import os
import re
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import duckdb

from sqltree.engines.base import Trace
from sqltree.engines.connect import Limits
from sqltree.engines.duckdb.engine import DuckDBEngine
from sqltree.engines.duckdb.failures import SPILL_PREFIX, translated
from sqltree.engines.duckdb.interrupts import on_interrupt
from sqltree.engines.duckdb.read.damage import naming_damaged_files
from sqltree.errors import SqlTreeError, StatementError
from sqltree.sql.render import render

LOCK_TIMEOUT = 2.0
"""Seconds to wait for a file that another process holds, which is long enough for it to save a model."""

_REMOTE = re.compile(r"[A-Za-z_]{2,}:|[\w+]{2,}:/|(?is:.*\b(password|pwd)\s*=)")
"""A URL, a database of an extension such as md:, and a connection string. C: is a drive."""

_LOCKS: WeakKeyDictionary[duckdb.DuckDBPyConnection, AbstractContextManager[object]] = WeakKeyDictionary()
_LOCKS_GUARD = threading.Lock()


def connection_lock(con: object) -> AbstractContextManager[object]:
    """Held for a whole call, since a connection has one pending result and one transaction."""
    if not isinstance(con, duckdb.DuckDBPyConnection):
        return nullcontext()
    with _LOCKS_GUARD:
        return _LOCKS.setdefault(con, threading.RLock())


@contextmanager
def open_engine(
    con: Any,
    limits: Limits,
    trace: Trace | None,
    writable: bool,
    make: Callable[..., DuckDBEngine] = DuckDBEngine,
) -> Iterator[DuckDBEngine]:
    """A caller's connection is used as it is. A file must exist."""
    private = None
    with connection_lock(con), ExitStack() as stack:
        if isinstance(con, duckdb.DuckDBPyConnection):
            connection = con
            _refuse_limits(limits, "your own connection")
        else:
            spill = stack.enter_context(tempfile.TemporaryDirectory(prefix=SPILL_PREFIX))
            connection = private = stack.enter_context(_private(limits, spill))
            if con is not None and (shared := _attach(connection, database_path(con), writable)):
                connection = stack.enter_context(closing(shared))
                _refuse_limits(limits, "a database that this program already has open")
        engine = stack.enter_context(closing(make(connection, trace)))
        if connection is private:
            engine.spill_folder, engine.may_limit_memory = Path(spill), "memory_limit" not in limits
        with on_interrupt(engine.interrupt), naming_damaged_files(engine, engine.inputs):
            yield engine


def database_path(db: str | os.PathLike[str]) -> Path:
    if os.fspath(db).startswith(":memory:"):
        raise SqlTreeError("':memory:' would be a new, empty database each time. Pass a connection instead.")
    if _REMOTE.match(os.fspath(db)) and not Path(db).is_file():
        shown = re.sub(r"(?s)([?=]|(?<=:).*[@=]).*", "...", os.fspath(db))  # Without a token or password.
        raise SqlTreeError(
            f"{shown!r} names a remote or attached database, and only local DuckDB files are opened by path. "
            "Of servers, PostgreSQL is opened by its postgresql:// URL. In Python, open any other with "
            "duckdb.connect or its ADBC driver, and pass the connection. "
            "For a local file of that name, put ./ before it."
        )
    return Path(db).expanduser().absolute()


def _refuse_limits(limits: Limits, owner: str) -> None:
    if limits:
        raise SqlTreeError(
            f"{' and '.join(limits)} cannot be given with {owner}, whose settings sqltree never changes. "
            f"Run SET {next(iter(limits))} on that connection instead."
        )


@contextmanager
def _private(limits: Limits, spill: str) -> Iterator[duckdb.DuckDBPyConnection]:
    """An in-memory database of our own, which spills into that folder."""
    with closing(duckdb.connect()) as connection:
        settings = {
            "temp_directory": spill,
            "enable_progress_bar": False,
            "Calendar": "gregorian",  # The default follows the machine's locale.
            "perfect_ht_threshold": 22,  # Lets histograms be counted in arrays and not in hash tables.
            "python_enable_replacements": False,  # Else a misspelt table could name one of our variables.
        }
        with translated():
            connection.execute(render("duckdb/settings.sql", settings=settings | limits)).fetchall()
        yield connection


def _attach(
    connection: duckdb.DuckDBPyConnection, path: Path, writable: bool
) -> duckdb.DuckDBPyConnection | None:
    """Makes the file the connection's database; or, if this process has it open, returns a way into that."""
    if path.is_dir():
        raise SqlTreeError(f"{path} is a folder. Name a DuckDB file.")
    if not path.is_file():
        raise SqlTreeError(f"There is no database file {path}.")
    if writable and not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)):
        raise SqlTreeError(f"{path} or its folder is read-only. Change the permissions, or use another file.")
    # The name that DuckDB gives the file when it opens it alone, since views and queries may spell it out.
    name = path.name.strip(".").partition(".")[0]
    name += "_db" if name.lower() in ("memory", "main", "temp", "system", "") else ""
    statement = render("duckdb/attach.sql", path=str(path), name=name, read_only=not writable)
    deadline = time.monotonic() + LOCK_TIMEOUT
    while True:
        try:
            with translated():
                connection.execute(statement).fetchall()
            return None
        except StatementError as error:
            is_open_here = isinstance(error.__cause__, duckdb.ResourceInUseException)
            if is_open_here:
                with suppress(duckdb.Error):
                    return duckdb.connect(path)
            if not (is_open_here or re.search("Could not set lock|already open in", str(error))):
                raise _unreadable_error(path, error) from error
            if time.monotonic() > deadline:
                raise _locked_error(path, error, is_open_here) from error
        time.sleep(0.1)


def _unreadable_error(path: Path, error: StatementError) -> SqlTreeError:
    if "not a valid DuckDB database" in str(error):
        return SqlTreeError(f"{path} is not a DuckDB database. Name a DuckDB file.")
    return SqlTreeError(f"Cannot open the database {path}. {error}")


def _locked_error(path: Path, error: StatementError, is_open_here: bool) -> SqlTreeError:
    if is_open_here:
        return SqlTreeError(
            f"{path} is locked by another connection in this program. Close it, or pass it and not the path."
        )
    holder = re.search(r"PID \d+", str(error))
    return SqlTreeError(
        f"{path} is locked by another program{f' ({holder[0]})' if holder else ''}. "
        "Close it there, or use another file."
    )
