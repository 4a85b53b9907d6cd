"""Makes a finished tree obey `monotonic`, by isotonic projection of its leaves.

Each split on a constrained feature already has its direction, but a leaf below its lower side may still
exceed one below its upper side. That matters only if a row can pass from the one to the other.
"""

import heapq
import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import replace

from sqltree.errors import SqlTreeError
from sqltree.learn.tree.monotonic_pairs import MonotonicPairs
from sqltree.model import TIE, Model, Node, TreeData
from sqltree.model.decision import relabelled

MAX_PAIRS = 3_000_000


def isotonic(model: Model) -> Model:
    asked = model.options.get("monotonic")
    if not asked or len(model.classes) == 1:
        return model
    flip = -1 if model.classes and model.options["monotonic_class"] == model.classes[0] else 1
    signs = {at: flip * asked[each.name] for at, each in enumerate(model.features) if each.name in asked}
    trees, shifts = [], {}
    for tree in model.trees:
        values = [_value(node) for node in tree.nodes]
        # No training row stops at a split or in an empty branch, so those give way.
        weights = [node.weight * node.is_leaf or TIE * tree.nodes[0].weight for node in tree.nodes]
        found = pooled(values, weights, _pairs(model, tree, signs))
        trees.append(replace(tree, nodes=tuple(map(_with_value, tree.nodes, found))))
        shifts[tree.group] = {str(at): new - values[at] for at, new in enumerate(found) if new != values[at]}
    options = dict(model.options)
    if not model.classes:  # Class weights still tell a node's own rate, but nothing else would tell its mean.
        options["monotonic_shifts"] = shifts.pop(None)
        options |= {"group_monotonic_shifts": shifts} if model.by else {}
    return relabelled(replace(model, trees=tuple(trees), options=options))


def pooled(values: Sequence[float], weights: Sequence[float], pairs: Set[tuple[int, int]]) -> list[float]:
    """Values near the given ones, with the first of each pair at most the second, and the same weighted sum.

    This is isotonic regression by generalised pooling of adjacent violators (GPAV). Each value comes up
    after all that must lie below it, and joins the highest of their pools while that exceeds it.
    """
    means, sizes, pool_of = list(values), list(weights), list(range(len(values)))
    below: dict[int, set[int]] = defaultdict(set)
    above: dict[int, list[int]] = defaultdict(list)
    for low, high in pairs:
        below[high].add(low)
        above[low].append(high)

    def pool(at: int) -> int:
        while pool_of[at] != at:
            pool_of[at] = pool_of[pool_of[at]]
            at = pool_of[at]
        return at

    n_waiting = {at: len(lows) for at, lows in below.items()}
    ready = sorted((values[at], at) for at in above if at not in below)
    while ready:
        at = heapq.heappop(ready)[1]
        while lows := {pool(low) for low in below[at]} - {at}:
            mean, highest = max((means[low], low) for low in lows)
            if mean <= means[at]:
                break
            sizes[at] += sizes[highest]
            means[at] = min(means[at] + (mean - means[at]) * (sizes[highest] / sizes[at]), mean)
            pool_of[highest], below[at] = at, lows | below.pop(highest, set())
        for high in above[at]:
            n_waiting[high] -= 1
            if not n_waiting[high]:
                heapq.heappush(ready, (values[high], high))
    return [means[pool(at)] for at in range(len(values))]


def _pairs(model: Model, tree: TreeData, signs: Mapping[int, int]) -> set[tuple[int, int]]:
    pairs = list(itertools.islice(MonotonicPairs(model, tree).pairs(signs), MAX_PAIRS + 1))
    if len(pairs) > MAX_PAIRS:
        raise SqlTreeError(
            f"`monotonic` would have to order over {MAX_PAIRS:,} pairs of {tree.n_leaves:,} leaves. "
            "Prune the tree, or set max_depth or min_samples_leaf."
        )
    return set(pairs)


def _value(node: Node) -> float:
    return node.probabilities[1] if node.probabilities else node.value or 0.0


def _with_value(node: Node, value: float) -> Node:
    """The first class's probability follows the second's, so that rounding cannot turn it the wrong way."""
    if node.probabilities:
        return replace(node, probabilities=(1 - value, value))
    return replace(node, value=value)
