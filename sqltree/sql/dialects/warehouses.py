"""ClickHouse, Spark, BigQuery and Snowflake."""

import re
from collections.abc import Collection
from dataclasses import replace
from decimal import Decimal

from sqltree.model import Column
from sqltree.sql.dialects.base import ZONED, Dialect, Tuning, backslashed, is_text

_TOKEN = re.compile(
    r"(?<=IN )\('(?:[^'\\]|\\.|', ')*'\)"  # A list of texts
    r"|'(?:[^'\\]|\\.)*'|--.*|`(?:[^`\\]|\\.)*`"  # A text, a comment, a name
    r"|-?\d[\d.]*(?:e[-+]?\d+)?|\w+\(?|[<>=]+|[-+*/\[]"
)
_ELEMENTS = {
    **dict.fromkeys(("WHEN", "THEN", "ELSE", "END"), 0),
    **dict.fromkeys(("CASE", "AND", "OR", "NOT", "IN", "<", "<=", "=", "<>", ">=", ">", *"+-*/["), 2),
}


def _places(value: Decimal) -> int:
    return len(f"{value:f}".partition(".")[2])


class ClickHouse(Dialect):
    name, title = "clickhouse", "ClickHouse"
    nan_is_unordered = True
    second_places = 9
    first_year, last_year = 1900, 2261
    tuning = Tuning(max_brackets=80)
    let_form = "arrayMap({name} -> {body}, [[\n{list}\n]])[1]"
    create_table = (
        "CREATE TABLE {table} ENGINE = MergeTree ORDER BY tuple() AS\nSELECT {columns}\nFROM {source}"
    )
    float32 = "toFloat64(toFloat32({}))"
    exp = "pow(e(), {})"  # Its own exp is an approximation.
    list_item = "{0}[{2}]"
    without = "EXCEPT"
    weekday, as_day, in_utc = "toDayOfWeek({})", "toDate32({})", "toTimeZone({}, 'UTC')"
    is_zoned, as_instant = "match(toTypeName({}), 'DateTime.*\\x27')", "toDateTime64({}, 0)"
    trimmed_text, regex_match = "trimBoth(toString({}))", "match({}, '{}')"
    split_part = "splitByChar('{mark}', ifNull({text}, ''))[{at}]"
    as_text, pick_form = "toString({})", "[{constants}][{position}]"
    decimal_text = "replaceRegexpOne(toDecimalString({0}, {1}), '[.]?0+$', '')"
    MAX_BYTES = 262_144
    MAX_ELEMENTS = 50_000

    def quoted(self, name: str) -> str:
        return backslashed(name, "`")

    def text(self, value: str) -> str:
        return backslashed(value).replace("\0", "\\0")

    def infinity(self, word: str) -> str:
        return f"toFloat64('{word}')"

    def exact(self, value: Decimal) -> str:
        if _places(value):
            return f"toDecimal128('{value:f}', {_places(value)})"
        return f"{value:f}" if -(2**63) <= value < 2**64 else f"toInt256('{value:f}')"

    def moment(self, sql_type: str, text: str) -> str:
        if sql_type == "DATE":
            return f"toDate32('{text}')"
        places = max(6, len(text.partition(".")[2]))
        if sql_type == "TIME":
            return f"toTime64('{text}', {places})"
        return f"toDateTime64('{text}', {places}" + (", 'UTC')" if sql_type == ZONED else ")")

    def verbatim(self, sql: str, categories: Collection[str] = ()) -> str:
        return f"toString({sql})"

    def parse_number(self, text: str) -> str:
        return f"toFloat64OrNull({text})"

    def cast_moment(self, text: str, sql_type: str) -> str:
        if sql_type == "DATE":
            return f"toDate32OrNull(substring({text}, 1, 10))"
        if sql_type == "TIME":
            return f"toTime64OrNull(if(length({text}) = 5, concat({text}, ':00'), {text}), 6)"
        return f"parseDateTime64BestEffortOrNull({text}, 6" + (", 'UTC')" if sql_type == ZONED else ")")

    def check_size(self, sql: str) -> str | None:
        size = len(sql.encode())
        if size > self.MAX_BYTES:
            return f"it has {size:,} bytes, and the default max_query_size is {self.MAX_BYTES:,}"
        if (count := count_elements(sql)) > self.MAX_ELEMENTS:
            return (
                f"it has about {count:,} elements, and the default max_ast_elements is {self.MAX_ELEMENTS:,}"
            )
        return None

    def share_of_statement(self, sql: str) -> float:
        return max(len(sql.encode()) / self.MAX_BYTES, count_elements(sql) / self.MAX_ELEMENTS)


