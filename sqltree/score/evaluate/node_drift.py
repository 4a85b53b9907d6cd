"""Where a batch falls in a tree, and its outcome there, against training."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from sqltree.engines.base import Engine
from sqltree.model import TIE, Column, Model, Node, TreeData
from sqltree.model.exposure import as_rates
from sqltree.model.rules import Constraint, rules
from sqltree.model.segments import Segment, segment
from sqltree.model.smoothing import observed_mean
from sqltree.score.evaluate.batches import Batch
from sqltree.score.evaluate.binning import centre_of, moments, squared
from sqltree.score.evaluate.shift_tests import Sample, has_moved
from sqltree.score.run.scorer import Scorer
from sqltree.sql.render import literal

_NODES = {"number": "INTEGER", "last": "INTEGER", "parent": "INTEGER", "share": "DOUBLE", "label": "INTEGER"}
FEWEST_ROWS = 10
"""An outcome is tested only where so many rows stand behind each figure."""
_SELECTION = 3
"""A split was chosen for how its rows happened to fall, so they count as so many times fewer."""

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
    deviations: float = 0.0
    """The sum by weight of the squares of a number, about `centre_of`."""
    effective_rows: float = 0.0
    """Of all its rows, with a target or not."""


_Arrivals = dict[tuple[int, int], _Arrival]
"""By tree and node."""
_NONE = _Arrival()


def node_drift(
    engine: Engine, model: Model, batch: Batch, clustering: float, tolerance: float
) -> pd.DataFrame:
    """`clustering` is the number of the batch's rows that one entity has."""
    model = as_rates(model)
    if model.options.get("class_factors") and model.target.name not in batch.typed:
        model = _without_class_weights(model)
    scorer = Scorer(engine, model, batch.relation, batch.typed)
    arrivals = _arrivals(scorer, batch)
    fallback = [_fallback_record(key[1], each) for key, each in arrivals.items() if model.by and not key[0]]
    # The tree of all rows was trained on every group, so it is compared with every group.
    ungrouped = replace(model, by=None, trees=model.trees[:1])
    if model.by is not None:
        arrivals |= _arrivals(Scorer(engine, ungrouped, batch.relation, batch.typed), batch)
    n_rows, total, *_ = everyone = arrivals[0, 0]
    total = total or 1.0
    tested = [key for key, each in arrivals.items() if each.known and each.n_rows >= FEWEST_ROWS]
    # Training's rows are as unevenly weighted and as clustered as its distributions say.
    effective_ratio = next(
        (each.effective_rows / each.n_rows for each in model.distributions if each.subject == "outcome"), 1.0
    )

    def outcome_moved(tree: TreeData, node: Node, now: _Arrival) -> bool | None:
        if not (now.known and node.weight):
            return None
        before, after = _samples(model, tree, node, now)
        before = before._replace(
            size=before.size * effective_ratio / (1 if node.parent is None else _SELECTION)
        )
        after = after._replace(size=after.size / clustering)
        is_enough = min(before.size, after.size) >= FEWEST_ROWS
        return is_enough and has_moved(before, after, tolerance, max(1, len(tested)))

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
                    "psi": psi_term(before, share, 0.5 / n_rows),
                    "train_share": before,
                    "share": share,
                    "n_rows": count,
                    "prediction": repr(node.value) if node.label is None else model.classes[node.label],
                    "train_outcome": _training_outcome(model, tree, node),
                    "outcome": math.nan if outcome is None else outcome,
                }
                | _positives(model, tree_id, node, arrivals)
                | {"outcome_moved": outcome_moved(tree, node, arrivals.get((tree_id, node.id), _NONE))}
            )
    frame = pd.DataFrame(records).astype({"outcome_moved": "boolean"})
    if model.by is not None:
        frame.attrs["unseen_groups"], counts = _unseen_groups(scorer, model.by)
        frame.attrs["fallback"] = fallback
        frame[["n_unseen_groups", "n_unseen_rows"]] = 0
        frame.loc[0, ["n_unseen_groups", "n_unseen_rows"]] = counts
    frame.attrs["effective_rows"] = max(everyone.effective_rows / clustering, 1e-9)
    leaves = frame[frame["is_leaf"]]
    frame.attrs["psi"] = max(_index(each, 0.5 / n_rows) for _, each in leaves.groupby(leaves["tree_id"] > 0))
    moved = (frame["outcome"] - frame["train_outcome"]).abs() * frame["share"]
    order = pd.DataFrame({"psi": frame["psi"], "moved": moved}).round(12)
    return frame.loc[order.sort_values(["psi", "moved"], ascending=False).index].reset_index(drop=True)


def _fallback_record(node_id: int, now: _Arrival) -> dict[str, float | None]:
    """The rows that reach a node of the tree of all rows because their group has no tree."""
    rate = now.positives / now.known if now.known else None
    return {"node_id": node_id, "n_rows": now.n_rows, "outcome": now.outcome, "positive_rate": rate}


def psi_term(before: float, after: float, least: float) -> float:
    """A node's term of the population stability index. A share of 0 stands in as at most `least`."""
    low, high = sorted((before, after))
    low = low or min(least, high)
    return (high - low) * math.log(high / low) if high else 0.0


def _index(leaves: pd.DataFrame, least: float) -> float:
    """The sum of the leaves' terms, and of one for the rows that come to none of them."""
    rest = (1 - float(leaves[name].sum()) for name in ("train_share", "share"))
    before, after = (share if share > TIE else 0.0 for share in rest)
    return round(float(leaves["psi"].sum()) + psi_term(before, after, least), 12)


def _samples(model: Model, tree: TreeData, node: Node, now: _Arrival) -> tuple[Sample, Sample]:
    """The positive class's rate, or else the node's class's, or the mean. Sizes follow Kish's rule."""
    n_before, n_after = node.rows or node.weight, now.known**2 / now.squares
    if model.positive is not None:
        return Sample(segment(model, tree, node).rate or 0.0, n_before), Sample(
            now.positives / now.known, n_after
        )
    before, after = _training_outcome(model, tree, node), now.outcome or 0.0
    if model.classes:
        return Sample(before, n_before), Sample(after, n_after)
    std = moments((after - centre_of(model)) * now.known, now.deviations, now.known, model)[1]
    return Sample(before, n_before, node.std), Sample(after, n_after, std)


def _without_class_weights(model: Model) -> Model:
    """Rows without a class cannot be given their class's weight, so training's are counted without it too."""

    def real(tree: TreeData, node: Node) -> Node:
        weights = model.real_weights(tree, node)
        return replace(node, weight=sum(weights), class_weights=weights)

    trees = tuple(replace(tree, nodes=tuple(real(tree, node) for node in tree.nodes)) for tree in model.trees)
    options = {name: each for name, each in model.options.items() if not name.endswith("class_factors")}
    return replace(model, trees=trees, options=options)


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


def _arrivals(scorer: Scorer, batch: Batch) -> _Arrivals:
    engine, model, numbering = scorer.engine, scorer.model, scorer.numbering
    carry = {"y": batch.typed.get(model.target.name, "NULL"), "w": batch.row_weight}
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
        squared_deviation=squared(model, f"(actual - {literal(centre_of(model))})"),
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
