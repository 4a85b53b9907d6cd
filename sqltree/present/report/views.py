"""The trees that the page shows: the model's own, or the first members of an ensemble."""

from collections.abc import Callable
from typing import NamedTuple

from sqltree.model import Model
from sqltree.model.members import adds_to, member
from sqltree.model.rules import Constraint, Rule, plain
from sqltree.present import words
from sqltree.present.outline import Item, abridged, item_rules, outline

MEMBERS, MEMBER_NODES = 6, 255
"""So many members are shown, each by so many of its heaviest nodes. A forest can have millions."""

_LINE = 90


class View(NamedTuple):
    model: Model
    items: list[Item]
    rules: list[Rule]
    """Of each item."""
    name: str = ""

    def is_fallback(self, at: int) -> bool:
        """Whether an item is in the tree of all rows of a `by` model, whose rows the groups count already."""
        return len(self.model.trees) > 1 and self.items[at].tree_id == 0

    def terms(self, at: int) -> list[str]:
        """The short words of each condition of an item's rule."""
        terms = [bracketed(each, brief(each.words)) for each in self.rules[at].constraints]
        if self.is_fallback(at):
            terms[0] = fallback_name(self.model)
        return terms or ["all rows"]


def brief(render: Callable[[int | None], str]) -> str:
    """A condition with as many of its categories as fit a line, and at least one."""
    return next(
        (text for limit in range(words.LISTED, 1, -1) if len(text := render(limit)) <= _LINE), render(1)
    )


def bracketed(constraint: Constraint, text: str) -> str:
    """Its words, fit to stand beside `and`."""
    return f"({text})" if constraint.has_or else text


def views(model: Model) -> list[View]:
    if model.ensemble is None:
        items = outline(model)
        return [View(model, items, item_rules(model, items))]
    return [_member(model, at) for at in range(min(MEMBERS, len(model.trees)))]


def fallback_name(model: Model) -> str:
    """What the page calls the tree that scores groups without one of their own."""
    assert model.by is not None
    return f"any other {plain(model.by.name)}"


def _member(model: Model, position: int) -> View:
    alone = member(model, position)
    items = abridged(outline(alone), MEMBER_NODES, None)
    score = adds_to(alone)
    name = f"Tree {position}" + (f", adds to {plain(score)}" if score else "")
    return View(alone, items, item_rules(alone, items), name)
