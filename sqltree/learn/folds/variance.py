"""One-way analysis of variance: how much of the target's variation lies between some groups of rows."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqltree.engines.base import Engine
from sqltree.learn.target import Target
from sqltree.model import first_max
from sqltree.model.dataset import Dataset


@dataclass(frozen=True, slots=True)
class Anova:
    n_rows: int
    n_groups: int
    largest: int
    """The rows of the largest group."""
    intraclass: float
    """The intraclass correlation: 1 where each group has one target, and 0 where groups tell nothing."""
    f_ratio: float
    roughness: float
    """Like `intraclass`, for only what a group does not share with its neighbour in the order of the keys."""


def anova(engine: Engine, data: Dataset, target: Target, keys: Sequence[str]) -> Anova:
    """`keys` are expressions over the data. Of classes, the target is whether a row has the commonest."""
    sql = engine.render(
        "folds/anova.sql",
        relation=data.relation,
        keys=keys,
        label=data.classes[first_max(target.class_weights)] if data.classes else None,
        low=target.low,
        span=target.high - target.low or 1.0,
    )
    (sums,) = engine.records(sql)
    n_rows, n_groups = sums.n_rows or 0, sums.n_groups
    total = sums.squares - sums.total**2 / n_rows if n_rows else 0.0
    if total <= 0 or not 1 < n_groups < n_rows:
        return Anova(n_rows, n_groups, sums.largest or 0, 0.0, 0.0, 0.0)
    variance, within = total / (n_rows - 1), max(sums.within, 0.0) / (n_rows - n_groups)
    between = (total - sums.within) / (n_groups - 1)
    roughness = (sums.steps / 2 - within * sums.inverse_sizes) / (n_groups - 1) / variance
    # Rounded, so that the order of a floating-point sum cannot change a model.
    figures = max(1 - within / variance, 0.0), between / max(within, 1e-9 * variance), roughness
    return Anova(n_rows, n_groups, sums.largest, *(round(each, 3) for each in figures))
