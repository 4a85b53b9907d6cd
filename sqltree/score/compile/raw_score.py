"""A model's raw score, before any link: an intercept and a sum over trees."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from sqltree.errors import SqlTreeError
from sqltree.model import Model, Node, TreeData, decision


class RawScore(NamedTuple):
    """`intercept + sum(value(leaf) for the leaf that a row reaches in each tree) / divisor`."""

    intercept: float
    trees: Sequence[TreeData]
    value: Callable[[Node], float]
    divisor: int = 1

    @property
    def base(self) -> float:
        """The score before any split."""
        return self.intercept + math.fsum(self.value(tree.nodes[0]) for tree in self.trees) / self.divisor

    @property
    def scale(self) -> float:
        """The furthest that two rows' scores can be apart, or 1 where all are alike."""
        values = (list(map(self.value, tree.nodes)) for tree in self.trees)
        return sum(max(each) - min(each) for each in values) / self.divisor or 1.0

    def path_contributions(self, tree: TreeData) -> list[dict[int, float]]:
        """Saabas's attribution: for each node, how far each feature has moved the value from the root's."""
        found: list[dict[int, float]] = [{}]
        for node in tree.nodes[1:]:
            parent = tree.nodes[node.parent or 0]
            feature, before = parent.feature or 0, found[parent.id]
            found.append(before | {feature: before.get(feature, 0.0) + self.value(node) - self.value(parent)})
        return found


def raw_score(model: Model, position: int | None) -> RawScore:
    """The score of a class, or of the number. That of a single tree is given for its tree of all rows."""
    ensemble = model.ensemble
    if ensemble is None or ensemble.kind == "forest":
        trees = model.trees if ensemble else model.trees[:1]
        if position is None:
            return RawScore(0.0, trees, value_of, len(trees))
        return RawScore(0.0, trees, partial(probability_of, position), len(trees))
    if ensemble.link == "logistic" and position != model.positive:
        return RawScore(-ensemble.base[0], model.trees, lambda node: -value_of(node))
    output = position or 0 if ensemble.link == "softmax" else 0
    return RawScore(ensemble.base[output], [tree for tree in model.trees if tree.output == output], value_of)


def scored_classes(model: Model) -> Sequence[int | None]:
    """Those whose scores an ensemble's answers follow from. Of two, one's tells the other's."""
    assert model.ensemble is not None
    if model.ensemble.link == "logistic":
        return [model.positive]
    if len(model.classes) == 2 and model.ensemble.link != "softmax":
        return [1]
    return range(len(model.classes)) or [None]


def score_name(model: Model, position: int | None) -> str:
    """`log odds of churn = yes`."""
    link, name = model.ensemble.link if model.ensemble else "identity", model.target.name
    if position is None:
        return {"exp": "logarithm of ", "expit": "log odds of ", "square": "square root of "}.get(
            link, ""
        ) + name
    kind = {"logistic": "log odds", "softmax": "score"}.get(link, "probability")
    return f"{kind} of {name} = {model.classes[position]}"


def class_of(model: Model, label: object) -> int | None:
    """The class whose score is meant: the `label`, or else the positive class, if there is one."""
    if model.task == "regression" and label is not None:
        raise SqlTreeError(
            f"`label` names a class, and the model predicts {model.target.name!r} as a number. Leave it out."
        )
    return model.positive if label is None else decision.class_position(model, label)


def value_of(node: Node) -> float:
    assert node.value is not None
    return node.value


def probability_of(position: int, node: Node) -> float:
    return node.probabilities[position]
