"""Reads the columns of new data as a model's own were read."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from sqltree.data.sources.source import Source
from sqltree.data.types.cells import Cells, ParseError
from sqltree.data.types.dates import read_date, read_duration, read_time
from sqltree.data.types.expressions import FLOATS, NO_TYPE, Typed, as_text, cast, expression, kind_of, stored
from sqltree.data.types.held import surveyed_as_held
from sqltree.data.types.missing import missing_words, without
from sqltree.data.types.numbers import check_unit, numbers_among, read_number
from sqltree.data.types.shapes import DATES, DURATIONS, NUMBERS, TIMES
from sqltree.data.types.survey import surveyed_with
from sqltree.engines.base import Engine
from sqltree.errors import SqlTreeError
from sqltree.model import Column
from sqltree.model.spellings import Spellings
from sqltree.sql.dialects import dialect_named
from sqltree.sql.dialects.casts import outside_missing_range

_FAMILIES = {"numeric": "numbers", "date": "dates", "timestamp": "dates", "time": "times of day"}
_SHAPES = {"numbers": NUMBERS, "dates": DATES, "times of day": TIMES, "durations": DURATIONS}
_FEW_SPELLINGS = 16

Known = Mapping[str, Collection[str]]
"""By a column's name, its categories or classes."""


def surveyed_for(engine: Engine, source: Source, columns: Sequence[Column], known: Known) -> Source:
    """The source, with the text of these columns surveyed under the words for missing that training had."""
    here = {source.require(column.name): column for column in columns}
    parsed = [name for name, column in here.items() if column.is_ordered or column.notation.held_as]
    source = surveyed_as_held(engine, source, parsed)
    missing = {
        name: missing_words(source, name, column, {*known.get(column.name, ()), *column.categories})
        for name, column in here.items()
        if name in source.surveys
    }
    return replace(source, surveys=surveyed_with(engine, source.relation, source.surveys, missing))


def conformed(
    engine: Engine, source: Source, column: Column, known: Collection[str] = (), value: Typed | None = None
) -> str:
    """The column as text if it is categorical, with `known` categories; else in the model's type.

    `source` is `surveyed_for` it, and `value` is what it is `read_as`, if the caller has that. Numbers are
    never rounded to fit: where the model saw whole numbers, 2.4 stays 2.4.
    """
    name = source.require(column.name)
    value = value or read_as(engine, source, column)
    if column.is_ordered:
        value = _without_sentinels(engine, source, _ordered(engine, source, name, value, column), column)
        return outside_missing_range(dialect_named(engine.dialect), column, value.sql)
    if value.kind is None and value.sql_type != NO_TYPE:
        raise SqlTreeError(
            f"Column {name!r} of {source.label} holds {value.sql_type} values, not categories."
        )
    text = _category(engine, _without_sentinels(engine, source, value, column), column)
    if column.sql_type == "VARCHAR" or (value.sql_type == "VARCHAR" and name in source.surveys):
        spellings = Spellings([*column.categories, *known])
        found = _other_spellings(engine, source, name, text, spellings) if spellings.exist else {}
        if found := found | column.notation.respelled:
            return expression(engine, "respelled", text, dict(sorted(found.items())))
    return text


def read_as(engine: Engine, source: Source, column: Column) -> Typed:
    """Text is parsed as what the model expects, whatever else it may look like."""
    name = source.require(column.name)
    if name not in source.surveys:
        return stored(engine, name, source.types[name])
    cells, family = Cells.of(engine, source, name, column.notation), _family(column)
    if not cells.shapes:
        return Typed("NULL", NO_TYPE)
    if family is None:
        return cells.as_written()
    return (_parsed if column.is_ordered else _parsed_labels)(cells, column, family)


def _family(column: Column | Typed) -> str | None:
    return "durations" if column.notation.is_duration else _FAMILIES.get(kind_of(column.sql_type) or "")


