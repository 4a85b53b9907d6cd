"""The pruning curve: a tree's risk against its number of leaves, placed for the report to draw."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from sqltree.model import Model, TreeData
from sqltree.present import words

LEFT, RIGHT, TOP, BOTTOM = 70, 620, 28, 230
"""The plot's edges in the chart's own units."""

_OVERHANG = 0.02
"""How far, in steps of the axis, a line may pass the last grid line before another is added."""

_Points = list[tuple[int, float]]


@dataclass(frozen=True)
class Curve:
    lines: dict[str, list[tuple[float, float]]]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    chosen: float
    """Where the final tree stands."""
    chosen_text: str


def pruning_curve(model: Model, tree: TreeData) -> Curve:
    """For a tree with at least one pruning step."""
    series = _series(model, tree)
    points = [point for line in series.values() for point in line]
    least = min(tree.n_leaves, *(leaves for leaves, _ in points))
    most = max(least + 1, tree.n_leaves, *(leaves for leaves, _ in points))
    levels = _round_levels(min(0.0, *(risk for _, risk in points)), max(0.0, *(risk for _, risk in points)))
    scale = math.log if most > 20 * least else float

    def x(leaves: int) -> float:
        return round(LEFT + (RIGHT - LEFT) * (scale(leaves) - scale(least)) / (scale(most) - scale(least)), 1)

    def y(risk: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * (risk - levels[0]) / (levels[-1] - levels[0]), 1)

    is_share = _measure(model, tree) == "error"
    return Curve(
        {name: [(x(leaves), y(risk)) for leaves, risk in line] for name, line in series.items()},
        [(x(mark), f"{mark:,}") for mark in _marks(least, most) if least <= mark <= most],
        [(y(level), f"{level * 100:g}%" if is_share else _short(level)) for level in levels],
        x(tree.n_leaves),
        words.counted(tree.n_leaves, "leaf", "leaves"),
    )


def _marks(least: int, most: int) -> Sequence[int]:
    if most > 20 * least:
        return [lead * 10**power for power in range(8) for lead in ((1, 2, 5) if most <= 2000 else (1,))]
    return range(least, most + 1) if most <= 20 else sorted({*map(round, _round_levels(least, most))})


_RISKS = {"error": "error", "misclassification": "error", "brier": "Brier score", "log_loss": "log loss"}
"""By `pruning_risk`, which models of stored format 1 give as "misclassification"."""


def _measure(model: Model, tree: TreeData) -> str:
    """What the steps' risks are."""
    method = tree.pruning[0].method
    if method == "error":
        return "estimated errors"
    if not model.classes:
        return "MSE"
    if method != "cost_complexity":
        return "error"
    return _RISKS.get(model.options.get("pruning_risk") or "", "impurity")


def _series(model: Model, tree: TreeData) -> dict[str, _Points]:
    steps = tree.pruning
    first, measure = steps[0], _measure(model, tree)
    if first.method == "cost_complexity":
        training = [
            (first.leaves_before, first.risk_before),
            *((s.leaves_after, s.risk_after) for s in steps),
        ]
        held_out = [(s.leaves_after, s.validation_risk) for s in steps if s.validation_risk is not None]
        return {f"Training {measure}": training} | ({f"Held-out {measure}": held_out} if held_out else {})
    name = measure if first.method == "error" else f"validation {measure}"
    changes = accumulate((step.risk_after - step.risk_before for step in steps), initial=0.0)
    leaves = [first.leaves_before, *(step.leaves_after for step in steps)]
    return {f"Change in {name}": list(zip(leaves, changes, strict=True))}


def _round_levels(low: float, high: float) -> list[float]:
    """About five round figures that span the range."""
    rough = (high - low or 1.0) / 5
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(lead * power for lead in (1, 2, 5, 10) if lead * power >= rough)
    first = math.floor(low / step + _OVERHANG)
    return [at * step for at in range(first, max(math.ceil(high / step - _OVERHANG), first + 1) + 1)]


def _short(level: float) -> str:
    return words.figure(level, 3) if abs(level) < 1e6 else f"{level:.3g}"
