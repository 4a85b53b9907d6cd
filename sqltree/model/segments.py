"""What training saw of the positive class at each node, and the leaves in order of it."""

import math
from typing import NamedTuple, Self

from sqltree.model.tree import Model, Node, TreeData

REWEIGHTED = (
    "Under class_weight, probabilities are those of a reweighted world, and not real rates. "
    "To flag more of a rare class and keep them real, use threshold instead."
)
PRIOR_ROWS = 20
_Z = 1.96


class Segment(NamedTuple):
    """Observed figures, with `class_weight` undone. Each is None where it would be 0 out of 0."""

    rate: float | None
    """The positive class's share of the node."""
    lift: float | None
    """That rate over the root's."""
    share: float | None
    """The node's share of its tree's positives."""
    size: float | None
    """The node's share of its tree's rows."""

    @classmethod
    def of(cls, weight: float, positives: float, all_weight: float, all_positives: float) -> Self:
        rate = _ratio(positives, weight)
        lift = _ratio(rate, _ratio(all_positives, all_weight))
        return cls(rate, lift, _ratio(positives, all_positives), _ratio(weight, all_weight))


def segment(model: Model, tree: TreeData, node: Node) -> Segment:
    if model.positive is None:
        return Segment(None, None, None, None)
    here, whole = model.real_weights(tree, node), model.real_weights(tree, tree.nodes[0])
    return Segment.of(sum(here), here[model.positive], sum(whole), whole[model.positive])


def lower_bound(model: Model, tree: TreeData, node: Node) -> float:
    """A lower confidence bound on a node's rate of the positive class, else of its own, or on its mean.

    The segment was picked for looking good, so it is first shrunk toward the tree's average. Of a rate the
    bound is then the lower end of Wilson's 95% interval.
    """
    root, n_rows = tree.nodes[0], node.weight if node.rows is None else node.rows
    if node.label is None:
        own, average = node.value or 0.0, root.value or 0.0
    else:
        label = node.label if model.positive is None else model.positive
        shares = [model.real_weights(tree, each) for each in (node, root)]
        own, average = (_ratio(weights[label], sum(weights)) or 0.0 for weights in shares)
    n = n_rows + PRIOR_ROWS
    estimate = min(own, (own * n_rows + average * PRIOR_ROWS) / n)
    if node.label is None:
        return estimate - _Z * math.hypot(node.std * math.sqrt(n_rows), root.std * math.sqrt(PRIOR_ROWS)) / n
    margin = _Z * math.sqrt(estimate * (1 - estimate) / n + (_Z / (2 * n)) ** 2)
    return max((estimate + _Z**2 / (2 * n) - margin) / (1 + _Z**2 / n), 0.0)


def best_first(model: Model, tree: TreeData, node: Node) -> tuple[float, float]:
    """A key that sorts the best segment first: by its `lower_bound`, and then by size."""
    bound = lower_bound(model, tree, node)
    return -(bound if node.label is None else round(bound, 12)), -node.weight


def _ratio(part: float | None, whole: float | None) -> float | None:
    return part / whole if whole and part is not None else None
