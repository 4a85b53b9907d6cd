"""Grows any number of trees together, a level at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sqltree.learn.exact import stopping
from sqltree.learn.exact.best_first import keep_best_first
from sqltree.learn.exact.first_splits import FirstSplit
from sqltree.learn.exact.forced import ForcedSplits
from sqltree.learn.exact.histograms import Histograms, SearchPlan
from sqltree.learn.exact.level import Level, open_level
from sqltree.learn.exact.nodes import Fork, GrowingNode, Split, TreeState, divide
from sqltree.learn.exact.partition import Edge, Partition
from sqltree.learn.exact.rules import Rules
from sqltree.learn.exact.search import find_outcomes, search_level


@dataclass(frozen=True, slots=True)
class GrowthSettings:
    """What stays the same for all the trees of a model."""

    rules: Rules
    risk: Callable[[GrowingNode], float]
    """What cost-complexity pruning will count for a node as a leaf."""
    first_splits: Sequence[FirstSplit]
    new_slot: Callable[[], int]
    keeps: Callable[[Fork], bool] | None
    """Pre-pruning: whether a split that was found is made."""


class ExactGrower:
    def __init__(self, start: Partition, growth: GrowthSettings, trees: Sequence[TreeState]) -> None:
        """`start` is left as it is, unless it is changed in place."""
        self._start, self._partition = start, start.shared()
        self._growth, self._trees = growth, trees
        self._rules, self._options = growth.rules, growth.rules.options
        self._histograms = Histograms(start.matrix)
        self._forced = ForcedSplits(growth.first_splits, [tree.root for tree in trees])
        self._n_nodes = 0

    def grow(
        self, report: Callable[[int, float], None], after_level: Callable[[int, set[TreeState]], None]
    ) -> None:
        """`report` takes the depth reached and the share of the rows that are still being divided.

        `after_level` takes the depth and the trees that reached it, and may change when they stop.
        """
        roots = [tree.root for tree in self._trees]
        all_weight = sum(root.stats.weight for root in roots)
        nodes, forks = [root for root in roots if self._may_split(root)], list[Fork]()
        while nodes:
            report(nodes[0].depth, sum(node.stats.weight for node in nodes) / all_weight)
            forks = self._split(self._next_level(nodes, forks))
            if self._options.max_leaves is not None:
                forks = self._within_max_leaves(forks)
            after_level(nodes[0].depth + 1, {fork.parent.tree for fork in forks})
            nodes = [child for fork in forks for child in fork.children if self._may_split(child)]
        self._histograms.release()
        self._partition.release()
        if self._options.max_leaves is not None:
            for root in roots:
                keep_best_first(root, self._options.max_leaves, self._start.matrix.criterion, 0)
        self._rules.adjust_final_thresholds(
            self._start, [node.fork for root in roots for node in root.walk() if node.fork]
        )

    def _may_split(self, node: GrowingNode) -> bool:
        stats, options = node.stats, self._options
        if not stats.weight or stats.is_pure or node.depth == options.max_depth or options.max_leaves == 1:
            return False
        return self._forced.is_due(node) or self._may_search(node)

    def _may_search(self, node: GrowingNode) -> bool:
        if node.tree.max_depth is not None and node.depth >= node.tree.max_depth:
            return False
        return self._rules.is_large_enough(node) and stopping.may_survive_pruning(node, self._growth.risk)

    def _next_level(self, nodes: Sequence[GrowingNode], forks: Sequence[Fork]) -> SearchPlan:
        """Numbers the nodes of the next level, and moves the rows of `forks` to them."""
        if not forks:  # All roots keep their numbers, so that these stay consecutive.
            return self._histograms.plan([tree.root for tree in self._trees], is_numbered=True)
        plan = self._histograms.plan(nodes)
        for node in plan.nodes:
            node.slot = self._growth.new_slot()
        edges = [
            Edge(fork.parent.slot, outcome, fork.children[branch].slot, share)
            for fork in forks
            for outcome, branch, share in fork.routes
            if fork.children[branch].slot >= 0
        ]
        self._partition.route({n.origin.parent.slot: n.origin.split for n in nodes if n.origin}, edges)
        return plan

    def _split(self, plan: SearchPlan) -> list[Fork]:
        options, growth = self._options, self._growth
        with open_level(self._partition, self._rules, plan.nodes) as level:
            splits = self._choose(level, plan)
            nodes = {slot: level.nodes[slot - level.first] for slot in splits}
            self._rules.adjust_level_thresholds(
                self._start, [(nodes[slot].tree, split) for slot, split in splits.items()]
            )
            outcomes = find_outcomes(level, splits)
        forks = []
        for slot, split in splits.items():
            fork = divide(nodes[slot], split, outcomes[slot], options.missing == "fractional")
            if growth.keeps is None or growth.keeps(fork):
                stopping.record_split_strength(fork, level.matrix.criterion)
                self._forced.pass_down(fork)
                fork.parent.fork = fork
                forks.append(fork)
        return forks

    def _choose(self, level: Level, plan: SearchPlan) -> dict[int, Split]:
        candidates = search_level(level, plan, self._histograms).by_node()
        due = (
            {node for node in level.nodes if self._forced.is_due(node)}
            if self._growth.first_splits
            else set()
        )
        forced = self._forced.splits(level)
        splits = {}
        for node in level.nodes:
            # A root, or a node that was due a forced split, is in the level even if it may not be searched.
            if not node.depth and not self._may_split(node):
                continue
            if split := forced.get(node.slot):
                split.candidates = candidates.get(node.slot)
            elif node.slot in candidates and (node not in due or self._may_search(node)):
                split = self._rules.choose(node, candidates[node.slot])
            if split:
                splits[node.slot] = split
                self._n_nodes += split.n_branches
        advice = "Exclude columns with very many categories, or set max_depth or min_samples_leaf."
        self._options.sizes.check_nodes(self._n_nodes, advice)
        return splits

    def _within_max_leaves(self, forks: Sequence[Fork]) -> list[Fork]:
        """Once a split does not fit, less room is left than the widest split takes."""
        matrix, max_leaves = self._start.matrix, self._options.max_leaves or 1
        is_multiway = self._options.categorical_splits == "multiway"
        widths = [len(each.names) for each in matrix.encoding.dictionaries.values() if is_multiway]
        spare_leaves = min(max(widths, default=1), max_leaves) - 1
        trees = list(dict.fromkeys(fork.parent.tree for fork in forks))
        for tree in trees:
            keep_best_first(tree.root, max_leaves, matrix.criterion, max(spare_leaves, 0))
        remaining = {node.fork for tree in trees for node in tree.root.walk()}
        return [fork for fork in forks if fork in remaining]
