"""One numbering for the bins and categories of all features, so that one GROUP BY counts them all."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from sqltree.learn.matrix.encoding import Encoding
from sqltree.learn.matrix.keys import Key
from sqltree.model import Threshold

FINEST = 255
"""The bins of a feature, where `max_bins` is not given."""

_AFFORDABLE = 1_500
"""A node scores each cell of the features that it is offered. Beyond so many, the finest are made coarser."""


@dataclass(frozen=True, slots=True)
class Scale:
    """A feature's cells: each holds `step` values of its `column` in the shared rows."""

    column: str
    size: int
    step: int = 1


@dataclass(frozen=True, slots=True)
class Ladder:
    """The `bins` of a feature that hold training values, and the `thresholds` between them as JSON.

    Both have a spare item at each end. `ranks` has, for any bin, the position among `bins` of the last that
    does not lie above it.
    """

    key: Key
    ranks: list[int]
    bins: list[int]
    thresholds: list[str]


@dataclass(frozen=True)
class Cells:
    """Feature f has the cells from `f * stride`: one for missing values, and then those of its scale."""

    encoding: Encoding
    scales: Sequence[Scale]
    has_missing: bool
    """Whether a training row lacks a value."""
    has_nulls: bool
    """Whether any row may, those of validation included."""

    @cached_property
    def stride(self) -> int:
        return 1 << max(scale.size for scale in self.scales).bit_length()

    @cached_property
    def categorical(self) -> list[int]:
        """1 for each feature that is; [] if none is."""
        dictionaries = self.encoding.dictionaries
        return [int(f in dictionaries) for f in range(len(self.scales))] if dictionaries else []

    def position(self, cell: int) -> int:
        """On its feature's scale: for a category, its code."""
        return cell % self.stride - 1

    def last_bin(self, cell: int) -> int:
        return (self.position(cell) + 1) * self.scales[cell // self.stride].step - 1

    def category(self, cell: int) -> str:
        return self.encoding.dictionaries[cell // self.stride].names[self.position(cell)]

    def threshold(self, cell: int) -> tuple[Threshold, tuple[Threshold, Threshold] | None]:
        """That which follows a cell, with the training values on both sides of it."""
        if cell not in self._thresholds:
            f, last = cell // self.stride, self.last_bin(cell)
            key, ends = self.encoding.keys[f], self.encoding.binning[f].ends
            low = ends[max(number for number in ends if number <= last)][1]
            high = ends[min(number for number in ends if number > last)][0]
            is_finite = not (key.is_infinite_time(low) or key.is_infinite_time(high))
            neighbours = (key.threshold(low), key.threshold(high)) if is_finite else None
            self._thresholds[cell] = key.split_point(low, high), neighbours
        return self._thresholds[cell]

    def ladder(self, f: int) -> Ladder:
        key, ends = self.encoding.keys[f], self.encoding.binning[f].ends
        bins = list(ends)
        cuts = [key.split_point(ends[below][1], ends[above][0]) for below, above in pairwise(bins)]
        texts = [_json(float(cut)) if key.is_double else key.text(cut) for cut in cuts]
        ranks = [max(1, bisect_right(bins, number)) for number in range(self.encoding.n_bins)]
        return Ladder(key, ranks, [bins[0], *bins, bins[-1]], ["0", *texts, "0"])

    @cached_property
    def _thresholds(self) -> dict[int, tuple[Threshold, tuple[Threshold, Threshold] | None]]:
        return {}


def _json(cut: float) -> str:
    return '"-Infinity"' if cut == -math.inf else repr(cut)


def make_cells(
    encoding: Encoding, has_missing: bool, has_nulls: bool, n_offered: int, may_coarsen: bool
) -> Cells:
    used = {f: len(bins.ends) for f, bins in encoding.binning.items()}
    step, most = 1, _AFFORDABLE * encoding.n_features / n_offered
    while (
        may_coarsen and step < 4 and sum(n / (step if n > FINEST // 2 else 1) for n in used.values()) > most
    ):
        step *= 2
    scales = [
        Scale(f"b{f}", encoding.n_bins, step if used[f] > FINEST // 2 else 1)
        if f in used
        else Scale(f"x{f}", len(encoding.dictionaries[f].names) + 1)
        for f in range(encoding.n_features)
    ]
    return Cells(encoding, scales, has_missing, has_nulls)
