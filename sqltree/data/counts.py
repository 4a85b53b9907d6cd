"""Tells a target of counts or of points on a scale from one of class codes. Both are a few whole numbers."""

import math
import statistics
from collections.abc import Sequence
from itertools import accumulate, pairwise

from sqltree.engines.base import Engine
from sqltree.errors import SqlTreeError

_STANDARD_ERRORS = 3
"""Two frequencies that are closer than this may differ by chance."""


def refuse_counts_as_classes(engine: Engine, relation: str, target: str) -> None:
    """Asks for the task where the values are consecutive and unimodal with a thin tail, as counts are.

    As classes, claim counts would predict no claim at all; as numbers, codes would be averaged.
    """
    rows = engine.rows(engine.render("data/target_counts.sql", relation=relation))
    values, frequencies = [row[0] for row in rows], [row[1] for row in rows]
    if len(values) < 3 or statistics.median_low(high - low for low, high in pairwise(values)) > 1:
        return
    if _has_one_peak(frequencies) and _has_thin_tail(frequencies):
        raise SqlTreeError(
            f"The target {target!r} holds {len(values)} whole numbers from {values[0]:.0f} to "
            f"{values[-1]:.0f}, with one peak and a thin tail, as a count or a scale does. Say which it is: "
            "task='regression' predicts the expected number, and task='classification' the likeliest."
        )


def _has_one_peak(frequencies: Sequence[int]) -> bool:
    """No value is clearly rarer than both one below it and one above it."""
    below = accumulate(frequencies, max)
    above = reversed(list(accumulate(reversed(frequencies), max)))
    return not any(
        _is_clearly_rarer(own, min(left, right), 0.8)
        for own, left, right in zip(frequencies, below, above, strict=True)
    )


def _has_thin_tail(frequencies: Sequence[int]) -> bool:
    """A few classes often have one peak by chance, so their tail must be thinner."""
    tail = min(frequencies[0], frequencies[-1])
    return _is_clearly_rarer(tail, max(frequencies), 0.25 if len(frequencies) < 5 else 0.5)


def _is_clearly_rarer(rare: int, common: int, ratio: float) -> bool:
    """Below `ratio` times the other, and significantly so by a z-test of two Poisson counts."""
    return rare < ratio * common and common - rare > _STANDARD_ERRORS * math.sqrt(common + rare)
