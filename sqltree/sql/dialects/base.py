"""What every dialect must be able to spell, with the spelling that most engines share."""

import math
import re
import zlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from sqltree.errors import SqlTreeError
from sqltree.model import Column
from sqltree.model.rounding import as_float32, as_printed
from sqltree.model.values import python_value
from sqltree.sql.dialects.date_parts import DateParts

ZONED = "TIMESTAMP WITH TIME ZONE"
SIMPLE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_$]*")
_NUMBER = "^[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][+-]?[0-9]+)?$"
_DATE, _TIME = "^[0-9]{4}-[0-9][0-9]-[0-9][0-9]", "^[0-9][0-9]?:[0-9][0-9]"


@dataclass(frozen=True)
class Tuning:
    """The sizes at which SQL for an engine takes another form, or is refused. No answer depends on them."""

    max_cases: int = 16
    """CASE within CASE. A tree needs more only past 131,071 leaves."""
    max_brackets: int = 150
    """Parentheses within parentheses, in a blend."""
    max_inlined_splits: float = math.inf
    """A larger ensemble is packed into lists, since its CASEs would take too long to plan."""
    max_guarded_splits: float = math.inf
    """In a larger ensemble a test for NaN at each split is slow to plan, so each row is tested once."""
    max_macro_nodes: int = 4_000
    max_macro_terms: int = 600
    """A macro packs a tree of more nodes, or a fractional one of more nodes times classes."""
    max_compared_categories: int = 16
    """In a packed model, a column of more categories is encoded by a list and not by a CASE."""
    max_bound_leaves: int = 0
    """Up to so many trees, SQL that needs many sums finds each leaf once, and looks its values up."""
    statement_fill: float = 0.9
    """The share of a statement that an ensemble's trees may fill, where they take several."""


