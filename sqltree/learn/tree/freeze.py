"""Turns a grown tree into the immutable one that a model holds."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from sqltree.learn.exact.candidates import Candidates, NodeCandidates
from sqltree.learn.exact.nodes import MISSING, Fork, GrowingNode, Split
from sqltree.learn.matrix.table import Matrix
from sqltree.learn.prune.log import Cut
from sqltree.model import Candidate, Node, PruningStep, Threshold, TreeData
from sqltree.model.deferred import Deferred
from sqltree.model.tree import KEPT_CATEGORIES

_FIGURES = ("gain", "split_info", "gain_ratio", "gini_index")


class Freezer:
    def __init__(self, matrix: Matrix) -> None:
        self._encoding, self._criterion = matrix.encoding, matrix.criterion
        self._n_classes, self._tuning = matrix.stats.n_classes, matrix.engine.tuning

    def tree(self, root: GrowingNode, group: str | None, cuts: Sequence[Cut]) -> TreeData:
        ids = {node: number for number, node in enumerate(root.walk())}
        leaves = root.count_leaves() + sum(cut.leaves_removed for cut in cuts if cut.applied)
        steps = []
        for method, action, node, split, removed, *figures in cuts:
            place = (ids.get(node), node.depth, split.feature)
            steps.append(PruningStep(method, action, *place, leaves, leaves - removed, *figures))  # type: ignore[arg-type]
            leaves -= removed
        raised = {cut.node for cut in cuts if cut.action == "raise"}
        for node in ids:
            if node in raised:
                raised.update(node.children)
        # Deferred candidates would keep those of the pruned nodes alive with them.
        is_large = len(ids) > self._tuning.eager_candidate_nodes and not cuts
        nodes = tuple(self._node(node, ids, node in raised, is_large) for node in ids)
        return TreeData(nodes, group, tuple(steps))

    def predictions(self, root: GrowingNode) -> TreeData:
        """Enough of a tree to score with. Its candidates are never read, and so never made."""
        ids = {node: number for number, node in enumerate(root.walk())}
        return TreeData(tuple(self._node(node, ids, is_raised=True, is_large=True) for node in ids))

    def _node(self, node: GrowingNode, ids: dict[GrowingNode, int], is_raised: bool, is_large: bool) -> Node:
        """A raised split has more rows than it was chosen on, and they may lie between its neighbours."""
        stats, predictor, fork, origin = node.stats, node.predictor, node.fork, node.origin
        labels = range(self._n_classes)
        is_categorical = origin is not None and origin.split.feature not in self._encoding.keys
        candidates = Deferred(partial(self._candidates, fork.split)) if fork else ()
        return Node(
            id=ids[node],
            parent=ids[origin.parent] if origin else None,
            depth=node.depth,
            weight=stats.weight,
            rows=stats.rows,
            impurity=self._criterion.impurity(stats),
            class_weights=tuple(stats.classes.get(label, 0.0) for label in labels),
            probabilities=tuple(predictor.classes.get(label, 0.0) / predictor.weight for label in labels),
            label=predictor.label if labels else None,
            value=None if labels else predictor.mean,
            children=tuple(ids[child] for child in node.children),
            feature=fork.split.feature if fork else None,
            split=fork.split.kind if fork else None,
            threshold=fork.split.threshold if fork else None,
            neighbours=self._neighbours(fork.split) if fork and not is_raised else None,
            n_missing=fork.n_missing if fork else 0,
            candidates=candidates if is_large else tuple(candidates),
            categories=self._categories(node, origin, ids) if origin and is_categorical else (),
            share=node.share,
            takes_missing=origin is not None and origin.children[origin.takes_missing] is node,
            takes_unseen=is_categorical and _takes_unseen(node),
        ).with_std(None if labels else math.sqrt(stats.variation))

    def _neighbours(self, split: Split) -> tuple[Threshold, Threshold] | None:
        key, low, high = self._encoding.keys.get(split.feature), split.chosen.low, split.chosen.high
        if not key or low is None or high is None or key.is_infinite_time(low) or key.is_infinite_time(high):
            return None
        return key.threshold(low), key.threshold(high)

    def _categories(self, node: GrowingNode, origin: Fork, ids: dict[GrowingNode, int]) -> tuple[str, ...]:
        split = origin.split
        names = self._encoding.dictionaries[split.feature].names
        if split.kind == "multiway":
            branch = ids[node] - ids[origin.children[0]]
            return tuple(names[code] for code in node.tree.categories[split.feature][branch : branch + 1])
        return tuple(names[code] for code in sorted(node.codes)) if split.kind == "subset" else ()

    def _candidates(self, split: Split) -> Sequence[Candidate]:
        found = list(self._finished(split.candidates, split)) if split.candidates else []
        if not split.is_forced:
            return found
        own = Candidates()
        columns = {
            name: np.array([value]) for name, value in split.chosen._asdict().items() if value is not None
        }
        own.add(columns | {"node": np.zeros(1, int)})
        others = [each for each in found if each.feature != split.feature]
        return sorted([*others, *self._finished(own.by_node()[0], split)], key=lambda each: each.feature)

    def _finished(self, candidates: NodeCandidates, split: Split) -> Iterator[Candidate]:
        """A large tree has millions, so this works by column. Rounding can leave a figure just below 0."""
        keys, features = self._encoding.keys, candidates.values("feature")
        thresholds = [
            split.threshold
            if f == split.feature
            else None
            if high is None
            else keys[f].rough_midpoint(low, high)
            for f, low, high in zip(
                features, candidates.values("low"), candidates.values("high"), strict=True
            )
        ]
        if self._n_classes:
            figures = [np.maximum(candidates[name], 0.0).tolist() for name in _FIGURES]
        else:
            figures = [[None] * len(features)] * len(_FIGURES)
        scores = np.maximum(
            candidates["gain_ratio" if self._criterion.by_ratio else "improvement"], 0.0
        ).tolist()
        shares = np.minimum(candidates["known_share"], 1.0).tolist()
        sides = [
            ((), None) if f in keys or f == split.feature else self._side(f, candidates.left_codes(at))
            for at, f in enumerate(features)
        ]
        columns = features, thresholds, *figures, scores, shares, candidates.values("exact")
        return map(Candidate._make, zip(*columns, *zip(*sides, strict=True), strict=True))

    def _side(self, feature: int, codes: list[int] | None) -> tuple[tuple[str, ...], int | None]:
        if codes is None:
            return (), None
        names = self._encoding.dictionaries[feature].names
        known = sorted(code for code in codes if code != MISSING)
        return tuple(names[code] for code in known[:KEPT_CATEGORIES]), len(known)


def _takes_unseen(node: GrowingNode) -> bool:
    origin = node.origin
    return (
        origin is not None
        and origin.takes_unseen is not None
        and origin.children[origin.takes_unseen] is node
    )
