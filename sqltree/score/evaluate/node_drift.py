"""Drift: where new data falls in a tree, against where training data fell."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from sqltree.data import Data
from sqltree.engines.base import Engine
from sqltree.errors import SqlTreeError, warn
from sqltree.model import TIE, Column, Model, Node, TreeData
from sqltree.model.rules import Constraint, rules
from sqltree.model.segments import Segment, segment
from sqltree.model.smoothing import observed_mean
from sqltree.score.compile.refusals import check_is_tree
from sqltree.score.run.reading import open_data, target_column
from sqltree.score.run.scorer import Scorer

_NODES = {"number": "INTEGER", "last": "INTEGER", "parent": "INTEGER", "share": "DOUBLE", "label": "INTEGER"}
STANDARD_ERRORS = 3
FEWEST_ROWS = 10
"""An outcome has moved if it is that far from training's, and that many rows stand behind each figure."""

NAMED_GROUPS = 20


class _Arrival(NamedTuple):
    """The new rows at a node."""

    n_rows: float = 0.0
    weight: float = 0.0
    outcome: float | None = None
    known: float = 0.0
    """The weight of those that have a target. This and what follows are without `class_weight`."""
    positives: float = 0.0
    squares: float = 0.0
    """The sum of their squared weights."""


_Arrivals = dict[tuple[int, int], _Arrival]
"""By tree and node."""
_NONE = _Arrival()


def drift(engine: Engine, model: Model, data: Data) -> pd.DataFrame:
    check_is_tree(model, "drift")
    weight = model.options.get("weight")
    optional = [target_column(model), *([Column(weight, "numeric", "DOUBLE")] if weight else [])]
    scorer, scoring = open_data(engine, model, data, optional=optional)
    typed = scoring.typed
    _warn_of_other_weights(model, typed)
    arrivals = _arrivals(scorer, typed)
    # The tree of all rows was trained on every group, so it is compared with every group.
    ungrouped = replace(model, by=None, trees=model.trees[:1])
    if model.by is not None:
        arrivals |= _arrivals(Scorer(engine, ungrouped, scoring.relation, typed), typed)
    n_rows, total, *_ = arrivals.get((0, 0), _NONE)
    if not total:
        raise SqlTreeError(f"The data has no {'weight' if n_rows else 'rows'} to compare with training.")

    records = []
    for tree_id, tree in enumerate(model.trees):
        for node, rule in zip(tree.nodes, rules(model if tree_id else ungrouped, tree), strict=True):
            count, its_weight, outcome, *_ = arrivals.get((tree_id, node.id), _NONE)
            before, share = node.weight / model.trees[0].nodes[0].weight, its_weight / total
            records.append(
                {
                    "tree_id": tree_id,
                    "node_id": node.id,
                    "is_leaf": node.is_leaf,
                    "rule": rule.text,
                    "psi": _psi(before, share, 0.5 / n_rows),
                    "train_share": before,
                    "share": share,
                    "n_rows": count,
                    "prediction": repr(node.value) if node.label is None else model.classes[node.label],
                    "train_outcome": _training_outcome(model, tree, node),
                    "outcome": math.nan if outcome is None else outcome,
                }
                | _positives(model, tree_id, node, arrivals)
                | {"outcome_moved": _has_moved(model, tree_id, node, arrivals.get((tree_id, node.id), _NONE))}
            )
    frame = pd.DataFrame(records).astype({"outcome_moved": "boolean"})
    if model.by is not None:
        frame.attrs["unseen_groups"], counts = _unseen_groups(scorer, model.by)
        frame[["n_unseen_groups", "n_unseen_rows"]] = 0
        frame.loc[0, ["n_unseen_groups", "n_unseen_rows"]] = counts
    leaves = frame[frame["is_leaf"]]
    frame.attrs["psi"] = max(_index(each, 0.5 / n_rows) for _, each in leaves.groupby(leaves["tree_id"] > 0))
    moved = (frame["outcome"] - frame["train_outcome"]).abs() * frame["share"]
    order = pd.DataFrame({"psi": frame["psi"], "moved": moved}).round(12)
    return frame.loc[order.sort_values(["psi", "moved"], ascending=False).index].reset_index(drop=True)


def _psi(before: float, after: float, least: float) -> float:
    """A node's term of the population stability index. A share of 0 stands in as at most `least`."""
    low, high = sorted((before, after))
    low = low or min(least, high)
    return (high - low) * math.log(high / low) if high else 0.0


def _index(leaves: pd.DataFrame, least: float) -> float:
    """The sum of the leaves' terms, and of one for the rows that come to none of them."""
    rest = (1 - float(leaves[name].sum()) for name in ("train_share", "share"))
    before, after = (share if share > TIE else 0.0 for share in rest)
    return round(float(leaves["psi"].sum()) + _psi(before, after, least), 12)


