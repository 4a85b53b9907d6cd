"""Keeps the files of a Delta or Iceberg table from being read as plain Parquet."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from sqltree.errors import SqlTreeError
from sqltree.sql.render import literal

_ICEBERG_MARKS = ("*.metadata.json", "*.metadata.json.gz", "version-hint.text")

Advice = Callable[[str, str], str]
"""How an engine reads a table, given its folder and its kind."""


def _scan(folder: str, kind: str) -> str:
    return f'Read it with sqltree.Query(...): "SELECT * FROM {kind.lower()}_scan({literal(folder)})".'


def refuse_lake_files(paths: Iterable[Path], advice: Advice = _scan) -> None:
    """Only a table's log knows which of its files, and which of their rows, have been deleted."""
    folders = {
        folder for path in paths for place in (path.absolute(), path.resolve()) for folder in place.parents
    }
    for folder in sorted(folders):
        with suppress(OSError):  # A folder above the data may be closed to us.
            if (folder / "_delta_log").is_dir():
                raise lake_error(str(folder), "Delta", advice)
            if any(any((folder / "metadata").glob(mark)) for mark in _ICEBERG_MARKS):
                raise lake_error(str(folder), "Iceberg", advice)


def lake_error(folder: str, kind: str, advice: Advice) -> SqlTreeError:
    article = "an" if kind == "Iceberg" else "a"
    return SqlTreeError(
        f"{folder} is {article} {kind} table, whose files include deleted rows. {advice(folder, kind)}"
    )
