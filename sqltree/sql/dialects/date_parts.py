"""The month, weekday or hour of a date, as each engine spells it.

Every part is a whole number. Weekdays run from 1 for Monday to 7, and an instant's parts are those in UTC,
whatever the session's first day of the week and time zone are.
"""

from sqltree.model import Column
from sqltree.sql.dialects.base import ZONED, Dialect

_WEEKDAYS = {
    "duckdb": "EXTRACT(ISODOW FROM {})",
    "postgres": "EXTRACT(ISODOW FROM {})",
    "mysql": "(WEEKDAY({}) + 1)",
    "spark": "(weekday({}) + 1)",
    "tsql": "((DATEPART(WEEKDAY, {}) + @@DATEFIRST + 5) % 7 + 1)",
    "clickhouse": "toDayOfWeek({})",
    "bigquery": "(MOD(EXTRACT(DAYOFWEEK FROM {}) + 5, 7) + 1)",
    "snowflake": "DAYOFWEEKISO({})",
}
_IN_UTC = {
    "duckdb": "timezone('UTC', {})",
    "postgres": "({} AT TIME ZONE 'UTC')",
    "mysql": "CONVERT_TZ({}, @@session.time_zone, '+00:00')",
    # convert_timezone goes by way of the session's clock, on which one hour of the year comes twice.
    "spark": "timestampadd(HOUR, CAST(floor(unix_seconds({}) / 3600) AS INT), TIMESTAMP_NTZ '1970-01-01')",
    "tsql": "SWITCHOFFSET({}, '+00:00')",
    "clickhouse": "toTimeZone({}, 'UTC')",
    "bigquery": "DATETIME({}, 'UTC')",
    "snowflake": "CONVERT_TIMEZONE('UTC', {})",
}
_IN_SQLITE = {
    "quarter": "((CAST(strftime('%m', {}) AS INTEGER) + 2) / 3)",
    "month": "CAST(strftime('%m', {}) AS INTEGER)",
    "day": "CAST(strftime('%d', {}) AS INTEGER)",
    "weekday": "((CAST(strftime('%w', {}) AS INTEGER) + 6) % 7 + 1)",
    "hour": "CAST(strftime('%H', {}) AS INTEGER)",
}


def date_part(dialect: Dialect, column: Column, sql: str) -> str:
    """The value of `column`, a part of a date, given the `sql` for that date."""
    assert column.origin and column.part
    if dialect.name == "sqlite":
        # Without its fraction, since SQLite would round 23:59:59.9999 into the next day.
        whole = f"substr({sql}, 1, 19) || ltrim(substr({sql}, 20), '.0123456789')"
        return _IN_SQLITE[column.part].format(sql if column.origin.kind == "date" else whole)
    if column.origin.sql_type == ZONED:
        instant = dialect.operand(column.origin, sql)
        is_bare = dialect.name == "bigquery" and dialect.is_plain  # Its default zone is UTC.
        sql = sql if is_bare else _IN_UTC[dialect.name].format(instant)
    if column.part == "weekday":
        return _WEEKDAYS[dialect.name].format(sql)
    part = column.part.upper()
    return f"DATEPART({part}, {sql})" if dialect.name == "tsql" else f"EXTRACT({part} FROM {sql})"
