"""What is known of the target before any tree is grown."""

import math
from dataclasses import dataclass

from sqltree.engines.base import Engine
from sqltree.errors import SqlTreeError
from sqltree.learn.matrix.census import Fit, class_factors
from sqltree.learn.options import Options
from sqltree.model.dataset import Dataset


@dataclass(frozen=True, slots=True)
class Target:
    n_rows: int
    weight: float
    """Of all rows, with `class_weight`."""
    class_weights: tuple[float, ...] = ()
    """Without it."""
    factors: tuple[float, ...] = ()
    mean: float = 0.0
    deviation: float = 0.0
    low: float = 0.0
    high: float = 0.0

    @property
    def shares(self) -> list[float]:
        pairs = zip(self.class_weights, self.factors, strict=True)
        return [weight * factor / self.weight for weight, factor in pairs]


def survey_target(engine: Engine, data: Dataset, options: Options, census: Fit) -> Target:
    if data.classes:
        totals = (census.totals.get(label) for label in data.classes)
        weights = tuple(total.weight * census.unit if total else 0.0 for total in totals)
        factors = tuple(class_factors(data, options, census))
        weight = math.fsum(own * factor for own, factor in zip(weights, factors, strict=True))
        if not weight:
            raise SqlTreeError("No row with weight is left to train on. Raise class_weight.")
        return Target(census.n_rows, weight, weights, factors)

    values = {"relation": data.relation, "weighted": data.weighted}
    (ends,) = engine.records(engine.render("prepare/extremes.sql", by_class=False, **values))
    span, units = ends.high - ends.low, census.totals[None].weight
    sql = engine.render("ensemble/target.sql", unit=census.unit, low=ends.low, span=span or 1.0, **values)
    (sums,) = engine.records(sql)
    mean = sums.total / units
    deviation = span * math.sqrt(max(sums.squares / units - mean**2, 0.0))
    return Target(
        census.n_rows, units * census.unit, (), (), ends.low + span * mean, deviation, ends.low, ends.high
    )
