"""Hierarchical shrinkage (Agarwal and others, 2022): predictions that lean toward their ancestors'."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sqltree.model.decision import relabelled
from sqltree.model.tree import Model, Node, TreeData

Array = NDArray[Any]


def strength(model: Model, tree: TreeData) -> float:
    by_group = model.options.get("group_smoothing", {})
    return float(by_group.get(tree.group, model.options.get("smoothing") or 0.0))


def is_smoothed(model: Model) -> bool:
    return any(strength(model, tree) for tree in model.trees)


def smoothed(model: Model) -> Model:
    """From a model whose nodes predict as their own rows do, one with the smoothing of its `options`."""
    if not is_smoothed(model):
        return model
    return relabelled(replace(model, trees=tuple(_tree(tree, strength(model, tree)) for tree in model.trees)))


def observed_mean(model: Model, tree: TreeData, node: Node) -> float:
    """The mean of a regression node's own rows: its value with `monotonic` and smoothing undone."""
    by_group = model.options.get("group_monotonic_shifts", {})
    shifts = by_group.get(tree.group, model.options.get("monotonic_shifts", {}))

    def value(each: Node) -> float:
        return (each.value or 0.0) - float(shifts.get(str(each.id), 0.0))

    smoothing, undone = strength(model, tree), 0.0
    below = node
    while smoothing and below.parent is not None:
        parent = tree.nodes[below.parent]
        if factor := shrinkage_factor(parent.weight, smoothing):
            undone += (value(below) - value(parent)) * (1 / factor - 1)
        below = parent
    return value(node) + undone


def shrinkage_factor(weight: float, smoothing: float) -> float:
    """The share of a split's effect that smoothing leaves, at a node of that weight."""
    return weight / (weight + smoothing) if weight else 0.0


def shrunk(own: Array, parents: Array, depths: Array, weights: Array, smoothings: Array) -> Array:
    """A node gets its parent's estimate, plus its own step divided by 1 + smoothing / the parent's weight.

    The nodes are in order of depth. `own` is (nodes, outputs), and the result (smoothings, nodes, outputs).
    """
    estimates = np.repeat(own[None], len(smoothings), axis=0)
    for start, end in pairwise(np.searchsorted(depths, np.arange(1, depths[-1] + 2))):
        above = parents[start:end]
        totals = weights[above, None] + smoothings[:, None, None]
        factor = weights[above, None] / np.where(totals > 0, totals, 1.0)
        estimates[:, start:end] = estimates[:, above] + factor * (own[start:end] - own[above])
    return estimates


def _tree(tree: TreeData, smoothing: float) -> TreeData:
    own = np.array([node.probabilities or (node.value or 0.0,) for node in tree.nodes])
    parents, depths = np.array([(node.parent or 0, node.depth) for node in tree.nodes]).T
    weights = np.array([node.weight for node in tree.nodes])
    (estimates,) = shrunk(own, parents, depths, weights, np.array([smoothing]))
    if tree.nodes[0].probabilities:
        rows = estimates.clip(0.0, 1.0).tolist()  # Only rounding can lead outside.
        nodes = (replace(node, probabilities=tuple(row)) for node, row in zip(tree.nodes, rows, strict=True))
    else:
        nodes = (
            replace(node, value=row[0]) for node, row in zip(tree.nodes, estimates.tolist(), strict=True)
        )
    return replace(tree, nodes=tuple(nodes))
