"""A random forest: trees on bootstrap samples of the rows, each node offered a random few of the features."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from sqltree.errors import SqlTreeError
from sqltree.learn.folds import Fold
from sqltree.learn.held_out.importance import in_span_first, split_credits
from sqltree.learn.histogram.cells import Array
from sqltree.learn.histogram.defaults import N_BINS, at_least, forest_defaults, tree_limits
from sqltree.learn.histogram.grower import Counting, HistogramGrower
from sqltree.learn.histogram.members import frozen
from sqltree.learn.histogram.nodes import Nodes
from sqltree.learn.histogram.objectives import ClassImpurity, Measure, Sums, Variance
from sqltree.learn.histogram.out_of_bag import OutOfBag
from sqltree.learn.histogram.routing import ColumnRouter
from sqltree.learn.histogram.splitter import Limits
from sqltree.learn.histogram.tables import WorkTable, bin_table
from sqltree.learn.problem import Fitted, HeldOutPredictions, Problem
from sqltree.model import TIE, TreeData
from sqltree.model.ensemble import EnsembleData

UNQUESTIONED_PARTS = 1_000
"""By default, a node of less than one such part of its tree's rows needs a gain beyond chance."""
FEWEST_TREES = 25
"""Unless `n_trees` is given, a forest ends early at the limit on nodes, but about so many must fit."""
LATER_TREES = 30
"""The most trees in each of the forests that are measured on later periods."""

_ATTEMPTS = 100
_ADVICE = "Lower n_trees, or set max_depth or min_samples_leaf."
_TREES = {"tree": "INTEGER", "salt": "INTEGER"}


