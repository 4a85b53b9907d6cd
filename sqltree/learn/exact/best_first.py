"""`max_leaves`: the splits that best-first growth makes, found among trees that grow a level at a time."""

import heapq
import itertools
import math

from sqltree.errors import SqlTreeError
from sqltree.learn.criteria import Criterion
from sqltree.learn.exact.nodes import Fork, GrowingNode


def keep_best_first(root: GrowingNode, max_leaves: int, criterion: Criterion, spare_leaves: int) -> None:
    """Best-first growth makes the split of greatest fall among those that still fit.

    Deeper levels may yet push a split out, and leave room for smaller ones. So those within `spare_leaves`
    of the tree stay for now.
    """
    scale = root.stats.weight * criterion.impurity(root.stats)
    queue: list[tuple[float, int, Fork]] = []
    arrival = itertools.count()

    def offer(node: GrowingNode) -> None:
        if fork := node.fork:
            fall = (
                math.inf
                if fork.split.is_forced
                else fork.split.chosen.improvement * node.stats.weight / scale
            )
            heapq.heappush(queue, (-round(fall, 12), next(arrival), fork))

    offer(root)
    leaves = 1
    passed_over = []
    while queue:
        fork = heapq.heappop(queue)[2]
        if leaves + len(fork.children) - 1 <= max_leaves:
            leaves += len(fork.children) - 1
            for child in fork.children:
                offer(child)
        elif fork.split.is_forced:
            raise SqlTreeError(
                f"first_splits makes more leaves than max_leaves={max_leaves}. Raise max_leaves."
            )
        else:
            passed_over.append((fork, spare_leaves))
    for fork, room in passed_over:
        if (left := room - len(fork.children) + 1) < 0:
            fork.parent.fork = None
        else:
            passed_over += [(child.fork, left) for child in fork.children if child.fork]
