"""Turns grown nodes into the immutable trees that a model holds."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from sqltree.learn.histogram.cells import Array, Cells
from sqltree.learn.histogram.nodes import EVERY_CODE, Nodes
from sqltree.model import Node


def frozen(cells: Cells, nodes: Nodes, trees: range, figures: Mapping[str, Array]) -> list[tuple[Node, ...]]:
    """`figures` are further fields of every `Node`, such as its `weight`. A field of tuples has columns."""
    kept = np.concatenate(nodes.levels())
    kept = kept[np.argsort(nodes.tree[kept], kind="stable")]
    starts = np.searchsorted(nodes.tree[kept], np.arange(trees.start, trees.stop + 1))
    kept, starts = kept[starts[0] : starts[-1]], starts - starts[0]
    ids = np.zeros(len(nodes), int)
    ids[kept] = np.arange(len(kept)) - starts[nodes.tree[kept] - trees.start]

    columns = {"id": ids, "depth": nodes.depth, **figures}
    lists = [list(map(tuple, c[kept].tolist())) if c.ndim > 1 else c[kept].tolist() for c in columns.values()]
    fields: dict[int, dict[str, Any]] = {
        node: dict(zip(columns, values, strict=True), parent=None)
        for node, *values in zip(kept.tolist(), *lists, strict=True)
    }
    parents = kept[nodes.child[kept] >= 0]
    splits = (nodes.child, nodes.feature, nodes.cut, nodes.missing_left, np.rint(nodes.n_missing).astype(int))
    for node, child, feature, cut, missing_left, n_missing in zip(
        parents.tolist(), *(column[parents].tolist() for column in splits), strict=True
    ):
        own, children = fields[node], (fields[child], fields[child + 1])
        own.update(children=(children[0]["id"], children[1]["id"]), feature=feature, n_missing=n_missing)
        for each in children:
            each.update(parent=own["id"], share=each["weight"] / own["weight"])
        children[0 if missing_left else 1]["takes_missing"] = True
        _describe_test(cells, own, children, cut, nodes.subsets.get(node))
    made = [Node(**each) for each in fields.values()]
    return [tuple(made[start:end]) for start, end in pairwise(starts)]


def _describe_test(
    cells: Cells,
    own: dict[str, Any],
    children: Sequence[dict[str, Any]],
    cut: int,
    subsets: Sequence[Array] | None,
) -> None:
    feature = own["feature"]
    if subsets:
        own["split"] = "subset"
        for child, codes in zip(children, subsets, strict=True):
            child["categories"] = tuple(cells.category(feature, code) for code in codes.tolist())
        children[0 if cut == EVERY_CODE else 1]["takes_unseen"] = True
    elif cut == EVERY_CODE:
        own["split"] = "is_missing"
        children[0]["takes_unseen"] = feature in cells.encoding.dictionaries
    else:
        own["split"] = "threshold"
        own["threshold"], own["neighbours"] = cells.threshold(feature, cut)
