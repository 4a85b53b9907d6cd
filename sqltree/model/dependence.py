"""Partial dependence without data, by Friedman's weighted tree traversal.

A split on the feature sends a value down its branch, and any other split divides it as training's rows were.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from sqltree.model.rules import Constraint
from sqltree.model.tree import Model, Node, TreeData

MAX_THRESHOLDS, MAX_CATEGORIES = 19, 30
_FOREST_NODES = 100_000
"""A forest's trees are alike, so those that first node_weights so many nodes stand for all."""
_ALL_BRANCHES = -1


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
        node_weights = {0: np.full(ends[-1], factor)}
        for node in tree.nodes:
            here = node_weights.pop(node.id)
            if node.feature is None:
                scores[:, outputs] += np.outer(here, node.probabilities or node.value or 0.0)
                continue
            for child in node.children:
                node_weights[child] = here * tree.nodes[child].share
            if span := spans.get(node.feature):
                branches = np.array([_branch(model, tree, node, values) for values in grids[node.feature]])
                for child in node.children:
                    divided = np.where(branches == _ALL_BRANCHES, node_weights[child][span], 0.0)
                    node_weights[child][span] = np.where(branches == child, here[span], divided)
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
    weights: defaultdict[Any, float] = defaultdict(float)
    for tree, _ in _weighted_trees(model):
        for node in tree.nodes:
            if node.feature != feature:
                continue
            if node.threshold is not None:
                weights[node.threshold] += node.weight
            for child in (tree.nodes[at] for at in node.children):
                for category in child.categories:
                    weights[category] += child.weight / len(child.categories)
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
    if column.n_missing or len(grid) == 1:
        grid.append(Constraint(column, known=False, missing=True, missing_seen=True))
    return grid


def _branch(model: Model, tree: TreeData, node: Node, values: Constraint) -> int:
    """The child that a split on their feature sends the `values` to."""
    if values.known and node.split == "is_missing":
        return node.children[0]
    if values.known and node.threshold is not None:
        goes_left = values.upper is not None and values.upper <= node.threshold
        return node.children[0 if goes_left else 1]
    children = [tree.nodes[at] for at in node.children]
    if not values.known:
        found = [] if model.is_fractional else [child for child in children if child.takes_missing]
    else:
        (category,) = values.allowed or ("",)
        found = [child for child in children if category in child.categories]
        found += [child for child in children if child.takes_unseen]
    return found[0].id if found else _ALL_BRANCHES