class Dialect(DateParts):
    """Names and constants as one engine reads them exactly, and that engine's limits."""

    name: str
    title: str
    quotes = '""'
    is_plain = False

    folds: Literal["upper", "lower"] | None = None
    """The case that a name is stored in if it was created without quotes, where names differ by case."""
    case_sensitive = True
    """Whether the user's names were created in quotes, and so are not folded."""
    max_name: int | None = None

    float32: str | None = "CAST(CAST('{}' AS FLOAT) AS DOUBLE)"
    """The 32-bit float of some digits, as a 64-bit one. None where the engine has no such type."""
    number_or_boolean = "{}"
    """Reads either as a number, where the engine has a way."""
    is_float32: str | None = None
    """The test for a 32-bit column, in an engine whose clients read such a value by its printed digits."""

    rounds_twice = False
    """Whether decimal digits that lie nearly midway between two floats can be read as the wrong one."""

    nan: str | None = None
    """The test for NaN, where it sorts above every number. None where there is none or it is unordered."""
    not_nan: str | None = None
    """A sure test that a float is not NaN, where a comparison with NaN can come out either way."""
    nan_is_unordered = False
    """True where every comparison with NaN is false, but for `<>`."""

    exp = "exp({})"
    """The exponential, right to the last few bits."""

    second_places = 6
    last_year = 9999
    first_year = 1
    """How finely and how far the engine's dates and times reach."""

    tuning = Tuning()
    has_lateral = False
    hides_column_by_table = False
    """Whether a table's name stands for its whole row, and so hides a column of that name."""
    without: str | None = None
    """The word that leaves columns out of `SELECT *`."""

    # Each spelling below is a format string.

    # The OFFSET keeps the planner from copying a value to each place that names it.
    let_form = "(SELECT {body} FROM (SELECT\n{named}\nLIMIT 1 OFFSET 0) AS {name})"
    list_form = "{}"
    list_item: str | None = None
    """Where `let` names its values as one list: the item of list {0} at {1} from 0, or {2} from 1."""
    let_gives_text = True
    """Where it cannot, `let` gives a position, and a CASE around it the text."""
    unnested: str
    """In an engine that takes packed models, the item of a SELECT that makes columns of a struct's fields."""
    create_table = "CREATE TABLE {table} AS\nSELECT {columns}\nFROM {source}"

    interval_seconds: str | None = None

    as_text = "CAST({} AS STRING)"
    decimal_text = "rtrim(rtrim(printf('%.{1}f', {0}), '0'), '.')"
    """A float {0} with at most {1} decimal places, and no exponent."""
    pick_form: str | None = None
    """The item at `position`, from 1, of a constant list of floats: their `digits`, or their `constants`."""

    trimmed_text = "TRIM(CAST({} AS STRING))"
    type_names: Mapping[str, str] = {}
    """The engine's names for types, where they are not DuckDB's."""
    try_cast: str | None = "TRY_CAST"
    regex_match: str | None = None
    """Where a bad cast is an error, text is first checked with this."""
    split_part = "split_part({text}, '{mark}', {at})"
    last_two = "RIGHT({}, 2)"
    parses_durations = parses_zones = True

    # Names

    def identifier(self, name: str) -> str:
        return self.quoted(self.stored_name(name))

    def stored_name(self, name: str) -> str:
        if self.case_sensitive or not self.folds or not SIMPLE_NAME.fullmatch(name):
            return name
        return name.upper() if self.folds == "upper" else name.lower()

    def quoted(self, name: str) -> str:
        opening, closing = self.quotes[0], self.quotes[1]
        return opening + name.replace(closing, closing * 2) + closing

    def column_name(self, requested: str) -> str:
        """The nearest name that a new column or table can have. One that is cut ends in a hash of it all."""
        if self.fits(requested):
            return requested
        name, suffix = requested[: self.max_name], f"_{zlib.crc32(requested.encode()):08x}"
        while not self.fits(name + suffix):
            name = name[:-1]
        return name + suffix

    def fits(self, name: str) -> bool:
        return self.max_name is None or len(name) <= self.max_name

    # Constants

    def text(self, value: str) -> str:
        return "'" + value.replace("'", "''") + "'"

    def double(self, value: float) -> str:
        """A constant that the engine reads as exactly this 64-bit float."""
        if math.isinf(value):
            return self.infinity("Infinity" if value > 0 else "-Infinity")
        digits = repr(float(value))
        return digits if "e" in digits else digits.removesuffix(".0") + "e0"

    def infinity(self, word: str) -> str:
        return f"CAST('{word}' AS DOUBLE)"

    def bound(self, value: float) -> str:
        """A float that a column is compared with."""
        return self.double(value)

    def float32_bound(self, value: float) -> str:
        """A `bound` for a FLOAT column. One that is itself a FLOAT is written with its few digits."""
        printed = as_printed(value)
        if self.float32 and printed != value and as_float32(printed) == value:
            return self.float32.format(repr(printed))
        return self.bound(value)

    def factor(self, value: float) -> str:
        """A float that goes into a sum, where the last bit is of no account."""
        return self.double(value)

    def exact(self, value: Decimal) -> str:
        """A whole or decimal number, of at most 38 digits."""
        return f"{value:f}"

    def exact_bound(self, value: Decimal) -> str:
        """A whole or decimal number that a column is compared with."""
        return self.exact(value)

    def plain_bound(self, value: Decimal) -> str | None:
        """How plain SQL spells an `exact_bound`. None where it must be written as a float."""
        return self.exact_bound(value)

    def boolean(self, value: bool) -> str:
        return "TRUE" if value else "FALSE"

    def moment(self, sql_type: str, text: str) -> str:
        """A DATE, TIME, TIMESTAMP or `ZONED` instant, from ISO text in UTC that names no zone."""
        if sql_type == ZONED:
            return f"TIMESTAMPTZ '{text}+00:00'"
        return f"{sql_type} '{text}'"

    def temporal(self, column: Column, text: str) -> str:
        """A date or time, rounded down to one that the engine can hold, which moves no row across it."""
        sql_type = temporal_type(column)
        if is_off_calendar(text):
            raise SqlTreeError(
                f"{column.name!r} has the value {text}, which {self.title} cannot hold. "
                "Replace it, and train again."
            )
        if sql_type != "TIME":
            year = int(text[: text.index("-", 1)])
            if year < self.first_year:
                raise SqlTreeError(
                    f"The tree compares {column.name!r} with {text}, and {self.title} holds no date before "
                    f"the year {self.first_year}. Make such values NULL, and train again."
                )
            if year > self.last_year:
                text = f"{self.last_year}-12-31" + ("" if sql_type == "DATE" else " 23:59:59.999999999")
        whole, point, places = text.partition("+")[0].partition(".")
        return self.moment(sql_type, whole + point + places[: self.second_places])

    def temporal_bound(self, column: Column, text: str) -> str:
        """A date or time that is compared with `operand`."""
        return self.temporal(column, text)

    def holds(self, column: Column, text: str) -> bool:
        """Whether a column of this engine can have the category."""
        if not is_temporal(column) or column.sql_type == "TIME":
            return True
        return not is_off_calendar(text) and self.first_year <= int(text.partition("-")[0]) <= self.last_year

    def value(self, column: Column, text: str) -> str:
        """A category, class label or group value, in the column's own type."""
        if is_temporal(column):
            return self.temporal(column, text)
        value = python_value(column, text)
        if isinstance(value, bool):
            return self.boolean(value)
        if isinstance(value, float):
            return self.double(value)
        return self.exact(Decimal(value)) if isinstance(value, int | Decimal) else self.text(text)

    def category(self, column: Column, text: str) -> str:
        """A `value` that is compared with `operand`."""
        return self.temporal_bound(column, text) if is_temporal(column) else self.value(column, text)

    # Columns

    def operand(self, column: Column, sql: str, categories: Collection[str] = ()) -> str:
        """A column made ready to be compared with constants, such as its `categories`."""
        return self.verbatim(sql, categories) if is_text(column) else sql

    def verbatim(self, sql: str, categories: Collection[str] = ()) -> str:
        """Text that equals only the very same characters, whatever its type or collation."""
        raise NotImplementedError

    # Expressions

    def let(self, name: str, values: Mapping[str, str] | str, body: str, sql_type: str = "FLOAT") -> str:
        """The `body`, in which each of the `values` is computed once and goes by its name.

        In place of the named values, DuckDB and Spark take one expression for the list of them.
        """
        if isinstance(values, str):
            return self.let_form.format(name=name, list=values, body=body)
        return self.let_form.format(
            name=name,
            names=", ".join(values),
            named=",\n".join(f"{sql} AS {each}" for each, sql in values.items()),
            list=self.list_form.format(",\n".join(values.values())),
            body=body,
            type=sql_type,
        )

    def greatest(self, values: Sequence[str]) -> str:
        return f"greatest({', '.join(values)})"

    def pick(self, values: Sequence[float], position: str) -> str:
        """The one of the `values` at a `position` from 1."""
        constants = [self.factor(each or 0.0) for each in values]
        if self.pick_form is None:
            arms = " ".join(f"WHEN {at} THEN {each}" for at, each in enumerate(constants[:-1], 1))
            return f"CASE {position} {arms} ELSE {constants[-1]} END"
        digits = ",".join(repr(each or 0) for each in values)
        return self.pick_form.format(digits=digits, constants=", ".join(constants), position=position)

    def moment_text(self, column: Column, sql: str) -> str:
        """A time of day as HH:MM:SS; a date, or a timestamp's day in UTC, as YYYY-MM-DD."""
        if column.kind == "time":
            return f"LEFT({self.as_text.format(sql)}, 8)"
        if column.sql_type == ZONED:
            sql = self.in_utc.format(self.operand(column, sql))
        return self.as_text.format(self.as_day.format(sql))

    def null_text(self) -> str:
        """A NULL of the text type, since a bare NULL has no type in some engines."""
        return "NULLIF({0}, {0})".format(self.text("none"))

    # Parsing text. What is no value of the type becomes NULL.

    def parse_number(self, text: str) -> str:
        if self.try_cast:
            return f"{self.try_cast}(NULLIF({text}, '') AS {self.type_name('DOUBLE')})"
        return self.if_matches(text, _NUMBER, f"CAST({text} AS {self.type_name('DOUBLE')})")

    def parse_moment(self, text: str, sql_type: str) -> str:
        """A date, time or timestamp in ISO 8601 form."""
        if self.regex_match:
            return self.if_matches(
                text, _TIME if sql_type == "TIME" else _DATE, self.cast_moment(text, sql_type)
            )
        shape = "%:%" if sql_type == "TIME" else "____-__-__%"
        return f"TRY_CAST(CASE WHEN {text} LIKE '{shape}' THEN {text} END AS {self.type_name(sql_type)})"

    def cast_moment(self, text: str, sql_type: str) -> str:
        return f"CAST({f'LEFT({text}, 10)' if sql_type == 'DATE' else text} AS {self.type_name(sql_type)})"

    def if_matches(self, text: str, pattern: str, value: str) -> str:
        assert self.regex_match
        return f"(CASE WHEN {self.regex_match.format(text, pattern)} THEN {value} END)"

    def type_name(self, sql_type: str) -> str:
        return self.type_names.get(sql_type, sql_type)

    def field(self, text: str, mark: str, at: int, count: int) -> str:
        """The one at `at`, from 1, of the `count` fields that `mark` separates."""
        return self.split_part.format(text=text, mark=mark, at=at, from_zero=at - 1, from_end=count + 1 - at)

    def concat(self, parts: Sequence[str]) -> str:
        return f"CONCAT({', '.join(parts)})"

    # Limits

    def check_size(self, sql: str) -> str | None:
        """The documented limit that the text passes, if any."""
        return None

    def share_of_statement(self, sql: str) -> float:
        """How much of that limit the text takes up; where there is none, of a megabyte."""
        return len(sql) / 1_000_000


def is_temporal(column: Column) -> bool:
    return column.sql_type in ("DATE", "TIME") or column.sql_type.startswith("TIMESTAMP")


def is_off_calendar(text: str) -> bool:
    """Whether it is DuckDB's text for an infinite date, or for one before the year 1."""
    return text.endswith("infinity") or "(BC)" in text


def temporal_type(column: Column) -> str:
    return column.sql_type if column.sql_type in ("DATE", "TIME", ZONED) else "TIMESTAMP"


def is_integer(column: Column) -> bool:
    return column.sql_type.endswith(("INT", "INTEGER"))


def is_number(column: Column) -> bool:
    return column.is_float or is_integer(column) or column.sql_type.startswith("DECIMAL")


def is_text(column: Column) -> bool:
    return not (is_number(column) or is_temporal(column) or column.sql_type == "BOOLEAN")


def backslashed(value: str, quote: str = "'") -> str:
    """Quotes text for an engine that reads a backslash as an escape, on one line."""
    escapes = {"\\": "\\\\", quote: "\\" + quote, "\n": "\\n", "\r": "\\r"}
    return quote + value.translate(str.maketrans(escapes)) + quote
