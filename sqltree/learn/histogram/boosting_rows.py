"""The rows that a model is boosted on, with their scores.

Several models, the fits, are boosted in the same statements: the one that is kept, and those of the folds.
The work table has a row for each row, fit and score. Of a large table it holds a sample that favours the rows
with large gradients, each weighted by one over its chance (minimal variance sampling). Every few rounds all
rows' scores are brought up to date, and the sample is drawn anew.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sqltree.learn.core.losses import Loss
from sqltree.learn.folds import Fold
from sqltree.learn.histogram.cells import Array
from sqltree.learn.histogram.defaults import N_BINS
from sqltree.learn.histogram.grower import Counting
from sqltree.learn.histogram.nodes import Nodes
from sqltree.learn.histogram.objectives import Measure, Newton, Sums
from sqltree.learn.histogram.routing import CaseRouter, ColumnRouter, Router, tree_cases
from sqltree.learn.histogram.splitter import MANY_CATEGORIES
from sqltree.learn.histogram.tables import WorkTable, bin_table, common_cells
from sqltree.learn.problem import Problem
from sqltree.sql.render import added, literal

LEAST_CHANCE = 0.2
"""No row's chance is below this share of the mean chance, so none can stand for very many."""
_CATEGORY_L2 = 10
"""In rows of mean weight."""
_FEW_LEAVES = 64
"""So many leaves of a CASE are planned in less time than it takes to update a column at each level."""
_ROLES = {"part": "INTEGER", "fit": "INTEGER", "is_held": "BOOLEAN"}
_COLUMNS = ("id", "tree", "node", "is_held", "row_key", "label", "row_weight", "y", "w", "m", "cells")


@dataclass(frozen=True, slots=True)
class Plan:
    parted: str
    fits: Sequence[Fold]
    renews: bool = False
    """Whether the kept model takes the first fit's splits, and gives their leaves the values of all rows."""
    sample_rows: int | None = None


