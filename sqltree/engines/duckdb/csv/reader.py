"""Opens CSV files as columns of text, and checks in one pass that the whole of them can be read."""

import itertools
import math
import re
import shutil
import tempfile
from collections import deque
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from sqltree.data.sources.files import is_gzip, partitions, pattern_for, warn_of_absent_columns
from sqltree.data.sources.source import Request, Source, folded
from sqltree.data.specs import Csv
from sqltree.data.types.cells import AmbiguityError, Cells, ParseError
from sqltree.data.types.expressions import cast
from sqltree.data.types.numbers import read_number
from sqltree.data.types.shapes import SHAPES
from sqltree.data.types.survey import survey
from sqltree.engines.base import Engine
from sqltree.engines.duckdb.csv.layout import find_layout
from sqltree.engines.duckdb.csv.quotes import with_quoted_words
from sqltree.engines.duckdb.csv.records import Layout, Quoting, records, tidy
from sqltree.engines.duckdb.failures import SPILL_PREFIX
from sqltree.errors import SqlTreeError, StatementError


@dataclass(frozen=True, slots=True)
class _File:
    shown: Path
    """The file that the user named."""
    path: Path
    """That file, or a copy of it."""
    layout: Layout


def open_csv(engine: Engine, paths: Sequence[Path], label: str, options: Csv, request: Request) -> Source:
    """DuckDB reads the files where they are, strictly. What it cannot read so is tidied into a copy first."""
    try:
        with tempfile.TemporaryDirectory(prefix=SPILL_PREFIX) as scratch:
            files = []
            for at, shown in enumerate(paths):
                path = (
                    shown
                    if shown.is_file()
                    else _copy_of_pipe(shown, Path(scratch, f"pipe{at}{shown.suffix}"))
                )
                files.append(_File(shown, path, find_layout(path, options, request.names, shown)))
            warn_of_absent_columns({str(file.shown): list(filter(None, file.layout.names)) for file in files})
            options = replace(options, delimiter=files[0].layout.delimiter[0])
            source = _Reader(engine, files, label, options, request).read(Path(scratch))
            _refuse_totals(engine, source, files, request.labels)
            return source
    except OSError as error:
        raise SqlTreeError(f"Cannot read {label}, or keep a copy of it in TMPDIR: {error}") from error


def _copy_of_pipe(pipe: Path, copy: Path) -> Path:
    with pipe.open("rb") as stream, copy.open("wb") as file:
        shutil.copyfileobj(stream, file)
    return copy


