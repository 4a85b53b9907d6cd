"""`first_splits`: the splits at the top of a tree that the user, and not the search, decides."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sqltree.errors import SqlTreeError
from sqltree.learn.exact import cuts
from sqltree.learn.exact.candidates import Candidate, Candidates, selected
from sqltree.learn.exact.categories import search_categories
from sqltree.learn.exact.first_splits import FirstSplit
from sqltree.learn.exact.level import Level
from sqltree.learn.exact.nodes import MISSING, Fork, GrowingNode, Split
from sqltree.learn.exact.rules import Rules
from sqltree.learn.exact.sorted_search import search_sorted
from sqltree.sql.query import Query


class ForcedSplits:
    """Each node takes the next one that divides its rows, and once they are used up it is searched."""

    def __init__(self, requests: Sequence[FirstSplit], roots: Sequence[GrowingNode]) -> None:
        self._requests = requests
        self._next = dict.fromkeys(roots if requests else (), 0)

    def is_due(self, node: GrowingNode) -> bool:
        return self._next.get(node, len(self._requests)) < len(self._requests)

    def splits(self, level: Level) -> dict[int, Split]:
        found: dict[int, Split] = {}
        for position, request in enumerate(self._requests):
            nodes = [node for node in level.nodes if self._next.get(node) == position]
            splits = _splits(level, nodes, request) if nodes else {}
            found |= splits
            self._next |= {node: position + 1 for node in nodes if node.slot not in splits}
        return found

    def pass_down(self, fork: Fork) -> None:
        if fork.split.is_forced:
            self._next |= dict.fromkeys(fork.children, self._next[fork.parent] + 1)


def check_made(root: GrowingNode, requests: Sequence[FirstSplit]) -> None:
    """A first split that divides no rows is surely a mistake."""
    if not requests or root.stats.is_pure:
        return
    first, split = requests[0], root.fork.split if root.fork else None
    if not (
        split
        and split.is_forced
        and split.feature == first.feature
        and first.threshold in (None, split.threshold)
    ):
        words = " at ".join(map(repr, first.recorded)) if first.is_given else repr(first.recorded)
        raise SqlTreeError(
            f"first_splits cannot begin with {words}: it does not divide the training rows, "
            "or not within min_samples_leaf and monotonic."
        )


def _splits(level: Level, nodes: Sequence[GrowingNode], request: FirstSplit) -> dict[int, Split]:
    # C4.5 would refuse a threshold of too little gain, and a given split has no limits to keep.
    rules = Rules(level.matrix, level.rules.options, {} if request.is_given else level.rules.signs)
    rules.has_limit &= not request.is_given
    level, candidates = replace(level, rules=rules), Candidates()
    key = level.matrix.encoding.keys.get(request.feature)
    if request.is_given:
        query = _cells_by_side(level, request)
        parts = [
            level.candidates(
                cuts.best_thresholds(level, query, [request.feature], may_split_off_missing=False)
            )
        ]
    else:
        parts = list(
            search_sorted(level, level.nodes, [key])
            if key
            else search_categories(level, [request.feature], False)
        )
    for part in parts:
        candidates.add(selected(part, np.isin(part["node"], [node.slot for node in nodes])))
    splits = {}
    for slot, own in candidates.by_node().items():
        node = level.nodes[slot - level.first]
        split = _given(level, request, own.at(0)) if request.is_given else rules.split(node, own, 0)
        splits[slot] = replace(split, is_forced=True)
    return splits


def _cells_by_side(level: Level, request: FirstSplit) -> Query:
    """Cells whose value is 0 on the first side of the given split, and 1 on the other."""
    key = level.matrix.encoding.keys.get(request.feature)
    cut = level.matrix.encoding.cut(request.feature, request.threshold)
    query = level.steps().then("node_rows", "count/node_rows.sql", columns=[f"x{request.feature}"])
    query = query.then(
        "feature_values", "count/forced_split.sql", f=request.feature, key=key, cut=cut, codes=request.codes
    )
    return query.then("cells", "count/grouped.sql")


def _given(level: Level, request: FirstSplit, measured: Candidate) -> Split:
    chosen = measured._replace(low=None, high=None)
    if request.threshold is None:
        left_codes = np.array([*request.codes, MISSING] if chosen.variant else request.codes)
        return Split(chosen, None, "subset", 2, {}, details={"left_codes": left_codes})
    return Split(chosen, None, "threshold", 2, level.rules.threshold_branches(chosen), request.threshold)
