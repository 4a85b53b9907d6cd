"""A regression tree's intervals where no row was held out, from the training rows alone.

A small leaf has fitted its few rows, which say little of new ones. So a node takes the order statistics of
its nearest ancestor that has rows enough.
"""

import math
from collections import defaultdict
from dataclasses import replace

from sqltree.engines.base import Engine
from sqltree.learn.held_out.intervals import FEWEST_ROWS
from sqltree.model import Model, Node, TreeData
from sqltree.model.dataset import Dataset
from sqltree.model.tree import QUANTILES
from sqltree.score.run.scorer import dataset_scorer

BINS_PER_STD = 32
MAX_BIN = 5 * BINS_PER_STD
"""The 5% and 95% quantiles lie within 4.4 standard deviations of the mean, by Cantelli's inequality."""

TOLERANCE = 1e-10
"""A running weight within this share of a level is at it."""

AMPLE_ROWS = 150
_OWNERS = {"stop": "INTEGER", "node": "INTEGER", "centre": "DOUBLE", "width": "DOUBLE", "tail": "DOUBLE"}

Quantiles = dict[tuple[int, int], tuple[float, ...]]
"""By tree and node."""


def with_training_quantiles(engine: Engine, model: Model, data: Dataset) -> Model:
    """In a fractional tree a row counts down to the first split whose value it lacks, and no further."""
    found = _measure(engine, replace(model, trees=model.trees[:1], by=None), data, first_tree=0)
    if len(model.trees) > 1:
        found |= _measure(engine, model, data, first_tree=1)
    return replace(model, trees=tuple(_filled(model, at, found) for at in range(len(model.trees))))


def _owners(model: Model, tree: TreeData) -> dict[int, Node]:
    """For each node where a row can stop, the node whose rows give its quantiles."""
    ample: list[Node] = []
    for node in tree.nodes:
        ample.append(node if node.parent is None or (node.rows or 0) >= AMPLE_ROWS else ample[node.parent])
    stops = (node for node in tree.nodes if node.is_leaf or node.split == "multiway" or model.is_fractional)
    return {node.id: ample[node.id] for node in stops}


def _tail(n_rows: int) -> float:
    """Of n rows, the k-th leaves k / (n + 1) of new ones below it. This is the level that finds that row."""
    return (max(math.floor(QUANTILES["q05"] * (n_rows + 1)), 1) - 0.5) / n_rows


def _measure(engine: Engine, model: Model, data: Dataset, first_tree: int) -> Quantiles:
    scorer = dataset_scorer(engine, model, data.relation)
    numbering = scorer.numbering
    owners = [
        (
            stop,
            numbering.number[tree_id, node.id],
            node.value,
            node.std / BINS_PER_STD or 1.0,
            _tail(node.rows or 1),
        )
        for tree_id, tree in enumerate(model.trees[first_tree:], first_tree)
        for node in {each.id: each for each in _owners(model, tree).values()}.values()
        for stop in range(numbering.number[tree_id, node.id], numbering.last[tree_id, node.id] + 1)
    ]
    carried = {"y": "y"}
    if data.weighted:  # An exposure makes a row no likelier to come again.
        carried["w"] = "w / exposure" if data.exposure else "w"
    targets = engine.render("quantiles/targets.sql", scored=scorer.query(carried), weighted=data.weighted)
    tables = {
        "targets": engine.create("targets", targets),
        "owners": engine.values("owners", _OWNERS, owners),
    }
    statement = engine.render(
        "quantiles/by_node.sql",
        **tables,
        weighted=data.weighted,
        steps=2 ** (62 - data.n_rows.bit_length()),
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
    tree = model.trees[tree_id]
    nodes = [
        replace(node, quantiles=(), residual_std=None) if node.quantiles else node for node in tree.nodes
    ]
    for at, owner in _owners(model, tree).items():
        while (tree_id, owner.id) not in found and owner.parent is not None:  # No whole row came to it.
            owner = tree.nodes[owner.parent]
        key = (tree_id, owner.id)
        if (owner.rows or 0) < FEWEST_ROWS and tree_id:  # A small group leans on the tree of all rows.
            key, owner = (0, 0), model.trees[0].nodes[0]
        value, n_rows = nodes[at].value or 0.0, owner.rows or 1
        low, median, high = found.get(key) or (value, value, value)
        if n_rows < FEWEST_ROWS or key not in found:
            # No order statistic holds 90% of new rows. Chebyshev's inequality does.
            reach = owner.std * math.sqrt(10 * (n_rows + 1) / max(n_rows - 1, 1))
            low, high = (owner.value or 0.0) - reach, (owner.value or 0.0) + reach
        is_own = owner is tree.nodes[at]
        quantiles = min(low, value), median if is_own else value, max(high, value)
        nodes[at] = replace(nodes[at], quantiles=quantiles, residual_std=None if is_own else owner.std)
    return replace(tree, nodes=tuple(nodes))
