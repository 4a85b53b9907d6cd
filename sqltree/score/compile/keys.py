"""A tested column as one number, its key, which a packed model compares in place of the value.

The key of an ordered value is its bin among the model's thresholds, and that of a category its position.
"""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from sqltree.model import Column, Model, Threshold
from sqltree.model.rules import Constraint
from sqltree.model.values import threshold_text
from sqltree.score.compile.conditions import Conditions, TypedConditions, comparable
from sqltree.sql.dialects.base import is_integer, is_text, temporal_type
from sqltree.sql.render import render

MISSING, UNSEEN, FIRST = range(3)
"""An ensemble's keys. The first category has FIRST, as have values up to the first threshold."""


def keys_by_level(model: Model) -> dict[Column, dict[Any, int]]:
    """For each tested column, the key of each category that a split names, or of each threshold."""
    thresholds: dict[int, set[Any]] = {feature: set() for feature in model.tested_features}
    for tree in model.trees:
        for node in tree.nodes:
            if node.feature is not None and node.threshold is not None:
                thresholds[node.feature].add(node.threshold)
    columns = {model.features[at]: cuts for at, cuts in thresholds.items()}
    columns |= {model.by: set()} if model.by else {}
    return {
        column: {
            level: at for at, level in enumerate(model.named_categories.get(column) or sorted(cuts), FIRST)
        }
        for column, cuts in columns.items()
    }


def key_spec(conditions: Conditions, column: Column, levels: Sequence[Any]) -> dict[str, Any]:
    """What key.sql needs. The `levels` are the column's thresholds, ascending, or its categories."""
    value = conditions.refer(column)
    found: dict[str, Any] = {"missing": conditions.missing(column), "value": value}
    if column.is_ordered and levels:
        texts, sql_type = _typed_cuts(column, levels)
        steps = [2**power for power in reversed(range(len(levels).bit_length()))]
        return found | {"cuts": texts, "type": sql_type, "steps": steps}
    if len(levels) <= conditions.dialect.tuning.max_compared_categories:
        return found | {"tests": [conditions.passes(Constraint(column, allowed=(each,))) for each in levels]}
    if isinstance(conditions, TypedConditions):
        return found | {"categories": levels, "type": "VARCHAR"}
    sql_type = "VARCHAR" if is_text(column) else column.sql_type
    value, others = conditions.dialect.operand(column, value), conditions.other_spellings(column)
    if spellings := {text: each for each in levels for text in others.get(each, ())}:
        arguments = (value, spellings)
        value = render("data/value.sql", conditions.dialect.name, macro="respelled", arguments=arguments)
    return found | {"categories": levels, "type": sql_type, "value": value}


def _typed_cuts(column: Column, cuts: Sequence[Threshold]) -> tuple[list[str], str]:
    """The thresholds as text, and a type that holds them all."""
    if column.is_float:
        return [repr(cut) for cut in cuts], "DOUBLE"
    if column.kind != "numeric":
        sql_type = "TIMESTAMP_NS" if column.unit == "ns" else temporal_type(column)
        return [threshold_text(column, cut) for cut in cuts], sql_type
    is_narrow = is_integer(column) and not column.sql_type.endswith("HUGEINT")
    texts = [f"{Decimal(cut) if is_narrow else comparable(column, Decimal(cut)):f}" for cut in cuts]
    parts = [text.lstrip("-0").partition(".") for text in texts]
    digits, places = (max(len(each[side]) for each in parts) for side in (0, 2))
    if digits + places > 38:
        return texts, column.sql_type
    return texts, f"DECIMAL({max(1, digits + places)},{places})"
