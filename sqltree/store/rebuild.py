"""A model from the rows of the stored tables. Anyone may have edited those, so they are checked."""

import json
import re
from collections import defaultdict, namedtuple
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC
from typing import Any, get_args

from sqltree.engines.base import Row
from sqltree.errors import SqlTreeError
from sqltree.model import (
    Candidate,
    Column,
    Kind,
    LoadReport,
    Model,
    Node,
    PruningStep,
    Threshold,
    TreeData,
    decision,
    migrations,
)
from sqltree.model.columns import DATE_PARTS
from sqltree.model.ensemble import EnsembleKind
from sqltree.model.notation import Notation
from sqltree.model.tree import QUANTILES
from sqltree.store import schema, thresholds
from sqltree.store.distributions import DISTRIBUTIONS, read_distributions
from sqltree.store.edits import is_edited
from sqltree.store.ensembles import check_members, ensemble_data
from sqltree.store.held_out import with_held_out
from sqltree.store.rows import tree_role
from sqltree.store.schema import StoredTable
from sqltree.store.soundness import (
    DamageError,
    check_figures,
    check_labels,
    check_links,
    check_splits,
    require,
)

Record = Any
"""A row whose columns are attributes."""

_TYPE = re.compile(r"[A-Z_]+( WITH TIME ZONE|\(\d+, ?\d+\))?")


def rebuild(rows: Callable[[StoredTable], Sequence[Row]]) -> Model:
    """`rows` gives one model's rows of a table, in key order. Raises DamageError.

    What its format did not have is NULL, or has no rows.
    """
    return _Reader(rows).model()


def _records(table: StoredTable, rows: Sequence[Row]) -> list[Record]:
    names = ["label" if name == "class" else name for name in table.types]
    return list(map(namedtuple("Record", names)._make, rows))  # type: ignore[attr-defined]


def _grouped(records: Sequence[Record], width: int) -> defaultdict[Row, list[Record]]:
    """By their first `width` columns: the tree, or the tree and node."""
    groups = defaultdict(list)
    for record in records:
        groups[record[:width]].append(record)
    return groups


def _column(name: str, record: Record) -> Column:
    require(record.kind in get_args(Kind), f"the column {name!r} has the unknown kind {record.kind!r}")
    is_type = _TYPE.fullmatch(str(record.sql_type))  # It is written into SQL as it is.
    require(is_type, f"the column {name!r} has the unknown sql_type {record.sql_type!r}")
    try:
        notation = Notation.from_json(record.notation)
    except ValueError:
        raise DamageError(f"the column {name!r} has the unreadable notation {record.notation!r}") from None
    return Column(name, record.kind, record.sql_type, record.n_missing, notation=notation)


