"""Prediction intervals: the quantiles of held-out residuals, by band of the prediction."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Band(NamedTuple):
    """The quantiles and the root mean square of the residuals, for the predictions up to `upper`."""

    upper: float | None
    """None for the last band."""
    q05: float
    q50: float
    q95: float
    std: float

    def around(self, prediction: float, floor: float | None, scale: float = 1.0) -> dict[str, float]:
        """The interval of one prediction, which always contains it."""
        least = -float("inf") if floor is None else min(floor, prediction)
        offsets = {"q05": self.q05, "q50": self.q50, "q95": self.q95}
        ends = {name: max(prediction + scale * offset, least) for name, offset in offsets.items()}
        return ends | {"std": scale * self.std}


def band_of(bands: Sequence[Band], prediction: float) -> Band:
    return next(band for band in bands if band.upper is None or prediction <= band.upper)


@dataclass(frozen=True, slots=True)
class LaterRows:
    """The bands of the rows whose date `feature` lies beyond the `last` of training, in the column's unit."""

    feature: int
    last: int
    bands: tuple[Band, ...]


@dataclass(frozen=True, slots=True)
class Calibration:
    bands: tuple[Band, ...]
    """An ensemble's. A tree has none, since its nodes hold their own intervals."""
    floor: float | None
    """0 if no training target was negative. No interval then reaches below it, unless the prediction does."""
    later: LaterRows | None = None
