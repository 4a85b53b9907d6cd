"""From a data set to a model: prepare, grow, prune and freeze."""

import gc
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from datetime import UTC, datetime
from typing import Any

from sqltree.engines.base import Engine
from sqltree.errors import SqlTreeError
from sqltree.learn import plan
from sqltree.learn.criteria import CRITERIA
from sqltree.learn.exact.c45 import C45Rules
from sqltree.learn.exact.forced import check_made
from sqltree.learn.exact.grower import Grower, Growth
from sqltree.learn.exact.nodes import TreeState
from sqltree.learn.exact.rules import Rules
from sqltree.learn.first_splits import FirstSplit
from sqltree.learn.freeze import Freezer
from sqltree.learn.matrix.census import Fit, check_validation, class_factors, evenness, take_census
from sqltree.learn.matrix.table import make_matrix
from sqltree.learn.monotonic import directions, recorded_class, recorded_monotonic
from sqltree.learn.options import Options, with_risk
from sqltree.learn.plan import TreePlan
from sqltree.learn.prune.cost_complexity import Path
from sqltree.learn.prune.error import ErrorPruner, collapse
from sqltree.learn.prune.raising import Recounts
from sqltree.learn.prune.risks import risk_for
from sqltree.learn.prune.strength import StrengthChooser
from sqltree.learn.prune.validation import post_prune
from sqltree.model import Model
from sqltree.model.dataset import Dataset
from sqltree.model.smoothing import smoothed

MAX_BRANCHES = 10_000

APART_ROWS = 500_000
"""Beyond this many rows the groups' trees are grown after that of all rows, so that each row is in one."""

_ALLOCATIONS = 50_000

Report = Callable[[str, int, float], None]
"""Takes what is being grown, the depth reached, and the share of the rows that are still being divided."""


def fit_model(
    engine: Engine,
    data: Dataset,
    validation: Dataset | None,
    options: Options,
    first_splits: Sequence[FirstSplit],
    positive: int | None,
    report: Report,
) -> Model:
    signs = directions(options.monotonic, data, positive)
    _check_branches(data, options)
    data, validation = with_weight(engine, data), validation and with_weight(engine, validation)
    allowed = CRITERIA[options.criterion].least_target
    check_validation(engine, validation, f"criterion={options.criterion!r}", allowed)
    options = replace(options, monotonic=recorded_monotonic(signs, data, positive))
    with _collecting_seldom():
        model = _Fitter(engine, data, validation, options, first_splits, signs, report).model()
    return smoothed(replace(model, options={**model.options, **recorded_class(signs, data, positive)}))


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """Nodes last as long as the fit, so at its usual pace Python would search them for garbage in vain."""
    usual = gc.get_threshold()
    if not 0 < usual[0] < _ALLOCATIONS:
        yield
        return
    gc.set_threshold(_ALLOCATIONS, *usual[1:])
    try:
        yield
    finally:
        gc.set_threshold(*usual)


