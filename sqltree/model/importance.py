"""How much a model relies on each feature."""

from collections.abc import Sequence

from sqltree.model.tree import TIE, Model, TreeData


def importance(model: Model, trees: Sequence[TreeData] | None = None) -> tuple[float, ...]:
    """What held-out rows showed or, without any, the mean decrease in impurity (MDI) on the training rows.

    That is each feature's share of `weight * impurity - sum(child weight * child impurity)` over all splits.

    The shares sum to 1, or are all 0 where no split lowers impurity. By default a `by` model counts the
    trees of its groups, since the tree of all rows would count every row a second time.
    """
    if model.importances is not None and not trees:
        return model.importances
    gains = [0.0] * len(model.features)
    of_groups = model.trees[1:] if model.by else ()
    for tree in trees or of_groups or model.trees:
        losses = [node.weight * node.impurity for node in tree.nodes]
        for node in tree.nodes:
            gain = losses[node.id] - sum(losses[child] for child in node.children)
            if node.feature is not None and gain > TIE * losses[node.id]:
                gains[node.feature] += gain
    total = sum(gains) or 1.0
    return tuple(gain / total for gain in gains)
