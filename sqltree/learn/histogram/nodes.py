"""The nodes of trees that grow together, as arrays. The roots come first, and parents before children."""

from typing import Any

import numpy as np

from sqltree.learn.core.best_first import best_first
from sqltree.learn.histogram.cells import MISSING, Array, Cells
from sqltree.learn.histogram.objectives import Sums, taken

EVERY_CODE = 2**30
"""As a cut, it sends every known value left."""

_DEFAULTS: dict[str, Any] = {
    "tree": 0,
    "parent": -1,
    "depth": 0,
    "low": -np.inf,
    "high": np.inf,
    "child": -1,
    "feature": -1,
    "cut": 0,
    "missing_left": False,
    "n_missing": 0.0,
    "gain": 0.0,
}


class Nodes:
    tree: Array
    parent: Array
    depth: Array
    low: Array
    high: Array
    """The bounds that monotonic constraints above it put on a node's value."""
    child: Array
    """The left one, which the right one follows; -1 at a leaf."""
    feature: Array
    cut: Array
    """The last code that goes left. Of a subset, EVERY_CODE if other categories go left, and else 0."""
    missing_left: Array
    n_missing: Array
    """The rows that lacked the feature. Without any, missing values follow the heavier child."""
    gain: Array

    def __init__(self, roots: Sums) -> None:
        self.n_trees = len(next(iter(roots.values())))
        self.sums = {name: np.zeros(0, np.int64) for name in roots}
        self.subsets: dict[int, tuple[Array, Array]] = {}
        """Where a split divides categories, the codes that each child holds."""
        for name, default in _DEFAULTS.items():
            setattr(self, name, np.full(0, default))
        self.add(roots, tree=np.arange(self.n_trees))

    def __len__(self) -> int:
        return len(self.tree)

    def add(self, sums: Sums, **columns: Array) -> Array:
        """Returns the numbers of the new nodes."""
        first, count = len(self), len(columns["tree"])
        self.sums = {name: np.concatenate([old, sums[name]]) for name, old in self.sums.items()}
        for name, default in _DEFAULTS.items():
            added = columns[name] if name in columns else np.full(count, default)
            setattr(self, name, np.concatenate([getattr(self, name), added]))
        return np.arange(first, first + count)

    def sums_of(self, ids: Array) -> Sums:
        return taken(self.sums, ids)

    def goes_right(self, node: int, cells: Cells) -> Array:
        """Of a subset split, by code."""
        is_right = np.full(cells.n_codes[self.feature[node]], self.cut[node] != EVERY_CODE)
        left, right = self.subsets[node]
        is_right[left], is_right[right], is_right[MISSING] = False, True, not self.missing_left[node]
        return is_right

    def levels(self) -> list[Array]:
        """The nodes that are still in their trees, depth by depth, and each depth from left to right."""
        found = [np.arange(self.n_trees)]
        while len(lefts := (children := self.child[found[-1]])[children >= 0]):
            found.append(np.column_stack([lefts, lefts + 1]).ravel())
        return found

    def kept_ancestors(self) -> Array:
        """For each node, itself or, if `max_leaves` has cut it off, the leaf that now holds its rows."""
        found = np.full(len(self), -1)
        kept = np.concatenate(self.levels())
        found[kept] = kept
        while len(lost := np.flatnonzero(found < 0)):
            found[lost] = found[self.parent[lost]]
        return found

    def summed_up(self, values: Array) -> Array:
        """For each node, its own value and those of all nodes that were ever below it."""
        totals = values.copy()
        for depth in range(int(self.depth.max()), 0, -1):
            level = np.flatnonzero(self.depth == depth)
            np.add.at(totals, self.parent[level], totals[level])
        return totals

    def keep_best_first(self, max_leaves: int) -> Array:
        """Takes back the splits that best-first growth would not make. Tells which nodes may still split."""
        gains, lefts = self.gain.tolist(), self.child.tolist()

        def children(node: int) -> tuple[int, ...]:
            return (lefts[node], lefts[node] + 1) if lefts[node] >= 0 else ()

        kept, has_room = np.full(len(self), -1), np.zeros(len(self), bool)
        for root in range(self.n_trees):
            split, _ = best_first(root, max_leaves, children, gains.__getitem__)
            kept[split] = self.child[split]
            # The children of the split that fills the tree can never be split before another.
            earlier = self.child[split[: max_leaves - 2]]
            has_room[root] = has_room[earlier] = has_room[earlier + 1] = True
        self.child = kept
        return has_room

    def hand_bounds_down(self, parents: Array, values: Array, directions: Array) -> None:
        """A constrained split parts its node's range between its children, midway between their values."""
        lefts, low, high = self.child[parents], self.low[parents], self.high[parents]
        middle = (np.clip(values[lefts], low, high) + np.clip(values[lefts + 1], low, high)) / 2
        direction = np.where(self.cut[parents] == EVERY_CODE, 0, directions[self.feature[parents]])
        for children, sign in ((lefts, direction), (lefts + 1, -direction)):
            self.low[children] = np.where(sign < 0, middle, low)
            self.high[children] = np.where(sign > 0, middle, high)

    def bounded(self, values: Array, directions: Array) -> Array:
        """The values, moved as far as it takes to obey the constraints."""
        for level in self.levels():
            self.hand_bounds_down(level[self.child[level] >= 0], values, directions)
        return np.clip(values, self.low, self.high)

    def averaged(self, values: Array, weights: Array) -> Array:
        """The leaves' values, and above them the mean of each node's children by weight."""
        values = values.copy()
        for level in reversed(self.levels()):
            parents = level[self.child[level] >= 0]
            lefts = self.child[parents]
            share = weights[lefts] / weights[parents]
            values[parents] = values[lefts + 1] + (values[lefts] - values[lefts + 1]) * share
        return values
