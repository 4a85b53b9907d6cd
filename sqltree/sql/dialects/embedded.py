"""DuckDB and SQLite."""

import hashlib
import json
import math
import re
from collections.abc import Collection, Sequence
from decimal import Decimal

from sqltree.model import Column
from sqltree.sql.dialects.base import ZONED, Dialect, Tuning, is_temporal, temporal_type

_SHORT_LIST = 100
"""Comparing a text with this many others takes about as long as hashing it."""

_INFINITIES = frozenset({"infinity", "-infinity"})
_SQLITE_PARTS = {
    "quarter": "((CAST(strftime('%m', {}) AS INTEGER) + 2) / 3)",
    "month": "CAST(strftime('%m', {}) AS INTEGER)",
    "day": "CAST(strftime('%d', {}) AS INTEGER)",
    "weekday": "((CAST(strftime('%w', {}) AS INTEGER) + 6) % 7 + 1)",
    "hour": "CAST(strftime('%H', {}) AS INTEGER)",
}


def _spliced(quoted: str, nul: str) -> str:
    """A statement ends at a NUL character, so the expression `nul` stands for it."""
    return "(" + quoted.replace("\0", f"' || {nul} || '") + ")" if "\0" in quoted else quoted


class DuckDB(Dialect):
    name, title = "duckdb", "DuckDB"
    nan = "isnan({})"
    # pyarrow leaves NaN out of a Parquet file's statistics, from which DuckDB answers isnan and comparisons.
    number_or_boolean = "CAST({} AS DOUBLE)"
    not_nan = "(isfinite({0}) OR isinf({0}))"
    float32 = "'{}'::FLOAT::DOUBLE"
    tuning = Tuning(max_inlined_splits=20_000, max_guarded_splits=2_000)
    let_form, list_form = "list_transform([{list}], lambda {name}: {body})[1]", "[\n{}\n]"
    list_item, unnested = "{0}[{2}]", "unnest({})"
    without, pick_form = "EXCLUDE", "('[{digits}]'::DOUBLE[])[{position}]"
    in_utc, is_zoned = "timezone('UTC', {})", f"typeof({{}}) = '{ZONED}'"
    as_instant = "coalesce({}, NULL::DATE)"

    def text(self, value: str) -> str:
        return _spliced(super().text(value), "chr(0)")

    def exact(self, value: Decimal) -> str:
        digits = super().exact(value)
        places = len(digits.partition(".")[2])
        # A leading zero counts as a digit, and a 39th digit makes a DOUBLE.
        return f"CAST('{digits}' AS DECIMAL(38,{places}))" if places == 38 else digits

    def temporal(self, column: Column, text: str) -> str:
        sql_type = "TIMESTAMP_NS" if column.sql_type == "TIMESTAMP_NS" else temporal_type(column)
        # Text that ends in an offset needs the zoned type, or the offset is ignored.
        return f"{'TIMESTAMPTZ' if ' ' in sql_type else sql_type} '{text}'"

    def holds(self, column: Column, text: str) -> bool:
        return True

    def verbatim(self, sql: str, categories: Collection[str] = ()) -> str:
        return f"{sql}::VARCHAR COLLATE C"

    def day(self, sql: str, parsed: str | None) -> str:
        """A column that was text in training may have any type here."""
        if parsed is None:
            return super().day(sql, None)
        return self._utc_day(sql, f"TRY_CAST({sql} AS TIMESTAMPTZ)", parsed)

    def among(self, sql: str, texts: Sequence[str]) -> str:
        """Whether a text is one of `texts`, for a query whose rows must stay in order.

        DuckDB makes a join of an IN list, which shuffles the rows; or, where it cannot, tries each value.
        """
        if len(texts) <= _SHORT_LIST:
            return "(" + " OR ".join(f"{sql} = {self.text(text)}" for text in texts) + ")"
        mask = 2 ** (len(texts) // 8).bit_length() - 1
        buckets: list[list[str]] = [[] for _ in range(mask + 1)]
        for text in texts:
            digest = hashlib.md5(text.encode(), usedforsecurity=False).digest()
            buckets[int.from_bytes(digest, "little") & mask].append(text)
        table = f"""from_json({self.text(json.dumps(buckets))}, '[["VARCHAR"]]')"""
        return f"list_contains({table}[1 + CAST(md5_number({sql}) & {mask} AS INTEGER)], {sql})"


class SQLite(Dialect):
    """Dates and times are ISO 8601 text, booleans are 0 and 1, and NaN is stored as NULL."""

    name, title = "sqlite", "SQLite"
    quotes = "``"  # In double quotes, the name of a missing column is taken for a string.
    float32 = None
    second_places = 9
    # Before 3.46 the parser's stack has 100 places, and the query around the expression needs some.
    tuning = Tuning(max_cases=14, max_brackets=60)
    rounds_twice, let_gives_text = True, False  # Text would nest too deeply there.
    as_text = "CAST({} AS TEXT)"
    trimmed_text, last_two = "trim({})", "substr({}, -2)"
    split_part = (
        """json_extract('[' || replace(json_quote({text}), '{mark}', '","') || ']', '$[{from_zero}]')"""
    )

    def text(self, value: str) -> str:
        return _spliced(super().text(value), "char(0)")

    def double(self, value: float) -> str:
        """SQLite can misread the last bit of a long decimal, but it multiplies by powers of two exactly."""
        if math.isinf(value) or re.fullmatch(r"-?\d{1,11}\.\d{1,4}", repr(value)):
            return self.factor(value)
        numerator, denominator = value.as_integer_ratio()
        zeros = (numerator & -numerator).bit_length() - 1
        operator, bits = ("*", zeros) if denominator == 1 else ("/", denominator.bit_length() - 1)
        powers = "".join(f" {operator} {2 ** min(62, left)}" for left in range(bits, 0, -62))
        return f"(CAST({numerator >> zeros} AS REAL){powers} /* {value!r} */)"

    def factor(self, value: float) -> str:
        return repr(value).replace("inf", "1e999")

    def bound(self, value: float) -> str:
        # The cast has a column of numbers held as text, as `.import` leaves them, compared as numbers.
        return f"CAST({self.double(value)} AS REAL)"

    def exact(self, value: Decimal) -> str:
        is_integer = value == value.to_integral_value() and -(2**63) <= value < 2**63
        return str(int(value)) if is_integer else self.double(float(value))

    def exact_bound(self, value: Decimal) -> str:
        return f"CAST({self.exact(value)} AS NUMERIC)"

    def plain_bound(self, value: Decimal) -> str | None:
        return self.exact(value) if value == int(value) else None

    def boolean(self, value: bool) -> str:
        return str(int(value))

    def moment(self, sql_type: str, text: str) -> str:
        whole, _, places = text.partition(".")
        return self.text(text if sql_type == "DATE" else f"{whole}.{places:0<9}")

    def temporal(self, column: Column, text: str) -> str:
        return self.text(text) if text in _INFINITIES else super().temporal(column, text)

    def holds(self, column: Column, text: str) -> bool:
        return text in _INFINITIES or super().holds(column, text)

    def operand(self, column: Column, sql: str, categories: Collection[str] = ()) -> str:
        """A time is put in UTC with nine places. SQLite's own functions would round it to three."""
        if not is_temporal(column):
            return super().operand(column, sql, categories)
        if not _INFINITIES.isdisjoint(categories):
            return f"coalesce({self.operand(column, sql)}, {sql})"
        if column.sql_type == "DATE":
            return f"date({sql if self.is_plain else _whole_seconds(sql)})"
        function, length = ("time", 8) if column.sql_type == "TIME" else ("datetime", 19)
        rest = f"substr({sql}, {length + 1})"
        seconds = f"{function}(substr({sql}, 1, {length}) || ltrim({rest}, '.0123456789'))"
        return f"{seconds} || substr(printf('%.9f', '0' || {rest}), 2)"

    def verbatim(self, sql: str, categories: Collection[str] = ()) -> str:
        return f"CAST({sql} AS TEXT) COLLATE BINARY"

    def date_part(self, column: Column, sql: str) -> str:
        assert column.origin and column.part
        is_bare = column.origin.kind == "date" and self.is_plain
        return _SQLITE_PARTS[column.part].format(sql if is_bare else _whole_seconds(sql))

    def day(self, sql: str, parsed: str | None) -> str:
        return parsed or sql  # `operand` drops the time.

    def moment_text(self, column: Column, sql: str) -> str:
        return f"substr({self.operand(column, sql)}, 1, {8 if column.kind == 'time' else 10})"

    def greatest(self, values: Sequence[str]) -> str:
        if len(values) > 100:  # A function takes 127 arguments.
            return self.greatest([self.greatest(values[:100]), *values[100:]])
        return f"max({', '.join(values)})"

    def parse_number(self, text: str) -> str:
        is_number = f"{text} GLOB '*[0-9]*' AND {text} NOT GLOB '*[^0-9.eE+-]*'"
        return f"(CASE WHEN {is_number} THEN CAST({text} AS REAL) END)"

    def parse_moment(self, text: str, sql_type: str) -> str:
        if sql_type == "DATE":
            return f"date(CASE WHEN {text} GLOB '[0-9][0-9][0-9][0-9]-*' THEN substr({text}, 1, 10) END)"
        seconds = f" || CASE length({text}) WHEN 5 THEN ':00' ELSE '' END" if sql_type == "TIME" else ""
        is_moment = f"{text} GLOB '[0-9][0-9]*[:-]*' AND time({text}) IS NOT NULL"
        return f"(CASE WHEN {is_moment} THEN {text}{seconds} END)"

    def concat(self, parts: Sequence[str]) -> str:
        return f"({' || '.join(parts)})"


def _whole_seconds(sql: str) -> str:
    """SQLite's timestamp without its fraction, since it would round 23:59:59.9999 into the next day."""
    return f"substr({sql}, 1, 19) || ltrim(substr({sql}, 20), '.0123456789')"
