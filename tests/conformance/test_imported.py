"""The SQL of imported models in each engine, against the libraries themselves."""

from functools import cache

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestClassifier
from sklearn.tree import DecisionTreeRegressor

import sqltree
from tests.importing.samples import NUMBERS, answers, fitted, lgbm, probes, table, xgb


@cache
def cases():
    """Each imported model with the library's own, and rows on and beside the thresholds of all."""
    originals = [
        (sqltree.from_lightgbm, lgbm("two", n_estimators=3, zero_as_missing=True), 1e-9),
        (sqltree.from_lightgbm, lgbm("number", n_estimators=2, reg_sqrt=True), 1e-9),
        (sqltree.from_xgboost, xgb("three", n_estimators=1, missing=-999), 3e-6),
        (sqltree.from_xgboost, xgb("share", n_estimators=2, objective="reg:logistic"), 3e-6),
        (
            sqltree.from_sklearn,
            fitted(HistGradientBoostingRegressor(max_iter=2, max_depth=4), "number"),
            1e-9,
        ),
        (
            sqltree.from_sklearn,
            fitted(RandomForestClassifier(2, max_depth=3, random_state=0), "two", NUMBERS),
            1e-9,
        ),
        (sqltree.from_sklearn, fitted(DecisionTreeRegressor(max_depth=4), "number", NUMBERS), 1e-9),
    ]
    frame = table()[0]
    found = [(read(model, data=frame), model, tolerance) for read, model, tolerance in originals]
    edges = [probes(imported, 30)[len(frame) :].sample(30, random_state=0) for imported, _, _ in found]
    filled = [frame[:30].assign(**each.reset_index(drop=True)) for each in edges]
    return found, pd.concat(filled, ignore_index=True)


def test_the_sql_gives_the_librarys_answers(runner):
    found, rows = cases()
    records = rows.astype(object).where(rows.notna(), None).to_dict("records")
    runner.load(found[0][0]._model.features, records)
    asked = [
        imported.to_sql(
            runner.dialect, *["probability"] * bool(imported.classes), label=1 if imported.classes else None
        )
        for imported, _, _ in found
    ]
    for (imported, model, tolerance), in_sql in zip(
        found, np.array(runner.select(asked), float).T, strict=True
    ):
        expected = answers(model, rows[imported.features])
        np.testing.assert_allclose(
            in_sql, expected[:, 1] if imported.classes else expected, tolerance, tolerance
        )
