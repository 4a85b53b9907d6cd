"""Gives a regression model the quantiles of the training target at each node where a row can stop."""

from collections import defaultdict
from dataclasses import replace

from sqltree.engines.base import Engine
from sqltree.model import Model, Node, TreeData
from sqltree.model.dataset import Dataset
from sqltree.model.tree import QUANTILES
from sqltree.score.run.scorer import dataset_scorer

BINS_PER_STD = 32
MAX_BIN = 5 * BINS_PER_STD
"""The 5% and 95% quantiles lie within 4.4 standard deviations of the mean, by Cantelli's inequality."""

TOLERANCE = 1e-10
"""A running weight within this share of a level is at it."""

_OWNERS = {"stop": "INTEGER", "node": "INTEGER", "centre": "DOUBLE", "width": "DOUBLE"}

Quantiles = dict[tuple[int, int], tuple[float, ...]]
"""By tree and node."""


def with_quantiles(engine: Engine, model: Model, data: Dataset) -> Model:
    """A quantile is the value at which the running weight passes its level, as if each row were repeated by
    its weight. Where the level falls between two values, as the median of four does, it is their mean.

    In a fractional tree a row counts down to the first split whose value it lacks, and no further.
    """
    found = _measure(engine, replace(model, trees=model.trees[:1], by=None), data, first_tree=0)
    if len(model.trees) > 1:
        found |= _measure(engine, model, data, first_tree=1)
    return replace(model, trees=tuple(_filled(model, at, found) for at in range(len(model.trees))))


def _can_stop(model: Model, tree_id: int, node: Node) -> bool:
    """Or it stands in for a child that has no rows."""
    stands_in = any(not model.trees[tree_id].nodes[child].weight for child in node.children)
    return node.is_leaf or node.split == "multiway" or model.is_fractional or stands_in


def _measure(engine: Engine, model: Model, data: Dataset, first_tree: int) -> Quantiles:
    scorer = dataset_scorer(engine, model, data.relation)
    numbering = scorer.numbering
    owners = [
        (stop, number, node.value, node.std / BINS_PER_STD or 1.0)
        for number, (tree_id, node) in enumerate(numbering.nodes, 1)
        if tree_id >= first_tree and _can_stop(model, tree_id, node)
        for stop in range(number, numbering.last[tree_id, node.id] + 1)
    ]
    scored = scorer.query({"y": "y", "w": "w"} if data.weighted else {"y": "y"})
    tables = {
        "targets": engine.create(
            "targets", engine.render("score/run/targets.sql", scored=scored, weighted=data.weighted)
        ),
        "owners": engine.values("owners", _OWNERS, owners),
    }
    statement = engine.render(
        "score/run/quantiles.sql",
        **tables,
        weighted=data.weighted,
        steps=2 ** (62 - data.n_rows.bit_length()),
        levels=list(QUANTILES.values()),
        max_bin=MAX_BIN,
        tolerance=TOLERANCE,
    )
    found: Quantiles = defaultdict(tuple)
    for number, low, high in engine.rows(statement):
        tree_id, node = numbering.nodes[number - 1]
        found[tree_id, node.id] += (low if low == high else low / 2 + high / 2,)
    engine.drop(*tables.values())
    return found


def _filled(model: Model, tree_id: int, found: Quantiles) -> TreeData:
    """A node that no whole row came to has its parent's."""
    tree = model.trees[tree_id]
    nodes: list[Node] = []
    for node in tree.nodes:
        inherited = (
            nodes[node.parent].quantiles
            if node.parent is not None and _can_stop(model, tree_id, node)
            else ()
        )
        nodes.append(replace(node, quantiles=found.get((tree_id, node.id), inherited)))
    return replace(tree, nodes=tuple(nodes))
