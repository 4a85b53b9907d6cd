"""Compares a model's predictions with the target, in one pass over the data."""

import math
import sys
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from sqltree.data import Data
from sqltree.engines.base import Engine
from sqltree.errors import SqlTreeError, warn
from sqltree.model import Column, Model
from sqltree.model.rules import listing
from sqltree.model.spread import has_quantiles
from sqltree.model.values import python_value
from sqltree.score.evaluate.evaluation import Evaluation
from sqltree.score.evaluate.labelled import Labelled, Weight, nothing_to_compare, open_labelled
from sqltree.score.evaluate.ranking import count_outcomes, rank
from sqltree.score.run.ensemble_scorer import scorer_for
from sqltree.score.run.predictions import class_values


def evaluate(engine: Engine, model: Model, data: Data, weight: Weight = None) -> Evaluation:
    evaluation = evaluation_of(open_labelled(engine, model, data, weight)[0])
    if evaluation.per_class is not None and len(others := evaluation.per_class.iloc[len(model.classes) :]):
        names = listing([repr(label) for label in others.index[:3]], len(others))
        warn(
            f"{model.target.name!r} has classes that the model never saw ({names}). "
            f"Their rows, {'of weight ' if evaluation.weight else ''}{others['support'].sum():,.10g} in all, "
            "count as wrong."
        )
    return evaluation


def evaluate_relation(
    engine: Engine, model: Model, relation: str, features: Sequence[str], target: str, by: str = "g"
) -> Evaluation:
    """Evaluates on columns that are named and typed as a Dataset's are. A weighted model reads `w`."""
    typed = {column.name: sql for column, sql in zip(model.features, features, strict=True)}
    typed |= {model.by.name: by} if model.by else {}
    typed |= {model.exposure.name: "exposure"} if model.exposure else {}
    name = model.options.get("weight")
    return evaluation_of(
        Labelled(scorer_for(engine, model, relation, typed), target, "w" if name else None, name)
    )


def evaluation_of(rows: Labelled, positive: int | None = None) -> Evaluation:
    """`positive` is the class that figures are about, if it is not the model's own. No prediction changes."""
    model = rows.scorer.model
    if model.task == "regression":
        return _regression(rows)
    return _classification(rows, model.positive if positive is None else positive)


def _regression(rows: Labelled) -> Evaluation:
    scorer, model = rows.scorer, rows.scorer.model
    quantile = model.options.get("quantile") if model.ensemble and model.ensemble.loss == "quantile" else None
    is_covered = "CAST(NULL AS BOOLEAN)"
    if quantile is not None:
        is_covered = "actual <= value"
    elif has_quantiles(model):
        is_covered = f"actual BETWEEN {scorer.spread('q05')} AND {scorer.spread('q95')}"
    values = {"actual": scorer.actual(), "is_covered": is_covered, "quantile": quantile}
    (found,) = scorer.engine.records(
        scorer.engine.render("score/evaluate/errors.sql", scored=rows.query(), **values)
    )
    if found.n_infinite:
        raise SqlTreeError(
            f"The target {model.target.name!r} is infinite in {found.n_infinite:,} of the rows. Remove them."
        )
    if found.squared_error is None:
        raise nothing_to_compare(model.target)
    variance = found.variance
    if rows.weight and variance:  # It has to be about the weighted mean, which takes a pass of its own.
        values = {"relation": scorer.relation, "y": rows.target, "w": rows.weight, "mean": found.mean}
        ((variance,),) = scorer.engine.run("score/evaluate/weighted_variance.sql", **values)
    constant, its_error = found.mean, variance
    if model.exposure:
        values = {"relation": scorer.relation, "y": rows.target, "exposure": scorer.typed["exposure"]}
        ((constant, its_error),) = scorer.engine.run(
            "score/evaluate/overall_rate.sql", w=rows.weight or 1, **values
        )
    return Evaluation(
        found.n_rows,
        found.n_read - found.n_rows,
        math.sqrt(its_error),
        constant,
        rmse=math.sqrt(found.squared_error),
        mae=found.absolute_error,
        r2=1 - found.squared_error / variance if variance else None,
        coverage=found.coverage,
        quantile=quantile,
        pinball_loss=found.pinball_loss,
        exposure=model.exposure.name if model.exposure else None,
        weight=rows.weight_name,
    )


def _classification(rows: Labelled, positive: int | None) -> Evaluation:
    scorer, engine, model = rows.scorer, rows.scorer.engine, rows.scorer.model
    target, classes = model.target, model.classes
    outcomes = count_outcomes(rows)
    values = {"probabilities": scorer.probabilities, "floor": sys.float_info.epsilon}
    cells = engine.run("score/evaluate/confusion.sql", outcomes=outcomes, **values)
    by_class, calibration = rank(rows, outcomes, positive)
    engine.drop(outcomes)

    others = sorted({other for _, other, *_ in cells if other is not None})
    positions = {other: position for position, other in enumerate(others, len(classes))}
    counts = np.zeros((len(classes) + len(others), len(classes)), np.float64 if rows.weight else np.int64)
    n_rows, n_skipped, losses = 0, 0, []
    for actual, other, label, count, weight, loss in cells:
        if actual is None:
            n_skipped += count
        else:
            counts[positions.get(other, actual), label] = weight
            n_rows += count
            losses.append(loss)
    total = float(counts.sum())
    if not total:
        raise nothing_to_compare(target)

    labels = class_values(scorer.model) + [_other_class(target, text) for text in others]
    per_class = _per_class(counts, by_class["auc"]).set_axis(pd.Index(labels, name="class"))
    commonest = int(per_class["support"].argmax())
    if positive is None:
        # A row of a class that the model lacks has a probability of 0 for it, and so an error of 1.
        overall = by_class.mean()
        brier = by_class["brier"].sum() + counts[len(classes) :].sum() / total
    else:
        overall = by_class.iloc[positive]
        brier = overall["brier"]
    return Evaluation(
        n_rows,
        n_skipped,
        baseline=float(counts[commonest].sum()) / total,
        baseline_prediction=labels[commonest],
        accuracy=float(counts.trace()) / total,
        confusion=pd.DataFrame(
            counts, pd.Index(labels, name="actual"), pd.Index(labels[: len(classes)], name="predicted")
        ),
        per_class=per_class,
        auc=_known(per_class["auc"].mean()),
        log_loss=math.fsum(losses) / total,
        positive=None if positive is None else labels[positive],
        average_precision=_known(overall["average_precision"]),
        brier=float(brier),
        ks=_known(overall["ks"]),
        calibration=calibration,
        is_reweighted=model.options.get("class_weight") is not None,
        weight=rows.weight_name,
    )


def _known(figure: float) -> float | None:
    return None if math.isnan(figure) else float(figure)


def _other_class(target: Column, text: str) -> object:
    """A class that the model lacks need not be of the target's type."""
    with suppress(ValueError, ArithmeticError):
        if str(value := python_value(target, text)).lower() == text.lower():
            return value
    return text


def _per_class(counts: np.ndarray, areas: "pd.Series[float]") -> pd.DataFrame:
    support = pd.Series(counts.sum(axis=1))
    right, predicted = (
        pd.Series(each).reindex(support.index, fill_value=0)
        for each in (counts.diagonal(), counts.sum(axis=0))
    )
    figures = {
        "precision": right / predicted,
        "recall": right / support,
        "f1": 2 * right / (predicted + support),
    }
    return pd.DataFrame(figures | {"support": support, "auc": areas}, support.index)
