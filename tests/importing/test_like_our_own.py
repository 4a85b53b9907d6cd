"""An imported model does all that a trained one does."""

import pickle

import duckdb
import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeRegressor

import sqltree
from tests.importing.samples import NUMBERS, answers, fitted, lgbm, table, target, xgb

MAKERS = {
    "lightgbm": ("two", lambda **options: sqltree.from_lightgbm(lgbm(zero_as_missing=True), **options)),
    "root": ("number", lambda **options: sqltree.from_lightgbm(lgbm("number", reg_sqrt=True), **options)),
    "xgboost": ("three", lambda **options: sqltree.from_xgboost(xgb("three", n_estimators=2), **options)),
    "forest": (
        "two",
        lambda **options: sqltree.from_sklearn(
            fitted(RandomForestClassifier(3, max_depth=4, random_state=0), "two", NUMBERS), **options
        ),
    ),
    "tree": (
        "number",
        lambda **options: sqltree.from_sklearn(
            fitted(DecisionTreeRegressor(max_depth=3), "number", NUMBERS), **options
        ),
    ),
}


@pytest.fixture(scope="module", params=MAKERS)
def case(request):
    kind, make = MAKERS[request.param]
    return make(target="y"), table()[0].assign(y=target(kind)), make


def test_it_is_saved_loaded_and_pickled(case):
    model, rows, _ = case
    con = duckdb.connect()
    model.save(con, "m")
    for copy in (sqltree.load(con, "m"), pickle.loads(pickle.dumps(model))):
        assert copy._model == model._model
        assert (answers(copy, rows) == answers(model, rows)).all()
    in_sql = con.sql("SELECT sqltree_predict_m(rows) AS p FROM rows").df().p
    np.testing.assert_allclose(in_sql, model.predict(rows))


@pytest.mark.filterwarnings("ignore:Column 'colour'")
def test_it_is_printed_explained_and_compared(case):
    model, rows, _ = case
    assert f"Imported from {model.options['imported_from']}" in str(model)
    label = model.classes[1] if model.classes else None
    scores = duckdb.sql(f"SELECT {model.to_sql(output='score', label=label)} AS s FROM rows").df().s
    np.testing.assert_allclose(model.contributions(rows, label).sum(axis=1), scores, atol=1e-9)
    assert model.explain(rows).str.len().min() > 5
    own = sqltree.train(rows, "y", max_depth=1, prune="none", task=model.task)
    assert 0 < sqltree.compare(own, model, rows).n_changed <= 600


def test_it_is_reported_on_and_written_to_dbt(case, tmp_path):
    model, rows, _ = case
    for data in (None, rows):
        model.report(tmp_path / "report.html", data, replace=True)
        assert "imported from" in (tmp_path / "report.html").read_text("utf-8")
    paths = model.to_dbt(tmp_path, "m", ref="rows")
    assert any("was imported from" in path.read_text("utf-8") for path in paths)


def test_another_positive_class_changes_no_probability():
    model, rows = sqltree.from_lightgbm(lgbm()), table()[0]
    pd.testing.assert_frame_equal(
        model.with_decision(positive=0).predict_proba(rows), model.predict_proba(rows)
    )


def test_data_gives_what_drift_needs(case):
    model, rows, make = case
    with pytest.raises(sqltree.SqlTreeError, match="lacks the distributions"):
        model.feature_drift(rows)
    watched = pickle.loads(pickle.dumps(make(target="y", data=rows)))
    assert not watched.feature_drift(rows).moved.any()
    found = watched.feature_drift(rows.assign(size=rows["size"] + 2)).query("moved and kind == 'feature'")
    assert found.feature.tolist() == ["size"]
    assert len(watched.drift(rows))
