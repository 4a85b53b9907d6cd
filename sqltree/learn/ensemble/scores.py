"""The rows' scores while a model is boosted.

Trees are grown on a pool, whose scores follow every round. That is all rows, unless the table is large.
Then it is a sample that favours the rows with the most to learn, and every few rounds all rows catch up with
the new trees and the sample is drawn again.

A round's trees reach the scores in one of two ways. The rows that a tree did not draw are routed with those
that it did. Or, where routing them costs more than planning a CASE, the tree is `written` as one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np

from sqltree.learn.ensemble.cells import Cells
from sqltree.learn.ensemble.grower import uploaded
from sqltree.learn.ensemble.nodes import EVERY_CELL, Nodes
from sqltree.learn.ensemble.objectives import Array
from sqltree.learn.ensemble.rows import Rows
from sqltree.sql.query import Query

NO_PART = -1
"""What a fit holds out if it trains on all rows."""

LEAST_CHANCE = 0.2
"""No row's chance is below this share of the mean chance, so none can stand for very many."""


@dataclass(frozen=True, slots=True)
class Standing:
    pulls: Array
    """For each score of each fit, the sum over its training rows."""
    held: SimpleNamespace
    """Over the rows that the fits hold out: `n_rows`, and the sums `weight`, `loss` and `figure`."""


