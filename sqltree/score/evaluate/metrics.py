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
from sqltree.score.evaluate.ranking import count_outcomes, nothing_to_compare, rank
from sqltree.score.run.ensemble_scorer import scorer_for
from sqltree.score.run.predictions import class_values
from sqltree.score.run.reading import open_data, target_column
from sqltree.score.run.scorer import Scorer


def evaluate(engine: Engine, model: Model, data: Data) -> Evaluation:
    scorer, scoring = open_data(engine, model, data, [target_column(model)])
    evaluation = evaluation_by(scorer, scoring.typed[model.target.name])
    if evaluation.per_class is not None and len(others := evaluation.per_class.iloc[len(model.classes) :]):
        names = listing([repr(label) for label in others.index[:3]], len(others))
        warn(
            f"{model.target.name!r} has classes that the model never saw ({names}). "
            f"Their rows, {others['support'].sum():,} in all, count as wrong."
        )
    return evaluation


def evaluate_relation(
    engine: Engine, model: Model, relation: str, features: Sequence[str], target: str, by: str = "g"
) -> Evaluation:
    """Evaluates on columns that are typed as a Dataset's are, with categories and classes as text."""
    typed = {column.name: sql for column, sql in zip(model.features, features, strict=True)}
    typed |= {model.by.name: by} if model.by else {}
    return evaluation_by(scorer_for(engine, model, relation, typed), target)


def evaluation_by(scorer: Scorer, target: str) -> Evaluation:
    return (_regression if scorer.model.task == "regression" else _classification)(scorer, target)


def _regression(scorer: Scorer, y: str) -> Evaluation:
    engine, target = scorer.engine, scorer.model.target
    is_known = scorer.model.ensemble is None and has_quantiles(scorer.model)
    low, high = (scorer.spread(name) if is_known else "CAST(NULL AS DOUBLE)" for name in ("q05", "q95"))
    scored = scorer.query({"y": y}, prediction=True)
    (row,) = engine.rows(
        engine.render("score/evaluate/errors.sql", scored=scored, actual=scorer.actual(), low=low, high=high)
    )
    n_read, n_rows, n_infinite, squared, absolute, mean, variance, coverage = row
    if n_infinite:
        raise SqlTreeError(
            f"The target {target.name!r} is infinite in {n_infinite:,} of the rows. Remove them."
        )
    if not n_rows:
        raise nothing_to_compare(target)
    r2 = 1 - squared / variance if variance else None
    return Evaluation(
        n_rows,
        n_read - n_rows,
        math.sqrt(variance),
        mean,
        rmse=math.sqrt(squared),
        mae=absolute,
        r2=r2,
        coverage=coverage,
    )


def _classification(scorer: Scorer, y: str) -> Evaluation:
    engine, model = scorer.engine, scorer.model
    target, classes = model.target, model.classes
    outcomes = count_outcomes(scorer, y)
    values = {"probabilities": scorer.probabilities, "floor": sys.float_info.epsilon}
    cells = engine.rows(engine.render("score/evaluate/confusion.sql", outcomes=outcomes, **values))
    by_class, calibration = rank(scorer, outcomes)
    engine.drop(outcomes)

    others = sorted({other for _, other, *_ in cells if other is not None})
    positions = {other: position for position, other in enumerate(others, len(classes))}
    counts = np.zeros((len(classes) + len(others), len(classes)), dtype=np.int64)
    n_skipped, losses = 0, []
    for actual, other, label, count, loss in cells:
        if actual is None:
            n_skipped += count
        else:
            counts[positions.get(other, actual), label] = count
            losses.append(loss)
    n_rows = int(counts.sum())
    if not n_rows:
        raise nothing_to_compare(target)

    labels = class_values(scorer.model) + [_other_class(target, text) for text in others]
    per_class = _per_class(counts, by_class["auc"]).set_axis(pd.Index(labels, name="class"))
    commonest = int(per_class["support"].argmax())
    if model.positive is None:
        # A row of a class that the model lacks has a probability of 0 for it, and so an error of 1.
        overall = by_class.mean()
        brier = by_class["brier"].sum() + counts[len(classes) :].sum() / n_rows
    else:
        overall = by_class.iloc[model.positive]
        brier = overall["brier"]
    return Evaluation(
        n_rows,
        n_skipped,
        baseline=int(counts[commonest].sum()) / n_rows,
        baseline_prediction=labels[commonest],
        accuracy=int(counts.trace()) / n_rows,
        confusion=pd.DataFrame(
            counts, pd.Index(labels, name="actual"), pd.Index(labels[: len(classes)], name="predicted")
        ),
        per_class=per_class,
        auc=_known(per_class["auc"].mean()),
        log_loss=math.fsum(losses) / n_rows,
        positive=None if model.positive is None else labels[model.positive],
        average_precision=_known(overall["average_precision"]),
        brier=float(brier),
        ks=_known(overall["ks"]),
        calibration=calibration,
        is_reweighted=model.options.get("class_weight") is not None,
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
