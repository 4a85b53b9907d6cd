"""Histograms of large nodes: counted from their rows, or derived by histogram subtraction."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqltree.learn.exact import cells
from sqltree.learn.exact.level import Level
from sqltree.learn.exact.nodes import GrowingNode
from sqltree.learn.matrix.encoding import blocks
from sqltree.learn.matrix.keys import Key
from sqltree.learn.matrix.table import Matrix

_FAMILIES = {"node": "INTEGER", "derived": "INTEGER", "sign": "INTEGER", "shift": "DOUBLE"}

_CANCELLATION = 1e-3
"""Sums of a regression's target are subtracted only while this share of their squared error is left."""


@dataclass(frozen=True, slots=True)
class SearchPlan:
    """A level's nodes, in the order of their numbers, by how they are searched."""

    counted: Sequence[GrowingNode]
    derived: Sequence[GrowingNode]
    """Their histogram is their parent's less their siblings'."""
    small: Sequence[GrowingNode]

    @property
    def nodes(self) -> list[GrowingNode]:
        return [*self.counted, *self.derived, *self.small]


@dataclass(frozen=True, slots=True)
class Histogram:
    keys: Sequence[Key]
    table: str
    n_cells: float
    """At most."""


class Histograms:
    """Holds one level's histograms until the next has been counted."""

    def __init__(self, matrix: Matrix) -> None:
        self._matrix, self._engine = matrix, matrix.engine
        self._blocks = list(blocks(list(matrix.encoding.keys.values()), self._engine.tuning.block))
        self._tables: list[str] = []
        self._scales: dict[GrowingNode, float] = {}
        """For each node that has a histogram, the squared error of the rows that were last counted for it."""

    def plan(self, nodes: Sequence[GrowingNode], is_numbered: bool = False) -> SearchPlan:
        """Decides how to search each node. Nodes that already have their numbers must all go one way."""
        n_bins, tuning = self._matrix.encoding.n_bins, self._engine.tuning
        large = {node: None for node in nodes if n_bins and node.stats.rows >= tuning.rows_per_bin * n_bins}
        if not large or cells.count_rows(list(large)) < tuning.histogram_rows:
            return SearchPlan((), (), nodes)
        if is_numbered:
            return SearchPlan(nodes, (), ())
        derived = set()
        forks = {node.origin for node in large if node.origin and node.origin.parent in self._scales}
        if self._matrix.stats.weighted:  # Only whole counts subtract exactly.
            forks.clear()
        for fork in forks:
            largest = max(fork.children, key=lambda child: child.stats.rows)
            if (
                all(child in large or not child.stats.rows for child in fork.children)
                and largest.stats.rows >= tuning.subtract_rows_per_bin * n_bins
                and largest.stats.squares >= _CANCELLATION * self._scales[fork.parent]
            ):
                derived.add(largest)
        return SearchPlan(
            [node for node in large if node not in derived],
            [node for node in large if node in derived],
            [node for node in nodes if node not in large],
        )

    def count(self, level: Level, plan: SearchPlan) -> list[Histogram]:
        scales = {node: node.stats.squares for node in plan.counted}
        members = []
        for node in plan.derived:
            assert node.origin
            parent = node.origin.parent
            scales[node] = self._scales[parent]
            members += [
                (member.slot, node.slot, 1 if member is parent else -1, member.stats.mean - node.stats.mean)
                for member in (parent, *parent.children)
                if member is not node and member.stats.rows
            ]
        families = self._engine.values("families", _FAMILIES, members) if members else ""
        n_tables = len(self._blocks) if plan.counted else 0
        tables = [self._table(level, plan.counted, n, families) for n in range(n_tables)]
        self.release()
        self._engine.drop(families)
        self._tables, self._scales = tables, scales
        max_cells = self._matrix.encoding.n_bins * (level.stats.n_classes if level.stats.by_class else 1)
        n_cells = sum(min(max_cells, node.stats.rows) for node in scales)
        return [
            Histogram(keys, table, n_cells * len(keys))
            for keys, table in zip(self._blocks, tables, strict=False)
        ]

    def release(self) -> None:
        self._engine.drop(*self._tables)

    def _table(self, level: Level, nodes: Sequence[GrowingNode], block: int, families: str) -> str:
        table = ""
        for features in cells.within_memory(level, nodes, [key.feature for key in self._blocks[block]]):
            columns = {f: self._matrix.encoding.keys[f].bin for f in features}
            query = cells.by_code(level, nodes, columns, "counted", is_binned=True, shared=bool(families))
            if families:
                values = {"parents": self._tables[block], "families": families, "features": features}
                query = query.then("subtracted", "count/subtracted.sql", **values)
            if table:
                self._engine.rows(query.then("added", "count/append.sql", source=query.last, histogram=table))
            else:
                table = self._engine.create("histogram", query)
        return table
