"""Whether a batch differs from training by more than chance, and by enough to matter."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

FALSE_ALARMS = 0.004
"""The chance of one for each family of tests: the indexes, the outcome, and the segments' outcomes.
Within a family it is divided among the tests, by Bonferroni's rule."""
TOLERANCE = 0.1
_LEAST_EXPECTED = 5

Array = NDArray[np.float64]


class Shift(NamedTuple):
    psi: float
    """The population stability index."""
    chance: float
    """Its mean where nothing has changed."""
    p_value: float
    reference: Array
    """The training shares that it was measured against, before any pooling."""

    def is_beyond(self, tolerance: float, n_tests: int) -> bool:
        return self.psi > self.chance + tolerance and self.p_value < FALSE_ALARMS / n_tests


def shift(
    references: Sequence[Array], shares: Array, n_before: float, n_after: float, n_apart: int = 0
) -> Shift:
    """Compares `shares` with the nearest of the `references`, or of the mixtures of the first with another.

    Neighbouring bins are pooled until each expects a few rows, except for the last `n_apart`. The test is the
    likelihood-ratio test of two samples. Sizes are effective numbers of rows.
    """
    first, *others = references
    mixtures = [first, *(first + part * (other - first) for other in others for part in (0.25, 0.5, 0.75, 1))]
    found = []
    for reference in mixtures:
        pools = _pools(reference[: len(reference) - n_apart] * min(n_before, n_after))
        pools += range(len(reference), len(reference) + n_apart)
        before, after = (np.bincount(pools, each).astype(float) for each in (reference, shares))
        before, after = before[before + after > 0], after[before + after > 0]
        degrees = len(before) - 1
        low, high = np.minimum(before, after), np.maximum(before, after)
        # An empty bin counts as half a row.
        low = np.where(low > 0, low, np.minimum(high, 0.5 / np.where(before > 0, n_after, n_before)))
        psi, chance = float((high - low) @ np.log(high / low)), degrees * (1 / n_before + 1 / n_after)
        found.append(
            Shift(
                psi,
                chance,
                chi_square_tail(g_statistic(before, after, n_before, n_after), degrees),
                reference,
            )
        )
    return min(found, key=lambda each: each.psi - each.chance)


def _pools(expected: Array) -> list[int]:
    pools, filled, number = [], 0.0, 0
    for count in expected:
        if filled >= _LEAST_EXPECTED:
            filled, number = 0.0, number + 1
        pools.append(number)
        filled += count
    # A last pool that is nearly empty joins the one before it, unless that would leave nothing to compare.
    return [min(each, number - 1) for each in pools] if filled < _LEAST_EXPECTED and number > 1 else pools


def g_statistic(before: Array, after: Array, n_before: float, n_after: float) -> float:
    pooled = (n_before * before + n_after * after) / (n_before + n_after)
    sides = ((n_before, before), (n_after, after))
    return 2 * sum(n * float(own[own > 0] @ np.log(own[own > 0] / pooled[own > 0])) for n, own in sides)


def chi_square_tail(statistic: float, degrees: int) -> float:
    if degrees < 1 or statistic <= 0:
        return 1.0
    half = statistic / 2
    orders = (degrees / 2 - at for at in range(1, degrees // 2 + 1))
    terms = sum(math.exp(order * math.log(half) - half - math.lgamma(order + 1)) for order in orders)
    return min(1.0, terms + (math.erfc(math.sqrt(half)) if degrees % 2 else 0.0))


class Sample(NamedTuple):
    """A rate, or a mean with its standard deviation, and the effective number of rows behind it."""

    mean: float
    size: float
    std: float | None = None


def has_moved(before: Sample, after: Sample, tolerance: float, n_tests: int = 1) -> bool:
    """The `tolerance` is in log odds for a rate, and in standard deviations for a mean."""
    if math.isclose(before.mean, after.mean, rel_tol=1e-13, abs_tol=1e-12 if before.std is None else 0):
        return False
    if before.std is None:
        first, second = (np.array([each.mean, 1 - each.mean]).clip(0, 1) for each in (before, after))
        statistic = g_statistic(first, second, before.size, after.size)
        odds = [(each + 0.5 / side.size) for each, side in ((first, before), (second, after))]
        size = abs(math.log(odds[0][0] * odds[1][1] / (odds[0][1] * odds[1][0])))
    else:
        # The greater deviation, since a few extreme values move both the mean and the deviation.
        std = max(before.std, after.std or 0.0)
        size = abs(after.mean - before.mean) / std if std else 1e9
        statistic = size**2 / (1 / before.size + 1 / after.size)
    return size > tolerance and chi_square_tail(statistic, 1) < FALSE_ALARMS / n_tests
