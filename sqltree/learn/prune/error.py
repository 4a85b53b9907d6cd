"""C4.5's pruning: collapse, pessimistic error estimates, and subtree raising."""

import math
from collections.abc import Generator, Sequence
from statistics import NormalDist
from typing import Any, NamedTuple

from sqltree.learn.exact.nodes import GrowingNode
from sqltree.learn.prune.log import Cut, Log
from sqltree.learn.prune.raising import RaisingCounts, Subtree

_TOLERANCE = 1e-6
_COLLAPSE_SLACK = 1e-3
_SLACK = 0.1
"""As in J48, the smaller tree wins unless it is estimated to make this many more errors."""


def estimated_errors(weight: float, errors: float, confidence: float) -> float:
    """The upper confidence limit on the errors that a leaf would make on `weight` new rows.

    It is Wilson's score bound with a continuity correction, and the exact binomial bound at no errors.
    """
    if weight < _TOLERANCE:
        return 0.0
    if errors < 1:
        none = weight * (1 - math.pow(confidence, 1 / weight))
        return none + errors * (estimated_errors(weight, 1, confidence) - none)
    if errors + 0.5 >= weight:
        return max(weight, errors)
    z, f = NormalDist().inv_cdf(1 - confidence), (errors + 0.5) / weight
    spread = z * math.sqrt(f / weight - f * f / weight + z * z / (4 * weight * weight))
    return weight * (f + z * z / (2 * weight) + spread) / (1 + z * z / weight)


def collapse(root: GrowingNode, log: Log) -> None:
    """From the root down, removes each subtree that makes no fewer training errors than a leaf."""
    errors: dict[GrowingNode, float] = {}
    for node in reversed(list(root.walk())):
        errors[node] = sum(errors[child] for child in node.children) if node.fork else node.error()
    for node in root.walk():
        if node.fork and not node.fork.split.is_forced and errors[node] >= node.error() - _COLLAPSE_SLACK:
            removed = node.count_leaves() - 1
            log[root.tree].append(
                Cut("error", "collapse", node, node.fork.split, removed, errors[node], node.error())
            )
            node.fork = None


class _Pruned(NamedTuple):
    """A pruned subtree and its estimated errors."""

    subtree: Subtree | None
    estimate: float
    leaves: int
    is_final: bool = True
    """False where some count was still to be measured, and the result is a guess."""
    cuts: Sequence[Cut] = ()
    parts: Sequence["_Pruned"] = ()
    """The children's results, which come before `cuts`."""
    then: "_Pruned | None" = None
    """The result of pruning a raised branch again, which comes after them."""


_Pruning = Generator[tuple[GrowingNode, Subtree | None], _Pruned, _Pruned]


