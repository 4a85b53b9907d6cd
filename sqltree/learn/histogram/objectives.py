"""What a member minimises: the sums that it needs of its rows, and the gain and the value that they give.

All sums are whole numbers, so that neither threads nor the order of the rows can change them.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from sqltree.learn.core.impurity import entropy, gini
from sqltree.learn.histogram.cells import Array

Sums = dict[str, Array]
"""By name, an array with a sum for each of some cells or nodes."""

_TOTAL_BITS = 46
"""Weights are scaled to a total near 2 to this power. A DOUBLE adds whole numbers exactly up to 2^53."""
_ROUNDING = 1e-12
"""A gain below this share of a node's own loss is only rounding."""
_QUIET = 0.1
"""A share of the whole target's variance."""


def taken(sums: Sums, positions: Array) -> Sums:
    return {name: column[positions] for name, column in sums.items()}


@dataclass(frozen=True, slots=True)
class Measure:
    """The sum that tells a size, and what a size of 1 is in it."""

    name: str
    unit: float

    @classmethod
    def for_total(cls, name: str, total: float) -> "Measure":
        return cls(name, math.ldexp(1, min(_TOTAL_BITS - math.frexp(total)[1], 1000)))

    def of(self, sums: Sums) -> Array:
        return sums[self.name] / self.unit


@dataclass(frozen=True)
class Objective(ABC):
    weight: Measure
    rows: Measure
    """The training rows that the drawn ones stand for."""
    gain_unit: float
    """What a gain of 1 is in the user's terms, for each unit of the sum `weight`."""

    @abstractmethod
    def gain(self, left: Sums, right: Sums, total: Sums) -> Array: ...

    @abstractmethod
    def value(self, sums: Sums) -> Array:
        """The number that a monotonic constraint bears on."""

    def excess_loss(self, sums: Sums, values: Array) -> Array | float:
        """What it costs to predict these values and not the best ones."""
        return 0.0

    @abstractmethod
    def category_rank(self, sums: Sums, total: Sums) -> Array:
        """Some cut of the categories in this order is their best division (Fisher, 1958). 0 is the node's."""

    @abstractmethod
    def noise(self, sums: Sums, total: Sums) -> Array:
        """The gain that chance alone would give for setting these rows apart from the rest of the node."""

    def is_quiet(self, sums: Sums) -> Array | bool:
        """True where so little variation is left that the target can hold little noise."""
        return False

    def is_mixed(self, sums: Sums) -> Array:
        """False where no split can gain."""
        return sums[self.weight.name] > 0


@dataclass(frozen=True)
class Newton(Objective):
    """Second-order boosting: `g` sums the gradients, `h` the hessians, and `gg` the squared gradients."""

    hessian: Measure
    """The weight, where every row has the same. Its unit is that of `h` and `g`."""
    l2: float
    category_l2: float
    """What keeps a small category from the ends of the order."""
    square_unit: float

    def _hessian(self, sums: Sums) -> Array:
        return np.asarray(sums[self.hessian.name] * self.hessian.unit)

    def gain(self, left: Sums, right: Sums, total: Sums) -> Array:
        return np.asarray(self._score(left) + self._score(right) - self._score(total) * (1 + _ROUNDING))

    def _score(self, sums: Sums) -> Array:
        return np.asarray(np.square(sums["g"], dtype=float) / (self._hessian(sums) + self.l2))

    def value(self, sums: Sums) -> Array:
        return -sums["g"] / (self._hessian(sums) + self.l2)

    def excess_loss(self, sums: Sums, values: Array) -> Array:
        return np.asarray((self._hessian(sums) + self.l2) * np.square(values - self.value(sums)))

    def category_rank(self, sums: Sums, total: Sums) -> Array:
        hessian = self._hessian(sums)
        return np.asarray((sums["g"] + hessian * self.value(total)) / (hessian + self.category_l2))

    def noise(self, sums: Sums, total: Sums) -> Array:
        return sums["gg"] * self.square_unit / (self._hessian(sums) + self.l2)


@dataclass(frozen=True)
class ClassImpurity(Objective):
    """`c1`, `c2`, ... weigh the classes after the first."""

    n_classes: int
    is_entropy: bool
    row_weight: float
    """The weight of one independent observation, which a bootstrap's repeats raise."""

    def classes(self, sums: Sums) -> list[Array]:
        later = [sums[f"c{k}"] for k in range(1, self.n_classes)]
        return [sums["w"] - sum(later), *later]

    def shares(self, sums: Sums) -> list[Array]:
        weight = np.maximum(sums["w"], 1)
        return [each / weight for each in self.classes(sums)]

    def impurity(self, sums: Sums) -> Array:
        shares = self.shares(sums)
        return np.asarray(entropy(shares, np.log2) if self.is_entropy else gini(shares))

    def gain(self, left: Sums, right: Sums, total: Sums) -> Array:
        losses = [sums["w"] * self.impurity(sums) for sums in (total, left, right)]
        return np.asarray(losses[0] * (1 - _ROUNDING) - losses[1] - losses[2])

    def value(self, sums: Sums) -> Array:
        return self.shares(sums)[-1]

    def category_rank(self, sums: Sums, total: Sums) -> Array:
        """Of many classes, the node's heaviest gives the order, which is a heuristic."""
        own, whole = np.array(self.shares(sums)), np.array(self.shares(total))
        return np.asarray((own - whole)[whole.argmax(axis=0), np.arange(own.shape[1])])

    def noise(self, sums: Sums, total: Sums) -> Array:
        heaviest = np.max(self.shares(total), axis=0)
        if self.is_entropy:
            return np.full(len(heaviest), self.row_weight / math.log(4))
        return np.asarray(self.row_weight * 2 * heaviest * (1 - heaviest))

    def is_mixed(self, sums: Sums) -> Array:
        return np.asarray((np.max(self.shares(sums), axis=0) < 1) & (sums["w"] > 0))


@dataclass(frozen=True)
class Variance(Objective):
    """`s` sums the standardised target, and `q` its square.

    `fine` holds what rounding took from `s`, in `fine_unit`s. Without it, one extreme target would leave too
    few digits to tell the ordinary ones apart.
    """

    fine_unit: float
    row_weight: float

    def value(self, sums: Sums) -> Array:
        return np.asarray((sums["s"] + sums["fine"] / self.fine_unit) / np.maximum(sums["w"], 1))

    def impurity(self, sums: Sums) -> Array:
        return np.asarray(np.maximum(sums["q"] / np.maximum(sums["w"], 1) - self.value(sums) ** 2, 0.0))

    def gain(self, left: Sums, right: Sums, total: Sums) -> Array:
        """From the difference of the means, which loses no digits to a large common offset."""
        means = self.value(left), self.value(right)
        difference = np.abs(means[0] - means[1])
        rounding = 4e-15 * np.abs(means[0]) + 4 / self.fine_unit / self.row_weight
        weight = left["w"] * (right["w"] / np.maximum(total["w"], 1))
        return np.where(difference > rounding, weight * difference**2, 0.0)

    def category_rank(self, sums: Sums, total: Sums) -> Array:
        return np.asarray(self.value(sums) - self.value(total))

    def noise(self, sums: Sums, total: Sums) -> Array:
        return self.row_weight * self.impurity(total)

    def is_quiet(self, sums: Sums) -> Array:
        return self.impurity(sums) < _QUIET
