"""The nodes of trees that grow together, as arrays. The roots come first, and parents before children."""

import heapq
from typing import Any

import numpy as np

from sqltree.learn.ensemble.objectives import Array, Sums

EVERY_CELL = 2**31 - 1
"""As a cut, it sends every known value left."""

_START: dict[str, Any] = {
    "tree": 0,
    "parent": -1,
    "depth": 0,
    "low": -np.inf,
    "high": np.inf,
    "n_tried": 0,
    "child": -1,
    "feature": -1,
    "cut": 0,
    "missing_left": False,
    "missing": 0.0,
    "gain": 0.0,
}


class Nodes:
    tree: Array
    parent: Array
    depth: Array
    low: Array
    high: Array
    """The bounds that monotonic constraints above it put on a node's value."""
    n_tried: Array
    """The features that it has been offered."""

    child: Array
    """The left one, which the right one follows; -1 at a leaf."""
    feature: Array
    cut: Array
    """The last cell that goes left."""
    missing_left: Array
    missing: Array
    """The count of the rows that lacked the feature. Without any, missing values follow the heavier child."""
    gain: Array

    def __init__(self, roots: Sums) -> None:
        self.n_trees = len(roots["w"])
        self.sums = {name: np.zeros(0) for name in roots}
        self.categories: dict[int, tuple[list[int], list[int]]] = {}
        """Where a split divides categories, the cells that each child holds."""
        for name, start in _START.items():
            setattr(self, name, np.full(0, start))
        self.add(roots, tree=np.arange(self.n_trees))

    def __len__(self) -> int:
        return len(self.tree)

    def add(self, sums: Sums, **columns: Array) -> Array:
        """Returns the numbers of the new nodes."""
        first, count = len(self), len(sums["w"])
        self.sums = {name: np.concatenate([old, sums[name]]) for name, old in self.sums.items()}
        for name, start in _START.items():
            setattr(
                self, name, np.concatenate([getattr(self, name), columns.get(name, np.full(count, start))])
            )
        return np.arange(first, first + count)

    def sums_of(self, ids: Array) -> Sums:
        return {name: column[ids] for name, column in self.sums.items()}

    def levels(self) -> list[Array]:
        """The nodes that are still in their trees, depth by depth, and each depth from left to right."""
        found = [np.arange(self.n_trees)]
        while len(lefts := (children := self.child[found[-1]])[children >= 0]):
            found.append(np.column_stack([lefts, lefts + 1]).ravel())
        return found

    def leaves_above(self) -> Array:
        """For each node, itself, or if it has been cut off, the leaf that now holds its rows."""
        found = np.full(len(self), -1)
        kept = np.concatenate(self.levels())
        found[kept] = kept
        while len(lost := np.flatnonzero(found < 0)):
            found[lost] = found[self.parent[lost]]
        return found

    def keep_best(self, max_leaves: int) -> Array:
        """Takes back the splits that best-first growth would not make. Tells which nodes may still split."""
        gains, children = self.gain.tolist(), self.child.tolist()
        kept, has_room = np.full(len(self), -1), np.zeros(len(self), bool)
        for root in range(self.n_trees):
            waiting: list[tuple[float, int]] = []
            reached = [root]
            for _ in range(max_leaves - 1):
                for node in reached:
                    has_room[node] = True
                    if children[node] >= 0:
                        heapq.heappush(waiting, (-gains[node], node))
                if not waiting:
                    break
                node = heapq.heappop(waiting)[1]
                kept[node] = children[node]
                reached = [children[node], children[node] + 1]
        self.child = kept
        return has_room

    def hand_bounds_down(self, parents: Array, values: Array, directions: Array) -> None:
        """A constrained split parts its node's range between its children, midway between their values."""
        lefts, low, high = self.child[parents], self.low[parents], self.high[parents]
        middle = (np.clip(values[lefts], low, high) + np.clip(values[lefts + 1], low, high)) / 2
        direction = np.where(self.cut[parents] == EVERY_CELL, 0, directions[self.feature[parents]])
        for children, sign in ((lefts, direction), (lefts + 1, -direction)):
            self.low[children] = np.where(sign < 0, middle, low)
            self.high[children] = np.where(sign > 0, middle, high)

    def bounded(self, values: Array, directions: Array) -> Array:
        """The values, moved as far as it takes to obey the constraints."""
        for level in self.levels():
            self.hand_bounds_down(level[self.child[level] >= 0], values, directions)
        return np.clip(values, self.low, self.high)

    def averaged(self, values: Array) -> Array:
        """The leaves' values, and above them the mean of each node's children by weight."""
        values, weights = values.copy(), self.sums["w"]
        for level in reversed(self.levels()):
            parents = level[self.child[level] >= 0]
            lefts = self.child[parents]
            values[parents] = (
                values[lefts + 1] + (values[lefts] - values[lefts + 1]) * weights[lefts] / weights[parents]
            )
        return values
