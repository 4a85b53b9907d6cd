"""The rows behind each tree of a model: how many there are, and what their classes weigh."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from sqltree.engines.base import Engine
from sqltree.errors import SqlTreeError, unknown
from sqltree.learn.criteria import check_least, check_target
from sqltree.learn.options import Options
from sqltree.model.dataset import Dataset
from sqltree.model.values import python_value

LARGEST = 1e100
"""Weights and regression targets are squared and summed, which must not overflow."""


@dataclass(slots=True)
class Total:
    """The weights, and their squares, are in multiples of a unit that all totals share."""

    rows: int = 0
    weight: float = 0.0
    squares: float = 0.0


@dataclass(eq=False, slots=True)
class Fit:
    """The rows behind one tree of the model: all of them, or one group's."""

    number: int
    group: str | None
    n_rows: int = 0
    totals: dict[str | None, Total] = field(default_factory=lambda: defaultdict(Total))
    """By class; in a regression there is one, for None."""
    n_parts: int = 1
    """How many parts its rows are dealt into."""
    has_holdout: bool = False
    """Whether only one of those parts is ever held out."""
    unit: float = 1.0
    """That of `totals`."""

    @property
    def class_totals(self) -> list[Total]:
        return [total for label, total in self.totals.items() if label is not None]


def take_census(engine: Engine, data: Dataset, options: Options) -> list[Fit]:
    unit = _checked_unit(engine, data, options) if data.weighted or data.task == "regression" else 1.0
    if not (data.by or data.weighted or options.class_weight == "balanced" or options.ranks):
        return [Fit(0, None, data.n_rows)]
    whole = Fit(0, None, unit=unit)
    groups = {group: Fit(number, group, unit=unit) for number, group in enumerate(data.groups, 1)}
    values = {"grouped": data.by is not None, "by_class": bool(data.classes), "weighted": data.weighted}
    sql = engine.render("prepare/census.sql", relation=data.relation, unit=unit, **values)
    for found in sorted(engine.records(sql), key=repr):
        for fit in (whole, *([groups[found.g]] if found.g is not None else [])):
            fit.n_rows += found.n
            total = fit.totals[found.label]
            total.rows += found.n
            total.weight += found.weight
            total.squares += found.squares
    return [fit for fit in (whole, *groups.values()) if fit.n_rows]


def _checked_unit(engine: Engine, data: Dataset, options: Options) -> float:
    """A power of two that no weight exceeds; 1 where rows are only counted."""
    values = {"relation": data.relation, "weighted": data.weighted, "by_class": bool(data.classes)}
    (ends,) = engine.records(engine.render("prepare/extremes.sql", **values))
    if ends.weight is None:
        raise SqlTreeError(f"No training row has a weight above 0 in {data.weight!r}.")
    for name, value in ((data.weight, ends.weight), (data.target.name, max(-ends.low, ends.high))):
        if value > LARGEST:
            raise SqlTreeError(
                f"{name!r} holds numbers beyond {LARGEST:g}, too large to square. Scale it down."
            )
    check_target(options.criterion, data.target.name, ends.low)
    return math.ldexp(1, math.frexp(ends.weight)[1]) if data.weighted else 1.0


def class_factors(data: Dataset, options: Options, fit: Fit) -> list[float]:
    """What `class_weight` multiplies each class's weights by."""
    if options.class_weight is None:
        return [1.0] * len(data.classes)
    if isinstance(options.class_weight, Mapping):
        labels: dict[Any, str] = {python_value(data.target, text): text for text in data.classes}
        labels |= {text: text for text in data.classes}
        given = {}
        for label, factor in options.class_weight.items():
            if label not in labels:
                raise unknown("class", label, data.classes)
            given[labels[label]] = factor
        return [given.get(text, 1.0) for text in data.classes]
    weights = {text: total.weight for text, total in fit.totals.items()}
    even = sum(weights.values()) / len(weights)
    return [even / weights[text] if weights.get(text) else 1.0 for text in data.classes]


def evenness(data: Dataset, options: Options, fit: Fit) -> float:
    """The share of its rows that a fit is worth, given how unequal their weights are (Kish's formula)."""
    factors: dict[str | None, float] = dict(zip(data.classes, class_factors(data, options, fit), strict=True))
    kept = [
        (factors.get(label, 1.0), total) for label, total in fit.totals.items() if factors.get(label, 1.0)
    ]
    weight = sum(factor * total.weight for factor, total in kept)
    squares = sum(factor**2 * total.squares for factor, total in kept)
    return weight**2 / squares / sum(total.rows for _, total in kept) if squares else 1.0


def check_validation(engine: Engine, validation: Dataset | None, asker: str, allowed: float) -> None:
    """Held-out rows are judged by the loss too, which has no value below `allowed`."""
    if validation and allowed > -math.inf:
        values = {"relation": validation.relation, "weighted": False, "by_class": False}
        (ends,) = engine.records(engine.render("prepare/extremes.sql", **values))
        check_least(asker, allowed, f"{validation.target.name!r} of the validation data", ends.low or 0.0)