def count_elements(sql: str) -> int:
    """Those of ClickHouse's syntax tree, or a few more. A call or operator is two, a name or constant one."""
    tokens = _TOKEN.findall(sql)
    return sum(_ELEMENTS.get(token, 2 if token.endswith("(") else 1) for token in tokens)


class Spark(Dialect):
    name, title = "spark", "Spark"
    quotes = "``"
    number_or_boolean = "CAST({} AS DOUBLE)"
    nan = "isnan({})"
    tuning = Tuning(max_brackets=80, max_inlined_splits=2_000)
    let_form, list_form = "transform(array({list}), {name} -> {body})[0]", "array(\n{}\n)"
    list_item, unnested = "{0}[{1}]", "inline(array({}))"
    without = "EXCEPT"
    weekday, is_zoned = "(weekday({}) + 1)", "typeof({}) = 'timestamp'"
    # convert_timezone goes by way of the session's clock, on which one hour of the year comes twice.
    in_utc = "timestampadd(HOUR, CAST(floor(unix_seconds({}) / 3600) AS INT), TIMESTAMP_NTZ '1970-01-01')"
    interval_seconds = "CAST(CAST(CAST({} AS INTERVAL DAY TO SECOND) AS DECIMAL(38,6)) AS DOUBLE)"
    trimmed_text, pick_form = "trim(CAST({} AS STRING))", "element_at(array({constants}), {position})"
    decimal_text = "regexp_replace(CAST(CAST({0} AS DECIMAL(38,{1})) AS STRING), '[.]?0+$', '')"
    type_names = {
        **{"VARCHAR": "STRING", "BLOB": "BINARY", '"NULL"': "VOID", ZONED: "TIMESTAMP"},
        **{"UTINYINT": "SMALLINT", "USMALLINT": "INT", "UINTEGER": "BIGINT", "UBIGINT": "DECIMAL(20,0)"},
        **dict.fromkeys(("TIMESTAMP", "TIMESTAMP_NS"), "TIMESTAMP_NTZ"),
        **dict.fromkeys(("HUGEINT", "UHUGEINT"), "DECIMAL(38,0)"),
    }

    def text(self, value: str) -> str:
        # Spark substitutes variables for ${...} before it parses, in text too.
        return "'" + value.replace("\\", "\\\\").replace("'", "\\'").replace("${", "$\\{") + "'"

    def moment(self, sql_type: str, text: str) -> str:
        return f"{self.type_name(sql_type)} '{text}{'+00:00' if sql_type == ZONED else ''}'"

    def verbatim(self, sql: str, categories: Collection[str] = ()) -> str:
        return f"CAST({sql} AS STRING)"


