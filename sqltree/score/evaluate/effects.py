"""Partial dependence (Friedman): the mean score when every row is given one value of a feature."""

import math
from collections.abc import Sequence

import pandas as pd

from sqltree.data import Data
from sqltree.data.profile import work_relation
from sqltree.data.types.expressions import Typed, as_text
from sqltree.engines.base import Engine
from sqltree.errors import SqlTreeError, unknown
from sqltree.model import Column, Model
from sqltree.model.exposure import as_rates
from sqltree.model.values import python_value
from sqltree.score.compile.raw_score import class_of
from sqltree.score.evaluate.labelled import Weight, check_weights, weight_columns, weight_in
from sqltree.score.explain.attribution import contributor_columns
from sqltree.score.run.ensemble_scorer import scorer_for
from sqltree.score.run.predictions import class_values
from sqltree.score.run.reading import open_data
from sqltree.score.run.scorer import tested_columns

GRID_VALUES, GRID_CATEGORIES = 20, 30
MAX_SCORED, LEAST_SAMPLE = 2_000_000, 1_000
"""Where the rows times the values are more than MAX_SCORED, the means are over a sample of the rows."""

_GRID = {"point": "INTEGER", "feature": "INTEGER", "text": "VARCHAR"}


def effects(
    engine: Engine,
    model: Model,
    data: Data,
    features: object = None,
    label: object = None,
    weight: Weight = None,
    *,
    max_scored: int | None = None,
) -> pd.DataFrame:
    model = as_rates(model)
    about, (weights, may_weigh) = class_of(model, label), weight_columns(weight, model)
    chosen = _chosen(model, features)
    needed, optional = ([], chosen) if features is None else (chosen, [])
    scoring = open_data(engine, model, data, [*weights, *needed], [*may_weigh, *optional])[1]
    chosen = [column for column in chosen if column.name in scoring.typed]
    aliases = {name: f"x{at}" for at, name in enumerate(scoring.typed)}
    weight_name = weight_in(scoring, [*weights, *may_weigh])
    columns = {aliases[name]: sql for name, sql in scoring.typed.items()}
    columns["w"] = f"CAST({scoring.typed[weight_name] if weight_name else 1} AS DOUBLE)"
    rows = work_relation(engine, scoring.relation, columns, materialise=not scoring.source.is_cheap)
    ((n_rows,),) = engine.run("data/count.sql", relation=rows)
    if not n_rows:
        raise SqlTreeError("The data has no rows to average the effects over.")
    if weight_name:
        check_weights(engine, rows, "1", "w", weight_name)

    types = engine.describe(f"SELECT * FROM {rows}")
    grid = _grid(engine, rows, {aliases[column.name]: column for column in chosen}, types)
    # A feature that no split tests leaves every score as it is, which the last point gives.
    tested = {column.name: at for at, column in enumerate(tested_columns(model))}
    points = [(at, tested[c.name], text) for at, (c, text, _) in enumerate(grid) if c.name in tested]
    table = engine.values("grid", _GRID, [*points, (len(grid), -1, None)])
    stride = math.ceil(n_rows / max(LEAST_SAMPLE, (max_scored or MAX_SCORED) / (len(points) + 1)))
    replaced = [(aliases[name], types[aliases[name]]) for name in tested]
    if stride > 1:
        rows = engine.create(
            "sample", engine.render("score/evaluate/effects_sample.sql", rows=rows, stride=stride)
        )
    varied = engine.render("score/evaluate/effects_rows.sql", rows=rows, grid=table, columns=replaced)
    scorer = scorer_for(engine, model, varied, aliases)
    outputs = scorer.probabilities if about is None else [scorer.probabilities[about]]
    scored = scorer.query({"point": "point", "w": "w"}, prediction=not outputs, probabilities=bool(outputs))
    means = {
        point: rest
        for point, *rest in engine.run(
            "score/evaluate/effects.sql", scored=scored, outputs=outputs or ["value"]
        )
    }

    records = [
        (column.name, _value(column, types[aliases[column.name]], text), effect, count)
        for at, (column, text, count) in enumerate(grid)
        for effect in means.get(at, means[len(grid)])
    ]
    frame = pd.DataFrame(records, columns=["feature", "value", "effect", "n_rows"], dtype=object)
    frame = frame.astype({"feature": str, "effect": float, "n_rows": int})
    return frame.assign(label=class_values(model) * len(grid)) if len(outputs) > 1 else frame


def _chosen(model: Model, features: object) -> list[Column]:
    columns = {column.name: column for column in contributor_columns(model)}
    if features is None:
        return list(columns.values())
    names = [features] if isinstance(features, str) else features
    if not isinstance(names, Sequence | pd.Index | pd.Series) or not len(names):
        raise SqlTreeError(f"features must list some of the model's features, not {features!r}.")
    for name in names:
        if not isinstance(name, str) or name not in columns:
            raise unknown("feature", name, columns)
    return [columns[name] for name in dict.fromkeys(names)]


def _grid(
    engine: Engine, rows: str, columns: dict[str, Column], types: dict[str, str]
) -> list[tuple[Column, str | None, int]]:
    """Each feature's values as text, in order, with the rows that each stands for."""
    found = []
    for alias, column in columns.items():
        values = {"rows": rows, "name": alias, "text": as_text(engine, Typed("value", types[alias]))}
        if column.is_ordered:
            own = engine.run("score/evaluate/effects_quantiles.sql", count=GRID_VALUES, **values)
        else:
            own = engine.run("score/evaluate/effects_categories.sql", count=GRID_CATEGORIES, **values)
            ranks = {text: at for at, text in enumerate(column.categories)}
            own.sort(key=lambda row: (row[0] is None, ranks.get(row[0], len(ranks)), row[0]))
        found += [(column, text, int(count)) for text, count in own]
    return found


def _value(column: Column, sql_type: str, text: str | None) -> object:
    if text is None:
        return None
    try:
        return python_value(Column("", column.kind, sql_type) if column.is_ordered else column, text)
    except (ValueError, ArithmeticError):  # An unseen category need not be of the column's type.
        return text
