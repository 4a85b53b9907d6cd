"""Decides a column's type, whatever its source: its own, or the one that holds for every cell of its text."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from sqltree.data.sources.source import Source
from sqltree.data.types import dates, numbers
from sqltree.data.types.cells import FEW, AmbiguityError, Cells, ParseError
from sqltree.data.types.expressions import INSTANT, NO_TYPE, Typed, kind_of, stored
from sqltree.data.types.missing import with_missing_words
from sqltree.data.types.mixed import refuse_mixed
from sqltree.data.types.shapes import DATES, DURATIONS, LEFT_BY_LOADERS, NUMBERS, PLAIN, TIMES
from sqltree.engines.base import Engine, Row

_PORTABLE = {
    "number": r"[+-]?[\d.,]+([eE][+-]?\d+)?",
    "amount": "[^\u2212'\u2019\u202f]*",
    "DOUBLE": r"[+-]?[\d:.]+",
    "TIME": r"\d\d:\d\d(:\d\d(\.\d+)?)?",
    "DATE": r"\d{4}-\d\d-\d\d",
    "TIMESTAMP": r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d+)?)?)?",
    INSTANT: r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)",
}
"""The text that the exported SQL of every engine reads. A DOUBLE here is a duration."""


def read_column(engine: Engine, source: Source, name: str, role: str = "feature") -> Typed:
    """The `role` is "feature", "number", "target" if the task is open, or "label".

    A label is a category, a class or a group, and stays text where a type would change it.
    """
    value = stored(engine, name, source.types[name])
    if found := source.surveys.get(name):
        cells = Cells.of(engine, source, name)
        if role == "label" or (role == "target" and cells.count(LEFT_BY_LOADERS) > cells.count(NUMBERS)):
            read = None if found.origin == "table" else _as_label(cells)
        else:
            read = None if found.origin == "table" and _are_codes(cells, role) else _as_value(cells)
        if found.origin != "table":
            value = _with_text_form(cells, read) if read else cells.as_written()
        elif read and read.sql_type not in ("BOOLEAN", NO_TYPE):
            value = _with_text_form(cells, read)
    return with_missing_words(engine, source, name, value)


def _are_codes(cells: Cells, role: str) -> bool:
    """Clean whole numbers in a table that has types for numbers were made text on purpose.

    But codes recur, and many numbers with gaps among them are what is left when a stray word is removed.
    """
    found = cells.source.surveys[cells.name]
    if role == "number" or cells.shapes != {"whole"} or any(cells.units) or not found.is_clean:
        return False
    if role == "feature" and "numeric" not in map(kind_of, cells.source.types.values()):
        return False
    n_texts, *_ = _as_numbers(cells, Typed(cells.sql, "VARCHAR"))
    return bool(n_texts <= FEW or (role == "feature" and not found.absent and 2 * n_texts <= found.n_cells))


def _parsed(cells: Cells) -> Typed | None:
    """None where the column is plainly text."""
    if not cells.shapes:
        return Typed("NULL", NO_TYPE)
    if cells.shapes == {"boolean"}:
        return cells.attempted("BOOLEAN")
    if cells.shapes == {"season"} and not cells.source.options.date_format:
        return None  # 2010-11 and 2011-12 are years that end in the next.
    with suppress(ParseError):
        return dates.read_time(cells) if cells.shapes <= TIMES else dates.read_date(cells)
    if cells.shapes & DURATIONS:
        return dates.read_duration(cells)
    if cells.shapes <= DATES:
        return dates.read_date(cells)
    return None if numbers.is_code(cells) else numbers.read_number(cells)


def _as_value(cells: Cells) -> Typed | None:
    try:
        value = _parsed(cells)
    except ParseError as error:
        refuse_mixed(cells, error)
        return None
    if cells.source.surveys[cells.name].has_trailing_zeros and not cells.source.options.decimal:
        _refuse_versions(cells)
    return value


def _refuse_versions(cells: Cells) -> None:
    """Among a few values, 3.1 and 3.10 may be two versions."""
    texts = cells.distinct(NUMBERS)
    for text in texts:
        short = text.rstrip("0")
        if len(texts) <= FEW and short != text and short in texts and re.fullmatch(r"\d+\.\d+", short):
            raise cells.ambiguity(
                f"{short!r} and {text!r} in {cells.where} could be one number, or two labels.",
                "List the column in `categorical`, or give decimal='.' to read it as numbers.",
            )


def _as_label(cells: Cells) -> Typed | None:
    """None too where two labels would be one number, or a last zero would go, as in 3.9 and 3.10."""
    if cells.shapes & LEFT_BY_LOADERS or any(cells.units):
        return None
    try:
        value = _parsed(cells)
    except (AmbiguityError, ParseError):
        return None
    if value is None or value.kind != "numeric":
        return value
    n_texts, n_values, n_widths, ends_in_zero = _as_numbers(cells, value)
    return (
        None if value.notation.is_duration or n_values < n_texts or (ends_in_zero and n_widths > 1) else value
    )


def _as_numbers(cells: Cells, value: Typed) -> Row:
    return cells.rows("data/label_numbers.sql", value=value.sql, mark=value.notation.decimal or ".")[0]


def _with_text_form(cells: Cells, value: Typed) -> Typed:
    """Where a table would hold the values as text, with what exported SQL must know to read that."""
    origin = cells.source.surveys[cells.name].origin
    is_text = origin == "table" or value.notation.unit is not None
    if not (is_text or cells.shapes & LEFT_BY_LOADERS or (origin, value.sql_type) == ("folder", "DOUBLE")):
        return value
    style = "plain"
    if value.kind == "numeric" and not value.notation.is_duration:
        is_long = value.sql_type != "DOUBLE" and cells.longest(*cells.shapes) > 15
        pattern = _PORTABLE["amount" if value.notation.unit else "number"]
        is_plain = cells.shapes <= PLAIN - {"float"} and not value.notation.unit
        if is_long or not (is_plain or cells.all_match(pattern)):
            style = "other"
        elif not cells.shapes <= PLAIN:
            style = "grouped"
    elif not (value.notation.formats or cells.all_match(_PORTABLE[value.sql_type.removesuffix("_NS")])):
        value, style = (dates.in_any_format(cells), style) if value.sql_type == "DATE" else (value, "other")
    form: dict[str, Any] = {"style": style, "held_as": "text" if is_text else "either"}
    return replace(value, notation=replace(value.notation, **form))
