"""A table's column as the model read it: values out of text, seconds out of intervals, days out of
timestamps, -999 as NULL.

Text that is no value of the kind becomes NULL, since not every engine can raise an error.
`predict` refuses it.
"""

import re
from decimal import Decimal

from sqltree.errors import SqlTreeError
from sqltree.model import Column
from sqltree.model.notation import default_latest_year, unit_stems
from sqltree.sql.dates import DURATION, parsed_type, parsing_steps
from sqltree.sql.dialects.base import ZONED, Dialect, is_number, temporal_type
from sqltree.sql.dialects.embedded import DuckDB
from sqltree.sql.render import render


def as_trained(dialect: Dialect, column: Column, sql: str) -> str:
    """`sql` is the column as the table holds it."""
    notation = column.notation
    read = None
    if notation.held_as:
        read = (_in_duckdb if isinstance(dialect, DuckDB) else _elsewhere)(dialect, column, sql)
    sql = dialect.day(sql, read) if column.sql_type == "DATE" else read or sql
    if notation.may_be_boolean:
        sql = dialect.number_or_boolean.format(sql)
    if notation.spellings:
        text = dialect.operand(column, sql)
        arms = (
            f"WHEN {dialect.category(column, a)} THEN {dialect.text(b)}"
            for a, b in notation.respelled.items()
        )
        sql = f"(CASE {text} {' '.join(arms)} ELSE {sql} END)"
    if notation.sentinels and is_number(column):
        for number in map(Decimal, notation.sentinels):
            is_whole = number == int(number) and abs(number) < 2**63
            value = dialect.exact_bound(Decimal(int(number))) if is_whole else dialect.bound(float(number))
            sql = f"NULLIF({sql}, {value})"
    elif notation.sentinels:
        values = ", ".join(dialect.category(column, text) for text in notation.sentinels)
        sql = f"(CASE WHEN {dialect.operand(column, sql)} NOT IN ({values}) THEN {sql} END)"
    return outside_missing_range(dialect, column, sql)


def outside_missing_range(dialect: Dialect, column: Column, sql: str) -> str:
    if column.notation.missing_range is None:
        return sql
    least, greatest = map(dialect.bound, column.notation.missing_range)
    return f"(CASE WHEN {sql} < {least} OR {sql} > {greatest} THEN {sql} END)"


def _in_duckdb(dialect: Dialect, column: Column, sql: str) -> str:
    """It reads every notation, and a column that has its proper type as well."""
    notation = column.notation
    if notation.held_as == "interval":
        return f"round(epoch({sql}), 6)"
    sql_type = column.sql_type
    if sql_type == "BIGINT":  # New data may have fractions.
        sql_type = "DECIMAL(38,9)" if notation.style == "other" else "DOUBLE"
    is_simple = notation.style == "plain" and notation.decimal != "," and not notation.formats
    is_simple &= not (notation.is_duration or notation.unit)
    if dialect.is_plain and is_simple and "ZONE" not in sql_type:
        return f"TRY_CAST({sql} AS {sql_type})"
    return render(
        "dialects/from_text.sql",
        value=sql,
        text=_without_unit(dialect, f"trim({sql}::VARCHAR)", notation.unit),
        kind="duration" if notation.is_duration else column.kind,
        type=sql_type,
        notation=notation,
        steps=parsing_steps(notation.formats),
        parsed_type=parsed_type(notation.formats),
        latest_year=notation.latest_year or default_latest_year(),
        duration=DURATION,
        refusal=f"Column {column.name!r} holds a date that is not written as training's were: ",
    )


