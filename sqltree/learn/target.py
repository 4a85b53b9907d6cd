"""What is known of the target before any tree is grown: class counts by group, or a number's moments."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqltree.engines.base import Engine
from sqltree.errors import SqlTreeError, unknown
from sqltree.learn.core.criteria import CRITERIA, check_least
from sqltree.learn.core.losses import LOSSES
from sqltree.learn.options import Options
from sqltree.model.dataset import Dataset
from sqltree.model.values import python_value

LARGEST = 1e100
"""Weights and regression targets are squared and summed, which must not overflow."""
SMALLEST = 1e-150
"""The squares of anything smaller vanish."""


@dataclass(slots=True)
class ClassCount:
    """The weights, and their squares, are in multiples of `Target.weight_unit`."""

    rows: int = 0
    weight: float = 0.0
    squares: float = 0.0


@dataclass(eq=False, slots=True)
class TrainingSet:
    """The rows behind one tree of a model: all of them, or one group's."""

    number: int
    group: str | None
    n_rows: int = 0
    counts: dict[str | None, ClassCount] = field(default_factory=lambda: defaultdict(ClassCount))
    """By class; a regression has one, for None."""
    class_factors: Sequence[float] = ()
    """What `class_weight` multiplies each class's weights by."""

    @property
    def class_counts(self) -> list[ClassCount]:
        return [count for label, count in self.counts.items() if label is not None]

    def effective_ratio(self, classes: Sequence[str]) -> float:
        """Kish's effective sample size, as a share of the rows: unequal weights carry less evidence."""
        factors: dict[str | None, float] = dict(zip(classes, self.class_factors, strict=True))
        weighted = [(factors.get(label, 1.0), count) for label, count in self.counts.items()]
        weight = sum(factor * count.weight for factor, count in weighted)
        squares = sum(factor**2 * count.squares for factor, count in weighted)
        n_rows = sum(count.rows for factor, count in weighted if factor)
        return weight**2 / squares / n_rows if squares else 1.0


@dataclass(frozen=True, slots=True)
class Target:
    sets: Sequence[TrainingSet]
    """That of all rows, and then one for each group that has any."""
    weight_unit: float
    """A power of two that no weight exceeds."""
    weight: float
    """Of all rows, without `class_weight`."""
    class_weights: tuple[float, ...] = ()
    mean: float = 0.0
    deviation: float = 0.0
    low: float = 0.0
    high: float = 0.0

    @property
    def n_rows(self) -> int:
        return self.sets[0].n_rows

    @property
    def reweighted(self) -> list[float]:
        """The classes' weights under `class_weight`."""
        pairs = zip(self.class_weights, self.sets[0].class_factors, strict=True)
        return [weight * factor for weight, factor in pairs]

    @property
    def training_weight(self) -> float:
        """Of all rows, under `class_weight`."""
        return math.fsum(self.reweighted) if self.class_weights else self.weight


def summarise_target(engine: Engine, data: Dataset, options: Options) -> Target:
    unit, low, high = 1.0, 0.0, 0.0
    if data.weighted or data.task == "regression":
        heaviest, low, high = _extremes(engine, data)
        unit = math.ldexp(1, math.frexp(heaviest)[1]) if data.weighted else 1.0
        check_least(*_least_target(options), repr(data.target.name), low)
        if data.weighted and heaviest < SMALLEST:
            raise _too_small(data.weight)
        if options.model == "tree" and 0 < high - low < SMALLEST:  # An ensemble standardises its target.
            raise _too_small(data.target.name)
    sets = _count_classes(engine, data, options, unit)
    counts = sets[0].counts
    weight = math.fsum(count.weight for count in counts.values())
    if data.classes:
        weights = tuple(counts[label].weight * unit if label in counts else 0.0 for label in data.classes)
        target = Target(sets, unit, weight * unit, weights)
        if not target.training_weight:
            raise SqlTreeError("No row with weight is left to train on. Raise class_weight.")
        return target

    span = high - low
    values = {"relation": data.relation, "weighted": data.weighted, "unit": unit}
    (sums,) = engine.records(engine.render("target/moments.sql", low=low, span=span or 1.0, **values))
    mean = sums.total / weight
    deviation = span * math.sqrt(max(sums.squares / weight - mean**2, 0.0))
    return Target(sets, unit, weight * unit, (), low + span * mean, deviation, low, high)


def _too_small(name: str | None) -> SqlTreeError:
    return SqlTreeError(f"{name!r} varies by less than {SMALLEST:g}, too little to square. Scale it up.")


def check_validation_target(engine: Engine, validation: Dataset, options: Options) -> None:
    """Held-out rows are judged by the loss too, which may have no value for a negative target."""
    option, least = _least_target(options)
    if least > -math.inf:
        name = f"{validation.target.name!r} of the validation data"
        check_least(option, least, name, _extremes(engine, validation)[1])


def _least_target(options: Options) -> tuple[str, float]:
    """The option that sets it, and the least target that it allows."""
    if options.loss:
        return f"loss={options.loss!r}", LOSSES[options.loss].least_target
    return f"criterion={options.criterion!r}", CRITERIA[options.criterion].least_target


def _extremes(engine: Engine, data: Dataset) -> tuple[float, float, float]:
    """The greatest weight, and the least and greatest value of a regression target."""
    values = {"relation": data.relation, "weighted": data.weighted, "by_class": bool(data.classes)}
    (ends,) = engine.records(engine.render("target/extremes.sql", **values))
    if ends.weight is None:
        raise SqlTreeError(f"No training row has a weight above 0 in {data.weight!r}.")
    for name, value in ((data.weight, ends.weight), (data.target.name, max(-ends.low, ends.high))):
        if value > LARGEST:
            raise SqlTreeError(
                f"{name!r} holds numbers beyond {LARGEST:g}, too large to square. Scale it down."
            )
    return ends.weight, ends.low, ends.high


def _count_classes(engine: Engine, data: Dataset, options: Options, unit: float) -> list[TrainingSet]:
    whole = TrainingSet(0, None)
    groups = {group: TrainingSet(number, group) for number, group in enumerate(data.groups, 1)}
    values = {"grouped": data.by is not None, "by_class": bool(data.classes), "weighted": data.weighted}
    sql = engine.render("target/class_counts.sql", relation=data.relation, unit=unit, **values)
    for found in sorted(engine.records(sql), key=repr):
        sets = [whole] if found.g is None else [whole, groups[found.g]]
        for rows in sets:
            rows.n_rows += found.n
            count = rows.counts[found.label]
            count.rows += found.n
            count.weight += found.weight
            count.squares += found.squares
    sets = [rows for rows in (whole, *groups.values()) if rows.n_rows]
    for rows in sets:
        rows.class_factors = _class_factors(data, options, rows)
    return sets


def _class_factors(data: Dataset, options: Options, rows: TrainingSet) -> list[float]:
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
    weights = {text: count.weight for text, count in rows.counts.items()}
    even = sum(weights.values()) / len(weights)
    return [even / weights[text] if weights.get(text) else 1.0 for text in data.classes]
