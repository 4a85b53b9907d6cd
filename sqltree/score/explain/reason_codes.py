"""Reason codes: the conditions that raised a row's score, the strongest first.

Each step down a tree changes the score from the parent's to the child's. The steps that test one column are
added up, so that a column is one reason, and is worded by all that the row's path requires of it.
"""

import numbers
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from sqltree.errors import SqlTreeError
from sqltree.model import TIE, Column, Model, TreeData
from sqltree.model.rules import Constraint, plain, rules
from sqltree.score.compile.cases import case
from sqltree.score.compile.conditions import Conditions
from sqltree.score.compile.raw_score import raw_score
from sqltree.score.compile.routes import Stop
from sqltree.score.explain.attribution import contributors, node_contributions

DEFAULT_TOP, MAX_TOP = 3, 100
MAX_CATEGORIES = 10
_OWN_NESTING = 2
"""The CASEs within CASE that one leaf's answer may need."""


class _Wording(NamedTuple):
    tests: list[str]
    text: str


class _Reason(NamedTuple):
    is_known: str
    """The test that a row has the column's value."""
    wordings: list[_Wording]
    """A row gets the first whose tests it passes."""


def checked_top(model: Model, top: object, name: str = "top") -> int:
    """`top` as a number, if the model has a score to give reasons for. `name` is the option's."""
    if isinstance(top, bool) or not (isinstance(top, numbers.Integral) and 1 <= int(top) <= MAX_TOP):
        raise SqlTreeError(
            f"{name} must be a whole number from 1 to {MAX_TOP}, such as {DEFAULT_TOP}, not {top!r}."
        )
    if model.classes and model.positive is None:
        raise SqlTreeError(
            f"Reasons are for one class, and {model.target.name!r} has {len(model.classes)}. "
            f"Name it when you train or set a decision, such as positive={model.classes[-1]!r}."
        )
    return int(top)


def expressions(
    model: Model, conditions: Conditions, top: int, original: Model | None = None
) -> dict[str, str]:
    """An expression for each of `reason_1` to `reason_<top>`. It is NULL where a row has fewer reasons.

    Where `model` has been renamed for export, the words are those of the `original`.
    """
    original = original or model
    here = dict(zip((*original.features, original.by), (*model.features, model.by), strict=True))
    ranked = _ranked(original)

    @cache
    def reason(constraint: Constraint) -> _Reason:
        column = here[constraint.column] or constraint.column
        return _Reason(conditions.passes(Constraint(column)), _wordings(conditions, column, constraint))

    def answer(raising: list[Constraint], rank: int) -> str:
        if model.is_fractional:
            return _first(conditions, _among_known(list(map(reason, raising)), rank))
        return _first(conditions, reason(raising[rank - 1]).wordings if rank <= len(raising) else [])

    return {
        f"reason_{rank}": _choice(
            model, conditions, [[answer(each, rank) for each in tree] for tree in ranked]
        )
        for rank in range(1, top + 1)
    }


def _ranked(model: Model) -> list[list[list[Constraint]]]:
    """For each node of each tree, the constraints that raised its score. Of equals, the earlier leads."""
    by_node, score = node_contributions(model, model.positive), raw_score(model, model.positive)
    positions = {name: at for at, name in enumerate(contributors(model))}

    def of_tree(tree: TreeData) -> Iterator[list[Constraint]]:
        values = [score.base, *map(score.value, tree.nodes)]
        tolerance = TIE * (max(values) - min(values)) or 1.0
        for node, rule in zip(tree.nodes, rules(model, tree), strict=True):
            parts = by_node[id(node)]
            rises = [(round(parts[positions[c.column.name]] / tolerance), c) for c in rule.constraints]
            yield [each for rise, each in sorted(rises, key=lambda pair: -pair[0]) if rise > 0]

    return [list(of_tree(tree)) for tree in model.trees]


def _wordings(conditions: Conditions, column: Column, constraint: Constraint) -> list[_Wording]:
    """Words that are true of the row itself, also where a missing or new value went with others."""
    lacks = f"{plain(constraint.column.name)} is missing"
    if not constraint.known:
        return [_Wording([], lacks)]
    known = replace(constraint, missing_seen=False)
    words, exact = (each.words(MAX_CATEGORIES) for each in (known, replace(known, seen=None)))
    found = [_Wording([conditions.missing(column)], lacks)] if constraint.missing else []
    if constraint.allowed is None and constraint.seen and exact != words:
        found.append(_Wording([conditions.passes(Constraint(column, excluded=constraint.seen))], exact))
    return [*found, _Wording([], words)]


def _among_known(ranked: list[_Reason], rank: int) -> list[_Wording]:
    """A missing value is blended, which moves no score, so the reasons after it move up."""
    known = [each.is_known for each in ranked]
    wordings = []
    for at in range(rank, len(ranked) + 1):
        if at == rank or rank == 1:
            tests = known[at - rank : at]
        else:
            tests = [" + ".join(f"CASE WHEN {each} THEN 1 ELSE 0 END" for each in known[:at]) + f" = {rank}"]
        wordings += [_Wording(tests + own, text) for own, text in ranked[at - 1].wordings]
    return wordings


def _first(conditions: Conditions, wordings: list[_Wording]) -> str:
    text = conditions.dialect.text
    if not wordings or not wordings[0].tests:
        return text(wordings[0].text) if wordings else "NULL"
    arms = [f"WHEN {' AND '.join(tests)} THEN {text(words)}" for tests, words in wordings if tests]
    arms += [f"ELSE {text(words)}" for tests, words in wordings if not tests]
    return f"CASE {' '.join(arms)} END"


def _choice(model: Model, conditions: Conditions, answers: list[list[str]]) -> str:
    """Leaves out each split whose branches all answer alike. So no CASE is all NULL, which has no type."""
    trees = []
    for tree, own in zip(model.trees, answers, strict=True):
        nodes = list(tree.nodes)
        for node in reversed(tree.nodes):
            below = {own[child] for child in node.children} | (
                {own[node.id]} if node.split == "multiway" else set()
            )
            if len(below) == 1 and all(nodes[child].is_leaf for child in node.children):
                nodes[node.id], own[node.id] = replace(node, children=()), below.pop()
        trees.append(replace(tree, nodes=tuple(nodes)))
    if all(tree.nodes[0].is_leaf and own[0] == "NULL" for tree, own in zip(trees, answers, strict=True)):
        return conditions.dialect.null_text()

    def answer(stop: Stop) -> str:
        return answers[stop.tree][stop.node.id]

    return case(replace(model, trees=tuple(trees)), conditions, answer, reserved=_OWN_NESTING)
