"""Branch and bound at large nodes: score the bins' edges, bound the gain inside each bin, and open those
that could win.

Open bins that hold many rows are first counted again by the cells of their fine grid, which are bounded in
the same way. Only what is still open then is sorted.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sqltree.engines.base import Columns
from sqltree.learn.exact import cuts
from sqltree.learn.exact.candidates import selected
from sqltree.learn.exact.histograms import Histogram
from sqltree.learn.exact.level import CELL_BYTES, Level
from sqltree.learn.exact.open_bins import OpenBins
from sqltree.learn.matrix.bin_ranges import BinRanges


def search_histograms(level: Level, histograms: Sequence[Histogram]) -> Iterator[Columns]:
    """Each candidate is exact, unless it is sure to lose."""
    ranges = level.matrix.encoding.bins
    edges = [_best_edges(level, histogram, ranges) for histogram in histograms]
    best = np.full(len(level.nodes), -1.0)
    for found in edges:
        _update_best(level, best, found)
    for histogram, found in zip(histograms, edges, strict=True):
        yield from _refined(level, histogram, ranges, found, best) if "upper_bound" in found else [found]


def _update_best(level: Level, best: NDArray[Any], found: Columns) -> None:
    np.fmax.at(best, found["node"] - level.first, found["improvement"])


def _best_edges(level: Level, histogram: Histogram, ranges: BinRanges) -> Columns:
    encoding, features = level.matrix.encoding, [key.feature for key in histogram.keys]
    is_bounded = encoding.is_exact and bool(ranges.is_mixed[features].any())
    cells = level.steps(
        is_stored=not level.stats.rounded,
        has_runs=ranges is not encoding.bins,
    )
    cells = cells.then("cells", "count/stored.sql", histogram=histogram.table).holding(
        CELL_BYTES * histogram.n_cells
    )
    query = cuts.best_thresholds(level, cells, features, is_bounded=is_bounded)
    if is_bounded:
        return ranges.between_bins(
            level.candidates(query.then("bounds", "split/open_bins.sql"), "bounded_pair")
        )
    return ranges.between_bins(level.candidates(query))


def _refined(
    level: Level, histogram: Histogram, ranges: BinRanges, edges: Columns, best: NDArray[Any]
) -> Iterator[Columns]:
    """One candidate for each of the `edges`. `best` is the greatest improvement known at each node."""
    at, features = edges["node"] - level.first, edges["feature"]
    weights, pairs = level.figures["weight"][at], at * level.stride + features
    upper_bound, open_bins = edges.pop("upper_bound") / weights, edges.pop("open_bins")
    open_rows = edges.pop("open_weight") / weights * level.figures["n_rows"][at]
    to_beat = np.fmax(edges["improvement"], -1.0) if level.rules.needs_every_best else best[at]
    floor = to_beat - level.figures["slack"][at] / 2 / weights

    # A bin of one value hides nothing. It is opened only because a cut beside it needs that value.
    is_open = (upper_bound >= to_beat) & (open_rows >= 0)
    for row in np.flatnonzero(is_open).tolist():
        is_open[row] = ranges.is_mixed[features[row], open_bins[row].astype(int)].any()
    edges["exact"] |= ~is_open & (edges["improvement"] >= floor)

    keeps_edge = ~np.isnan(edges["improvement"])
    to_open = np.flatnonzero(is_open)[np.lexsort((at[is_open], features[is_open]))]
    batch_numbers = np.cumsum(open_rows[to_open]) // level.engine.tuning.values
    by_pair = np.argsort(pairs)
    for number in np.unique(batch_numbers):
        batch = to_open[batch_numbers == number]
        opened = OpenBins(level, histogram, ranges, pairs[batch], open_bins[batch])
        for found in _search_open_bins(level, opened, float(open_rows[batch].sum()), best):
            numbers = (found["node"] - level.first) * level.stride + found["feature"]
            rows = by_pair[np.searchsorted(pairs, numbers, sorter=by_pair)]
            is_best = (found["improvement"] >= floor[rows]) & found.get("exact", True)
            keeps_edge[rows[is_best]] = False
            yield selected(found, is_best)
    yield selected(edges, keeps_edge)


def _search_open_bins(level: Level, opened: OpenBins, n_rows: float, best: NDArray[Any]) -> Iterator[Columns]:
    """A candidate is right only if it could win, since it may else lie beside a run of closed bins."""
    grid = level.matrix.encoding.cells
    n_cells = opened.count_cells() if grid and opened.ranges is not grid and opened.keys[0].is_double else 0
    tuning = level.engine.tuning
    if not (grid and n_cells and n_rows >= max(tuning.recount_rows, tuning.recount_rows_per_cell * n_cells)):
        with opened.by_value() as cells:
            yield cuts.between_values(level, cells.holding(CELL_BYTES * n_rows), opened.keys)
        return
    with opened.by_cell() as histogram:
        edges = _best_edges(level, histogram, grid)
        _update_best(level, best, edges)
        yield from _refined(level, histogram, grid, edges, best) if "upper_bound" in edges else [edges]
