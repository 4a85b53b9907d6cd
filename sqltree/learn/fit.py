"""From a data set to a finished model of any kind: grow it, decide, and measure it on held-out rows."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from typing import Protocol

from sqltree.data import with_levels, with_ranks
from sqltree.engines.base import Engine
from sqltree.learn.exact.first_splits import read_first_splits
from sqltree.learn.held_out.figures import held_out_figures
from sqltree.learn.held_out.importance import held_out_importance
from sqltree.learn.held_out.intervals import calibrated
from sqltree.learn.held_out.rare import with_rare_threshold
from sqltree.learn.histogram.boosting import BoostingLearner, RoundReport
from sqltree.learn.histogram.forest import ForestLearner
from sqltree.learn.monotonic import directions
from sqltree.learn.options import Options
from sqltree.learn.problem import Fitted, Problem, weighted_rows
from sqltree.learn.quantiles import with_training_quantiles
from sqltree.learn.target import Target, check_validation_target, summarise_target
from sqltree.learn.tree.fit import Report, TreeLearner
from sqltree.learn.tree.isotonic import isotonic
from sqltree.model import Model, decision
from sqltree.model.dataset import Dataset
from sqltree.model.tree import rarer
from sqltree.score.evaluate.reference import with_training_distributions

_ALLOCATIONS = 50_000


class Progress(Protocol):
    def of_levels(self, max_depth: int | None) -> Report: ...

    def of_rounds(self, noun: str) -> RoundReport: ...


def fit_model(
    engine: Engine,
    data: Dataset,
    validation: Dataset | None,
    options: Options,
    progress: Progress,
    *,
    is_kept: bool = True,
) -> Model:
    """A model that is not kept, as a fold's is not, needs no distributions."""
    rows = weighted_rows(engine, with_ranks(engine, data))
    target = summarise_target(engine, rows, options)
    positive = positive_class(data, target, options)
    if validation:
        validation = weighted_rows(engine, with_ranks(engine, replace(validation, entity=(), time=None)))
        check_validation_target(engine, validation, options)
    signs = directions(options.monotonic, rows, positive)
    problem = Problem(engine, rows, validation, options, target, positive, signs)

    with _collecting_seldom():
        if options.model == "forest":
            fitted = ForestLearner(problem, progress.of_rounds("Tree")).fit()
        elif options.model == "boosted":
            fitted = BoostingLearner(problem, progress.of_rounds("Round")).fit()
        else:
            first_splits = read_first_splits(options, data)
            fitted = TreeLearner(problem, first_splits, progress.of_levels(options.max_depth)).fit()
            fitted = replace(fitted, model=isotonic(fitted.model))
        model = with_levels(_finished(problem, fitted), data.features)
    if is_kept:
        scores = _in_span(engine, fitted)
        model = with_training_distributions(engine, model, weighted_rows(engine, data), scores)
    if fitted.held_out:
        engine.drop(fitted.held_out.table)
    return model


def _in_span(engine: Engine, fitted: Fitted) -> str | None:
    """Held-out scores that are like the kept model's. Those of later periods lag behind a trend."""
    held, ensemble = fitted.held_out, fitted.model.ensemble
    if held is None or ensemble is None:
        return None
    is_bagged = ensemble.judge == "out_of_bag"
    folds = [at for at, fold in enumerate(held.folds) if (fold.test or is_bagged) and not fold.is_later]
    return engine.render("held_out/in_span.sql", predictions=held.table, folds=folds) if folds else None


def positive_class(data: Dataset, target: Target, options: Options) -> int | None:
    """It also checks the decision, so that a mistake in `threshold` or `costs` costs no training."""
    blank = Model(data.target, data.task, data.classes, (), (), {}, "", data.report, datetime.now(UTC))
    if len(data.classes) == 2:
        blank = replace(blank, positive=rarer(target.class_weights))
    return decision.with_options(blank, options.positive, options.threshold, options.costs).positive


def _finished(problem: Problem, fitted: Fitted) -> Model:
    model, held, options = fitted.model, fitted.held_out, problem.options
    if model.classes:
        model = decision.decided(model, None, options.threshold, options.costs)
    if held and (figures := held_out_figures(problem, model, held)):
        model = replace(model, held_out=figures, importances=held_out_importance(model, held.credits))
    if model.classes:
        model = with_rare_threshold(problem, model, held)
    elif held and (with_intervals := calibrated(problem, model, held)):
        model = with_intervals
    elif not model.ensemble:
        model = with_training_quantiles(problem.engine, model, problem.data)
    return model


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """Nodes last as long as the fit, so at its usual pace Python would search them for garbage in vain."""
    usual = gc.get_threshold()
    if not 0 < usual[0] < _ALLOCATIONS:
        yield
        return
    gc.set_threshold(_ALLOCATIONS, *usual[1:])
    try:
        yield
    finally:
        gc.set_threshold(*usual)
