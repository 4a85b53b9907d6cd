"""The digits of FLOAT values and thresholds, which engines read either as FLOAT or as DOUBLE."""

import math
from collections.abc import Callable
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

import numpy as np

_WIDE = Context(prec=100)


def float32_text(threshold: float) -> str:
    """The fewest digits for a threshold on FLOAT values, read as a DOUBLE or as a FLOAT."""
    if math.isinf(as_float32(threshold)):
        return repr(threshold)
    below, above = float32s_around(threshold)
    between = _roundest(Decimal(repr(threshold)), lambda number: below <= float(number) < above)
    return min(repr(float(between)), repr(as_printed(below)), key=len)


def float32s_around(threshold: float) -> tuple[float, float]:
    """The greatest FLOAT that is within the threshold, and the next."""
    with np.errstate(over="ignore"):
        nearest = np.float32(threshold)
        below = nearest if float(nearest) <= threshold else np.nextafter(nearest, np.float32("-inf"))
        return float(below), float(np.nextafter(below, np.float32("inf")))


def as_float32(value: float) -> float:
    with np.errstate(over="ignore"):
        return float(np.float32(value))


def as_printed(value: float) -> float:
    """The DOUBLE with the digits that a FLOAT is printed with: 0.1 for 0.10000000149011612."""
    return float(str(np.float32(as_float32(value))))


def _roundest(near: Decimal, fits: Callable[[Decimal], bool]) -> Decimal:
    near = near.normalize(_WIDE)
    digits = len(near.as_tuple().digits)
    if fits(Decimal(0)) and digits > 1:
        return Decimal(0)
    for places in range(1, digits):
        step = Decimal(1).scaleb(near.adjusted() + 1 - places)
        sides = [near.quantize(step, way, _WIDE) for way in (ROUND_FLOOR, ROUND_CEILING)]
        for number in sorted(sides, key=lambda side: _WIDE.subtract(side, near).copy_abs()):
            if fits(number):
                return number
    return near
