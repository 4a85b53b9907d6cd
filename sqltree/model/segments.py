"""What training saw of the positive class at each node, and the leaves in order of it."""

from typing import NamedTuple, Self

from sqltree.model.tree import Model, Node, TreeData

REWEIGHTED = (
    "Under class_weight, probabilities are those of a reweighted world, and not real rates. "
    "To flag more of a rare class and keep them real, use threshold instead."
)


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


def standing(model: Model, tree: TreeData, node: Node) -> tuple[float, float]:
    """Sorts the best segment first: by the rate of the positive class, if there is one, and then by size."""
    return -round(segment(model, tree, node).rate or 0.0, 12), -node.weight


def _ratio(part: float | None, whole: float | None) -> float | None:
    return part / whole if whole and part is not None else None
