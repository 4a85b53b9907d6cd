"""Scores each fold's test rows with that fold's pruned tree, by the same SQL as any model is scored with."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sqltree.learn.folds import Splitter
from sqltree.learn.held_out.importance import in_span_first, split_credits
from sqltree.learn.held_out.intervals import error_scales
from sqltree.learn.problem import HeldOutPredictions, Problem
from sqltree.learn.tree.freeze import Freezer
from sqltree.learn.tree.plan import TreePlan
from sqltree.model import Column, Model, TreeData
from sqltree.model.smoothing import smoothed
from sqltree.score.run.scorer import Scorer, dataset_scorer

_MOST_TREES = 300
"""With many groups, fewer of their folds are scored: a row's tree is found by a CASE over all of them."""


@dataclass(frozen=True, slots=True)
class FoldTree:
    plan: TreePlan
    smoothing: float


def predict_held_out(
    problem: Problem,
    model: Model,
    splitter: Splitter,
    parted: str,
    freezer: Freezer,
    trees: Sequence[FoldTree],
) -> HeldOutPredictions | None:
    """With `by`, the groups' trees are measured, since those score the rows."""
    engine, data = problem.engine, problem.data
    trees = _measured(trees)
    if not trees:
        return None
    folds = list(dict.fromkeys(each.plan.fold for each in trees))
    joined = _as_one_model(model, [freezer.predictions(each.plan.tree.root) for each in trees], trees)

    types = {"tree": "VARCHAR", "fold": "INTEGER", "part": "INTEGER", "g": "VARCHAR"}
    tests = [
        (str(number), folds.index(each.plan.fold), part, each.plan.rows.group)
        for number, each in enumerate(trees)
        for part in sorted(each.plan.fold.test)
    ]
    table = engine.values("tests", types, tests)
    is_grouped = trees[0].plan.rows.group is not None
    relation = engine.render("held_out/test_rows.sql", data=data, parted=parted, tests=table, by=is_grouped)
    scorer = dataset_scorer(engine, joined, relation)
    carried = {"fold": "fold", "y": "y", "w": "w" if data.weighted else "1e0"}
    carried |= {"exposure": "exposure"} if data.exposure else {}
    is_regression = not data.classes
    sql = engine.render(
        "held_out/tree_predictions.sql",
        scored=scorer.query(carried, prediction=is_regression, probabilities=not is_regression),
        actual=scorer.actual(),
        columns=[
            *(["value"] if is_regression else scorer.probabilities),
            *(["exposure"] if data.exposure else []),
        ],
        scales=_scales(scorer) if is_regression else [],
    )
    predictions = engine.create("held_out", sql)
    engine.drop(table)

    credits = _credits(problem, scorer, predictions, in_span_first(folds))
    targets = [problem.target_of(fold, parted) for fold in folds]
    return HeldOutPredictions(predictions, splitter, folds, targets, credits)


def _measured(trees: Sequence[FoldTree]) -> list[FoldTree]:
    of_groups = [each for each in trees if each.plan.rows.group is not None]
    by_set = defaultdict(list)
    for each in of_groups or trees:
        by_set[each.plan.rows, each.plan.fold.is_later].append(each)
    return [each for own in by_set.values() for each in own[-max(1, _MOST_TREES // len(by_set)) :]]


def _as_one_model(model: Model, frozen: Sequence[TreeData], trees: Sequence[FoldTree]) -> Model:
    """The trees as the groups of a `by` model. Its tree of all rows is a leaf that no row reaches."""
    unused = TreeData((replace(frozen[0].nodes[0], children=(), feature=None, split=None, threshold=None),))
    groups = [replace(tree, group=str(number)) for number, tree in enumerate(frozen)]
    smoothings = {str(number): each.smoothing for number, each in enumerate(trees)}
    by = Column("\0tree", "categorical", "VARCHAR")
    options = {**model.options, "group_smoothing": smoothings}
    return smoothed(replace(model, trees=(unused, *groups), by=by, options=options))


def _scales(scorer: Scorer) -> list[float]:
    by_tree = [error_scales(tree) for tree in scorer.model.trees]
    return [by_tree[tree_id][node.id] for tree_id, node in scorer.numbering.nodes]


def _credits(problem: Problem, scorer: Scorer, predictions: str, folds: Sequence[int]) -> list[float]:
    """The held-out rows are summed where they stop, and those sums are added up each tree."""
    engine, model, target = problem.engine, scorer.model, problem.target
    nodes, number = scorer.numbering.nodes, scorer.numbering.number
    span = target.high - target.low or 1.0
    found = engine.columns(
        engine.render(
            "held_out/by_node.sql",
            predictions=predictions,
            folds=folds,
            by_class=bool(model.classes),
            weight_unit=target.weight_unit,
            low=target.low,
            span=span,
        )
    )
    weights, sums = np.zeros(len(nodes)), np.zeros((len(nodes), len(model.classes) or 1))
    np.add.at(weights, found["node"] - 1, found["weight"])
    np.add.at(sums, (found["node"] - 1, found["label"]), found["total"])

    parents = np.array([-1 if n.parent is None else number[tree_id, n.parent] - 1 for tree_id, n in nodes])
    for child in reversed(np.flatnonzero(parents >= 0).tolist()):
        weights[parents[child]] += weights[child]
        sums[parents[child]] += sums[child]
    values = np.array(
        [node.probabilities or [((node.value or 0.0) - target.low) / span] for _, node in nodes]
    )
    features = np.array([-1 if node.feature is None else node.feature for _, node in nodes])
    residuals = sums - weights[:, None] * values[parents]
    return list(split_credits(parents, features, values, residuals, len(model.features)).tolist())
