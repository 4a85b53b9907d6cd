"""Decides a column's type, whatever its source: its own, or the one that holds for every cell of its text."""

from contextlib import suppress
from dataclasses import replace
from typing import Literal

from sqltree.data.sources.source import Source
from sqltree.data.types import dates, numbers, times
from sqltree.data.types.cells import AmbiguityError, Cells, ParseError
from sqltree.data.types.expressions import NO_TYPE, Typed, stored
from sqltree.data.types.missing import with_missing_words
from sqltree.data.types.shapes import DURATIONS, LEFT_BY_LOADERS, NUMBERS, TIMES
from sqltree.data.types.strays import FEW_NUMBERS, check_strays
from sqltree.engines.base import Engine, Row
from sqltree.errors import warn


def read_column(engine: Engine, source: Source, name: str, *, as_label: bool = False) -> Typed:
    """`as_label` is for categories, classes and groups, which stay text where a type would change them."""
    found = source.surveys.get(name)
    if found is None or (found.origin == "table" and (as_label or not found.shapes)):
        return stored(engine, name, source.types[name])
    cells = Cells.of(engine, source, name)
    value = _as_label(cells) if as_label else _as_value(cells, may_refuse=found.origin == "file")
    if found.origin == "table":
        if value is None or value.sql_type == "BOOLEAN":
            return stored(engine, name, "VARCHAR")
        _warn_of_merging(cells, value)
        return _held(cells, value, "text")
    if value and (cells.shapes & LEFT_BY_LOADERS or (found.origin, value.sql_type) == ("folder", "DOUBLE")):
        value = _held(cells, value, "either")
    return with_missing_words(cells, value or cells.as_written())


def read_target(engine: Engine, source: Source, name: str, task: str) -> Typed:
    """With the task left open, text is taken for classes unless it is plainly amounts."""
    found = source.surveys.get(name)
    as_label = task == "classification"
    if found is not None and task == "auto":
        cells = Cells.of(engine, source, name)
        as_label = bool(cells.shapes) and cells.count(LEFT_BY_LOADERS) > cells.count(NUMBERS)
        if found.origin == "table":
            as_label |= cells.n_distinct(NUMBERS, FEW_NUMBERS + 1) <= FEW_NUMBERS
    return read_column(engine, source, name, as_label=as_label)


def _inferred(cells: Cells) -> Typed | None:
    """None where the column is text."""
    if not cells.shapes:
        return Typed("NULL", NO_TYPE)
    if cells.shapes == {"boolean"}:
        return cells.attempted("BOOLEAN")
    if cells.shapes == {"season"} and not cells.source.options.date_format:
        return None  # 2010-11 and 2011-12 are years that end in the next.
    for shapes, read in ((TIMES, times.read_time), (DURATIONS, times.read_duration)):
        with suppress(ParseError):
            if cells.shapes <= shapes:
                return read(cells)
    with suppress(ParseError):
        return dates.read_date(cells)
    with suppress(ParseError):
        return None if numbers.is_code(cells) else numbers.read_number(cells)
    return None


def _as_value(cells: Cells, may_refuse: bool) -> Typed | None:
    """Only a file is refused. No option could settle the text of a table, so that stays categories."""
    try:
        value = _inferred(cells)
    except AmbiguityError as error:
        if may_refuse:
            raise
        warn(f"{error.fault} It was read as categories. Convert the column, or list it in `categorical`.")
        return None
    if value is None:
        check_strays(cells, may_refuse)
    return value


def _as_label(cells: Cells) -> Typed | None:
    if cells.shapes & LEFT_BY_LOADERS:
        return None
    try:
        value = _inferred(cells)
    except AmbiguityError:
        return None
    if value is None or value.kind != "numeric":
        return value
    return None if value.notation.is_duration or _loses_labels(cells, value) else value


def _loses_labels(cells: Cells, value: Typed) -> bool:
    """Whether two labels would be one number, or a last zero that is no padding would go, as in 3.9, 3.10."""
    n_texts, n_values, n_widths, ends_in_zero = _as_numbers(cells, value)
    return bool(n_values < n_texts or (ends_in_zero and n_widths > 1))


def _warn_of_merging(cells: Cells, value: Typed) -> None:
    """A table's owner made the column text, and a few values such as 3.1 and 3.10 may be the reason."""
    if "point" in cells.shapes and cells.n_distinct(NUMBERS, FEW_NUMBERS + 1) <= FEW_NUMBERS:
        n_texts, n_values, *_ = _as_numbers(cells, value)
        if n_values < n_texts:
            warn(
                f"The text in {cells.where} was read as numbers, so its {n_texts} different values became "
                f"{n_values}, as 3.1 and 3.10 are one number. To keep them apart, list it in `categorical`."
            )


def _as_numbers(cells: Cells, value: Typed) -> Row:
    return cells.rows("data/label_numbers.sql", value=value.sql, mark=value.notation.decimal or ".")[0]


def _held(cells: Cells, value: Typed, held_as: Literal["text", "either"]) -> Typed:
    """The value, with what exported SQL must know to read it from the same text."""
    if value.kind == "time" or value.notation.is_duration:
        value = times.with_style(cells, value)
    else:
        value = (numbers.with_style if value.kind == "numeric" else dates.with_style)(cells, value)
    return replace(value, notation=replace(value.notation, held_as=held_as))
