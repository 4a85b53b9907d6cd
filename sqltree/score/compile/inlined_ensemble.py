"""An ensemble's sums inlined, with a CASE for each tree."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial

from sqltree.model import Model, Node, TreeData
from sqltree.score.compile.bindings import Bindings
from sqltree.score.compile.cases import case, merged_cases
from sqltree.score.compile.conditions import Conditions
from sqltree.score.compile.raw_score import RawScore, scored_classes
from sqltree.sql.render import added

_RESERVED_NESTING = 4
"""What the brackets and the binding of a sum take from the nesting that an engine allows."""


def n_inlined_splits(model: Model) -> int:
    """A forest repeats its trees for each score."""
    assert model.ensemble is not None
    repeats = len(scored_classes(model)) if model.ensemble.kind == "forest" else 1
    return repeats * sum(len(tree.nodes) // 2 for tree in model.trees)


class InlinedEnsemble:
    """A term that is 0 for every row is left out."""

    def __init__(self, model: Model, conditions: Conditions) -> None:
        self._model, self._conditions = model, conditions
        self._factor = cache(conditions.dialect.factor)

    def terms(self, score: RawScore) -> list[str]:
        """A CASE for each tree."""
        return [sql for tree in score.trees for sql in self._cases(tree, [score.value]) if sql]

    def scores(self, scores: Sequence[RawScore]) -> list[str]:
        return [self.total(score, self.terms(score)) for score in scores]

    def contributions(self, score: RawScore) -> list[str]:
        """One for each tested feature."""
        return [
            self.total(score._replace(intercept=0.0), terms, True) for terms in self.contribution_terms(score)
        ]

    def contribution_terms(self, score: RawScore) -> list[list[str]]:
        """For each tested feature, a CASE for what it adds in each tree."""
        found: dict[int, list[str]] = {feature: [] for feature in self._model.tested_features}
        for tree in score.trees:
            by_node = score.path_contributions(tree)
            tested = list({node.feature for node in tree.nodes if node.feature is not None})
            cases = self._cases(tree, [partial(_contribution, by_node, each) for each in tested])
            for feature, sql in zip(tested, cases, strict=True):
                found[feature] += [sql] if sql else []
        return list(found.values())

    def looked_up_terms(
        self, bindings: Bindings, trees: Sequence[TreeData], values: Sequence[Callable[..., float]]
    ) -> list[list[str]]:
        """Binds each tree's leaf, once. Then each of the `values` of a tree and a leaf is a lookup."""
        leaves = [[node for node in tree.nodes if node.is_leaf] for tree in trees]
        cases = list(map(self._leaf_rank, trees, leaves))
        names, pick = bindings.bind("leaf", cases), self._conditions.dialect.pick
        tables = [
            [[value(tree, node) for node in own] for tree, own in zip(trees, leaves, strict=True)]
            for value in values
        ]
        return [
            [pick(each, name) for each, name in zip(by_tree, names, strict=True) if any(each)]
            for by_tree in tables
        ]

    def total(self, score: RawScore, terms: Sequence[str], is_output: bool = False) -> str:
        """It can stand beside any operator. One that `is_output` is a column by itself."""
        intercept = [self._factor(score.intercept)] if score.intercept or not terms else []
        total = "(" + added([*intercept, *terms], "\n+ ") + ")"
        return total if score.divisor == 1 else f"({total} / {score.divisor})"

    def _leaf_rank(self, tree: TreeData, leaves: Sequence[Node]) -> str:
        ranks = {node.id: str(at) for at, node in enumerate(leaves, 1)}
        return case(replace(self._model, trees=(tree,)), self._conditions, lambda stop: ranks[stop.node.id])

    def _cases(self, tree: TreeData, values: Sequence[Callable[[Node], float]]) -> list[str | None]:
        """None where the value is 0 at every leaf."""
        answers = [partial(self._constant, value) for value in values]
        reserved = min(_RESERVED_NESTING, max(0, self._conditions.dialect.tuning.max_cases - 10))
        cases = merged_cases(replace(self._model, trees=(tree,)), self._conditions, answers, reserved)
        return [None if sql == self._factor(0.0) else sql for sql in cases]

    def _constant(self, value: Callable[[Node], float], node: Node) -> str:
        return self._factor(float(value(node)) or 0.0)


def _contribution(by_node: Sequence[dict[int, float]], feature: int, node: Node) -> float:
    return by_node[node.id].get(feature, 0.0)
