"""Hierarchical shrinkage (Agarwal and others, 2022): predictions that lean toward their ancestors'."""

from dataclasses import replace

from sqltree.model.decision import relabelled
from sqltree.model.tree import Model, Node, TreeData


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

    smoothing, shrunk = strength(model, tree), 0.0
    below = node
    while smoothing and below.parent is not None:
        parent = tree.nodes[below.parent]
        if trust := _trust(parent, smoothing):
            shrunk += (value(below) - value(parent)) * (1 / trust - 1)
        below = parent
    return value(node) + shrunk


def _trust(parent: Node, smoothing: float) -> float:
    return parent.weight / (parent.weight + smoothing) if parent.weight else 0.0


def _tree(tree: TreeData, smoothing: float) -> TreeData:
    """A node gets its parent's estimate plus its own step, divided by 1 + smoothing / the parent's weight."""
    own = [node.probabilities or (node.value or 0.0,) for node in tree.nodes]
    estimates, nodes = [own[0]], [tree.nodes[0]]
    for node in tree.nodes[1:]:
        parent = tree.nodes[node.parent or 0]
        trust = _trust(parent, smoothing)
        steps = zip(estimates[parent.id], own[parent.id], own[node.id], strict=True)
        estimates.append(tuple(estimate + trust * (to - start) for estimate, start, to in steps))
        if node.probabilities:  # Only rounding can lead outside 0 to 1.
            nodes.append(replace(node, probabilities=tuple(min(max(p, 0.0), 1.0) for p in estimates[-1])))
        else:
            nodes.append(replace(node, value=estimates[-1][0]))
    return replace(tree, nodes=tuple(nodes))
