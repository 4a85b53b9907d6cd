"""Keeps the files of a Delta or Iceberg table from being read as plain Parquet."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from sqltree.errors import SqlTreeError
from sqltree.sql.render import literal

_ICEBERG_MARKS = ("*.metadata.json", "*.metadata.json.gz", "version-hint.text")


def refuse_lake_files(paths: Iterable[Path], dialect: str = "duckdb") -> None:
    """Only a table's log knows which of its files, and which of their rows, have been deleted."""
    folders = {
        folder for path in paths for place in (path.absolute(), path.resolve()) for folder in place.parents
    }
    for folder in sorted(folders):
        with suppress(OSError):  # A folder above the data may be closed to us.
            if (folder / "_delta_log").is_dir():
                raise lake_error(str(folder), "Delta", dialect)
            if any(any((folder / "metadata").glob(mark)) for mark in _ICEBERG_MARKS):
                raise lake_error(str(folder), "Iceberg", dialect)


def lake_error(folder: str, kind: str, dialect: str) -> SqlTreeError:
    if dialect == "spark":
        way = f"Name the table with sqltree.Table(...), or load it with spark.read.format({kind.lower()!r})."
    else:
        way = f'Read it with sqltree.Query(...): "SELECT * FROM {kind.lower()}_scan({literal(folder)})".'
    article = "an" if kind == "Iceberg" else "a"
    return SqlTreeError(f"{folder} is {article} {kind} table, whose files include deleted rows. {way}")
