"""Round thresholds, for a tree whose rules a person will read: `age > 40`, and not `age > 40.5`."""

import math
from collections.abc import Iterator
from decimal import ROUND_FLOOR, Context, Decimal

import numpy as np

from sqltree.learn.matrix.keys import Key, Number
from sqltree.model import Threshold

_MIDDLE = Decimal("0.3")
"""A threshold lies within this share of its gap from the middle, so that both sides keep a margin."""
_EXACT = Context(prec=100)
_MICROSECONDS = (86_400_000_000, 3_600_000_000, 60_000_000, *(10**power for power in range(6, -1, -1)))
"""A day, an hour, a minute, a second and its decimal places."""


def round_threshold(key: Key, low: Number, high: Number) -> Threshold:
    """The roundest threshold near the middle of the gap between two neighbouring values of a node."""
    middle, column = key.split_point(low, high), key.source
    is_infinite = (
        math.isinf(low) or math.isinf(high) or key.is_infinite_time(low) or key.is_infinite_time(high)
    )
    if is_infinite or column.kind == "date":
        return middle
    if column.kind != "numeric":
        unit = 1000 if column.unit == "ns" else 1
        moments = _round_numbers(Decimal(low), Decimal(high), Decimal(0), [unit * n for n in _MICROSECONDS])
        return next((int(each) for each in moments), middle)

    below, above = _as_written(key, low), _as_written(key, high)
    finest = min(0, *(int(each.normalize(_EXACT).as_tuple().exponent) for each in (below, above)))
    coarsest = max(below.adjusted(), above.adjusted()) + 1
    steps = [Decimal(1).scaleb(power) for power in range(coarsest, max(finest, coarsest - 40) - 1, -1)]
    for number in _round_numbers(below, above, Decimal(1).scaleb(finest), steps):
        if not column.is_float:
            return number.normalize(_EXACT)
        # The FLOAT that is written as 0.1 lies a little above the DOUBLE 0.1, and must stay on the left.
        if low <= float(number) < high and (column.sql_type != "FLOAT" or np.float32(number) < high):
            return float(number)
    return middle


def _as_written(key: Key, value: Number) -> Decimal:
    return Decimal(str(np.float32(value) if key.source.sql_type == "FLOAT" else key.threshold(value)))


def _round_numbers(
    low: Decimal, high: Decimal, resolution: Decimal, steps: list[Decimal] | list[int]
) -> Iterator[Decimal]:
    """For each step, its multiple nearest the middle, if that is near enough.

    Among values of this `resolution`, a threshold of 2 acts as 2.5 does, so the middle is half a step lower.
    """
    middle = _EXACT.divide(_EXACT.subtract(_EXACT.add(low, high), resolution), 2)
    for step in steps:
        multiple = _EXACT.add(_EXACT.divide(middle, step), Decimal("0.5")).to_integral_value(ROUND_FLOOR)
        number = _EXACT.multiply(multiple, step)
        if abs(_EXACT.subtract(number, middle)) <= _MIDDLE * (high - low) and low <= number < high:
            yield number
