"""A fractional tree's answer as arithmetic, in which each subtree is written once.

A split's value is the sum of its branches' values, each times a gate: 1 where the row takes the branch, the
branch's share where the row lacks the value, and otherwise 0. No CASE stands inside another.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from sqltree.errors import SqlTreeError
from sqltree.model import Model, Node
from sqltree.score.compile.cases import INDENT
from sqltree.score.compile.conditions import Conditions
from sqltree.score.compile.routes import Branch, Split, Stop, splits

MAX_OPERANDS = 12
"""The most operands in one sum or product, and splits in one nest. Longer runs are divided."""


class _Term(NamedTuple):
    lines: list[str]
    depth: int = 0
    """How many brackets, operands and operators a parser holds open at most."""


class _Step(NamedTuple):
    """A split on a path down the tree: its value is `gate` times the rest of the path, plus `others`."""

    gate: _Term | None
    others: list[_Term]


def blend(model: Model, conditions: Conditions, value: Callable[[Node], float]) -> str:
    """The mean `value` of the nodes where a row stops, by the part of the row that stops at each."""
    dialect = conditions.dialect
    start, all_splits = splits(model, halt=True)
    if isinstance(start, Stop):
        return dialect.factor(value(start.node))
    blender = _Blender(conditions, value)
    for split in all_splits:
        blender.add(split)
    terms = _path_terms(blender.paths[start])
    if not terms:
        return dialect.factor(0.0)
    whole = _bracketed(_joined("+", terms))
    if whole.depth > dialect.tuning.max_brackets:
        raise SqlTreeError(
            f"This tree's blend nests {whole.depth} deep, and {dialect.title} takes "
            f"{dialect.tuning.max_brackets}. Use blend=False, or train a smaller tree with max_leaves."
        )
    return "\n".join(whole.lines)


class _Blender:
    def __init__(self, conditions: Conditions, value: Callable[[Node], float]) -> None:
        self._conditions = conditions
        self._value = value
        self.paths: dict[Split, list[_Step]] = {}
        """The longest path down from a split, bottom first. It is empty where every value below is 0."""

    def add(self, split: Split) -> None:
        below = [(each, self.paths.pop(each.to)) for each in split.branches if isinstance(each.to, Split)]
        gated = [(self._gate(split, branch), path) for branch, path in below if path]
        gate, path = max(gated, key=lambda each: len(each[1]), default=(None, []))
        others = [
            term for its, other in gated if other is not path for term in _times(_path_terms(other), its)
        ]
        others += self._stops(split)
        if gate or others:
            path.append(_Step(gate, others))
        self.paths[split] = path

    def _gate(self, split: Split, branch: Branch) -> _Term:
        assert branch.to.node is not None
        return self._case(split, [(self._conditions.passes(branch.constraint), 1.0)], branch.to.node.share)

    def _stops(self, split: Split) -> list[_Term]:
        """One CASE for all that ends at this split or at a leaf just below it."""
        arms, if_missing = [], 0.0
        for constraint, to in split.branches:
            if isinstance(to, Stop) and not to.lacks_value and (value := self._value(to.node)):
                arms.append((self._conditions.passes(constraint), value))
                if_missing += to.node.share * value if to.node.is_leaf else 0.0
        return [self._case(split, arms, if_missing)] if arms else []

    def _case(self, split: Split, arms: list[tuple[str, float]], if_missing: float) -> _Term:
        if split.node is not None and if_missing:
            arms = [*arms, (self._conditions.missing(split.branches[0].constraint.column), if_missing)]
        number = self._conditions.dialect.factor
        parts = [*(f"WHEN {test} THEN {number(value)}" for test, value in arms), f"ELSE {number(0.0)}"]
        if len(arms) <= 2:
            return _Term([f"CASE {' '.join(parts)} END"])
        return _Term(["CASE", *(INDENT + part for part in parts), "END"])


def _path_terms(path: Sequence[_Step]) -> list[_Term]:
    """The terms of the value at a path's top. A long path is its upper half, plus gates times the lower."""
    if len(path) > MAX_OPERANDS:
        lower, upper = path[: len(path) // 2], path[len(path) // 2 :]
        gates = _joined("*", [step.gate for step in upper if step.gate])
        return _times(_path_terms(lower), gates) + _path_terms(upper)
    terms: list[_Term] = []
    for gate, others in path:
        terms = (_times(terms, gate) if gate else []) + others
    return terms


def _times(terms: list[_Term], gate: _Term) -> list[_Term]:
    if not terms:
        return []
    lines, depth = _bracketed(_joined("+", terms))
    return [_Term([*lines[:-1], f") * {gate.lines[0]}", *gate.lines[1:]], max(depth, gate.depth + 2))]


def _bracketed(term: _Term) -> _Term:
    return _Term(["(", *(INDENT + line for line in term.lines), ")"], term.depth + 1)


def _joined(operator: str, operands: list[_Term]) -> _Term:
    while len(operands) > MAX_OPERANDS:
        runs = (operands[at : at + MAX_OPERANDS] for at in range(0, len(operands), MAX_OPERANDS))
        operands = [_bracketed(_joined(operator, run)) for run in runs]
    lines, depth = list(operands[0].lines), operands[0].depth
    for operand in operands[1:]:
        lines += [f"{operator} {operand.lines[0]}", *operand.lines[1:]]
        depth = max(depth, operand.depth + 2)
    return _Term(lines, depth)
