"""The sums of some nodes' rows in each cell that holds any."""

from dataclasses import dataclass

import numpy as np

from sqltree.engines.base import Columns
from sqltree.learn.histogram.cells import Array, Cells
from sqltree.learn.histogram.objectives import Sums, taken


@dataclass(frozen=True, slots=True)
class Histograms:
    """Sparse, and in order of slot and then of cell. A slot is a node's position among those of a search."""

    slot: Array
    cell: Array
    sums: Sums

    @classmethod
    def of_counts(cls, found: Columns, cells: Cells) -> "Histograms":
        sums = {
            name: column.astype(np.int64) for name, column in found.items() if name not in ("slot", "cell")
        }
        return cls(found["slot"].astype(np.int64), found["cell"].astype(np.int64), sums).in_order(cells)

    def in_order(self, cells: Cells) -> "Histograms":
        return self.at(np.argsort(self.slot * cells.size + self.cell))

    def at(self, positions: Array) -> "Histograms":
        return Histograms(self.slot[positions], self.cell[positions], taken(self.sums, positions))

    def followed_by(self, other: "Histograms") -> "Histograms":
        sums = {name: np.concatenate([own, other.sums[name]]) for name, own in self.sums.items()}
        return Histograms(
            np.concatenate([self.slot, other.slot]), np.concatenate([self.cell, other.cell]), sums
        )

    def by_feature(self, n_slots: int, cells: Cells) -> Sums:
        """Each sum as an array of slots by features."""
        pairs, shape = self.slot * cells.n_features + cells.feature[self.cell], (n_slots, cells.n_features)
        return {
            name: np.bincount(pairs, column, shape[0] * shape[1]).astype(np.int64).reshape(shape)
            for name, column in self.sums.items()
        }

    def with_skipped(self, n_slots: int, skipped: Array, weight: str, cells: Cells) -> "Histograms":
        """Adds each feature's `skipped` cell, which holds the node's total less the feature's other cells."""
        features = np.flatnonzero(skipped >= 0)
        if not len(features):
            return self
        whole = int(np.argmin(skipped))
        rest = {
            name: (sums[:, whole, None] - sums[:, features]).ravel()
            for name, sums in self.by_feature(n_slots, cells).items()
        }
        added = Histograms(
            np.arange(n_slots).repeat(len(features)), np.tile(skipped[features], n_slots), rest
        )
        both = self.followed_by(added.at(np.flatnonzero(rest[weight])))
        return both.at(np.argsort(both.slot * cells.size + both.cell, kind="stable"))

    def with_siblings(
        self, parents: "Histograms", parent_slots: Array, weight: str, cells: Cells
    ) -> "Histograms":
        """Histogram subtraction: the sibling of slot i is its parent less itself, and takes slot n + i.

        `parent_slots` must ascend.
        """
        slot_of = np.full(int(parents.slot[-1]) + 1, -1)
        slot_of[parent_slots] = np.arange(len(parent_slots))
        rest = parents.at(np.flatnonzero(slot_of[parents.slot] >= 0))
        slots = slot_of[rest.slot]
        shared = np.searchsorted(slots * cells.size + rest.cell, self.slot * cells.size + self.cell)
        for name, column in rest.sums.items():
            column[shared] -= self.sums[name]
        siblings = Histograms(slots + len(parent_slots), rest.cell, rest.sums)
        return self.followed_by(siblings.at(np.flatnonzero(rest.sums[weight])))
