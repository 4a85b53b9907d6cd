"""C4.5's pruning: collapse, pessimistic error estimates, and subtree raising."""

import math
from collections.abc import Generator, Sequence
from statistics import NormalDist
from typing import Any, NamedTuple

from sqltree.learn.exact.nodes import GrowingNode
from sqltree.learn.prune.log import Cut, Log
from sqltree.learn.prune.raising import Recounts, Shape

_TOLERANCE = 1e-6
_COLLAPSE_SLACK = 1e-3
_SLACK = 0.1


def estimated_errors(weight: float, errors: float, confidence: float) -> float:
    """The upper confidence limit on the errors that a leaf would make on `weight` new rows."""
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
    shape: Shape | None
    estimate: float
    leaves: int
    is_settled: bool = True
    """False where some count was still to be measured, and the result is a guess."""
    cuts: Sequence[Cut] = ()
    parts: Sequence["_Pruned"] = ()
    """The results that this one was built on, before and after `cuts`."""
    then: "_Pruned | None" = None


_Pruning = Generator[tuple[GrowingNode, Shape | None], _Pruned, _Pruned]


class ErrorPruner:
    """Raising needs counts that depend on earlier decisions, so pruning runs in rounds.

    Where a count is lacking it asks for it and guesses that nothing is raised. The database answers all of a
    round's questions at once.
    """

    def __init__(self, recounts: Recounts, confidence: float) -> None:
        self._recounts, self._confidence = recounts, confidence
        self._settled: dict[tuple[GrowingNode, Shape | None], _Pruned] = {}
        self._estimates: dict[GrowingNode, float] = {}

    def prune(self, roots: Sequence[GrowingNode], log: Log) -> None:
        shapes = [_shape_of(root) for root in roots]
        while True:
            results = [self._run(root, shape) for root, shape in zip(roots, shapes, strict=True)]
            if all(result.is_settled for result in results):
                break
            self._recounts.measure()
        for root, result in zip(roots, results, strict=True):
            log[root.tree] += _cuts(result)
            pending = [(root, result.shape)]
            for node, shape in pending:
                node.fork = self._recounts.fork(node, shape) if shape else None
                pending += zip(node.children, shape.branches if shape else (), strict=True)

    def _run(self, root: GrowingNode, shape: Shape | None) -> _Pruned:
        """Calls `_prune` recursively, on a stack of our own."""
        stack = [((root, shape), self._prune(root, shape))]
        result: Any = None
        while stack:
            asked, pruning = stack[-1]
            try:
                inner = pruning.send(result)
            except StopIteration as done:
                result = done.value
                if result.is_settled:
                    self._settled[asked] = result
                stack.pop()
            else:
                result = self._settled.get(inner)
                if result is None:
                    stack.append((inner, self._prune(*inner)))
        return _Pruned(*result)

    def _prune(self, node: GrowingNode, shape: Shape | None) -> _Pruning:
        as_leaf = self._as_leaf(node)
        if shape is None or not node.stats.weight:
            return _Pruned(None, as_leaf, 1)
        fork = self._recounts.fork(node, shape)
        if fork is None:
            self._recounts.ask([(node, shape)])
            return _Pruned(shape, 0.0, 1, is_settled=False)
        parts = []
        for pair in zip(fork.children, shape.branches, strict=True):
            parts.append((yield pair))
        as_tree, leaves = sum(part.estimate for part in parts), sum(part.leaves for part in parts)
        is_settled = all(part.is_settled for part in parts)
        kept = _Pruned(
            Shape(shape.split, [part.shape for part in parts]), as_tree, leaves, is_settled, (), parts
        )
        if shape.split.is_forced:
            return kept

        heaviest, weight = 0, 0.0
        for number, child in enumerate(fork.children):
            if child.stats.weight > weight - _TOLERANCE:
                heaviest, weight = number, child.stats.weight
        branch = parts[heaviest]
        as_branch, unknown = self._as_shape(node, branch.shape)
        # What is still to be counted only adds errors, so a branch that has lost already is not counted on.
        if unknown and as_branch <= as_tree + _SLACK + _TOLERANCE:
            self._recounts.ask(unknown)
            as_branch, is_settled = math.inf, False

        if as_leaf <= min(as_tree, as_branch) + _SLACK + _TOLERANCE:
            cut = Cut("error", "prune", node, shape.split, leaves - 1, as_tree, as_leaf)
            return _Pruned(None, as_leaf, 1, is_settled, [cut], parts)
        if as_branch <= as_tree + _SLACK + _TOLERANCE:
            cut = Cut("error", "raise", node, shape.split, leaves - branch.leaves, as_tree, as_branch)
            then = yield node, branch.shape
            return _Pruned(*then[:3], is_settled and then.is_settled, [cut], parts, then)
        return kept._replace(is_settled=is_settled)

    def _as_leaf(self, node: GrowingNode) -> float:
        if node not in self._estimates:
            self._estimates[node] = estimated_errors(node.stats.weight, node.error(), self._confidence)
        return self._estimates[node]

    def _as_shape(
        self, node: GrowingNode, shape: Shape | None
    ) -> tuple[float, list[tuple[GrowingNode, Shape]]]:
        """The estimate if all the node's rows went through `shape`, without the parts yet to be counted."""
        estimate, unknown = 0.0, []
        pending = [(node, shape)]
        for here, part in pending:
            if part is None or not here.stats.weight:
                estimate += self._as_leaf(here)
            elif fork := self._recounts.fork(here, part):
                pending += zip(fork.children, part.branches, strict=True)
            else:
                unknown.append((here, part))
        return estimate, unknown


def _shape_of(root: GrowingNode) -> Shape | None:
    shapes: dict[GrowingNode, Shape | None] = {}
    for node in reversed(list(root.walk())):
        branches = [shapes[child] for child in node.children]
        shapes[node] = Shape(node.fork.split, branches) if node.fork else None
    return shapes[root]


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
