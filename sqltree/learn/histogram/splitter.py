"""Scans histograms for each node's best split: running sums over all nodes and features at once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sqltree.learn.histogram.cells import MISSING, Array, Cells
from sqltree.learn.histogram.histograms import Histograms
from sqltree.learn.histogram.nodes import EVERY_CODE, Nodes
from sqltree.learn.histogram.objectives import Objective, Sums, taken
from sqltree.model import TIE

MANY_CATEGORIES = 32
"""A subset of more fits noise so well that its gain is reduced by what chance alone would give."""


@dataclass(frozen=True, slots=True)
class Minimum:
    """A lower limit on one of a node's sums."""

    name: str
    least: float

    def is_met(self, sums: Sums, times: int = 1) -> Array:
        return sums[self.name] >= times * self.least


@dataclass(frozen=True, slots=True)
class Limits:
    depth: float
    n_leaves: int | None
    leaf: Minimum
    split: Minimum
    category: Minimum
    """A category with less at a node is not judged by its own rows."""
    gain: float
    """For each unit of the node's weight."""
    n_features: int
    """How many are drawn for a node."""
    directions: Array | None
    """By feature, if any is monotonic."""
    unquestioned: Minimum | None = None
    """A smaller node is split only if its gain is beyond chance."""


@dataclass(frozen=True, slots=True)
class Splits:
    """The best split of each node that has one. The columns are those of `Nodes`."""

    ids: Array
    left: Sums
    columns: dict[str, Array]
    subsets: dict[int, tuple[Array, Array]]
    undivided: Array
    """The nodes that none of their features could divide at all."""

    @staticmethod
    def joined(parts: Sequence["Splits"]) -> "Splits":
        return Splits(
            np.concatenate([part.ids for part in parts]),
            {name: np.concatenate([part.left[name] for part in parts]) for name in parts[0].left},
            {name: np.concatenate([part.columns[name] for part in parts]) for name in parts[0].columns},
            {node: sides for part in parts for node, sides in part.subsets.items()},
            np.concatenate([part.undivided for part in parts]),
        )


