"""Gradient boosting: each round adds, for each score, a tree that steps against the slope of the loss."""

import math
from collections.abc import Callable, Sequence
from types import SimpleNamespace

import numpy as np

from sqltree.errors import SqlTreeError
from sqltree.learn.ensemble.grower import Grower, uploaded
from sqltree.learn.ensemble.losses import Loss
from sqltree.learn.ensemble.members import frozen
from sqltree.learn.ensemble.nodes import Nodes
from sqltree.learn.ensemble.objectives import Array, Newton
from sqltree.learn.ensemble.rows import POOL_ROWS, Rows
from sqltree.learn.ensemble.scores import LEAST_CHANCE, Scores
from sqltree.learn.ensemble.settings import Settings
from sqltree.learn.ensemble.target import Target
from sqltree.model import TreeData
from sqltree.model.ensemble import CurvePoint, EnsembleData

_CATEGORY_L2 = 10
"""In rows of mean weight: what keeps a small category from the ends of the order."""

_SAMPLE_RATE = 1.0
"""A large table's sample serves until the learning rates of its rounds add up to this."""

_MOST_SAMPLED = 50
"""Or for so many rounds, since all their trees are then added in one expression."""

_PROGRESS = 2e-3, 1e-4
"""A run of rounds must gain both these shares of the held-out loss: as it is, and as it began."""


