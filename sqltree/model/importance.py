"""How much of a model's fall in impurity each feature brought."""

from collections.abc import Sequence

from sqltree.model.tree import TIE, Model, TreeData


def importance(model: Model, trees: Sequence[TreeData] | None = None) -> tuple[float, ...]:
    """Each feature's share of `weight * impurity - sum(child weight * child impurity)` over all splits.

    The shares sum to 1, or are all 0 where no split lowers impurity. By default a `by` model counts the
    trees of its groups, since the tree of all rows would count every row a second time.
    """
    falls = [0.0] * len(model.features)
    for tree in trees or (model.by and model.trees[1:]) or model.trees:
        masses = [node.weight * node.impurity for node in tree.nodes]
        for node in tree.nodes:
            fall = masses[node.id] - sum(masses[child] for child in node.children)
            if node.feature is not None and fall > TIE * masses[node.id]:
                falls[node.feature] += fall
    total = sum(falls) or 1.0
    return tuple(fall / total for fall in falls)
