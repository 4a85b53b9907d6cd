"""Every leaf as a segment, with a number to sort by behind each cell."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from sqltree.model.segments import best_first, lower_bound, segment
from sqltree.present import segments, words
from sqltree.present.outline import tree_of
from sqltree.present.report.given import Given
from sqltree.present.report.tables import figure, percent
from sqltree.present.report.views import View

_BOUND = "Lower bound"


class _Column(NamedTuple):
    heading: str
    keys: Sequence[float | None]
    cells: Sequence[str]
    is_tested: bool = False
    """Whether it is an outcome on rows that the model did not learn from."""


def listed_leaves(view: View, given: Given) -> list[int]:
    """The leaves that had training rows, and those of a fallback tree that scores some of the given rows."""
    model, items = view.model, view.items
    order = segments.ranked(model, items)
    fallback = [at for at in range(len(items)) if view.is_fallback(at)]
    if fallback and given.at(items[fallback[0]]).n_rows:
        order += [at for at in fallback if items[at].column is None and items[at].node.weight]
    return sorted(order, key=lambda at: best_first(model, tree_of(model, items[at]), items[at].node))


def leaves(view: View, given: Given) -> dict[str, Any]:
    """The `rows` come sorted by the column `first`, the highest on top. Each is its node, cells and keys."""
    order = listed_leaves(view, given)
    columns = [*_on_given(view, order, given), *_outcomes(view, order), *_sizes(view, order)]
    headings = [column.heading for column in columns]
    rows = [
        (at, [column.cells[row] for column in columns], [_key(column.keys[row]) for column in columns])
        for row, at in enumerate(order)
    ]
    note = "Every leaf, best first by a lower bound on what it will reach on new rows."
    note += " Figures are from training, unless their heading says otherwise."
    if any(map(view.is_fallback, order)):
        note += " The tree for other groups learnt from the rows of all groups."
    return {
        "note": note,
        "headings": headings,
        "rows": rows,
        "first": headings.index(_BOUND),
        "tested": [at for at, column in enumerate(columns) if column.is_tested],
    }


def _key(value: float | None) -> float | None:
    return None if value is None or not math.isfinite(value) else value


def _column(heading: str, keys: Sequence[float | None], show: Callable[[Any], str]) -> _Column:
    return _Column(heading, keys, ["–" if key is None else show(key) for key in keys])


def _outcomes(view: View, order: list[int]) -> list[_Column]:
    model = view.model
    pairs = [(tree_of(model, view.items[at]), view.items[at].node) for at in order]
    nodes = [node for _, node in pairs]
    ranks = [node.value if node.label is None else -node.label for node in nodes]
    prediction = _Column("Prediction", ranks, [words.prediction(model, node) for node in nodes])
    bounds = [lower_bound(model, *pair) for pair in pairs]
    bound = _column(_BOUND, bounds, percent if model.classes else partial(words.mean, model))
    confidences = [words.confidence(model, *pair) for pair in pairs]
    lift, scope = ("Lift in group", "group's") if model.by else ("Lift", "all")
    if not model.classes:
        return [prediction, bound, _Column("Spread", [node.std for node in nodes], confidences)]
    if model.positive is None:
        rules = [view.rules[at] for at in order]
        confidence = _Column("Confidence", [rule.confidence for rule in rules], confidences)
        return [prediction, confidence, bound, _column(lift, [rule.lift for rule in rules], figure)]
    found, name = [segment(model, *pair) for pair in pairs], words.positive(model)
    columns = [_column(f"Rate of {name}", [each.rate for each in found], percent), bound]
    heading = "Reweighted" if words.is_reweighted(model) else "Probability"
    probability = _column(heading, [node.probabilities[model.positive] for node in nodes], percent)
    if probability.cells != columns[0].cells:
        columns.append(probability)
    return [
        *columns,
        _column(lift, [each.lift for each in found], "{:,.2f}".format),
        _column(f"Of {scope} {name}", [each.share for each in found], percent),
        prediction,
    ]


def _sizes(view: View, order: list[int]) -> list[_Column]:
    nodes = [view.items[at].node for at in order]
    weights, rows = [node.weight for node in nodes], [node.rows for node in nodes]
    if not words.is_weighted(view.model):
        return [_column("Rows", weights, figure)]
    if None in rows:
        return [_column("Weight", weights, figure)]
    return [_column("Rows", rows, figure), _column("Weight", weights, figure)]


def _on_given(view: View, order: list[int], given: Given) -> list[_Column]:
    """A leaf's outcome in training is optimistic, so that on other rows comes first."""
    if given.drift is None or given.is_training:
        return []
    model, arrivals = view.model, [given.at(view.items[at]) for at in order]
    rows = _column("Rows in given data", [each.n_rows for each in arrivals], figure)
    if given.evaluation is None:
        return [rows]
    outcomes = [each.outcome for each in arrivals]
    if model.classes:
        name = "Confidence" if model.positive is None else "Rate"
        outcome = _column(f"{name} in given data", outcomes, percent)
    else:
        outcome = _column("Mean in given data", outcomes, partial(words.mean, model))
    return [outcome._replace(is_tested=True), rows]
