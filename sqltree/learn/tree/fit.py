"""From a data set to a model of one tree, or of one for each group: grow, prune, freeze and test."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from sqltree.errors import SqlTreeError
from sqltree.learn.exact.c45 import C45Rules
from sqltree.learn.exact.first_splits import FirstSplit
from sqltree.learn.exact.forced import check_made
from sqltree.learn.exact.grower import ExactGrower, GrowthSettings
from sqltree.learn.exact.nodes import TreeState
from sqltree.learn.exact.rules import Rules
from sqltree.learn.folds import Fold, Splitter
from sqltree.learn.matrix.table import make_matrix
from sqltree.learn.problem import Fitted, Problem
from sqltree.learn.prune.cost_complexity import Path
from sqltree.learn.prune.error import ErrorPruner, collapse
from sqltree.learn.prune.log import Log
from sqltree.learn.prune.raising import RaisingCounts
from sqltree.learn.prune.risks import risk_for
from sqltree.learn.prune.selection import AlphaSelector
from sqltree.learn.prune.validation import post_prune, post_prune_checked, survives_pre_pruning
from sqltree.learn.target import TrainingSet
from sqltree.learn.tree import plan
from sqltree.learn.tree.defaults import with_defaults
from sqltree.learn.tree.fold_trees import FoldTree, predict_held_out
from sqltree.learn.tree.freeze import Freezer
from sqltree.learn.tree.plan import TreePlan
from sqltree.model.smoothing import smoothed

MAX_BRANCHES = 10_000

Report = Callable[[str, int, float], None]
"""Takes what is being grown, the depth reached, and the share of the rows that are still being divided."""


class TreeLearner:
    """The trees of all folds and groups grow together, in the same statements."""

    def __init__(self, problem: Problem, first_splits: Sequence[FirstSplit], report: Report) -> None:
        engine, data, sets = problem.engine, problem.data, problem.target.sets
        options = with_defaults(problem.options, problem.target)
        self._problem, self._options, self._report = replace(problem, options=options), options, report
        _check_branches(problem)

        self._splitter: Splitter | None = None
        self._folds = {rows: [plan.ALL_ROWS] for rows in sets}
        self._parted = None
        if plan.holds_rows_out(options):
            self._splitter = splitter = problem.splitter()
            self._folds = {
                each: plan.tree_folds(splitter, each, data, problem.validation, options) for each in sets
            }
            is_stratified = any(
                rows.n_rows <= options.sizes.stratified_rows or not plan.uses_holdout(rows, options)
                for rows in sets
            )
            self._parted = splitter.relation(is_stratified)

        rules = C45Rules if options.algorithm == "c45" else Rules
        work_rows = sum(rows.n_rows * max(len(folds) - 1, 1) for rows, folds in self._folds.items())
        self._matrix = make_matrix(
            engine, data, self._parted, options, sets, work_rows=work_rows, sorts_all=rules.needs_values
        )
        # Only a lone tree of all rows, as they are, finds them at its root already.
        is_lone = not (data.by or self._matrix.has_held or options.class_weight is not None)
        self._risk = risk_for(options, bool(data.classes))
        self._log: Log = defaultdict(list)
        self._growth = GrowthSettings(
            rules=rules(self._matrix, options, problem.signs),
            risk=self._risk.of,
            first_splits=first_splits,
            new_slot=itertools.count(0 if is_lone else 1).__next__,
            keeps=partial(survives_pre_pruning, options=options, log=self._log)
            if options.prune == "pre"
            else None,
        )
        self._selectors: dict[TrainingSet, AlphaSelector] = {}
        self._fold_trees: list[FoldTree] = []

    def fit(self) -> Fitted:
        problem = self._problem
        whole, *groups = problem.target.sets
        if groups and whole.n_rows > self._options.sizes.separate_group_rows:
            trees = self._pruned_trees([whole]) | self._pruned_trees(groups)
        else:
            trees = self._pruned_trees([whole, *groups])
        check_made(trees[whole].root, self._growth.first_splits)
        problem.engine.drop(self._matrix.table)

        freezer = Freezer(self._matrix)
        frozen = [freezer.tree(tree.root, rows.group, self._log[tree]) for rows, tree in trees.items()]
        model = problem.model(frozen, self._recorded())
        if not self._splitter or not self._parted:
            return Fitted(smoothed(model))
        held_out = predict_held_out(problem, model, self._splitter, self._parted, freezer, self._fold_trees)
        return Fitted(smoothed(model), held_out)

    def _pruned_trees(self, sets: Sequence[TrainingSet]) -> dict[TrainingSet, TreeState]:
        """The tree of each set that has rows with weight. Those of its folds are pruned and kept too."""
        options = self._options
        plans = [self._new_plan(rows, fold) for rows in sets for fold in self._folds[rows]]
        self._grow(plans, "Growing")
        firsts = {each.rows: each for each in reversed(plans)}
        trees = {rows: firsts[rows].tree for rows in sets if firsts[rows].tree.root.stats.weight}
        grown = [each for each in plans if each.tree.root.stats.weight and each.rows in trees]

        smoothings = {each.tree: options.smoothing or 0.0 for each in grown}
        if options.prune == "post" and "validation" not in options.given:
            assert self._splitter
            has_classes, ratio = bool(self._problem.data.classes), self._splitter.dependence.effective_ratio
            for rows in trees:
                root, *halves = (each.tree.root for each in grown if each.rows is rows)
                post_prune_checked(root, halves, has_classes, ratio, options, self._log)
        elif options.prune == "post":
            for each in grown:
                post_prune(each.tree.root, options, self._log)
        elif options.ccp_alpha is not None:
            for tree in trees.values():
                path = Path(tree.root, self._risk)
                path.prune(options.ccp_alpha or -path.root_risk, self._log, None)  # At 0 nothing is cut.
        elif options.chooses_alpha:
            for rows in trees:
                self._selectors[rows].select()
            if options.validation is None:
                trees |= self._refitted([rows for rows in trees if firsts[rows].fold.validation])
            for each in grown:
                if each.tree is not trees[each.rows]:
                    smoothings[each.tree] = self._selectors[each.rows].prune_fold(each.tree)
            for rows, tree in trees.items():
                self._selectors[rows].prune(tree, self._log)
                smoothings[tree] = self._selectors[rows].smoothing
        self._fold_trees += [FoldTree(each, smoothings[each.tree]) for each in grown if each.fold.test]
        return trees

    def _new_plan(self, rows: TrainingSet, fold: Fold) -> TreePlan:
        return TreePlan(
            rows, fold, TreeState(self._growth.new_slot(), min_alpha=self._options.ccp_alpha or 0.0)
        )

    def _refitted(self, sets: Sequence[TrainingSet]) -> dict[TrainingSet, TreeState]:
        """The trees of all their rows, for sets whose alpha a holdout has chosen."""
        assert self._splitter
        plans = [self._new_plan(rows, Fold(self._splitter.all_parts)) for rows in sets]
        if plans:
            self._grow(plans, "Refitting on all rows", is_refit=True)
        return {each.rows: each.tree for each in plans}

    def _grow(self, plans: Sequence[TreePlan], stage: str, is_refit: bool = False) -> None:
        options, growth, matrix = self._options, self._growth, self._matrix
        splits_rows = options.missing == "fractional" and matrix.stats.weighted
        may_move = not (splits_rows or growth.rules.returns_to_root or options.prune == "error")
        start = plan.place_rows(matrix, self._problem.data, options, plans, may_move)
        self._check_rows(plans[0])

        reviewed: list[AlphaSelector] = []
        if is_refit:
            for each in plans:
                self._selectors[each.rows].limit_refit(each.tree)
        elif options.chooses_alpha:
            for rows, group in itertools.groupby(plans, lambda each: each.rows):
                own = list(group)
                if own[0].tree.root.stats.weight:
                    self._selectors[rows] = self._selector(rows, own)
                    reviewed.append(self._selectors[rows])

        def review(depth: int, growing: set[TreeState]) -> None:
            for selector in reviewed:
                if not growing.isdisjoint(selector.trees):
                    selector.review(depth)

        grower = ExactGrower(start, growth, [each.tree for each in plans])
        grower.grow(lambda depth, share: self._report(stage, depth, share), review)
        roots = [each.tree.root for each in plans if each.tree.root.stats.weight]
        if options.prune == "error" or options.algorithm == "c45":
            for root in roots:
                collapse(root, self._log)
        if options.prune == "error":
            self._report("Pruning", 0, 0.0)
            recounts = RaisingCounts(start, roots, options.missing == "fractional")
            ErrorPruner(recounts, options.confidence).prune(roots, self._log)
        start.release()

    def _check_rows(self, first: TreePlan) -> None:
        if first.rows.group is not None:
            return
        if not first.tree.root.stats.weight:
            raise SqlTreeError(
                "No row with weight is left to train on. Lower validation, or raise class_weight."
            )
        if self._options.validation is not None and not first.tree.root.held.weight:
            raise SqlTreeError("There is no validation row with weight. Give more rows, or raise validation.")

    def _selector(self, rows: TrainingSet, plans: Sequence[TreePlan]) -> AlphaSelector:
        assert self._splitter
        data, options = self._problem.data, self._options
        is_given = options.validation is not None
        return AlphaSelector(
            trees=[each.tree for each in plans],
            n_voters=1 if is_given else len(plans),
            options=options,
            risk=self._risk,
            n_classes=len(data.classes),
            effective_ratio=rows.effective_ratio(data.classes) * self._splitter.dependence.effective_ratio,
            is_large=plan.is_large(rows, data, options),
        )

    def _recorded(self) -> dict[str, Any]:
        """The options as JSON values, with what was chosen automatically for the tree of all rows."""
        options, (whole, *groups) = self._options, self._problem.target.sets
        recorded: dict[str, Any] = {
            "first_splits": [each.recorded for each in self._growth.first_splits] or None,
            "smoothing": options.smoothing or 0.0,
        }
        if options.chooses_alpha:
            n_folds = sum(bool(fold.validation) for fold in self._folds[whole])
            is_holdout = plan.uses_holdout(whole, options)
            judge = (
                "validation"
                if options.validation is not None
                else "holdout"
                if is_holdout
                else f"{n_folds} folds"
            )
            selector = self._selectors[whole]
            recorded |= {
                "pruning_alpha": selector.alpha,
                "pruning_judge": judge,
                "smoothing": selector.smoothing,
            }
            if groups and options.smoothing is None:
                recorded["group_smoothing"] = {
                    rows.group: self._selectors[rows].smoothing for rows in groups if rows in self._selectors
                }
        return recorded


def _check_branches(problem: Problem) -> None:
    for column, categories in zip(problem.data.features, problem.data.categories, strict=True):
        if problem.options.categorical_splits == "multiway" and len(categories) > MAX_BRANCHES:
            raise SqlTreeError(
                f"{column.name!r} has {len(categories):,} categories, and a multiway split can have "
                f"{MAX_BRANCHES:,}. If it is an id, exclude it; else use categorical_splits='binary'."
            )
