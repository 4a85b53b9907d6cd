"""A model as the rows of the stored tables, in the column order of `schema`, without the model's name."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC
from functools import partial

import pandas as pd

from sqltree.engines.base import Row
from sqltree.model import Model, Node, TreeData, decision
from sqltree.model.importance import importance
from sqltree.model.members import score_classes
from sqltree.model.rules import condition, rules
from sqltree.model.segments import best_first, lower_bound, segment
from sqltree.model.spread import spread
from sqltree.model.tree import QUANTILES
from sqltree.score.compile.conditions import where_sql
from sqltree.store import schema, thresholds
from sqltree.store.distributions import DISTRIBUTIONS, distribution_rows
from sqltree.store.edits import fingerprint
from sqltree.store.schema import StoredTable

_DTYPES = {
    "VARCHAR": "string",
    "INTEGER": "Int64",
    "BIGINT": "Int64",
    "DOUBLE": "float64",
    "BOOLEAN": "bool",
    "TIMESTAMP": "datetime64[us]",
}


def table_rows(model: Model, table: StoredTable) -> list[Row]:
    return list(_MAKERS[table.name](model))


def frame(model: Model, table: StoredTable) -> pd.DataFrame:
    return typed_frame(table.types, table_rows(model, table))


def typed_frame(types: Mapping[str, str], rows: Sequence[Row]) -> pd.DataFrame:
    dtypes = {name: _DTYPES[sql_type] for name, sql_type in types.items()}
    return pd.DataFrame(list(rows), columns=list(types), dtype=object).astype(dtypes)


def _each_node(model: Model) -> Iterator[tuple[int, Node]]:
    return ((tree_id, node) for tree_id, tree in enumerate(model.trees) for node in tree.nodes)


def _prediction(model: Model, node: Node) -> tuple[str, float | None]:
    return repr(node.value) if node.label is None else model.classes[node.label], node.value


def _figures(model: Model, tree: TreeData, node: Node) -> Row:
    if tree.output is not None:  # A boosted member's nodes hold steps, and nothing of the target.
        return node.rows, *[None] * 7
    found = segment(model, tree, node)
    figures = spread(tree, replace(node, residual_std=None) if node.residual_std is not None else node)
    return node.rows, found.rate, found.lift, found.share, *map(figures.get, ("std", *QUANTILES))


def _models(model: Model) -> Iterator[Row]:
    yield (
        schema.FORMAT_VERSION,
        model.target.name,
        model.task,
        model.ensemble.kind if model.ensemble else model.options["algorithm"],
        json.dumps(decision.as_options(model), ensure_ascii=False),
        model.source,
        model.report.rows_read - model.report.rows_skipped,
        model.report.rows_skipped,
        model.trained_at.astimezone(UTC).replace(tzinfo=None),
        None if model.positive is None else model.classes[model.positive],
        model.threshold,
        _held_out(model),
    )


def _held_out(model: Model) -> str | None:
    return None if model.held_out is None else json.dumps(dict(model.held_out))


def _trees(model: Model) -> Iterator[Row]:
    for tree_id, tree in enumerate(model.trees):
        place = tree_role(model, tree), tree.round, tree.output
        yield tree_id, tree.group, tree.n_leaves, tree.depth, fingerprint(tree, model.features), *place


def tree_role(model: Model, tree: TreeData) -> str:
    return "member" if model.ensemble else "all_rows" if tree.group is None else "group"


def _ensembles(model: Model) -> Iterator[Row]:
    if whole := model.ensemble:
        yield whole.link, whole.weight, whole.mean, whole.loss, whole.judge, _held_out(model)


def _scores(model: Model) -> Iterator[Row]:
    if model.ensemble:
        for score_id, score in enumerate(zip(score_classes(model), model.ensemble.base, strict=True)):
            yield score_id, *score


def _curve(model: Model) -> Iterator[Row]:
    yield from model.ensemble.curve if model.ensemble else ()


def _features(model: Model) -> Iterator[Row]:
    for position, column in enumerate(model.features):
        yield (
            *(column.name, position, column.kind, column.sql_type, column.n_missing),
            *(
                column.is_ordinal,
                *(column.span or (None, None)),
                column.origin.name if column.origin else None,
                column.part,
                column.notation.to_json(),
            ),
        )


def _categories(model: Model) -> Iterator[Row]:
    return ((column.name, *each) for column in model.features for each in enumerate(column.categories))


def _columns(model: Model) -> Iterator[Row]:
    roles = [
        ("target", model.target),
        ("group", model.by),
        ("exposure", model.exposure),
        *(("origin", each) for each in dict.fromkeys(column.origin for column in model.features)),
        *(("read", each) for each in model.report.columns),
    ]
    rows: list[Row] = [
        (c.name, role, c.kind, c.sql_type, c.n_missing, None, c.notation.to_json()) for role, c in roles if c
    ]
    rows += [
        (name, "left_out", None, None, None, reason, None) for name, reason in model.report.left_out.items()
    ]
    return ((position, *row) for position, row in enumerate(rows))


def _classes(model: Model) -> Iterator[Row]:
    for position, label in enumerate(model.classes):
        yield label, position, model.ensemble.class_weights[position] if model.ensemble else None


def _costs(model: Model) -> Iterator[Row]:
    for actual, costs in zip(model.classes, model.costs or (), strict=False):
        for predicted, cost in zip(model.classes, costs, strict=True):
            yield actual, predicted, cost


def _nodes(model: Model) -> Iterator[Row]:
    for tree_id, node in _each_node(model):
        test: Row = (None, None, None, None)
        around: Row = (None, None)
        if node.feature is not None:
            column = model.features[node.feature]
            test = (column.name, node.split, *thresholds.stored(column, node.threshold))
            around = tuple(thresholds.stored(column, each)[1] for each in node.neighbours or (None, None))
        yield (
            *(tree_id, node.id, node.parent, node.depth, node.is_leaf),
            condition(model, model.trees[tree_id], node),
            *(*test, node.n_missing, node.weight, node.impurity),
            *_prediction(model, node),
            *(node.share, node.takes_missing, node.takes_unseen),
            *_figures(model, model.trees[tree_id], node),
            *around,
            node.residual_std,
        )


def _node_categories(model: Model) -> Iterator[Row]:
    for tree_id, node in _each_node(model):
        for position, category in enumerate(node.categories):
            yield tree_id, node.id, category, position


def _node_classes(model: Model) -> Iterator[Row]:
    for tree_id, node in _each_node(model):
        classes = model.classes if node.value is None else ()
        for figures in zip(classes, node.class_weights, node.probabilities, strict=True):
            yield tree_id, node.id, *figures


def _candidates(model: Model) -> Iterator[Row]:
    for tree_id, node in _each_node(model):
        for position, (feature, threshold, *figures, exact, side, count) in enumerate(node.candidates):
            column = model.features[feature]
            cut = thresholds.stored(column, threshold)
            listed = None if count is None else json.dumps(side, ensure_ascii=False)
            flags = feature == node.feature, exact
            yield tree_id, node.id, position, column.name, *cut, *figures, *flags, listed, count


def _rules(model: Model) -> Iterator[Row]:
    """No leaf of a member decides a row alone, so none is a rule."""
    for tree_id, tree in enumerate(() if model.ensemble else model.trees):
        paths, leaves = rules(model, tree), [node for node in tree.nodes if node.is_leaf]
        for node in sorted(leaves, key=partial(best_first, model, tree)):
            rule = paths[node.id]
            figures: Row = node.weight, rule.support, rule.confidence, rule.lift, *_figures(model, tree, node)
            figures = *figures, lower_bound(model, tree, node)
            yield tree_id, node.id, rule.text, where_sql(model, rule), *_prediction(model, node), *figures


def _importance(model: Model) -> Iterator[Row]:
    shares = zip((column.name for column in model.features), importance(model), strict=True)
    yield from sorted(shares, key=lambda row: -row[1])


def _intervals(model: Model) -> Iterator[Row]:
    if calibration := model.calibration:
        bands: list[Row] = [(None, None, *band) for band in calibration.bands]
        if later := calibration.later:
            bands += [(model.features[later.feature].name, later.last, *band) for band in later.bands]
        yield from ((position, *band, calibration.floor) for position, band in enumerate(bands))


def _pruning(model: Model) -> Iterator[Row]:
    for tree_id, tree in enumerate(model.trees):
        for step, (method, action, node_id, depth, feature, *figures) in enumerate(tree.pruning):
            name = None if feature is None else model.features[feature].name
            yield tree_id, step, method, action, node_id, depth, name, *figures


_MAKERS: dict[str, Callable[[Model], Iterator[Row]]] = {
    schema.MODELS.name: _models,
    schema.TREES.name: _trees,
    schema.ENSEMBLES.name: _ensembles,
    schema.SCORES.name: _scores,
    schema.CURVE.name: _curve,
    schema.FEATURES.name: _features,
    schema.CATEGORIES.name: _categories,
    schema.COLUMNS.name: _columns,
    schema.CLASSES.name: _classes,
    schema.COSTS.name: _costs,
    schema.NODES.name: _nodes,
    schema.NODE_CATEGORIES.name: _node_categories,
    schema.NODE_CLASSES.name: _node_classes,
    schema.CANDIDATES.name: _candidates,
    schema.RULES.name: _rules,
    schema.IMPORTANCE.name: _importance,
    schema.INTERVALS.name: _intervals,
    schema.PRUNING.name: _pruning,
    DISTRIBUTIONS.name: distribution_rows,
}
