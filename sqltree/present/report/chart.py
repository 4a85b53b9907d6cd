"""Lines on two axes, placed in the units of the SVG that the page draws."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from sqltree.present import words

LEFT, RIGHT, TOP, BOTTOM = 68, 380, 12, 232
"""The plot's edges. It is narrow, so that its text can be read on a phone."""

_OVERHANG = 0.02
"""How far, in steps of the axis, a line may pass the last grid line before another is added."""

_MAX_DOTS = 24
"""A line of more points is drawn without them."""

_AXIS_CHARACTERS = 40
"""About how many fit along the horizontal axis."""

Point = tuple[float, float]


class Axis(NamedTuple):
    title: str
    ticks: Sequence[float]
    low: float
    high: float
    text: Callable[[float], str]
    scale: Callable[[float], float] = float

    def place(self, value: float, start: float, end: float) -> float:
        low, high = self.scale(self.low), self.scale(self.high)
        return round(start + (end - start) * (self.scale(value) - low) / (high - low), 1)


@dataclass(frozen=True, slots=True)
class Line:
    name: str
    points: Sequence[Point]
    style: Literal["main", "other", "guide", "mark"] = "main"
    """A guide is dashed and never has dots. A mark is a ring around each of its points."""
    tips: Sequence[str] = ()
    """What pointing at each dot shows. By default it is the dot's place on the axes."""


class Chart(NamedTuple):
    title: str
    x_title: str
    y_title: str
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    lines: list[Line]
    note: str


def chart(title: str, x: Axis, y: Axis, lines: Sequence[Line], note: str = "") -> Chart:
    def placed(line: Line) -> Line:
        points = [(x.place(a, LEFT, RIGHT), y.place(b, BOTTOM, TOP)) for a, b in line.points]
        if line.style == "guide" or len(points) > _MAX_DOTS:
            return replace(line, points=list(dict.fromkeys(points)))
        tips = line.tips or [f"{x.title}: {x.text(a)}. {y.title}: {y.text(b)}" for a, b in line.points]
        return replace(line, points=points, tips=tips)

    x_ticks = [(x.place(tick, LEFT, RIGHT), x.text(tick)) for tick in x.ticks]
    y_ticks = [(y.place(tick, BOTTOM, TOP), y.text(tick)) for tick in y.ticks]
    return Chart(title, x.title, y.title, x_ticks, y_ticks, list(map(placed, lines)), note)


def linear_axis(title: str, values: Sequence[float], *, are_shares: bool = False) -> Axis:
    """An axis that spans the values and ends on round figures."""
    low, high = min(values), max(values)
    is_flat = high - low <= 0.05 * abs(high)  # Its ticks would all read alike.
    ticks = _nice_ticks(min(0.0, low), max(0.0, high)) if is_flat else _nice_ticks(low, high)
    return Axis(title, ticks, ticks[0], ticks[-1], _share if are_shares else _short)


def count_axis(title: str, values: Sequence[float]) -> Axis:
    """An axis of whole numbers, logarithmic where they span much and none is 0."""
    low = round(min(values))
    high = max(low + 1, round(max(values)))
    is_wide = 0 < 20 * low < high
    if is_wide:
        mantissas = (1, 2, 5) if high <= 200 * low else (1,)
        marks = {mantissa * 10**power for power in range(9) for mantissa in mantissas}
    else:
        marks = set(map(round, _nice_ticks(low, high)))
    ticks = sorted(mark for mark in marks if low <= mark <= high)
    return Axis(title, ticks, low, high, "{:,.0f}".format, math.log if is_wide else float)


def ordinal_axis(title: str, names: Sequence[str]) -> Axis:
    """An axis with a place for each name, of which as many are written as fit."""
    n_ticks = min(len(names), max(2, _AXIS_CHARACTERS // (max(map(len, names)) + 3)))
    step = math.ceil((len(names) - 1) / (n_ticks - 1))
    margin = len(names) * max(map(len, names)) / (3 * _AXIS_CHARACTERS)
    ticks = range((len(names) - 1) % step // 2, len(names), step)
    return Axis(title, ticks, -margin, len(names) - 1 + margin, lambda at: names[round(at)])


def _nice_ticks(low: float, high: float) -> list[float]:
    """About five ticks that span the range, at Heckbert's nice numbers: 1, 2 or 5 times a power of ten."""
    rough = (high - low or 1.0) / 5
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(mantissa * power for mantissa in (1, 2, 5, 10) if mantissa * power >= rough * (1 - 1e-9))
    first = math.floor(low / step + _OVERHANG)
    return [at * step for at in range(first, max(math.ceil(high / step - _OVERHANG), first + 1) + 1)]


def _share(tick: float) -> str:
    return f"{words.figure(tick * 100, 3)}%"


def _short(tick: float) -> str:
    for unit, size in (("G", 1e9), ("M", 1e6), ("k", 1e3)):
        if max(size, 1e4) <= abs(tick) < 1e3 * size:
            return words.figure(tick / size, 3) + unit
    return words.figure(tick, 3) if abs(tick) < 1e4 else f"{tick:.3g}"
