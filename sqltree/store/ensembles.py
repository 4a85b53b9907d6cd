"""What makes stored trees one ensemble, read from its rows and checked."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from sqltree.model import Model, Node
from sqltree.model.ensemble import CurvePoint, EnsembleData, EnsembleKind
from sqltree.model.members import score_classes
from sqltree.store import schema
from sqltree.store.schema import StoredTable
from sqltree.store.soundness import require


def ensemble_data(algorithm: EnsembleKind, records: Mapping[StoredTable, Sequence[Any]]) -> EnsembleData:
    """`records` are one model's rows, whose columns are attributes."""
    classes = records[schema.CLASSES]
    require(
        len(records[schema.ENSEMBLES]) == 1,
        f"its algorithm, {algorithm!r}, does not agree with sqltree_ensembles",
    )
    (record,) = records[schema.ENSEMBLES]
    links = {0: ("identity", "exp", "expit", "square"), 2: ("logistic", "softmax")}.get(
        len(classes), ("softmax",)
    )
    require(
        record.link in (links if algorithm == "boosted" else ("identity",)),
        f"its link, {record.link!r}, does not fit its algorithm and classes",
    )
    figures = [each.weight for each in classes] or [record.mean]
    require(None not in figures, "it lacks a weight in sqltree_classes, or its mean in sqltree_ensembles")
    base = tuple(each.base for each in records[schema.SCORES])
    require(all(map(math.isfinite, base)), f"it has the impossible base {base}")
    return EnsembleData(
        kind=algorithm,
        link=record.link,
        base=base,
        weight=record.weight,
        class_weights=tuple(each.weight for each in classes),
        mean=record.mean,
        loss=record.loss,
        judge=record.judge,
        curve=tuple(map(CurvePoint._make, records[schema.CURVE])),
    )


def check_members(model: Model, scores: Sequence[Any], version: int) -> None:
    """Scoring relies on whole rounds of binary trees, in order."""
    places = [(tree.round, tree.output) for tree in model.trees]
    if model.ensemble is None:
        require(set(places) == {(None, None)}, "a tree that is no member has a round or a score_id")
        return
    is_second_class = version < 3 and model.ensemble.link == "logistic"
    require(
        [each[:2] for each in scores]
        == list(enumerate(model.classes[1:] if is_second_class else score_classes(model))),
        "sqltree_scores does not list the scores that its link needs",
    )
    outputs = [each.score_id for each in scores] or [None]
    rounds = range(1, len(places) // len(outputs) + 1)
    require(
        places == [(number, output) for number in rounds for output in outputs],
        "its members do not make whole rounds, in order of round and score_id",
    )
    for tree_id, tree in enumerate(model.trees):
        require(
            not model.is_fractional and all(map(_is_binary, tree.nodes)),
            f"tree {tree_id} is a member, and so must send each row to one of two adjacent children",
        )


def _is_binary(node: Node) -> bool:
    return node.is_leaf or (node.split != "multiway" and node.children[1:] == (node.children[0] + 1,))
