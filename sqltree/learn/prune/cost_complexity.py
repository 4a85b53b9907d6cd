"""CART's weakest-link pruning: the nested subtrees that minimise risk + alpha * leaves."""

import bisect
import heapq
import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sqltree.learn.exact.nodes import Fork, GrowingNode
from sqltree.learn.prune.log import Cut, Log
from sqltree.learn.prune.risks import Risk


@dataclass(slots=True)
class Step:
    """Making a leaf of one node: what that adds to the risk, and the leaves it saves."""

    fork: Fork
    risk: float
    leaves: int

    @property
    def alpha(self) -> float:
        return self.risk / self.leaves


class Path:
    """A tree's weakest links, in the order in which they break. A forced split is none of them."""

    def __init__(self, root: GrowingNode, risk: Risk) -> None:
        self.root = root
        self.root_risk = self.least_risk = risk.of(root)
        self.forks = [node.fork for node in root.walk() if node.fork]
        # A subtree keeps a heap of its steps, strongest first. A node takes over those stronger than itself.
        heaps: dict[GrowingNode, list[tuple[float, int, Step]]] = {}
        for order, fork in enumerate(reversed(self.forks)):
            node = fork.parent
            *others, heap = sorted([heaps.pop(child, []) for child in fork.children], key=len)
            for entry in itertools.chain(*others):
                heapq.heappush(heap, entry)
            heaps[node] = heap
            if fork.saving is None:
                fork.saving = max(risk.of(node) - sum(map(risk.of, fork.children)), 0.0)
            self.least_risk -= fork.saving
            if fork.split.is_forced:
                continue
            step = Step(fork, fork.saving, len(fork.children) - 1)
            while heap and -heap[0][0] >= self._level(step.alpha):
                below = heapq.heappop(heap)[2]
                step.risk += below.risk
                step.leaves += below.leaves
            heapq.heappush(heap, (-self._level(step.alpha), -order, step))
        entries = sorted(heaps.get(root, []), reverse=True)
        self.steps = [step for _, _, step in entries]
        self._levels = [-level for level, _, _ in entries]

    def _level(self, alpha: float) -> float:
        """Alphas that differ only by rounding get one level."""
        return round(alpha / (self.root_risk or 1.0), 13)

    def n_steps(self, alphas: Sequence[float]) -> list[int]:
        """How many steps each alpha takes."""
        return [bisect.bisect_right(self._levels, self._level(alpha)) for alpha in alphas]

    def removals(self) -> list[int]:
        """For each of `forks`, the step that removes it; for a forced one, the number of steps."""
        own = {step.fork: number for number, step in enumerate(self.steps)}
        found: dict[Fork | None, int] = {None: len(self.steps)}
        for fork in self.forks:
            above = found[fork.parent.origin]
            found[fork] = min(own.get(fork, above), above)
        return [found[fork] for fork in self.forks]

    def alphas(self) -> list[float]:
        """One alpha for each nested subtree that the least alpha allows, from the middle of its range."""
        floor = self.root.tree.min_alpha
        (start,) = self.n_steps([floor])
        alphas = dict(zip(self._levels[start:], (step.alpha for step in self.steps[start:]), strict=True))
        middles = [
            math.sqrt(low * high) or high / 2 for low, high in itertools.pairwise([floor, *alphas.values()])
        ]
        return [*middles, max(self.root_risk * 2, floor)]

    def prune(
        self, alpha: float, log: Log, held_risks: Callable[[Sequence[float]], Sequence[float]] | None
    ) -> None:
        """Cuts the tree back, and records the whole path with the held-out risk along it."""
        (applied,) = self.n_steps([alpha])
        alphas = self.alphas()
        held = held_risks(alphas) if held_risks else None
        before, held_before = self.least_risk, held[0] if held else None
        for number, step in enumerate(self.steps):
            node, after = step.fork.parent, before + step.risk
            held_risk = held[min(bisect.bisect_left(alphas, step.alpha), len(held) - 1)] if held else None
            figures = (
                max(before, 0.0),
                max(after, 0.0),
                number < applied,
                step.alpha,
                held_risk,
                held_before,
            )
            log[self.root.tree].append(
                Cut("cost_complexity", "prune", node, step.fork.split, step.leaves, *figures)
            )
            before, held_before = after, held_risk
            if number < applied:
                node.fork = None
