"""Calibrates 90% intervals on held-out residuals: conformal prediction, in bands of the prediction.

A tree's residuals are divided by the spread at their leaves, so that a noisy segment keeps a wider interval.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from sqltree.learn.problem import HeldOutPredictions, Problem
from sqltree.model import Model, Node, TreeData
from sqltree.model.calibration import Band, Calibration, LaterRows, band_of
from sqltree.model.tree import QUANTILES

FEWEST_ROWS = 19
"""With fewer residuals, even the least and the greatest would not hold 90% of new ones."""
BAND_ROWS = 150
MOST_BANDS = 10
PRIOR_ROWS = 30
"""A node's variance is shrunk toward its parent's, as if that were so many more rows."""


def error_scales(tree: TreeData) -> list[float]:
    """By node, the standard deviation of the target, which a small node takes mostly from its ancestors."""
    scales: list[float] = []
    for node in tree.nodes:
        if node.parent is None:
            scales.append(node.std or 1.0)
        else:
            trust = (node.rows or 0) / ((node.rows or 0) + PRIOR_ROWS)
            scales.append(math.hypot(math.sqrt(trust) * node.std, math.sqrt(1 - trust) * scales[node.parent]))
    return scales


def calibrated(problem: Problem, model: Model, held: HeldOutPredictions) -> Model | None:
    """The model with intervals; None if too few rows were held out.

    Where the model tests a date that the target moves with, rows beyond the last date of training are less
    sure than those within, and have intervals of their own.
    """
    later = [number for number, fold in enumerate(held.folds) if fold.is_later]
    in_span = [number for number, fold in enumerate(held.folds) if not fold.is_later]
    timeline, later_rows = held.splitter.dependence.timeline, None
    if later and in_span and timeline and timeline.feature in model.tested_features:
        if later_bands := _bands(problem, held, later, is_scaled=False):
            later_rows = LaterRows(timeline.feature, int(timeline.last), later_bands)
    elif later:
        in_span = later
    bands = _bands(problem, held, in_span, is_scaled=model.ensemble is None)
    if not bands:
        return None
    floor = 0.0 if problem.target.low >= 0 else None
    if model.ensemble:
        return replace(model, calibration=Calibration(bands, floor, later_rows))
    trees = tuple(_with_intervals(tree, bands, floor) for tree in model.trees)
    return replace(model, trees=trees, calibration=Calibration((), floor, later_rows) if later_rows else None)


def _bands(
    problem: Problem, held: HeldOutPredictions, folds: Sequence[int], is_scaled: bool
) -> tuple[Band, ...]:
    engine = problem.engine
    sql = engine.render(
        "held_out/bands.sql",
        predictions=held.table,
        folds=folds,
        is_scaled=is_scaled,
        has_exposure=bool(problem.data.exposure),
        levels=QUANTILES,
        band_rows=BAND_ROWS,
        most_bands=MOST_BANDS,
    )
    found = engine.records(sql)
    if sum(band.n_rows for band in found) < FEWEST_ROWS:
        return ()
    bounds = [band.highest / 2 + above.lowest / 2 for band, above in pairwise(found)]
    return tuple(
        Band(bound, min(band.q05, 0.0), band.q50, max(band.q95, 0.0), band.std)
        for band, bound in zip(found, [*bounds, None], strict=True)
    )


def _with_intervals(tree: TreeData, bands: Sequence[Band], floor: float | None) -> TreeData:
    def with_interval(node: Node, scale: float) -> Node:
        assert node.value is not None
        figures = band_of(bands, node.value).around(node.value, floor, scale)
        return replace(
            node, quantiles=tuple(figures[name] for name in QUANTILES), residual_std=figures["std"]
        )

    return replace(tree, nodes=tuple(map(with_interval, tree.nodes, error_scales(tree))))
