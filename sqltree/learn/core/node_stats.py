"""What the driver knows of the rows at a node: a few sums from the database."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

from sqltree.learn.core.impurity import entropy, gini
from sqltree.model import TIE


@dataclass(slots=True)
class NodeStats:
    """Rows of a classification have `classes`; those of a regression have the fields after it."""

    rows: int = 0
    weight: float = 0.0
    classes: dict[int, float] = field(default_factory=dict)
    mean: float = 0.0
    squares: float = 0.0
    """The weighted sum of squared differences from the mean."""
    low: float = math.inf
    high: float = -math.inf
    term: float = 0.0
    """The mean of the criterion's `row_term`, if it has one."""

    def add(self, other: NodeStats, share: float = 1.0) -> None:
        weight = other.weight * share
        if weight <= 0:
            return
        for label, class_weight in other.classes.items():
            self.classes[label] = self.classes.get(label, 0.0) + class_weight * share
        if not other.classes:
            step, part = other.mean - self.mean, weight / (self.weight + weight)
            self.squares += other.squares * share + step * self.weight * part * step
            self.mean += step * part
            self.term += (other.term - self.term) * part
            self.low, self.high = min(self.low, other.low), max(self.high, other.high)
        self.rows += other.rows
        self.weight += weight

    @property
    def is_pure(self) -> bool:
        if self.classes:
            return max(self.classes.values()) >= self.weight * (1 - TIE)
        return self.low >= self.high

    @property
    def label(self) -> int:
        floor = max(self.classes.values()) - TIE * self.weight
        return min(label for label, weight in self.classes.items() if weight >= floor)

    @property
    def variation(self) -> float:
        """The Gini impurity, or the variance."""
        if not self.weight:
            return 0.0
        if not self.classes:
            return self.squares / self.weight
        return float(gini([weight / self.weight for weight in self.classes.values()]))

    @property
    def entropy(self) -> float:
        """In nats."""
        return float(
            entropy([weight / self.weight for weight in self.classes.values() if weight > 0], math.log)
        )

    def upper_bound(self, name: str) -> float:
        """No part of the rows has more than this of one of `Statistics.sums`."""
        if name == "s":  # The last two terms allow for rounding in the variance and in the mean.
            deviation = math.sqrt(self.variation) + 1e-7 * (self.high - self.low) + 2 * math.ulp(self.mean)
            return self.weight * deviation
        return self.weight if name == "w" else self.classes.get(int(name[1:]), 0.0)

    def error(self, predictor: NodeStats) -> float:
        """The weight misclassified, or the squared error, when these rows get `predictor`'s prediction."""
        if not self.weight:
            return 0.0
        if self.classes:
            return self.weight - self.classes.get(predictor.label, 0.0)
        return self.squares + self.weight * (self.mean - predictor.mean) ** 2
