"""The out-of-bag estimate: each training row is predicted by the trees that did not draw it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sqltree.learn.histogram.cells import Array, Cells
from sqltree.learn.histogram.nodes import Nodes
from sqltree.learn.histogram.tables import WorkTable
from sqltree.learn.problem import Problem
from sqltree.model.ensemble import CurvePoint

_ONE = 2.0**32
"""Votes are summed as whole multiples of one over this, so that their order makes no difference."""
_N_STAGES = 12


class OutOfBag:
    """`table` holds the evaluated rows, each with an `id`: all rows, or a sample of a large table."""

    def __init__(
        self, problem: Problem, binned: WorkTable, cells: Cells, n_trees: int, values: Mapping[str, Any]
    ) -> None:
        self._engine, self._values = problem.engine, {**values, "one": _ONE}
        share = min(1.0, problem.options.sizes.evaluation_rows / problem.target.n_rows)
        sql = self._engine.render(
            "forest/oob_rows.sql", binned=binned.name, cells=cells, share=share, **self._values
        )
        self.table = self._engine.create("oob_rows", sql)
        self._stages = np.unique(np.rint(np.geomspace(1, n_trees, _N_STAGES)).astype(int))
        """The numbers of trees at which the learning curve has a point."""
        self._votes: list[str] = []

    def add(
        self, rows: WorkTable, fold: int, first_tree: int, nodes: Nodes, answers: Array
    ) -> tuple[Array, Array]:
        """Counts some trees' votes. Returns, by node, the weight and the summed target of its voters."""
        engine, n_answers = self._engine, answers.shape[1]
        ends = np.flatnonzero(nodes.child < 0)
        votes = np.rint(answers[nodes.kept_ancestors()[ends]] * _ONE)
        leaves = {
            "node": ends,
            "stage": self._stages[np.searchsorted(self._stages, first_tree + nodes.tree[ends] + 1)],
        }
        types = dict.fromkeys(leaves, "INTEGER") | {f"a{k}": "DOUBLE" for k in range(n_answers)}
        table = engine.values("leaves", types, leaves | {f"a{k}": votes[:, k] for k in range(n_answers)})
        values = {"rows": rows.name, "leaves": table, "fold": fold, "n_answers": n_answers}
        self._votes.append(engine.create("votes", engine.render("forest/votes.sql", **values)))
        engine.drop(table)

        found = engine.columns(engine.render("forest/by_node.sql", rows=rows.name, **self._values))
        totals = np.zeros(answers.shape)
        totals[found["node"], found["label"]] = found["total"]
        return np.bincount(found["node"], found["weight"], len(nodes)), totals

    def finish(self, n_trees: int) -> tuple[tuple[CurvePoint, ...], str]:
        """The learning curve of the trees that were grown, and the table of held-out predictions."""
        engine, objective = self._engine, self._values["objective"]
        stages = self._stages[: np.searchsorted(self._stages, n_trees) + 1].tolist()
        values = self._values | {"votes": self._votes, "oob_rows": self.table, "stages": stages}
        found = engine.records(engine.render("forest/curve.sql", **values))
        curve = tuple(
            CurvePoint(min(each.stage, n_trees), each.loss / each.weight * objective.gain_unit)
            for each in found
            if each.weight
        )
        predictions = engine.create("held_out", engine.render("forest/predictions.sql", **values))
        engine.drop(self.table, *self._votes)
        return curve, predictions
