"""The tests of libraries that round their input to float32, as tests of the double itself."""

import math
import sys

from sqltree.model.rounding import as_float32, float32s_around

_BEYOND = 2.0**128
"""What rounding takes for the float32 after the greatest."""


def at_most(threshold: float) -> float:
    """The greatest double whose float32 is at most the threshold."""
    if threshold == math.inf:
        return threshold
    below, above = float32s_around(threshold)
    halfway = (max(below, -_BEYOND) + min(above, _BEYOND)) / 2
    # On the halfway point itself, rounding to even decides.
    return halfway if as_float32(halfway) == below else math.nextafter(halfway, -math.inf)


def less_than(condition: float) -> float | None:
    """The greatest double whose float32 is less than the condition's. None if there is none."""
    single = as_float32(condition)
    return None if single == -math.inf else at_most(math.nextafter(single, -math.inf))


def equal_to(value: float) -> tuple[float, float]:
    """The least and the greatest finite double whose float32 is the value's."""
    below = less_than(value)
    least = -sys.float_info.max if below is None else math.nextafter(below, math.inf)
    return least, min(at_most(as_float32(value)), sys.float_info.max)
