"""What a member minimises: the sums that it needs of its rows, and what a node with those sums predicts.

All sums are whole numbers, in the units of the shared rows. `w` is the weight. Where that is not a count of
rows, `n` is.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from sqltree.learn.criteria import Criterion
from sqltree.sql.render import added

Array = NDArray[Any]
Sums = dict[str, Array]


@dataclass(frozen=True)
class Objective(ABC):
    template: ClassVar[str]
    """It has the macros `loss`, `value` and `category_rank`."""
    row: float
    has_counts: bool
    gain_unit: float
    """What a gain of 1 for each unit of weight is, in the user's terms."""

    @property
    def count(self) -> str:
        """The sum that counts rows, each as `row`."""
        return "n" if self.has_counts else "w"

    @property
    def sums(self) -> list[str]:
        return ["w", *["n"] * self.has_counts, *self.own_sums]

    @property
    @abstractmethod
    def own_sums(self) -> list[str]: ...

    @abstractmethod
    def side(self, pattern: str) -> SimpleNamespace:
        """Some rows as the template takes them. Each %s of `pattern` stands for the name of a sum."""

    @abstractmethod
    def values(self, sums: Sums) -> Array:
        """The number that a monotonic constraint bears on, as the template's `value` has it."""

    @abstractmethod
    def is_mixed(self, sums: Sums) -> Array:
        """False where no split can gain."""

    def hints(self, sums: Sums) -> Sums:
        """Further columns that the template needs of each open node."""
        return {}


def _spelt(pattern: str, name: str) -> str:
    return pattern.replace("%s", name)


@dataclass(frozen=True)
class Newton(Objective):
    """`g` sums the slopes of a loss, and `h` its curvatures, unless those are the weights."""

    template = "ensemble/newton.sql"
    has_curvature: bool
    l2: float
    category_l2: float

    @property
    def own_sums(self) -> list[str]:
        return ["g", *["h"] * self.has_curvature]

    def side(self, pattern: str) -> SimpleNamespace:
        return SimpleNamespace(g=_spelt(pattern, "g"), h=_spelt(pattern, "h" if self.has_curvature else "w"))

    def values(self, sums: Sums) -> Array:
        return -sums["g"] / (sums.get("h", sums["w"]) + self.l2)

    def is_mixed(self, sums: Sums) -> Array:
        return sums["w"] > 0


@dataclass(frozen=True)
class Impurity(Objective):
    """`c1`, `c2`, ... weigh the classes after the first. Or `s` sums the target, less `centre` and over
    `scale`, and `q` its square.
    """

    template = "ensemble/impurity.sql"
    criterion: Criterion
    n_classes: int
    centre: float
    scale: float

    @property
    def own_sums(self) -> list[str]:
        return [f"c{k}" for k in range(1, self.n_classes)] if self.n_classes else ["s", "q"]

    def side(self, pattern: str) -> SimpleNamespace:
        w, later = _spelt(pattern, "w"), [_spelt(pattern, name) for name in self.own_sums]
        if not self.n_classes:
            return SimpleNamespace(w=w, classes=[], s=later[0])
        return SimpleNamespace(w=w, classes=[f"({w} - ({added(later) or 0}))", *later])

    def classes(self, sums: Sums) -> Array:
        """A column for each class."""
        later = [sums[name] for name in self.own_sums]
        return np.column_stack([sums["w"] - sum(later), *later])

    def values(self, sums: Sums) -> Array:
        return sums[self.own_sums[0] if self.own_sums else "w"] / np.maximum(sums["w"], 1)

    def impurities(self, sums: Sums) -> Array:
        """Before `gain_unit`."""
        weights = np.maximum(sums["w"], 1)
        if not self.n_classes:
            return np.asarray(np.maximum(sums["q"] / weights - self.values(sums) ** 2, 0))
        shares = self.classes(sums) / weights[:, None]
        surprises = (
            1 - shares if self.criterion.template.endswith("gini.sql") else -np.log2(shares.clip(1e-300))
        )
        return np.asarray((shares * surprises).sum(axis=1) + 0.0)

    def is_mixed(self, sums: Sums) -> Array:
        return self.impurities(sums) > 0

    def hints(self, sums: Sums) -> Sums:
        return {"heaviest": self.classes(sums).argmax(axis=1)} if self.n_classes > 2 else {}
