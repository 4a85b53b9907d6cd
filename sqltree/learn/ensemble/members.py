"""Turns grown nodes into the immutable trees that a model holds."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from sqltree.learn.ensemble.nodes import EVERY_CELL, Nodes
from sqltree.learn.ensemble.objectives import Array
from sqltree.learn.ensemble.rows import Rows
from sqltree.model import Node


def frozen(rows: Rows, nodes: Nodes, n_trees: int, figures: Mapping[str, Array]) -> list[tuple[Node, ...]]:
    """The first `n_trees`. `figures` are further fields of every `Node`; a field of tuples has columns."""
    kept = np.concatenate(nodes.levels())
    kept = kept[np.argsort(nodes.tree[kept], kind="stable")]
    kept = kept[nodes.tree[kept] < n_trees]
    starts = np.searchsorted(nodes.tree[kept], np.arange(n_trees + 1))
    ids = np.zeros(len(nodes), int)
    ids[kept] = np.arange(len(kept)) - starts[nodes.tree[kept]]

    sums = nodes.sums
    counts = sums.get("n", sums["w"]) / rows.row
    columns = {
        "id": ids,
        "depth": nodes.depth,
        "weight": sums["w"] / rows.unit,
        "rows": np.rint(counts).astype(int),
    }
    columns |= figures
    lists = [list(map(tuple, c[kept].tolist())) if c.ndim > 1 else c[kept].tolist() for c in columns.values()]
    fields: dict[int, dict[str, Any]] = {
        node: dict(zip(columns, values, strict=True), parent=None)
        for node, *values in zip(kept.tolist(), *lists, strict=True)
    }
    parents = kept[nodes.child[kept] >= 0]
    splits = (
        parents,
        nodes.child[parents],
        nodes.feature[parents],
        nodes.cut[parents],
        nodes.missing_left[parents],
        np.rint(nodes.missing[parents] / rows.row).astype(int),
    )
    for node, child, feature, cut, missing_left, n_missing in zip(
        *(each.tolist() for each in splits), strict=True
    ):
        own, children = fields[node], (fields[child], fields[child + 1])
        own.update(children=(children[0]["id"], children[1]["id"]), feature=feature, n_missing=n_missing)
        for each in children:
            each.update(parent=own["id"], share=each["weight"] / own["weight"])
        children[not missing_left]["takes_missing"] = True
        _describe_test(rows, own, children, cut, nodes.categories.get(node))
    made = [Node(**each) for each in fields.values()]
    return [tuple(made[start:end]) for start, end in pairwise(starts)]


def _describe_test(
    rows: Rows,
    own: dict[str, Any],
    children: Sequence[dict[str, Any]],
    cut: int,
    categories: Sequence[Sequence[int]] | None,
) -> None:
    cells = rows.cells
    if categories:
        own["split"] = "subset"
        for child, held in zip(children, categories, strict=True):
            child["categories"] = tuple(map(cells.category, held))
        children[cut != EVERY_CELL]["takes_unseen"] = True
    elif cut == EVERY_CELL:
        own["split"] = "is_missing"
        children[0]["takes_unseen"] = own["feature"] in cells.encoding.dictionaries
    else:
        own["split"] = "threshold"
        own["threshold"], own["neighbours"] = cells.threshold(cut)
