"""What is known of each feature's bins, as arrays by feature and bin."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sqltree.engines.base import Columns
from sqltree.learn.matrix.keys import Number

Ends = Mapping[int, tuple[Number, Number]]
"""The least and the greatest value in each bin that holds any, in the order of the bins."""


@dataclass(frozen=True, slots=True)
class BinRanges:
    n_bins: int
    lows: NDArray[Any]
    highs: NDArray[Any]
    """An empty bin has the ends of the next that is not. After the last bin comes one of NaN."""
    is_mixed: NDArray[np.bool_]
    """Whether a bin holds more than one value."""

    def between_bins(self, found: Columns) -> Columns:
        """Turns cuts between two bins into cuts between their nearest values."""
        features = found["feature"]
        below, above = (np.nan_to_num(found[end], nan=self.n_bins).astype(int) for end in ("low", "high"))
        ends = {"low": self.highs[features, below], "high": self.lows[features, above]}
        return found | ends | {"exact": np.count_nonzero(self.is_mixed, axis=1)[features] == 0}


def make_bin_ranges(n_features: int, n_bins: int, ends: Mapping[int, Ends], is_double: bool) -> BinRanges:
    both = np.full((n_features, n_bins + 1, 2), math.nan, dtype=float if is_double else object)
    is_mixed = np.zeros((n_features, n_bins), dtype=bool)
    for f, own in ends.items():
        values = np.array([*own.values(), (math.nan, math.nan)], dtype=both.dtype)
        both[f] = values[np.searchsorted(list(own), np.arange(n_bins + 1))]
        is_mixed[f, list(own)] = values[:-1, 0] != values[:-1, 1]
    return BinRanges(n_bins, both[..., 0], both[..., 1], is_mixed)
