"""Every leaf as a segment, with a number to sort by behind each cell."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from sqltree.model.segments import segment
from sqltree.present import segments, words
from sqltree.present.outline import tree_of
from sqltree.present.report.given import Given
from sqltree.present.report.tables import figure, percent
from sqltree.present.report.views import View


class _Column(NamedTuple):
    heading: str
    keys: Sequence[float | None]
    cells: Sequence[str]


def leaves(view: View, given: Given) -> dict[str, Any]:
    """The `rows` come sorted by the column `first`, the highest on top. Each is its node, cells and keys."""
    order = segments.ranked(view.model, view.items)
    columns = [*_outcomes(view, order), *_sizes(view, order), *_on_given(view, order, given)]
    headings = [column.heading for column in columns]
    rows = [
        (at, [column.cells[row] for column in columns], [_key(column.keys[row]) for column in columns])
        for row, at in enumerate(order)
    ]
    size = "Weight" if words.is_weighted(view.model) else "Rows"
    first = headings.index(size) if view.model.positive is None else 0
    return {"headings": headings, "rows": rows, "first": first}


def _key(value: float | None) -> float | None:
    return None if value is None or not math.isfinite(value) else value


def _column(heading: str, keys: Sequence[float | None], show: Callable[[Any], str]) -> _Column:
    return _Column(heading, keys, list(map(show, keys)))


def _outcomes(view: View, order: list[int]) -> list[_Column]:
    model = view.model
    pairs = [(tree_of(model, view.items[at]), view.items[at].node) for at in order]
    nodes = [node for _, node in pairs]
    ranks = [node.value if node.label is None else -node.label for node in nodes]
    prediction = _Column("Prediction", ranks, [words.prediction(model, node) for node in nodes])
    certainties = [words.certainty(model, *pair) for pair in pairs]
    lift, whole = ("Lift in group", "group's") if model.by else ("Lift", "all")
    if not model.classes:
        return [prediction, _Column("Spread", [node.std for node in nodes], certainties)]
    if model.positive is None:
        rules = [view.rules[at] for at in order]
        confidence = _Column("Confidence", [rule.confidence for rule in rules], certainties)
        return [prediction, confidence, _column(lift, [rule.lift for rule in rules], figure)]
    found, name = [segment(model, *pair) for pair in pairs], words.positive(model)
    rate = _column(f"Rate of {name}", [each.rate for each in found], percent)
    heading = "Reweighted" if words.is_reweighted(model) else "Probability"
    chance = _column(heading, [node.probabilities[model.positive] for node in nodes], percent)
    return [
        rate,
        *[chance] * (chance.cells != rate.cells),
        _column(lift, [each.lift for each in found], lambda each: "–" if each is None else f"{each:,.2f}"),
        _column(f"Of {whole} {name}", [each.share for each in found], percent),
        prediction,
    ]


def _sizes(view: View, order: list[int]) -> list[_Column]:
    nodes = [view.items[at].node for at in order]
    weights, rows = [node.weight for node in nodes], [node.rows for node in nodes]
    if not words.is_weighted(view.model):
        return [_column("Rows", weights, figure)]
    return [*[_column("Rows", rows, figure)] * (None not in rows), _column("Weight", weights, figure)]


def _on_given(view: View, order: list[int], given: Given) -> list[_Column]:
    """A leaf's rate in training flatters it, so the same figure on other rows stands beside it."""
    if given.drift is None or given.is_training:
        return []
    model, keys = view.model, [(view.items[at].tree_id, view.items[at].node.id) for at in order]
    found = given.drift.set_index(["tree_id", "node_id"]).loc[keys]
    rows = _column("Rows in given data", found["n_rows"].tolist(), figure)
    if given.evaluation is None:
        return [rows]
    if model.positive is not None:
        return [_column("Rate in given data", found["positive_rate"].tolist(), percent), rows]
    if model.classes:
        return [_column("Confidence in given data", found["outcome"].tolist(), percent), rows]
    means = found["outcome"].tolist()
    cells = ["–" if math.isnan(mean) else words.mean(model, mean) for mean in means]
    return [_Column("Mean in given data", means, cells), rows]
