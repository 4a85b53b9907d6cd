"""A model's `held_out`: how the models of its folds did on rows that they had not seen."""

import math
from types import SimpleNamespace
from typing import Any

from sqltree.learn.problem import HeldOutPredictions, Problem
from sqltree.model import Model, first_max
from sqltree.score.compile.bindings import Bindings
from sqltree.score.compile.decision import decide
from sqltree.sql.dialects import dialect_named

LEAST_PROBABILITY = 1e-15


def held_out_figures(problem: Problem, model: Model, held: HeldOutPredictions) -> dict[str, Any] | None:
    """Under the names that `Evaluation` has. Where some folds test later rows, those alone count."""
    later = [number for number, fold in enumerate(held.folds) if fold.is_later]
    folds = later or list(range(len(held.folds)))
    figures = (_of_classes if model.classes else _of_numbers)(problem, model, held, folds)
    if figures is None:
        return None
    loss = figures["log_loss"] if model.classes else figures["rmse"] * figures["rmse"]
    return {"method": held.splitter.method, **figures, "loss": loss if held.loss is None else held.loss}


def _sums(problem: Problem, held: HeldOutPredictions, template: str, **values: Any) -> SimpleNamespace:
    engine = problem.engine
    values |= {"predictions": held.table, "has_exposure": bool(problem.data.exposure)}
    return engine.records(engine.render(template, **values))[0]


def _of_classes(
    problem: Problem, model: Model, held: HeldOutPredictions, folds: list[int]
) -> dict[str, Any] | None:
    positions, bindings = range(len(model.classes)), Bindings(dialect_named(problem.engine.dialect))
    probabilities = [f"p{position}" for position in positions]
    sums = _sums(
        problem,
        held,
        "held_out/class_figures.sql",
        baselines={number: first_max(held.targets[number].class_weights) for number in folds},
        probabilities=probabilities,
        decided=bindings.choice(*decide(model, bindings, probabilities, positions)),
        positive=model.positive,
        least=LEAST_PROBABILITY,
        greatest_loss=math.ceil(-math.log(LEAST_PROBABILITY)),
    )
    if not sums.weight:
        return None
    figures = {"n_rows": sums.n_rows}
    figures |= {name: getattr(sums, name) / sums.weight for name in ("accuracy", "baseline", "log_loss")}
    if model.positive is not None and sums.positives:
        figures["recall"] = sums.true_positives / sums.positives
        if sums.flagged:
            figures["precision"] = sums.true_positives / sums.flagged
        ranked = _sums(problem, held, "held_out/auc.sql", folds=folds, positive=model.positive)
        if ranked.pairs:
            figures["auc"] = ranked.concordant / ranked.pairs
    return figures


def _of_numbers(
    problem: Problem, model: Model, held: HeldOutPredictions, folds: list[int]
) -> dict[str, Any] | None:
    baselines = {number: held.targets[number].mean for number in folds}
    sums = _sums(problem, held, "held_out/errors.sql", baselines=baselines)
    if not sums.weight:
        return None
    variation = sums.squares - (sums.above - sums.below) ** 2 / sums.weight
    return {
        "n_rows": sums.n_rows,
        "rmse": sums.unit * math.sqrt(sums.squared_error / sums.weight),
        "baseline": sums.unit * math.sqrt(sums.baseline_error / sums.weight),
        "mae": sums.unit * sums.absolute_error / sums.weight,
        "r2": 1 - sums.squared_error / variation if variation > 0 else float(not sums.squared_error),
    }
