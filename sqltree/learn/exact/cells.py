"""The steps that count a level's rows into cells; see sql_templates/count/sums.sql."""

from collections.abc import Iterator, Mapping, Sequence

from sqltree.learn.exact.level import CELL_BYTES, Level
from sqltree.learn.exact.nodes import GrowingNode
from sqltree.sql.query import Query

_PIVOT_ROWS = 32
"""With this many rows for each bin, counting by class and pivoting is quicker than a sum for each."""


def count_rows(nodes: Sequence[GrowingNode]) -> int:
    return sum(node.stats.rows for node in nodes)


def by_value(query: Query, columns: Mapping[int, str], grouped: bool = True, shared: bool = False) -> Query:
    """`cells` for the values of some columns, in one pass that suits few rows."""
    query = query.holding(CELL_BYTES * query.values["level"].count_rows(query.values["nodes"]) * len(columns))
    query = query.then("node_rows", "count/node_rows.sql", columns=list(columns.values()))
    query = query.then("feature_values", "count/values.sql", columns=columns)
    return query.then("cells", "count/grouped.sql" if grouped else "count/single.sql", shared=shared)


def by_code(
    level: Level,
    nodes: Sequence[GrowingNode],
    columns: Mapping[int, str],
    name: str,
    is_binned: bool,
    shared: bool,
) -> Query:
    """A step `name` of cells for columns of small whole numbers, which suits many rows."""
    stats, n_rows = level.stats, count_rows(nodes)
    max_cells = {f: _max_cells(level, nodes, f) for f in columns}
    by_column = level.engine.tuning.scans_by_column
    pivots = (
        by_column
        and bool(stats.classes)
        and n_rows >= _PIVOT_ROWS * max(max_cells.values()) / stats.n_classes
    )
    # At the root a copy of the rows would be a copy of them all, and there is no node to tell apart.
    query, read = level.steps(nodes), {f: [column] for f, column in columns.items()}
    is_packed = by_column and (pivots or stats.by_class) and (level.partition.is_narrow or nodes[0].depth > 0)
    query = level.with_rows(
        query.given(is_packed=is_packed and level.can_copy(query.values["nodes"], read)), read
    )
    cell_bytes = CELL_BYTES / 2 if is_binned else CELL_BYTES
    query = query.holding(cell_bytes * sum(min(each, n_rows) for each in max_cells.values()))
    query = query.given(columns=columns, sparse={f for f in columns if max_cells[f] > 2 * n_rows})
    if pivots:
        names = ["w", "n"] if stats.counts_rows else ["w"]
        query = query.then("by_class", "count/histogram.sql", by_class=True, names=names)
        return query.then(name, "count/pivot.sql", shared=shared)
    sums = stats.bin if is_binned else stats.cell
    return query.then(name, "count/histogram.sql", shared=shared, by_class=stats.by_class, names=sums)


def within_memory(level: Level, nodes: Sequence[GrowingNode], features: Sequence[int]) -> Iterator[list[int]]:
    """The features in runs that one statement can count by code."""
    tuning, n_rows = level.engine.tuning, count_rows(nodes)
    run: list[int] = []
    used = 0
    for f in features:
        max_cells = min(_max_cells(level, nodes, f), 2 * n_rows)
        if run and (used + max_cells > tuning.cells or len(run) == tuning.block):
            yield run
            run, used = [], 0
        run.append(f)
        used += max_cells
    if run:
        yield run


def _max_cells(level: Level, nodes: Sequence[GrowingNode], feature: int) -> int:
    """How many cells the feature could have."""
    stats, encoding = level.stats, level.matrix.encoding
    size = encoding.n_bins if feature in encoding.keys else encoding.n_outcomes(feature)
    return len(nodes) * size * max(stats.n_classes, 1)