class _Fitter:
    def __init__(
        self,
        engine: Engine,
        data: Dataset,
        validation: Dataset | None,
        options: Options,
        first_splits: Sequence[FirstSplit],
        signs: Mapping[int, int],
        report: Report,
    ) -> None:
        self._first_splits = first_splits
        self._fits = take_census(engine, data, options)
        options = with_risk(options, [total.weight for total in self._fits[0].class_totals])
        self._data, self._options, self._report = data, options, report
        self._held_parts = {}
        for fit in self._fits:
            fit.n_parts, self._held_parts[fit] = plan.held_parts(fit, data, options)
            fit.has_holdout = None not in self._held_parts[fit]

        rules = C45Rules if options.algorithm == "c45" else Rules
        work_rows = sum(fit.n_rows * max(len(parts) - 1, 1) for fit, parts in self._held_parts.items())
        self._matrix = make_matrix(
            engine, data, validation, options, self._fits, work_rows=work_rows, sorts_all=rules.needs_values
        )
        # Only a lone tree of all rows, as they are, finds them at its root already.
        is_lone = not (data.by or self._matrix.has_held or options.class_weight is not None)
        slots = itertools.count(0 if is_lone else 1)
        risk = risk_for(options, bool(data.classes))
        self._growth = Growth(
            rules(self._matrix, options, signs), risk, self._first_splits, defaultdict(list), slots.__next__
        )
        self._choosers: dict[Fit, StrengthChooser] = {}

    def model(self) -> Model:
        data, whole = self._data, self._fits[0]
        trees = self._trees(self._fits if whole.n_rows <= APART_ROWS else [whole])
        if whole.n_rows > APART_ROWS and self._fits[1:]:
            trees |= self._trees(self._fits[1:])
        check_made(trees[whole].root, self._first_splits)
        self._matrix.engine.drop(self._matrix.table)
        freezer, log = Freezer(self._matrix), self._growth.log
        return Model(
            target=data.target,
            task=data.task,
            classes=data.classes,
            features=data.features,
            trees=tuple(freezer.tree(tree.root, fit.group, log[tree]) for fit, tree in trees.items()),
            options=self._recorded(),
            source=data.source,
            report=data.report,
            trained_at=datetime.now(UTC),
            by=data.by,
        )

    def _trees(self, fits: Sequence[Fit]) -> dict[Fit, TreeState]:
        """The pruned tree of each fit that has rows with weight."""
        options, growth = self._options, self._growth
        plans = [
            TreePlan(fit, TreeState(growth.new_slot()), part)
            for fit in fits
            for part in self._held_parts[fit]
        ]
        self._grow(plans, "Growing")
        firsts = {each.fit: each for each in reversed(plans)}
        trees = {fit: firsts[fit].tree for fit in fits if firsts[fit].tree.root.stats.weight}
        if options.prune == "post":
            for tree in trees.values():
                post_prune(tree.root, options, growth.log)
        elif options.ccp_alpha is not None:
            for tree in trees.values():
                path = Path(tree.root, growth.risk)
                path.prune(options.ccp_alpha or -path.root_risk, growth.log, None)  # At 0 nothing is cut.
        elif options.chooses_strength:
            for fit in trees:
                self._choosers[fit].choose()
            if options.validation is None:
                trees |= self._refitted([fit for fit in trees if firsts[fit].held_part is not None])
            for fit, tree in trees.items():
                self._choosers[fit].prune(tree, growth.log)
        return trees

    def _refitted(self, fits: Sequence[Fit]) -> dict[Fit, TreeState]:
        """The trees of all their rows, for fits whose strength a holdout has chosen."""
        plans = [TreePlan(fit, TreeState(self._growth.new_slot())) for fit in fits]
        for each in plans if self._options.ranks else ():
            each.tree.max_depth = self._choosers[each.fit].depth
        if plans:
            self._grow(plans, "Refitting on all rows", is_refit=True)
        return {each.fit: each.tree for each in plans}

    def _grow(self, plans: Sequence[TreePlan], stage: str, is_refit: bool = False) -> None:
        options, growth, matrix = self._options, self._growth, self._matrix
        splits_rows = options.missing == "fractional" and matrix.stats.weighted
        may_move = not (splits_rows or growth.rules.returns_to_root or options.prune == "error")
        start = plan.place_rows(matrix, self._data, options, plans, may_move)
        self._check_rows(plans[0])
        by_fit: dict[Fit, list[TreeState]] = defaultdict(list)
        for each in plans:
            by_fit[each.fit].append(each.tree)
            each.tree.floor = options.ccp_alpha or 0.0
        for fit, trees in by_fit.items() if options.chooses_strength else ():
            if is_refit:
                self._choosers[fit].set_floor(trees[0])
            elif trees[0].root.stats.weight:
                self._choosers[fit] = self._chooser(fit, trees)

        def review(depth: int, growing: set[TreeState]) -> None:
            for fit, trees in () if is_refit else by_fit.items():
                if fit in self._choosers and not growing.isdisjoint(trees):
                    self._choosers[fit].review(depth)

        grower = Grower(start, growth, [each.tree for each in plans])
        grower.grow(lambda depth, share: self._report(stage, depth, share), review)
        roots = [each.tree.root for each in plans if each.tree.root.stats.weight]
        for root in roots:
            (collapse if options.prune == "error" else growth.rules.tidy)(root, growth.log)
        if options.prune == "error":
            self._report("Pruning", 0, 0.0)
            recounts = Recounts(start, roots, options.missing == "fractional")
            ErrorPruner(recounts, options.confidence).prune(roots, growth.log)
        start.release()

    def _check_rows(self, first: TreePlan) -> None:
        if first.fit is not self._fits[0]:
            return
        if not first.tree.root.stats.weight:
            raise SqlTreeError(
                "No row with weight is left to train on. Lower validation, or raise class_weight."
            )
        if self._options.validation and not first.tree.root.held.weight:
            raise SqlTreeError("There is no validation row with weight. Give more rows, or raise validation.")

    def _chooser(self, fit: Fit, trees: Sequence[TreeState]) -> StrengthChooser:
        data, options = self._data, self._options
        efficiency = (
            evenness(data, options, fit) * self._matrix.repeats[fit].independence if options.ranks else 1.0
        )
        is_large = plan.is_large(fit, data, options)
        return StrengthChooser(trees, options, self._growth.risk, len(data.classes), efficiency, is_large)

    def _recorded(self) -> dict[str, Any]:
        """The options as JSON values, with what was chosen automatically for the tree of all rows."""
        data, options, (whole, *groups) = self._data, self._options, self._fits
        recorded = asdict(replace(options, first_splits=None)) | {
            "weight": data.weight,
            "by": data.by and data.by.name,
        }
        del recorded["is_criterion_free"]
        recorded["first_splits"] = [each.recorded for each in self._first_splits] or None
        recorded["smoothing"] = options.smoothing or 0.0
        if options.class_weight is not None:
            recorded["class_factors"] = factors = class_factors(data, options, whole)
            if not isinstance(options.class_weight, str):
                recorded["class_weight"] = dict(zip(data.classes, factors, strict=True))
            elif data.by:
                recorded["group_class_factors"] = {
                    fit.group: class_factors(data, options, fit) for fit in groups
                }
        if options.chooses_strength:
            n_folds = len(self._held_parts[whole]) - 1
            recorded["pruning_alpha"] = self._choosers[whole].alpha
            recorded["pruning_judge"] = (
                "validation" if options.validation else f"{n_folds} folds" if n_folds else "holdout"
            )
            recorded["smoothing"] = self._choosers[whole].smoothing
            if data.by and options.smoothing is None:
                recorded["group_smoothing"] = {
                    f.group: self._choosers[f].smoothing for f in groups if f in self._choosers
                }
        return recorded


def with_weight(engine: Engine, data: Dataset) -> Dataset:
    """A row of weight 0 is as good as absent."""
    if not data.weighted:
        return data
    return replace(data, relation=engine.render("prepare/subset.sql", relation=data.relation, fold=None))


def _check_branches(data: Dataset, options: Options) -> None:
    for column, categories in zip(data.features, data.categories, strict=True):
        if options.categorical_splits == "multiway" and len(categories) > MAX_BRANCHES:
            raise SqlTreeError(
                f"{column.name!r} has {len(categories):,} categories, and a multiway split can have "
                f"{MAX_BRANCHES:,}. If it is an id, exclude it; else use categorical_splits='binary'."
            )
