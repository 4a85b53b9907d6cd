"""The shortest threshold that sends the same values each way."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction

import numpy as np

from sqltree.model.columns import Column, Threshold
from sqltree.model.tree import Model, TreeData

_WIDE = Context(prec=100)
_MICROSECONDS = (86_400_000_000, 3_600_000_000, 60_000_000, *(10**power for power in range(6, -1, -1)))
"""A day, an hour, a minute, a second and its decimal places."""


def rounded(model: Model) -> Model:
    """The model with the shortest thresholds that send each of its training rows the same way."""
    return replace(model, trees=tuple(_rounded_tree(model, tree) for tree in model.trees))


def _rounded_tree(model: Model, tree: TreeData) -> TreeData:
    """An edited threshold stays. Below one that has moved rows, the neighbours are those of other rows."""
    nodes = list(tree.nodes)
    moved: set[int] = set()
    for node in tree.nodes:
        cut, around = node.threshold, node.neighbours
        if node.parent in moved or (around and cut is not None and not around[0] <= cut < around[1]):
            moved.add(node.id)
        if cut is None or node.feature is None:
            continue
        column = model.features[node.feature]
        if (
            around
            and node.id not in moved
            and (model.options["algorithm"] == "c45" or _is_midway(cut, *around))
        ):
            nodes[node.id] = replace(node, threshold=shortest(column, cut, *around))
        elif column.sql_type == "FLOAT" and as_float32(float(cut)) > cut:
            nodes[node.id] = replace(node, threshold=shortest(column, cut, *float32s_around(float(cut))))
    return replace(tree, nodes=tuple(nodes))


def _is_midway(threshold: Threshold, low: Threshold, high: Threshold) -> bool:
    if math.isinf(low) or math.isinf(high):
        return False
    share = (Fraction(threshold) - Fraction(low)) / (Fraction(high) - Fraction(low))
    return 0.49 < share < 0.51


def shortest(column: Column, threshold: Threshold, low: Threshold, high: Threshold) -> Threshold:
    """The shortest threshold that `low` does not exceed and `high` does, and of those the nearest."""
    if column.kind == "date" or math.isinf(low) or math.isinf(high):
        return threshold
    if column.kind != "numeric":
        moments = _round_moments(int(threshold), 1000 if column.unit == "ns" else 1)
        return next((each for each in moments if low <= each < high), threshold)
    if not column.is_float:
        return _roundest(Decimal(threshold), lambda number: low <= number < high)

    def separates(number: Decimal) -> bool:
        # Some engines compare a FLOAT with a bare constant as a FLOAT, and others as a DOUBLE.
        as_typed = as_float32(float(number)) if column.sql_type == "FLOAT" else float(number)
        return low <= float(number) < high and as_typed < high

    found = _roundest(Decimal(repr(threshold)), separates)
    return float(found) if separates(found) else low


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


def _round_moments(near: int, per_microsecond: int) -> Iterator[int]:
    for microseconds in _MICROSECONDS:
        step = microseconds * per_microsecond
        floor = near - near % step
        yield from (floor, floor + step) if near - floor <= step // 2 else (floor + step, floor)