def _has_moved(model: Model, tree_id: int, node: Node, now: _Arrival) -> bool | None:
    """A z-test of the rate or mean. Unequal weights make for fewer effective rows, by Kish's rule."""
    tree, after = model.trees[tree_id], now.outcome
    before: float | None = _training_outcome(model, tree, node)
    if model.positive is not None and now.known:
        before, after = segment(model, tree, node).rate, now.positives / now.known
    if before is None or after is None or not node.weight:
        return None
    per_weight = now.known / now.squares
    n_before, n_after = (
        (sum(model.real_weights(tree, node)) or node.weight) * per_weight,
        now.known * per_weight,
    )
    pooled = (n_before * before + n_after * after) / (n_before + n_after)
    variance = pooled * abs(1 - pooled) if model.classes else node.std**2
    error = math.sqrt(variance * (1 / n_before + 1 / n_after))
    is_far = abs(after - before) > STANDARD_ERRORS * error and not math.isclose(after, before)
    return is_far and min(n_before, n_after) >= FEWEST_ROWS


def _unseen_groups(scorer: Scorer, by: Column) -> tuple[dict[str, int], list[int]]:
    """The commonest values of `by` that have no tree, with their rows; then how many there are of both."""
    groups = scorer.model.named_categories.get(by, ())
    test = scorer.conditions.passes(Constraint(by, excluded=groups))
    values = {"scored": scorer.query(route=False), "column": scorer.aliases[by.name], "test": test}
    rows = scorer.engine.rows(
        scorer.engine.render("score/evaluate/new_groups.sql", limit=NAMED_GROUPS, **values)
    )
    return {group: count for group, count, *_ in rows}, list(rows[0][2:]) if rows else [0, 0]


def _training_outcome(model: Model, tree: TreeData, node: Node) -> float:
    if not node.weight:
        return math.nan
    if node.label is None:
        return observed_mean(model, tree, node)
    return node.class_weights[node.label] / node.weight


def _positives(model: Model, tree_id: int, node: Node, arrivals: _Arrivals) -> dict[str, float]:
    if model.positive is None:
        return {}
    before = segment(model, model.trees[tree_id], node)._asdict()
    here, whole = (arrivals.get((tree_id, at), _NONE)[3:5] for at in (node.id, 0))
    after = Segment.of(*here, *whole)._asdict()
    return {
        f"{prefix}positive_{name}": math.nan if figures[name] is None else figures[name]
        for name in ("rate", "lift", "share")
        for prefix, figures in (("train_", before), ("", after))
    }


def _warn_of_other_weights(model: Model, typed: Mapping[str, str]) -> None:
    needed = [model.options.get("weight"), model.options.get("class_factors") and model.target.name]
    if lacking := [name for name in needed if name and name not in typed]:
        warn(
            f"Training weighed its rows by {' and '.join(map(repr, lacking))}, which this data lacks, "
            "so shares can differ where nothing has drifted."
        )


def _arrivals(scorer: Scorer, typed: Mapping[str, str]) -> _Arrivals:
    engine, model, numbering = scorer.engine, scorer.model, scorer.numbering
    carry = {
        "y": typed.get(model.target.name, "NULL"),
        "w": typed.get(model.options.get("weight") or "", "1"),
    }
    rows = [
        (
            number,
            numbering.last[tree_id, node.id],
            None if node.parent is None else numbering.number[tree_id, node.parent],
            node.share,
            node.label,
        )
        for number, (tree_id, node) in enumerate(numbering.nodes, 1)
    ]
    nodes = engine.values("nodes", _NODES, rows)
    counting = engine.render(
        "score/evaluate/node_drift.sql",
        scored=scorer.query(carry),
        weight=_weight(scorer),
        actual=scorer.actual(),
        nodes=nodes,
        moves=scorer.moves() if model.is_fractional else {},
        tested=list(scorer.aliases.values()),
        is_regression=model.task == "regression",
        positive=model.positive,
    )
    found = {number: figures for number, *figures in engine.rows(counting)}
    engine.drop(nodes)
    return {key: _Arrival(*found[number]) for key, number in numbering.number.items() if number in found}


def _weight(scorer: Scorer) -> str:
    """A row's weight as training counted it. Balanced groups each have class factors of their own."""
    model = scorer.model

    def factor(factors: Sequence[float]) -> str:
        arms = " ".join(f"WHEN {at} THEN {scorer.dialect.factor(each)}" for at, each in enumerate(factors))
        return f"CASE {scorer.actual()} {arms} ELSE 1 END"

    if not model.options.get("class_factors"):
        return "CAST(w AS DOUBLE)"
    of_groups = model.options.get("group_class_factors", {})
    own = " ".join(
        f"WHEN {scorer.numbering.passes(tree_id, tree.nodes[0])} THEN {factor(of_groups[tree.group])}"
        for tree_id, tree in enumerate(model.trees)
        if tree.group in of_groups
    )
    shared = factor(model.options["class_factors"])
    return "CAST(w AS DOUBLE) * " + (f"CASE {own} ELSE {shared} END" if own else shared)
