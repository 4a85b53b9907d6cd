"""Which splits are allowed, and which of a node's candidates is chosen. c45.py has C4.5's own answers."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np

from sqltree.learn.exact.candidates import Candidate, NodeCandidates
from sqltree.learn.exact.nodes import MISSING, Fork, GrowingNode, Split, TreeState
from sqltree.learn.exact.partition import Partition
from sqltree.learn.exact.thresholds import round_threshold
from sqltree.learn.matrix.table import Matrix
from sqltree.learn.options import Options
from sqltree.learn.options.sizes import Size
from sqltree.model import TIE


class Rules:
    template = "rules/standard.sql"
    needs_values = False
    """Whether every value must be sorted, and each cell's rows counted."""
    returns_to_root = False
    """Whether the rows are needed again, as they were before any split."""

    def __init__(self, matrix: Matrix, options: Options, signs: Mapping[int, int]) -> None:
        """`signs` has the direction of each feature that is monotonic."""
        self.matrix, self.options, self.signs = matrix, options, signs
        self._leaf, self._split = options.leaf_size, options.split_size
        self._with_missing: Collection[int] = matrix.with_missing if options.missing == "learn" else ()
        self._rounds_thresholds = options.algorithm == "cart" and options.chooses_alpha
        """The textbook's algorithms keep their midpoints."""
        self.has_limit = self._leaf.amount > 0
        self.needs_every_best = matrix.criterion.by_ratio
        """Gain ratio chooses among the features of at least average gain, so it needs each one's own best."""

    def tolerance(self, node: GrowingNode) -> float:
        """Improvements that are closer than this are tied."""
        return TIE * self.matrix.criterion.impurity(node.stats)

    def places_missing(self, features: Iterable[int]) -> bool:
        return any(f in self._with_missing for f in features)

    def min_leaf(self, tree: TreeState) -> float:
        return self._leaf.of(tree.root.stats.rows)

    def is_large_enough(self, node: GrowingNode) -> bool:
        return self._reaches(node, self._split, 1) and self._reaches(node, self._leaf, 2)

    def _reaches(self, node: GrowingNode, limit: Size, times: int) -> bool:
        if not limit.amount:
            return True
        size = node.stats.rows if limit.counts_rows and self.matrix.has_weights else node.stats.weight
        return size + self._slack(size) >= times * limit.of(node.tree.root.stats.rows)

    def _slack(self, size: float) -> float:
        return TIE * size

    def choose(self, node: GrowingNode, candidates: NodeCandidates) -> Split | None:
        position = self.best(node, candidates)
        if position is None:
            return None
        least = self.options.min_gain
        if least and candidates["improvement"][position] < least - self.tolerance(node):
            return None
        return self.split(node, candidates, position)

    def best(self, node: GrowingNode, candidates: NodeCandidates) -> int | None:
        """The chosen candidate's position. Ties go to the first feature."""
        scores, tolerance = candidates["improvement"], self.tolerance(node)
        if self.needs_every_best:
            scores = np.where(scores >= scores.mean() - tolerance, candidates["gain_ratio"], -math.inf)
        return int((scores >= scores.max() - tolerance).argmax())

    def split(self, node: GrowingNode, candidates: NodeCandidates, position: int) -> Split:
        chosen, details = candidates.at(position), candidates.details(position)
        if key := self.matrix.encoding.keys.get(chosen.feature):
            if chosen.low is None or chosen.high is None:
                return Split(chosen, candidates, "is_missing", 2, {0: 0, 1: 0, MISSING: 1}, None, details)
            if self._rounds_thresholds:
                threshold = round_threshold(key, chosen.low, chosen.high)
            else:
                threshold = key.split_point(chosen.low, chosen.high)
            return Split(
                chosen, candidates, "threshold", 2, self.threshold_branches(chosen), threshold, details
            )
        if self.options.categorical_splits == "binary":
            return Split(chosen, candidates, "subset", 2, {}, None, details)
        codes = list(node.tree.categories[chosen.feature])
        if self._learns_missing(chosen):
            codes.append(MISSING)
        return Split(chosen, candidates, "multiway", len(codes), {a: n for n, a in enumerate(codes)})

    def threshold_branches(self, chosen: Candidate) -> dict[int, int]:
        """The branch that each outcome of a threshold's test takes."""
        return {0: 0, 1: 1} | ({MISSING: 1 - chosen.variant} if self._learns_missing(chosen) else {})

    def _learns_missing(self, chosen: Candidate) -> bool:
        return chosen.has_missing and self.options.missing == "learn"

    def adjust_level_thresholds(self, start: Partition, splits: Sequence[tuple[TreeState, Split]]) -> None:
        """May change a level's thresholds before any row meets them."""

    def adjust_final_thresholds(self, start: Partition, forks: Sequence[Fork]) -> None:
        """May change them once the trees are grown."""
