"""Quantile bins for ordered features.

Rows are counted exactly on a fine grid, and its cells are merged into bins. Unlike a quantile sketch, that
does not depend on a sample or on the order of the rows.
"""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from sqltree.engines.base import Engine
from sqltree.learn.matrix.bin_ranges import Ends
from sqltree.learn.matrix.keys import Key, Number
from sqltree.model.dataset import Dataset

_CELLS = 2048
_PER_OCTAVE = 64
_OCTAVES = 40
_HUGE = 1e300
_WIDE = 64
_AMPLE_BINS = 64


@dataclass(frozen=True, slots=True)
class Grid:
    """A map from values to `size` cells that keeps their order. Outside `low` to `high` lie the end cells."""

    size: int
    low: float
    high: float
    origin: float
    scale: float
    is_closed: bool = False
    """Whether no value lies outside."""
    is_logarithmic: bool = False
    middle: float = 0.0
    density: float = _PER_OCTAVE / math.log(2)


@dataclass(frozen=True, slots=True)
class Bins:
    """Runs of a grid's cells: `lookup` gives each cell's bin, or else the runs are of equal length."""

    grid: Grid
    limit: int
    lookup: tuple[int, ...]
    ends: Ends
    cell_ends: Ends
    """The same for the grid's cells, where the search counts open bins again by cell."""

    @property
    def mixed(self) -> list[int]:
        """The bins that hold more than one value."""
        return [number for number, (low, high) in self.ends.items() if low != high]


class _Cell(NamedTuple):
    place: int
    rows: int
    low: Number
    high: Number


def make_bins(
    engine: Engine, data: Dataset, keys: Sequence[Key], grids: Mapping[int, Grid], limit: int, is_exact: bool
) -> dict[int, Bins]:
    """Bins for keys of one shared type.

    A search that `is_exact` uses them only for bounds. Otherwise their edges are the candidate thresholds,
    so they must be more even, and a frequent value counts for one bin only.
    """
    cells = _grid_counts(engine, data, keys, grids)
    grids = dict(grids)
    skewed = []
    for key in keys:
        found, grid = cells[key.feature], grids[key.feature]
        # An end cell can be full of infinities, which no finer grid would tell apart.
        mixed = [cell for cell in found if max(float(cell.low), grid.low) < min(float(cell.high), grid.high)]
        _, n, low, high = max(mixed, key=lambda cell: cell.rows, default=_Cell(0, 0, 0.0, 0.0))
        if n > (2.25 if is_exact else 1.25) * _capped_counts(found, limit, is_exact).sum() / limit:
            grids[key.feature] = _logarithmic(grid, float(low), float(high))
            skewed.append(key)
    if skewed:
        cells |= _grid_counts(engine, data, skewed, grids)
    binning = {f: _merged(grids[f], found, limit, is_exact) for f, found in cells.items()}
    if not is_exact or data.n_rows < engine.tuning.recount_rows:
        return binning
    return {
        f: replace(bins, cell_ends={c.place: (c.low, c.high) for c in cells[f]})
        for f, bins in binning.items()
    }


def linear_grid(low: float, high: float, limit: int, is_closed: bool) -> Grid:
    """Its size is `limit` times a power of two, so that equal runs of cells can be had without rounding."""
    size = limit * 2 ** max(1, math.ceil(math.log2(_CELLS / limit)))
    is_closed = is_closed and max(abs(low), abs(high)) <= _HUGE
    low, high = (min(max(end, -_HUGE), _HUGE) for end in (low, high))
    scale = size * (1 - 1e-9) / (high - low) if high - low > 1 / _HUGE else 0.0
    return Grid(size, low, high, low, scale, is_closed)


