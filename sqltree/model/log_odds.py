"""The one score of a boosted model of two classes, which is the log odds of the positive class."""

from dataclasses import replace

from sqltree.model.tree import Model


def negated(model: Model) -> Model:
    """With the log odds of the other class."""
    assert model.ensemble
    trees = (
        replace(tree, nodes=tuple(replace(node, value=0.0 - (node.value or 0.0)) for node in tree.nodes))
        for tree in model.trees
    )
    ensemble = replace(model.ensemble, base=(0.0 - model.ensemble.base[0],))
    return replace(model, trees=tuple(trees), ensemble=ensemble)