def _elsewhere(dialect: Dialect, column: Column, sql: str) -> str | None:
    """None where the table is taken to hold the proper type."""
    notation = column.notation
    if notation.is_duration:
        if notation.held_as != "text" and dialect.interval_seconds:
            return dialect.interval_seconds.format(sql)
        if notation.held_as == "interval" or notation.style == "other" or not dialect.parses_durations:
            raise _refusal(dialect, column, "durations", "seconds as a number")
    elif notation.held_as == "either" and (column.kind != "date" or not _fields(column)):
        return None
    fields = _fields(column)
    loses_zone = column.sql_type == ZONED and not dialect.parses_zones
    if notation.style == "other" or (notation.formats and not fields) or loses_zone:
        what = "numbers" if column.kind == "numeric" else "dates or times"
        raise _refusal(dialect, column, f"{what} as text in a form of their own", what)
    text = _without_unit(dialect, dialect.trimmed_text.format(sql), notation.unit)
    if notation.is_duration:
        return _parse_duration(dialect, text)
    if column.kind == "numeric" and notation.decimal == ",":
        return dialect.parse_number(f"REPLACE(REPLACE({text}, '.', ''), ',', '.')")
    if column.kind == "numeric":
        return dialect.parse_number(f"REPLACE({text}, ',', '')")
    iso = dialect.parse_moment(text, temporal_type(column))
    if fields is None:
        return iso
    return (
        f"COALESCE({iso}, {dialect.parse_moment(_reordered(dialect, text, *fields), temporal_type(column))})"
    )


def _without_unit(dialect: Dialect, text: str, unit: str | None) -> str:
    """The number in an amount such as `($1,200)` or `36 Months`. Some engines have no regular expressions."""
    if unit is None:
        return text
    if unit.lower() != unit.upper():
        text = f"LOWER({text})"
    removed = [
        form for stem in unit_stems(unit) for form in ([stem + "s", stem] if len(stem) > 1 else [stem])
    ]
    if not unit.isascii():  # Not every engine lowers such letters.
        removed += unit.split()
    changes = dict.fromkeys([*removed, " ", "\u00a0", ")"], "") | {"(": "-"}
    for old, new in changes.items():
        text = f"REPLACE({text}, {dialect.text(old)}, '{new}')"
    return text


def _parse_duration(dialect: Dialect, text: str) -> str:
    """The seconds in `34:45` or `-1:02:10`."""
    clock = dialect.concat(
        [f"CASE WHEN {text} LIKE '%:%:%' THEN '' ELSE '0:' END", f"REPLACE({text}, '-', '')"]
    )
    seconds = " + ".join(
        f"{unit} * {dialect.parse_number(dialect.field(clock, ':', at, 3))}"
        for at, unit in enumerate((3600, 60, 1), 1)
    )
    sign = f"CASE WHEN {text} LIKE '-%:%' THEN -1 WHEN {text} LIKE '%:%' THEN 1 END"
    return f"({sign} * ROUND(1000000 * ({seconds})) / 1000000)"


def _reordered(dialect: Dialect, text: str, mark: str, order: str) -> str:
    """A date such as `31/1/2024` as ISO text. One without a day is the first of its month."""
    fields = {name: dialect.field(text, mark, at, len(order)) for at, name in enumerate(order, 1)}
    padded = {name: dialect.last_two.format(dialect.concat(["'0'", sql])) for name, sql in fields.items()}
    return dialect.concat([fields["Y"], "'-'", padded["m"], "'-'", padded.get("d", "'01'")])


def _fields(column: Column) -> tuple[str, str] | None:
    """For dates in one form of numbers alone: the mark between them and their order, as in ("/", "dmY")."""
    forms = set(column.notation.formats) - {"%Y-%m-%d"} or set(column.notation.formats)
    found = re.fullmatch(r"%([Ymd])([/.-])%([Ymd])(?:\2%([Ymd]))?", forms.pop()) if len(forms) == 1 else None
    return (found[2], found[1] + found[3] + (found[4] or "")) if found else None


def _refusal(dialect: Dialect, column: Column, held: str, requested: str) -> SqlTreeError:
    return SqlTreeError(
        f"In training, column {column.name!r} held {held}, which SQL for {dialect.title} cannot read. "
        f"Convert it to {requested}, or list it in `categorical` or `exclude`, and train again. "
        "DuckDB's SQL reads it as it is."
    )
