"""A column as SQL: its kind, and the expressions that give its value and its text."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from sqltree.engines.base import Engine
from sqltree.model import Kind
from sqltree.model.notation import Notation

INSTANT = "TIMESTAMP WITH TIME ZONE"
FLOATS = ("FLOAT", "DOUBLE")
NO_TYPE = '"NULL"'

_KINDS: dict[str, Kind] = {
    "DATE": "date",
    "TIMESTAMP": "timestamp",
    "TIMESTAMP_NS": "timestamp",
    INSTANT: "timestamp",
    "TIME": "time",
    "BOOLEAN": "categorical",
    "VARCHAR": "categorical",
}
_READ_AS = {
    "TIMESTAMP_S": "TIMESTAMP",
    "TIMESTAMP_MS": "TIMESTAMP",
    "TIMESTAMPTZ_NS": INSTANT,
    "TIME_NS": "TIME",
    "UUID": "VARCHAR",
    "ENUM": "VARCHAR",
}


def is_whole(sql_type: str) -> bool:
    return re.fullmatch(r"U?(INTEGER|(TINY|SMALL|BIG|HUGE)INT)", sql_type) is not None


def kind_of(sql_type: str) -> Kind | None:
    """None for a type that a tree cannot test."""
    if is_whole(sql_type) or sql_type in FLOATS or re.fullmatch(r"DECIMAL\([\d,]+\)", sql_type):
        return "numeric"
    return _KINDS.get(sql_type)


@dataclass(frozen=True, slots=True)
class Typed:
    """An expression over a source's relation, and its type."""

    sql: str
    sql_type: str
    notation: Notation = field(default=Notation(), compare=False)

    @property
    def kind(self) -> Kind | None:
        return kind_of(self.sql_type)


def expression(engine: Engine, macro: str, *arguments: Any) -> str:
    """One of the expressions in `data/values.sql`."""
    return engine.render("data/value.sql", macro=macro, arguments=arguments)


def cast(engine: Engine, value: Typed, sql_type: str) -> Typed:
    if value.sql_type == sql_type:
        return value
    return replace(
        value, sql=expression(engine, "converted", value.sql, value.sql_type, sql_type), sql_type=sql_type
    )


def stored(engine: Engine, name: str, sql_type: str) -> Typed:
    """A column that has a type of its own, in the nearest type that models know, with NaN as NULL."""
    value = Typed(expression(engine, "column", name, sql_type), sql_type)
    if sql_type == "INTERVAL":
        return Typed(
            expression(engine, "seconds", value.sql), "DOUBLE", Notation("interval", is_duration=True)
        )
    family = sql_type if sql_type.endswith("]") else sql_type.partition("(")[0]
    return cast(engine, value, _READ_AS.get(family, sql_type))


def as_text(engine: Engine, value: Typed) -> str:
    """The text under which a value is a category, a class or a group."""
    return expression(engine, "category", value.sql, value.sql_type)
