"""A model's figures, intervals and importance come true on fresh rows."""

import numpy as np
import pandas as pd
import pytest

import sqltree
from sqltree import SqlTreeError
from tests.learn.samples import mixed
from tests.learn.tables import each_learner, plane

pytestmark = pytest.mark.filterwarnings("ignore:Unseen categories")


def coverage(model, rows):
    interval, predicted = model.predict_interval(rows), model.predict(rows)
    assert ((interval["q05"] <= predicted) & (predicted <= interval["q95"])).all()
    return rows["y"].between(interval["q05"], interval["q95"]).mean()


def flagged(n_rows, n_shops, seed=0):
    """A flag moves the rate from 30% to 60%. The rest is noise."""
    random = np.random.default_rng(seed)
    flag, shop = random.integers(0, 2, n_rows), random.integers(0, n_shops, n_rows)
    rows = pd.DataFrame({"flag": flag, "float": random.random(n_rows), "shop": [f"s{n}" for n in shop]})
    return rows.assign(y=random.random(n_rows) < 0.3 + 0.3 * flag)


@each_learner
def test_the_figures_of_classes_are_those_of_fresh_rows(train):
    model = train(mixed(1500), "y")
    figures, fresh = model.held_out, model.evaluate(mixed(4000, seed=1))
    assert figures["method"] == "random rows"
    for name in ("auc", "accuracy", "baseline"):
        assert figures[name] == pytest.approx(getattr(fresh, name), abs=0.035)
    assert f"AUC {figures['auc']:.3f}" in str(model)


@each_learner
def test_the_error_and_the_intervals_are_those_of_fresh_rows(train):
    model, fresh = train(plane(600), "y"), plane(3000, seed=1)
    assert model.held_out["rmse"] == pytest.approx(model.evaluate(fresh).rmse, rel=0.15)
    assert 0.87 <= coverage(model, fresh) <= 0.95


@pytest.mark.parametrize(
    ("train", "options"),
    [
        (sqltree.train, {"prune": "none"}),
        (sqltree.train, {"algorithm": "c45"}),
        (sqltree.train, {"algorithm": "id3"}),
        (sqltree.train, {"ccp_alpha": 0.01}),
        (sqltree.train_boosted, {"early_stopping": False, "n_trees": 3}),
        (sqltree.train_forest, {"bootstrap": False, "n_trees": 3}),
    ],
)
def test_a_model_says_that_nothing_was_held_out(train, options):
    model = train(mixed(200), "y", **options)
    assert model.held_out is None
    assert "No rows were held out" in str(model)


@pytest.mark.parametrize("options", [{}, {"max_depth": 4}, {"min_samples_leaf": 3}], ids=str)
def test_an_unpruned_tree_claims_no_more_than_its_rows_support(options):
    assert coverage(sqltree.train(plane(300), "y", prune="none", **options), plane(3000, seed=1)) >= 0.85


def test_an_ensemble_without_held_out_rows_has_no_intervals():
    model = sqltree.train_boosted(plane(300), "y", early_stopping=False, n_trees=3)
    with pytest.raises(SqlTreeError, match=r"held.out"):
        model.predict_interval(plane(5))


@each_learner
def test_noise_gets_about_no_importance(train):
    assert train(flagged(2000, 150), "y").importance.set_index("feature")["importance"]["flag"] > 0.85


@each_learner
def test_a_noise_column_of_thousands_of_categories_costs_no_auc(train):
    def table(n_rows, seed):
        shops = np.random.default_rng([seed, 1]).integers(0, 2000, n_rows)
        return mixed(n_rows, seed).assign(shop=[f"s{n}" for n in shops])

    rows, fresh = table(6000, 0), table(6000, 1)
    noisy, clean = train(rows, "y", categorical=["shop"]), train(rows.drop(columns="shop"), "y")
    assert "shop" in noisy.features
    assert noisy.evaluate(fresh).auc > clean.evaluate(fresh).auc - 0.01


@each_learner
def test_a_weak_signal_survives_thousands_of_categories(train):
    rows, fresh = flagged(6000, 2000), flagged(6000, 2000, seed=1)
    noisy, clean = train(rows, "y", categorical=["shop"]), train(rows.drop(columns="shop"), "y")
    assert noisy.evaluate(fresh).auc > clean.evaluate(fresh).auc - 0.01
