"""Ensembles at the edges: extreme targets, extreme options, and the limit on nodes."""

import random

import duckdb
import numpy as np
import pandas as pd
import pytest

import sqltree
from sqltree import SqlTreeError
from tests.learn.samples import mixed
from tests.learn.tables import customers, each_ensemble, each_learner, noise, plane, walk

OF_BOTH = {
    "subsample": [1e-9, 0.5, 1, 1e-320],
    "max_features": [1, 1e-300, "log2", np.arange(2)],
    "max_depth": [0, 1, 10**30],
    "max_leaves": [1, 3, 10**30],
    "min_gain": [1e-320, 1e100],
    "min_samples_leaf": [1e-320, 1e150, "100%", "0 rows"],
    "min_samples_split": [1e150, "0%"],
    "max_bins": [2, 10**30],
    "seed": [2**63 - 1],
    "weight": ["tiny", "huge"],
    "monotonic": [{"even": 1}],
}
OF_BOOSTING = {
    "learning_rate": [1e-320, 1e-9, 1],
    "l2": [0, 1e-320, 1e100],
    "early_stopping": [False, 1, 10**30, np.arange(3)],
    "validation": [1e-9, 0.5, 0.999],
    "loss": ["absolute_error", "poisson"],
    "quantile": [1e-320, 0.9],
}


@pytest.mark.filterwarnings("ignore::sqltree.SqlTreeWarning")
@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(60))
def test_any_options_give_a_model_or_a_clear_error(seed):
    draw = random.Random(seed)
    train, choices = draw.choice(
        [
            (sqltree.train_forest, OF_BOTH | {"bootstrap": [False]}),
            (sqltree.train_boosted, OF_BOTH | OF_BOOSTING),
        ]
    )
    options = {name: draw.choice(choices[name]) for name in draw.sample(sorted(choices), 3)}
    n_classes = draw.choice([0, 0, 2, 3])
    rows = mixed(draw.choice([6, 80]), n_classes=n_classes)
    if not n_classes:
        rows["y"] = rows["y"].abs() * draw.choice([1e-320, 1e-200, 1, 1e99])
    features = list(rows.columns[:-1])
    try:
        model = train(rows.assign(tiny=1e-300, huge=1e99), "y", features=features, n_trees=2, **options)
    except SqlTreeError as error:
        model, message = None, str(error)
    if model is None:
        assert any(word in message for word in [*options, "'tiny'", "'y'"]), message
    else:
        assert np.isfinite((model.predict_proba if n_classes else model.predict)(rows).to_numpy()).all()
        assert str(model)


def test_a_tree_refuses_a_target_too_small_to_square():
    with pytest.raises(SqlTreeError, match=r"'y' varies by less.*Scale it up"):
        sqltree.train(plane(50).assign(y=lambda rows: rows["y"] * 1e-200), "y")


@each_ensemble
def test_a_tiny_target_is_learnt_and_does_not_drift(train):
    rows, fresh = (plane(600, seed).assign(y=lambda rows: rows["y"] * 1e-200) for seed in (0, 1))
    model = train(rows, "y", n_trees=20)
    assert model.held_out["r2"] > 0.9
    assert model.drift(fresh).attrs["verdict"] == "steady"
    assert model.drift(fresh.assign(y=fresh["y"] * 2)).attrs["verdict"] != "steady"
    assert model._model.distributions == train(rows[::-1], "y", n_trees=20)._model.distributions


@each_learner
def test_a_constant_added_to_the_target_only_shifts_the_predictions(train):
    rows = plane(100)
    shifted = train(rows.assign(y=rows["y"] + 1000), "y").predict(rows)
    assert (shifted - 1000).tolist() == pytest.approx(train(rows, "y").predict(rows).tolist(), abs=1e-6)


