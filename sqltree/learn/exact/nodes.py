"""A tree while it grows and is pruned."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqltree.learn.core.node_stats import NodeStats
from sqltree.learn.exact.candidates import Candidate, NodeCandidates
from sqltree.model import SplitKind, Threshold, first_max

MISSING = -1
"""The outcome of any test for a row that lacks the value."""


@dataclass(eq=False, slots=True)
class Split:
    """A test, and the branch that each of its outcomes takes."""

    chosen: Candidate
    candidates: NodeCandidates | None
    kind: SplitKind
    n_branches: int
    branch_of: Mapping[int, int]
    """Empty for a subset split until `divide` has seen which categories the node has."""
    threshold: Threshold | None = None
    details: Mapping[str, Any] = field(default_factory=dict)
    """What else the search found: the categories on one side of a subset split, or a threshold's counts."""
    is_forced: bool = False
    """Whether the user asked for it, so that nothing may remove it."""

    @property
    def feature(self) -> int:
        return self.chosen.feature


@dataclass(slots=True)
class Outcome:
    """The training and held-out rows of a node that have one outcome of its test."""

    stats: NodeStats = field(default_factory=NodeStats)
    held: NodeStats = field(default_factory=NodeStats)


@dataclass(eq=False, slots=True)
class TreeState:
    """What belongs to one tree: the facts of its own training rows, and when it may stop early."""

    slot: int
    """Its root's number in the partition."""
    categories: dict[int, list[int]] = field(default_factory=dict)
    min_alpha: float = 0.0
    """A lower bound on the alpha of cost-complexity pruning."""
    min_risk_reduction: float = 0.0
    """What a subtree must be expected to save. At 0, the heuristics of stopping.py are off."""
    max_depth: int | None = None
    root: GrowingNode = field(init=False)


@dataclass(eq=False, slots=True)
class GrowingNode:
    """`held` are the rows that reach the node but are held out to validate the tree."""

    tree: TreeState
    origin: Fork | None = None
    depth: int = 0
    stats: NodeStats = field(default_factory=NodeStats)
    held: NodeStats = field(default_factory=NodeStats)
    share: float = 1.0
    codes: Sequence[int] = ()
    """The outcomes, other than missing, that lead here."""
    fork: Fork | None = None
    slot: int = -1
    """Its number in the partition."""
    insignificant_splits: float = 0.0
    """How many splits in a row above it failed a chi-squared test. An even one counts as half."""
    follows_weak_split: bool = False

    @property
    def children(self) -> Sequence[GrowingNode]:
        return self.fork.children if self.fork else ()

    @property
    def predictor(self) -> NodeStats:
        """An empty branch predicts as its parent."""
        return self.stats if self.stats.weight or not self.origin else self.origin.parent.predictor

    def error(self) -> float:
        return self.stats.error(self.predictor)

    def held_error(self) -> float:
        return self.held.error(self.predictor)

    def walk(self) -> Iterator[GrowingNode]:
        """Breadth first. A node's children are looked up after it is given, so the caller may prune it."""
        queue = [self]
        for node in queue:
            yield node
            if node.fork:
                queue += node.fork.children

    def count_leaves(self) -> int:
        return sum(node.fork is None for node in self.walk())


@dataclass(eq=False, slots=True)
class Fork:
    """A split applied to a node: the children that it makes, and the routes of rows to them."""

    parent: GrowingNode
    split: Split
    children: list[GrowingNode] = field(default_factory=list)
    routes: list[tuple[int, int, float]] = field(default_factory=list)
    """An outcome, a branch that it takes, and the factor for its rows' weights."""
    stopped: NodeStats = field(default_factory=NodeStats)
    """Held-out rows with a category that has no branch."""
    n_missing: int = 0
    takes_missing: int = 0
    takes_unseen: int | None = None
    saving: float | None = None
    """The risk that this split saves, once cost-complexity pruning has asked."""

    def held_error(self) -> float:
        """The error on held-out rows if all children are leaves."""
        return self.stopped.error(self.parent.stats) + sum(child.held_error() for child in self.children)


def divide(parent: GrowingNode, split: Split, outcomes: Mapping[int, Outcome], is_fractional: bool) -> Fork:
    """Makes the children, sending held-out rows where scoring would send them."""
    if not split.branch_of:
        _assign_categories(split, outcomes, is_fractional)
    fork = Fork(parent, split)
    children = fork.children
    children += [GrowingNode(parent.tree, fork, parent.depth + 1) for _ in range(split.n_branches)]

    def send(code: int, branch: int, share: float = 1.0) -> None:
        child, outcome = children[branch], outcomes[code]
        child.stats.add(outcome.stats, share)
        if outcome.held.rows:
            child.held.add(outcome.held, share)
        fork.routes.append((code, branch, share))

    for code in outcomes:
        if code in split.branch_of:
            send(code, split.branch_of[code])
    heaviest = first_max([child.stats.weight for child in children])
    fork.takes_unseen = heaviest if split.kind == "subset" else 0 if split.kind == "is_missing" else None
    for code, outcome in outcomes.items():
        if code != MISSING and code not in split.branch_of:
            if fork.takes_unseen is None:
                fork.stopped.add(outcome.held)
            else:
                send(code, fork.takes_unseen)

    fork.takes_missing = split.branch_of.get(MISSING, heaviest)
    if MISSING in outcomes:
        fork.n_missing = outcomes[MISSING].stats.rows
        if is_fractional:
            known = [child.stats.weight for child in children]
            whole = sum(known)
            for branch, weight in enumerate(known):
                if weight:
                    send(MISSING, branch, weight / whole)
        elif MISSING not in split.branch_of:
            send(MISSING, heaviest)
    total = sum([child.stats.weight for child in children])
    for branch, child in enumerate(children):
        child.share = child.stats.weight / total
        if split.kind == "subset":
            child.codes = [
                a for a, b, _ in fork.routes if b == branch and a != MISSING and outcomes[a].stats.rows
            ]
    return fork


def _assign_categories(split: Split, outcomes: Mapping[int, Outcome], is_fractional: bool) -> None:
    """The first branch is the one with the first category."""
    left = set(split.details["left_codes"].tolist())
    sides = {
        code: code in left
        for code, outcome in outcomes.items()
        if outcome.stats.rows and not (is_fractional and code == MISSING)
    }
    first = sides[min(code for code in sides if code != MISSING)]
    split.branch_of = {code: int(side != first) for code, side in sides.items()}
    if [code for code, branch in split.branch_of.items() if branch] == [MISSING]:
        split.kind = "is_missing"