class ErrorPruner:
    """Raising needs counts that depend on earlier decisions, so pruning runs in rounds.

    Where a count is lacking it requests it and guesses that nothing is raised. The database makes all of a
    round's counts in one pass.
    """

    def __init__(self, counts: RaisingCounts, confidence: float) -> None:
        self._counts, self._confidence = counts, confidence
        self._final: dict[tuple[GrowingNode, Subtree | None], _Pruned] = {}
        self._estimates: dict[GrowingNode, float] = {}

    def prune(self, roots: Sequence[GrowingNode], log: Log) -> None:
        subtrees = [_subtree_of(root) for root in roots]
        while True:
            results = [self._run(root, subtree) for root, subtree in zip(roots, subtrees, strict=True)]
            if all(result.is_final for result in results):
                break
            self._counts.measure()
        for root, result in zip(roots, results, strict=True):
            log[root.tree] += _cuts(result)
            pending = [(root, result.subtree)]
            for node, subtree in pending:
                node.fork = self._counts.fork(node, subtree) if subtree else None
                pending += zip(node.children, subtree.branches if subtree else (), strict=True)

    def _run(self, root: GrowingNode, subtree: Subtree | None) -> _Pruned:
        """Calls `_prune` recursively, on an explicit stack, since a tree may be deeper than Python allows."""
        stack = [((root, subtree), self._prune(root, subtree))]
        result: Any = None
        while stack:
            asked, pruning = stack[-1]
            try:
                inner = pruning.send(result)
            except StopIteration as done:
                result = done.value
                if result.is_final:
                    self._final[asked] = result
                stack.pop()
            else:
                result = self._final.get(inner)
                if result is None:
                    stack.append((inner, self._prune(*inner)))
        return _Pruned(*result)

    def _prune(self, node: GrowingNode, subtree: Subtree | None) -> _Pruning:
        """Keeps the best of three: the subtree, a leaf, or its heaviest branch raised in its place."""
        as_leaf = self._as_leaf(node)
        if subtree is None or not node.stats.weight:
            return _Pruned(None, as_leaf, 1)
        fork = self._counts.fork(node, subtree)
        if fork is None:
            self._counts.request([(node, subtree)])
            return _Pruned(subtree, 0.0, 1, is_final=False)
        parts = []
        for pair in zip(fork.children, subtree.branches, strict=True):
            parts.append((yield pair))
        as_tree, leaves = sum(part.estimate for part in parts), sum(part.leaves for part in parts)
        is_final = all(part.is_final for part in parts)
        kept = _Pruned(
            Subtree(subtree.split, [part.subtree for part in parts]), as_tree, leaves, is_final, (), parts
        )
        if subtree.split.is_forced:
            return kept

        heaviest, weight = 0, 0.0
        for number, child in enumerate(fork.children):
            if child.stats.weight > weight - _TOLERANCE:
                heaviest, weight = number, child.stats.weight
        branch = parts[heaviest]
        as_branch, unknown = self._as_subtree(node, branch.subtree)
        # What is still to be counted only adds errors, so a branch that has lost already is not counted on.
        if unknown and as_branch <= as_tree + _SLACK + _TOLERANCE:
            self._counts.request(unknown)
            as_branch, is_final = math.inf, False

        if as_leaf <= min(as_tree, as_branch) + _SLACK + _TOLERANCE:
            cut = Cut("error", "prune", node, subtree.split, leaves - 1, as_tree, as_leaf)
            return _Pruned(None, as_leaf, 1, is_final, [cut], parts)
        if as_branch <= as_tree + _SLACK + _TOLERANCE:
            cut = Cut("error", "raise", node, subtree.split, leaves - branch.leaves, as_tree, as_branch)
            then = yield node, branch.subtree
            return _Pruned(*then[:3], is_final and then.is_final, [cut], parts, then)
        return kept._replace(is_final=is_final)

    def _as_leaf(self, node: GrowingNode) -> float:
        if node not in self._estimates:
            self._estimates[node] = estimated_errors(node.stats.weight, node.error(), self._confidence)
        return self._estimates[node]

    def _as_subtree(
        self, node: GrowingNode, subtree: Subtree | None
    ) -> tuple[float, list[tuple[GrowingNode, Subtree]]]:
        """The estimate if all the node's rows went through `subtree`, without the parts yet to be counted."""
        estimate, unknown = 0.0, []
        pending = [(node, subtree)]
        for here, part in pending:
            if part is None or not here.stats.weight:
                estimate += self._as_leaf(here)
            elif fork := self._counts.fork(here, part):
                pending += zip(fork.children, part.branches, strict=True)
            else:
                unknown.append((here, part))
        return estimate, unknown


def _subtree_of(root: GrowingNode) -> Subtree | None:
    subtrees: dict[GrowingNode, Subtree | None] = {}
    for node in reversed(list(root.walk())):
        branches = [subtrees[child] for child in node.children]
        subtrees[node] = Subtree(node.fork.split, branches) if node.fork else None
    return subtrees[root]


def _cuts(result: _Pruned) -> list[Cut]:
    """In the order in which they were made."""
    backwards: list[Cut] = []
    stack: list[_Pruned | Cut] = [result]
    while stack:
        item = stack.pop()
        if isinstance(item, Cut):
            backwards.append(item)
        else:
            stack += [*item.parts, *item.cuts, *([item.then] if item.then else [])]
    return backwards[::-1]
