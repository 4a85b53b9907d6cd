"""The few segments at the top of the page. Only a figure from rows that were not learnt from is in bold."""

from typing import NamedTuple

from sqltree.model import Model, Node
from sqltree.model.segments import lower_bound, segment
from sqltree.model.smoothing import observed_mean
from sqltree.present import segments, words
from sqltree.present.outline import Item, tree_of
from sqltree.present.report import training
from sqltree.present.report.given import Given
from sqltree.present.report.tables import figure, percent
from sqltree.present.report.views import View

_SEGMENTS = 3
_MIN_TEST_ROWS = 10
"""The outcome of fewer given rows than this is too noisy for a headline."""
_MIN_SHARE = 0.05
"""The share of the rows that a regression's highest and lowest segments must have, if any has."""


class TopSegment(NamedTuple):
    name: list[str]
    """The terms of its rule."""
    link: int
    outcome: str
    is_tested: bool
    """Whether the outcome is that of the given data."""
    details: str


class TopSegments(NamedTuple):
    rows: list[TopSegment]
    note: str


def top_segments(view: View, given: Given) -> TopSegments:
    model, order = view.model, segments.ranked(view.model, view.items)
    if len(order) < 2:
        return TopSegments([], "None: the tree has one leaf, and gives every row the same answer.")
    if model.positive is not None:
        best, together = segments.top(model, view.items, order, _SEGMENTS)
        note = f"In training, these had the most rows with {words.outcome(model)} beyond chance."
        if len(best) > 1:
            note += f" {together}"
    elif model.classes:
        first_of_class = {view.items[at].node.label: at for at in reversed(order)}
        best = [at for at in order if at in first_of_class.values()][:_SEGMENTS]
        note = "The surest segments, each of another class."
    else:
        best = _high_typical_low(view)
        note = "The highest and the lowest segment of some size, and the largest of the rest."
    rows = [TopSegment(view.terms(at), at, *_described(model, view.items[at], given)) for at in best]
    if model.classes and not all(row.is_tested for row in rows):
        note += " A segment looks better in training than it is, so “at least” is a cautious estimate."
    return TopSegments(rows, note)


def _high_typical_low(view: View) -> list[int]:
    """Nodes of any depth that share no rows. The extreme leaves of a regression are slivers."""
    items = view.items
    least = _MIN_SHARE * items[0].node.weight

    def path(at: int | None) -> set[int]:
        found = set()
        while at is not None:
            found.add(at)
            at = items[at].parent
        return found

    def apart_from(*chosen: int) -> list[int]:
        """Those large enough, if there are any."""
        excluded = set().union(*map(path, chosen))
        below = set(chosen)
        for at, item in enumerate(items):
            if item.parent in below:
                below.add(at)
        free = [at for at in range(1, len(items)) if at not in excluded and at not in below]
        free = [at for at in free if items[at].node.weight and not view.is_fallback(at)]
        return [at for at in free if items[at].node.weight >= least] or free

    def value(at: int) -> float:
        return items[at].node.value or 0.0

    ends = [max(apart_from(), key=value)]
    ends += sorted(apart_from(*ends), key=value)[:1]
    largest = sorted(apart_from(*ends), key=lambda at: -items[at].node.weight)[:1]
    return sorted([*ends, *largest], key=value, reverse=True)


def _described(model: Model, item: Item, given: Given) -> tuple[str, bool, str]:
    node, tree, now = item.node, tree_of(model, item), given.at(item)
    if model.positive is not None:
        trained = segment(model, tree, node).rate or 0.0
    elif node.label is None:
        trained = observed_mean(model, tree, node)
    else:
        trained = node.class_weights[node.label] / node.weight
    in_training = f"In training {_outcome(model, node, trained)}, {words.size(model, node)}."
    if not (given.is_test_set and now.outcome is not None and now.n_rows >= _MIN_TEST_ROWS):
        if node.label is None:
            return f"Predicts {words.prediction(model, node)}", False, in_training
        return f"At least {_outcome(model, node, lower_bound(model, tree, node))}", False, in_training
    tested = f"Of {figure(now.n_rows)} rows in the given data"
    return _outcome(model, node, now.outcome), True, f"{tested}. {in_training}"


def _outcome(model: Model, node: Node, value: float) -> str:
    if node.label is None:
        return f"{training.amount(model, value)} on average"
    name = words.prediction(model, node) if model.positive is None else words.positive(model)
    return f"{percent(value)} {name}"
