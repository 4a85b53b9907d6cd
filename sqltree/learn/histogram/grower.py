"""Grows trees together, a level at a time. A level takes one GROUP BY for all its trees and nodes."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from sqltree.learn.histogram.cells import Array, Cells
from sqltree.learn.histogram.histograms import Histograms
from sqltree.learn.histogram.nodes import Nodes
from sqltree.learn.histogram.objectives import Objective, Sums
from sqltree.learn.histogram.routing import Router
from sqltree.learn.histogram.splitter import Limits, Scan, Splits

_MOST_SUMS = 4_000_000
"""The most sums that one statement returns, unless they are all of one node. It bounds memory."""


@dataclass(frozen=True, slots=True)
class Counting:
    """What is counted of the work table."""

    sums: Mapping[str, str]
    """For each of the objective's sums, what one row adds. The sum `n` counts the rows."""
    is_drawn: str
    """The condition that the rows of a tree meet."""
    skipped: Array | None
    """With this, all features are counted from the list `cells`, which lacks these cells (see
    `common_cells`). Without it, only those drawn for a node are, from the list `all_cells`."""


class HistogramGrower:
    def __init__(
        self,
        cells: Cells,
        objective: Objective,
        limits: Limits,
        seed: int,
        check_nodes: Callable[[int], None],
    ) -> None:
        self._cells, self._objective, self._limits, self._check_nodes = cells, objective, limits, check_nodes
        self._random = np.random.default_rng(seed)

    def grow(self, router: Router, counting: Counting, n_trees: int, roots: Sums | None = None) -> Nodes:
        """Afterwards each row is at its last node. The `roots` are counted here unless they are given."""
        self._router, self._counting = router, counting
        ids, histograms = np.arange(n_trees), None
        if roots is None:
            nodes, histograms = self._count_roots(n_trees)
        else:
            nodes = Nodes(roots)
        is_open = self._may_split(nodes, ids)
        while is_open.any():
            splits = self._search(nodes, ids, is_open, histograms)
            if not len(splits.ids):
                break
            children = self._split(nodes, splits)
            is_child_open = self._may_split(nodes, children)
            parents = splits.ids
            if self._limits.n_leaves:
                is_child_open &= nodes.keep_best_first(self._limits.n_leaves)[children]
                parents = parents[nodes.child[parents] >= 0]
            if len(parents):
                router.advance(nodes, parents)
            ids, histograms = self._next_level(nodes, ids, histograms, children[is_child_open])
            is_open = np.isin(ids, children[is_child_open])
        router.finish(nodes)
        return nodes

    def _count_roots(self, n_trees: int) -> tuple[Nodes, Histograms | None]:
        cells, names = self._cells, self._counting.sums
        nodes = Nodes({name: np.zeros(n_trees, np.int64) for name in names})
        batches = list(self._batches(np.full(n_trees, cells.size)))
        histograms = None
        for batch in batches:
            histograms = self._count(nodes, batch, None)
            for name, sums in histograms.by_feature(len(batch), cells).items():
                nodes.sums[name][batch] = sums[:, 0]
        return nodes, histograms if len(batches) == 1 else None

    def _may_split(self, nodes: Nodes, ids: Array) -> Array:
        limits, sums = self._limits, nodes.sums_of(ids)
        is_large = limits.leaf.is_met(sums, times=2) & limits.split.is_met(sums)
        is_allowed = (nodes.depth[ids] < limits.depth) & (limits.n_leaves != 1)
        return np.asarray(is_large & is_allowed & self._objective.is_mixed(sums))

    def _next_level(
        self, nodes: Nodes, ids: Array, histograms: Histograms | None, opened: Array
    ) -> tuple[Array, Histograms | None]:
        """The nodes to search. Given their parents' histograms, only the smaller child is counted."""
        if histograms is None or not len(opened):
            return opened, None
        parent_slots = np.flatnonzero(np.isin(ids, nodes.parent[opened]))
        lefts, weight = nodes.child[ids[parent_slots]], self._objective.weight.name
        sizes = nodes.sums.get("n", nodes.sums[weight])
        is_left_larger = sizes[lefts] > sizes[lefts + 1]
        both = np.concatenate([lefts + is_left_larger, lefts + ~is_left_larger])
        if len(list(self._batches(self._most_cells(nodes, both, self._cells.n_features)))) > 1:
            return opened, None
        counted = self._count(nodes, both[: len(lefts)], None)
        return both, counted.with_siblings(histograms, parent_slots, weight, self._cells)

    def _search(self, nodes: Nodes, ids: Array, is_open: Array, histograms: Histograms | None) -> Splits:
        is_offered = self._draw_features(len(ids))
        if histograms is not None:
            if is_offered is not None or not is_open.all():
                is_offered = np.broadcast_to(is_open[:, None], (len(ids), self._cells.n_features)) & (
                    True if is_offered is None else is_offered
                )
            return self._scan(histograms, nodes, ids, is_offered)

        splits = self._count_and_scan(
            nodes, ids[is_open], None if is_offered is None else is_offered[is_open]
        )
        if is_offered is None or not len(splits.undivided):
            return splits
        # As in scikit-learn, a node that its features cannot divide at all is offered the others.
        is_retried = np.isin(ids, splits.undivided)
        return Splits.joined([splits, self._count_and_scan(nodes, ids[is_retried], ~is_offered[is_retried])])

    def _draw_features(self, n_nodes: int) -> Array | None:
        """By node and feature, whether it may split the node; None if all may."""
        n_features, n_drawn = self._cells.n_features, self._limits.n_features
        if n_drawn == n_features:
            return None
        return self._random.permuted(np.tile(np.arange(n_features) < n_drawn, (n_nodes, 1)), axis=1)

    def _count_and_scan(self, nodes: Nodes, ids: Array, is_offered: Array | None) -> Splits:
        counts_all = is_offered is None or self._counting.skipped is not None
        n_counted = self._cells.n_features if counts_all or is_offered is None else int(is_offered[0].sum())
        parts = []
        for batch in self._batches(self._most_cells(nodes, ids, n_counted)):
            feature_subsets = None if is_offered is None else is_offered[batch]
            histograms = self._count(nodes, ids[batch], None if counts_all else feature_subsets)
            parts.append(self._scan(histograms, nodes, ids[batch], feature_subsets if counts_all else None))
        return Splits.joined(parts)

    def _most_cells(self, nodes: Nodes, ids: Array, n_features: int) -> Array:
        sums = nodes.sums_of(ids)
        n_rows = sums["n"] if "n" in sums else self._objective.rows.of(sums)
        return np.asarray(np.minimum(n_rows, self._cells.size / self._cells.n_features) * n_features)

    def _batches(self, n_cells: Array) -> Iterator[Array]:
        numbers = (n_cells.cumsum() - n_cells) * len(self._counting.sums) // _MOST_SUMS
        yield from np.split(np.arange(len(n_cells)), np.flatnonzero(np.diff(numbers)) + 1)

    def _count(self, nodes: Nodes, ids: Array, is_offered: Array | None) -> Histograms:
        rows, counting = self._router.rows, self._counting
        engine, feature_subsets = rows.engine, ""
        if is_offered is not None:
            slots, features = np.nonzero(is_offered)
            columns = {"slot": slots, "feature": features}
            feature_subsets = engine.values("feature_subsets", dict.fromkeys(columns, "INTEGER"), columns)
        sql = engine.render(
            "histogram/count.sql",
            rows=rows.name,
            slot=self._router.slots(nodes, ids),
            counting=counting,
            feature_subsets=feature_subsets,
        )
        histograms = Histograms.of_counts(engine.columns(sql), self._cells)
        engine.drop(feature_subsets)
        if counting.skipped is None:
            return histograms
        return histograms.with_skipped(len(ids), counting.skipped, self._objective.weight.name, self._cells)

    def _scan(self, histograms: Histograms, nodes: Nodes, ids: Array, is_offered: Array | None) -> Splits:
        # Where features are drawn, ties are broken at random too, or the trees would all favour the first.
        is_drawn = self._limits.n_features < self._cells.n_features
        rotation = (ids * 7919) % self._cells.n_features if is_drawn else np.zeros_like(ids)
        scan = Scan(histograms, nodes, ids, self._cells, self._objective, self._limits)
        return scan.best(is_offered, rotation)

    def _split(self, nodes: Nodes, splits: Splits) -> Array:
        """Makes the splits, and returns the children."""
        parents, total = splits.ids, nodes.sums_of(splits.ids)
        self._check_nodes(len(nodes) + 2 * len(parents))
        for name, column in splits.columns.items():
            getattr(nodes, name)[parents] = column
        nodes.subsets |= splits.subsets
        children = nodes.add(
            {name: np.column_stack([left, total[name] - left]).ravel() for name, left in splits.left.items()},
            tree=nodes.tree[parents].repeat(2),
            parent=parents.repeat(2),
            depth=nodes.depth[parents].repeat(2) + 1,
        )
        nodes.child[parents] = children[::2]
        if self._limits.directions is not None:
            nodes.hand_bounds_down(parents, self._objective.value(nodes.sums), self._limits.directions)
        return children
