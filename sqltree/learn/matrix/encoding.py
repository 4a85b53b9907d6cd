"""How the features of a data set are held in the matrix."""

import bisect
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from sqltree.engines.base import Engine, Tuning
from sqltree.learn.matrix.bin_ranges import BinRanges, make_bin_ranges
from sqltree.learn.matrix.binning import Bins, linear_grid, make_bins
from sqltree.learn.matrix.keys import INFINITE_UNITS, Key, make_key, needs_range
from sqltree.model import Column, Threshold
from sqltree.model.dataset import Dataset

T = TypeVar("T")

_SHORT_LIST = 48


@dataclass(frozen=True, slots=True)
class Dictionary:
    """Texts whose positions are their codes. A long one is also a table."""

    names: Sequence[str]
    table: str | None


@dataclass(frozen=True)
class Encoding:
    keys: Mapping[int, Key]
    dictionaries: Mapping[int, Dictionary]
    classes: Dictionary | None
    binning: Mapping[int, Bins]
    n_bins: int
    """0 where there are no histograms."""
    is_exact: bool
    """Whether thresholds are looked for inside bins too."""
    keeps_values: bool
    """Whether the matrix holds the values of ordered features, and not only their bins."""
    continuous: Set[int]
    """The features that seem to have few repeated values."""

    @property
    def n_features(self) -> int:
        return len(self.keys) + len(self.dictionaries)

    @property
    def value_columns(self) -> list[str]:
        return [f"x{f}" for f in range(self.n_features) if self.keeps_values or f not in self.keys]

    @property
    def columns(self) -> list[str]:
        return self.value_columns + [f"b{f}" for f in self.binning]

    @property
    def row_bytes(self) -> int:
        """About what a row of the matrix takes."""
        values = sum(4 if key.sql_type == "FLOAT" else 8 for key in self.keys.values() if self.keeps_values)
        return 8 + values + len(self.dictionaries) + len(self.binning) * (1 if self.n_bins <= 256 else 2)

    def n_outcomes(self, feature: int) -> int:
        """The most outcomes that a test of the feature can have, with those for missing and unseen values."""
        return 3 if feature in self.keys else len(self.dictionaries[feature].names) + 2

    def tested(self, feature: int) -> tuple[str, Key | None]:
        """The column by which rows are routed, and its key unless it holds categories."""
        key = self.keys.get(feature)
        if key and not self.keeps_values:
            return key.bin, replace(key, sql_type="DOUBLE")
        return f"x{feature}", key

    def cut(self, feature: int, threshold: Threshold | None) -> tuple[float, str]:
        """What that column is compared with: as a double and, for an exact key, as text."""
        if threshold is None:
            return 0.0, "0"
        key = self.keys[feature]
        if not self.keeps_values:
            ends = self.binning[feature].ends
            numbers = list(ends)
            above = bisect.bisect_right(numbers, threshold, key=lambda number: key.threshold(ends[number][1]))
            return numbers[above - 1], "0"
        return float(threshold), "0" if key.is_double else key.text(threshold)

    @cached_property
    def bins(self) -> BinRanges:
        ends = {f: bins.ends for f, bins in self.binning.items()}
        return make_bin_ranges(
            self.n_features, self.n_bins, ends, all(key.is_double for key in self.keys.values())
        )

    @cached_property
    def cells(self) -> BinRanges | None:
        """The ranges of the grids' finer cells, where the table is large enough to need them."""
        ends = {
            f: bins.cell_ends for f, bins in self.binning.items() if bins.cell_ends and self.keys[f].is_double
        }
        return make_bin_ranges(self.n_features, self.bin_of_cell.shape[1], ends, True) if ends else None

    @cached_property
    def bin_of_cell(self) -> NDArray[Any]:
        found = np.full(
            (self.n_features, max(bins.grid.size for bins in self.binning.values())), self.n_bins, np.int16
        )
        for f, bins in self.binning.items():
            size = bins.grid.size
            found[f, :size] = bins.lookup or np.arange(size) // (size // self.n_bins)
        return found

    @cached_property
    def first_cell(self) -> NDArray[Any]:
        return np.array([np.searchsorted(own, np.arange(self.n_bins + 1)) for own in self.bin_of_cell])

    def is_continuous(self, keys: Sequence[Key]) -> bool:
        """Whether most of these features seem to have few repeated values. Only speed depends on it."""
        return 2 * sum(key.feature in self.continuous for key in keys) > len(keys)


