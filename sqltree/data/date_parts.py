"""Which parts of which dates `date_parts` adds as features, and their values."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from sqltree.data.sources.source import Source, folded
from sqltree.data.types.conform import conformed
from sqltree.engines.base import Engine
from sqltree.errors import SqlTreeError, unknown
from sqltree.model import Column
from sqltree.model.columns import DATE_PARTS
from sqltree.sql.dialects import dialect_named

DateParts = bool | str | Sequence[str] | Mapping[str, str | Sequence[str]] | None

USUAL_PARTS = ("month", "weekday", "hour")
_EXAMPLE = "such as date_parts=['month', 'weekday'] or date_parts={'opened': ['hour']}"


def part_of(engine: Engine, column: Column, date: str) -> str:
    return f"CAST({dialect_named(engine.dialect).date_part(column, date)} AS INTEGER)"


def feature_value(engine: Engine, source: Source, column: Column, known: Collection[str] = ()) -> str:
    """Any of a model's columns in new data, which holds the column itself or the date that gives it."""
    value = conformed(engine, source, column.input, known)
    return part_of(engine, column, value) if column.part else value


def parts_by_column(source: Source, asked: DateParts) -> Mapping[str | None, Sequence[str]]:
    """The parts that are asked for. Under None are those of every feature that holds dates."""
    if asked is None or isinstance(asked, bool):
        return {None: USUAL_PARTS} if asked else {}
    if isinstance(asked, Mapping):
        return {source.require(name): _parts(parts) for name, parts in asked.items()}
    names = [asked] if isinstance(asked, str) else asked
    if isinstance(names, Sequence) and all(
        str(name).lower() not in DATE_PARTS and source.find(name) for name in names
    ):
        return {source.require(name): USUAL_PARTS for name in names}
    return {None: parts} if (parts := _parts(asked)) else {}


def _parts(given: object) -> list[str]:
    if not isinstance(given, Iterable):
        raise SqlTreeError(f"date_parts must list parts of a date, {_EXAMPLE}, not {given!r}.")
    parts = [given] if isinstance(given, str) else list(given)
    for part in parts:
        if str(part).lower() not in DATE_PARTS:
            raise unknown("date part", part, DATE_PARTS)
    lowered = [str(part).lower() for part in parts]
    return sorted(lowered, key=DATE_PARTS.index) if isinstance(given, set | frozenset) else lowered


def derived_columns(
    source: Source,
    asked: Mapping[str | None, Sequence[str]],
    features: Sequence[Column],
    others: Sequence[Column],
) -> Iterator[Column]:
    """`others` are the columns that `asked` names although they are no features themselves."""
    n_shared = 0
    for column in (*features, *others):
        is_date = column.kind in ("date", "timestamp")
        own = asked.get(column.name, [])
        if own and not is_date:
            raise SqlTreeError(
                f"date_parts needs dates, and column {column.name!r} of {source.label} is {column.kind}."
            )
        if own is USUAL_PARTS and column.kind == "date":
            own = [part for part in own if part != "hour"]
        if "hour" in own and column.kind == "date":
            raise SqlTreeError(
                f"Column {column.name!r} holds dates alone, so date_parts cannot take its hour."
            )
        shared = asked.get(None, []) if is_date and column in features else []
        shared = [part for part in shared if part != "hour" or column.kind == "timestamp"]
        n_shared += len(shared)
        for part in dict.fromkeys([*own, *shared]):
            name = f"{part}({column.name})"
            if folded(name) in map(folded, source.types):
                raise SqlTreeError(
                    f"date_parts would add {name!r}, which {source.label} has. Rename that column."
                )
            yield Column(name, "numeric", "INTEGER", origin=column, part=part)
    if asked.get(None) and not n_shared:
        what = "timestamps" if set(asked[None]) == {"hour"} else "dates"
        raise SqlTreeError(
            f"date_parts has nothing to add: no feature of {source.label} holds {what}. "
            "If they are written in an unusual way, give date_format."
        )
