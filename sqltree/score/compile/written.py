"""An ensemble's sums written out, with a CASE for each member."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial

from sqltree.model import Model, Node, TreeData
from sqltree.score.compile.cases import merged_cases
from sqltree.score.compile.conditions import Conditions
from sqltree.score.compile.sums import Sum, scored_classes
from sqltree.sql.render import added

_SPARE = 4
"""The nesting that the brackets of a sum, and the naming of it, leave less for each member."""


def n_splits(model: Model) -> int:
    """Those to be written. A forest repeats its trees for each score."""
    assert model.ensemble is not None
    repeats = len(scored_classes(model)) if model.ensemble.kind == "forest" else 1
    return repeats * sum(len(tree.nodes) // 2 for tree in model.trees)


class Written:
    """A term that is 0 for every row is left out."""

    def __init__(self, model: Model, conditions: Conditions) -> None:
        self._model, self._conditions = model, conditions
        self._factor = cache(conditions.dialect.factor)

    def terms(self, sums: Sequence[Sum]) -> list[list[str]]:
        """For each sum, its members' CASEs."""
        users: dict[int, list[int]] = {}
        for at, each in enumerate(sums):
            for tree in each.trees:
                users.setdefault(id(tree), []).append(at)
        found: list[list[str]] = [[] for _ in sums]
        for tree in {id(tree): tree for tree in self._model.trees}.values():
            positions = users.get(id(tree), [])
            self._write(tree, [sums[at].worth for at in positions], [found[at] for at in positions])
        return found

    def scores(self, sums: Sequence[Sum]) -> list[str]:
        return [self.total(each, terms) for each, terms in zip(sums, self.terms(sums), strict=True)]

    def contributions(self, score: Sum, features: Sequence[int]) -> list[str]:
        return [self.total(score._replace(start=0.0), terms) for terms in self.moves(score, features)]

    def moves(self, score: Sum, features: Sequence[int]) -> list[list[str]]:
        """For each of the `features`, a CASE for what it adds in each member."""
        found: dict[int, list[str]] = {feature: [] for feature in features}
        for tree in score.trees:
            moves = score.along_paths(tree)
            tested = {node.feature for node in tree.nodes if node.feature is not None}
            self._write(
                tree, [partial(_move, moves, each) for each in tested], [found[each] for each in tested]
            )
        return list(found.values())

    def total(self, score: Sum, terms: Sequence[str]) -> str:
        """It can stand beside any operator."""
        start = [self._factor(score.start)] if score.start or not terms else []
        total = "(" + added([*start, *terms], "\n+ ") + ")"
        return total if score.divisor == 1 else f"({total} / {score.divisor})"

    def _write(
        self, tree: TreeData, worths: Sequence[Callable[[Node], float]], into: list[list[str]]
    ) -> None:
        if not worths:
            return
        answers = [partial(self._constant, worth) for worth in worths]
        member, dialect = replace(self._model, trees=(tree,)), self._conditions.dialect
        spare = min(_SPARE, max(0, dialect.max_cases - 10))
        for terms, sql in zip(into, merged_cases(member, self._conditions, answers, spare), strict=True):
            if sql != self._factor(0.0):
                terms.append(sql)

    def _constant(self, worth: Callable[[Node], float], node: Node) -> str:
        return self._factor(float(worth(node)) or 0.0)


def _move(moves: Sequence[dict[int, float]], feature: int, node: Node) -> float:
    return moves[node.id].get(feature, 0.0)
