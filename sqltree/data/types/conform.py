"""Reads the columns of new data as a model's own were read."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from sqltree.data.sources.source import Source, listed
from sqltree.data.specs import NULL_VALUES
from sqltree.data.types.expressions import FLOATS, NO_TYPE, Typed, as_text, cast, kind_of, spell, stored
from sqltree.data.types.survey import survey, surveyed_with
from sqltree.data.types.text import Misfit, TextColumn
from sqltree.errors import SqlTreeError
from sqltree.model import Column
from sqltree.model.values import truth_spellings
from sqltree.sql.engine import Engine

_FAMILIES = {"numeric": "numbers", "date": "dates", "timestamp": "dates", "time": "times of day"}


def require_columns(source: Source, names: Sequence[str], reason: str) -> None:
    absent = [name for name in names if source.find(name) is None]
    if absent:
        raise SqlTreeError(
            f"There is no column {listed(absent)} in {source.label}, and {reason}. "
            f"Its columns are {listed(source.types, 12)}."
        )


def conformed(engine: Engine, source: Source, column: Column, known: Collection[str] = ()) -> str:
    """The column as text if it is categorical, with `known` categories; else in the model's type.

    Numbers are never rounded to fit: where the model saw whole numbers, 2.4 stays 2.4.
    """
    name = source.require(column.name)
    value = _read(engine, _sparing(engine, source, name, known), name, column)
    if column.is_ordered:
        return _ordered(engine, source, name, value, column).sql
    if value.kind is None and value.sql_type != NO_TYPE:
        raise SqlTreeError(
            f"Column {name!r} of {source.label} holds {value.sql_type} values, not categories."
        )
    if column.sql_type == "VARCHAR":
        text = spell(engine, "code", value.sql, value.sql_type, value.kind == "numeric")
        if spellings := truth_spellings(known):
            return spell(engine, "respelled", text, spellings)
        return text
    if value.sql_type in (column.sql_type, NO_TYPE):
        return as_text(engine, value)
    if (
        value.kind != "numeric"
        and kind_of(column.sql_type) in ("date", "timestamp")
        and value.kind in _FAMILIES
    ):
        return as_text(engine, cast(engine, value, column.sql_type))
    is_number = kind_of(column.sql_type) == "numeric" or column.sql_type == "BOOLEAN"
    return spell(engine, "recoded", value.sql, value.sql_type, column.sql_type, is_number)


def _sparing(engine: Engine, source: Source, name: str, known: Collection[str]) -> Source:
    """A category of the model, such as NA for North America, is not missing unless `null_values` says so."""
    words = [word for word in NULL_VALUES if word not in known]
    if name not in source.surveys or source.options.null_values is not None or len(words) == len(NULL_VALUES):
        return source
    return replace(
        source, surveys=surveyed_with(engine, source.relation, source.surveys, {name: ["", *words]})
    )


def _read(engine: Engine, source: Source, name: str, column: Column) -> Typed:
    """Text is parsed as what the model expects, whatever else it may look like."""
    expected = kind_of(column.sql_type)
    if name not in source.surveys:
        value = stored(engine, name, source.types[name])
        if value.sql_type != "VARCHAR" or not column.is_ordered or engine.dialect == "spark":
            return value
        source = replace(
            source, surveys=survey(engine, source.relation, [name], source.options.missing_words)
        )
    if not source.surveys[name].shapes:
        return Typed("NULL", NO_TYPE)
    text = TextColumn(engine, source, name)
    if expected in _FAMILIES:
        with suppress(*([] if column.is_ordered else [Misfit])):
            value = {"numeric": text.number, "time": text.time}.get(expected, text.date)()
            # Printed digits mean the FLOAT that they were printed from, not the DOUBLE nearest to them.
            return cast(engine, value, "FLOAT") if column.sql_type == "FLOAT" else value
    return text.as_written()


def _ordered(engine: Engine, source: Source, name: str, value: Typed, column: Column) -> Typed:
    family = _FAMILIES[column.kind]
    if value.sql_type == "BOOLEAN" and column.kind == "numeric":
        return cast(engine, value, column.sql_type)
    if _FAMILIES.get(value.kind or "") != family:
        # An empty column takes whatever type its library falls back on.
        query = engine.render("data/any_value.sql", relation=source.relation, value=value.sql)
        if value.sql_type != NO_TYPE and engine.rows(query):
            raise SqlTreeError(
                f"Column {name!r} of {source.label} holds {value.sql_type} values, "
                f"where {family} are needed. Convert the column."
            )
        return cast(engine, Typed("NULL", NO_TYPE), column.sql_type)
    if column.kind != "numeric":
        return cast(engine, value, column.sql_type)
    if value.sql_type != column.sql_type and (column.is_float or value.sql_type in FLOATS):
        return cast(engine, value, "DOUBLE")
    return value
