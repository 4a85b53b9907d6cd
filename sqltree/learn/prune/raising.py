"""Sends a node's rows through tests other than its own, as subtree raising must."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sqltree.learn.exact.nodes import Fork, GrowingNode, Split, divide
from sqltree.learn.exact.partition import Edge, Partition


@dataclass(frozen=True, eq=False, slots=True)
class Shape:
    """A subtree's tests without its counts. None stands for a leaf."""

    split: Split
    branches: Sequence[Shape | None]


class Recounts:
    """Remembers how tests divide nodes, and measures what is asked for in one pass down from the roots."""

    def __init__(self, start: Partition, roots: Sequence[GrowingNode], is_fractional: bool) -> None:
        self._start, self._roots, self._is_fractional = start, roots, is_fractional
        self._forks = {(node, node.fork.split): node.fork for r in roots for node in r.walk() if node.fork}
        self._wanted: dict[GrowingNode, list[Shape]] = defaultdict(list)

    def fork(self, node: GrowingNode, shape: Shape) -> Fork | None:
        """How the shape's first test divides the node; None if that has not been measured."""
        return self._forks.get((node, shape.split))

    def ask(self, questions: Iterable[tuple[GrowingNode, Shape]]) -> None:
        """Has the next `measure` send each node's rows through the whole shape."""
        for node, shape in questions:
            self._wanted[node].append(shape)

    def measure(self) -> None:
        # The tests that each node's rows must meet: those wanted, and those on the way to them.
        tests: dict[GrowingNode, dict[Split, None]] = defaultdict(dict)
        for node, shapes in self._wanted.items():
            tests[node].update((shape.split, None) for shape in shapes)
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
                for shape in (shape for shape in self._wanted.get(node, ()) if shape.split is split):
                    for child, branch in zip(fork.children, shape.branches, strict=True):
                        if branch and child.stats.weight:
                            self._wanted[child].append(branch)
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
        self._wanted.clear()
