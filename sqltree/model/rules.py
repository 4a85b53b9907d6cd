"""What a row must satisfy to reach a node: exactly, for SQL, and in words, for people."""

from dataclasses import dataclass, replace
from functools import cached_property
from unicodedata import is_normalized

from sqltree.model.columns import Column, Threshold
from sqltree.model.tree import Model, Node, TreeData
from sqltree.model.values import threshold_text

LONG_LIST = 6
"""A list of more categories than this is put as `not in` where that is shorter and says the same."""


def plain(text: str) -> str:
    """A name or label as it is, or quoted and escaped where the eye would miss something."""
    is_plain = text and text.isprintable() and text == " ".join(text.split()) and text[0] not in "'\""
    return text if is_plain and is_normalized("NFC", text) else _quoted(text)


def _quoted(text: str) -> str:
    """An accent that is stored apart from its letter is escaped too, since it looks like the joined one."""
    return repr(text) if is_normalized("NFC", text) else ascii(text)


def category_text(column: Column, category: str) -> str:
    """Text in quotes, with control characters escaped; numbers, booleans and dates bare."""
    return _quoted(category) if column.sql_type == "VARCHAR" else plain(category)


def listing(items: list[str], total: int) -> str:
    """The first few of `total` items, and a count of the rest."""
    rest = [f"… {total - len(items):,} more"] if total > len(items) else []
    return ", ".join(items + rest)


@dataclass(frozen=True)
class Constraint:
    """The values of one column that pass.

    A missing value passes if `missing`. Any other passes if `known`, `lower < value <= upper` (None is no
    bound), it is among `allowed` (None is any value, unseen ones too) and it is not among `excluded`.
    """

    column: Column
    known: bool = True
    missing: bool = False
    lower: Threshold | None = None
    upper: Threshold | None = None
    allowed: tuple[str, ...] | None = None
    excluded: tuple[str, ...] = ()

    # Words keep to what training saw, although more may pass.
    seen: tuple[str, ...] | None = None
    missing_seen: bool = False

    def narrowed(self, later: "Constraint") -> "Constraint":
        """What passes both this and a test of the same column further down."""
        lower = max((bound for bound in (self.lower, later.lower) if bound is not None), default=None)
        upper = min((bound for bound in (self.upper, later.upper) if bound is not None), default=None)
        excluded = tuple(dict.fromkeys(self.excluded + later.excluded))
        allowed = _common(self.allowed, later.allowed, excluded)
        is_empty = allowed == () or (lower is not None and upper is not None and lower >= upper)
        missing = self.missing and later.missing
        return Constraint(
            self.column,
            known=self.known and later.known and not is_empty,
            missing=missing,
            lower=lower,
            upper=upper,
            allowed=allowed,
            excluded=excluded if allowed is None else (),
            seen=_common(self.seen, later.seen, excluded) or allowed,
            missing_seen=missing and later.missing_seen,
        )

    @property
    def named(self) -> tuple[bool, tuple[str, ...]]:
        """The categories to name, and whether they are the ones that pass (else the ones that do not)."""
        if self.seen is None:
            return False, self.excluded
        if self.allowed is None and len(self.seen) > max(LONG_LIST, len(self.excluded)):
            return False, self.excluded
        return True, self.seen

    @property
    def has_or(self) -> bool:
        """Whether its words need brackets beside `and`."""
        return self.known and self.missing_seen

    @cached_property
    def text(self) -> str:
        return self.words()

    def words(self, limit: int | None = None, name: str | None = None) -> str:
        """`3 < x <= 5`, `x in ('a', 'b') or missing`, `x IS NULL`; a list is cut at about `limit`."""
        name = plain(self.column.name) if name is None else name
        if not self.known:
            return f"{name} IS NULL" if self.missing else "FALSE"
        return self._known_words(name, limit) + (" or missing" if self.missing_seen else "")

    def _known_words(self, name: str, limit: int | None) -> str:
        lower, upper = (
            None if bound is None else threshold_text(self.column, bound)
            for bound in (self.lower, self.upper)
        )
        if upper:
            return f"{lower} < {name} <= {upper}" if lower else f"{name} <= {upper}"
        if lower:
            return f"{name} > {lower}"
        if self.column.is_ordinal and self.seen and (words := _range_words(self.column, self.seen, name)):
            return words
        passing, categories = self.named
        if not categories:
            return f"{name} IS NOT NULL"
        # `… 1 more` saves nothing.
        shown = categories if len(categories) - 1 == limit else categories[:limit]
        listed = listing([category_text(self.column, each) for each in shown], len(categories))
        if len(categories) == 1:
            return f"{name} {'=' if passing else '!='} {listed}"
        return f"{name} {'in' if passing else 'not in'} ({listed})"


