"""A model's answers for each row, as pandas objects."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import pandas as pd

from sqltree.data import Data, Scoring
from sqltree.engines.base import Engine
from sqltree.errors import SqlTreeError
from sqltree.model import Model
from sqltree.model.exposure import as_rates
from sqltree.model.spread import FIGURES, check_has_quantiles
from sqltree.model.values import python_value
from sqltree.score.compile.raw_score import class_of
from sqltree.score.compile.refusals import check_is_tree
from sqltree.score.explain import reason_codes
from sqltree.score.explain.attribution import Attribution, frame_names
from sqltree.score.run.explained import Request, explained
from sqltree.score.run.reading import open_data
from sqltree.score.run.scorer import Scorer


def predict(engine: Engine, model: Model, data: Data) -> pd.Series[Any]:
    scorer, scoring = open_data(engine, model, data)
    column = "value" if model.task == "regression" else "label"
    answers = _fetch(scorer, scoring, scorer.query(prediction=True), {"prediction": column})["prediction"]
    if model.task == "regression":
        return answers
    return pd.Series(class_values(model), name="prediction").take(answers.to_numpy()).set_axis(answers.index)


def predict_proba(engine: Engine, model: Model, data: Data) -> pd.DataFrame:
    check_has_probabilities(model)
    scorer, scoring = open_data(engine, model, data)
    frame = _fetch(
        scorer, scoring, scorer.query(probabilities=True), {name: name for name in scorer.probabilities}
    )
    return frame.set_axis(class_values(model), axis="columns")


def predict_interval(engine: Engine, model: Model, data: Data) -> pd.DataFrame:
    check_has_quantiles(model)
    scorer, scoring = open_data(engine, model, data)
    return _fetch(
        scorer, scoring, scorer.query(prediction=True), {name: scorer.spread(name) for name in FIGURES}
    )


def apply(engine: Engine, model: Model, data: Data) -> pd.Series[int]:
    check_is_tree(model, "node")
    scorer, scoring = open_data(engine, as_rates(model), data)
    frame = _fetch(scorer, scoring, scorer.query(route=False), {"node_id": scorer.node_id()})
    return frame["node_id"].astype("int64")


def explain(engine: Engine, model: Model, data: Data) -> pd.Series[str]:
    scorer, scoring = open_data(engine, as_rates(model), data)
    found = explained(scorer, Request(explain=True), model.positive)
    return _fetch(scorer, scoring, found.scored, {"reason": found.reason or ""})["reason"]


def top_reasons(
    engine: Engine, model: Model, data: Data, top: object, method: str = "path", codes: object = None
) -> pd.DataFrame:
    request = Request(
        reasons=reason_codes.checked_top(model, top), attribution=Attribution.checked(model, method, codes)
    )
    scorer, scoring = open_data(engine, as_rates(model), data)
    found = explained(scorer, request, model.positive)
    return _fetch(scorer, scoring, found.scored, found.reasons)


def contributions(
    engine: Engine, model: Model, data: Data, label: object = None, method: str = "path"
) -> pd.DataFrame:
    about, attribution = class_of(model, label), Attribution.checked(model, method)
    scorer, scoring = open_data(engine, as_rates(model), data)
    found = explained(scorer, Request(contributions=True, attribution=attribution), about)
    frame = _fetch(
        scorer, scoring, found.scored, {f"c{at}": sql for at, sql in enumerate(found.contributions)}
    )
    return frame.set_axis(frame_names(model), axis="columns")


def class_values(model: Model) -> list[Any]:
    return [python_value(model.target, label) for label in model.classes]


def check_has_probabilities(model: Model) -> None:
    if model.task == "regression":
        raise SqlTreeError(
            f"A regression {'model' if model.ensemble else 'tree'} has no probabilities: "
            f"it predicts {model.target.name!r} as a number."
        )


def _fetch(scorer: Scorer, scoring: Scoring, scored: str, columns: Mapping[str, str]) -> pd.DataFrame:
    if not scorer.engine.keeps_order():
        raise SqlTreeError(
            "This connection does not keep rows in order, so answers could not be matched with their rows. "
            "Run SET preserve_insertion_order = true, or use score_into, which writes them side by side."
        )
    frame = scorer.engine.frame(scorer.select(scored, columns))
    return frame if scoring.index is None else frame.set_axis(scoring.index)