class Scan:
    """A candidate is a position in the histograms: its cell, and those of its run before it, go left.

    A run is the cells of one node and feature: a number's in their order, after that of missing values, and
    categories by their rank.
    """

    def __init__(
        self,
        histograms: Histograms,
        nodes: Nodes,
        ids: Array,
        cells: Cells,
        objective: Objective,
        limits: Limits,
    ) -> None:
        self._nodes, self._ids, self._cells, self._objective, self._limits = (
            nodes,
            ids,
            cells,
            objective,
            limits,
        )
        self._slot, self._feature = histograms.slot, cells.feature[histograms.cell]
        is_first = np.diff(self._slot * cells.n_features + self._feature, prepend=-1) != 0
        self._starts, self._run = np.flatnonzero(is_first), is_first.cumsum() - 1
        self._ends = np.append(self._starts[1:], len(is_first))
        self._total = taken(nodes.sums_of(ids), self._slot)
        self._may_cut = ~np.append(is_first[1:], True)
        self._penalty: Array | None = None

        self._code, self._sums = histograms.cell - cells.first[self._feature], histograms.sums
        if cells.is_categorical.any():
            self._order_categories()
        self._left = {}
        for name, column in self._sums.items():
            running = column.cumsum()  # It may wrap around, but differences within a run stay exact.
            self._left[name] = running - (running - column)[self._starts][self._run]

    def _order_categories(self) -> None:
        at = np.flatnonzero(self._cells.is_categorical[self._feature])
        sums, total, run = taken(self._sums, at), taken(self._total, at), self._run[at]
        is_judged = self._limits.category.is_met(sums)
        # Rounded, so that a constant added to the target cannot reorder equal ranks.
        rank = np.where(is_judged, self._objective.category_rank(sums, total), 0.0).astype(np.float32)
        ranked = np.lexsort((rank, run))
        order = np.arange(len(self._code))
        order[at] = at[ranked]
        self._code, self._sums = self._code[order], taken(self._sums, order)
        self._may_cut[at[:-1]] &= np.diff(rank[ranked]) != 0

        is_noisy = is_judged & (self._cells.n_codes[self._feature[at]] > MANY_CATEGORIES + 2)
        if is_noisy.any():
            noise = self._objective.noise(taken(sums, is_noisy), taken(total, is_noisy))
            expected, squares = (
                np.bincount(run[is_noisy], each, len(self._starts)) for each in (noise, noise**2)
            )
            # The categories' gains on noise add up to a chi-squared sum, of which the best cut gets 2 / pi.
            self._penalty = (2 / np.pi * (expected + 3 * np.sqrt(2 * squares)))[self._run]

    def best(self, is_offered: Array | None, rotation: Array) -> Splits:
        """`is_offered` is by slot and feature. Of tied features, the first from a slot's `rotation` wins."""
        if is_offered is not None:
            self._may_cut &= is_offered[self._slot, self._feature]
        gain, missing_right = self._gains()
        most = np.full(len(self._ids), -np.inf)
        np.maximum.at(most, self._slot, gain)
        is_worth = most > self._least_gain()

        tied = np.flatnonzero(gain >= np.where(is_worth, most * (1 - TIE), np.inf)[self._slot])
        turns = (self._feature[tied] - rotation[self._slot[tied]]) % self._cells.n_features
        tied = tied[np.lexsort((turns, self._slot[tied]))]
        at = tied[np.diff(self._slot[tied], prepend=-1) != 0]
        return self._splits(at, gain[at], missing_right[at], self._ids[most == -np.inf])

    def _least_gain(self) -> Array:
        sums, objective, limits = self._nodes.sums_of(self._ids), self._objective, self._limits
        least = limits.gain * (1 - TIE) * sums[objective.weight.name]
        if limits.unquestioned is None:
            return least
        # The best of m cuts of noise has a chi-squared statistic of about 2 ln m.
        n_cuts = np.maximum(np.bincount(self._slot, minlength=len(self._ids)), 1)
        by_chance = objective.noise(sums, sums) * np.log(n_cuts)
        is_trusted = limits.unquestioned.is_met(sums) | objective.is_quiet(sums)
        return np.where(is_trusted, least, np.maximum(least, by_chance))

    def _gains(self) -> tuple[Array, Array]:
        """Each candidate's gain, and whether that is with a number's missing values on the right."""
        everywhere = slice(None)
        gain = np.where(self._may_cut, self._gain(self._left, everywhere), -np.inf)
        if self._penalty is not None:
            gain -= self._penalty

        has_missing = (self._code[self._starts] == MISSING) & ~self._cells.is_categorical[
            self._feature[self._starts]
        ]
        missing_right = np.zeros(len(gain), bool)
        if has_missing.any():
            at = np.flatnonzero(has_missing[self._run] & (self._code != MISSING) & self._may_cut)
            starts = self._starts[self._run[at]]
            other = self._gain(
                {name: left[at] - self._sums[name][starts] for name, left in self._left.items()}, at
            )
            missing_right[at] = other >= gain[at]
            gain[at] = np.maximum(other, gain[at])
        return gain, missing_right

    def _gain(self, left: Sums, at: Array | slice) -> Array:
        """Minus infinity where a limit forbids the split."""
        objective, limits = self._objective, self._limits
        total = {name: column[at] for name, column in self._total.items()}
        right = {name: column - left[name] for name, column in total.items()}
        gain = objective.gain(left, right, total)
        is_allowed = limits.leaf.is_met(left) & limits.leaf.is_met(right)
        if limits.directions is not None:
            ids = self._ids[self._slot[at]]
            low, high = self._nodes.low[ids], self._nodes.high[ids]
            values = [objective.value(side).clip(low, high) for side in (left, right, total)]
            gain -= objective.excess_loss(left, values[0]) + objective.excess_loss(right, values[1])
            gain += objective.excess_loss(total, values[2])
            direction = np.where(self._code[at] == MISSING, 0, limits.directions[self._feature[at]])
            is_allowed &= direction * (values[1] - values[0]) >= 0
            is_allowed &= (values[0] != values[1]) | (objective.value(left) == objective.value(right))
        return np.where(is_allowed, gain, -np.inf)

    def _splits(self, at: Array, gain: Array, missing_right: Array, undivided: Array) -> Splits:
        ids, feature, code = self._ids[self._slot[at]], self._feature[at], self._code
        starts, ends = self._starts[self._run[at]], self._ends[self._run[at]]
        missing_at = np.full(len(self._starts), -1)
        missing_at[self._run[code == MISSING]] = np.flatnonzero(code == MISSING)
        missing = missing_at[self._run[at]]
        has_missing = missing >= 0

        total = taken(self._total, at)
        left = {
            name: sums[at] - missing_right * self._sums[name][starts] for name, sums in self._left.items()
        }
        # Where being missing is the split, the known values take the first branch.
        is_first_alone = (missing == starts) & (at == starts)
        is_alone = is_first_alone | ((missing == at + 1) & (ends == at + 2))
        left = {name: np.where(is_first_alone, total[name] - sums, sums) for name, sums in left.items()}
        weight = self._objective.weight.name
        is_left_heavier = 2 * left[weight] >= total[weight]

        is_subset = self._cells.is_categorical[feature] & ~is_alone
        cut = (code[at] + code[at + 1] - 1) // 2  # Of the bins that hold no row here, half go each way.
        cut = np.where(is_subset, is_left_heavier * EVERY_CODE, np.where(is_alone, EVERY_CODE, cut))
        subsets = {}
        for node, start, last, end in zip(
            *(each[is_subset].tolist() for each in (ids, starts, at, ends)), strict=True
        ):
            sides = np.sort(code[start : last + 1]), np.sort(code[last + 1 : end])
            subsets[node] = sides[0][sides[0] != MISSING], sides[1][sides[1] != MISSING]
        columns = {
            "feature": feature,
            "cut": cut,
            "gain": gain,
            "missing_left": np.where(
                has_missing, (missing <= at) & ~missing_right & ~is_alone, is_left_heavier
            ),
            "n_missing": has_missing * self._objective.rows.of(taken(self._sums, missing)),
        }
        return Splits(ids, left, columns, subsets, undivided)
