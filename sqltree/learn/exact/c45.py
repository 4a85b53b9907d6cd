"""What is particular to C4.5, as Weka's J48 has it. The rules that SQL applies are in rules/c45.sql."""

from collections.abc import Mapping, Sequence

import numpy as np

from sqltree.errors import warn
from sqltree.learn.exact.candidates import NodeCandidates
from sqltree.learn.exact.nodes import Fork, GrowingNode, Split, TreeState
from sqltree.learn.exact.partition import Partition
from sqltree.learn.exact.rules import Rules
from sqltree.learn.matrix.encoding import blocks
from sqltree.learn.matrix.table import Matrix
from sqltree.learn.options import Options
from sqltree.model import Model

TOLERANCE = 1e-6
_AVERAGE_SLACK = 1e-3
_MANY_VALUES = 0.3
_GREATEST_MIN_SIDE = 25


class C45Rules(Rules):
    template = "rules/c45.sql"
    needs_values = True  # The penalty counts every threshold.
    returns_to_root = True

    def __init__(self, matrix: Matrix, options: Options, signs: Mapping[int, int]) -> None:
        super().__init__(matrix, options, signs)
        self.has_limit = True

    def tolerance(self, node: GrowingNode) -> float:
        return TOLERANCE

    def _slack(self, size: float) -> float:
        return TOLERANCE

    def choose(self, node: GrowingNode, candidates: NodeCandidates) -> Split | None:
        """A threshold is no candidate if its MDL penalty (Quinlan, 1996) leaves no gain."""
        is_ordered = np.array([f in self.matrix.encoding.keys for f in candidates.values("feature")])
        return super().choose(node, candidates.where(~is_ordered | (candidates["gain"] > TOLERANCE)))

    def best(self, node: GrowingNode, candidates: NodeCandidates) -> int | None:
        """The highest gain ratio among the features of at least average gain.

        The average leaves out features with very many categories, unless there are no others.
        """
        tree = node.tree
        limit = _MANY_VALUES * tree.root.stats.rows - TOLERANCE
        many = {f for f, codes in tree.categories.items() if len(codes) >= limit}
        if not self.matrix.encoding.keys and len(many) == len(tree.categories):
            many = set()
        features, gains, ratios = map(candidates.values, ("feature", "gain", "gain_ratio"))
        averaged = [gain for f, gain in zip(features, gains, strict=True) if f not in many]
        if not averaged:
            return None
        floor = sum(averaged) / len(averaged) - _AVERAGE_SLACK
        chosen, highest = None, 0.0
        for position, (gain, ratio) in enumerate(zip(gains, ratios, strict=True)):
            if gain >= floor and ratio > highest + TOLERANCE:
                chosen, highest = position, ratio
        return chosen

    def adjust_level_thresholds(self, start: Partition, splits: Sequence[tuple[TreeState, Split]]) -> None:
        if start.has_held:  # Held-out rows must meet the thresholds that scoring will use.
            _lower_thresholds(start, splits)

    def adjust_final_thresholds(self, start: Partition, forks: Sequence[Fork]) -> None:
        if not start.has_held:
            _lower_thresholds(start, [(fork.parent.tree, fork.split) for fork in forks])


def _lower_thresholds(start: Partition, splits: Sequence[tuple[TreeState, Split]]) -> None:
    """Lowers each midpoint to the greatest value within it among all the training rows of its tree."""
    engine, encoding = start.matrix.engine, start.matrix.encoding
    cuts = [
        (tree, split) for tree, split in splits if split.kind == "threshold" and split.chosen.low is not None
    ]
    tested = [encoding.keys[f] for f in sorted({split.feature for _, split in cuts})]
    for block in blocks(tested, engine.tuning.block):
        columns, is_double = {key.feature: key.column for key in block}, block[0].is_double
        rows = [
            (
                number,
                tree.slot,
                split.feature,
                encoding.cut(split.feature, split.threshold)[0 if is_double else 1],
            )
            for number, (tree, split) in enumerate(cuts)
            if split.feature in columns
        ]
        types = dict.fromkeys(("cut", "node", "f"), "INTEGER") | {"v": "DOUBLE" if is_double else "VARCHAR"}
        table = engine.values("cuts", types, rows)
        query = start.steps().then("seen", "partition/distinct.sql", columns=columns)
        found = engine.columns(query.then("lowered", "rules/data_values.sql", cuts=table, key=block[0]))
        for number, value in zip(
            found["cut"].tolist(), block[0].numbers(found["below"]).tolist(), strict=True
        ):
            split = cuts[number][1]
            if not (key := encoding.keys[split.feature]).is_infinite_time(value):
                split.threshold = key.threshold(value)
        engine.drop(table)


def warn_of_weights(model: Model) -> None:
    """J48's rules take weights for counts of rows, so weights far from 1 can stop sound splits."""
    least = model.options["min_samples_leaf"]
    if isinstance(least, str):
        return

    def min_side(size: float) -> float:
        return float(max(least, min(0.1 * size / len(model.classes), _GREATEST_MIN_SIDE)))

    has_thresholds = any(column.is_ordered for column in model.features)
    is_weighted = model.options["weight"] is not None or model.options["class_weight"] is not None
    for node in (node for tree in model.trees for node in tree.nodes if node.is_leaf and node.impurity):
        rows = node.rows or 0
        is_too_heavy = has_thresholds and 2 * min_side(rows) <= rows < 2 * min_side(node.weight) - TOLERANCE
        is_too_light = is_weighted and node.weight < 2 * least and rows >= 20 * least
        if is_too_heavy or is_too_light:
            warn(
                f"algorithm='c45' tried no {'threshold' if is_too_heavy else 'split'} at a node of "
                f"{rows:,} rows that weigh {node.weight:,.6g}, because J48's rules take weights for rows. "
                "Scale the weights to a mean of 1, or use algorithm='cart'."
            )
            return