def _logarithmic(linear: Grid, low: float, high: float) -> Grid:
    """A grid that is finest where the dense range `low` to `high` starts, and coarser on both sides."""
    low, high = (min(max(end, linear.low), linear.high) for end in (low, high))
    scale = 2**20 / max(high - low, 1e-290)
    span = min(2**_OCTAVES / scale, _HUGE)
    start, end = max(linear.low, low - span), min(linear.high, low + span)
    below, above = (math.ceil(math.log2(1 + d * scale) * _PER_OCTAVE) + 2 for d in (low - start, end - low))
    return Grid(below + above + 1, start, end, low, scale, is_logarithmic=True, middle=below + 0.5)


def _grid_counts(
    engine: Engine, data: Dataset, keys: Sequence[Key], grids: Mapping[int, Grid]
) -> dict[int, list[_Cell]]:
    """For each feature, its occupied cells in order."""
    values = {"keys": keys, "grids": grids, "is_wide": len(data.features) > _WIDE}
    found = engine.columns(engine.render("prepare/grid_counts.sql", relation=data.relation, **values))
    columns = (
        found["f"],
        found["cell"],
        found["n"],
        *(keys[0].numbers(found[end]) for end in ("low", "high")),
    )
    cells: dict[int, list[_Cell]] = {key.feature: [] for key in keys}
    for f, *cell in sorted(zip(*(column.tolist() for column in columns), strict=True)):
        cells[f].append(_Cell(*cell))
    return {f: each or [_Cell(0, 0, 0.0, 0.0)] for f, each in cells.items()}


def _capped_counts(cells: list[_Cell], limit: int, is_exact: bool) -> np.ndarray:
    """The rows of each cell, capped at a bin's share, so that a frequent value wastes no bins."""
    counts = np.array([cell.rows for cell in cells])
    if is_exact or len(cells) <= limit:
        return counts
    # What a bin would hold if the 0, 1, 2, ... fullest cells each had one to themselves.
    fullest = np.sort(counts)[::-1][:limit]
    shares = (counts.sum() - (fullest.cumsum() - fullest)) / np.arange(limit, 0, -1)
    capped: np.ndarray = np.minimum(counts, shares[np.argmax(fullest <= shares)])
    return capped


def _merged(grid: Grid, cells: list[_Cell], limit: int, is_exact: bool) -> Bins:
    places, counts = np.array([cell.place for cell in cells]), _capped_counts(cells, limit, is_exact)
    if not grid.is_logarithmic:  # Bins of equal width need no lookup, if they will do.
        bins = _bins(grid, cells, places // (grid.size // limit), limit, ())
        sizes = np.bincount(places // (grid.size // limit), counts)
        fullest = (4.5 if is_exact else 1.5) * counts.sum() / limit
        is_even = len(cells) > limit and all(sizes[number] <= fullest for number in bins.mixed)
        if is_even or (is_exact and len(bins.ends) == len(cells)):
            return bins
    if len(cells) <= limit:
        numbers = np.arange(len(cells))
    else:
        quantiles = (counts.cumsum() - counts / 2) / counts.sum()
        # The tails get finer bins, since there bounds are loosest, and values lie furthest apart.
        stretch = 1.0 if is_exact else 0.5 if limit >= _AMPLE_BINS else 0.0
        quantiles += stretch * (np.arcsin(2 * quantiles - 1) / math.pi + 0.5 - quantiles)
        numbers = (quantiles * limit).astype(int)
    before = np.maximum(np.searchsorted(places, np.arange(grid.size), side="right") - 1, 0)
    return _bins(grid, cells, numbers, limit, tuple(numbers[before].tolist()))


def _bins(grid: Grid, cells: list[_Cell], numbers: np.ndarray, limit: int, lookup: tuple[int, ...]) -> Bins:
    ends = {}
    for number, run in itertools.groupby(zip(numbers.tolist(), cells, strict=True), key=lambda pair: pair[0]):
        members = [cell for _, cell in run]
        ends[number] = members[0].low, members[-1].high
    return Bins(grid, limit, lookup, ends, {})