def _range_words(column: Column, passing: tuple[str, ...], name: str) -> str | None:
    """`grade <= 'B'`, `'A' < grade <= 'C'`. None unless `passing` is a run of some of the column's levels."""
    levels = column.categories
    start = levels.index(passing[0]) if passing[0] in levels else 0
    end = start + len(passing)
    if levels[start:end] != passing or len(passing) == len(levels):
        return None
    below, last = (category_text(column, levels[at - 1]) for at in (start, end))
    if start == 0 or end == len(levels):
        return f"{name} > {below}" if start else f"{name} <= {last}"
    return f"{below} < {name} <= {last}" if len(passing) > 1 else f"{name} = {last}"


def _common(
    first: tuple[str, ...] | None, second: tuple[str, ...] | None, excluded: tuple[str, ...]
) -> tuple[str, ...] | None:
    """The categories in both lists and not excluded, where None stands for all."""
    lists = [categories for categories in (first, second) if categories is not None]
    if not lists:
        return None
    kept = set(lists[0]).difference(excluded)
    return tuple(category for category in lists[-1] if category in kept)


@dataclass(frozen=True, slots=True)
class Rule:
    """A node's whole path, with one constraint for each column: the group first, then in order of first test.

    It holds for the rows that `apply` sends to or through the node. In a fractional tree a row that lacks a
    tested value belongs to several nodes in part, and meets no rule below that test.
    """

    constraints: tuple[Constraint, ...]
    support: float
    """The node's share of its tree's weight."""
    confidence: float | None
    """The predicted class's share of the node. None in a regression tree and for an empty branch."""
    lift: float | None
    """Confidence over that class's share of the tree."""

    @property
    def text(self) -> str:
        return self.words()

    def words(self, limit: int | None = None) -> str:
        return " and ".join(self.terms(limit))

    def terms(self, limit: int | None = None) -> list[str]:
        """The words of each constraint, ready to stand beside `and`."""
        parts = []
        for constraint in self.constraints:
            part = constraint.text if limit is None else constraint.words(limit)
            parts.append(f"({part})" if constraint.has_or and len(self.constraints) > 1 else part)
        return parts or ["all rows"]


def edge(model: Model, tree: TreeData, node: Node) -> Constraint | None:
    """The test between a node and its parent; None for the root."""
    if node.parent is None:
        return None
    parent = tree.nodes[node.parent]
    assert parent.feature is not None
    column = model.features[parent.feature]
    is_first = node.id == parent.children[0]
    if parent.split == "is_missing":
        known = is_first
    elif parent.split == "threshold":
        known = node.id in parent.children[:2]
    else:
        known = bool(node.categories) or node.takes_unseen
    if not known:
        return Constraint(column, known=False, missing=True, missing_seen=True)

    missing = node.takes_missing and not model.is_fractional
    base = Constraint(column, missing=missing, missing_seen=missing and parent.n_missing > 0)
    if parent.split == "threshold":
        return replace(base, upper=parent.threshold) if is_first else replace(base, lower=parent.threshold)
    if parent.split == "is_missing":
        return base
    if parent.split == "subset" and node.takes_unseen:
        sibling = tree.nodes[parent.children[1 if is_first else 0]]
        return replace(base, excluded=sibling.categories, seen=node.categories or None)
    return replace(base, allowed=node.categories, seen=node.categories)


def condition(model: Model, tree: TreeData, node: Node) -> str | None:
    """The edge from a node's parent in words; None for the root."""
    constraint = edge(model, tree, node)
    return constraint.text if constraint else None


def group_constraint(model: Model, tree: TreeData) -> Constraint | None:
    """The rows that a tree of a `by` model scores: its group's or, for the tree of all rows, no group's."""
    if model.by is None:
        return None
    if tree.group is not None:
        return Constraint(model.by, allowed=(tree.group,), seen=(tree.group,))
    groups = tuple(other.group for other in model.trees if other.group is not None)
    return Constraint(model.by, missing=True, missing_seen=True, excluded=groups)


def rules(model: Model, tree: TreeData) -> list[Rule]:
    """The rule of every node, by node id."""
    root = tree.nodes[0]
    group = group_constraint(model, tree)
    found: list[Rule] = []
    for node in tree.nodes:
        step = edge(model, tree, node)
        if node.parent is None or step is None:
            constraints: tuple[Constraint, ...] = (group,) if group else ()
        else:
            merged = {each.column.name: each for each in found[node.parent].constraints}
            earlier = merged.get(step.column.name)
            merged[step.column.name] = earlier.narrowed(step) if earlier else step
            constraints = tuple(merged.values())
        confidence = lift = None
        if node.label is not None and node.weight > 0:
            confidence, prior = (each.class_weights[node.label] / each.weight for each in (node, root))
            lift = confidence / prior if prior else None
        found.append(Rule(constraints, node.weight / root.weight if root.weight else 0.0, confidence, lift))
    return found
