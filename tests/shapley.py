"""The oracle for TreeSHAP: Shapley values by brute force over all subsets of the features."""

import itertools
import math

from tests import ensembles, walker


def _expected(model, nodes, node, row, known, value):
    """A feature that is not `known`, or that a fractional tree lacks, takes every branch by its share."""
    if node.is_leaf:
        return value(node)
    name = model.features[node.feature].name
    if name in known and not (model.is_fractional and walker.is_missing(row[name])):
        child = walker.step(model, nodes, node, row)
        return value(node) if child is None else _expected(model, nodes, child, row, known, value)
    return sum(
        nodes[at].share * _expected(model, nodes, nodes[at], row, known, value) for at in node.children
    )


def _score(model, row, known, label):
    if model.ensemble:
        start, trees, value = ensembles._terms(model, label)
        return start + sum(_expected(model, tree.nodes, tree.nodes[0], row, known, value) for tree in trees)

    def of_tree(tree):
        value = (lambda node: node.probabilities[label]) if model.classes else (lambda node: node.value)
        return _expected(model, tree.nodes, tree.nodes[0], row, known, value)

    if model.by is None or model.by.name in known:
        return of_tree(model.trees[walker.tree_of(model, row)])
    weights = [tree.nodes[0].weight for tree in model.trees]
    weights[0] = max(0, weights[0] - sum(weights[1:]))
    return sum(weight * of_tree(tree) for weight, tree in zip(weights, model.trees, strict=True)) / sum(
        weights
    )


def shapley_values(model, row, label=None):
    """One for each feature and then `by`; last, the base."""
    names = [column.name for column in (*model.features, model.by) if column]
    subsets = [
        frozenset(each) for size in range(len(names) + 1) for each in itertools.combinations(names, size)
    ]
    scores = {known: _score(model, row, known, label) for known in subsets}
    values = [
        sum(
            (scores[known | {name}] - scores[known]) / (len(names) * math.comb(len(names) - 1, len(known)))
            for known in subsets
            if name not in known
        )
        for name in names
    ]
    return [*values, scores[frozenset()]]
