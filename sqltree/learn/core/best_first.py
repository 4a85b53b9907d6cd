"""`max_leaves`: the splits that best-first growth would make, chosen among those of a level-wise tree."""

import heapq
import itertools
from collections.abc import Callable, Sequence
from typing import TypeVar

Node = TypeVar("Node")


def best_first(
    root: Node, max_leaves: int, children: Callable[[Node], Sequence[Node]], gain: Callable[[Node], float]
) -> tuple[list[Node], list[Node]]:
    """The nodes that are split, in the order of their splitting, and those whose split did not fit.

    Each step makes the split of greatest gain among those that still fit. Ties go to the first that was seen.
    """
    queue: list[tuple[float, int, Node]] = []
    arrival = itertools.count()

    def push(nodes: Sequence[Node]) -> None:
        for node in nodes:
            if children(node):
                heapq.heappush(queue, (-gain(node), next(arrival), node))

    push([root])
    n_leaves, split, passed_over = 1, [], []
    while queue:
        node = heapq.heappop(queue)[2]
        if n_leaves + len(children(node)) - 1 <= max_leaves:
            n_leaves += len(children(node)) - 1
            split.append(node)
            push(children(node))
        else:
            passed_over.append(node)
    return split, passed_over
