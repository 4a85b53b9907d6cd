"""Pre-pruning and post-pruning against held-out rows. A tree that no such row reaches is left as it is."""

import math
from collections.abc import Sequence

from sqltree.learn.exact.nodes import Fork, GrowingNode
from sqltree.learn.options import Options
from sqltree.learn.prune.log import Cut, Log
from sqltree.model import TIE


def survives_pre_pruning(fork: Fork, options: Options, log: Log) -> bool:
    """Whether the split lowers the error on all held-out rows by more than `min_validation_gain`."""
    node = fork.parent
    total = node.tree.root.held.weight
    if not total or fork.split.is_forced:
        return True
    as_leaf, as_split = node.held_error() / total, fork.held_error() / total
    if as_leaf - as_split > options.min_validation_gain + TIE * max(as_leaf, as_split):
        return True
    log[node.tree].append(Cut("pre", "prune", node, fork.split, len(fork.children) - 1, as_split, as_leaf))
    return False


def post_prune(root: GrowingNode, options: Options, log: Log) -> None:
    """Reduced-error pruning: from the leaves up, a subtree goes if a leaf does better on held-out rows."""
    total = root.held.weight
    if not total:
        return
    errors: dict[GrowingNode, float] = {}
    leaves: dict[GrowingNode, int] = {}
    for node in reversed(list(root.walk())):
        as_leaf = errors[node] = node.held_error() / total
        leaves[node] = 1
        if not (fork := node.fork):
            continue
        as_tree = fork.stopped.error(node.stats) / total + sum(errors[child] for child in fork.children)
        below = sum(leaves[child] for child in fork.children)
        tie = TIE * max(as_leaf, as_tree)
        is_no_worse = as_leaf < as_tree - tie or (options.prune_ties and as_leaf <= as_tree + tie)
        if is_no_worse and not fork.split.is_forced:
            log[root.tree].append(Cut("post", "prune", node, fork.split, below - 1, as_tree, as_leaf))
            node.fork = None
        else:
            errors[node], leaves[node] = as_tree, below


def post_prune_checked(
    root: GrowingNode,
    halves: Sequence[GrowingNode],
    has_classes: bool,
    effective_ratio: float,
    options: Options,
    log: Log,
) -> None:
    """Reduced-error pruning keeps any noise that suits the held-out rows, so it is cross-checked.

    `halves` are the same tree, each with half of those rows. Unless, when pruned by that half, they beat
    their root on the other half, only the root is kept. `effective_ratio` is the share of independent rows.
    """
    as_leaf = as_tree = weight = 0.0
    for half in halves:
        twins = dict(zip(half.walk(), root.walk(), strict=False))
        post_prune(half, options, log)
        weight += root.held.weight - half.held.weight
        as_leaf += root.held_error() - half.held_error()
        as_tree += sum(_own_error(twins[node], node) - _own_error(node, node) for node in half.walk())
    post_prune(root, options, log)
    if not weight or not root.fork or root.fork.split.is_forced:
        return
    as_leaf, as_tree = as_leaf / weight, as_tree / weight
    # Of error rates, this bounds the standard error of the difference. Noise only raises a squared error.
    n_rows = root.held.rows * weight / root.held.weight * effective_ratio
    margin = math.sqrt(max(as_leaf + as_tree, 0.0) / n_rows) if has_classes else 0.0
    if as_leaf - as_tree <= margin:
        n_removed = root.count_leaves() - 1
        log[root.tree].append(Cut("post", "prune", root, root.fork.split, n_removed, as_tree, as_leaf))
        for each in (root, *halves):
            each.fork = None


def _own_error(node: GrowingNode, pruned: GrowingNode) -> float:
    """On the held-out rows that end at the node, in the tree that `pruned` is a node of."""
    return node.fork.stopped.error(node.stats) if node.fork and pruned.fork else node.held_error()
