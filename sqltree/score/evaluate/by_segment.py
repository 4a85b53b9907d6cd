"""A model's figures for each value of a column, with 95% intervals."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sqltree.data import Data
from sqltree.engines.base import Engine
from sqltree.errors import SqlTreeError
from sqltree.model import Model
from sqltree.score.evaluate.labelled import Labelled, Weight, nothing_to_compare, open_labelled
from sqltree.score.evaluate.ranking import tie_key
from sqltree.score.evaluate.segments import Segments

Z = 1.959963984540054
Array = NDArray[np.float64]


def evaluate_by(
    engine: Engine, model: Model, data: Data, column: object, weight: Weight = None
) -> pd.DataFrame:
    rows, scoring = open_labelled(engine, model, data, weight, [str(column)])
    segments = Segments(engine, model, data, scoring, column)
    scorer, positive = rows.scorer, model.positive
    scored = rows.query({"segment": segments.sql}, probabilities=positive is not None)
    template = "score/evaluate/segment_rates.sql" if model.classes else "score/evaluate/segment_errors.sql"
    values = {"actual": scorer.actual(), "positive": positive, "tied": tie_key(model, "score")}
    records = engine.records(engine.render(template, scored=scored, **values))
    if not records:
        raise nothing_to_compare(model.target)
    sums = pd.DataFrame(map(vars, records)).drop(columns="segment").astype(float)
    with np.errstate(all="ignore"):
        figures = _of_classes(sums, positive) if model.classes else _of_numbers(rows, sums)
    frame = pd.DataFrame({"n_rows": sums["n_rows"].astype(int)} | figures)
    frame = segments.labelled(frame, [record.segment for record in records])
    frame.attrs["weight"] = rows.weight_name
    return frame


def _of_classes(sums: pd.DataFrame, positive: int | None) -> dict[str, Any]:
    def size(rows: str) -> Array:
        """Kish's effective number of rows."""
        return np.asarray(sums[rows] ** 2 / sums[f"{rows}_squares"])

    def rate(name: str, part: str, rows: str) -> dict[str, Any]:
        """With Wilson's interval."""
        return _score_interval(name, np.asarray(sums[part] / sums[rows]), lambda p: p * (1 - p) / size(rows))

    def auc_variance(auc: Array) -> Array:
        """Hanley and McNeil's, made symmetric in the two classes by Newcombe."""
        m, n = size("positives"), size("negatives")
        spread = 1 + ((m + n) / 2 - 1) * ((1 - auc) / (2 - auc) + auc / (1 + auc))
        return np.asarray(auc * (1 - auc) * spread / (m * n))

    accuracy = rate("accuracy", "correct", "total")
    if positive is None:
        return accuracy
    auc = np.asarray(sums["concordant"] / (sums["positives"] * sums["negatives"]))
    return (
        rate("outcome_rate", "positives", "total")
        | {"mean_score": sums["scores"] / sums["total"]}
        | rate("share_flagged", "flagged", "total")
        | rate("recall", "true_positives", "positives")
        | rate("false_positive_rate", "false_positives", "negatives")
        | _score_interval("auc", auc, auc_variance)
        | accuracy
    )


def _score_interval(name: str, estimate: Array, variance: Callable[[Array], Array]) -> dict[str, Any]:
    """The values between 0 and 1 from which the estimate is within Z of their own deviations, by bisection.

    Unlike the estimate plus or minus its error, it has a width at 0 and at 1.
    """
    estimate = estimate.clip(0, 1)
    found = {name: estimate}
    for end, limit in (("low", 0.0), ("high", 1.0)):
        inside, outside = estimate, np.full_like(estimate, limit)
        for _ in range(50):
            middle = (inside + outside) / 2
            holds = (middle - estimate) ** 2 <= Z**2 * variance(middle)
            inside, outside = np.where(holds, middle, inside), np.where(holds, outside, middle)
        found[f"{name}_{end}"] = inside
    return found


def _of_numbers(rows: Labelled, sums: pd.DataFrame) -> dict[str, Any]:
    if n_infinite := int(sums["n_infinite"].sum()):
        name = rows.scorer.model.target.name
        raise SqlTreeError(f"The target {name!r} is infinite in {n_infinite:,} of the rows. Remove them.")
    degrees = (sums["total"] ** 2 / sums["total_squares"] - 1).where(lambda each: each > 0.5)
    # Student's quantile, by the Cornish-Fisher expansion.
    quantile = Z + 2.3723 / degrees + 2.8225 / degrees**2 + 2.5558 / degrees**3 + 1.5895 / degrees**4

    def mean(name: str, first: str, second: str) -> dict[str, Any]:
        estimate = sums[first] / sums["total"]
        margin = quantile * np.sqrt((sums[second] / sums["total"] - estimate**2).clip(lower=0) / degrees)
        return {name: estimate, f"{name}_low": estimate - margin, f"{name}_high": estimate + margin}

    return (
        {"mean_outcome": sums["outcomes"] / sums["total"], "mean_score": sums["scores"] / sums["total"]}
        | mean("bias", "errors", "squares")
        | {name: each.clip(lower=0) for name, each in mean("mae", "distances", "squares").items()}
        | {name: each.clip(lower=0) ** 0.5 for name, each in mean("rmse", "squares", "fourths").items()}
    )
