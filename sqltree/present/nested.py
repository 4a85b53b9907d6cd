"""The tree as the textbook's nested mapping, `{feature: {branch: subtree or label}}`."""

import json
from dataclasses import replace
from typing import Any

from sqltree.model import Model
from sqltree.model.rules import category_text
from sqltree.model.values import python_value, threshold_text
from sqltree.present.outline import Item, outline

_INDENTED = 64
"""Levels of JSON after which the indentation stops growing."""


def to_dict(model: Model) -> Any:
    """A tree of one leaf is just its label."""
    items = outline(model)
    labels = [python_value(model.target, label) for label in model.classes]
    subtrees: list[Any] = [None] * len(items)
    for at, item in reversed(list(enumerate(items))):
        if item.column is None:
            subtrees[at] = item.node.value if item.node.label is None else labels[item.node.label]
        else:
            keys = _distinct([_key(item, items[child]) for child in item.children])
            subtrees[at] = {
                item.column.name: {key: subtrees[c] for key, c in zip(keys, item.children, strict=True)}
            }
    return subtrees[0]


def to_json(model: Model) -> str:
    """`to_dict` as JSON. `json.dumps` alone would recurse, and fail on a deep tree."""
    pieces = []
    pending: list[tuple[str, Any, int]] = [("", to_dict(model), 0)]
    while pending:
        before, value, depth = pending.pop()
        if not isinstance(value, dict):
            pieces.append(before + ("" if value is None else _json(value)))
            continue
        pieces.append(before + "{")
        margin = "\n" + "  " * min(depth, _INDENTED)
        pending.append((margin + "}", None, depth))
        for order, (key, inner) in reversed(list(enumerate(value.items()))):
            pending.append((f"{',' if order else ''}{margin}  {_json(key)}: ", inner, depth + 1))
    return "".join(pieces)


def _json(value: object) -> str:
    """Other scripts stay readable, but text with a character that a terminal could act on is escaped."""
    return json.dumps(value, default=str, ensure_ascii=not str(value).isprintable())


def _key(parent: Item, item: Item) -> str:
    edge = item.edge
    assert edge is not None
    if item.is_fallback or not edge.known:
        return "missing"
    if edge.upper is not None:
        key = f"<={threshold_text(edge.column, edge.upper)}"
    elif edge.lower is not None:
        key = f">{threshold_text(edge.column, edge.lower)}"
    elif edge.column.is_ordinal and edge.seen:
        key = replace(edge, missing_seen=False).words(name="").strip()
    elif not edge.seen:
        key = f"not in {_listed(item, edge.excluded)}" if edge.excluded else "not missing"
    elif len(edge.seen) == 1 and (parent.tree_id is None or parent.node.split == "multiway"):
        key = edge.seen[0]
    else:
        key = f"in {_listed(item, edge.seen)}"
    return key + (" or missing" if edge.missing_seen else "")


def _listed(item: Item, categories: tuple[str, ...]) -> str:
    assert item.edge is not None
    return f"({', '.join(category_text(item.edge.column, category) for category in categories)})"


def _distinct(keys: list[str]) -> list[str]:
    """Quotes a category that reads like a later key, as `missing` is like the branch of missing values."""
    last = {key: at for at, key in enumerate(keys)}
    for at, key in enumerate(keys):
        while last.setdefault(key, at) != at:
            keys[at] = key = repr(key)
    return keys
