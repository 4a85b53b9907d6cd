"""Intervals from held-out residuals: an ensemble's, and those of rows later than training."""

import numpy as np
import pandas as pd
import pytest

import sqltree
from sqltree import SqlTreeError
from sqltree.model.calibration import band_of
from sqltree.sklearn import ForestRegressor

pytestmark = pytest.mark.filterwarnings("ignore:Dates beyond")


def sample(n, seed):
    """The noise grows with the mean, and the target is never negative."""
    random = np.random.default_rng(seed)
    x = random.uniform(0, 4, n)
    return pd.DataFrame({"x": x, "z": random.normal(size=n), "y": random.gamma(2, 0.1 + x**2)})


def expected(bands, floor, predictions):
    return pd.DataFrame([band_of(bands, each).around(each, floor) for each in predictions])


@pytest.mark.parametrize(
    ("train", "options"),
    [(sqltree.train_forest, {"n_trees": 20}), (sqltree.train_boosted, {"loss": "poisson"})],
    ids=["forest", "boosted"],
)
def test_an_ensembles_interval_holds_90_percent_of_new_rows(train, options, tmp_path):
    model, new = train(sample(2000, 0), "y", **options), sample(4000, 1)
    found, predictions, calibration = (
        model.predict_interval(new),
        model.predict(new),
        model._model.calibration,
    )
    assert len(calibration.bands) > 1
    pd.testing.assert_frame_equal(found, expected(calibration.bands, 0.0, predictions))
    assert predictions.between(found.q05, found.q95).all() and found.q05.min() >= 0
    covered = new.y.between(found.q05, found.q95).mean()
    assert 0.87 < covered < 0.93
    assert model.evaluate(new).coverage == pytest.approx(covered)
    model.score_into(new, tmp_path / "out.parquet", interval=True, reasons=1)
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "out.parquet")[list(found)], found)


@pytest.mark.parametrize("train", [sqltree.train, sqltree.train_boosted])
def test_rows_beyond_the_last_date_have_their_own_wider_interval(train):
    random = np.random.default_rng(0)
    days = pd.date_range("2020-01-01", periods=900)
    rows = pd.DataFrame({"day": days.date, "y": np.arange(900) / 10 + random.normal(size=900)})
    model = train(rows, "y")
    new = pd.DataFrame({"day": [days[-1].date(), (days[-1] + pd.Timedelta(days=1)).date(), None]})
    found, predictions, calibration = (
        model.predict_interval(new),
        model.predict(new),
        model._model.calibration,
    )
    later = expected(calibration.later.bands, calibration.floor, predictions)
    assert [found.iloc[at].equals(later.iloc[at]) for at in range(3)] == [False, True, False]
    widths = found.q95 - found.q05
    assert predictions[0] == predictions[1] and widths[1] > 2 * widths[0]


def test_a_blended_rows_interval_contains_its_prediction():
    x = np.arange(200.0)
    rows = pd.DataFrame({"a": x % 2, "b": x, "y": 2000 * (x >= 197) + 1000 * (x % 2)})
    tree = sqltree.train(
        rows,
        "y",
        features=["a", "b"],
        missing="fractional",
        prune="none",
        min_samples_leaf=1,
        task="regression",
    )
    new = pd.DataFrame({"a": [np.nan, np.nan], "b": [199.0, 5.0]})
    found, predictions = tree.predict_interval(new), tree.predict(new)
    assert tree.nodes.q95[0] < predictions[0] == found.q95[0]
    assert found.q05[1] < predictions[1] < found.q95[1]


def test_an_ensemble_of_classes_or_without_held_out_rows_has_none():
    rows = sample(200, 0)
    with pytest.raises(SqlTreeError, match="Train it again"):
        sqltree.train_forest(rows, "y", n_trees=2, bootstrap=False).to_sql(output="q05")
    with pytest.raises(SqlTreeError, match="this model predicts the class"):
        sqltree.train_forest(rows.assign(y=rows.y > 3), "y", n_trees=2).predict_interval(rows)


def test_the_estimators_and_cross_validation_have_it():
    rows = sample(400, 0)
    estimator = ForestRegressor(n_trees=8).fit(rows[["x"]], rows.y)
    assert (estimator.predict_interval(rows[["x"]]) == estimator.ensemble_.predict_interval(rows)).all(
        axis=None
    )
    assert 0.8 < sqltree.cross_validate(rows, "y", 2, ensemble="forest", n_trees=8).coverage.mean() < 0.97
