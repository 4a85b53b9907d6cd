"""Opens a sheet of an Excel workbook, by way of the CSV file that it would be saved as."""

import csv
import itertools
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sqltree.data.sources.source import Request, Source, folded, listed
from sqltree.data.specs import Csv, Excel
from sqltree.engines.base import Engine
from sqltree.engines.duckdb.csv.layout import HEAD_LINES
from sqltree.engines.duckdb.csv.reader import open_csv
from sqltree.engines.duckdb.failures import SPILL_PREFIX
from sqltree.errors import SqlTreeError, unknown

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

_Range = tuple[range, range]
"""The rows and the columns of a merged cell."""


def open_workbooks(
    engine: Engine, paths: Sequence[Path], label: str, options: Csv, request: Request
) -> Source:
    for option in ("delimiter", "encoding"):
        if getattr(options, option) is not None:
            raise SqlTreeError(f"`{option}` is for text files, and {label} is a workbook. Leave it out.")
    options = options if isinstance(options, Excel) else options.on_sheet(None)
    options = replace(options, delimiter=",")
    with tempfile.TemporaryDirectory(prefix=SPILL_PREFIX) as scratch:
        copies = {}
        for at, path in enumerate(paths):
            hive_folders = [part for part in path.parts[:-1] if "=" in part]
            copies[path] = Path(scratch, str(at), *hive_folders, f"{path.name}.csv")
            _save_as_csv(path, copies[path], options, request.names)
        try:
            source = open_csv(engine, list(copies.values()), label, options, request)
        except SqlTreeError as error:
            message = str(error)
            for path, copy in copies.items():
                message = message.replace(str(copy), str(path))
            raise SqlTreeError(message) from error
        relation = engine.create("sheet", f"SELECT * FROM {source.relation}")
    return replace(source, relation=relation, paths=tuple(paths))


def _save_as_csv(path: Path, copy: Path, options: Csv, requested: Sequence[str]) -> None:
    try:
        from python_calamine import CalamineError, CalamineWorkbook
    except ImportError as error:
        raise SqlTreeError(
            f"Reading {path} needs the extra sqltree[excel]: pip install python-calamine. "
            "Or save the sheet as 'CSV UTF-8', and pass that file."
        ) from error
    try:
        copy.parent.mkdir(parents=True)
        with CalamineWorkbook.from_path(path) as book, copy.open("w", encoding="utf-8", newline="") as file:
            sheet = _chosen(book, path, options.sheet if isinstance(options, Excel) else None, requested)
            rows = (
                [_text(cell, options.decimal or ".") for cell in row]
                for row in _rows(sheet, requested if options.header else ())
            )
            csv.writer(file, lineterminator="\n").writerows(rows)
    except CalamineError as error:
        raise SqlTreeError(
            f"Cannot read {path}: it is damaged, has a password, or is no workbook. "
            f"Save the sheet as 'CSV UTF-8', and pass that file. ({error})"
        ) from error
    except OSError as error:
        raise SqlTreeError(f"Cannot read {path}, or keep a copy of it in TMPDIR: {error}") from error


def _chosen(
    book: "CalamineWorkbook", path: Path, asked: str | int | None, requested: Sequence[str]
) -> "CalamineSheet":
    """By default, the visible sheet that names the most `requested` columns."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    if asked is not None:
        sheet = _sheet(book, _named([each.name for each in sheets], path, asked))
        if sheet.start is None:
            raise SqlTreeError(f"The sheet {sheet.name!r} of {path} is empty.")
        return sheet
    keys, scores = set(map(folded, requested)), {}
    for name in (each.name for each in sheets if each.visible == SheetVisibleEnum.Visible):
        if head := (sheet := _sheet(book, name)).to_python(nrows=HEAD_LINES):
            scores[name] = max(len(keys & {folded(_text(cell)) for cell in row}) for row in head)
    if not scores:
        raise SqlTreeError(f"{path} is empty.")
    first, *others = (name for name, score in scores.items() if score == max(scores.values()))
    if others and scores[first]:
        raise SqlTreeError(
            f"The sheets {listed([first, *others])} of {path} could each hold the data. Choose with `sheet`."
        )
    return sheet if sheet.name == first else _sheet(book, first)


def _sheet(book: "CalamineWorkbook", name: str) -> "CalamineSheet":
    """With its merged cells, which calamine cannot tell in an OpenDocument file."""
    from python_calamine import MergedCellsNotSupported

    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _named(names: list[str], path: Path, asked: str | int) -> str:
    if isinstance(asked, int) and 0 <= asked < len(names):
        return names[asked]
    for name in names:
        if folded(name) == folded(str(asked)):
            return name
    raise SqlTreeError(f"Cannot read {path}. {unknown('sheet', asked, names)}")


def _rows(sheet: "CalamineSheet", requested: Sequence[str]) -> Iterator[list[Any]]:
    """A cell that is merged over several rows holds its value in the first alone, and means it for all."""
    from python_calamine import MergedCellsNotSupported

    first_column = sheet.start[1] if sheet.start else 0
    ranges: list[_Range] = []
    with suppress(MergedCellsNotSupported):
        for (top, left), (bottom, right) in sheet.merged_cell_ranges:
            ranges.append((range(top, bottom + 1), range(left - first_column, right - first_column + 1)))
    merged: dict[int, list[int]] = {}
    for numbers, columns in ranges:
        for number in numbers[1:]:
            merged.setdefault(number, []).append(columns[0])

    def filled() -> Iterator[list[Any]]:
        above: list[Any] = []
        for number, row in enumerate(sheet.iter_rows()):
            for at in merged.get(number, ()):
                if 0 <= at < len(row):
                    row[at] = above[at]
            yield (above := row)

    rows = filled()
    yield from _with_one_header(list(itertools.islice(rows, HEAD_LINES)), ranges, requested)
    yield from rows


def _with_one_header(
    head: list[list[Any]], ranges: list[_Range], requested: Sequence[str]
) -> list[list[Any]]:
    """Joins a header of several rows, which its cells that are merged down reveal, into the last of them.

    A column has its lowest name, or all its names where another column has that one too.
    """
    keys = set(map(folded, requested))
    at = next((at for at, row in enumerate(head) if keys & {folded(_text(cell)) for cell in row}), None)
    spanned = sorted(
        {number for numbers, _ in ranges if at in numbers for number in numbers if number < len(head)}
    )
    if len(spanned) < 2:
        return head
    for numbers, columns in ranges:
        if numbers[0] in spanned and columns[0] >= 0:
            row = head[numbers[0]]
            row[columns[0] : columns.stop] = [row[columns[0]]] * len(row[columns[0] : columns.stop])
    stacks = zip(*(head[number] for number in spanned), strict=True)
    names = [list(dict.fromkeys(filter(None, map(_text, stack)))) or [""] for stack in stacks]
    lowest = [each[-1] for each in names]
    head[spanned[0] : spanned[-1]] = [[] for _ in spanned[1:]]
    head[spanned[-1]] = [" ".join(each) if lowest.count(each[-1]) > 1 else each[-1] for each in names]
    return head


def _text(cell: object, decimal: str = ".") -> str:
    """The cell's value, whatever format it is shown in. A workbook holds every number as a float."""
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", decimal)
    if isinstance(cell, timedelta):
        hours, rest = divmod(abs(cell), timedelta(hours=1))
        return f"{'-' if cell < timedelta() else ''}{hours}{str(rest)[1:]}"
    return str(cell)
