"""Opens CSV files as columns of text, and checks in one pass that the whole of them can be read."""

import csv
import itertools
import math
import re
import shutil
import tempfile
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from sqltree.data.csv.layout import Layout, find_layout, records
from sqltree.data.sources.files import is_gzip, partitions, pattern_for, warn_of_absent_columns
from sqltree.data.sources.source import Source, folded
from sqltree.data.specs import Csv
from sqltree.data.types.expressions import cast
from sqltree.data.types.survey import SHAPES, survey
from sqltree.data.types.text import read_column
from sqltree.errors import SqlTreeError
from sqltree.sql.engine import Engine
from sqltree.sql.failures import SPILL_PREFIX, StatementError


@dataclass(frozen=True, slots=True)
class _File:
    shown: Path
    """The file that the user named."""
    path: Path
    """That file, or a copy of it."""
    layout: Layout


def open_csv(
    engine: Engine, paths: Sequence[Path], label: str, options: Csv, wanted: Sequence[str]
) -> Source:
    """DuckDB reads the files where they are, strictly. What it cannot read so is tidied into a copy first."""
    try:
        with tempfile.TemporaryDirectory(prefix=SPILL_PREFIX) as scratch:
            files = []
            for at, shown in enumerate(paths):
                path = shown if shown.is_file() else _drained(shown, Path(scratch, f"pipe{at}{shown.suffix}"))
                files.append(_File(shown, path, find_layout(path, options, wanted, shown)))
            warn_of_absent_columns({str(file.shown): list(filter(None, file.layout.names)) for file in files})
            options = replace(options, delimiter=files[0].layout.delimiter)
            source = _read(engine, files, label, options, Path(scratch))
            _refuse_totals(engine, source, files)
            return source
    except OSError as error:
        raise SqlTreeError(f"Cannot read {label}, or keep a copy of it in TMPDIR: {error}") from error


def _drained(pipe: Path, copy: Path) -> Path:
    with pipe.open("rb") as stream, copy.open("wb") as file:
        shutil.copyfileobj(stream, file)
    return copy


def _read(engine: Engine, files: list[_File], label: str, options: Csv, scratch: Path) -> Source:
    def tidied(at: int, file: _File) -> _File:
        copy = scratch / f"tidy{at}.csv"
        with copy.open("w", encoding="utf-8", newline="") as text:
            rows = records(file.path, options, file.layout, file.shown)
            csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL).writerows(row for _, row in rows)
        return _File(file.shown, copy, Layout(",", file.layout.names, 0, True))

    first_try = [file if file.layout.is_plain else tidied(at, file) for at, file in enumerate(files)]
    with suppress(StatementError):
        source = _surveyed(engine, first_try, label, options)
        if not any(found.has_padded_quote for found in source.surveys.values()):
            return source
    try:
        return _surveyed(engine, [tidied(at, file) for at, file in enumerate(files)], label, options)
    except StatementError as error:
        raise SqlTreeError(f"Cannot read {label} as CSV. {str(error).splitlines()[0]}") from error


def _surveyed(engine: Engine, files: list[_File], label: str, options: Csv) -> Source:
    spelling: dict[str, str] = {}
    unnamed = set()
    positions: dict[Layout, dict[str, int]] = {}
    for layout in dict.fromkeys(file.layout for file in files):
        positions[layout] = {}
        for at, given in enumerate(layout.names):
            name = given or _spare_name(at, layout.names)
            unnamed |= set() if given else {name}
            shared = spelling.setdefault(folded(name), name)
            positions[layout][name if shared in positions[layout] else shared] = at
    names = list(dict.fromkeys(name for columns in positions.values() for name in columns))
    keys = partitions([file.shown for file in files], names)

    scans = []
    for (layout, is_packed), run in itertools.groupby(
        range(len(files)), key=lambda at: (files[at].layout, is_gzip(files[at].path))
    ):
        members = list(run)
        scans.append(
            {
                "patterns": [pattern_for(files[at].path) for at in members],
                "layout": layout,
                "compression": "gzip" if is_packed else "none",
                "positions": positions[layout],
                "partitions": {key: [values[at] for at in members] for key, values in keys.items()},
            }
        )
    select = engine.render("data/read_csv.sql", scans=scans, names=names)
    is_copied = any(file.path != file.shown for file in files)
    relation = engine.create("csv", select) if is_copied else f"({select})"
    return Source(
        relation,
        dict.fromkeys([*names, *keys], "VARCHAR"),
        label,
        survey(engine, relation, [*names, *keys], options.missing_words),
        options,
        frozenset(unnamed),
        is_cheap=False,
        paths=tuple(file.shown for file in files),
    )


def _spare_name(at: int, names: Sequence[str]) -> str:
    name = f"column{at}"
    while name in map(folded, names):
        name += "_"
    return name


def _refuse_totals(engine: Engine, source: Source, files: list[_File]) -> None:
    """A last row that says "Total" and holds a column's sum would otherwise be taken for data."""
    labels = [found.shapes["total"] for found in source.surveys.values() if "total" in found.shapes]
    if not any(tally.count <= len(files) for tally in labels):
        return
    for file in files:
        last = deque(records(file.path, source.options, file.layout, file.shown), maxlen=1)
        for line, fields in last:
            label = next(
                (text for text in map(str.strip, fields) if re.fullmatch(SHAPES["total"], text)), None
            )
            if label and (not all(fields) or _holds_a_sum(engine, source)):
                raise SqlTreeError(
                    f"The row on line {line:,} of {file.shown} holds totals ({label!r}), not data. Remove it."
                )


def _holds_a_sum(engine: Engine, source: Source) -> bool:
    values = [read_column(engine, source, name, lenient=True) for name in source.types]
    numbers = [cast(engine, value, "DOUBLE").sql for value in values if value.kind == "numeric"]
    if not numbers:
        return False
    [sums] = engine.rows(engine.render("data/sums.sql", relation=source.relation, numbers=numbers))
    return any(total and math.isclose(total, 2 * last, rel_tol=1e-4) for total, last in sums)
