"""From a path, glob, folder or list to the files that it means."""

import glob
import os
import re
from collections.abc import Collection, Sequence
from pathlib import Path
from urllib.parse import unquote

from sqltree.data.sources.lakes import refuse_lake_files
from sqltree.data.sources.source import folded, listed
from sqltree.errors import SqlTreeError, unknown, warn
from sqltree.secrets import without_password

_FORMATS = {
    **dict.fromkeys((".parquet", ".parq", ".pq"), "Parquet"),
    **dict.fromkeys((".csv", ".tsv", ".tab"), "CSV"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "JSON"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "Excel"),
}
_ADVICE = {
    ".numbers": "is a Numbers spreadsheet. Export the sheet to Excel or CSV, and pass that file",
    **dict.fromkeys((".zip", ".bz2", ".xz", ".7z", ".zst", ".tar", ".tgz"), "is an archive. Unpack it first"),
    **dict.fromkeys(
        (".duckdb", ".db"),
        "is a database. Pass it as con, with sqltree.Table(...) or sqltree.Query(...) as the data",
    ),
    **dict.fromkeys(
        (
            ".arrow",
            ".feather",
            ".orc",
            ".avro",
            ".sqlite",
            ".pkl",
            ".dta",
            ".sav",
            ".sas7bdat",
            ".rds",
            ".arff",
        ),
        "is in a format that sqltree does not read. Save it as Parquet or CSV, or load it into a DataFrame",
    ),
}


def expand(given: object) -> tuple[list[Path], str]:
    """The files in order, and a name for them all."""
    items = list(given) if isinstance(given, list | tuple) else [given]
    names = [os.fsdecode(item) if isinstance(item, str | os.PathLike) else "" for item in items]
    if not names or not all(names):
        raise SqlTreeError("Expected a path or a list of paths. To pass rows, put them in a DataFrame.")
    try:
        paths = [path for name in names for path in _matches(name)]
    except (OSError, ValueError) as error:
        raise SqlTreeError(f"Cannot read {listed(names)}: {getattr(error, 'strerror', error)}.") from error
    label = ", ".join(names) if len(names) <= 3 else f"{names[0]} and {len(names) - 1:,} more"
    return list({path.absolute(): path for path in paths}.values()), label


def _matches(name: str) -> list[Path]:
    if re.match(r"\w{2,}://", name):
        raise SqlTreeError(
            f"{without_password(name)} is not a local path. Download it, or read it with sqltree.Query(...) "
            "through DuckDB."
        )
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path.expanduser raises on a file named ~x.csv)
    if path.exists():  # Before any pattern, so that a[1].csv is that file.
        return _inside(path) if path.is_dir() else [path]
    matches = sorted(map(Path, glob.glob(str(path), recursive=True)), key=_natural)  # noqa: PTH207
    if files := [match for match in matches if match.is_file() and not _is_bookkeeping(match.name)]:
        return files
    if folders := [match for match in matches if match.is_dir()]:
        return [file for folder in folders for file in _inside(folder)]
    if re.match(r"(?i)\s*(select|from|with)\s", name):
        raise SqlTreeError("A plain string is a path. Pass SQL as sqltree.Query(...).")
    if re.search(r"[*?]", name):
        raise SqlTreeError(f"No file matches {name!r}.")
    nearby = sorted(path.parent.iterdir()) if path.parent.is_dir() else []
    error = unknown("file", name, [str(other) for other in nearby if suffix_of(other) in _FORMATS])
    hint = "" if path.suffix or len(path.parts) > 1 else " For a table, use sqltree.Table(...)."
    raise SqlTreeError(f"{error}{hint}")


def _inside(folder: Path) -> list[Path]:
    files = [
        path
        for path in folder.rglob("*")
        if suffix_of(path) in _FORMATS
        and path.is_file()
        and not any(_is_bookkeeping(part) for part in path.relative_to(folder).parts)
    ]
    # A workbook beside files of data is a summary of them, or a key to their columns.
    files = [path for path in files if _FORMATS[suffix_of(path)] != "Excel"] or files
    if not files:
        refuse_lake_files([folder / "data"])
        raise SqlTreeError(f"There is no Parquet, CSV, TSV, JSON Lines or Excel file in the folder {folder}.")
    return sorted(files, key=_natural)


def _is_bookkeeping(name: str) -> bool:
    """Such as Spark's _SUCCESS, _temporary and checksums, and the lock of a workbook that is open."""
    return name.startswith((".", "_", "~$")) and "=" not in name


def _natural(path: Path) -> list[tuple[str, int]]:
    """Puts part-2 before part-10."""
    return [(text, int(number or -1)) for text, number in re.findall(r"([^0-9]*)([0-9]*)", str(path))]


def is_gzip(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def suffix_of(path: Path) -> str:
    return (path.with_suffix("") if is_gzip(path) else path).suffix.lower()


def format_of(path: Path) -> str:
    """By the extension. A file with an unknown one is CSV, unless it starts as Parquet does."""
    suffix = suffix_of(path)
    if suffix in _ADVICE:
        raise SqlTreeError(f"{path} {_ADVICE[suffix]}.")
    if not os.access(path, os.R_OK):
        raise SqlTreeError(f"Cannot read {path}: permission denied.")
    if suffix not in _FORMATS and path.is_file():
        with path.open("rb") as file:
            return "Parquet" if file.read(4) == b"PAR1" else "CSV"
    return _FORMATS.get(suffix, "CSV")


def pattern_for(path: Path) -> str:
    """What DuckDB, to which every path is a pattern, must be given to read just this file."""
    return glob.escape(str(path.absolute()))


def partitions(paths: Sequence[Path], taken: Collection[str]) -> dict[str, list[str | None]]:
    """Each file's value of each key in its Hive folders (`key=value/`). A file's own column wins."""
    found = [dict(part.split("=", 1) for part in path.parts[:-1] if part.find("=") > 0) for path in paths]
    columns = {folded(name) for name in taken}
    nulls = ("__HIVE_DEFAULT_PARTITION__", "NULL")
    return {
        unquote(key): [
            None if (value := keys.get(key, "NULL")) in nulls else unquote(value) for keys in found
        ]
        for key in dict.fromkeys(key for keys in found for key in keys)
        if folded(unquote(key)) not in columns
    }


def warn_of_absent_columns(columns: dict[str, list[str]]) -> None:
    """`columns` gives the names in each file."""
    everywhere = {folded(name): name for names in columns.values() for name in names}
    for file, names in columns.items():
        own = {folded(name) for name in names}
        if absent := [name for key, name in everywhere.items() if key not in own]:
            warn(f"{file} lacks {listed(absent)}, which other files have. Its rows count as missing there.")
            return
