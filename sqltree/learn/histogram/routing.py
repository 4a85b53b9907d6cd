"""Tells the database which node each row is at: by the trees written as a CASE, or by a column of nodes."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np

from sqltree.engines.base import Engine
from sqltree.learn.histogram.cells import Array, Cells
from sqltree.learn.histogram.nodes import Nodes
from sqltree.learn.histogram.tables import WorkTable

WORD_BITS = 60
"""A set of categories is a bit set, in words of so many bits."""


def bit_words(is_set: Array) -> list[int]:
    padded = np.append(is_set, np.zeros(-len(is_set) % WORD_BITS, bool))
    return list((padded.reshape(-1, WORD_BITS) @ (1 << np.arange(WORD_BITS))).tolist())


def tree_cases(
    engine: Engine, nodes: Nodes, cells: Cells, results: Mapping[int, Any], roots: Array
) -> list[str]:
    """For each root, a CASE over the codes that gives `results[node]` for a row's node, and else NULL."""
    lefts, features, cuts = nodes.child.tolist(), nodes.feature.tolist(), nodes.cut.tolist()

    def subtree(node: int) -> dict[str, Any] | None:
        if node in results:
            return {"result": results[node]}
        branches = [subtree(lefts[node]), subtree(lefts[node] + 1)] if lefts[node] >= 0 else []
        if not any(branches):
            return None
        feature = features[node]
        return {
            "branches": branches,
            "feature": feature,
            "cut": min(cuts[node], int(cells.n_codes[feature]) - 1),
            "takes_missing": nodes.missing_left[node] or feature not in cells.with_missing,
            "words": bit_words(nodes.goes_right(node, cells)) if node in nodes.subsets else None,
        }

    return [
        engine.render("histogram/tree.sql", tree=subtree(root), bits=WORD_BITS) for root in roots.tolist()
    ]


class Router(ABC):
    """`rows` has a row for each row and tree, with its `tree`, and with `node` at that tree's root."""

    def __init__(self, rows: WorkTable, cells: Cells) -> None:
        self.rows, self._cells = rows, cells

    @abstractmethod
    def slots(self, nodes: Nodes, ids: Array) -> str:
        """An expression for the position of a row's node among `ids`; NULL for the rows of other nodes."""

    @abstractmethod
    def advance(self, nodes: Nodes, parents: Array) -> None:
        """Moves the rows of these nodes, which have just been split."""

    @abstractmethod
    def finish(self, nodes: Nodes) -> None:
        """Leaves each row's last node in the column `node`."""


class CaseRouter(Router):
    """Stores nothing between levels, and so suits few splits on many rows. It reads the columns of codes."""

    def slots(self, nodes: Nodes, ids: Array) -> str:
        return self._case(nodes, {node: slot for slot, node in enumerate(ids.tolist())})

    def advance(self, nodes: Nodes, parents: Array) -> None:
        pass

    def finish(self, nodes: Nodes) -> None:
        leaves = np.flatnonzero(nodes.child < 0).tolist()
        self.rows.update({"node": self._case(nodes, dict(zip(leaves, leaves, strict=True)))})

    def _case(self, nodes: Nodes, results: Mapping[int, int]) -> str:
        engine = self.rows.engine
        cases = tree_cases(engine, nodes, self._cells, results, np.arange(nodes.n_trees))
        return engine.render("histogram/by_tree.sql", cases=cases)


class ColumnRouter(Router):
    """Updates `node` at each level, in the same time for any number of splits. It reads `all_cells`."""

    def slots(self, nodes: Nodes, ids: Array) -> str:
        first = int(ids.min())
        slots = np.full(ids.max() - first + 1, "null", object)
        slots[ids - first] = np.arange(len(ids))
        return self.rows.engine.render("histogram/slots.sql", first=first, slots=slots.tolist())

    def advance(self, nodes: Nodes, parents: Array) -> None:
        engine, cells = self.rows.engine, self._cells
        words: list[int] = []
        first_words = np.full(len(parents), -1)
        for position, node in enumerate(parents.tolist()):
            if node in nodes.subsets:
                first_words[position] = len(words)
                words += bit_words(nodes.goes_right(node, cells))
        splits = {
            "node": parents,
            "child": nodes.child[parents],
            "feature": nodes.feature[parents],
            "first_cell": cells.first[nodes.feature[parents]],
            "least_left": 1 - nodes.missing_left[parents],
            "cut": nodes.cut[parents],
            "first_word": first_words,
        }
        table = engine.values("splits", dict.fromkeys(splits, "INTEGER"), splits)
        child = engine.render("histogram/child.sql", words=words, bits=WORD_BITS)
        self.rows.update({"node": child}, joined=table, on="node", lazily=True)
        engine.drop(table)

    def finish(self, nodes: Nodes) -> None:
        pass
