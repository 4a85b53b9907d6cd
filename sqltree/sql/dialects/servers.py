"""PostgreSQL, MySQL with MariaDB, and SQL Server."""

import math
import re
import sys
from collections.abc import Collection, Mapping, Sequence

from sqltree.errors import SqlTreeError
from sqltree.model import Column
from sqltree.sql.dialects.base import ZONED, Dialect, Tuning, is_off_calendar, is_text, temporal_type

_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class Postgres(Dialect):
    name, title = "postgres", "PostgreSQL"
    nan = "({} = 'NaN'::float8)"
    folds, max_name, has_lateral = "lower", 63, True
    tuning = Tuning(max_bound_leaves=1_600)  # A SELECT has at most 1,664 items.
    float32 = "'{}'::real"
    is_float32 = "pg_typeof({}) = 'real'::regtype"
    in_utc, is_zoned, as_instant = "({} AT TIME ZONE 'UTC')", "pg_typeof({}) = 'timestamptz'::regtype", "{}"
    interval_seconds = "CAST(EXTRACT(EPOCH FROM {}) AS float8)"
    trimmed_text, try_cast, regex_match = 'btrim({}::text COLLATE "C")', None, "{} ~ '{}'"
    as_text, decimal_text = "CAST({} AS text)", "trim_scale(round(({0})::numeric, {1}))"
    pick_form = "('{{{digits}}}'::float8[])[{position}]"
    type_names = {"DOUBLE": "float8", ZONED: "timestamptz"}

    def fits(self, name: str) -> bool:
        return len(name.encode()) <= 63

    def stored_name(self, name: str) -> str:
        """A longer name is cut in silence."""
        return super().stored_name(name).encode()[:63].decode(errors="ignore")

    def text(self, value: str) -> str:
        if "\0" in value:
            raise SqlTreeError(
                f"PostgreSQL cannot hold the NUL character in {value!r}. Remove it, and train again."
            )
        # The E form means the same under either setting of standard_conforming_strings.
        return "E" + super().text(value.replace("\\", "\\\\")) if "\\" in value else super().text(value)

    def double(self, value: float) -> str:
        return f"'{value!r}'::float8" if math.isinf(value) or value < 0 else f"{value!r}::float8"

    def temporal(self, column: Column, text: str) -> str:
        if is_off_calendar(text):
            return f"{temporal_type(column)} {self.text(text)}"
        return super().temporal(column, text)

    def holds(self, column: Column, text: str) -> bool:
        return is_off_calendar(text) or super().holds(column, text)

    def verbatim(self, sql: str, categories: Collection[str] = ()) -> str:
        """A char(n) is read with its padding, and loses it in a cast to text."""
        if len(set(map(len, categories))) == 1 and any(each.endswith(" ") for each in categories):
            return f'rpad({sql}::text, length(concat({sql}))) COLLATE "C"'
        return f'{sql}::text COLLATE "C"'


class WithoutInfinity(Dialect):
    def infinity(self, word: str) -> str:
        raise SqlTreeError(
            f"The model has the value {word}, which {self.title} cannot hold. Replace it, and train again."
        )


class MySQL(WithoutInfinity):
    """MySQL 8 and MariaDB. No collation of both heeds trailing spaces, so text is compared as bytes."""

    name, title = "mysql", "MySQL"
    quotes, max_name = "``", 64
    tuning = Tuning(max_brackets=100)
    is_float32 = "CAST({0} AS CHAR) + 0e0 <> {0}"
    weekday, in_utc = "(WEEKDAY({}) + 1)", "CONVERT_TZ({}, @@session.time_zone, '+00:00')"
    trimmed_text, try_cast, regex_match = "TRIM(CAST({} AS CHAR))", None, "{} REGEXP '{}'"
    type_names = {"TIMESTAMP": "DATETIME(6)", "TIME": "TIME(6)"}
    split_part = "SUBSTRING_INDEX(SUBSTRING_INDEX({text}, '{mark}', {at}), '{mark}', -1)"
    parses_zones, as_text = False, "CONVERT({} USING utf8mb4)"
    decimal_text = "TRIM(TRAILING '.' FROM TRIM(TRAILING '0' FROM CAST({0} AS DECIMAL(38,{1}))))"

    def column_name(self, requested: str) -> str:
        """A name cannot end in white space, or hold a character such as an emoji."""
        return super().column_name(re.sub(r"\s\Z|[^\x01-\uffff]", "_", requested))

    def text(self, value: str) -> str:
        if "\\" in value or not value.isprintable():  # What a backslash means depends on sql_mode.
            return f"_utf8mb4 X'{value.encode().hex()}'"
        return ("" if self.is_plain and value.isascii() else "_utf8mb4") + super().text(value)

    def moment(self, sql_type: str, text: str) -> str:
        if sql_type == ZONED:  # A TIMESTAMP column is read in the connection's zone.
            return f"CONVERT_TZ(TIMESTAMP '{text}', '+00:00', @@session.time_zone)"
        return super().moment(sql_type, text)

    def verbatim(self, sql: str, categories: Collection[str] = ()) -> str:
        return f"CAST(CONVERT({sql} USING utf8mb4) AS BINARY)"

    def let(self, name: str, values: Mapping[str, str] | str, body: str, sql_type: str = "FLOAT") -> str:
        """A subquery in FROM cannot see the row, but JSON_TABLE can.

        MariaDB would reuse one row's result for another whose text is equal under its collation, unless the
        subquery looks random. Only it reads the comment.
        """
        assert not isinstance(values, str)
        listed = ",\n".join(values.values())
        columns = ",\n".join(f"  {each} DOUBLE PATH '$[{at}]'" for at, each in enumerate(values))
        table = f"JSON_TABLE(JSON_ARRAY(\n{listed}\n), '$' COLUMNS (\n{columns}\n))"
        return f"(SELECT {body} FROM {table} AS {name} /*M! WHERE RAND() >= 0 */)"