class BigQuery(Dialect):
    name, title = "bigquery", "BigQuery"
    nan_is_unordered = True
    float32 = None
    without = "EXCEPT"
    hides_column_by_table, max_name = True, 300
    let_form = "(SELECT {body} FROM UNNEST([STRUCT(\n{named}\n)]))"
    weekday, in_utc = "(MOD(EXTRACT(DAYOFWEEK FROM {}) + 5, 7) + 1)", "DATETIME({}, 'UTC')"
    is_zoned = "REGEXP_CONTAINS(FORMAT('%T', {}), '^TIMESTAMP')"
    try_cast, regex_match = "SAFE_CAST", "REGEXP_CONTAINS({}, '{}')"
    type_names = {"DOUBLE": "FLOAT64", "TIMESTAMP": "DATETIME", ZONED: "TIMESTAMP"}
    split_part = "SPLIT({text}, '{mark}')[SAFE_ORDINAL({at})]"
    decimal_text, pick_form = (
        "RTRIM(RTRIM(FORMAT('%.{1}f', {0}), '0'), '.')",
        "[{constants}][ORDINAL({position})]",
    )
    MAX_CHARACTERS = 1_024_000

    def quoted(self, name: str) -> str:
        return backslashed(name, "`")

    def column_name(self, requested: str) -> str:
        return super().column_name(re.sub(r"[^\w &%=+:'<>#|-]", "_", requested))

    def text(self, value: str) -> str:
        return backslashed(value).replace("\0", "\\x00")

    def infinity(self, word: str) -> str:
        return f"CAST('{word}' AS FLOAT64)"

    def exact(self, value: Decimal) -> str:
        if not _places(value) and -(2**63) <= value < 2**63:
            return f"{value:f}"
        return f"{'NUMERIC' if _places(value) <= 9 and abs(value) < 10**28 else 'BIGNUMERIC'} '{value:f}'"

    def moment(self, sql_type: str, text: str) -> str:
        return f"{self.type_name(sql_type)} '{text}{'+00:00' if sql_type == ZONED else ''}'"

    def temporal_bound(self, column: Column, text: str) -> str:
        """The table may have a DATETIME or a TIMESTAMP, which cannot be compared. Bare text suits both."""
        if not column.sql_type.startswith("TIMESTAMP"):
            return self.temporal(column, text)
        if self.is_plain:
            return self.temporal(replace(column, sql_type="TIMESTAMP"), text).removeprefix("DATETIME ")
        return self.temporal(replace(column, sql_type=ZONED), text)

    def category(self, column: Column, text: str) -> str:
        return ("b" if is_text(column) else "") + super().category(column, text)

    def operand(self, column: Column, sql: str, categories: Collection[str] = ()) -> str:
        """A DATETIME is taken as UTC, whatever @@time_zone is. A TIMESTAMP's text has a zone already."""
        if column.sql_type.startswith("TIMESTAMP") and not self.is_plain:
            return f"COALESCE(SAFE.TIMESTAMP(CAST({sql} AS STRING), 'UTC'), TIMESTAMP({sql}))"
        return super().operand(column, sql, categories)

    def verbatim(self, sql: str, categories: Collection[str] = ()) -> str:
        return f"CAST(CAST({sql} AS STRING) AS BYTES)"

    def date_part(self, column: Column, sql: str) -> str:
        assert column.origin and column.part
        if self.is_plain or column.origin.sql_type != ZONED:  # The default zone is UTC.
            return self.naive_part(column.part, sql)
        return super().date_part(column, self.operand(column.origin, sql))

    def cast_moment(self, text: str, sql_type: str) -> str:
        if sql_type != "DATE":  # A time must have its seconds.
            text = f"REGEXP_REPLACE({text}, r'((^|[ T])[0-9]+:[0-9]+)$', r'\\1:00')"
        return super().cast_moment(text, sql_type)

    def check_size(self, sql: str) -> str | None:
        if len(sql) > self.MAX_CHARACTERS:
            return f"it has {len(sql):,} characters, and the limit is {self.MAX_CHARACTERS:,}"
        return None


class Snowflake(Dialect):
    name, title = "snowflake", "Snowflake"
    nan = "({}::FLOAT = 'NaN'::FLOAT)"
    second_places = 9
    folds, max_name = "upper", 255
    case_sensitive = False
    let_form = "TRANSFORM(ARRAY_CONSTRUCT(ARRAY_CONSTRUCT(\n{list}\n)), {name} -> {body})[0]::{type}"
    list_item, let_gives_text = "{0}[{1}]::FLOAT", False  # A lambda gives a VARIANT.
    without = "EXCLUDE"
    float32 = None
    weekday, in_utc, trimmed_text = "DAYOFWEEKISO({})", "CONVERT_TIMEZONE('UTC', {})", "TRIM({}::VARCHAR)"
    type_names = {"TIMESTAMP": "TIMESTAMP_NTZ", ZONED: "TIMESTAMP_TZ"}
    decimal_text = "RTRIM(RTRIM(({0})::NUMBER(38,{1})::VARCHAR, '0'), '.')"

    def text(self, value: str) -> str:
        return backslashed(value).replace("\0", "\\x00")

    def double(self, value: float) -> str:
        return f"'{value!r}'::FLOAT"

    def moment(self, sql_type: str, text: str) -> str:
        return f"'{text}{' +00:00' if sql_type == ZONED else ''}'::{self.type_name(sql_type)}"

    def verbatim(self, sql: str, categories: Collection[str] = ()) -> str:
        return f"COLLATE({sql}::VARCHAR, '')"
