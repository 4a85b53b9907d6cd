"""The nodes that are searched together, and the figures that the templates need of each."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from sqltree.engines.base import Columns, Engine
from sqltree.learn.exact.nodes import GrowingNode
from sqltree.learn.exact.partition import Partition
from sqltree.learn.exact.rules import Rules
from sqltree.learn.matrix.statistics import Statistics
from sqltree.learn.matrix.table import Matrix
from sqltree.sql.query import Query

CELL_BYTES = 100
"""About what the steps of a search hold for each cell."""


@dataclass(frozen=True, slots=True)
class Level:
    """`nodes` have consecutive numbers. The table `frontier` has a row for each, with `figures`."""

    partition: Partition
    rules: Rules
    nodes: Sequence[GrowingNode]
    frontier: str
    figures: Columns

    @property
    def matrix(self) -> Matrix:
        return self.partition.matrix

    @property
    def engine(self) -> Engine:
        return self.matrix.engine

    @property
    def stats(self) -> Statistics:
        return self.matrix.stats

    @property
    def first(self) -> int:
        return self.nodes[0].slot

    @property
    def stride(self) -> int:
        """A pair of a node and a feature has the number (node - first) * stride + feature."""
        return self.matrix.encoding.n_features

    def steps(self, nodes: Sequence[GrowingNode] = (), **values: Any) -> Query:
        """A query about some consecutive nodes, by default all."""
        nodes = nodes or self.nodes
        sides = {"left": "l_", "right": "r_", "total": "t_", "before": "b_", "branch": "d_", "bin": ""}
        shared = {name: self.stats.rows(prefix) for name, prefix in sides.items()} | {
            "level": self,
            "frontier": self.frontier,
            "nodes": range(nodes[0].slot, nodes[-1].slot + 1),
            "criterion": self.matrix.criterion.template,
            "rules": self.rules.template,
            "has_limit": self.rules.has_limit,
            "centres": self.stats.is_centred,
            "names": self.stats.cell,
            "has_runs": False,
            "is_stored": False,
            "is_whole": False,
            "reads_all": False,
            "is_packed": False,
        }
        return self.partition.steps(**shared | values)

    def count_rows(self, slots: range) -> float:
        return float(self.figures["n_rows"][slots.start - self.first : slots.stop - self.first].sum())

    def can_copy(self, slots: range, columns: Mapping[int, Sequence[str]]) -> bool:
        """Whether a statement can hold some nodes' rows, with each feature's bin and perhaps its value."""
        row_bytes = 16 + sum(2 if len(each) == 1 else 10 for each in columns.values())
        return self.engine.can_hold(self.count_rows(slots) * row_bytes)

    def with_rows(self, query: Query, columns: Mapping[int, Sequence[str]]) -> Query:
        """Gives the query `sources`: for each feature, a relation of the nodes' rows with its `columns`."""
        by_column, values = self.engine.tuning.scans_by_column, query.values
        saves_work = self.partition.is_narrow or values["centres"] or values["is_packed"]
        if by_column and not (saves_work and self.can_copy(values["nodes"], columns)):
            apart = {f: query.then("", "count/node_rows.sql", columns=each) for f, each in columns.items()}
            return query.given(sources={f: f"({each.steps[-1].select}) AS r" for f, each in apart.items()})
        together = [column for each in columns.values() for column in each]
        query = query.then("node_rows", "count/node_rows.sql", shared=by_column, columns=together)
        return query.given(sources=dict.fromkeys(columns, "node_rows"))

    def candidates(self, query: Query, pair: str = "pair") -> Columns:
        """Runs a query that has a row for each pair. A NULL number becomes NaN."""
        found = self.engine.columns(query)
        offsets, features = np.divmod(found.pop(pair), self.stride)
        found.pop("pair", None)
        for name, column in found.items():
            if np.ma.is_masked(column) and column.dtype.kind == "f":
                found[name] = np.ma.filled(column, np.nan)
            elif np.ma.is_masked(column) and column.dtype.kind == "O":
                found[name] = np.where(np.ma.getmaskarray(column), np.array(None), np.ma.getdata(column))
            else:
                found[name] = np.ma.getdata(column)
        return found | {"node": offsets + self.first, "feature": features}


@contextmanager
def open_level(partition: Partition, rules: Rules, nodes: Sequence[GrowingNode]) -> Iterator[Level]:
    engine, stats = partition.matrix.engine, partition.matrix.stats
    rows = np.array([node.stats.rows for node in nodes], dtype=float)
    weights = np.array([node.stats.weight for node in nodes])
    tolerances = weights * [rules.tolerance(node) for node in nodes]
    figures: dict[str, Any] = {
        "weight": weights,
        "n_rows": rows,
        "size": rows if stats.limits_rows else weights,
        "min_leaf": [rules.min_leaf(node.tree) for node in nodes],
        "tolerance": tolerances,
        # What a bound allows for ties and for rounding.
        "slack": 4 * tolerances + (1e-13 * weights if stats.n_classes else 0.0),
        "centre": [node.stats.mean for node in nodes],
        "total_variation": weights * [node.stats.variation for node in nodes],
        "n_classes": [len(node.tree.root.stats.classes) for node in nodes],
    }
    figures |= {
        f"large_{name}": [3 * node.stats.upper_bound(name) for node in nodes] for name in stats.rounded
    }
    if partition.matrix.has_whole_counts:
        figures |= {
            f"node_{c}": [node.stats.classes.get(y, 0) for node in nodes] for y, c in enumerate(stats.classes)
        }
    figures = {name: np.asarray(column, dtype=float) for name, column in figures.items()}
    types = {"node": "INTEGER"} | dict.fromkeys(figures, "DOUBLE")
    frontier = engine.values("frontier", types, figures | {"node": np.array([node.slot for node in nodes])})
    yield Level(partition, rules, nodes, frontier, figures)
    engine.drop(frontier)
