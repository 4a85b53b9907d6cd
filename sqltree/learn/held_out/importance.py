"""Importance on held-out rows, as in MDI-oob (Li and others, 2019).

A split is credited with the product of the step from its node to each child, and the residuals of the
held-out rows that take that step. A split on noise steps as often against them as with them, and so earns
nothing.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sqltree.learn.folds import Fold
from sqltree.model import Model

Array = NDArray[Any]


def split_credits(parents: Array, features: Array, values: Array, residuals: Array, n_features: int) -> Array:
    """Each feature's credit. The arrays are by node, and a root's parent is -1.

    `values` and `residuals` have a column for each class, or just one. A node's `residuals` are the sum, over
    the held-out rows that reach it, of the target less the prediction that they had before.
    """
    children = np.flatnonzero(parents >= 0)
    steps = values[children] - values[parents[children]]
    credits = (steps * residuals[children]).sum(axis=1)
    return np.bincount(features[parents[children]], credits, n_features)


def in_span_first(folds: Sequence[Fold]) -> list[int]:
    """The folds to measure importance on. All later rows lie on one side of a date, and so hide its part."""
    return [number for number, fold in enumerate(folds) if not fold.is_later] or list(range(len(folds)))


def held_out_importance(model: Model, credits: Sequence[float]) -> tuple[float, ...]:
    """Shares of the credits. A feature that only the trees of the folds test has none."""
    tested = set(model.tested_features)
    kept = [max(credit, 0.0) if f in tested else 0.0 for f, credit in enumerate(credits)]
    return tuple(credit / (sum(kept) or 1.0) for credit in kept)