class BoostingRows:
    def __init__(
        self, problem: Problem, plan: Plan, loss: Loss, n_scores: int, effective_ratio: float
    ) -> None:
        self._problem, self._plan, self._engine, self.n_scores = problem, plan, problem.engine, n_scores
        options, target = problem.options, problem.target
        self.n_trees = len(plan.fits) * n_scores
        # The templates see a number standardised, or for a log link divided by its mean.
        self.centre = target.mean if loss.link == "identity" else 0.0
        self.scale = {"identity": target.deviation, "exp": target.mean}.get(loss.link) or 1.0

        self._stored = [[f"s{fit}_{k}" for k in range(n_scores)] for fit in range(len(plan.fits))]
        stored = dict.fromkeys((name for names in self._stored for name in names), 0.0)
        n_bins = options.max_bins or N_BINS
        self._binned, self.cells = bin_table(
            problem, plan.parted, n_bins, stored if plan.sample_rows else None
        )
        self._skipped = common_cells(self._binned, self.cells)
        self._pending: list[list[str]] = [[] for _ in range(self.n_trees)]
        """For each tree of a round, the CASEs that the scores of the binned table have yet to add."""

        self._weight = Measure.for_total("w", target.training_weight)
        self._row_weight = self._weight.unit * target.training_weight / target.n_rows
        self._has_weights = problem.data.weighted or options.class_weight is not None
        self.objective = self._objective(loss, effective_ratio)
        n_rows = (plan.sample_rows or target.n_rows) * self.n_trees
        n_leaves = min(options.max_leaves or math.inf, 2.0 ** min(options.max_depth or 30, 30))
        self._is_written = self.n_trees * n_leaves <= _FEW_LEAVES + n_rows / self._engine.tuning.rows_per_leaf
        self._values: dict[str, Any] = {
            "loss": loss.template,
            "link": loss.link,
            "quantile": options.quantile or 0.5,
            "n_scores": n_scores,
            "positive": problem.positive,
            "centre": self.centre,
            "scale": self.scale,
            "unit": self._weight.unit,
            "factors": target.sets[0].class_factors if options.class_weight is not None else None,
            "has_exposure": bool(problem.data.exposure),
            "renews": plan.renews,
        }
        self.table: WorkTable | None = None

    def _objective(self, loss: Loss, effective_ratio: float) -> Newton:
        unit, is_sampled = self._weight.unit, bool(self._plan.sample_rows)
        weight = self._weight if self._has_weights or is_sampled else Measure("n", 1.0)
        rows = Measure("n", 1.0)
        if is_sampled:
            rows = Measure.for_total("m", self._problem.target.n_rows) if self._has_weights else weight
        hessian_unit = unit / self.scale if loss.link == "exp" else unit
        return Newton(
            weight=weight,
            rows=rows,
            gain_unit=self.scale**loss.power * loss.power / 2 * weight.unit / unit,
            hessian=Measure("h", 1.0) if loss.has_hessian else Measure(weight.name, unit / weight.unit),
            l2=min(max((self._problem.options.l2 or 0.0) * hessian_unit, 1.0), 1e100),
            category_l2=_CATEGORY_L2 * self._row_weight,
            square_unit=self._row_weight / effective_ratio,
        )

    def _render(self, template: str, **values: Any) -> str:
        return self._engine.render(template, **self._values | values)

    @property
    def _rows(self) -> WorkTable:
        assert self.table
        return self.table

    def quantile_of(self, fold: Fold) -> float:
        """Of the standardised target of a fold's training rows; in a large table, of a sample of them."""
        share = min(1.0, self._problem.options.sizes.sampled_rows / self._problem.target.n_rows)
        residuals = self._render(
            "boosting/first_residuals.sql", binned=self._binned.name, parts=sorted(fold.train), share=share
        )
        found = self._engine.records(self._render("boosting/quantiles.sql", residuals=residuals))
        return float(found[0].step) if found else 0.0

    def start(self, bases: Array) -> None:
        """`bases` has the first score of each tree of a round."""
        if self._plan.sample_rows:
            self._pending = [[literal(base)] for base in bases.tolist()]
        else:
            self._make_table(bases=bases.tolist(), sample=None)

    def resample(self, salt: int) -> None:
        names = [name for names in self._stored for name in names]
        self._binned.update(
            {name: added([name, *cases]) for name, cases in zip(names, self._pending, strict=True)}
        )
        self._pending = [[] for _ in names]
        sql = self._render("boosting/total_gradient.sql", binned=self._binned.name, stored=self._stored)
        ((total,),) = self._engine.rows(sql)
        size, sizes, n_rows = (
            self._plan.sample_rows or 0,
            self._problem.options.sizes,
            self._problem.target.n_rows,
        )
        n_held = n_rows * len(self._plan.fits[-1].test) / len(self._plan.fits[-1].train)
        sample = {
            "rate": size / max(total, 1.0),
            "floor": LEAST_CHANCE * size / n_rows,
            "salt": salt,
            "held_share": 1.0 if self._problem.validation else sizes.evaluation_rows / max(n_held, 1),
        }
        self._make_table(sample=sample, stored=self._stored)

    def _make_table(self, **values: Any) -> None:
        engine, plan, earlier = self._engine, self._plan, self.table
        roles = [(part, number, False) for number, fit in enumerate(plan.fits) for part in fit.train]
        if earlier is None:  # Later samples take the held-out rows over, with their best scores.
            roles += [(part, number, True) for number, fit in enumerate(plan.fits) for part in fit.test]
        table = engine.values("roles", _ROLES, sorted(roles))
        columns = [*_COLUMNS, "score", "best_score", "g", "h"]
        if plan.renews:
            columns.append("renewed_score")
        if self._problem.data.exposure:
            columns.append("exposure")
        columns += [f"c{f}" for f in range(self.cells.n_features)] if self._is_written else ["all_cells"]
        sql = self._render(
            "boosting/rows.sql",
            binned=self._binned.name,
            roles=table,
            columns=columns,
            cells=self.cells,
            skipped=self._skipped.tolist(),
            n_fits=len(plan.fits),
            row_unit=self.objective.rows.unit,
            earlier=earlier.name if earlier else None,
            **values,
        )
        self.table = WorkTable(engine, engine.create("rows", sql), columns)
        engine.drop(table, earlier.name if earlier else "")

    def router(self) -> Router:
        return (CaseRouter if self._is_written else ColumnRouter)(self._rows, self.cells)

    def take_gradients(self, salt: int) -> Counting:
        """Stores the gradients and hessians at the present scores, so that no level computes them again."""
        objective = self.objective
        terms = ["g", "h"] if objective.hessian.name == "h" else ["g"]
        self._rows.update({name: self._render("boosting/derivative.sql", name=name) for name in terms})
        sums = {name: name for name in ["n", objective.weight.name, objective.rows.name, *terms]}
        if (self.cells.n_codes[self.cells.is_categorical] > MANY_CATEGORIES + 2).any():
            sums["gg"] = self._render("boosting/derivative.sql", name="gg", row_weight=self._row_weight)
        subsample = self._problem.options.subsample or 1.0
        return Counting(
            sums, self._render("boosting/is_drawn.sql", subsample=subsample, salt=salt), self._skipped
        )

    def leaf_sums(self, n_nodes: int) -> tuple[Sums, Sums]:
        """At each node: the sums of the held-out rows, and of all rows under the renewed scores."""
        found = self._engine.columns(self._render("boosting/leaf_sums.sql", rows=self._rows.name))
        nodes, is_held = found.pop("node"), found.pop("is_held")
        held = {name: np.bincount(nodes, found[name] * is_held, n_nodes) for name in ("n", "w", "g", "loss")}
        columns = {"n": "n", "w": "w", "g": "renewed_g", "h": "renewed_h"} if self._plan.renews else {}
        return held, {name: np.bincount(nodes, found[column], n_nodes) for name, column in columns.items()}

    def leaf_quantiles(self, nodes: Nodes, counting: Counting) -> Array:
        """Of the residuals at each leaf: of the rows that grew it, and then under the renewed scores."""
        values = {
            "rows": self._rows.name,
            "leaves": nodes.kept_ancestors().tolist(),
            "is_drawn": counting.is_drawn,
        }
        found = self._engine.columns(
            self._render("boosting/quantiles.sql", residuals=self._render("boosting/residuals.sql", **values))
        )
        return np.bincount(found["leaf"], found["step"], 2 * len(nodes)).reshape(2, -1)

    def step(self, nodes: Nodes, steps: Array, renewed: Array | None, was_best: bool) -> None:
        """Adds a round's trees to the scores, and puts the rows back at their roots."""
        leaves = nodes.kept_ancestors()
        changes = {"node": "tree"} | ({"best_score": "score"} if was_best else {})
        for score, values in (("score", steps), ("renewed_score", renewed)):
            if values is not None:
                changes[score] = self._render(
                    "boosting/stepped.sql", score=score, steps=values[leaves].tolist()
                )
        is_softmax = self._values["link"] == "softmax"
        self._rows.update(changes, lazily=not is_softmax)
        if is_softmax:
            scores = ["score", "renewed_score"] if self._plan.renews else ["score"]
            totals = f"({self._render('boosting/log_totals.sql', rows=self._rows.name, scores=scores)})"
            normalised = {score: f"{score} - j.log_total_{score}" for score in scores}
            self._rows.update(normalised, joined=totals, on="id", lazily=True)
        if self._plan.sample_rows:
            results = {leaf: literal(float(steps[leaf])) for leaf in np.flatnonzero(nodes.child < 0).tolist()}
            cases = tree_cases(self._engine, nodes, self.cells, results, np.arange(self.n_trees))
            for pending, case in zip(self._pending, cases, strict=True):
                pending.append(case)

    def predictions(self, is_last_best: bool) -> str:
        """A table of the held-out rows' predictions at the best round."""
        score = "score" if is_last_best else "best_score"
        return self._engine.create(
            "held_out", self._render("boosting/predictions.sql", rows=self._rows.name, score=score)
        )

    def release(self) -> None:
        self._rows.release()
        self._binned.release()
