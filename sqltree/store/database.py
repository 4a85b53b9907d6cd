"""Saving, loading and dropping models: in DuckDB, each as one transaction, or in Spark."""

import os
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import duckdb
import pandas as pd

from sqltree import score
from sqltree.engines.base import Engine
from sqltree.engines.connect import LOCK_PATIENCE, connect, database_path
from sqltree.engines.duckdb.turns import turn_at
from sqltree.engines.spark import SparkSession, is_spark
from sqltree.errors import SqlTreeError, warn
from sqltree.model import Model
from sqltree.store.catalog import Catalog, check_name, stage

Database = str | os.PathLike[str] | duckdb.DuckDBPyConnection | SparkSession

# DuckDB keeps other processes out. Threads take turns here, where it would abort one of them.
_WRITING = threading.Lock()


def save(db: Database, name: str, model: Model, *, replace: bool = False) -> None:
    check_name(name)
    if is_spark(db, "SparkSession"):
        with _in_spark(db) as (engine, catalog):
            catalog.check_free(name, replace)
            catalog.upgrade(catalog.stage_upgrade())
            catalog.add(name, stage(engine, model))
        return
    bodies = _macro_bodies(model, name)
    with turn_at(db), _WRITING:
        if path := _new_path(db):
            _create_file(path)
        with _writable(db) as engine:
            catalog = Catalog(engine)
            catalog.check_free(name, replace)
            staged, earlier = stage(engine, model), catalog.stage_upgrade()
            with _transaction(engine):
                catalog = Catalog(engine)
                catalog.upgrade(earlier)
                _remove(engine, catalog, catalog.find(name) or name)
                catalog.add(name, staged)
                _set_macros(engine, name, bodies)
            _checkpoint(engine)


def check_can_save(db: Database, name: str, *, replace: bool = False) -> None:
    """Raises what `save` would, before there is a model to lose. It writes nothing and keeps no lock."""
    check_name(name)
    if path := _new_path(db):
        with _folder_beside(path):
            return
    with _writable(db) as engine:
        Catalog(engine).check_free(name, replace)


def drop(db: Database, name: str) -> None:
    if is_spark(db, "SparkSession"):
        with _in_spark(db) as (_, catalog):
            catalog.check_writable()
            catalog.remove(catalog.resolve(name))
        return
    with turn_at(db), _WRITING, _writable(db) as engine:
        catalog = Catalog(engine)
        catalog.check_writable()
        with _transaction(engine):
            _remove(engine, catalog, catalog.resolve(name))
        _checkpoint(engine)


def load(db: Database, name: str) -> Model:
    with _snapshot(db) as catalog:
        model = catalog.read(name)
    if any(tree.is_stale for tree in model.trees):
        advice = "Train it again" if model.ensemble else "Run refit"
        warn(
            f"The splits of {name!r} were edited after its rows were counted, so its counts, predictions and "
            f"macros are those of the old splits. {advice} to count them anew, and save the result."
        )
    return model


def models(db: Database) -> pd.DataFrame:
    with _snapshot(db) as catalog:
        return catalog.listing()


def _macro_bodies(model: Model, name: str) -> dict[str, str]:
    classes = {"predict": None} | ({} if model.positive is None else {"probability": model.positive})
    bodies, failures = {}, {}
    for kind, position in classes.items():
        try:
            bodies[kind] = score.macro_body(model, "input_row", position)
        except SqlTreeError as error:
            failures[f"sqltree_{kind}_{name}"] = error
    if failures:
        warn(f"The model is saved without the macro {' or '.join(failures)}. {next(iter(failures.values()))}")
    return bodies


def _remove(engine: Engine, catalog: Catalog, name: str) -> None:
    catalog.remove(name)
    _set_macros(engine, name, {})


def _set_macros(engine: Engine, name: str, bodies: dict[str, str]) -> None:
    """A macro that has no body is dropped."""
    (place,) = engine.rows("SELECT current_database(), current_schema()")
    for kind in ("predict", "probability"):
        macro = f"sqltree_{kind}_{name}"
        engine.rows(engine.render("store/macro.sql", place=list(place), name=macro, body=bodies.get(kind)))


def _session(engine: Engine) -> tuple[bool, bool]:
    """Whether the caller has a transaction open, and whether the database is read-only."""
    statement = engine.render("store/session.sql")
    (first, _), (second, is_read_only) = engine.rows(statement) + engine.rows(statement)
    return first == second, is_read_only


@contextmanager
def _open(db: Database, writable: bool) -> Iterator[Engine]:
    if db is None:
        raise SqlTreeError("db must be the path of a DuckDB file or a connection, not None.")
    with connect(db, writable=writable) as engine:
        yield engine


@contextmanager
def _in_spark(session: object) -> Iterator[tuple[Engine, Catalog]]:
    """With no transactions to keep them apart, readers take turns too."""
    from sqltree.engines.spark.engine import SparkEngine
    from sqltree.store.spark_catalog import SparkCatalog

    with _WRITING, closing(SparkEngine(session)) as engine:
        yield engine, SparkCatalog(engine)


@contextmanager
def _writable(db: Database) -> Iterator[Engine]:
    with _open(db, writable=True) as engine:
        in_transaction, is_read_only = _session(engine)
        if in_transaction:
            raise SqlTreeError(
                "The connection is inside a transaction, and a model is saved or dropped in one of its own. "
                "Commit or roll back first."
            )
        if is_read_only:
            raise SqlTreeError(
                "The connection is read-only. Use a writable one, or the path of another file."
            )
        yield engine


@contextmanager
def _snapshot(db: Database) -> Iterator[Catalog]:
    """The catalog as of one moment, although another thread may be replacing a model."""
    if is_spark(db, "SparkSession"):
        with _in_spark(db) as (_, catalog):
            yield catalog
        return
    with _open(db, writable=False) as engine:
        in_transaction, _ = _session(engine)
        if in_transaction:
            yield Catalog(engine)
        else:
            with _transaction(engine):
                yield Catalog(engine)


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
    if engine.rows(engine.render("store/database_type.sql")) != [("duckdb",)]:
        return
    deadline = time.monotonic() + LOCK_PATIENCE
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


def _new_path(db: Database) -> Path | None:
    if isinstance(db, str | os.PathLike) and not (path := database_path(db)).exists():
        return path.resolve()
    return None


@contextmanager
def _folder_beside(path: Path) -> Iterator[Path]:
    try:
        with tempfile.TemporaryDirectory(prefix=".sqltree-", dir=path.parent) as folder:
            yield Path(folder)
    except OSError as error:
        raise SqlTreeError(f"Cannot create the database {path}: {error.strerror}.") from error


def _create_file(path: Path) -> None:
    """DuckDB cannot open a file whose header was cut short, so it gets its name only once it has one."""
    with _folder_beside(path) as folder, connect() as engine:
        draft = folder / "new.duckdb"
        engine.rows(engine.render("store/create_file.sql", path=str(draft)))
        try:
            path.hardlink_to(draft)  # Unlike a rename, it spares a file that another process has just made.
        except OSError:
            if not path.exists():  # A file system without hard links.
                draft.rename(path)
