"""One numbering for the bins and categories of all features, so that one GROUP BY counts them all."""

import math
from bisect import bisect_right
from collections.abc import Set
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sqltree.learn.matrix.encoding import Encoding
from sqltree.learn.matrix.keys import Key
from sqltree.model import Threshold

Array = NDArray[Any]

MISSING = 0
"""A feature's first code. Its bins or categories follow from 1."""


@dataclass(frozen=True, slots=True)
class BinEdges:
    """The `bins` of a feature that hold training values, and the `thresholds` between them as JSON.

    Both have a spare item at each end. `ranks` has, for any bin, the position among `bins` of the last that
    does not lie above it.
    """

    key: Key
    ranks: list[int]
    bins: list[int]
    thresholds: list[str]


class Cells:
    """A row has a code for each feature, and its cell is that code plus the feature's `first`."""

    def __init__(self, encoding: Encoding, with_missing: Set[int]) -> None:
        self.encoding, self.with_missing = encoding, with_missing
        self.n_features = encoding.n_features
        self._occupied = {f: list(bins.ends) for f, bins in encoding.binning.items()}
        # A categorical feature has one more code, for what only validation rows hold.
        self.n_codes = np.array(
            [
                self._occupied[f][-1] + 2 if f in encoding.keys else len(encoding.dictionaries[f].names) + 2
                for f in range(self.n_features)
            ],
            dtype=int,
        )
        self.first = self.n_codes.cumsum() - self.n_codes
        self.size = int(self.n_codes.sum())
        self.feature = np.repeat(np.arange(self.n_features), self.n_codes)
        """By cell."""
        self.is_categorical = np.array([f in encoding.dictionaries for f in range(self.n_features)], bool)
        self._thresholds: dict[tuple[int, int], tuple[Threshold, tuple[Threshold, Threshold] | None]] = {}

    def category(self, feature: int, code: int) -> str:
        return self.encoding.dictionaries[feature].names[code - 1]

    def threshold(self, feature: int, code: int) -> tuple[Threshold, tuple[Threshold, Threshold] | None]:
        """That which follows a code, with the training values on both sides of it."""
        if (feature, code) not in self._thresholds:
            key, occupied = self.encoding.keys[feature], self._occupied[feature]
            low, high = self._gap(feature, bisect_right(occupied, code - 1))
            is_finite = not (key.is_infinite_time(low) or key.is_infinite_time(high))
            neighbours = (key.threshold(low), key.threshold(high)) if is_finite else None
            self._thresholds[feature, code] = key.split_point(low, high), neighbours
        return self._thresholds[feature, code]

    def bin_edges(self, feature: int) -> BinEdges:
        key, bins = self.encoding.keys[feature], self._occupied[feature]
        cuts = [key.split_point(*self._gap(feature, above)) for _, above in pairwise(range(len(bins)))]
        texts = [_json(float(cut)) if key.is_double else key.text(cut) for cut in cuts]
        ranks = [max(1, bisect_right(bins, number)) for number in range(self.encoding.n_bins)]
        return BinEdges(key, ranks, [bins[0], *bins, bins[-1]], ["0", *texts, "0"])

    def _gap(self, feature: int, above: int) -> tuple[Any, Any]:
        """The least value of the occupied bin at that position, after the greatest of the one before."""
        ends, occupied = self.encoding.binning[feature].ends, self._occupied[feature]
        return ends[occupied[above - 1]][1], ends[occupied[above]][0]


def _json(cut: float) -> str:
    return '"-Infinity"' if cut == -math.inf else repr(cut)
