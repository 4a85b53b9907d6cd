"""The share and the outcome of each segment, in training and in the given data."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import pandas as pd

from sqltree.model import Model
from sqltree.present import words
from sqltree.present.report import training
from sqltree.present.report.given import Given
from sqltree.present.report.tables import Facts, Row, Table, percent
from sqltree.present.report.views import View

_LISTED = 10


def leaves(view: View, given: Given) -> Table:
    """The leaves that moved most. Unlike nodes, they share no rows."""
    assert given.drift is not None
    positions = {(item.tree_id, item.node.id): at for at, item in enumerate(view.items)}
    heading, key, show = _outcome(view.model)
    rows = []
    for record in given.drift[given.drift["is_leaf"]].to_dict("records"):
        at = positions[record["tree_id"], record["node_id"]]
        if not view.is_fallback(at):  # Its figures are those of all groups, which have their own rows here.
            rows.append(Row(view.terms(at), _cells(given.drift, record, key, show), at))
    return Table(_headings(given.drift, "Rule", heading), rows[:_LISTED], len(rows))


def bands(model: Model, frame: pd.DataFrame) -> Table:
    """An ensemble's segments are ranges of its score."""
    heading, _, show = _outcome(model)
    rows = [Row(each["rule"], _cells(frame, each, "outcome", show)) for each in frame.to_dict("records")]
    return Table(_headings(frame, "Band of the score", heading), rows[:_LISTED], len(rows))


def node_facts(view: View, at: int, given: Given) -> Facts:
    """For a node's panel."""
    if given.drift is None or given.model.ensemble or given.is_training:
        return []
    heading, _, show = _outcome(view.model)
    n_rows, outcome = given.at(view.items[at])
    rows = words.row_count(n_rows)
    return [
        (
            "Given data",
            rows if outcome is None else f"{rows}, {heading[0].lower()}{heading[1:]} {show(outcome)}",
        )
    ]


def _outcome(model: Model) -> tuple[str, str, Callable[[float], str]]:
    """Its heading, its column in a tree's drift, and how a value is written."""
    if model.positive is not None:
        return f"Rate of {words.positive(model)}", "positive_rate", percent
    if model.classes:
        return "Confidence", "outcome", percent
    return "Mean", "outcome", partial(training.amount, model)


def _headings(frame: pd.DataFrame, first: str, outcome: str) -> list[str]:
    return [first, "Share of rows", "Index", *([outcome, "Outcome"] if frame.attrs["outcome"] else [])]


def _cells(
    frame: pd.DataFrame, record: Mapping[Any, Any], key: str, show: Callable[[float], str]
) -> list[str]:
    cells = [f"{percent(record['train_share'])} → {percent(record['share'])}", f"{record['psi']:.3f}"]
    if not frame.attrs["outcome"]:
        return cells
    outcomes = ("–" if pd.isna(each) else show(each) for each in (record[f"train_{key}"], record[key]))
    has_moved = pd.notna(record["outcome_moved"]) and record["outcome_moved"]
    return [*cells, " → ".join(outcomes), "moved" if has_moved else ""]
