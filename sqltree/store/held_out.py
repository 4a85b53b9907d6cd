"""What held-out rows told of a model, read from its stored rows and checked."""

import json
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sqltree.model import Model
from sqltree.model.calibration import Band, Calibration, LaterRows
from sqltree.store.soundness import DamageError, require


def with_held_out(
    model: Model, figures: str | None, importance: Sequence[Any], bands: Sequence[Any]
) -> Model:
    """`importance` and `bands` are records. What was measured before an edit no longer holds."""
    model = replace(model, calibration=_calibration(model, bands) if bands else None)
    if figures is None or any(tree.is_stale for tree in model.trees):
        return model
    model = replace(model, held_out=_figures(figures))
    if "baseline" not in (
        model.held_out or {}
    ):  # Format 2 had none, and measured importance on training rows.
        return model
    shares = {each.feature: each.importance for each in importance}
    return replace(model, importances=tuple(shares.get(column.name, 0.0) for column in model.features))


def _figures(text: str) -> dict[str, Any]:
    try:
        figures = dict(json.loads(text))
    except (ValueError, TypeError):
        figures = {}
    are_numbers = all(isinstance(each, int | float) for name, each in figures.items() if name != "method")
    if not (are_numbers and {"n_rows", "loss"} <= figures.keys()):
        raise DamageError("its held_out is not a JSON object of numbers with n_rows and loss")
    return figures


def _calibration(model: Model, records: Sequence[Any]) -> Calibration:
    def bands(is_later: bool) -> tuple[Band, ...]:
        own = [each for each in records if (each.later_feature is not None) == is_later]
        found = tuple(Band(each.up_to, each.q05, each.q50, each.q95, each.std) for each in own)
        bounds = [math.inf if band.upper is None else band.upper for band in found]
        is_whole = bounds == sorted(set(bounds)) and bounds[-1:] in ([], [math.inf])
        require(is_whole, "the bands of sqltree_intervals do not ascend to one without an end")
        return found

    last, names = records[-1], [column.name for column in model.features]
    later = None
    if last.later_feature is not None:
        require(
            last.later_feature in names and last.later_than is not None, "sqltree_intervals names no date"
        )
        later = LaterRows(names.index(last.later_feature), last.later_than, bands(True))
    return Calibration(bands(False), last.floor, later)
