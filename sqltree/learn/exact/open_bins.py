"""Reads the rows of open bins again, and puts one cell in the place of each run of closed bins."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sqltree.engines.base import Columns
from sqltree.learn.exact.histograms import Histogram
from sqltree.learn.exact.level import Level
from sqltree.learn.matrix.bin_ranges import BinRanges
from sqltree.sql.query import Query

_OPENED = {"f": "INTEGER", "slot": "INTEGER", "centre": "DOUBLE"}
_RUNS = {"pair": "INTEGER", "first_bin": "INTEGER", "last_bin": "INTEGER"}


class OpenBins:
    """Some bins of some pairs of a histogram. They are the matrix's own bins, or the cells of their grids.

    Rows are found by the matrix's bins, so of each of those one range of cells is open: `first` to `last`.
    """

    def __init__(
        self, level: Level, histogram: Histogram, ranges: BinRanges, pairs: NDArray[Any], bins: NDArray[Any]
    ) -> None:
        self._level, self._histogram, self.ranges, self._pairs = level, histogram, ranges, pairs
        encoding = self._encoding = level.matrix.encoding
        starts = np.repeat(pairs.astype(np.int64) * ranges.n_bins, [len(each) for each in bins])
        pair, place = np.divmod(np.unique(starts + np.concatenate(list(bins)).astype(int)), ranges.n_bins)
        own = place if ranges is encoding.bins else encoding.bin_of_cell[pair % level.stride, place]
        _, firsts = np.unique(pair * encoding.n_bins + own, return_index=True)
        self._pair, self._bin = pair[firsts], own[firsts]
        self._first, self._last = place[firsts], place[np.append(firsts[1:], len(place)) - 1]
        self._at, self._feature = np.divmod(self._pair, level.stride)
        self.keys = [encoding.keys[f] for f in np.unique(self._feature).tolist()]

    def count_cells(self) -> int:
        starts = self._encoding.first_cell
        return int((starts[self._feature, self._bin + 1] - starts[self._feature, self._bin]).sum())

    @contextmanager
    def by_value(self) -> Iterator[Query]:
        """`cells` of the open values. A run has its least value."""
        stats, key = self._level.stats, self.keys[0]
        runs = self._runs()
        lows = self.ranges.lows[runs["pair"] % self._level.stride, runs["first_bin"]]
        lows[runs["first_bin"] < 0] = np.nan
        runs["v"] = lows if key.is_double else np.array([None if v != v else key.text(v) for v in lows])
        is_grouped = stats.by_class or not self._encoding.is_continuous(self.keys)
        with self._cells(runs, is_grouped, names=stats.cell, grids=None) as query:
            yield query

    @contextmanager
    def by_cell(self) -> Iterator[Histogram]:
        """A histogram of the open bins' cells. A run is marked by a value half way into its first cell."""
        level, runs = self._level, self._runs()
        first_cells = self._encoding.first_cell[runs["pair"] % level.stride, runs["first_bin"]]
        runs["v"] = np.where(runs["first_bin"] < 0, np.nan, first_cells + 0.5)
        grids = {key.feature: self._encoding.binning[key.feature].grid for key in self.keys}
        with self._cells(runs, True, names=level.stats.bin, grids=grids) as query:
            table = level.engine.create("histogram", query)
        yield Histogram(self.keys, table, self.count_cells())
        level.engine.drop(table)

    @contextmanager
    def _cells(self, runs: Columns, is_grouped: bool, **values: Any) -> Iterator[Query]:
        level, engine, n_bins, at = self._level, self._level.engine, self._encoding.n_bins, self._at
        opened = {
            "f": self._feature,
            "slot": (at - at.min()) * n_bins + self._bin,
            "centre": level.figures["centre"][at],
        }
        is_ranged = self.ranges is not self._encoding.bins
        if is_ranged:
            opened["low"] = self.ranges.lows[self._feature, self._first]
            opened["high"] = self.ranges.highs[self._feature, self._last]
        tables = {
            "opened": engine.values("opened", dict.fromkeys(opened, "DOUBLE") | _OPENED, opened),
            "runs": engine.values(
                "runs", _RUNS | {"v": "DOUBLE" if self.keys[0].is_double else "VARCHAR"}, runs
            ),
        }
        query = level.steps(
            level.nodes[at.min() : at.max() + 1], centres=False, n_bins=n_bins, **tables | values
        )
        # The join drops other nodes' rows anyway, and a filter that most rows pass only slows it.
        is_most = 2 * level.count_rows(query.values["nodes"]) > level.matrix.n_rows
        query = query.given(reads_all=is_most and level.partition.in_place)
        query = level.with_rows(query, {key.feature: [key.column, key.bin] for key in self.keys})
        query = query.then("feature_values", "count/open_values.sql", keys=self.keys, is_ranged=is_ranged)
        query = query.then("open_cells", "count/grouped.sql" if is_grouped else "count/single.sql")
        yield query.then("cells", "count/with_closed.sql", histogram=self._histogram.table, key=self.keys[0])
        engine.drop(*tables.values())

    def _runs(self) -> Columns:
        """The bins before, between and after each pair's open ones, and its missing values as bin -1."""
        pairs, before = self._pairs, np.full(len(self._pairs), -1)
        pair = np.concatenate([pairs, self._pair, pairs])
        first = np.concatenate([before, self._first, before + 1 + self.ranges.n_bins])
        order = np.lexsort((first, pair))
        pair, first, last = pair[order], first[order], np.concatenate([before, self._last, before])[order]
        has_gap = (pair[:-1] == pair[1:]) & (first[1:] - last[:-1] > 1)
        return {
            "pair": np.concatenate([pair[1:][has_gap], pairs]),
            "first_bin": np.concatenate([last[:-1][has_gap] + 1, before]),
            "last_bin": np.concatenate([first[1:][has_gap] - 1, before]),
        }