class _Reader:
    def __init__(self, rows: Callable[[StoredTable], Sequence[Row]]) -> None:
        self.records = records = {table: _records(table, rows(table)) for table in schema.ESSENTIAL}
        self.rows = rows
        algorithms = {record.algorithm for record in records[schema.MODELS]}
        self.is_boosted = "boosted" in algorithms
        self.is_ensemble = not algorithms.isdisjoint(get_args(EnsembleKind))
        if self.is_ensemble:
            records |= {table: _records(table, rows(table)) for table in schema.OF_ENSEMBLES}
        self.seen = _grouped(records[schema.CATEGORIES], 1)
        self.origins = {column.name: column for column in self.columns("origin")}
        self.features = tuple(map(self.feature, records[schema.FEATURES]))
        self.positions = {column.name: position for position, column in enumerate(self.features)}
        self.classes = {record.label: position for position, record in enumerate(records[schema.CLASSES])}
        self.nodes = _grouped(records[schema.NODES], 1)
        self.pruning = _grouped(records[schema.PRUNING], 1)
        self.categories = _grouped(records[schema.NODE_CATEGORIES], 2)
        self.node_classes = _grouped(records[schema.NODE_CLASSES], 2)
        self.candidates = _grouped(records[schema.CANDIDATES], 2)

    def model(self) -> Model:
        require(len(self.records[schema.MODELS]) == 1, "it has several rows in sqltree_models")
        (record,) = self.records[schema.MODELS]
        task = "classification" if self.classes else "regression"
        require(record.task == task, f"its task, {record.task!r}, does not agree with sqltree_classes")
        targets, groups = self.columns("target"), self.columns("group")
        require(len(targets) == 1, "sqltree_columns does not name one target")
        trees = self.records[schema.TREES]
        tree_ids = [tree.tree_id for tree in trees]
        ensemble = ensemble_data(record.algorithm, self.records) if self.is_ensemble else None
        require(
            tree_ids == list(range(max(len(self.nodes), 1)))
            and (len(trees) == 1 or len(groups) == 1 or ensemble),
            "sqltree_trees does not list the trees of sqltree_nodes, numbered from 0",
        )
        in_full = {
            _column(each.feature, each): self.features[at]
            for at, each in enumerate(self.records[schema.FEATURES])
        }
        read = tuple(in_full.get(column, column) for column in self.columns("read"))
        left_out = {each.column_name: each.reason for each in self.records[schema.COLUMNS] if each.reason}
        model = Model(
            target=targets[0],
            task=record.task,
            classes=tuple(self.classes),
            features=self.features,
            trees=tuple(map(self.tree, trees)),
            options=_options(record.options),
            source=record.source,
            report=LoadReport(record.n_rows + record.n_skipped, record.n_skipped, read, left_out),
            trained_at=record.trained_at.replace(tzinfo=UTC),
            by=groups[0] if groups else None,
            exposure=next(iter(self.columns("exposure")), None),
            ensemble=ensemble,
        )
        require(
            bool(model.exposure) == bool(model.options.get("exposure")),
            "its options and sqltree_columns do not agree on an exposure",
        )
        for tree, stored in zip(model.trees, trees, strict=True):
            require(
                record.format_version == 1 or stored.role == tree_role(model, tree),
                f"tree {stored.tree_id} has the role {stored.role!r}, and not {tree_role(model, tree)!r}",
            )
        costs = {(each.actual, each.predicted): each.cost for each in self.records[schema.COSTS]}
        try:
            model = decision.with_options(model, record.positive, record.threshold, costs or None)
        except SqlTreeError as error:
            raise DamageError(f"its decision cannot be made ({error})") from None
        version = record.format_version
        check_members(model, self.records.get(schema.SCORES, []), version)
        check_labels(model)
        if version == 1:
            return migrations.from_format_1(model)
        if version == 2:
            figures = self.records[schema.ENSEMBLES][0].held_out if ensemble else None
            return migrations.from_format_2(with_held_out(model, figures, (), ()))
        model = replace(model, distributions=read_distributions(model, self.records[DISTRIBUTIONS]))
        importance = _records(schema.IMPORTANCE, self.rows(schema.IMPORTANCE))
        return with_held_out(model, record.held_out, importance, self.records[schema.INTERVALS])

    def feature(self, record: Record) -> Column:
        name, origin, part = record.feature, self.origins.get(record.origin), record.date_part
        is_part = origin is not None and part in DATE_PARTS  # The part is written into SQL as it is.
        require(is_part or (record.origin, part) == (None, None), f"{name!r} is no part of a column of dates")
        return replace(
            _column(name, record),
            categories=tuple(each.category for each in self.seen[name,]),
            is_ordinal=bool(record.is_ordinal),
            span=(record.earliest, record.latest) if record.earliest and record.latest else None,
            origin=origin,
            part=part,
        )

    def columns(self, role: str) -> tuple[Column, ...]:
        return tuple(
            _column(each.column_name, each) for each in self.records[schema.COLUMNS] if each.role == role
        )

    def tree(self, record: Record) -> TreeData:
        records = self.nodes[record.tree_id,]
        try:
            children = check_links([(each.node_id, each.parent_id, each.depth) for each in records])
            nodes = tuple(map(self.node, records, children))
            steps = tuple(map(self.step, self.pruning[record.tree_id,]))
            tree = _without_gaps(TreeData(nodes, record.group_value, steps))
            tree = replace(tree, round=record.round, output=record.score_id)
            check_splits(tree.nodes, self.features)
            check_figures(tree.nodes)
            return replace(tree, is_stale=is_edited(tree, self.features, record.counted_splits))
        except DamageError as error:
            raise DamageError(f"in tree {record.tree_id}, {error}") from None

    def node(self, record: Record, children: list[int]) -> Node:
        key, node = record[:2], f"node {record.node_id}"
        require(record.is_leaf != bool(children), f"{node} has {len(children)} children, against its is_leaf")
        classes = {} if self.is_boosted else self.classes
        shares = {each.label: each for each in self.node_classes[key]}
        require(shares.keys() == classes.keys(), f"{node} lacks a class's row in sqltree_node_classes")
        is_known = record.prediction in classes if classes else record.value is not None
        require(is_known, f"{node} predicts {record.prediction!r}, which is no class and has no value")
        quantiles = tuple(getattr(record, name) for name in QUANTILES)
        return Node(
            id=record.node_id,
            parent=record.parent_id,
            depth=record.depth,
            weight=record.weight,
            impurity=record.impurity,
            class_weights=tuple(shares[label].weight for label in classes),
            probabilities=tuple(shares[label].probability for label in classes),
            label=classes.get(record.prediction),
            value=record.value,
            quantiles=() if None in quantiles else quantiles,
            residual_std=record.residual_std,
            rows=record.n_rows,
            children=tuple(children),
            feature=self.position(record.split_feature) if children else None,
            split=record.split_kind if children else None,
            threshold=self.threshold(record.split_feature, record) if children else None,
            neighbours=self.neighbours(record) if children else None,
            n_missing=record.n_missing,
            candidates=tuple(map(self.candidate, self.candidates[key])),
            categories=tuple(each.category for each in self.categories[key]),
            share=record.branch_share,
            takes_missing=record.takes_missing,
            takes_unseen=record.takes_unseen,
        ).with_std(record.std)

    def candidate(self, record: Record) -> Candidate:
        figures = record.gain, record.split_info, record.gain_ratio, record.gini_index, record.improvement
        feature, threshold = self.position(record.feature), self.threshold(record.feature, record)
        side = _listed(record.categories), record.n_categories
        return Candidate(feature, threshold, *figures, record.known_share, record.exact, *side)

    def step(self, record: Record) -> PruningStep:
        feature = None if record.split_feature is None else self.position(record.split_feature)
        return PruningStep._make(record[2:])._replace(split_feature=feature)

    def position(self, feature: str) -> int:
        if feature not in self.positions:
            raise DamageError(f"the feature {feature!r} is not in sqltree_features")
        return self.positions[feature]

    def threshold(self, feature: str, record: Record) -> Threshold | None:
        text, column = record.threshold_exact, self.features[self.position(feature)]
        if text is None:
            return None
        try:
            threshold = thresholds.parsed(column, text)
        except (ValueError, ArithmeticError):
            raise DamageError(f"node {record.node_id} has the unreadable threshold_exact {text!r}") from None
        if thresholds.as_double(column, threshold) != record.threshold:
            raise DamageError(
                f"node {record.node_id} has threshold {record.threshold} but threshold_exact {text!r}"
            )
        return threshold

    def neighbours(self, record: Record) -> tuple[Threshold, Threshold] | None:
        """Nothing is computed from them, so any that an edit has left unreadable are dropped."""
        column = self.features[self.position(record.split_feature)]
        if record.value_below is None or record.value_above is None:
            return None
        try:
            return thresholds.parsed(column, record.value_below), thresholds.parsed(
                column, record.value_above
            )
        except (ValueError, ArithmeticError):
            return None


def _without_gaps(tree: TreeData) -> TreeData:
    """Numbers the nodes anew where a branch has been deleted."""
    if tree.nodes[-1].id == len(tree.nodes) - 1:
        return tree
    ids: dict[int | None, int] = {node.id: at for at, node in enumerate(tree.nodes)}
    nodes = (
        replace(n, id=ids[n.id], parent=ids.get(n.parent), children=tuple(ids[each] for each in n.children))
        for n in tree.nodes
    )
    steps = (step._replace(node_id=ids.get(step.node_id)) for step in tree.pruning)
    return replace(tree, nodes=tuple(nodes), pruning=tuple(steps))


def _listed(text: str | None) -> tuple[str, ...]:
    try:
        return tuple(map(str, json.loads(text or "[]")))
    except (ValueError, TypeError):
        raise DamageError("a candidate's categories are not a JSON array") from None


def _options(text: str) -> dict[str, Any]:
    try:
        options = dict(json.loads(text))
    except (ValueError, TypeError):
        raise DamageError("its options are not a JSON object") from None
    require({"algorithm", "criterion", "missing"} <= options.keys(), "its options are incomplete")
    return {name: value for name, value in options.items() if name not in decision.OPTIONS}
