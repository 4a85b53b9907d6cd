"""The criteria. A new one is an entry here and a template in sql_templates/criteria/."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from sqltree.errors import SqlTreeError
from sqltree.learn.core.node_stats import NodeStats
from sqltree.model import Task


@dataclass(frozen=True, slots=True)
class Criterion:
    task: Task
    """Which decides the sums that it is computed from: class weights, or moments."""
    template: str
    """Its loss and its bound, in SQL."""
    impurity: Callable[[NodeStats], float]
    """Of one node, from the sums that the database gave."""
    noise: Callable[[NodeStats], float]
    """The decrease in impurity, times the node's rows, that stands for a chi-squared statistic of 1."""
    by_ratio: bool = False
    """Whether features are compared by their gain over their split information."""
    least_target: float = -math.inf


def _variation(stats: NodeStats) -> float:
    return stats.variation


def _bits(stats: NodeStats) -> float:
    return stats.entropy / math.log(2)


def _bits_of_noise(stats: NodeStats) -> float:
    return (len(stats.classes) - 1) / math.log(4)


def _half_deviance(stats: NodeStats) -> float:
    """The mean of y ln(y / mean). Where y varies little beside its size, that difference loses its digits."""
    if stats.is_pure:
        return 0.0
    if stats.high - stats.low < 1e-3 * stats.mean:
        return _dispersion(stats)
    return max(stats.term - stats.mean * math.log(stats.mean), 0.0)


def _dispersion(stats: NodeStats) -> float:
    return stats.variation / (2 * stats.mean)


CRITERIA = {
    "gini": Criterion("classification", "criteria/gini.sql", _variation, _variation),
    "gain": Criterion("classification", "criteria/entropy.sql", _bits, _bits_of_noise),
    "gain_ratio": Criterion("classification", "criteria/entropy.sql", _bits, _bits_of_noise, by_ratio=True),
    "squared_error": Criterion("regression", "criteria/squared_error.sql", _variation, _variation),
    "poisson": Criterion("regression", "criteria/poisson.sql", _half_deviance, _dispersion, least_target=0),
}


def check_least(asker: str, allowed: float, target: str, least: float) -> None:
    if least < allowed:
        raise SqlTreeError(f"{asker} needs a target of at least {allowed:g}, and {target} holds {least:g}.")
