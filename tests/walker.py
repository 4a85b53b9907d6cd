"""The oracle for scoring: walks a model in plain Python, one row (a dict by column name) at a time.

Values are Python's own (None, float, int, Decimal, date, datetime, time, bool, str), and are compared with
thresholds exactly. Nothing here shares code with the SQL that it checks.
"""

import math
from datetime import date, time
from decimal import Decimal

import numpy as np
import pandas as pd

from sqltree.model.values import python_value


def is_missing(value):
    return value is None or bool(pd.isna(value))


def position(column, value):
    """An ordered value on its thresholds' scale. Python compares int, float and Decimal exactly."""
    if column.kind == "numeric":
        return value if isinstance(value, Decimal) else np.asarray(value).item()
    if isinstance(value, time):
        return ((value.hour * 60 + value.minute) * 60 + value.second) * 10**6 + value.microsecond
    if type(value) is date:
        return (value - date(1970, 1, 1)).days
    instant = pd.Timestamp(value).tz_convert(None) if value.tzinfo else pd.Timestamp(value)
    return instant.to_datetime64().astype(f"datetime64[{column.unit}]").astype("int64").item()


def is_among(column, value, categories):
    if isinstance(value, str):
        return column.notation.respelled.get(value, value) in categories
    return any(python_value(column, category) == value for category in categories)


def tree_of(model, row):
    """The position in `model.trees` of the tree that serves the row."""
    if model.by is None or is_missing(row[model.by.name]):
        return 0
    groups = enumerate(model.trees[1:], 1)
    return next((at for at, tree in groups if is_among(model.by, row[model.by.name], [tree.group])), 0)


def step(model, nodes, node, row):
    """The one child that the row goes to, or None where it stops."""
    if node.is_leaf:
        return None
    column = model.features[node.feature]
    value = row[column.name]
    children = [nodes[child] for child in node.children]
    if is_missing(value):
        return next(child for child in children if child.takes_missing)
    if node.split == "is_missing":
        return children[0]
    if node.split == "threshold":
        return children[0] if position(column, value) <= node.threshold else children[1]
    named = [child for child in children if is_among(column, value, child.categories)]
    unseen = [child for child in children if child.takes_unseen]
    return next(iter(named + unseen), None)


def path(model, row):
    """The nodes from the root to where the row stops; a missing value follows `takes_missing`."""
    nodes = model.trees[tree_of(model, row)].nodes
    visited = [nodes[0]]
    while (child := step(model, nodes, visited[-1], row)) is not None:
        visited.append(child)
    return visited


def apply(model, row):
    return path(model, row)[-1].id


def arrivals(model, row, blend=True):
    """Each node where some of the row stops, with the weight that stops there."""
    if not (blend and model.is_fractional):
        return [(path(model, row)[-1], 1.0)]
    nodes = model.trees[tree_of(model, row)].nodes
    stopped, pending = [], [(nodes[0], 1.0)]
    while pending:
        node, weight = pending.pop()
        if not node.is_leaf and is_missing(row[model.features[node.feature].name]):
            pending += [(nodes[child], weight * nodes[child].share) for child in node.children]
        elif (child := step(model, nodes, node, row)) is not None:
            pending.append((child, weight))
        else:
            stopped.append((node, weight))
    return stopped


def predict_proba(model, row, blend=True):
    stopped = arrivals(model, row, blend)
    return [
        sum(weight * node.probabilities[k] for node, weight in stopped) for k in range(len(model.classes))
    ]


def predict(model, row, blend=True):
    """The class in the target's own type, or the regression value."""
    if model.task == "regression":
        return sum(weight * node.value for node, weight in arrivals(model, row, blend))
    probabilities = predict_proba(model, row, blend)
    first = next(k for k, p in enumerate(probabilities) if p >= max(probabilities) - 1e-9)
    return python_value(model.target, model.classes[first])


def agree(found, expected):
    """Whether two answers are the same; floats, which blending sums in another order, to within 1e-12."""
    if isinstance(expected, list):
        return len(found) == len(expected) and all(map(agree, found, expected))
    if isinstance(expected, float) and found is not None:
        return math.isclose(found, expected, rel_tol=1e-12, abs_tol=1e-12)
    return found == expected
