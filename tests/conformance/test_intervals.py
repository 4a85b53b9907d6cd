"""Intervals and exposures in each engine's SQL, against scoring in Python."""

import math
from dataclasses import replace
from datetime import date
from functools import cache

import numpy as np
import pandas as pd
import pytest
import sqlglot

import sqltree
from sqltree.api.ensemble import wrap
from sqltree.model import Column
from sqltree.model.calibration import Band, Calibration, LaterRows
from sqltree.model.spread import FIGURES
from tests.conformance.conftest import only_in
from tests.conformance.test_dbt_files import compiled, failures

pytestmark = pytest.mark.filterwarnings("ignore:Dates beyond")

COLUMNS = [
    Column("x", "numeric", "DOUBLE"),
    Column("day", "date", "DATE"),
    Column("years", "numeric", "DOUBLE"),
]
LAST = date(2024, 1, 20)
OUTPUTS = ("prediction", *FIGURES)
ROWS = [
    {"x": x, "day": day, "years": years}
    for x, years in ((0.5, 0.25), (7.0, 1.0), (99.0, 3.0), (None, 2.0))
    for day in (date(2024, 1, 2), LAST, date(2024, 1, 21), None)
]


@cache
def trained(kind):
    """With made-up bands, so that each band, the floor and later rows all matter."""
    random = np.random.default_rng(0)
    x, days, years = np.arange(400) / 4, random.integers(1, 21, 400), random.uniform(0.5, 2, 400)
    y = random.poisson(years * (1 + 8 * (days > 10) + 2 * (x > 5) + 60 * (x > 97)))
    rows = pd.DataFrame({"x": x, "day": [date(2024, 1, day) for day in days], "years": years, "y": y})
    options = {"max_depth": 3, "task": "regression"}
    if kind == "forest":
        model = sqltree.train_forest(rows, "y", n_trees=3, exclude=["years"], **options)
    elif kind == "boosted":
        options |= {"n_trees": 3, "learning_rate": 0.7, "early_stopping": False}
        model = sqltree.train_boosted(rows, "y", exposure="years", **options)
    else:
        model = sqltree.train(rows, "y", exposure="years", missing=kind, prune="none", **options)
    usual = (Band(5.0, -4.0, -0.5, 2.0, 1.5), Band(None, -6.0, 0.25, 7.0, 4.0))
    bands = (Band(9.0, -8.0, -3.0, 11.0, 5.0), Band(None, -9.5, 1.0, 20.0, 9.0))
    later = LaterRows(1, (LAST - date(1970, 1, 1)).days, bands)
    assert 1 in model._model.tested_features
    return wrap(
        replace(model._model, calibration=Calibration(usual * bool(model._model.ensemble), 0.0, later))
    )


def in_python(model):
    rows = pd.DataFrame(ROWS)
    found = model.predict_interval(rows).assign(prediction=model.predict(rows))
    assert found.prediction.between(found.q05, found.q95).all()
    return found[list(OUTPUTS)]


@pytest.mark.parametrize("kind", ["learn", "fractional", "forest", "boosted"])
def test_the_sql_gives_pythons_figures_and_null_for_an_unusable_exposure(runner, kind):
    model = trained(kind)
    unusable = [ROWS[0] | {"years": each} for each in (None, 0.0, -1.0, math.nan, math.inf)]
    held = runner.load(COLUMNS, ROWS + unusable)
    for style in ("exact", "plain") if isinstance(model, sqltree.Tree) else ("exact",):
        found = runner.select([model.to_sql(runner.dialect, output, style=style) for output in OUTPUTS])
        np.testing.assert_allclose(np.array(found[: len(ROWS)], float), in_python(model), 1e-9, 1e-12)
        for row, answers in zip(held[len(ROWS) :], found[len(ROWS) :], strict=True):
            # An engine without infinity holds some large number for it.
            if kind != "forest" and not 0 < (row["years"] or 0) < math.inf:
                assert answers == [None] * len(OUTPUTS)


@pytest.mark.parametrize("kind", ["learn", "boosted"])
@only_in("duckdb", "postgres")
def test_dbt_files_test_the_interval_and_the_exposure(runner, kind, tmp_path):
    paths = trained(kind).to_dbt(tmp_path, "m", ref="t", dialect=runner.dialect, interval=True)
    runner.load(COLUMNS, ROWS)
    assert failures(runner, compiled(paths)[1]) == 0
    assert failures(runner, compiled(paths, lambda macro: macro.replace(") * CASE", ") + CASE"))[1]) > 0
    assert failures(runner, compiled(paths, lambda macro: macro.replace(str(LAST), "2030-01-01"))[1]) > 0


@only_in("postgres", "sqlite")
def test_a_whole_select_with_reasons(runner):
    model = trained("boosted")
    runner.load(COLUMNS, ROWS)
    sql = model.to_sql(runner.dialect, [*OUTPUTS, "reasons"], table="t")
    found = runner.query(f"SELECT {', '.join(OUTPUTS)} FROM ({sql}) AS scored ORDER BY row_id")
    np.testing.assert_allclose(found, in_python(model), 1e-9, 1e-12)


@pytest.mark.parametrize("dialect", ["snowflake", "tsql"])
def test_the_dialects_that_cannot_be_run_parse(dialect):
    for kind in ("learn", "fractional", "forest", "boosted"):
        select = sqlglot.parse_one(
            trained(kind).to_sql(dialect, OUTPUTS, table="t", case_sensitive=True), dialect
        )
        assert select.named_selects[1:] == list(OUTPUTS)
