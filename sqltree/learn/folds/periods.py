"""Time as an axis along which rows are held out: the column `time`, or a date that the target moves with."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqltree.engines.base import Engine
from sqltree.errors import SqlTreeError
from sqltree.learn.folds.variance import anova
from sqltree.learn.target import Target
from sqltree.model import Column
from sqltree.model.dataset import Dataset

RESOLUTION = 300
"""Time is cut into so many periods of about equal rows, of which folds are made."""
N_BLOCKS = 30
LEAST_TREND = 0.02
"""The share of the target's variance that must lie between the blocks of a date, for it to be the time."""

_FEWEST_DATES = 10
_LONGEST_DAYS = 40 * 365
"""Dates that span more are of birth or of building, and tell an age and not when a row was recorded."""
_OF_BIRTH = ("birth", "born", "dob", "geburt", "naissance")
_UNITS_A_DAY = {"D": 1.0, "us": 86_400e6, "ns": 86_400e9}
_MOST_DATES = 3


@dataclass(frozen=True, slots=True)
class Timeline:
    column: Column
    sql: str
    """A row's time as a DOUBLE, in the column's unit; NULL where a date feature is missing."""
    starts: Sequence[tuple[int, float]]
    """Each of the `RESOLUTION` periods that has rows, with its first time."""
    last: float
    feature: int | None = None
    """Its position, if it is a date feature that the user did not name as the time."""

    def cut(self, share: float) -> float:
        """The first time after about that share of the rows. Some rows lie on each side of it."""
        later = self.starts[1:]
        return next((start for period, start in later if period >= round(share * RESOLUTION)), later[-1][1])

    def cuts(self, n_periods: int) -> list[float]:
        """Between so many periods of about equal rows; fewer where many rows have the same time."""
        return sorted({self.cut(number / n_periods) for number in range(1, n_periods)})

    def span_of(self, gap: float | str | None) -> float:
        """The option `gap` in the column's unit. For dates, a bare number counts days."""
        if self.column.kind != "numeric":
            days = float(gap.split()[0]) if isinstance(gap, str) else gap or 0.0
            return days * _UNITS_A_DAY[self.column.unit]
        if isinstance(gap, str):
            raise SqlTreeError(f"The time {self.column.name!r} holds numbers, so `gap` must be a number too.")
        return gap or 0.0


def given_timeline(engine: Engine, data: Dataset, column: Column) -> Timeline:
    timeline = _timeline(engine, data, column, "moment", None)
    if len(timeline.starts) < 2:
        raise SqlTreeError(
            f"The time {column.name!r} is the same in all rows, so none is later than another."
        )
    return timeline


def find_timeline(engine: Engine, data: Dataset, target: Target) -> Timeline | None:
    """The date feature that the target moves with most, if it clearly moves with any."""
    dates = [f for f, column in enumerate(data.features) if _may_be_time(column, target.n_rows)]
    best, strongest = None, LEAST_TREND
    for f in dates[:_MOST_DATES]:
        timeline = _timeline(engine, data, data.features[f], f"x{f}", f)
        if len(timeline.starts) < _FEWEST_DATES:
            continue
        if timeline.cut(0.99) - timeline.cut(0.01) > timeline.span_of(_LONGEST_DAYS):
            continue
        block = engine.render("folds/period.sql", time=timeline.sql, cuts=timeline.cuts(N_BLOCKS))
        found = anova(engine, data, target, [block])
        if found.f_ratio >= 3 and found.intraclass > strongest:
            best, strongest = timeline, found.intraclass
    return best


def _may_be_time(column: Column, n_rows: int) -> bool:
    is_of_birth = any(word in column.name.lower() for word in _OF_BIRTH)
    return column.kind in ("date", "timestamp") and column.n_missing <= n_rows / 5 and not is_of_birth


def _timeline(engine: Engine, data: Dataset, column: Column, name: str, feature: int | None) -> Timeline:
    time = engine.render("folds/time.sql", name=name, column=column)
    found = engine.rows(engine.render("folds/periods.sql", relation=data.relation, time=time, n=RESOLUTION))
    starts = [(period, start) for period, start, _ in found]
    return Timeline(column, time, starts, found[-1][2] if found else 0.0, feature)
