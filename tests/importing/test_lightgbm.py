import lightgbm
import numpy as np
import pandas as pd
import pytest

import sqltree
from sqltree import SqlTreeError, SqlTreeWarning
from tests.importing.samples import NUMBERS, check_same, lgbm, probes, table, target

QUIET = {"verbose": -1, "num_threads": 1, "min_data_per_group": 5, "num_leaves": 8}


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("two", {}),
        ("words", {}),
        ("two", {"sigmoid": 2}),
        ("three", {"boosting_type": "rf", "subsample": 0.6, "subsample_freq": 1}),
        ("number", {"boosting_type": "dart", "drop_rate": 0.5, "skip_drop": 0}),
        ("number", {"zero_as_missing": True}),
        ("number", {"use_missing": False}),
        ("number", {"reg_sqrt": True}),
        ("number", {"objective": "quantile", "alpha": 0.2}),
        ("number", {"min_child_samples": 1000}),
        ("count", {"objective": "tweedie"}),
        ("share", {"objective": "cross_entropy"}),
    ],
    ids=str,
)
def test_the_answers_are_lightgbms(kind, options):
    model = lgbm(kind, **options)
    check_same(sqltree.from_lightgbm(model), model)


def test_the_classes_are_kept_and_the_second_of_two_is_positive():
    model, frame = lgbm("words"), table()[0]
    assert sqltree.from_lightgbm(model).predict(frame).tolist() == model.predict(frame).tolist()
    assert target("two").mean() > 0.5
    assert sqltree.from_lightgbm(lgbm("two").booster_, classes=["stays", "goes"]).positive == "goes"


def test_unseen_categories_go_lightgbms_way_with_a_warning():
    model = lgbm("number")
    rows = table()[0].assign(colour=pd.Categorical(["pink", "red"] * 300), shop=pd.Categorical([7] * 600))
    rows["grade"] = pd.Categorical(["top", "mid", None] * 200)
    imported = sqltree.from_lightgbm(model)
    assert {"colour", "shop", "grade"} <= set(imported.nodes.split_feature.dropna())
    with pytest.warns(SqlTreeWarning, match="'pink'"):
        imported.predict(rows)
    check_same(imported, model, rows=rows)


@pytest.mark.parametrize("options", [{}, {"zero_as_missing": True}], ids=str)
def test_shap_values_are_pred_contrib(options):
    model = lgbm("two", **options)
    imported = sqltree.from_lightgbm(model)
    rows = probes(imported, 10)
    found = imported.contributions(rows, method="shap")
    np.testing.assert_allclose(found, model.predict(rows, pred_contrib=True), atol=1e-9)


def test_shap_values_of_one_of_many_classes():
    model, rows = lgbm("three"), table()[0]
    found = sqltree.from_lightgbm(model).contributions(rows, 1, method="shap")
    np.testing.assert_allclose(found, model.predict(rows, pred_contrib=True)[:, 8:16], atol=1e-9)


def test_importance_is_lightgbms_gain():
    model = lgbm("number")
    gains = model.booster_.feature_importance("gain")
    found = sqltree.from_lightgbm(model).importance.set_index("feature").importance[model.feature_name_]
    np.testing.assert_allclose(found, gains / gains.sum(), atol=1e-5)


def test_early_stopping_keeps_the_best_rounds():
    frame, y = table()
    booster = lightgbm.train(
        QUIET | {"learning_rate": 1},
        lightgbm.Dataset(frame[:400], y[:400]),
        valid_sets=[lightgbm.Dataset(frame[400:], y[400:])],
        callbacks=[lightgbm.early_stopping(3, verbose=False)],
        keep_training_booster=True,
    )
    imported = sqltree.from_lightgbm(booster)
    assert imported.n_trees == booster.best_iteration < booster.num_trees()
    check_same(imported, booster)


def test_an_array_with_columns_of_codes():
    frame, y = table()
    array = np.column_stack([frame["size"], frame.shop.cat.codes * 3.0])
    booster = lightgbm.train(QUIET, lightgbm.Dataset(array, y, categorical_feature=[1]), 5)
    array[:4, 1] = [np.nan, -1, 1, 5000]
    assert sqltree.from_lightgbm(booster).features == ["Column_0", "Column_1"]
    imported = sqltree.from_lightgbm(booster, features=["size", "code"])
    with pytest.warns(SqlTreeWarning, match="Unseen"):
        found = imported.predict(pd.DataFrame(array, columns=["size", "code"]))
    np.testing.assert_allclose(found, booster.predict(array), atol=1e-9)

    names = [f"shop {code}" for code in range(120)]
    named = sqltree.from_lightgbm(booster, features=["size", "shop"], categories={"shop": names})
    rows = frame[4:].assign(shop=[names[int(code)] for code in array[4:, 1]])
    np.testing.assert_allclose(named.predict(rows), found[4:])
    with pytest.raises(SqlTreeError, match=r"knows 118 categories of 'Column_1', and has the names of 2"):
        sqltree.from_lightgbm(booster, categories={"Column_1": ["a", "b"]})


def test_categories_that_could_be_either_columns_are_not_guessed():
    frame, y = table()
    frame = pd.DataFrame({"flag": frame.flag * 1.0, "grade": frame.grade})
    booster = lightgbm.train(QUIET, lightgbm.Dataset(frame, y), 3)
    with pytest.raises(SqlTreeError, match="could be 'flag' or 'grade'"):
        sqltree.from_lightgbm(booster)
    for told in ({"data": frame}, {"categories": {"grade": ["low", "mid", "high"]}}):
        imported = sqltree.from_lightgbm(booster, **told)
        check_same(imported, booster, rows=frame)
    assert "grade > 'low'" in str(imported.tree(0))


def test_data_gives_names_their_spaces_back():
    frame = table()[0][NUMBERS].rename(columns={"size": "shoe size"})
    booster = lightgbm.train(QUIET, lightgbm.Dataset(frame, target("number")), 3)
    check_same(sqltree.from_lightgbm(booster, data=frame), booster, rows=frame)
    with pytest.raises(SqlTreeError, match=r"columns=\{'shoe_size': 'shoe size'\}"):
        sqltree.from_lightgbm(booster).predict(frame)


@pytest.mark.parametrize(
    ("kind", "options", "named"),
    [
        ("number", {"linear_tree": True}, "linear trees"),
        ("three", {"objective": "multiclassova"}, "multiclassova"),
    ],
)
def test_what_cannot_be_kept_is_refused_by_name(kind, options, named):
    with pytest.raises(SqlTreeError, match=f"Cannot import .*{named}"):
        sqltree.from_lightgbm(lgbm(kind, **options))


def test_ranking_and_unfitted_models_are_refused():
    ranker = lightgbm.LGBMRanker(n_estimators=1, **QUIET).fit(table()[0], target("three"), group=[600])
    with pytest.raises(SqlTreeError, match="ranking"):
        sqltree.from_lightgbm(ranker)
    with pytest.raises(SqlTreeError, match="has not been fitted"):
        sqltree.from_lightgbm(lightgbm.LGBMRegressor())
