"""A foreign tree as sqltree's nodes, which send every value the same way."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sqltree.importing.files import require
from sqltree.importing.foreign import Feature, ForeignNode, ForeignTree, Test
from sqltree.model import Column, Node, first_max

Fields = dict[str, Any]
"""Of a `Node`."""


class Coded(NamedTuple):
    feature: Feature
    column: Column
    texts: Mapping[int, str]
    """Of a categorical column, by code."""


class _Split(NamedTuple):
    own: Fields
    children: list[tuple[int, Fields]]
    """Each foreign child, and the edge to it. There is only one where no value can reach the other."""


def converted(tree: ForeignTree, features: Sequence[Coded], is_boosted: bool) -> tuple[Node, ...]:
    """Breadth first, as `TreeData` has them."""
    queue: list[tuple[int, Fields]] = [(0, {"parent": None, "depth": 0})]
    seen: set[int] = set()
    sources = []
    for number, (at, fields) in enumerate(queue):
        while True:
            require(0 <= at < len(tree) and at not in seen, "the links between a tree's nodes are broken")
            seen.add(at)
            source = tree[at]
            split = _split(source.test, features[source.test.feature]) if source.test else None
            if split is None or len(split.children) == 2:
                break
            at = split.children[0][0]
        require(
            0 <= source.weight < math.inf and math.isfinite(source.value), "a node has an impossible number"
        )
        sources.append(source)
        fields |= {"id": number, "weight": source.weight, "rows": source.rows}
        if split and source.test:
            fields |= split.own | {"feature": source.test.feature, "children": (len(queue), len(queue) + 1)}
            place = {"parent": number, "depth": fields["depth"] + 1}
            queue += [(child, edge | place) for child, edge in split.children]

    nodes = [fields for _, fields in queue]
    for fields, source in zip(reversed(nodes), reversed(sources), strict=True):
        children = [nodes[child] for child in fields.get("children", ())]
        total = sum(child["weight"] for child in children)
        for child in children:
            child["share"] = child["weight"] / total if total else 0.5
        fields |= _steps(source, children) if is_boosted else _estimates(source)
    return tuple(Node(**fields) for fields in nodes)


def _steps(source: ForeignNode, children: Sequence[Fields]) -> Fields:
    """The libraries' own values above the leaves are rounded, or on another scale."""
    if source.test is None:
        return {"value": source.value, "impurity": 0.0}
    gain = source.test.gain if 0 < source.test.gain < math.inf else 0.0
    removed = gain + sum(child["weight"] * child["impurity"] for child in children)
    return {
        "value": sum(child["share"] * child["value"] for child in children),
        "impurity": removed / source.weight if source.weight else 0.0,
    }


def _estimates(source: ForeignNode) -> Fields:
    if not source.probabilities:
        return {"value": source.value, "impurity": source.impurity, "deviation": source.deviation}
    return {
        "impurity": source.impurity,
        "probabilities": source.probabilities,
        "class_weights": tuple(source.weight * each for each in source.probabilities),
        "label": first_max(source.probabilities),
    }


def _split(test: Test, coded: Coded) -> _Split:
    if not coded.column.is_ordered:
        return _subset(test, coded)
    if test.cut is None or test.cut == math.inf:
        known, other = (test.right, test.left) if test.cut is None else (test.left, test.right)
        return _by_presence(test, known, other, {})
    require(not math.isnan(test.cut), "a threshold is not a number")
    edges = [
        (test.left, {"takes_missing": test.missing_left}),
        (test.right, {"takes_missing": not test.missing_left}),
    ]
    return _Split({"split": "threshold", "threshold": test.cut}, edges)


def _by_presence(test: Test, known: int, other: int, edge: Fields) -> _Split:
    """Where every known value goes one way."""
    if known == (test.left if test.missing_left else test.right):
        return _Split({}, [(known, {})])
    return _Split({"split": "is_missing"}, [(known, edge), (other, {"takes_missing": True})])


def _subset(test: Test, coded: Coded) -> _Split:
    """A category that has no code goes right; but where codes are cut as numbers, as a missing value does."""
    texts, unseen_left = coded.texts, test.codes is None and test.missing_left
    left = set(test.codes or (code for code in texts if test.cut is not None and code <= test.cut))
    if bounds := coded.feature.missing_range:
        absent = {code for code in texts if bounds[0] <= code <= bounds[1]}
        left = left | absent if test.missing_left else left - absent
    named = texts.keys() - left if unseen_left else left
    if not named:
        known, other = (test.left, test.right) if unseen_left else (test.right, test.left)
        return _by_presence(test, known, other, {"takes_unseen": True})

    def edge(is_left: bool) -> Fields:
        takes_unseen = is_left == unseen_left
        # The side that takes all others lists them only where words need them, as in `grade > 'B'`.
        others = texts.keys() - named if test.codes is None else set()
        return {
            "categories": tuple(texts[code] for code in sorted(others if takes_unseen else named)),
            "takes_missing": is_left == test.missing_left,
            "takes_unseen": takes_unseen,
        }

    return _Split({"split": "subset"}, [(test.left, edge(True)), (test.right, edge(False))])