def test_one_extreme_target_does_not_stop_a_forest():
    rows = noise(2000).assign(y=lambda rows: 2 * rows["a"] + np.random.default_rng(1).normal(0, 0.1, 2000))
    rows.loc[0, "y"] = 99_999_999
    fresh = noise(2500)[2000:].reset_index(drop=True)
    predicted = sqltree.train_forest(rows, "y", n_trees=10).predict(fresh)
    assert (predicted - 2 * fresh["a"]).abs().median() < 0.08


@pytest.mark.parametrize("positive", ["k00", "k01"])
def test_two_classes_are_boosted_in_the_log_odds_of_the_positive_one(positive):
    rows = mixed(400).query("y == 'k00' or index % 2 == 0").reset_index(drop=True)
    model = sqltree.train_boosted(rows, "y", positive=positive, n_trees=3, early_stopping=False)
    rate, chances = (rows["y"] == positive).mean(), model.predict_proba(rows)[positive]
    log_odds = pytest.approx(np.log(chances / (1 - chances)).tolist())
    assert model.base == pytest.approx([np.log(rate / (1 - rate))])
    assert (model.base[0] + sum(model.tree(k).predict(rows) for k in range(3))).tolist() == log_odds
    assert model.contributions(rows).sum(axis=1).tolist() == log_odds
    with duckdb.connect() as con:
        con.register("given", rows)
        assert (
            con.sql(f"SELECT {model.to_sql(output='score')} FROM given").df().iloc[:, 0].tolist() == log_odds
        )


@each_ensemble
def test_too_many_trees_are_refused_by_name(train):
    with pytest.raises(SqlTreeError, match="n_trees must be a whole number from 1 to 100,000"):
        train(plane(50), "y", n_trees=10**12)


@pytest.mark.parametrize(
    ("train", "options"), [(sqltree.train_forest, {}), (sqltree.train_boosted, {"early_stopping": False})]
)
def test_too_many_nodes_are_refused_before_the_work_is_done(resize, train, options):
    resize(max_nodes=20_000)
    statements = []
    with pytest.raises(SqlTreeError, match=r"20,000 nodes.*n_trees"):
        train(plane(500), "y", n_trees=5_000, max_depth=8, trace=statements.append, **options)
    assert len(statements) < 200


@pytest.mark.parametrize(("train", "limit"), [(sqltree.train_forest, 6_000), (sqltree.train_boosted, 200)])
def test_a_default_ensemble_ends_early_near_the_limit_on_nodes(resize, train, limit):
    resize(max_nodes=limit)
    model = train(plane(500), "y")
    assert limit / 2 < len(model.nodes) <= limit
    assert model.n_trees < 100
    assert model.held_out["rmse"] == pytest.approx(model.evaluate(plane(2000, seed=1)).rmse, rel=0.2)


@pytest.mark.filterwarnings("ignore::sqltree.SqlTreeWarning")
@each_learner
@pytest.mark.parametrize("is_large", [False, True], ids=["small", "sampled"])
@pytest.mark.parametrize(
    "rows",
    [customers(80).assign(y=lambda rows: rows["age"] + rows["spend"]), walk(), pd.concat([mixed(200)] * 3)],
    ids=["entities", "periods", "copies"],
)
def test_threads_and_row_order_change_no_fold_and_no_figure(resize, train, is_large, rows):
    if is_large:
        limits = {"holdout_rows": 100, "few_outcomes": 10, "boosting_fold_rows": 100, "stratified_rows": 100}
        resize(sampled_rows=200, boosting_sample=120, evaluation_rows=100, **limits)
    options = {"max_depth": 3} | ({} if train is sqltree.train else {"n_trees": 4})
    one = train(rows, "y", threads=1, **options)
    other = train(rows.sample(frac=1, random_state=1), "y", threads=3, **options)
    pd.testing.assert_frame_equal(one.nodes, other.nodes, rtol=1e-9)
    pd.testing.assert_frame_equal(one.importance, other.importance, rtol=1e-9)
    assert one.held_out == pytest.approx(other.held_out)
