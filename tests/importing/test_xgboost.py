import json
import math

import numpy as np
import pandas as pd
import pytest
import xgboost

import sqltree
from sqltree import SqlTreeError, SqlTreeWarning
from sqltree.importing import float32
from tests.importing.samples import NUMBERS, check_same, fitted, table, target, xgb

FLOAT32 = 3e-6


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("two", {}),
        ("three", {"num_parallel_tree": 2, "subsample": 0.7, "n_estimators": 3}),
        ("number", {"max_cat_to_onehot": 100}),
        ("number", {"booster": "dart", "rate_drop": 0.5}),
        ("number", {"missing": -999}),
        ("number", {"missing": 0, "columns": NUMBERS[:3]}),
        ("number", {"objective": "reg:quantileerror", "quantile_alpha": 0.8}),
        ("number", {"tree_method": "exact", "gamma": 20, "columns": NUMBERS}),
        ("count", {"objective": "count:poisson"}),
        ("count", {"objective": "reg:gamma"}),
        ("share", {"objective": "reg:logistic"}),
    ],
    ids=str,
)
def test_the_answers_are_xgboosts(kind, options):
    model = xgb(kind, **options)
    check_same(sqltree.from_xgboost(model), model, FLOAT32)


@pytest.mark.parametrize("ending", ["json", "ubj"])
def test_a_file_gives_the_same_trees(tmp_path, ending):
    model = xgb("three")
    model.save_model(path := tmp_path / f"model.{ending}")
    pd.testing.assert_frame_equal(sqltree.from_xgboost(path).nodes, sqltree.from_xgboost(model).nodes)


def test_a_cut_is_the_last_double_that_rounds_to_the_left():
    random = np.random.default_rng(0)
    singles = random.integers(0, 2**32, 2000, dtype="uint32").view("float32")
    edges = np.float32([0, 1, -1, 2, 1e-45, -1e-45, np.finfo("float32").max, np.finfo("float32").min])
    with np.errstate(over="ignore"):
        for single in [*singles[np.isfinite(singles)], *edges]:
            cut = float32.less_than(float(single))
            assert np.float32(cut) < single <= np.float32(math.nextafter(cut, math.inf))
            cut = float32.at_most(float(single))
            assert np.float32(cut) <= single < np.float32(math.nextafter(cut, math.inf))


def test_early_stopping_follows_whoever_predicts(tmp_path):
    frame, y = table()
    model = xgboost.XGBRegressor(learning_rate=1, early_stopping_rounds=3, enable_categorical=True, n_jobs=1)
    model.fit(frame[:400], y[:400], eval_set=[(frame[400:], y[400:])], verbose=False)
    model.save_model(tmp_path / "model.json")
    best, booster = model.best_iteration + 1, model.get_booster()
    for source, options in [(model, {}), (tmp_path / "model.json", {}), (booster, {"rounds": best})]:
        check_same(sqltree.from_xgboost(source, **options), model, FLOAT32, frame)
    with pytest.warns(SqlTreeWarning, match=f"give rounds={best}"):
        whole = sqltree.from_xgboost(booster)
    np.testing.assert_allclose(whole.predict(frame), booster.inplace_predict(frame), atol=1e-5)


def test_an_unseen_category_goes_as_an_unknown_code_does():
    frame, y = table()
    array = np.column_stack([frame["size"], frame.shop.cat.codes * 1.0])
    model = xgboost.XGBRegressor(
        n_estimators=4, n_jobs=1, feature_types=["q", "c"], enable_categorical=True
    ).fit(array, y)
    array[:3, 1] = [np.nan, -1, 77]
    with pytest.warns(SqlTreeWarning, match="Unseen"):
        found = sqltree.from_xgboost(model).predict(pd.DataFrame(array, columns=["f0", "f1"]))
    np.testing.assert_allclose(found, model.predict(array), atol=1e-5)


def test_categories_that_the_file_has_lost_must_be_given(tmp_path):
    frame = pd.DataFrame({"city": pd.Categorical(["éa", "b", "東京"] * 20, ["éa", "b", "東京"])})
    model = xgboost.XGBRegressor(n_estimators=3, n_jobs=1, enable_categorical=True).fit(frame, [1, 5, 9] * 20)
    document = json.loads(bytes(model.get_booster().save_raw("json")))
    del document["learner"]["gradient_booster"]["model"]["cats"]
    (older := tmp_path / "older.json").write_text(json.dumps(document))
    expected = model.predict(frame.city.cat.codes.to_numpy()[:, None], validate_features=False)
    assert len(set(expected)) == 3
    for source, why in [(model, "not ASCII"), (older, "Before version 3.1")]:
        with pytest.raises(SqlTreeError, match=f"{why}.*categories="):
            sqltree.from_xgboost(source)
        for told in ({"data": frame}, {"categories": {"city": ["éa", "b", "東京"]}}):
            np.testing.assert_allclose(
                sqltree.from_xgboost(source, **told).predict(frame), expected, atol=1e-5
            )


def test_what_cannot_be_kept_is_refused_by_name():
    frame = table()[0][NUMBERS]
    refused = {
        "gblinear": fitted(xgboost.XGBRegressor(booster="gblinear", n_estimators=1), "number", NUMBERS),
        "ranking": xgboost.XGBRanker(n_estimators=1).fit(frame, target("two"), group=[600]),
        "several targets": xgboost.XGBRegressor(n_estimators=1).fit(frame, np.ones((600, 2))),
        "vector leaves": xgb("three", NUMBERS, multi_strategy="multi_output_tree"),
        "binary:hinge": xgb("two", objective="binary:hinge"),
    }
    for named, model in refused.items():
        with pytest.raises(SqlTreeError, match=f"Cannot import .*{named}"):
            sqltree.from_xgboost(model)


def test_a_csv_file_scores_as_the_frame_that_pandas_read_from_it(tmp_path):
    (path := tmp_path / "sales.csv").write_text("kind,price\n" + "WD ,10\nNone,40\nNew,20\n?,30\n" * 10)
    frame = pd.read_csv(path, dtype={"kind": "category"})
    model = xgboost.XGBRegressor(n_estimators=5, n_jobs=1, enable_categorical=True).fit(
        frame[["kind"]], frame.price
    )
    expected = model.predict(frame[["kind"]])
    assert len(set(expected)) == 4
    np.testing.assert_allclose(sqltree.from_xgboost(model).predict(path), expected, rtol=FLOAT32)


@pytest.mark.parametrize(("kind", "objective"), [("two", "binary:logitraw"), ("three", "multi:softmax")])
def test_contributions_sum_to_the_margin(kind, objective):
    model, rows = xgb(kind, objective=objective), table()[0]
    margins = model.predict(rows, output_margin=True).reshape(len(rows), -1)
    found = sqltree.from_xgboost(model).contributions(rows, 1, method="shap").sum(axis=1)
    np.testing.assert_allclose(found, margins[:, 1 if kind == "three" else 0], atol=1e-5)


def test_hessians_are_not_printed_as_rows():
    assert "all rows  (weight 126)" in str(sqltree.from_xgboost(xgb(max_depth=1)).tree(0))