def encode(
    engine: Engine, data: Dataset, n_bins: int, is_exact: bool, *, keeps_values: bool, is_closed: bool
) -> Encoding:
    """`is_closed` says that the matrix will hold no rows but those of `data`."""
    ordered = {f: column for f, column in enumerate(data.features) if column.is_ordered}
    ranged = {f: column for f, column in ordered.items() if n_bins or needs_range(column)}
    ranges = _ranges(engine, data.relation, ranged, finite=False)
    sizes = {f: max(map(abs, ends)) for f, ends in ranges.items()}
    keys = {f: make_key(f, column, sizes.get(f, 0.0), is_closed) for f, column in ordered.items()}

    binning: dict[int, Bins] = {}
    if n_bins:
        with_infinities = {f: column for f, column in ordered.items() if _is_infinite(column, sizes[f])}
        ranges |= _ranges(engine, data.relation, with_infinities, finite=True)
        for block in blocks(list(keys.values()), engine.tuning.block):
            features = [key.feature for key in block]
            grids = {
                f: linear_grid(*ranges[f], n_bins, is_closed and f not in with_infinities) for f in features
            }
            binning |= make_bins(engine, data, block, grids, n_bins, is_exact)
    dictionaries = {f: _dictionary(engine, names) for f, names in enumerate(data.categories) if f not in keys}
    classes = _dictionary(engine, data.classes) if data.task == "classification" else None
    continuous = _continuous_features(
        engine, data, [key for key in keys.values() if key.source.is_float], binning
    )
    return Encoding(keys, dictionaries, classes, binning, n_bins, is_exact, keeps_values, continuous)


def _continuous_features(
    engine: Engine, data: Dataset, keys: Sequence[Key], binning: Mapping[int, Bins]
) -> set[int]:
    if binning:
        return {
            key.feature
            for key in keys
            if 2 * len(binning[key.feature].mixed) > len(binning[key.feature].ends)
        }
    if data.n_rows * len(keys) < engine.tuning.histogram_rows or not keys:
        return set()
    counts = engine.columns(engine.render("prepare/cardinality.sql", relation=data.relation, keys=keys))
    return {key.feature for key in keys if 4 * counts[key.column][0] > data.n_rows}


def bin_count(tuning: Tuning, n_rows: int, work_rows: int) -> int:
    """More bins cost more at every node, and fewer leave more to sort: the balance is near a square root."""
    if work_rows < tuning.histogram_rows:
        return 0
    ideal = tuning.bins * math.sqrt(n_rows / 2e6)
    if ideal <= tuning.bins:
        return max(round(ideal), tuning.bins // 8 + 1)
    return int((tuning.bins + 2) * 2 ** min(3, math.floor(math.log2(ideal / tuning.bins))) - 2)


def blocks(keys: Sequence[Key], size: int) -> Iterator[Sequence[Key]]:
    """Keys that can share a statement."""
    for _, alike in itertools.groupby(sorted(keys, key=lambda k: k.shared_type), key=lambda k: k.shared_type):
        yield from batches(list(alike), size)


def batches(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def _is_infinite(column: Column, magnitude: float) -> bool:
    return math.isinf(magnitude) if column.kind == "numeric" else magnitude >= float(INFINITE_UNITS)


def _ranges(
    engine: Engine, relation: str, columns: Mapping[int, Column], finite: bool
) -> dict[int, tuple[float, float]]:
    if not columns:
        return {}
    ends = vars(
        engine.records(
            engine.render("prepare/ranges.sql", relation=relation, columns=columns, finite=finite)
        )[0]
    )
    return {f: (ends[f"low{f}"] or 0.0, ends[f"high{f}"] or 0.0) for f in columns}


def _dictionary(engine: Engine, names: Sequence[str]) -> Dictionary:
    if len(names) <= _SHORT_LIST:
        return Dictionary(names, None)
    types = {"code": "INTEGER", "name": "VARCHAR"}
    return Dictionary(names, engine.values("codes", types, list(enumerate(names))))
