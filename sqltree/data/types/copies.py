"""Carries a column of untyped text into an output that has types, without changing what was written."""

from collections.abc import Collection, Sequence

from sqltree.data.sources.source import Source
from sqltree.data.specs import NULL_VALUES
from sqltree.data.types.expressions import expression
from sqltree.engines.base import Engine

_TYPES = {
    "BIGINT": {"whole"},
    "DOUBLE": {"whole", "point", "point_or_thousands", "float"},
    "BOOLEAN": {"boolean"},
    "DATE": {"date"},
    "TIMESTAMP": {"timestamp"},
    "TIME": {"time"},
}
_COLUMNS_PER_QUERY = 500


def faithful_copies(
    engine: Engine, source: Source, names: Sequence[str], trained: Collection[str]
) -> dict[str, str]:
    """For those columns that have one, a type in which each value prints as it was written.

    The usual words for missing become NULL only in the columns that were `trained` with a type.
    Where commas may start fractions, 1.234 is no DOUBLE.
    """
    options, typed = source.options, {}
    has_commas = options.decimal == "," or options.delimiter == ";" or "," in source.marks_of_numbers
    for name in names:
        shapes = source.surveys[name].shapes.keys()
        sql_type = next((each for each, fitting in _TYPES.items() if shapes and shapes <= fitting), None)
        if sql_type and not (has_commas and "point_or_thousands" in shapes and "point" not in shapes):
            missing = {"", *(source.surveys[name].absent.keys() & NULL_VALUES if name in trained else ())}
            cell = expression(engine, "unless_word", expression(engine, "cell", name, []), sorted(missing))
            value = expression(engine, "attempted", cell, sql_type)
            typed[name] = {"cell": cell, "value": value, "type": sql_type}
    columns, are_faithful = list(typed.values()), list[bool]()
    for start in range(0, len(columns), _COLUMNS_PER_QUERY):
        some = columns[start : start + _COLUMNS_PER_QUERY]
        are_faithful += engine.run("data/faithful.sql", relation=source.relation, columns=some)[0]
    return {name: typed[name]["value"] for name, holds in zip(typed, are_faithful, strict=True) if holds}
