"""Counts the rows of a relation at each node of a model, as training does.

Rows are counted where they stop, and those counts are added up the tree. In a fractional tree, a row that
lacks a value is shared out by the weights of the rows that have it, so such rows go down a level at a time.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from sqltree.learn.core.criteria import CRITERIA
from sqltree.learn.core.node_stats import NodeStats
from sqltree.learn.exact.measuring import measure
from sqltree.model import Node
from sqltree.score.run.scorer import Scorer

_STOPS, _MISSING = 0, -1
_EDGES = {"parent": "INTEGER", "child": "INTEGER", "share": "DOUBLE"}


@dataclass(slots=True)
class NodeCount:
    """What a node holds, without `class_weight`."""

    count: NodeStats = field(default_factory=NodeStats)
    share: float = 1.0
    n_missing: int = 0


_Cells = defaultdict[tuple[int, int], NodeStats]
"""By a node's number and the rows' next step: a child's number, _STOPS or _MISSING."""


class NodeCounter:
    """`scorer` is over a relation with the target `y`, never NULL, and the weight `w`, above 0."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer
        self._engine, self._model, self._numbering = scorer.engine, scorer.model, scorer.numbering
        self._tested = list(scorer.aliases.values())
        scored = scorer.query({"y": "y", "w": "w"})
        routing = self._engine.render(
            "refit/routed.sql", scored=scored, actual=scorer.actual(), tested=self._tested
        )
        self._routed = self._engine.create("routed", routing)
        self._stops = self._cells(self._routed)
        self._whole: dict[int, NodeStats] = {}
        """The rows that come to each node undivided."""
        for number, (tree_id, node) in reversed(list(enumerate(self._numbering.nodes, 1))):
            whole = self._whole[number] = _sum(self._stops[number, _STOPS], self._stops[number, _MISSING])
            for child in node.children:
                whole.add(self._whole[self._numbering.number[tree_id, child]])

    def root(self, tree_id: int) -> NodeStats:
        return self._whole[self._numbering.number[tree_id, 0]]

    def nodes(self, factors: Sequence[Sequence[float] | None]) -> dict[tuple[int, int], NodeCount]:
        """By tree and node. `factors` are each tree's `class_weight`. It can be asked once."""
        found = {number: NodeCount(_sum(whole)) for number, whole in self._whole.items()}
        moves = self._scorer.moves() if self._model.is_fractional else {}
        parts, cells = None, _Cells(NodeStats)
        for splits in self._levels():
            edges = []
            for number, tree_id, node in splits:
                missing = _sum(self._stops[number, _MISSING], cells[number, _MISSING])
                found[number].n_missing = missing.rows
                below = [self._numbering.number[tree_id, child] for child in node.children]
                for at in below:
                    found[at].count.add(cells[number, at])
                known = [class_weighted(found[at].count, factors[tree_id]).weight for at in below]
                whole = sum(known)
                for at, weight in zip(below, known, strict=True):
                    child = self._numbering.nodes[at - 1][1]
                    share = found[at].share = weight / whole if whole else child.share
                    found[at].count.add(missing, share)
                    if not child.is_leaf and (missing.rows or cells[number, at].rows):
                        edges.append((number, at, share))
            parts = self._descend(parts, edges, moves)
            cells = self._cells(parts) if parts else _Cells(NodeStats)
        if not self._model.is_fractional:
            for number, n_missing in self._missing_counts():
                found[number].n_missing = n_missing
        self._engine.drop(self._routed)
        return {key: found[number] for key, number in self._numbering.number.items()}

    def _levels(self) -> Iterator[list[tuple[int, int, Node]]]:
        """The splits of each depth, each with its number and its tree."""
        splits = [(at, *each) for at, each in enumerate(self._numbering.nodes, 1) if not each[1].is_leaf]
        splits.sort(key=lambda split: split[2].depth)
        return (list(level) for _, level in groupby(splits, key=lambda split: split[2].depth))

    def _descend(
        self, parts: str | None, edges: list[tuple[int, int, float]], moves: dict[int, str]
    ) -> str | None:
        engine, below = self._engine, None
        if edges:
            listed = engine.values("edges", _EDGES, edges)
            tables = {"routed": self._routed, "parts": parts, "edges": listed}
            own = {child: moves[child] for _, child, _ in edges}
            below = engine.create(
                "parts", engine.render("refit/descend.sql", **tables, tested=self._tested, moves=own)
            )
            engine.drop(listed)
        if parts:
            engine.drop(parts)
        return below

    def _cells(self, table: str) -> _Cells:
        cells = _Cells(NodeStats)
        query, criterion = (
            self._engine.steps(rows=table).holding(math.inf),
            CRITERIA[self._model.options["criterion"]],
        )
        for key, part in measure(
            self._engine, query, "partition/recounted.sql", ("number", "next"), criterion, True
        ):
            cells[key].add(part)
        return cells

    def _missing_counts(self) -> Iterator[tuple[int, int]]:
        """Each split's number, and how many of its rows lack its feature."""
        model = self._model
        sql = self._engine.render("refit/missing_counts.sql", routed=self._routed, tested=self._tested)
        missing_counts = np.zeros((len(self._numbering.nodes) + 1, len(self._tested)), np.int64)
        for number, *counts in self._engine.rows(sql):
            missing_counts[number] = counts
        up_to, names = missing_counts.cumsum(axis=0), list(self._scorer.aliases)
        for number, (tree_id, node) in enumerate(self._numbering.nodes, 1):
            if node.feature is not None:
                column = up_to[:, names.index(model.features[node.feature].name)]
                yield number, int(column[self._numbering.last[tree_id, node.id]] - column[number - 1])


def class_weighted(count: NodeStats, factors: Sequence[float] | None) -> NodeStats:
    """Under `class_weight`."""
    if not factors:
        return count
    classes = {label: weight * factors[label] for label, weight in count.classes.items()}
    return NodeStats(count.rows, sum(classes.values()), classes)


def _sum(*parts: NodeStats) -> NodeStats:
    total = NodeStats()
    for part in parts:
        total.add(part)
    return total
