"""Sort keys: ordered features as numbers that sort as they do, and thresholds between two of them."""

import math
import re
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Context, Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sqltree.model import Column, Threshold

Number = float | int | Decimal
"""A key's value as the database returns it."""

INFINITE_UNITS = 2**63 - 1
"""The key of an infinite date or timestamp."""

_EXACT = Context(prec=90)
_SHORT = Context(prec=15)
_GREATEST_FLOAT = 3e38
_DOUBLE_DIGITS = 1e15
_NARROW = ("FLOAT", "DOUBLE", "TINYINT", "SMALLINT", "INTEGER", "UTINYINT", "USMALLINT", "UINTEGER")


@dataclass(frozen=True, slots=True)
class Key:
    """A key is floating point wherever that loses nothing, and else keeps the feature's exact type."""

    feature: int
    source: Column
    sql_type: str

    @property
    def column(self) -> str:
        return f"x{self.feature}"

    @property
    def bin(self) -> str:
        return f"b{self.feature}"

    @property
    def is_double(self) -> bool:
        return self.sql_type in ("FLOAT", "DOUBLE")

    @property
    def shared_type(self) -> str:
        """Keys of one shared type are searched in one query."""
        return "DOUBLE" if self.is_double else self.sql_type

    @property
    def result_type(self) -> str:
        """In a result, an exact key is text, which no array rounds."""
        return "DOUBLE" if self.is_double else "STRING"

    def numbers(self, results: NDArray[Any]) -> NDArray[Any]:
        """Values of `result_type` as numbers, with NaN for NULL."""
        if self.is_double:
            return results
        return np.array([math.nan if text is None else Decimal(text) for text in results.tolist()], object)

    def is_infinite_time(self, value: Number) -> bool:
        return self.source.kind != "numeric" and abs(value) == INFINITE_UNITS

    def threshold(self, value: Number) -> Threshold:
        """The threshold that lies at a value."""
        if self.source.is_float:
            return float(value)
        if self.source.kind != "numeric":
            return int(value)
        return Decimal(repr(value) if isinstance(value, float) else value).normalize(_EXACT)

    def midpoint(self, low: Number, high: Number) -> Threshold:
        """A threshold that `low` does not exceed and `high` does; as short as possible without moving it."""
        if self.source.is_float:
            middle = float(low) / 2 + float(high) / 2
            rounded = float(f"{middle:.15g}")
            return rounded if low <= rounded < high else middle if low <= middle < high else float(low)
        if self.source.kind != "numeric":
            if high == INFINITE_UNITS:
                return int(low) if low > -INFINITE_UNITS else 0
            return int(high) - 1 if low == -INFINITE_UNITS else (int(low) + int(high)) // 2
        below, above = Decimal(self.threshold(low)), Decimal(self.threshold(high))
        exact = _EXACT.divide(_EXACT.add(below, above), 2)
        short = _SHORT.plus(exact)
        return short if below <= short < above else exact

    def split_point(self, low: Number, high: Number) -> Threshold:
        """The midpoint; for FLOATs, in the fewest digits that send every FLOAT the same way."""
        middle = self.midpoint(low, high)
        if self.source.sql_type != "FLOAT" or not abs(float(middle)) < _GREATEST_FLOAT:
            return middle
        single = np.float32(middle)
        below = single if float(single) <= middle else np.nextafter(single, np.float32(-np.inf))
        start, end = float(below), float(np.nextafter(below, np.float32(np.inf)))
        shortened = (float(f"{(start + end) / 2:.{digits}g}") for digits in range(1, 11))
        return next((each for each in shortened if start <= each < end), middle) if middle else 0.0

    def rough_midpoint(self, low: Number, high: Number) -> Threshold:
        """Quicker, for a threshold that is only shown."""
        if (
            self.sql_type == "FLOAT"
            and low <= (short := float(f"{(float(low) + float(high)) / 2:.7g}")) < high
        ):
            return short
        return self.midpoint(low, high)

    def text(self, threshold: Threshold) -> str:
        """The greatest value of an exact key that is within the threshold, for SQL to cast."""
        step = Decimal(1).scaleb(-_scale(self.sql_type))
        return f"{Decimal(threshold).quantize(step, ROUND_FLOOR, _EXACT):f}"


def needs_range(column: Column) -> bool:
    """Whether it depends on the column's values if a DOUBLE can hold them."""
    return column.sql_type not in _NARROW


def make_key(feature: int, column: Column, magnitude: float, keep_float: bool) -> Key:
    """`magnitude` is the greatest size of the feature's values as numbers, where `needs_range`."""
    if column.sql_type == "FLOAT" and keep_float:
        return Key(feature, column, "FLOAT")
    if column.kind != "numeric":
        return Key(feature, column, "DOUBLE" if magnitude < 2**52 else "BIGINT")
    scale = _scale(column.sql_type)
    fits = not needs_range(column) or (magnitude * math.pow(10, scale) < _DOUBLE_DIGITS and scale <= 15)
    return Key(feature, column, "DOUBLE" if fits else column.sql_type)


def _scale(sql_type: str) -> int:
    places = re.fullmatch(r"DECIMAL\(\d+, ?(\d+)\)", sql_type)
    return int(places[1]) if places else 0
