"""`max_leaves`: cuts a level-wise tree back to the one that best-first (leaf-wise) growth would make."""

import math

from sqltree.errors import SqlTreeError
from sqltree.learn.core.best_first import best_first
from sqltree.learn.core.criteria import Criterion
from sqltree.learn.exact.nodes import GrowingNode


def keep_best_first(root: GrowingNode, max_leaves: int, criterion: Criterion, spare_leaves: int) -> None:
    """Deeper levels may yet push a multiway split out, and leave room for smaller ones. So the splits within
    `spare_leaves` of the best-first tree stay for now.
    """
    root_loss = root.stats.weight * criterion.impurity(root.stats)

    def gain(node: GrowingNode) -> float:
        assert node.fork
        if node.fork.split.is_forced:
            return math.inf
        return round(node.fork.split.chosen.improvement * node.stats.weight / root_loss, 12)

    _, passed_over = best_first(root, max_leaves, lambda node: node.children, gain)
    if any(node.fork and node.fork.split.is_forced for node in passed_over):
        raise SqlTreeError(f"first_splits makes more leaves than max_leaves={max_leaves}. Raise max_leaves.")
    pending = [(node, spare_leaves) for node in passed_over]
    for node, room in pending:
        room -= len(node.children) - 1
        if room < 0:
            node.fork = None
        else:
            pending += [(child, room) for child in node.children if child.fork]
