"""The binned table that all members of an ensemble share, and the work table that trees are grown on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from sqltree.engines.base import Engine
from sqltree.learn.histogram.cells import Array, Cells
from sqltree.learn.matrix.encoding import encode
from sqltree.learn.problem import Problem

_SPARSE_SHARE = 0.15
"""A cell that holds this share of the rows is quicker to derive from the others than to count."""
_SPARSE_SAMPLE = 10_000


@dataclass(slots=True)
class WorkTable:
    """A table whose columns can be changed: in place, or in an engine that cannot, by a new table."""

    engine: Engine
    name: str
    columns: Sequence[str]

    def update(
        self, assignments: Mapping[str, str], joined: str = "", on: str = "", lazily: bool = False
    ) -> None:
        """Where a relation is `joined`, as `j` on one column, only the rows that have a match change."""
        engine = self.engine
        values = {"table": self, "assignments": assignments, "joined": joined, "on": on}
        sql = engine.render("histogram/update.sql", in_place=engine.can_update, **values)
        if engine.can_update:
            engine.rows(sql)
            return
        changed = engine.derive("rows", sql, self.name) if lazily else engine.create("rows", sql)
        self.release()
        self.name = changed

    def release(self) -> None:
        self.engine.drop(self.name)


def bin_table(
    problem: Problem, parted: str, n_bins: int, scores: Mapping[str, float] | None = None
) -> tuple[WorkTable, Cells]:
    """The table of histogram/binned.sql, with a column for each of `scores` at its first value."""
    engine, data, validation = problem.engine, problem.data, problem.validation
    encoding = encode(engine, data, n_bins, False, keeps_values=bool(validation), is_closed=not validation)
    with_missing = {f for f, column in enumerate(data.features) if column.n_missing or validation}
    cells = Cells(encoding, with_missing)

    kept = ["part", "row_key", "shuffle_key"]
    if data.exposure:
        kept.append("exposure")
    query = engine.steps(encoding=encoding, weighted=data.weighted, cells=cells)
    query = query.then(
        "coded",
        "prepare/coded.sql",
        relation=parted,
        groups="",
        kept=[*kept, "w"] if data.weighted else kept,
        may_be_unseen=bool(validation),
    )
    query = query.then(
        "binned",
        "histogram/binned.sql",
        kept=kept,
        edges={f: cells.bin_edges(f) for f in encoding.keys} if validation else {},
        scores=scores or {},
    )
    n_bytes = data.n_rows * (cells.n_features + 8 * (len(scores or {}) + 4))
    codes = [f"c{f}" for f in range(cells.n_features)]
    table = engine.create_large("binned", query, n_bytes)
    engine.expect_sparse_groups()
    return WorkTable(engine, table, ["y", "w", *kept, *(scores or {}), *codes]), cells


def common_cells(binned: WorkTable, cells: Cells) -> Array:
    """For each feature, its commonest cell if that is worth leaving uncounted, and else -1.

    One feature is always counted whole, and gives the totals. No tree depends on the choice.
    """
    sql = binned.engine.render(
        "histogram/common_cells.sql", binned=binned.name, cells=cells, n=_SPARSE_SAMPLE
    )
    found = binned.engine.columns(sql)
    counts = np.bincount(found["cell"], found["n"], cells.size)
    by_feature = np.split(counts, cells.first[1:])
    shares = np.array([own.max() / own.sum() for own in by_feature])
    is_skipped = shares >= _SPARSE_SHARE
    is_skipped[shares.argmin()] = False
    return np.where(is_skipped, cells.first + [own.argmax() for own in by_feature], -1)
