"""The stored tables in DuckDB, where each save or drop is one transaction."""

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

import duckdb

from sqltree import score
from sqltree.engines.base import Engine, Row
from sqltree.engines.connect import connect
from sqltree.engines.duckdb.connection import LOCK_TIMEOUT, connection_lock, database_path
from sqltree.errors import SqlTreeError, warn
from sqltree.model import Model
from sqltree.store.catalog import FUNCTIONS, WRITE_LOCK, Access, Catalog, function_bodies


class DuckDBCatalog(Catalog):
    _engine: Engine

    def _existing_columns(self) -> set[Row]:
        return set(self._engine.rows(self._engine.render("duckdb/catalog/existing_columns.sql")))

    def save(self, name: str, model: Model, replace: bool) -> None:
        self.check_free(name, replace)
        bodies = function_bodies(model, name, _macro_body)
        staged, earlier = self.stage(model), self.stage_upgrade()
        with _transaction(self._engine):
            self.upgrade(earlier)
            self.remove(self.find(name) or name)
            self.add(name, staged)
            self._set_macros(name, bodies)
        _checkpoint(self._engine)

    def drop(self, name: str) -> None:
        with _transaction(self._engine):
            self.remove(name)
        _checkpoint(self._engine)

    def remove(self, saved: str) -> None:
        super().remove(saved)
        self._set_macros(saved, {})

    def _set_macros(self, name: str, bodies: dict[str, str]) -> None:
        """A macro that has no body is dropped."""
        engine = self._engine
        (place,) = engine.rows("SELECT current_database(), current_schema()")
        for kind in FUNCTIONS:
            values = {"place": list(place), "name": f"sqltree_{kind}_{name}", "body": bodies.get(kind)}
            engine.run("duckdb/catalog/macro.sql", **values)


@contextmanager
def open_catalog(db: object, access: Access) -> Iterator[Catalog]:
    if access == "read":
        # In a transaction, since another thread may be replacing a model.
        with connect(db) as engine, nullcontext() if _session(engine)[0] else _transaction(engine):
            yield DuckDBCatalog(engine)
        return
    with connection_lock(db), WRITE_LOCK:
        if access != "drop" and isinstance(db, str | os.PathLike) and not database_path(db).exists():
            path = database_path(db).resolve()
            with _folder_beside(path) as folder:
                if access == "save":
                    _create_file(path, folder / "new.duckdb")
                else:
                    db = None  # It would be as empty as a new database in memory.
        with connect(db, writable=True) as engine:
            in_transaction, is_read_only = _session(engine)
            if in_transaction:
                raise SqlTreeError(
                    "The connection is inside a transaction, and a model is saved or dropped in one of its "
                    "own. Commit or roll back first."
                )
            if is_read_only:
                raise SqlTreeError(
                    "The connection is read-only. Use a writable one, or the path of another file."
                )
            yield DuckDBCatalog(engine)


def _macro_body(model: Model, position: int | None) -> str:
    return score.macro_body(model, "input_row", position)


def _session(engine: Engine) -> tuple[bool, bool]:
    """Whether the caller has a transaction open, and whether the database is read-only."""
    [(first, _)], [(second, is_read_only)] = (engine.run("duckdb/catalog/session.sql") for _ in range(2))
    return first == second, is_read_only


@contextmanager
def _transaction(engine: Engine) -> Iterator[None]:
    try:
        engine.rows("BEGIN")
        yield
        engine.rows("COMMIT")
    except BaseException:
        with suppress(SqlTreeError):  # A COMMIT that fails has rolled back already.
            engine.rows("ROLLBACK")
        raise


def _checkpoint(engine: Engine) -> None:
    """Moves the change from the write-ahead log into the file, so that a copy of the file alone holds it.

    In another kind of database the word means something else: DuckLake expires snapshots and deletes files.
    """
    if engine.run("duckdb/catalog/database_type.sql") != [("duckdb",)]:
        return
    deadline = time.monotonic() + LOCK_TIMEOUT
    while True:
        try:
            engine.rows("CHECKPOINT")
            return
        except SqlTreeError as error:
            is_busy = isinstance(error.__cause__, duckdb.TransactionException)  # Another thread is at work.
            if not is_busy or time.monotonic() > deadline:
                warn(
                    f"The change is committed, but for now only to the .wal file beside the database. {error}"
                )
                return
        time.sleep(0.02)


@contextmanager
def _folder_beside(path: Path) -> Iterator[Path]:
    try:
        with tempfile.TemporaryDirectory(prefix=".sqltree-", dir=path.parent) as folder:
            yield Path(folder)
    except OSError as error:
        raise SqlTreeError(f"Cannot create the database {path}: {error.strerror}.") from error


def _create_file(path: Path, draft: Path) -> None:
    """DuckDB cannot open a file whose header was cut short, so it gets its name only once it has one."""
    with connect() as engine:
        engine.run("duckdb/catalog/create_file.sql", path=str(draft))
        try:
            path.hardlink_to(draft)  # Unlike a rename, it spares a file that another process has just made.
        except OSError:
            if not path.exists():  # A file system without hard links.
                draft.rename(path)
