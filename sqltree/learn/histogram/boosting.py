"""Gradient boosting: each round adds, for each score, a tree that takes a Newton step against the loss."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sqltree.errors import SqlTreeError
from sqltree.learn.core.losses import loss_for
from sqltree.learn.folds import Fold, Splitter
from sqltree.learn.held_out.importance import in_span_first, split_credits
from sqltree.learn.histogram.boosting_rows import BoostingRows, Plan
from sqltree.learn.histogram.cells import Array
from sqltree.learn.histogram.defaults import boosting_defaults, tree_limits
from sqltree.learn.histogram.grower import Counting, HistogramGrower
from sqltree.learn.histogram.members import frozen
from sqltree.learn.histogram.nodes import Nodes
from sqltree.learn.histogram.objectives import Sums
from sqltree.learn.histogram.splitter import Limits, Minimum
from sqltree.learn.options import Options
from sqltree.learn.problem import Fitted, HeldOutPredictions, Problem
from sqltree.learn.target import Target
from sqltree.model import TreeData
from sqltree.model.ensemble import CurvePoint, EnsembleData

RoundReport = Callable[[int, int, float | None], None]
"""Takes the rounds that are done, the most that there can be, and the held-out loss if there is one."""

HOLDOUT_SHARE = 0.2
LEAST_PROGRESS = 1e-3
"""Within its patience, boosting must lower the held-out loss by this share of itself."""
LEAST_PROGRESS_OF_START = 3e-5
"""And by this share of the loss before the first round."""
LEAST_EVIDENCE = 2.0
"""It must also add this to the held-out rows' log likelihood, which asks more of a small table."""

_SAMPLE_STEP = 1.0
"""A large table's sample serves until the learning rates of its rounds add up to this."""
_MOST_SAMPLED_ROUNDS = 50
_CHANCE_CHI_SQUARED = 8.0
"""That of the best of some hundred cuts of noise."""
_LEAST_SHARE = 1e-15
_ADVICE = "Lower n_trees, max_depth or max_leaves."


@dataclass(frozen=True, slots=True)
class _Round:
    nodes: Nodes
    figures: dict[str, Array]
    """The fields of the kept model's nodes."""
    credits: Array


