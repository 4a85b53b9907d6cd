"""The figures that say how well a model predicts."""

import math
from dataclasses import dataclass
from typing import Any

import pandas as pd

from sqltree.model.rules import plain
from sqltree.model.segments import REWEIGHTED

MAX_PRINTED_CLASSES = 12


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """How well a model predicts some data. The other task's figures are None.

    Attributes:
        n_rows: The rows that were compared.
        n_skipped: The rows that had no target.
        baseline: The accuracy, or RMSE, of the best constant answer for this data.
        baseline_prediction: That answer: the commonest class, or the mean.
        accuracy: The share of rows predicted right.
        confusion: Numbers of rows, with a row for each actual class and a column for each predicted one.
        per_class: Each class's precision, recall, f1, support and auc; NaN where one is 0 out of 0.
        auc: The area under the ROC curve, as the plain mean over classes of each against the rest. None where
            the data has only one class.
        log_loss: The mean of -ln P(actual class), with probabilities raised to at least 2**-52.
        rmse: The root of the mean squared error.
        mae: The mean absolute error.
        r2: The share of the target's variance that is explained. None where the target is constant.
        positive: The class of interest, which the next four figures are about.
        average_precision: The mean, over positive rows, of the precision at the row's probability. Without a
            positive class it is the mean over classes, as `ks` is.
        brier: The mean squared error of the probability. Without a positive class, the sum over classes.
        ks: The widest gap, over cut-offs, between the share of positives and the share of the rest flagged.
        calibration: For up to ten bins of about equally many rows: the `lowest` and `highest` probability,
            `n_rows`, and the `predicted` and `observed` rate.
        is_reweighted: Whether the probabilities are those of the world that `class_weight` made.
        coverage: The share of rows from their 5% to their 95% quantile, which aims at 0.9. For a model
            of a `quantile`, the share at or below the prediction, which aims at that quantile.
        quantile: The quantile that the model predicts, if it does.
        pinball_loss: The mean loss of such a model.
        weight: The column that rows were weighted by. Tables then hold sums of weights in place of rows.
        exposure: The model's column of time at risk. The baseline is then the overall rate times that, and
            `baseline_prediction` that rate.
    """

    n_rows: int
    n_skipped: int
    baseline: float
    baseline_prediction: Any
    accuracy: float | None = None
    confusion: pd.DataFrame | None = None
    per_class: pd.DataFrame | None = None
    auc: float | None = None
    log_loss: float | None = None
    rmse: float | None = None
    mae: float | None = None
    r2: float | None = None
    positive: Any = None
    average_precision: float | None = None
    brier: float | None = None
    ks: float | None = None
    calibration: pd.DataFrame | None = None
    is_reweighted: bool = False
    coverage: float | None = None
    quantile: float | None = None
    pinball_loss: float | None = None
    weight: str | None = None
    exposure: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """The figures of this task as JSON values. Classes are keys, and so are text."""
        figures = {"n_rows": self.n_rows, "n_skipped": self.n_skipped, "baseline": self.baseline}
        found = figures | {"baseline_prediction": _json(self.baseline_prediction), "weight": self.weight}
        if self.confusion is None or self.per_class is None:
            errors = ("rmse", "mae", "r2", "coverage", "quantile", "pinball_loss", "exposure")
            return found | {name: getattr(self, name) for name in errors}
        tables = {"confusion": _nested(self.confusion), "per_class": _nested(self.per_class)}
        names = ("accuracy", "auc", "log_loss", "average_precision", "brier", "ks", "is_reweighted")
        calibration = None if self.calibration is None else self.calibration.to_dict("records")
        found |= {name: getattr(self, name) for name in names} | {"positive": _json(self.positive)}
        return found | tables | {"calibration": calibration}

    def __repr__(self) -> str:
        rows = f"{self.n_rows:,}" + (f" ({self.n_skipped:,} more had no target)" if self.n_skipped else "")
        rows += f", weighted by {self.weight!r}" if self.weight else ""
        constant = self.baseline_prediction
        if self.confusion is None or self.per_class is None:
            always = f"the overall rate per {plain(self.exposure)}" if self.exposure else "the mean"
            rmse = f"{self.rmse:.6g} (baseline {self.baseline:.6g}, always {always}, {constant:.6g})"
            figures = {"rows": rows, "rmse": rmse, "mae": f"{self.mae:.6g}", "r2": _figure(self.r2)}
            if self.quantile is not None:
                figures["pinball"] = f"{self.pinball_loss:.6g}"
                figures["coverage"] = (
                    f"{self.coverage:.2%} of rows are at or below their predicted {self.quantile:g} quantile"
                )
            elif self.coverage is not None:
                figures["coverage"] = f"{self.coverage:.2%} of rows are within their 90% interval"
            return _aligned(figures)
        accuracy = f"{self.accuracy:.2%} (baseline {self.baseline:.2%}, always {_shown(constant)})"
        figures = {
            "rows": rows,
            "accuracy": accuracy,
            "auc": _figure(self.auc),
            "log loss": _figure(self.log_loss),
            "brier": _figure(self.brier),
            "ks": _figure(self.ks),
            "avg prec": _figure(self.average_precision),
        }
        if self.positive is not None:
            figures["positive"] = _shown(self.positive)
        tables = [self.per_class, *([self.confusion] if len(self.confusion) <= MAX_PRINTED_CLASSES else [])]
        parts = [_aligned(figures), *map(_table, tables)]
        if self.calibration is not None:
            bins = self.calibration.to_string(index=False, float_format="{:.4f}".format)
            parts.append(f"Calibration of the probability of {_shown(self.positive)}\n{bins}")
        return "\n\n".join([*parts, REWEIGHTED] if self.is_reweighted else parts)


def _json(value: object) -> object:
    return value if isinstance(value, int | float | None) else str(value)


def _shown(label: object) -> str:
    return plain(str(label))


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.4f}"


def _aligned(figures: dict[str, str]) -> str:
    return "\n".join(f"{name:<10}{figure}" for name, figure in figures.items())


def _table(frame: pd.DataFrame) -> str:
    with pd.option_context("display.unicode.east_asian_width", True):
        text = frame.rename(index=_shown, columns=_shown).to_string(float_format="{:.4f}".format, na_rep="-")
    return "\n".join(line.rstrip() for line in text.splitlines())


def _nested(frame: pd.DataFrame) -> dict[str, dict[str, float | None]]:
    return {
        str(label): {str(name): None if math.isnan(value) else value for name, value in row.items()}
        for label, row in frame.to_dict("index").items()
    }
