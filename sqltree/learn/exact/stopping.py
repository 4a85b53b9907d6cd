"""Early stopping: ends branches where cost-complexity pruning would keep nothing more."""

import math
from collections.abc import Callable

from sqltree.learn.core.criteria import Criterion
from sqltree.learn.exact.nodes import Fork, GrowingNode

PATIENCE = 2.75
"""About three lopsided, or six even, splits in a row that chance would explain."""

WEAK = 0.1
"""A weak split removes less than this share of its node's impurity."""

BEST_SAVING = 0.2
"""After one, no leaf is expected to save more than this share of a node's risk."""


def record_split_strength(fork: Fork, criterion: Criterion) -> None:
    """Records at the children whether the split was insignificant, and whether it was weak."""
    node, split = fork.parent, fork.split
    if not node.tree.min_risk_reduction or split.is_forced:
        return
    stats, gain = node.stats, split.chosen.improvement
    # The best of m tests on noise has a chi-squared statistic of about 2 ln m.
    n_tests = stats.rows * len(split.candidates or ())
    is_chance = gain * stats.rows < criterion.noise(stats) * 2 * math.log(n_tests)
    is_weak = gain < WEAK * criterion.impurity(stats)
    for child in fork.children:
        child.insignificant_splits = node.insignificant_splits + max(child.share, 0.5) if is_chance else 0.0
        child.follows_weak_split = is_weak


def may_survive_pruning(node: GrowingNode, risk: Callable[[GrowingNode], float]) -> bool:
    """No subtree saves more risk than its root has. The other two tests are heuristics."""
    tree = node.tree
    if not tree.min_alpha:
        return True
    own = risk(node)
    if node.follows_weak_split and BEST_SAVING * own <= tree.min_risk_reduction:
        return False
    return own > tree.min_alpha and node.insignificant_splits < PATIENCE