def _parsed(cells: Cells, column: Column, family: str) -> Typed:
    if family == "dates":
        return read_date(cells, as_day=column.sql_type == "DATE")
    if family != "numbers":
        return read_duration(cells) if family == "durations" else read_time(cells)
    value = read_number(cells, exact=column.is_ordered and column.sql_type.startswith("DECIMAL"))
    check_unit(cells, value.notation.unit)
    # Printed digits mean the FLOAT that they were printed from, not the DOUBLE nearest to them.
    return cast(cells.engine, value, "FLOAT") if column.sql_type == "FLOAT" else value


def _parsed_labels(cells: Cells, column: Column, family: str) -> Typed:
    """A cell that is no number or date stays text, and does not keep the others from being read."""
    with suppress(ParseError):
        return _parsed(cells, column, family)
    written = cells.as_written()
    with suppress(ParseError):
        if cells.shapes & _SHAPES[family]:
            read = _category(cells.engine, _parsed(cells.only(_SHAPES[family]), column, family), column)
            return replace(written, sql=f"coalesce({read}, {written.sql})")
    return written


def _without_sentinels(engine: Engine, source: Source, value: Typed, column: Column) -> Typed:
    """Without the values that stand for missing, such as -999, in whatever type they come."""
    options, family = source.options, _family(column)
    if family != _family(value) or (family is None and value.sql_type != "VARCHAR"):
        return value
    if options.null_values is None:
        return without(engine, value, column.notation.sentinels)
    mark = options.decimal or value.notation.decimal or column.notation.decimal
    words = numbers_among(options.given_words, mark) if family == "numbers" else options.given_words
    return without(engine, value, words) if family in ("numbers", None) else value


def _category(engine: Engine, value: Typed, column: Column) -> str:
    if column.sql_type == "VARCHAR":
        return expression(engine, "code", value.sql, value.sql_type, value.kind == "numeric")
    if value.sql_type in (column.sql_type, NO_TYPE):
        return as_text(engine, value)
    if value.kind != "numeric" and _family(column) == "dates" and value.kind in _FAMILIES:
        return as_text(engine, cast(engine, value, column.sql_type))
    is_number = kind_of(column.sql_type) == "numeric" or column.sql_type == "BOOLEAN"
    return expression(engine, "recoded", value.sql, value.sql_type, column.sql_type, is_number)


def _other_spellings(
    engine: Engine, source: Source, name: str, text: str, spellings: Spellings
) -> dict[str, str]:
    """The category for each `text` that may occur in another tool's spelling. Most columns need no scan.

    The text of a table gets just the spellings that exported SQL lists.
    """
    found, sql_type = source.surveys.get(name), source.types[name]
    is_exact = found is None and sql_type == "VARCHAR"
    if is_exact and len(spellings.listed) <= _FEW_SPELLINGS:
        return spellings.listed
    texts = ["true", "True", "TRUE", "false", "False", "FALSE", *spellings.in_other_case]
    if sql_type != "BOOLEAN" and (found is None or found.shapes.keys() & NUMBERS):
        query = engine.render("data/spellings.sql", source=source, text=text, pattern=Spellings.PATTERN)
        texts = [*spellings.in_other_case, *(each for (each,) in engine.rows(query))]
    match = spellings.listed.get if is_exact else spellings.match
    return {each: category for each in texts if (category := match(each))}


def _ordered(engine: Engine, source: Source, name: str, value: Typed, column: Column) -> Typed:
    family = _family(column)
    if value.sql_type == "BOOLEAN" and family == "numbers":
        return cast(engine, value, column.sql_type)
    if _family(value) != family:
        # An empty column takes whatever type its library falls back on.
        query = engine.render("data/any_value.sql", relation=source.relation, value=value.sql)
        if value.sql_type != NO_TYPE and engine.rows(query):
            held = "INTERVAL" if value.notation.is_duration else value.sql_type
            raise SqlTreeError(
                f"Column {name!r} of {source.label} holds {held} values, "
                f"where {family} are needed. Convert the column."
            )
        return cast(engine, Typed("NULL", NO_TYPE), column.sql_type)
    if column.kind != "numeric":
        return cast(engine, value, column.sql_type)
    if value.sql_type != column.sql_type and (column.is_float or value.sql_type in FLOATS):
        return cast(engine, value, "DOUBLE")
    return value
