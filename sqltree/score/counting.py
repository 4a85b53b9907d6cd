"""Counts the rows of a relation at each node of a model, as training does.

Rows are counted where they stop, and those counts are added up the tree. In a fractional tree, a row that
lacks a value is shared out by the weights of the rows that have it, so such rows go down a level at a time.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from sqltree.model import Node
from sqltree.score.scorer import Scorer

_STAYS, _DIVIDES = 0, -1
_EDGES = {"parent": "INTEGER", "child": "INTEGER", "share": "DOUBLE"}


@dataclass(slots=True)
class Count:
    """Some rows. Those of a regression are all of class 0, and have a mean and a summed squared error."""

    rows: int = 0
    weight: float = 0.0
    classes: dict[int, float] = field(default_factory=dict)
    """Each class's weight, without `class_weight`."""
    mean: float = 0.0
    squares: float = 0.0
    logs: float = 0.0
    """Under `poisson`, the weighted sum of y ln y."""

    def absorb(self, other: "Count", part: float = 1.0) -> "Count":
        if added := other.weight * part:
            before, gap = self.weight, other.mean - self.mean
            self.rows, self.weight = self.rows + other.rows, before + added
            self.mean += gap * (added / self.weight)
            self.squares += other.squares * part + gap * before * (added / self.weight) * gap
            self.logs += other.logs * part
            for label, weight in other.classes.items():
                self.classes[label] = self.classes.get(label, 0.0) + weight * part
        return self

    def weighed(self, factors: Sequence[float] | None) -> float:
        return sum(w * factors[label] for label, w in self.classes.items()) if factors else self.weight


@dataclass(slots=True)
class Counted:
    """What a node holds."""

    count: Count = field(default_factory=Count)
    share: float = 1.0
    n_missing: int = 0


_Cells = defaultdict[tuple[int, int], Count]
"""By a node's number and the rows' next step: a child's number, _STAYS or _DIVIDES."""


class Counter:
    """`scorer` is over a relation with the target `y`, never NULL, and the weight `w`, above 0."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer
        self._engine, self._model, self._numbering = scorer.engine, scorer.model, scorer.numbering
        self._tested = list(scorer.aliases.values())
        scored = scorer.query({"y": "y", "w": "w"})
        routing = self._engine.render(
            "score/routed.sql", scored=scored, actual=scorer.actual(), tested=self._tested
        )
        self._routed = self._engine.create("routed", routing)
        self._stops = self._cells(self._routed)
        self._whole: dict[int, Count] = {}
        """The rows that come to each node undivided."""
        for number, (tree_id, node) in reversed(list(enumerate(self._numbering.nodes, 1))):
            whole = self._whole[number] = Count().absorb(self._stops[number, _STAYS])
            whole.absorb(self._stops[number, _DIVIDES])
            for child in node.children:
                whole.absorb(self._whole[self._numbering.number[tree_id, child]])

    def root(self, tree_id: int) -> Count:
        return self._whole[self._numbering.number[tree_id, 0]]

    def nodes(self, factors: Sequence[Sequence[float] | None]) -> dict[tuple[int, int], Counted]:
        """By tree and node. `factors` are each tree's `class_weight`. It can be asked once."""
        found = {number: Counted(Count().absorb(whole)) for number, whole in self._whole.items()}
        moves = self._scorer.moves() if self._model.is_fractional else {}
        parts, cells = None, _Cells(Count)
        for splits in self._levels():
            edges = []
            for number, tree_id, node in splits:
                lacking = Count().absorb(self._stops[number, _DIVIDES]).absorb(cells[number, _DIVIDES])
                found[number].n_missing = lacking.rows
                below = [self._numbering.number[tree_id, child] for child in node.children]
                known = [found[at].count.absorb(cells[number, at]).weighed(factors[tree_id]) for at in below]
                whole = sum(known)
                for at, weight in zip(below, known, strict=True):
                    child = self._numbering.nodes[at - 1][1]
                    share = found[at].share = weight / whole if whole else child.share
                    found[at].count.absorb(lacking, share)
                    if not child.is_leaf and (lacking.rows or cells[number, at].rows):
                        edges.append((number, at, share))
            parts = self._descend(parts, edges, moves)
            cells = self._cells(parts) if parts else _Cells(Count)
        for number, n_missing in () if self._model.is_fractional else self._gaps():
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
                "parts", engine.render("score/descend.sql", **tables, tested=self._tested, moves=own)
            )
            engine.drop(listed)
        if parts:
            engine.drop(parts)
        return below

    def _cells(self, table: str) -> _Cells:
        cells = _Cells(Count)
        sql = self._engine.render(
            "score/counts.sql",
            rows=table,
            is_regression=not self._model.classes,
            is_poisson=self._model.options["criterion"] == "poisson",
        )
        for number, step, rows, weight, label, *moments in self._engine.rows(sql):
            cells[number, step].absorb(Count(rows, weight, {label: weight}, *moments))
        return cells

    def _gaps(self) -> Iterator[tuple[int, int]]:
        """Each split's number, and how many of its rows lack its feature."""
        model = self._model
        sql = self._engine.render("score/gaps.sql", routed=self._routed, tested=self._tested)
        gaps = np.zeros((len(self._numbering.nodes) + 1, len(self._tested)), np.int64)
        for number, *counts in self._engine.rows(sql):
            gaps[number] = counts
        up_to, names = gaps.cumsum(axis=0), list(self._scorer.aliases)
        for number, (tree_id, node) in enumerate(self._numbering.nodes, 1):
            if node.feature is not None:
                column = up_to[:, names.index(model.features[node.feature].name)]
                yield number, int(column[self._numbering.last[tree_id, node.id]] - column[number - 1])
