"""Writes a query's rows to a file, a table or standard output: whole, or not at all."""

import codecs
import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from sqltree.data.output import DELIMITERS, Output, output_path
from sqltree.data.sources.files import is_gzip, suffix_of
from sqltree.data.sources.source import Source, listed
from sqltree.data.specs import Table
from sqltree.data.types.expressions import kind_of
from sqltree.engines.base import Engine
from sqltree.engines.duckdb.failures import SPILL_PREFIX
from sqltree.errors import SqlTreeError, StatementError

_JSON = (".jsonl", ".ndjson")


def check_output(engine: Engine, output: Output, replace: bool, source: Source | None) -> None:
    if isinstance(output, Table):
        _check_table(engine, output, replace, source.tables if source else ())
    elif (path := output_path(output)) is not None:
        try:
            _check_file(path, replace, source.paths if source else ())
        except OSError as error:
            raise SqlTreeError(f"Cannot write {path}: {error.strerror}.") from error


def _check_file(path: Path, replace: bool, inputs: Sequence[Path]) -> None:
    if path.is_dir():
        raise SqlTreeError(f"{path} is a folder. Name a file, such as {path / 'scored.parquet'}.")
    if suffix_of(path) not in (*DELIMITERS, *_JSON) and path.suffix.lower() != ".parquet":
        raise SqlTreeError(
            f"Cannot tell what to write to {path}. End its name in .parquet, .csv, .tsv or .jsonl."
        )
    folder = path.resolve().parent
    if not folder.is_dir():
        raise SqlTreeError(f"Cannot write {path}: there is no folder {folder}.")
    exists = path.exists()
    if exists and any(path.samefile(other) for other in inputs):
        raise SqlTreeError(f"{path} is also an input, and inputs are never changed. Write to another file.")
    if not os.access(folder, os.W_OK | os.X_OK) or (
        exists and not (path.is_file() and os.access(path, os.W_OK))
    ):
        raise SqlTreeError(f"Cannot write {path}: it or its folder is read-only. Write somewhere else.")
    if exists and not replace:
        raise SqlTreeError(
            f"{path} already exists. Use replace=True to overwrite it, or write to another file."
        )


def _check_table(engine: Engine, table: Table, replace: bool, inputs: Sequence[str]) -> None:
    def located(name: Table) -> list[tuple[str, str, str]]:
        return engine.run("duckdb/write/locate_table.sql", parts=name.parts)

    existing = located(table)
    if any(place in existing for name in inputs if existing for place in located(Table(name))):
        raise SqlTreeError(
            f"The table {table.name} is also an input, and inputs are never changed. Use another."
        )
    if existing and not replace:
        raise SqlTreeError(
            f"The table {table.name} already exists. Use replace=True to overwrite it, or use another."
        )
    places = engine.run("duckdb/write/locate_schema.sql", parts=table.parts[:-1])
    if not places:
        raise SqlTreeError(
            f"Cannot write the table {table.name}: there is no schema {listed(table.parts[:-1])}."
        )
    if all(is_read_only for (is_read_only,) in places):
        raise SqlTreeError(f"Cannot write the table {table.name}: its database is open read-only.")


def write_output(engine: Engine, select: str, output: Output, replace: bool, spreadsheet_safe: bool) -> int:
    """A file is written beside its place and then renamed into it."""
    if isinstance(output, Table):
        statement = engine.render(
            "duckdb/write/table.sql", parts=output.parts, select=select, replace=replace
        )
        try:
            return int(engine.rows(statement)[0][0])
        except StatementError as error:
            raise SqlTreeError(f"Cannot write the table {output.name}. {error}") from error
    path = output_path(output)
    if delimiter := "," if path is None else DELIMITERS.get(suffix_of(path)):
        select = _csv_fields(engine, select, delimiter, spreadsheet_safe)
    if path is not None and path.suffix.lower() == ".parquet":
        select = _with_all_digits(engine, select)
    if path is None:
        with tempfile.TemporaryDirectory(prefix=SPILL_PREFIX) as scratch:
            n_rows = _copy(engine, select, Path(scratch, "output.csv"))
            _print(Path(scratch, "output.csv"))
        return n_rows
    place = path.resolve()
    try:
        with tempfile.TemporaryDirectory(prefix=".sqltree-", dir=place.parent) as scratch:
            draft = Path(scratch, path.name)
            n_rows = _copy(engine, select, draft)
            _check_file(path, replace, ())  # It may have appeared meanwhile.
            with suppress(FileNotFoundError):
                shutil.copymode(place, draft)
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            draft.replace(place)
    except OSError as error:
        raise SqlTreeError(f"Cannot write {path}: {error.strerror}.") from error
    return n_rows


def _with_all_digits(engine: Engine, select: str) -> str:
    names = [name for name, sql_type in engine.describe(select).items() if sql_type.endswith("HUGEINT")]
    if not names:
        return select
    [fits] = engine.run("duckdb/write/huge_integers.sql", select=select, names=names)
    types = ["DECIMAL(38,0)" if each else "VARCHAR" for each in fits]
    return engine.render("duckdb/write/huge_integers.sql", select=select, names=names, types=types)


def _copy(engine: Engine, select: str, path: Path) -> int:
    suffix = suffix_of(path)
    return int(
        engine.run(
            "duckdb/write/file.sql",
            select=select,
            path=str(path),
            format="csv" if suffix in DELIMITERS else "json" if suffix in _JSON else "parquet",
            delimiter=DELIMITERS.get(suffix),
            is_gzip=is_gzip(path),
        )[0][0]
    )


def _print(path: Path) -> None:
    """As UTF-8 whatever the locale, where standard output takes bytes."""
    sys.stdout.flush()
    with path.open("rb") as file:
        if hasattr(sys.stdout, "buffer"):
            shutil.copyfileobj(file, sys.stdout.buffer)
        else:
            sys.stdout.writelines(codecs.iterdecode(file, "utf-8"))
    sys.stdout.flush()


def _csv_fields(engine: Engine, select: str, delimiter: str, escapes: bool) -> str:
    """DuckDB's writer has no way to quote just the cells that hold a semicolon, so the query quotes them."""
    types = engine.describe(select)
    texts = [
        name for name, each in types.items() if kind_of(each) in ("categorical", None) and each != "INTERVAL"
    ]
    values = {"names": list(types), "delimiter": delimiter, "escapes": escapes}
    [(headers,)] = engine.run("duckdb/write/csv_fields.sql", **values)
    return engine.render("duckdb/write/csv_fields.sql", select=select, texts=texts, headers=headers, **values)
