"""Which node each row is at, as the rows move down the trees a level at a time."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from sqltree.engines.base import Statement
from sqltree.learn.exact.measuring import measure
from sqltree.learn.exact.nodes import MISSING, Outcome, Split
from sqltree.learn.matrix.table import Matrix
from sqltree.sql.query import Query

Outcomes = dict[int, dict[int, Outcome]]
"""By node, and by the outcome of its test."""

_VISIT_BYTES = 32
_SPLITS = {"node": "INTEGER", "base": "BIGINT", "f": "INTEGER", "threshold": "DOUBLE"}
_SIDES = {"below": 0, "above": 1, "missing": MISSING}
_EDGES = {"edge": "BIGINT", "child": "INTEGER", "share": "DOUBLE"}


class Edge(NamedTuple):
    node: int
    outcome: int
    child: int
    share: float


@dataclass(slots=True)
class Partition:
    """A table with `node`, and perhaps `held` and `w`. A node's number is never used twice.

    Where each row is in one tree, that table is the matrix itself, changed `in_place`. Otherwise it has a
    row for each row and tree. That holds only the row's id, unless the engine has no cheap join back to the
    matrix.
    """

    matrix: Matrix
    table: str
    has_held: bool
    in_place: bool = False
    is_shared: bool = False
    """Whether something else still needs the table as it is."""

    @property
    def is_narrow(self) -> bool:
        return self.matrix.engine.has_cheap_joins and not self.in_place

    @property
    def carried(self) -> list[str]:
        return ["id"] if self.is_narrow else ["y", *self.matrix.encoding.columns]

    def shared(self) -> Partition:
        return replace(self, is_shared=True)

    def release(self) -> None:
        if not self.is_shared and self.table != self.matrix.table:
            self.matrix.engine.drop(self.table)

    def steps(self, **values: Any) -> Query:
        return self.matrix.engine.steps(partition=self, stats=self.matrix.stats, **values)

    def roots(self, slots: range) -> dict[int, Outcome]:
        """Each tree's rows, before any split."""
        return {
            node: by_code[0] for node, by_code in self._outcomes(self.steps(tested={}, nodes=slots)).items()
        }

    def outcomes(self, splits: Mapping[int, Split]) -> Outcomes:
        """The sums of each node's rows, by the outcome of its test."""
        with self._tests(splits, {}) as (query, _):
            return self._outcomes(query.given(nodes=range(min(splits), max(splits) + 1)))

    def route(self, splits: Mapping[int, Split], edges: Sequence[Edge]) -> None:
        """Sends rows along the edges."""
        engine, keys = self.matrix.engine, self.matrix.encoding.keys
        children = {(edge.node, edge.outcome): edge.child for edge in edges if edge.share == 1}
        if len(children) == len(edges) and all(split.feature in keys for split in splits.values()):
            sides = {
                name: [children.get((node, outcome), -1) for node in splits]
                for name, outcome in _SIDES.items()
            }
            with self._tests(splits, sides) as (query, _):
                self._move(query, "partition/route_thresholds.sql")
            return
        with self._tests(splits, {}) as (query, bases):
            rows = [(bases[edge.node] + edge.outcome, edge.child, edge.share) for edge in edges]
            table = engine.values("edges", _EDGES, rows)
            self._move(query.given(edges=table), "partition/route.sql")
            engine.drop(table)

    def _move(self, query: Query, template: str) -> None:
        query = query.then("routed", template, in_place=self.in_place)
        if self.in_place:
            self.matrix.engine.rows(query)
        else:
            self._become(query)

    def restart(self, starts: Sequence[tuple[int, int]]) -> None:
        """Puts the training rows of each root at one or more new nodes."""
        table = self.matrix.engine.values("starts", {"node": "INTEGER", "child": "INTEGER"}, starts)
        self._become(self.steps().then("restarted", "partition/restart.sql", starts=table))
        self.matrix.engine.drop(table)

    def _become(self, select: Statement) -> None:
        table = self.matrix.engine.derive("rows", select, self.table)
        self.release()
        self.table, self.is_shared = table, False

    @contextmanager
    def _tests(
        self, splits: Mapping[int, Split], more: Mapping[str, Sequence[int]]
    ) -> Iterator[tuple[Query, dict[int, int]]]:
        """A query that has the splits with `more` columns, and what each node's outcomes are added to."""
        engine, encoding = self.matrix.engine, self.matrix.encoding
        features = sorted({split.feature for split in splits.values()})
        n_outcomes = (encoding.n_outcomes(split.feature) for split in splits.values())
        bases = dict(zip(splits, itertools.accumulate(n_outcomes, initial=1), strict=False))
        tested = {f: encoding.tested(f) for f in features}
        types = _SPLITS | (
            {"exact": "VARCHAR"} if any(k and not k.is_double for _, k in tested.values()) else {}
        )
        rows = [
            (node, bases[node], split.feature, *encoding.cut(split.feature, split.threshold))[: len(types)]
            for node, split in splits.items()
        ]
        types |= dict.fromkeys(more, "INTEGER")
        rows = [(*row, *rest) for row, *rest in zip(rows, *more.values(), strict=True)]
        table = engine.values("splits", types, rows)
        yield self.steps(splits=table, tested=tested), bases
        engine.drop(table)

    def _outcomes(self, query: Query) -> Outcomes:
        matrix, keys = self.matrix, ("node", "outcome", "held")
        query = query.holding(_VISIT_BYTES * matrix.n_rows)
        parts = measure(
            matrix.engine, query, "partition/visits.sql", keys, matrix.criterion, matrix.stats.weighted
        )
        found: Outcomes = defaultdict(lambda: defaultdict(Outcome))
        for (node, code, is_held), part in parts:
            outcome = found[node][code]
            (outcome.held if is_held else outcome.stats).add(part)
        return found
