"""The search at large nodes: score the bins' edges, bound what each hides, and sort those that could win."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sqltree.learn.tree import cuts
from sqltree.learn.tree.candidates import selected
from sqltree.learn.tree.histograms import Histogram
from sqltree.learn.tree.level import Level
from sqltree.sql.engine import Columns

_OPENED = {"f": "INTEGER", "slot": "BIGINT", "centre": "DOUBLE"}
_RUNS = {"pair": "INTEGER", "first_bin": "INTEGER", "last_bin": "INTEGER"}


def search_histograms(level: Level, histograms: Sequence[Histogram]) -> Iterator[Columns]:
    """Each candidate is exact, unless it is sure to lose."""
    edges = [_best_edges(level, histogram) for histogram in histograms]
    best = np.full(len(level.nodes), -1.0)
    for found in edges:
        np.fmax.at(best, found["node"] - level.first, found["improvement"])
    for histogram, found in zip(histograms, edges, strict=True):
        if "reach" in found:
            is_own = level.rules.needs_every_best
            to_beat = np.fmax(found["improvement"], -1.0) if is_own else best[found["node"] - level.first]
            yield from _refined(level, histogram, found, to_beat)
        else:
            yield found


def _best_edges(level: Level, histogram: Histogram) -> Columns:
    encoding, features = level.matrix.encoding, [key.feature for key in histogram.keys]
    is_bounded = encoding.is_exact and bool(encoding.is_mixed[features].any())
    cells = level.steps().then("cells", "count/stored.sql", histogram=histogram.table)
    query = cuts.best_thresholds(level, cells, features, is_bounded=is_bounded)
    if not is_bounded:
        return encoding.between_bins(level.candidates(query))
    return encoding.between_bins(
        level.candidates(query.then("bounds", "split/open_bins.sql"), "bounded_pair")
    )


def _refined(level: Level, histogram: Histogram, edges: Columns, to_beat: NDArray[Any]) -> Iterator[Columns]:
    is_mixed, at = level.matrix.encoding.is_mixed, edges["node"] - level.first
    weights = level.figures["weight"][at]
    reach, open_bins = edges.pop("reach") / weights, edges.pop("open_bins")
    open_rows = edges.pop("open_weight") / weights * level.figures["n_rows"][at]
    floor = to_beat - 2 * level.figures["tolerance"][at] / weights
    pairs = at * level.stride + edges["feature"]
    # A bin of one value hides nothing. It is opened only because a cut beside it needs that value.
    contenders = [
        row
        for row in np.flatnonzero((reach >= to_beat) & (open_rows >= 0)).tolist()
        if is_mixed[edges["feature"][row], open_bins[row]].any()
    ]
    contenders.sort(key=lambda row: (edges["feature"][row], at[row]))
    row_of = dict(zip(pairs[contenders].tolist(), contenders, strict=True))
    is_open = np.zeros(len(pairs), dtype=bool)
    is_open[contenders] = True
    edges["exact"] |= ~is_open & (edges["improvement"] >= floor)

    stands = ~np.isnan(edges["improvement"])
    batch_numbers = np.cumsum(open_rows[contenders]) // level.engine.tuning.values
    for number in np.unique(batch_numbers):
        batch = np.array(contenders)[batch_numbers == number]
        found = _sort_open_bins(level, histogram, pairs[batch], open_bins[batch])
        numbers = (found["node"] - level.first) * level.stride + found["feature"]
        rows = np.array([row_of[pair] for pair in numbers.tolist()], dtype=int)
        is_best = found["improvement"] >= floor[rows]
        stands[rows[is_best]] = False
        yield selected(found, is_best)
    yield selected(edges, stands)


def _sort_open_bins(level: Level, histogram: Histogram, pairs: NDArray[Any], bins: NDArray[Any]) -> Columns:
    """The best cut of each pair, among the values of its open bins and the runs of closed ones."""
    engine, encoding = level.engine, level.matrix.encoding
    # Each pair has a place for each bin, and one before and after them.
    width = encoding.n_bins + 2
    starts = pairs.astype(np.int64) * width
    places = np.unique(np.repeat(starts + 1, [len(each) for each in bins]) + np.concatenate(list(bins)))
    at, features = np.divmod(places // width, level.stride)
    slots = (at - at.min()) * encoding.n_bins + places % width - 1
    columns = {"f": features, "slot": slots, "centre": level.figures["centre"][at]}
    opened = engine.values("opened", _OPENED, columns)
    keys = [encoding.keys[f] for f in np.unique(features).tolist()]
    runs = _closed_runs(level, pairs, np.sort(np.concatenate([places, starts, starts + width - 1])), width)

    query = level.steps(level.nodes[at.min() : at.max() + 1], centres=False, n_bins=encoding.n_bins)
    query = level.with_rows(query, {key.feature: [key.column, key.bin] for key in keys})
    query = query.then("feature_values", "count/open_values.sql", keys=keys, opened=opened)
    is_grouped = level.stats.by_class or not encoding.is_continuous(keys)
    query = query.then("open_cells", "count/grouped.sql" if is_grouped else "count/single.sql")
    values = {"histogram": histogram.table, "runs": runs, "key_type": keys[0].shared_type}
    found = cuts.between_values(level, query.then("cells", "count/with_closed.sql", **values), keys)
    engine.drop(opened, runs)
    return found


def _closed_runs(level: Level, pairs: NDArray[Any], ends: NDArray[Any], width: int) -> str:
    """A table of the runs of bins between `ends`, and of each pair's missing values."""
    encoding = level.matrix.encoding
    has_gap = np.diff(ends) > 1
    has_gap &= ends[:-1] // width == ends[1:] // width
    (run_pairs, first), last = np.divmod(ends[:-1][has_gap], width), ends[1:][has_gap] % width - 2
    key = encoding.keys[int(pairs[0] % level.stride)]
    lows = np.concatenate([encoding.lows[run_pairs % level.stride, first], np.full(len(pairs), np.nan)])
    missing = np.full(len(pairs), -1)
    columns = {
        "pair": np.concatenate([run_pairs, pairs]),
        "first_bin": np.concatenate([first, missing]),
        "last_bin": np.concatenate([last, missing]),
        "low": lows if key.is_double else np.array([None if v != v else key.text(v) for v in lows]),
    }
    return level.engine.values("runs", _RUNS | {"low": "DOUBLE" if key.is_double else "VARCHAR"}, columns)