class BoostingLearner:
    def __init__(self, problem: Problem, report: RoundReport) -> None:
        self._as_asked, options = problem, boosting_defaults(problem)
        self._problem = problem = replace(problem, options=options)
        self._report, self._n_rounds = report, options.n_trees or 1
        n_classes = len(problem.data.classes)
        self._loss = loss_for(options.loss or "", n_classes)
        self._n_scores = n_classes if self._loss.link == "softmax" else 1
        if "n_trees" in options.given:
            options.sizes.check_nodes(self._n_rounds * self._n_scores, _ADVICE)

        self._splitter = problem.splitter()
        self._plan = _plan(problem, self._splitter, self._n_scores)
        ratio = self._splitter.dependence.effective_ratio
        self._rows = BoostingRows(problem, self._plan, self._loss, self._n_scores, ratio)
        self._limits = self._tree_limits()
        n_fits = len(self._plan.fits)
        self._grower = HistogramGrower(
            self._rows.cells,
            self._rows.objective,
            self._limits,
            options.seed,
            lambda n_nodes: options.sizes.check_nodes(n_nodes // n_fits, _ADVICE),
        )
        self._salts = np.random.default_rng([options.seed, 1])
        self._n_validated = 1.0

    @property
    def _options(self) -> Options:
        return self._problem.options

    @property
    def _rate(self) -> float:
        return self._options.learning_rate or 1.0

    def _tree_limits(self) -> Limits:
        problem, objective = self._problem, self._rows.objective
        flip = -1 if self._loss.link == "logistic" and problem.positive == 0 else 1
        limits = tree_limits(problem, objective, {f: flip * sign for f, sign in problem.signs.items()})
        leaf_rows = self._options.leaf_size.of(problem.target.n_rows)
        if "min_samples_leaf" not in self._options.given:  # Of a sample, these are rows that were drawn.
            limits = replace(limits, leaf=Minimum("n", leaf_rows))
        # Round after round, boosting would fit the noise of smaller categories.
        return replace(limits, category=Minimum("n", min(10, problem.target.n_rows // 200, leaf_rows)))

    def fit(self) -> Fitted:
        problem, rows, fits = self._problem, self._rows, self._plan.fits
        targets = [problem.target_of(fit, self._plan.parted) for fit in fits]
        bases = np.array([self._base(fit, target) for fit, target in zip(fits, targets, strict=True)])
        rows.start(bases.ravel())
        rounds, losses = self._boost()
        n_kept = self._best_round(losses) if losses else len(rounds)

        held_out = None
        losses = [self._unscaled(loss) for loss in losses]
        if losses:
            table = rows.predictions(is_last_best=n_kept == len(rounds))
            credits = np.sum([each.credits for each in rounds[:n_kept]], axis=0).tolist()
            held_out = HeldOutPredictions(table, self._splitter, fits, targets, credits, losses[n_kept])
        rows.release()
        trees = [
            TreeData(nodes, round=number, output=k)
            for number, each in enumerate(rounds[:n_kept], 1)
            for k, nodes in enumerate(frozen(rows.cells, each.nodes, range(self._n_scores), each.figures))
        ]
        ensemble = self._ensemble(bases[0], losses)
        return Fitted(
            self._problem.model(trees, {"ensemble": "boosted", "criterion": None}, ensemble), held_out
        )

    def _base(self, fit: Fold, target: Target) -> list[float]:
        """The best constant scores, on the templates' scale."""
        rows, link = self._rows, self._loss.link
        if self._loss.is_quantile:
            return [rows.quantile_of(fit)]
        if link == "identity":
            return [(target.mean - rows.centre) / rows.scale]
        if link == "exp":
            return [math.log(target.mean / rows.scale or _LEAST_SHARE)]
        logs = [math.log(max(weight / target.training_weight, _LEAST_SHARE)) for weight in target.reweighted]
        positive = self._problem.positive or 0
        return [logs[positive] - logs[1 - positive]] if link == "logistic" else logs

    def _boost(self) -> tuple[list[_Round], list[float]]:
        """The rounds, and the held-out loss before the first and after each.

        That loss is summed with the next round's leaves, so the last trees that are grown are not kept.
        """
        rows, options = self._rows, self._options
        has_held_out = any(fit.test for fit in self._plan.fits)
        rounds: list[_Round] = []
        losses: list[float] = []
        n_nodes = 0
        while len(rounds) < self._n_rounds:
            self._report(len(rounds), self._n_rounds, self._unscaled(losses[-1]) if losses else None)
            sample_rounds = math.ceil(min(_SAMPLE_STEP / self._rate, _MOST_SAMPLED_ROUNDS))
            if self._plan.sample_rows and len(rounds) % sample_rounds == 0:
                rows.resample(self._salt())
            counting = rows.take_gradients(self._salt())
            nodes = self._grower.grow(rows.router(), counting, rows.n_trees)
            if not rounds and options.early_stopping:
                self._choose_rate(nodes)
            held, renewing = rows.leaf_sums(len(nodes)) if has_held_out else ({}, {})
            if has_held_out:
                losses.append(self._mean_loss(held, nodes.tree))

            n_nodes += int(np.count_nonzero(nodes.tree[np.concatenate(nodes.levels())] < self._n_scores))
            if "n_trees" in options.given:
                # Without early stopping the size can be foreseen, and refused before the work is done.
                foreseen = n_nodes * self._n_rounds // (len(rounds) + 1) // 2
                options.sizes.check_nodes(
                    n_nodes if options.early_stopping else max(n_nodes, foreseen), _ADVICE
                )
            if self._has_stalled(losses) or (rounds and n_nodes > options.sizes.max_nodes):
                return rounds, losses
            was_best = len(losses) > 1 and self._best_round(losses) == len(rounds)
            rounds.append(self._step(nodes, counting, held, renewing, was_best))
        if has_held_out:
            losses.append(self._mean_loss(rows.leaf_sums(rows.n_trees)[0], np.arange(rows.n_trees)))
        return rounds, losses

    def _choose_rate(self, first: Nodes) -> None:
        """From constant scores, a tree's gain for each unit of weight is the share of variance explained."""
        is_own = (first.tree < self._n_scores) & (first.child >= 0)
        weight = first.sums[self._rows.objective.weight.name][: self._n_scores].sum()
        gain = first.gain[is_own].sum() * self._rows.objective.gain_unit * 2
        by_chance = _CHANCE_CHI_SQUARED * is_own.sum() / self._n_scores / self._problem.target.n_rows
        options = boosting_defaults(self._as_asked, gain / max(weight, 1) - by_chance)
        self._problem = replace(self._problem, options=options)

    def _salt(self) -> int:
        return int(self._salts.integers(1, 2**31))

    def _unscaled(self, loss: float) -> float:
        """A loss of the standardised target, in the target's own units."""
        return loss * self._rows.scale**self._loss.power * self._loss.factor

    def _mean_loss(self, held: Sums, trees: Array) -> float:
        """Over the fits that choose the number of rounds. A row has its weight once for each score."""
        is_validated = np.array([bool(fit.validation) for fit in self._plan.fits])[trees // self._n_scores]
        weight = held["w"][is_validated].sum() / self._n_scores
        if not weight:
            raise SqlTreeError("There is no validation row with weight. Give more rows, or raise validation.")
        self._n_validated = held["n"][is_validated].sum() / self._n_scores
        return float(held["loss"][is_validated].sum() / weight)

    def _best_round(self, losses: Sequence[float]) -> int:
        """In a larger regression, the last that is as good as the best: late rounds mend small slices."""
        if not self._options.early_stopping:
            return len(losses) - 1
        problem = self._problem
        if problem.data.classes or problem.target.n_rows <= self._options.sizes.boosting_fold_rows:
            return 1 + int(np.argmin(losses[1:]))
        is_as_good = np.array(losses[1:]) <= min(losses[1:]) + LEAST_PROGRESS * _progress_scale(losses)
        return 1 + int(np.flatnonzero(is_as_good)[-1])

    def _has_stalled(self, losses: Sequence[float]) -> bool:
        patience = self._options.early_stopping
        if not patience or len(losses) <= patience:
            return False
        before, lately = min(losses[:-patience]), min(losses[-patience:])
        # Outliers keep their quantile loss, so there progress is measured against what has been gained.
        if self._loss.is_quantile:
            return before - lately <= 2 * LEAST_PROGRESS * _progress_scale(losses[:-patience])
        # A number's errors are taken to be normal, with the variance that is left.
        evidence = LEAST_EVIDENCE / self._n_validated * (1 if self._problem.data.classes else 2 * before)
        return before - lately <= max(LEAST_PROGRESS * before, LEAST_PROGRESS_OF_START * losses[0], evidence)

    def _step(self, nodes: Nodes, counting: Counting, held: Sums, renewing: Sums, was_best: bool) -> _Round:
        rows, objective = self._rows, self._rows.objective
        quantiles = rows.leaf_quantiles(nodes, counting) if self._loss.is_quantile else (None, None)
        sums, steps, renewed = nodes.sums, self._steps(nodes, nodes.sums, quantiles[0]), None
        if self._plan.renews:
            sums = {name: nodes.summed_up(column) for name, column in renewing.items()}
            renewed = self._steps(nodes, sums, quantiles[1])
            nodes.n_missing *= sums["n"] / np.maximum(nodes.sums["n"], 1)
        rows.step(nodes, steps, renewed, was_best)

        weights = np.maximum(nodes.sums[objective.weight.name], 1)
        removed = nodes.summed_up(
            np.where((nodes.child >= 0) & (nodes.kept_ancestors() == np.arange(len(nodes))), nodes.gain, 0.0)
        )
        figures = {
            "value": (steps if renewed is None else renewed)
            * (rows.scale if self._loss.link == "identity" else 1),
            "impurity": removed / weights * objective.gain_unit,
            "weight": objective.weight.of(sums),
            "rows": np.rint(objective.rows.of(sums)).astype(int),
        }
        return _Round(nodes, figures, self._credits(nodes, steps, held))

    def _steps(self, nodes: Nodes, sums: Sums, quantiles: Array | None) -> Array:
        objective, directions = self._rows.objective, self._limits.directions
        weights = sums[objective.weight.name]
        steps = objective.value(sums) if quantiles is None else nodes.averaged(quantiles, weights)
        if directions is not None:
            steps = nodes.bounded(steps, directions)
        steps = steps.clip(-self._loss.max_step, self._loss.max_step) * self._rate
        return nodes.averaged(steps, weights) + 0.0

    def _credits(self, nodes: Nodes, steps: Array, held: Sums) -> Array:
        n_features = self._rows.cells.n_features
        if not held:
            return np.zeros(n_features)
        tested = [number for number, fit in enumerate(self._plan.fits) if fit.test]
        measured = [tested[each] for each in in_span_first([self._plan.fits[number] for number in tested])]
        is_measured = np.isin(nodes.tree // self._n_scores, measured)
        parents = np.where(is_measured & (nodes.kept_ancestors() == np.arange(len(nodes))), nodes.parent, -1)
        residuals = -nodes.summed_up(held["g"])
        return split_credits(parents, nodes.feature, steps[:, None], residuals[:, None], n_features)

    def _ensemble(self, base: Array, losses: Sequence[float]) -> EnsembleData:
        rows, target, link = self._rows, self._problem.target, self._loss.link
        if link == "identity":
            base = rows.centre + rows.scale * base
        elif link == "exp":
            base = base + math.log(rows.scale)
        n_validated = sum(bool(fit.validation) for fit in self._plan.fits)
        is_given = self._options.validation is not None
        return EnsembleData(
            kind="boosted",
            link=link,
            base=tuple(base.tolist()),
            weight=target.training_weight,
            class_weights=target.class_weights,
            mean=None if target.class_weights else target.mean,
            loss=self._options.loss or "",
            judge=None
            if not losses
            else "validation"
            if is_given
            else "folds"
            if n_validated > 1
            else "holdout",
            curve=tuple(CurvePoint(*point) for point in enumerate(losses)),
        )


def _progress_scale(losses: Sequence[float]) -> float:
    """What progress is a share of: the least loss or, if that is less, what boosting has gained."""
    return max(min(*losses, losses[0] - min(losses)), 0.0)


def _plan(problem: Problem, splitter: Splitter, n_scores: int) -> Plan:
    """Which fits are boosted. The first, or its renewal, is the model that is kept."""
    options, sizes, n_rows = problem.options, problem.options.sizes, problem.target.n_rows
    sample_rows: int | None = max(sizes.boosting_sample * 2 // max(n_scores, 2), sizes.boosting_sample // 10)
    is_large = n_rows > sizes.sampled_rows or n_rows * n_scores > 2 * sizes.sampled_rows
    if options.subsample or not is_large or n_rows < 2 * (sample_rows or 0):
        sample_rows = None
    parted = splitter.relation(is_stratified=n_rows <= sizes.stratified_rows)
    everything = Fold(splitter.all_parts)

    if options.validation is not None:
        return Plan(parted, [splitter.given()], False, sample_rows)
    if not options.early_stopping:
        return Plan(parted, [everything], False, sample_rows)
    if n_rows <= sizes.boosting_fold_rows:
        return Plan(parted, [everything, *splitter.k_fold(3)], False, sample_rows)
    share = min(HOLDOUT_SHARE / 2, sizes.evaluation_rows / n_rows) if is_large else HOLDOUT_SHARE
    if splitter.dependence.timeline:  # The latest rows must have a say in the splits.
        return Plan(parted, [everything, *splitter.holdout(HOLDOUT_SHARE)], False, sample_rows)
    return Plan(parted, splitter.holdout(share), not is_large, sample_rows)
