"""Weighted evaluation, against the same rows repeated by their weights."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import sqltree
from sqltree import SqlTreeError
from tests.cli.running import invoke, success

OPTIONS = {"features": ["x"], "weight": "w", "max_depth": 3, "prune": "none"}


@pytest.fixture(scope="module")
def rows():
    rng = np.random.default_rng(0)
    x = rng.normal(size=400)
    y = np.where(x + rng.normal(size=400) > 0, "yes", "no")
    weights = np.where(y == "no", 5, rng.integers(0, 3, 400))
    return pd.DataFrame({"x": x, "y": y, "v": 1e9 + x + rng.normal(size=400), "w": weights})


@pytest.fixture(scope="module")
def tree(rows):
    return sqltree.train(rows, "y", **OPTIONS)


def repeated(rows):
    return rows.loc[rows.index.repeat(rows["w"])].drop(columns="w")


@pytest.mark.parametrize("scale", [1, 1e-6])
def test_classes_count_as_often_as_their_weight(rows, tree, scale):
    scaled = rows.assign(w=rows["w"] * scale)
    found, expected = tree.evaluate(scaled), tree.evaluate(repeated(rows))
    for name in ("baseline", "accuracy", "auc", "log_loss", "brier", "ks", "average_precision"):
        assert getattr(found, name) == pytest.approx(getattr(expected, name)), name
    assert found.confusion.to_numpy() == pytest.approx(expected.confusion.to_numpy() * scale)
    assert found.calibration["observed"].tolist() == pytest.approx(expected.calibration["observed"].tolist())
    assert (found.n_rows, found.weight, expected.weight) == (400, "w", None)
    assert "400, weighted by 'w'" in repr(found)
    shares = ["threshold", "row_share", "positive_share", "precision", "lift"]
    pd.testing.assert_frame_equal(tree.gains(scaled)[shares], tree.gains(repeated(rows))[shares])


def test_numbers_count_as_often_as_their_weight(rows):
    tree = sqltree.train(rows, "v", **OPTIONS)
    found, expected = tree.evaluate(rows), tree.evaluate(repeated(rows))
    for name in ("baseline", "baseline_prediction", "rmse", "mae", "r2", "coverage"):
        assert getattr(found, name) == pytest.approx(getattr(expected, name)), name


def test_another_column_or_none(rows, tree):
    weighted, once = tree.evaluate(rows).auc, tree.evaluate(rows.drop(columns="w")).auc
    assert tree.evaluate(rows, weight=False).auc == once != weighted
    renamed = rows.rename(columns={"w": "count"})
    assert tree.evaluate(renamed, weight="count").auc == weighted
    assert tree.evaluate(renamed, columns={"w": "count"}).auc == weighted


def test_both_models_of_a_comparison_get_the_same_weights(rows, tree):
    plain = sqltree.train(rows, "y", **OPTIONS | {"weight": None, "positive": "no"})
    found = sqltree.compare(plain, tree, rows)
    assert (found.a.weight, found.b.accuracy) == ("w", tree.evaluate(rows).accuracy)
    assert found.a.positive == found.b.positive == "no" != tree.positive
    assert "weighted by 'w'" in repr(found)
    assert sqltree.compare(plain, tree, rows, weight=False).b.weight is None


def test_cross_validation_is_weighted(rows):
    folds = rows.assign(fold=rows.index % 2)
    found = sqltree.cross_validate(folds, "y", "fold", **OPTIONS)
    tree = sqltree.train(folds.query("fold == 1"), "y", **OPTIONS)
    assert found["accuracy"][0] == pytest.approx(tree.evaluate(repeated(folds.query("fold == 0"))).accuracy)


@pytest.mark.parametrize(
    ("value", "weight", "words"),
    [
        (np.nan, None, "'w' is missing in 400.*weight=False"),
        (-1, None, "'w' is negative"),
        (0, None, "is 0 in all rows"),
        (1, "absent", "'absent'"),
        (1, "y", "must be numbers"),
        (1, True, "name of a column"),
    ],
)
def test_bad_weights_are_refused(rows, tree, value, weight, words):
    with pytest.raises(SqlTreeError, match=words):
        tree.evaluate(rows.assign(w=value), weight=weight)


def test_the_commands(rows, tree, tmp_path, capfd):
    db, data = str(tmp_path / "m.duckdb"), str(tmp_path / "rows.csv")
    tree.save(db, "m")
    rows.to_csv(data, index=False)
    for command in (["evaluate", "m"], ["compare", "m", "m"]):
        assert "weighted by 'w'" in success(invoke(capfd, *command, data, "--db", db))
        assert "weighted" not in success(invoke(capfd, *command, data, "--db", db, "--no-weight"))
    assert "weighted by 'v'" in invoke(capfd, "gains", "m", data, "--db", db, "--weight", "v").err


def test_a_quantile_model_has_its_coverage_and_pinball_loss(rows):
    model = sqltree.train_boosted(rows, "v", features=["x"], weight="w", quantile=0.8, n_trees=5)
    found, predicted = model.evaluate(rows), model.predict(rows)
    loss = metrics.mean_pinball_loss(rows["v"], predicted, alpha=0.8, sample_weight=rows["w"])
    assert found.pinball_loss == pytest.approx(loss)
    assert found.coverage == pytest.approx(np.average(rows["v"] <= predicted, weights=rows["w"]))
    assert "at or below their predicted 0.8 quantile" in repr(found)