class _Reader:
    def __init__(
        self, engine: Engine, files: list[_File], label: str, options: Csv, request: Request
    ) -> None:
        self._engine, self._files, self._request = engine, files, request
        spelling: dict[str, str] = {}
        unnamed = set()
        self._positions: dict[tuple[str, ...], dict[str, int]] = {}
        for header in dict.fromkeys(file.layout.names for file in files):
            places = self._positions[header] = {}
            for at, given in enumerate(header):
                name = given or _unused_name(at, header)
                if not given:
                    unnamed.add(name)
                shared = spelling.setdefault(folded(name), name)
                places[name if shared in places else shared] = at
        self._names = list(dict.fromkeys(name for places in self._positions.values() for name in places))
        self._keys = partitions([file.shown for file in files], self._names)
        quotings = {file.layout.quoting for file in files}
        self._quoting: Quoting = quotings.pop() if len(quotings) == 1 else "some"
        self._header = Source(
            "",
            dict.fromkeys([*self._names, *self._keys], "VARCHAR"),
            label,
            options=options,
            unnamed=frozenset(unnamed),
            is_cheap=False,
            paths=tuple(file.shown for file in files),
            quotes_text=self._quoting == "text",
        )

    def read(self, scratch: Path) -> Source:
        def tidied(at: int, file: _File) -> _File:
            copy, options = scratch / f"tidy{at}.csv", self._header.options
            layout = tidy(file.path, copy, options, file.layout, file.shown, self._request.empty_rows)
            return _File(file.shown, copy, layout)

        if self._request.columns:
            self._request.columns(self._header)
        files = [file if file.layout.is_plain else tidied(at, file) for at, file in enumerate(self._files)]
        with suppress(StatementError):
            source = self._surveyed(files)
            is_padded = any(found.has_padded_quote for found in source.surveys.values())
            if not is_padded and not (self._request.empty_rows and self._has_blank_rows(source, files)):
                return self._finished(source, files)
        try:
            files = [tidied(at, file) for at, file in enumerate(self._files)]
            return self._finished(self._surveyed(files), files)
        except StatementError as error:
            raise SqlTreeError(
                f"Cannot read {self._header.label} as CSV. {str(error).splitlines()[0]}"
            ) from error

    def _surveyed(self, files: list[_File]) -> Source:
        relation, header = self._scan(files), self._header
        surveys = survey(self._engine, relation, list(header.types), header.options.missing_words)
        return replace(header, relation=relation, surveys=surveys)

    def _may_have_blank_rows(self, source: Source) -> bool:
        return all("" in source.surveys[name].absent for name in self._names)

    def _has_blank_rows(self, source: Source, files: list[_File]) -> bool:
        """DuckDB cannot tell which of them are padding."""
        if not self._may_have_blank_rows(source):
            return False
        [(n_rows,)] = self._engine.run("data/count.sql", relation=self._scan(files, drops_blank=True))
        return bool(n_rows < source.surveys[self._names[0]].n_cells)

    def _finished(self, source: Source, files: list[_File]) -> Source:
        drops_blank = not self._request.empty_rows and self._may_have_blank_rows(source)
        scan = partial(self._scan, files, drops_blank=drops_blank)
        source = replace(source, relation=scan()) if drops_blank else source
        source = with_quoted_words(self._engine, source, self._names, self._quoting, scan)
        if all(file.path == file.shown for file in files):
            return source
        return replace(source, relation=self._engine.create("csv", f"SELECT * FROM {source.relation}"))

    def _scan(
        self,
        files: list[_File],
        bare: Sequence[str] = (),
        bare_in: Sequence[str] | None = None,
        drops_blank: bool = False,
    ) -> str:
        scans = []
        for (layout, is_packed), run in itertools.groupby(
            range(len(files)),
            key=lambda at: (replace(files[at].layout, quoting="some"), is_gzip(files[at].path)),
        ):
            members = list(run)
            scans.append(
                {
                    "patterns": [pattern_for(files[at].path) for at in members],
                    "layout": layout,
                    "compression": "gzip" if is_packed else "none",
                    "positions": self._positions[layout.names],
                    "partitions": {key: [values[at] for at in members] for key, values in self._keys.items()},
                }
            )
        values = {"names": self._names, "bare": bare, "bare_in": bare_in, "drops_blank": drops_blank}
        return f"({self._engine.render('duckdb/read/csv.sql', scans=scans, **values)})"


def _unused_name(at: int, names: Sequence[str]) -> str:
    name = f"column{at}"
    while name in map(folded, names):
        name += "_"
    return name


def _refuse_totals(engine: Engine, source: Source, files: list[_File], known: Collection[str]) -> None:
    """A last row that says "Total" and holds a column's sum would otherwise be taken for data."""
    labels = [found.shapes["total"] for found in source.surveys.values() if "total" in found.shapes]
    if not any(each.n_cells <= len(files) for each in labels):
        return
    for file in files:
        last = deque(records(file.path, source.options, file.layout, file.shown), maxlen=1)
        for line, fields in last:
            label = next(
                (text for text in map(str.strip, fields) if re.fullmatch(SHAPES["total"], text)), None
            )
            if (
                label
                and label not in known
                and (not all(map(str.strip, fields)) or _holds_a_sum(engine, source))
            ):
                raise SqlTreeError(
                    f"The row on line {line:,} of {file.shown} holds totals ({label!r}), not data. Remove it."
                )


def _holds_a_sum(engine: Engine, source: Source) -> bool:
    numbers = []
    for name in (name for name, found in source.surveys.items() if found.shapes):
        with suppress(AmbiguityError, ParseError):
            numbers.append(cast(engine, read_number(Cells.of(engine, source, name)), "DOUBLE").sql)
    if not numbers:
        return False
    [sums] = engine.run("duckdb/read/sums.sql", relation=source.relation, numbers=numbers)
    return any(total and math.isclose(total, 2 * last, rel_tol=1e-4) for total, last in sums)
