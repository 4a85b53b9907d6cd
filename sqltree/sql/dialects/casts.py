"""A table's column as the model read it: values out of text, seconds out of intervals, days out of
timestamps, -999 as NULL.

Text that is no value of the kind becomes NULL, as it does in `predict`.
"""

import re
from decimal import Decimal

from sqltree.errors import SqlTreeError
from sqltree.model import Column
from sqltree.model.notation import default_latest_year
from sqltree.sql.dates import DURATION, parsed_type, parsing_steps
from sqltree.sql.dialects.base import Dialect, is_number, temporal_type
from sqltree.sql.dialects.date_parts import day_of
from sqltree.sql.render import render

_SECONDS = {
    "postgres": "CAST(EXTRACT(EPOCH FROM {}) AS float8)",
    "spark": "CAST(CAST(CAST({} AS INTERVAL DAY TO SECOND) AS DECIMAL(38,6)) AS DOUBLE)",
}


def as_trained(dialect: Dialect, column: Column, sql: str) -> str:
    """`sql` is the column as the table holds it."""
    notation = column.notation
    read = None
    if notation.held_as:
        read = (_in_duckdb if dialect.name == "duckdb" else _elsewhere)(dialect, column, sql)
    if column.sql_type == "DATE" and (read is None or dialect.name == "duckdb"):
        read = day_of(dialect, sql, read)
    sql = read or sql
    if notation.sentinels and is_number(column):
        for number in map(Decimal, notation.sentinels):
            is_whole = number == int(number) and abs(number) < 2**63
            value = dialect.exact_bound(Decimal(int(number))) if is_whole else dialect.bound(float(number))
            sql = f"NULLIF({sql}, {value})"
    elif notation.sentinels:
        values = ", ".join(dialect.category(column, text) for text in notation.sentinels)
        sql = f"(CASE WHEN {dialect.operand(column, sql)} NOT IN ({values}) THEN {sql} END)"
    return sql


def _in_duckdb(dialect: Dialect, column: Column, sql: str) -> str:
    """It reads every notation, and a column that has its proper type as well."""
    notation = column.notation
    if notation.held_as == "interval":
        return f"round(epoch({sql}), 6)"
    sql_type = column.sql_type
    if sql_type == "BIGINT":  # New data may have fractions.
        sql_type = "DECIMAL(38,9)" if notation.style == "other" else "DOUBLE"
    is_simple = notation.style == "plain" and notation.decimal != "," and not notation.formats
    is_simple &= not notation.is_duration
    if dialect.is_plain and is_simple and "ZONE" not in sql_type:
        return f"TRY_CAST({sql} AS {sql_type})"
    return render(
        "dialects/from_text.sql",
        value=sql,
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
        if notation.held_as != "text" and dialect.name in _SECONDS:
            return _SECONDS[dialect.name].format(sql)
        if notation.held_as == "interval" or notation.style == "other" or dialect.name == "tsql":
            raise _refusal(dialect, column, "durations", "seconds as a number")
    elif notation.held_as == "either" and (column.kind != "date" or not _fields(column)):
        return None
    fields = _fields(column)
    is_zoned = dialect.name == "mysql" and "ZONE" in column.sql_type
    if notation.style == "other" or (notation.formats and not fields) or is_zoned:
        what = "numbers" if column.kind == "numeric" else "dates or times"
        raise _refusal(dialect, column, f"{what} as text in a form of their own", what)
    return render(
        "dialects/from_text_elsewhere.sql",
        engine=dialect.name,
        value=sql,
        type="DOUBLE" if column.kind == "numeric" else temporal_type(column),
        notation=notation,
        fields=fields,
    )


def _fields(column: Column) -> dict[str, str | int]:
    """For dates in one form of numbers alone: the `mark` between them, and the place of `Y`, `m` and `d`."""
    forms = set(column.notation.formats) - {"%Y-%m-%d"} or set(column.notation.formats)
    found = re.fullmatch(r"%[Ymd]([/.-])%[Ymd](\1%[Ymd])?", forms.pop()) if len(forms) == 1 else None
    if not found:
        return {}
    return {"mark": found[1], **{field[1]: at for at, field in enumerate(found[0].split(found[1]), 1)}}


def _refusal(dialect: Dialect, column: Column, held: str, wanted: str) -> SqlTreeError:
    return SqlTreeError(
        f"In training, column {column.name!r} held {held}, which SQL for {dialect.title} cannot read. "
        f"Convert it to {wanted}, or list it in `categorical` or `exclude`, and train again. "
        "DuckDB's SQL reads it as it is."
    )
