"""Finds the Parquet file that a statement failed on, which DuckDB's own message often does not name."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from sqltree.data.sources.files import expand, format_of, pattern_for
from sqltree.engines.base import Engine
from sqltree.errors import SqlTreeError, StatementError


@contextmanager
def naming_damaged_files(engine: Engine, inputs: Sequence[object]) -> Iterator[None]:
    """Damage inside a file shows only once its rows are read, and any statement may be the first to do so."""
    try:
        yield
    except SqlTreeError as error:
        if isinstance(error, StatementError) or isinstance(error.__cause__, StatementError):
            for data in inputs:
                for path in _parquet_files(data):
                    _read_through(engine, path)
        raise


def _parquet_files(data: object) -> list[Path]:
    if isinstance(data, str | os.PathLike | list | tuple):
        with suppress(SqlTreeError):
            return [path for path in expand(data)[0] if format_of(path) == "Parquet"]
    return []


def _read_through(engine: Engine, path: Path) -> None:
    scan = engine.render("duckdb/read/parquet.sql", patterns=[pattern_for(path)])
    try:
        engine.run("duckdb/read/every_cell.sql", scan=scan)
    except StatementError as error:
        if "transaction is aborted" in str(error):  # The caller's own, in which no file can be read any more.
            return
        raise SqlTreeError(
            f"Cannot read {path} as Parquet. If it is damaged, copy or write it again. ({error})"
        ) from error
