"""The day of a timestamp, and the month, weekday or hour of a date, as each engine spells them.

Every part is a whole number. Weekdays run from 1 for Monday to 7, and an instant's parts are those in UTC,
whatever the session's first day of the week and time zone are.
"""

from sqltree.model import Column
from sqltree.sql.dialects.base import ZONED, Dialect
from sqltree.sql.dialects.embedded import whole_seconds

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
_IF_ZONED = {
    "duckdb": (f"typeof({{}}) = '{ZONED}'", "coalesce({}, NULL::DATE)"),
    "postgres": ("pg_typeof({}) = 'timestamptz'::regtype", "{}"),
    "spark": ("typeof({}) = 'timestamp'", "CAST({} AS TIMESTAMP)"),
    "clickhouse": ("match(toTypeName({}), 'DateTime.*\\x27')", "toDateTime64({}, 0)"),
    "bigquery": ("REGEXP_CONTAINS(FORMAT('%T', {}), '^TIMESTAMP')", "CAST({} AS TIMESTAMP)"),
}
"""The test for a value with a zone, and that value in a form that `_IN_UTC` takes whatever its type is."""


def day_of(dialect: Dialect, sql: str, unless_zoned: str | None = None) -> str:
    """A column that was a DATE in training, and may be a timestamp here. With a zone, its day is UTC's."""
    if dialect.is_plain or dialect.name == "sqlite":  # SQLite's `operand` drops the time.
        return unless_zoned or sql
    as_day = "toDate32({})" if dialect.name == "clickhouse" else "CAST({} AS DATE)"
    day = unless_zoned or as_day.format(sql)
    if dialect.name not in _IF_ZONED:
        return day
    is_zoned, instant = (each.format(sql) for each in _IF_ZONED[dialect.name])
    if unless_zoned and dialect.name == "duckdb":
        instant = f"TRY_CAST({sql} AS TIMESTAMPTZ)"
    return (
        f"(CASE WHEN {is_zoned} THEN {as_day.format(_IN_UTC[dialect.name].format(instant))} ELSE {day} END)"
    )


def date_part(dialect: Dialect, column: Column, sql: str) -> str:
    """The value of `column`, a part of a date, given the `sql` for that date."""
    assert column.origin and column.part
    if dialect.name == "sqlite":
        is_bare = column.origin.kind == "date" and dialect.is_plain
        return _IN_SQLITE[column.part].format(sql if is_bare else whole_seconds(sql))
    if column.origin.sql_type == ZONED:
        instant = dialect.operand(column.origin, sql)
        is_bare = dialect.name == "bigquery" and dialect.is_plain  # Its default zone is UTC.
        sql = sql if is_bare else _IN_UTC[dialect.name].format(instant)
    if column.part == "weekday":
        return _WEEKDAYS[dialect.name].format(sql)
    part = column.part.upper()
    return f"DATEPART({part}, {sql})" if dialect.name == "tsql" else f"EXTRACT({part} FROM {sql})"