class TSQL(WithoutInfinity):
    name, title = "tsql", "SQL Server"
    quotes, max_name = "[]", 128
    second_places = 7
    tuning = Tuning(max_cases=10)
    let_form = "(SELECT {body} FROM (VALUES (\n{list}\n)) AS {name} ({names}))"
    create_table = "SELECT {columns}\nINTO {table}\nFROM {source}"
    float32 = "CAST(CAST('{}' AS REAL) AS FLOAT)"
    is_float32 = "SQL_VARIANT_PROPERTY({}, 'BaseType') = 'real'"
    weekday, extract = "((DATEPART(WEEKDAY, {}) + @@DATEFIRST + 5) % 7 + 1)", "DATEPART({part}, {sql})"
    in_utc, trimmed_text = "SWITCHOFFSET({}, '+00:00')", "LTRIM(RTRIM(CAST({} AS NVARCHAR(4000))))"
    type_names = {"DOUBLE": "FLOAT", "TIMESTAMP": "DATETIME2", ZONED: "DATETIMEOFFSET"}
    split_part = "PARSENAME(REPLACE({text}, '{mark}', '.'), {from_end})"
    parses_durations, as_text = False, "CAST({} AS NVARCHAR(4000))"
    decimal_text = "FORMAT({0}, '0.' + REPLICATE('#', {1}), 'en-US')"
    MAX_TERMS = 65_535

    def text(self, value: str) -> str:
        # A backslash before a line break joins the two lines.
        pieces = re.split(r"(?<=\\)(?=[\r\n])", value)
        return " + ".join("N" + Dialect.text(self, piece) for piece in pieces)

    def bound(self, value: float) -> str:
        # There are no subnormal floats, and such a constant would be read as 0.
        if 0 < abs(value) < sys.float_info.min:
            value = 0.0 if value > 0 else -sys.float_info.min
        return super().bound(value)

    def boolean(self, value: bool) -> str:
        return f"CAST({int(value)} AS BIT)"

    def moment(self, sql_type: str, text: str) -> str:
        return f"CAST('{text}{' +00:00' if sql_type == ZONED else ''}' AS {self.type_name(sql_type)})"

    def category(self, column: Column, text: str) -> str:
        return self.value(column, text + "|" if is_text(column) else text)

    def verbatim(self, sql: str, categories: Collection[str] = ()) -> str:
        text = f"CAST({sql} AS NVARCHAR(MAX))"
        if categories and all(map(_UUID.fullmatch, categories)):  # A uniqueidentifier is cast in upper case.
            text = f"LOWER({text})"
        # Every collation pads with spaces, so both sides get a closing mark.
        return f"({text} + N'|') COLLATE Latin1_General_100_BIN2"

    def greatest(self, values: Sequence[str]) -> str:
        rows = ", ".join(f"({each})" for each in values)
        return f"(SELECT MAX(sqltree_each) FROM (VALUES {rows}) AS sqltree_all (sqltree_each))"

    def check_size(self, sql: str) -> str | None:
        terms = count_terms(sql)
        if terms > self.MAX_TERMS:
            return f"it has {terms:,} identifiers and constants, and the limit is {self.MAX_TERMS:,}"
        return None

    def share_of_statement(self, sql: str) -> float:
        return count_terms(sql) / self.MAX_TERMS


def count_terms(sql: str) -> int:
    """The bracketed names, texts and numbers of T-SQL. Comments have none."""
    count = at = 0
    while at < len(sql):
        character, before = sql[at], sql[at - 1 : at]
        if closing := {"[": "]", "'": "'"}.get(character):
            count += 1
            at = sql.find(closing, at + 1)
            while at > 0 and sql.startswith(closing * 2, at):
                at = sql.find(closing, at + 2)
        elif sql.startswith("--", at):
            at = sql.find("\n", at)
        elif character.isdigit():
            is_exponent = before in ("+", "-") and sql[at - 2 : at - 1] == "e"
            count += not (before.isalnum() or before in ("_", ".") or is_exponent)
        if at < 0:
            break
        at += 1
    return count