class Boosting:
    def __init__(
        self, rows: Rows, target: Target, settings: Settings, loss: Loss, parts: Sequence[int]
    ) -> None:
        """The model is the first fit. `parts` says what each fit holds out."""
        self._rows, self._target, self._settings, self._loss = rows, target, settings, loss
        self._engine, self._n_fits, self._scale = rows.engine, len(parts), loss.scale(target)
        self._quantile = settings.quantile or 0.5
        self._is_sampled = settings.samples_table
        self._starts = self._first_quantile(parts[0]) if loss.takes_quantile else loss.start(target)
        # Slopes are in units of `scale`. So are curvatures, or else the steps are.
        curvature_unit = rows.unit / (self._scale if loss.has_curvature else 1)
        self._step_unit = 1 if loss.has_curvature else self._scale
        self._objective = Newton(
            row=rows.row,
            has_counts=rows.has_weights,
            gain_unit=self._scale**loss.power * loss.power,
            has_curvature=loss.has_curvature,
            l2=max(settings.l2 * curvature_unit, 1.0),
            category_l2=_CATEGORY_L2 * target.weight / target.n_rows * rows.unit,
        )
        self._grower = Grower(
            rows, self._objective, settings.limits(rows, self._objective), settings.tree.seed, False
        )
        is_written = self._engine.can_update and settings.writes_trees(self._engine.tuning.rows_a_leaf)
        self._scores = Scores(
            rows, parts, self._starts, is_written, loss=loss, scale=self._scale, quantile=self._quantile
        )
        self._salts = np.random.default_rng([settings.tree.seed, 1])

    def grow(self, report: Callable[[int, float | None], None]) -> tuple[list[TreeData], EnsembleData]:
        settings, scores = self._settings, self._scores
        rounds: list[tuple[Nodes, Array]] = []
        judged: list[SimpleNamespace] = []
        n_sampled = min(math.ceil(_SAMPLE_RATE / settings.learning_rate), _MOST_SAMPLED)
        if not self._is_sampled:
            scores.take_all()
        while True:
            is_last = len(rounds) == settings.n_trees
            if self._is_sampled and not len(rounds) % n_sampled and not is_last:
                size = settings.pool_rows(scores.n_scores)
                scores.take_sample(size, size / self._target.n_rows, self._salt())
            standing = scores.standing()
            if self._rows.has_held:
                if not standing.held.weight:
                    raise SqlTreeError(
                        "There is no validation row with weight. Give more rows, or raise validation."
                    )
                judged.append(standing.held)
            losses = [self._mean_loss(each) for each in judged]
            report(len(rounds), losses[-1] if losses else None)
            if is_last or _has_stalled(losses, settings.patience, self._loss.takes_quantile):
                break
            rounds.append(self._round(standing.pulls))
        scores.release()
        n_kept = 1 + int(np.argmin(losses[1:])) if settings.patience and losses else len(rounds)
        trees = [tree for at, each in enumerate(rounds[:n_kept], 1) for tree in self._members(at, *each)]
        return trees, self._described(losses, judged[n_kept] if judged else None)

    def _salt(self) -> int:
        return int(self._salts.integers(1, 2**31))

    def _round(self, pulls: Array) -> tuple[Nodes, Array]:
        """The trees of all fits, and each node's step."""
        settings, scores, n_rows = self._settings, self._scores, self._target.n_rows
        fits, outputs = np.divmod(np.arange(len(pulls)), scores.n_scores)
        size = settings.tree_rows(scores.n_scores)
        if settings.subsample or size >= n_rows:
            floor, rates = settings.subsample or 1.0, np.zeros(len(pulls))
        else:
            n_pooled = settings.pool_rows(scores.n_scores) if self._is_sampled else n_rows
            floor, rates = LEAST_CHANCE * size / n_pooled, size / np.maximum(pulls, 1.0)
        trees = {"node": np.arange(len(pulls)), "fit": fits, "k": outputs, "rate": rates}
        with uploaded(self._engine, "trees", trees) as table:
            values = {
                "objective": self._objective,
                "sums": self._objective.sums,
                "trees": table,
                "floor": floor,
                "is_written": scores.is_written,
            }
            query = scores.slopes().given(salt=self._salt(), is_reweighted=not settings.subsample)
            draws = self._engine.create("draws", query.then("draws", "ensemble/gradients.sql", **values))
        to_ends = self._loss.takes_quantile or not scores.is_written
        nodes, draws = self._grower.grow(scores.pool, draws, self._grower.roots(draws, len(pulls)), to_ends)
        steps = self._steps(nodes, draws)
        scores.step(nodes, draws, steps, self._is_sampled)
        self._engine.drop(draws)
        return nodes, steps

    def _steps(self, nodes: Nodes, draws: str) -> Array:
        loss, directions = self._loss, self._settings.directions
        steps = self._objective.values(nodes.sums)
        if loss.takes_quantile:
            steps = nodes.averaged(self._quantiles(nodes, draws) / self._step_unit)
        if directions:
            steps = nodes.bounded(steps, np.array(directions))
        steps = steps.clip(-loss.longest_step, loss.longest_step) * self._step_unit
        return nodes.averaged(steps * self._settings.learning_rate) + 0.0

    def _quantiles(self, nodes: Nodes, draws: str) -> Array:
        leaves = {"node": np.arange(len(nodes)), "fit": nodes.tree, "leaf": nodes.leaves_above()}
        with uploaded(self._engine, "leaves", leaves) as table:
            query = self._engine.steps(
                scores=self._scores.table, draws=draws, leaves=table, quantile=self._quantile
            )
            query = query.then("residuals", "ensemble/residuals.sql").then(
                "steps", "ensemble/quantile_steps.sql"
            )
            found = self._engine.columns(query)
        steps = np.zeros(len(nodes))
        steps[found["leaf"]] = found["step"]
        return steps

    def _first_quantile(self, held_part: int) -> tuple[float, ...]:
        """Of a large table, that of a sample."""
        query = self._rows.taken(min(1.0, POOL_ROWS / self._target.n_rows), salt=1)
        query = query.then("residuals", "ensemble/first_residuals.sql", held_part=held_part)
        found = self._engine.records(
            query.then("steps", "ensemble/quantile_steps.sql", quantile=self._quantile)
        )
        return (found[0].step if found else self._target.mean,)

    def _members(self, number: int, nodes: Nodes, steps: Array) -> list[TreeData]:
        removed = np.where(nodes.child >= 0, nodes.gain, 0.0)
        for level in reversed(nodes.levels()[1:]):
            np.add.at(removed, nodes.parent[level], removed[level])
        impurity = removed / np.maximum(nodes.sums["w"], 1) * self._objective.gain_unit
        members = frozen(self._rows, nodes, len(self._starts), {"value": steps, "impurity": impurity})
        return [TreeData(each, round=number, output=k) for k, each in enumerate(members)]

    def _mean_loss(self, held: SimpleNamespace) -> float:
        return float(held.loss / held.weight * self._scale**self._loss.power * self._loss.factor)

    def _described(self, losses: Sequence[float], held: SimpleNamespace | None) -> EnsembleData:
        target, figures = self._target, None
        if held:
            figure = held.figure / held.weight
            figures = {"n_rows": held.n_rows, "loss": self._mean_loss(held)}
            figures |= {"accuracy": figure} if target.class_weights else {"rmse": self._scale * figure**0.5}
        return EnsembleData(
            kind="boosted",
            link=self._loss.link,
            base=tuple(self._starts),
            weight=target.weight,
            class_weights=target.class_weights,
            mean=None if target.class_weights else target.mean,
            loss=self._settings.loss,
            judge=None
            if not held
            else "validation"
            if self._settings.tree.validation
            else "folds"
            if self._n_fits > 2
            else "holdout",
            curve=tuple(CurvePoint(*point) for point in enumerate(losses)),
            held_out=figures,
        )


def _has_stalled(losses: Sequence[float], patience: int | None, is_robust: bool) -> bool:
    if not patience or len(losses) <= patience:
        return False
    before, lately = min(losses[:-patience]), min(losses[-patience:])
    if is_robust:  # The loss of outliers stays whatever is learnt, so the measure is what has been gained.
        return before - lately <= _PROGRESS[0] * min(before, losses[0] - before)
    return before - lately <= max(_PROGRESS[0] * before, _PROGRESS[1] * losses[0])
