"""Sends a node's rows through tests other than its own, as subtree raising must."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sqltree.learn.exact.nodes import Fork, GrowingNode, Split, divide
from sqltree.learn.exact.partition import Edge, Partition


@dataclass(frozen=True, eq=False, slots=True)
class Subtree:
    """A subtree's tests without its counts. None stands for a leaf."""

    split: Split
    branches: Sequence[Subtree | None]


class RaisingCounts:
    """Remembers how tests divide nodes, and measures what is asked for in one pass down from the roots."""

    def __init__(self, start: Partition, roots: Sequence[GrowingNode], is_fractional: bool) -> None:
        self._start, self._roots, self._is_fractional = start, roots, is_fractional
        self._forks = {(node, node.fork.split): node.fork for r in roots for node in r.walk() if node.fork}
        self._requests: dict[GrowingNode, list[Subtree]] = defaultdict(list)

    def fork(self, node: GrowingNode, subtree: Subtree) -> Fork | None:
        """How the subtree's first test divides the node; None if that has not been measured."""
        return self._forks.get((node, subtree.split))

    def request(self, requests: Iterable[tuple[GrowingNode, Subtree]]) -> None:
        """Has the next `measure` send each node's rows through the whole subtree."""
        for node, subtree in requests:
            self._requests[node].append(subtree)

    def measure(self) -> None:
        # The tests that each node's rows must meet: those requested, and those on the way to them.
        tests: dict[GrowingNode, dict[Split, None]] = defaultdict(dict)
        for node, subtrees in self._requests.items():
            tests[node].update((subtree.split, None) for subtree in subtrees)
            while (fork := node.origin) and fork.split not in tests[fork.parent]:
                node = fork.parent
                tests[node][fork.split] = None

        slots = itertools.count()
        visits = {(root, split): next(slots) for root in self._roots for split in tests[root]}
        table = self._start.shared()
        table.restart([(root.tree.slot, slot) for (root, _), slot in visits.items()])
        while visits:
            splits = {slot: split for (_, split), slot in visits.items()}
            unknown = {slot: visit[1] for visit, slot in visits.items() if visit not in self._forks}
            outcomes = table.outcomes(unknown) if unknown else {}
            following: dict[tuple[GrowingNode, Split], int] = {}
            edges = []
            for (node, split), slot in visits.items():
                if slot in unknown:
                    self._forks[node, split] = divide(node, split, outcomes[slot], self._is_fractional)
                fork = self._forks[node, split]
                for subtree in (
                    subtree for subtree in self._requests.get(node, ()) if subtree.split is split
                ):
                    for child, branch in zip(fork.children, subtree.branches, strict=True):
                        if branch and child.stats.weight:
                            self._requests[child].append(branch)
                            tests[child][branch.split] = None
                following |= {(c, test): next(slots) for c in fork.children for test in tests.get(c, ())}
                for outcome, number, share in fork.routes:
                    child = fork.children[number]
                    edges += [
                        Edge(slot, outcome, following[child, test], share) for test in tests.get(child, ())
                    ]
            if following:
                table.route(splits, edges)
            visits = following
        table.release()
        self._requests.clear()
