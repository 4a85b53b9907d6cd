"""Partial dependence without data, by Friedman's weighted tree traversal.

A split on the feature sends a value down its branch, and any other split divides it as training's rows were.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sqltree.model.rules import Constraint
from sqltree.model.tree import Model, Node, TreeData

MAX_THRESHOLDS, MAX_CATEGORIES = 19, 30
_FOREST_NODES = 100_000
"""A forest's trees are alike, so those that first reach so many nodes stand for all."""

Array = NDArray[Any]


class Dependence(NamedTuple):
    values: Constraint
    """A range, a category or the missing values. A range is scored at its upper end."""
    answers: tuple[float, ...]
    """The probabilities or the number. Of a boosted model, they are the link of the mean raw score."""


def partial_dependence(model: Model, features: Sequence[int]) -> dict[int, list[Dependence]]:
    grids = {feature: _grid(model, feature) for feature in features}
    ends = np.cumsum([0, *map(len, grids.values())])
    spans = {feature: slice(ends[at], ends[at + 1]) for at, feature in enumerate(grids)}
    is_boosted = model.ensemble is not None and model.ensemble.kind == "boosted"
    base = model.ensemble.base if model.ensemble and is_boosted else [0.0] * (len(model.classes) or 1)
    scores = np.tile(base, (ends[-1], 1))
    for tree, factor in _weighted_trees(model):
        outputs = slice(None) if tree.output is None else slice(tree.output, tree.output + 1)
        reach = {0: np.full(ends[-1], factor)}
        for node in tree.nodes:
            here = reach.pop(node.id)
            if node.feature is None:
                scores[:, outputs] += np.outer(here, node.probabilities or node.value or 0.0)
                continue
            for child in node.children:
                reach[child] = here * tree.nodes[child].share
                if node.feature in spans:
                    span = spans[node.feature]
                    shares = [_share(model, tree, node, child, values) for values in grids[node.feature]]
                    reach[child][span] = here[span] * shares
    answers = [
        model.ensemble.answers(row, model.positive) if model.ensemble else tuple(row)
        for row in scores.tolist()
    ]
    return {feature: list(map(Dependence, grid, answers[spans[feature]])) for feature, grid in grids.items()}


def _weighted_trees(model: Model) -> list[tuple[TreeData, float]]:
    """The trees, each with its factor in the model's answer."""
    if model.ensemble is None:
        trees = model.trees[1:] or model.trees
        total = sum(tree.nodes[0].weight for tree in trees)
        return [(tree, tree.nodes[0].weight / total) for tree in trees]
    if model.ensemble.kind == "boosted":
        return [(tree, 1.0) for tree in model.trees]
    sizes = np.cumsum([len(tree.nodes) for tree in model.trees])
    trees = model.trees[: int(np.searchsorted(sizes, _FOREST_NODES)) + 1]
    return [(tree, 1 / len(trees)) for tree in trees]


def _grid(model: Model, feature: int) -> list[Constraint]:
    """The ranges between the thresholds that divide the most rows, or the categories that splits name."""
    column = model.features[feature]
    weights: Counter[Any] = Counter()
    for tree, _ in _weighted_trees(model):
        for node in tree.nodes:
            if node.feature != feature:
                continue
            if node.threshold is not None:
                weights[node.threshold] += node.weight  # type: ignore[assignment]
            for child in (tree.nodes[at] for at in node.children):
                weights.update(dict.fromkeys(child.categories, child.weight / max(len(child.categories), 1)))
    if not weights:
        grid = [Constraint(column)]
    elif column.is_ordered:
        cuts = sorted(weights)
        if len(cuts) > MAX_THRESHOLDS:
            cumulative = np.cumsum([weights[cut] for cut in cuts])
            levels = (np.arange(MAX_THRESHOLDS) + 0.5) / MAX_THRESHOLDS * cumulative[-1]
            cuts = [cuts[at] for at in np.unique(np.searchsorted(cumulative, levels))]
        bounds = zip([None, *cuts], [*cuts, None], strict=True)
        grid = [Constraint(column, lower=lower, upper=upper) for lower, upper in bounds]
    else:
        names = sorted(column.categories or weights, key=lambda name: -weights[name])[:MAX_CATEGORIES]
        ranks = {name: at for at, name in enumerate(column.categories)}
        names.sort(key=lambda name: (ranks.get(name, 0), name))
        grid = [Constraint(column, allowed=(name,), seen=(name,)) for name in names]
    if column.n_missing or not weights:
        grid.append(Constraint(column, known=False, missing=True, missing_seen=True))
    return grid


def _share(model: Model, tree: TreeData, node: Node, child_id: int, values: Constraint) -> float:
    """The part of the `values` that a split on their feature sends to one child."""
    child = tree.nodes[child_id]
    if not values.known:
        return child.share if model.is_fractional else child.takes_missing
    if node.split == "is_missing":
        return child_id == node.children[0]
    if node.threshold is not None:
        goes_left = values.upper is not None and values.upper <= node.threshold
        return child_id == node.children[0 if goes_left else 1]
    (category,) = values.allowed or ("",)
    if any(category in tree.nodes[at].categories for at in node.children):
        return category in child.categories
    return child.share if node.split == "multiway" else child.takes_unseen