class Scores:
    """A fit is a model that is boosted on all parts of the rows but one. All fits share each statement."""

    def __init__(
        self, rows: Rows, parts: Sequence[int], starts: Sequence[float], is_written: bool, **formulas: Any
    ) -> None:
        self.rows, self._engine, self._parts, self._starts = rows, rows.engine, parts, starts
        self.n_scores, self.is_written = len(starts), is_written
        self._bins = [scale.column for scale in rows.cells.scales] if is_written else []
        self._values = formulas | {"n_scores": self.n_scores}
        self.pool = self.table = ""
        self._pending = [[_leaf(start)] for start in starts]
        """For each score, the trees that the shared rows have yet to add. The first is the start."""

    def take_all(self) -> None:
        self._start(self.rows.pool(self.rows.taken(), self._bins), is_stored=False)

    def take_sample(self, size: float, share: float, salt: int) -> None:
        """Of about `size` rows, which are a `share` of all. The shared rows must hold scores."""
        self._engine.drop(self.pool, self.table)
        self._catch_up()
        stored = self._engine.steps(rows=self.rows, **self._values)
        stored = stored.then("stored", "ensemble/stored_scores.sql", held_part=self._parts[0])
        slopes = stored.then("slopes", "ensemble/slopes.sql", source="stored")
        rate = size / max(float(self._standing(slopes).pulls.sum()), 1.0)
        # One thread numbers the pool's rows. As a shared step, the scan that finds them has all threads.
        values = {"rate": rate, "floor": LEAST_CHANCE * share, "salt": salt}
        pulled = slopes.then("pulled", "ensemble/pulled.sql", shared=True, **values)
        carried = [*self._bins, *(f"s{k}" for k in range(self.n_scores))]
        self._start(self.rows.pool(pulled, carried), is_stored=True)

    def _start(self, pool: str, is_stored: bool) -> None:
        values = {"parts": self._parts, "starts": self._starts, "is_stored": is_stored, "bins": self._bins}
        sql = self._engine.render("ensemble/first_scores.sql", pool=pool, **values)
        self.pool, self.table = pool, self._engine.create("scores", sql)

    def _catch_up(self) -> None:
        if self._engine.can_update:
            self._add_in_place(self.rows.table, self._pending)
        else:
            values = {"table": self.rows.table, "trees": self._pending, "kept": self.rows.fixed_columns}
            self.rows = self.rows.replaced(self._engine.render("ensemble/catch_up.sql", **values))
        self._pending = [[] for _ in self._starts]

    def _add_in_place(self, table: str, trees: Sequence[Sequence[SimpleNamespace]]) -> None:
        self._engine.rows(self._engine.render("ensemble/catch_up.sql", table=table, trees=trees, kept=None))

    def slopes(self) -> Query:
        return self._engine.steps(**self._values).then("slopes", "ensemble/slopes.sql", source=self.table)

    def standing(self) -> Standing:
        return self._standing(self.slopes())

    def _standing(self, slopes: Query) -> Standing:
        found = self._engine.columns(slopes.then("standing", "ensemble/standing.sql"))
        found = {name: column[np.argsort(found["fit"])] for name, column in found.items()}
        is_held, pulls = found["held"], np.zeros((len(self._parts), self.n_scores))
        for k in range(self.n_scores):
            pulls[found["fit"][~is_held], k] = found[f"pull{k}"][~is_held]
        held = {name: found[name][is_held].sum().item() for name in ("n_rows", "weight", "loss", "figure")}
        return Standing(pulls.ravel(), SimpleNamespace(**held))

    def step(self, nodes: Nodes, draws: str, steps: Array, is_sampled: bool) -> None:
        """Adds a round's trees, which come by fit and then by score."""
        if self.is_written:
            self._add_in_place(self.table, [[self._by_fit(nodes, k, steps)] for k in range(self.n_scores)])
        else:
            self._add_by_draws(nodes, draws, steps)
        for k, pending in enumerate(self._pending if is_sampled else ()):
            pending.append(_on_bins(self.rows.cells, nodes, k, steps))

    def _by_fit(self, nodes: Nodes, root: int, steps: Array) -> SimpleNamespace:
        """One score's trees from `root` on, as one tree that first tests the fit."""
        tree, following = _on_bins(self.rows.cells, nodes, root, steps), root + self.n_scores
        if following >= nodes.n_trees:
            return tree
        children, fit = [tree, self._by_fit(nodes, following, steps)], root // self.n_scores
        return SimpleNamespace(children=children, column="fit", cut=fit, lefts=None, missing_left=False)

    def _add_by_draws(self, nodes: Nodes, draws: str, steps: Array) -> None:
        engine, (fits, outputs) = self._engine, np.divmod(nodes.tree, self.n_scores)
        columns = {
            "node": np.arange(len(nodes)),
            "fit": fits,
            "k": outputs,
            "step": steps[nodes.leaves_above()],
        }
        with uploaded(engine, "steps", columns) as table:
            values = {"scores": self.table, "draws": draws, "steps": table, "n_scores": self.n_scores}
            stepped = engine.create("scores", engine.render("ensemble/stepped.sql", **values))
        engine.drop(self.table)
        self.table = stepped

    def release(self) -> None:
        self._engine.drop(self.pool, self.table, self.rows.table)


def _leaf(step: float) -> SimpleNamespace:
    return SimpleNamespace(children=(), step=float(step))


def _on_bins(cells: Cells, nodes: Nodes, node: int, steps: Array) -> SimpleNamespace:
    """A tree as ensemble/catch_up.sql takes it."""
    child, cut = int(nodes.child[node]), int(nodes.cut[node])
    if child < 0:
        return _leaf(steps[node])
    scale, lefts = cells.scales[nodes.feature[node]], None
    if node in nodes.categories:
        lefts = np.full(scale.size, int(cut == EVERY_CELL))
        for held, goes_left in zip(nodes.categories[node], (1, 0), strict=True):
            lefts[[cells.position(cell) for cell in held]] = goes_left
    return SimpleNamespace(
        children=[_on_bins(cells, nodes, each, steps) for each in (child, child + 1)],
        column=scale.column,
        cut=scale.size - 1
        if cut == EVERY_CELL or lefts is not None
        else min(cells.last_bin(cut), scale.size - 1),
        lefts=None if lefts is None else lefts.tolist(),
        missing_left=bool(nodes.missing_left[node]) and cells.has_nulls,
    )