class ForestLearner:
    def __init__(self, problem: Problem, report: Callable[[int, int, float | None], None]) -> None:
        options = forest_defaults(problem)
        self._problem = problem = replace(problem, options=options)
        self._options, self._report, self._n_trees = options, report, options.n_trees or 1
        self._subsample, target = options.subsample or 1.0, problem.target

        self._splitter = problem.splitter()
        self._parted = self._splitter.relation(is_stratified=False)
        self._binned, self._cells = bin_table(problem, self._parted, options.max_bins or N_BINS)
        self._scale = target.deviation or 1.0
        self._objective = self._make_objective()
        self._limits = self._tree_limits()
        self._grower = HistogramGrower(
            self._cells, self._objective, self._limits, options.seed, self._check_nodes
        )
        self._salts = np.random.default_rng([options.seed, 1])
        # Trees that grow together draw from one sample, which must be large enough for them to differ.
        self._pool_share = min(1.0, max(options.sizes.sampled_rows / target.n_rows, 2 * self._subsample))
        self._values: dict[str, Any] = {
            "objective": self._objective,
            "factors": target.sets[0].class_factors if options.class_weight is not None else None,
            "centre": target.mean,
            "scale": self._scale,
            "n_classes": len(target.class_weights),
            "pool_share": self._pool_share,
            "cumulative": _cumulative_chances(self._subsample / self._pool_share, options.bootstrap),
        }

    def _make_objective(self) -> ClassImpurity | Variance:
        options, target = self._options, self._problem.target
        weight = rows = Measure.for_total("w", target.training_weight)
        if self._problem.data.weighted or options.class_weight is not None:
            rows = Measure("m", 1.0)
        ratio = (
            target.sets[0].effective_ratio(self._problem.data.classes)
            * self._splitter.dependence.effective_ratio
        )
        repeats = 1 + self._subsample if options.bootstrap else 1
        row_weight = weight.unit * target.training_weight / target.n_rows * repeats / ratio
        if target.class_weights:
            return ClassImpurity(
                weight, rows, 1.0, len(target.class_weights), options.criterion == "gain", row_weight
            )
        return Variance(weight, rows, self._scale**2, 2.0 ** (50 - target.n_rows.bit_length()), row_weight)

    def _tree_limits(self) -> Limits:
        limits = tree_limits(self._problem, self._objective, dict(self._problem.signs))
        if not self._options.given.isdisjoint(
            {"max_depth", "max_leaves", "min_samples_leaf", "min_samples_split"}
        ):
            return limits
        # A tree that splits nodes of r rows or more has under 4 / r nodes for each row. Where the limit on
        # nodes leaves the choice, a few deep trees are better than many shallow ones.
        n_rows, rows = self._problem.target.n_rows * self._subsample, self._objective.rows
        n_trees = self._n_trees if "n_trees" in self._options.given else FEWEST_TREES
        fewest = 4 * n_rows * max(n_trees, FEWEST_TREES) / self._options.sizes.max_nodes
        unquestioned = at_least(rows, int(n_rows / UNQUESTIONED_PARTS) + 1)
        return replace(limits, split=at_least(rows, fewest), unquestioned=unquestioned)

    def _check_nodes(self, n_nodes: int) -> None:
        self._options.sizes.check_nodes(n_nodes, _ADVICE)

    def fit(self) -> Fitted:
        problem, target = self._problem, self._problem.target
        folds = [Fold(self._splitter.all_parts), *self._splitter.later()]
        out_of_bag = OutOfBag(problem, self._binned, self._cells, self._n_trees, self._values)
        credits = np.zeros((len(folds), self._cells.n_features))
        kept, n_nodes = [], 0
        for number, fold in enumerate(folds):
            for start, end in self._batches(min(self._n_trees, LATER_TREES) if number else self._n_trees):
                self._report(self._n_trees if number else start, self._n_trees, None)
                rows, roots = self._bootstrap(fold, end - start, out_of_bag.table)
                counting = Counting(self._sums(), "times > 0", None)
                nodes = self._grower.grow(ColumnRouter(rows, self._cells), counting, end - start, roots)
                answers = self._answers(nodes)
                credits[number] += self._credits(
                    nodes, answers, out_of_bag.add(rows, number, start, nodes, answers)
                )
                rows.release()
                if not number:
                    kept.append((nodes, range(end - start), self._figures(nodes, answers)))
                    n_nodes += sum(map(len, nodes.levels()))
                    if self._is_full(n_nodes, end, end - start):
                        break
        self._binned.release()
        curve, table = out_of_bag.finish(sum(len(trees) for _, trees, _ in kept))

        # Objects take far more memory than arrays, so they wait until the tables have given up their own.
        members = (member for batch in kept for member in frozen(self._cells, *batch))
        trees = [TreeData(each, round=number) for number, each in enumerate(members, 1)]
        ensemble = EnsembleData(
            kind="forest",
            link="identity",
            base=(),
            weight=target.training_weight,
            class_weights=target.class_weights,
            mean=None if target.class_weights else target.mean,
            loss="brier" if target.class_weights else "squared_error",
            judge="out_of_bag" if curve else None,
            curve=curve,
        )
        model = problem.model(trees, {"ensemble": "forest", "n_trees": len(trees)}, ensemble)
        targets = [problem.target_of(fold, self._parted) for fold in folds]
        measured = in_span_first(folds) if curve else list(range(1, len(folds)))
        if not measured:
            return Fitted(model)
        loss = curve[-1].held_out_loss if curve else None
        total = credits[measured].sum(axis=0).tolist()
        return Fitted(model, HeldOutPredictions(table, self._splitter, folds, targets, total, loss))

    def _is_full(self, n_nodes: int, n_grown: int, n_next: int) -> bool:
        """The trees so far foretell the size, so a forest that is too large is refused, or ends, early."""
        is_given = "n_trees" in self._options.given
        n_trees = self._n_trees if is_given else FEWEST_TREES
        self._check_nodes(max(n_nodes, int(0.9 * n_nodes * n_trees / n_grown)))
        foreseen = 1.05 * n_nodes * (n_grown + n_next + 1) / n_grown
        return not is_given and foreseen > self._options.sizes.max_nodes

    def _batches(self, n_trees: int) -> Iterator[tuple[int, int]]:
        """The first is small if there are many, so that it soon tells how large the trees are."""
        sizes, n_rows = self._options.sizes, self._problem.target.n_rows
        tree_rows = min(n_rows, math.ceil(n_rows * self._subsample) + sizes.evaluation_rows)
        width = max(self._limits.n_features, self._cells.n_features / 4, 4)
        by_nodes = max(sizes.max_nodes // (2 * tree_rows), FEWEST_TREES // 4)  # One batch must not overshoot.
        n_batches = math.ceil(
            n_trees / max(1, min(sizes.forest_batch_values // (tree_rows * width), by_nodes))
        )
        ends = {n_trees * batch // n_batches for batch in range(n_batches + 1)}
        return itertools.pairwise(sorted(ends | ({20} if n_trees > 200 else set())))

    def _sums(self) -> dict[str, str]:
        objective, n_classes = self._objective, self._values["n_classes"]
        own = [f"c{k}" for k in range(1, n_classes)] if n_classes else ["s", "fine", "q"]
        engine = self._problem.engine
        return {
            name: engine.render("forest/sum.sql", name=name, **self._values)
            for name in ["w", objective.rows.name, *own]
        }

    def _bootstrap(self, fold: Fold, n_trees: int, oob_rows: str) -> tuple[WorkTable, Sums]:
        """A row for each tree and each row that it drew or left out of its bag, and the sums at the roots.

        A tree that draws no row, as it may of very few, draws again.
        """
        engine, salts = self._problem.engine, self._salts.integers(1, 2**31, n_trees)
        values = self._values | {
            "pool_salt": int(self._salts.integers(1, 2**31)),
            "fold": fold,
            "oob_rows": oob_rows,
        }
        for _ in range(_ATTEMPTS):
            trees = engine.values("trees", _TREES, {"tree": np.arange(n_trees), "salt": salts})
            sql = engine.render(
                "forest/rows.sql", binned=self._binned.name, trees=trees, cells=self._cells, **values
            )
            rows = WorkTable(
                engine, engine.create("rows", sql), ["id", "node", "times", "y", "w", "all_cells"]
            )
            engine.drop(trees)
            found = engine.columns(engine.render("forest/roots.sql", rows=rows.name, sums=self._sums()))
            roots = {
                name: np.bincount(found["node"], found[name], n_trees).astype(np.int64)
                for name in self._sums()
            }
            if roots["w"].all():
                return rows, roots
            rows.release()
            salts = np.where(roots["w"], salts, self._salts.integers(1, 2**31, n_trees))
        raise SqlTreeError(f"subsample={self._subsample:g} leaves the trees without rows. Raise it.")

    def _answers(self, nodes: Nodes) -> Array:
        """For each node, the classes' probabilities, or the standardised target in one column."""
        objective, directions = self._objective, self._limits.directions
        if isinstance(objective, ClassImpurity) and directions is None:
            return np.column_stack(objective.shares(nodes.sums))
        values = objective.value(nodes.sums)
        if directions is not None:
            values = nodes.averaged(nodes.bounded(values, directions), nodes.sums["w"])
        return np.column_stack([1 - values, values] if self._values["n_classes"] == 2 else [values])

    def _credits(self, nodes: Nodes, answers: Array, held: tuple[Array, Array]) -> Array:
        weights, totals = map(nodes.summed_up, held)
        parents = np.where(nodes.kept_ancestors() == np.arange(len(nodes)), nodes.parent, -1)
        residuals = totals - weights[:, None] * answers[parents]
        return split_credits(parents, nodes.feature, answers, residuals, self._cells.n_features)

    def _figures(self, nodes: Nodes, answers: Array) -> dict[str, Array]:
        objective, target, weights = (
            self._objective,
            self._problem.target,
            self._objective.weight.of(nodes.sums),
        )
        figures = {
            "weight": weights,
            "rows": np.rint(objective.rows.of(nodes.sums)).astype(int),
            "impurity": objective.impurity(nodes.sums) * objective.gain_unit,
        }
        if not isinstance(objective, ClassImpurity):
            return figures | {
                "value": (target.mean + self._scale * answers[:, 0]).clip(target.low, target.high)
            }
        return figures | {
            "class_weights": np.column_stack(objective.classes(nodes.sums)) / objective.weight.unit,
            "probabilities": answers,
            "label": (answers >= answers.max(axis=1, keepdims=True) - TIE).argmax(axis=1),
        }


def _cumulative_chances(mean: float, with_replacement: bool) -> list[float]:
    """The chances that a row is drawn at most 0, 1, 2, ... times. With replacement, those are Poisson's."""
    if not with_replacement:
        return [1 - mean]
    return list(itertools.accumulate(math.exp(-mean) * mean**k / math.factorial(k) for k in range(8)))
