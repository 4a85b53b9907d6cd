"""Opens Parquet and JSON Lines files, whose columns have types of their own."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from sqltree.data.sources.files import is_gzip, partitions, pattern_for, warn_of_absent_columns
from sqltree.data.sources.source import Source, refuse_repeated
from sqltree.data.specs import Csv
from sqltree.data.types.shapes import ISO_DATES
from sqltree.data.types.survey import Survey, survey, surveyed_with
from sqltree.engines.base import Engine
from sqltree.errors import SqlTreeError, StatementError


def open_parquet(engine: Engine, paths: Sequence[Path], label: str) -> Source:
    for path in paths:
        _check_parquet(path)
    patterns = [pattern_for(path) for path in paths]
    try:
        scan, types, keys = _scan(engine, "duckdb/read/parquet.sql", paths, patterns=patterns)
        if len(paths) > 1 or any(
            name.endswith("_1") and name[:-2].lower() in map(str.lower, types) for name in types
        ):
            _check_names(engine, patterns)
    except StatementError as error:
        raise SqlTreeError(f"Cannot read {label} as Parquet. {error}") from error
    return Source(scan, types, label, keys, paths=tuple(paths))


def _check_parquet(path: Path) -> None:
    if not path.is_file():
        raise SqlTreeError(f"Parquet cannot be read from a pipe such as {path}. Save it to a file first.")
    with path.open("rb") as file:
        start = file.read(4)
        file.seek(max(0, path.stat().st_size - 4))
        end = file.read()
    if not start:
        raise SqlTreeError(f"{path} is empty.")
    if not start.startswith(b"PAR"):
        raise SqlTreeError(f"{path} is not a Parquet file. If it holds CSV, rename it to end in .csv.")
    if end != start:
        raise SqlTreeError(
            f"{path} is truncated: it lacks the footer that ends a Parquet file. Copy or write it again."
        )


def _check_names(engine: Engine, patterns: Sequence[str]) -> None:
    columns: dict[str, list[str]] = {}
    nested = 0
    for file, name, n_children in engine.run("duckdb/read/parquet_fields.sql", patterns=patterns):
        if file not in columns:  # The root of the file's schema, which is listed depth first.
            columns[file] = []
            continue
        if not nested:
            columns[file].append(name)
        nested = max(nested - 1, 0) + (n_children or 0)
    for file, names in columns.items():
        refuse_repeated(names, file)
    warn_of_absent_columns(columns)


def open_json(engine: Engine, paths: Sequence[Path], label: str) -> Source:
    """A field of ISO dates or times, or of several types such as numbers and "n/a", is read as CSV cells are.

    No type is taken that would change a value, as a DOUBLE does a long integer, and a UUID its capitals.
    """
    for path in paths:
        if path.is_file() and not path.stat().st_size:
            raise SqlTreeError(f"{path} is empty.")
    files = {"patterns": [pattern_for(path) for path in paths], "is_gzip": all(map(is_gzip, paths))}
    try:
        guessed = engine.describe(f"SELECT * FROM {engine.render('duckdb/read/json.sql', **files)}")
        long, mixed = _long_integers(engine, guessed, files)
        mixed += [name for name, sql_type in guessed.items() if sql_type in ("JSON", "TIME")]
        columns = {name: "VARCHAR" if each == "UUID" else each for name, each in guessed.items()}
        columns |= dict.fromkeys(long, "VARCHAR") | dict.fromkeys(mixed, "JSON")
        changes = {"columns": columns} if columns != guessed else {}
        scan, types, keys = _scan(engine, "duckdb/read/json.sql", paths, **files, **changes)
        types |= dict.fromkeys(long, "DECIMAL(38,0)")
        relation = engine.create(
            "json",
            engine.render("duckdb/read/json_cells.sql", scan=scan, types=types, mixed=mixed, long=long),
        )
        if len(paths) > 1:
            warn_of_absent_columns({str(path): _json_fields(engine, path) for path in paths})
    except StatementError as error:
        raise SqlTreeError(
            f"Cannot read {label} as JSON Lines, which is UTF-8 text with one object on each line. {error}"
        ) from error
    types |= dict.fromkeys(mixed, "VARCHAR")
    texts = [name for name, sql_type in types.items() if sql_type == "VARCHAR" and name not in keys]
    surveys = {
        name: found
        for name, found in survey(engine, relation, texts, Csv(()).missing_words).items()
        if name in mixed or _reads_as_cells(found)
    }
    return Source(relation, types, label, surveys | keys, paths=tuple(paths))


def _reads_as_cells(found: Survey) -> bool:
    """ISO dates; and words that are blank, padded or decomposed, unless one such as NA would be lost."""
    is_untidy = "word" in found.shapes and not found.is_clean and found.absent.keys() <= {""}
    return is_untidy or (bool(found.shapes) and found.shapes.keys() <= ISO_DATES)


def _long_integers(
    engine: Engine, types: Mapping[str, str], files: Mapping[str, object]
) -> tuple[list[str], list[str]]:
    """The fields with integers that a DOUBLE would round: those that a DECIMAL holds, and the others."""
    names = [name for name, sql_type in types.items() if sql_type == "DOUBLE"]
    if not names:
        return [], []
    scan = engine.render("duckdb/read/json.sql", columns=dict.fromkeys(names, "VARCHAR"), **files)
    [row] = engine.run("duckdb/read/json_integers.sql", scan=scan, names=names)
    fits = {name: row[2 * at + 1] for at, name in enumerate(names) if row[2 * at]}
    return [name for name in fits if fits[name]], [name for name in fits if not fits[name]]


def _json_fields(engine: Engine, path: Path) -> list[str]:
    scan = engine.render("duckdb/read/json.sql", patterns=[pattern_for(path)], is_gzip=is_gzip(path))
    return list(engine.describe(f"SELECT * FROM {scan}"))


def _scan(
    engine: Engine, template: str, paths: Sequence[Path], **values: object
) -> tuple[str, dict[str, str], dict[str, Survey]]:
    """The files' rows with their partition keys as text, the type of each column, and the keys' surveys."""
    scan = engine.render(template, **values)
    types = engine.describe(f"SELECT * FROM {scan}")
    keys = partitions(paths, types)
    if not keys:
        return scan, types, {}
    select = engine.render("duckdb/read/partitioned.sql", scan=scan, keys=keys)
    return f"({select})", types | dict.fromkeys(keys, "VARCHAR"), _surveyed_keys(engine, keys)


def _surveyed_keys(engine: Engine, keys: Mapping[str, Sequence[str | None]]) -> dict[str, Survey]:
    """A folder such as rate=nan is missing among numbers, but country=NA is a country."""
    folders = f"({engine.render('duckdb/read/folders.sql', keys=keys)})"
    surveys = survey(engine, folders, list(keys), Csv(()).missing_words)
    texts = {key: [""] for key, found in surveys.items() if found.may_be_text}
    surveys = surveyed_with(engine, folders, surveys, texts)
    return {key: replace(found, origin="folder") for key, found in surveys.items()}
