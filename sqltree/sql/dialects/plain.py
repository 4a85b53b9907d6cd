"""Names and constants as a person writes them."""

import math
import re
from collections.abc import Collection
from decimal import Decimal
from fractions import Fraction

from sqltree.model import Column
from sqltree.model.rounding import as_float32
from sqltree.model.values import python_value
from sqltree.sql.dialects.base import Dialect, is_text
from sqltree.sql.dialects.keywords import KEYWORDS

_BARE_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")


class Plain(Dialect):
    """Goes before an engine's own dialect, whose spelling remains wherever a simpler one would be misread."""

    engine: Dialect
    """The engine's own dialect alone."""

    is_plain = True
    nan = not_nan = is_float32 = None
    nan_is_unordered = False

    def identifier(self, name: str) -> str:
        stored = self.stored_name(name)
        if_bare = {"upper": name.upper(), "lower": name.lower(), None: name}[self.folds]
        if _BARE_NAME.fullmatch(name) and name.lower() not in KEYWORDS and if_bare == stored:
            return name
        return self.quoted(stored)

    def double(self, value: float) -> str:
        """An answer, which some engines will hold as a decimal."""
        return repr(float(value)) if math.isfinite(value) else super().double(value)

    def bound(self, value: float) -> str:
        return self._bare(value) or self.engine.bound(value)

    def float32_bound(self, value: float) -> str:
        """DuckDB compares a FLOAT with bare digits as a FLOAT, which must not round the threshold up."""
        return self.engine.bound(value) if as_float32(value) > value else super().float32_bound(value)

    def exact_bound(self, value: Decimal) -> str:
        return self.engine.plain_bound(value) or self.bound(float(value))

    def category(self, column: Column, text: str) -> str:
        if is_text(column):
            return self.text(text)
        if column.is_float:
            value = python_value(column, text)
            assert isinstance(value, float)
            return self.float32_bound(value) if column.sql_type == "FLOAT" else self.bound(value)
        return super().category(column, text)

    def verbatim(self, sql: str, categories: Collection[str] = ()) -> str:
        return sql

    def day(self, sql: str, parsed: str | None) -> str:
        return parsed or sql

    def _bare(self, value: float) -> str | None:
        """The digits, if the engine gets exactly this float from them, by way of a decimal or not."""
        digits = repr(float(value)).removesuffix(".0")
        if not re.fullmatch(r"[-.\d]+", digits) or len(digits.replace(".", "").lstrip("-0")) > 15:
            return None
        error = abs(Fraction(digits) - Fraction(value)) / Fraction(math.ulp(value))
        return None if self.rounds_twice and error > 0.499 else digits
