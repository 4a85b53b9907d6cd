"""A random forest: trees on random draws of the rows, each node offered a random few of the features."""

import itertools
import math
from collections.abc import Callable

import numpy as np

from sqltree.errors import SqlTreeError
from sqltree.learn.criteria import CRITERIA
from sqltree.learn.ensemble.grower import Grower, uploaded
from sqltree.learn.ensemble.members import frozen
from sqltree.learn.ensemble.nodes import Nodes
from sqltree.learn.ensemble.objectives import Array, Impurity, Sums
from sqltree.learn.ensemble.out_of_bag import OutOfBag
from sqltree.learn.ensemble.rows import POOL_ROWS, Rows
from sqltree.learn.ensemble.settings import Settings
from sqltree.learn.ensemble.target import Target
from sqltree.model import TIE, TreeData
from sqltree.model.ensemble import EnsembleData

_BATCH_NUMBERS = 6_000_000
"""Trees grow together while their draws hold no more numbers than this."""

_JUDGED_ROWS = 50_000
"""Of a larger table, a sample of this size gives the out-of-bag score."""

_ATTEMPTS = 100


class Forest:
    def __init__(self, rows: Rows, target: Target, settings: Settings) -> None:
        self._rows, self._target, self._settings = rows, target, settings
        n_classes, scale = len(target.class_weights), target.deviation or 1.0
        criterion = CRITERIA[settings.tree.criterion]
        self._objective = Impurity(
            rows.row, rows.has_weights, scale**2, criterion, n_classes, target.mean, scale
        )
        limits = settings.limits(rows, self._objective)
        self._grower = Grower(rows, self._objective, limits, settings.tree.seed, is_forest=True)
        self._salts = np.random.default_rng([settings.tree.seed, 1])
        share = settings.subsample or 1.0
        # Trees that grow together draw from one sample, which must be large enough for them to differ.
        self._pool_share = min(1.0, max(POOL_ROWS / target.n_rows, 2 * share))
        self._levels = _levels(share / self._pool_share, settings.bootstrap)
        self._judged = min(1.0, _JUDGED_ROWS / target.n_rows)

    def grow(self, report: Callable[[int, float | None], None]) -> tuple[list[TreeData], EnsembleData]:
        rows, target, n_trees = self._rows, self._target, self._settings.n_trees
        numbers = target.n_rows * self._pool_share * (len(self._objective.sums) + 1)
        n_batches = math.ceil(n_trees / max(1, _BATCH_NUMBERS // numbers))
        ends = [n_trees * batch // n_batches for batch in range(n_batches + 1)]
        out_of_bag, batches, pool = OutOfBag(rows.engine, self._objective, n_trees), [], ""
        for start, end in itertools.pairwise(ends):
            report(start, None)
            if not pool or self._pool_share < 1:
                rows.engine.drop(pool)
                pool = rows.pool(
                    rows.taken(self._pool_share, int(self._salts.integers(1, 2**31)), self._judged)
                )
            nodes, draws = self._grower.grow(pool, *self._drawn(pool, end - start))
            answers = self._answers(nodes)
            out_of_bag.add(pool, draws, start + nodes.tree + 1, answers[nodes.leaves_above()])
            rows.engine.drop(draws)
            batches.append((nodes, end - start, self._figures(nodes, answers)))
        rows.engine.drop(pool, rows.table)
        curve, held_out = out_of_bag.figures()
        # Objects take far more memory than arrays, so they wait until the table has given up its own.
        members = (member for batch in batches for member in frozen(rows, *batch))
        trees = [TreeData(each, round=number) for number, each in enumerate(members, 1)]
        return trees, EnsembleData(
            kind="forest",
            link="identity",
            base=(),
            weight=target.weight,
            class_weights=target.class_weights,
            mean=None if target.class_weights else target.mean,
            loss="brier" if target.class_weights else "squared_error",
            judge="out_of_bag" if held_out else None,
            curve=curve,
            held_out=held_out,
        )

    def _drawn(self, pool: str, n_trees: int) -> tuple[str, Sums]:
        """A tree that draws no row, as it may of very few, draws again."""
        engine, salts = self._rows.engine, self._salts.integers(1, 2**31, n_trees)
        values = {"objective": self._objective, "sums": self._objective.sums, "levels": self._levels}
        for _ in range(_ATTEMPTS):
            with uploaded(engine, "trees", {"node": np.arange(n_trees), "salt": salts}) as trees:
                sql = engine.render(
                    "ensemble/bags.sql", pool=pool, trees=trees, judged=self._judged, **values
                )
                draws = engine.create("draws", sql)
            roots = self._grower.roots(draws, n_trees)
            if roots["w"].all():
                return draws, roots
            engine.drop(draws)
            salts = np.where(roots["w"], salts, self._salts.integers(1, 2**31, n_trees))
        raise SqlTreeError(f"subsample={self._settings.subsample:g} leaves the trees without rows. Raise it.")

    def _answers(self, nodes: Nodes) -> Array:
        """For each node, the classes' probabilities, or the scaled target in one column."""
        objective, directions = self._objective, self._settings.directions
        if objective.n_classes and not directions:
            return objective.classes(nodes.sums) / nodes.sums["w"][:, None]
        values = objective.values(nodes.sums)
        if directions:
            values = nodes.averaged(nodes.bounded(values, np.array(directions)))
        return np.column_stack([1 - values, values] if objective.n_classes == 2 else [values])

    def _figures(self, nodes: Nodes, answers: Array) -> dict[str, Array]:
        objective, target = self._objective, self._target
        figures = {"impurity": objective.impurities(nodes.sums) * objective.gain_unit}
        if not objective.n_classes:
            values = objective.centre + objective.scale * answers[:, 0]
            return figures | {"value": values.clip(target.low, target.high)}
        return figures | {
            "class_weights": objective.classes(nodes.sums) / self._rows.unit,
            "probabilities": answers,
            "label": (answers >= answers.max(axis=1, keepdims=True) - TIE).argmax(axis=1),
        }


def _levels(mean: float, with_replacement: bool) -> list[float]:
    """The chances that a row is drawn at most 0, 1, 2, ... times. With replacement, those are Poisson's."""
    if not with_replacement:
        return [1 - mean]
    return list(itertools.accumulate(math.exp(-mean) * mean**k / math.factorial(k) for k in range(8)))
