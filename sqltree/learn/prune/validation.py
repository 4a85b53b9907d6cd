"""Pre-pruning and post-pruning against held-out rows. A tree that no such row reaches is left as it is."""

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
