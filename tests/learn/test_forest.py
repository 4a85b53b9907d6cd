"""Random forests: their draws, their trees and the out-of-bag score."""

import duckdb
import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import sqltree
from sqltree import SqlTreeError, SqlTreeWarning
from tests.learn.samples import mixed
from tests.learn.test_boosting import on_a_grid


def root_weights(model):
    return model.nodes.query("node_id == 0")["weight"]


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
def test_a_tree_of_all_rows_and_features_is_scikit_learns(criterion):
    cells, y = on_a_grid()
    is_regression = criterion == "squared_error"
    y = y if is_regression else pd.qcut(y, 3, labels=False)
    shape = {"criterion": criterion, "max_depth": 3, "min_samples_leaf": 10}
    ours = sqltree.train_forest(
        cells.assign(y=y), "y", n_trees=1, bootstrap=False, max_features="all", **shape
    )
    theirs = (DecisionTreeRegressor if is_regression else DecisionTreeClassifier)(**shape).fit(cells, y)
    method = "predict" if is_regression else "predict_proba"
    assert getattr(ours, method)(cells).to_numpy() == pytest.approx(getattr(theirs, method)(cells))
    assert ours.oob_score is None


def test_it_averages_the_probabilities_of_trees_that_differ():
    frame = mixed(200, n_classes=3)
    model = sqltree.train_forest(frame, "y", n_trees=4, max_depth=2)
    members = np.array([model.tree(k).predict_proba(frame) for k in range(4)])
    assert model.predict_proba(frame).to_numpy() == pytest.approx(members.mean(axis=0))
    assert len({each.tobytes() for each in members}) == 4


@pytest.mark.parametrize("bootstrap", [True, False])
def test_a_tree_draws_about_its_share_of_the_rows(bootstrap):
    model = sqltree.train_forest(
        mixed(1000), "y", n_trees=40, max_depth=1, subsample=0.3, bootstrap=bootstrap
    )
    assert root_weights(model).mean() == pytest.approx(300, abs=10)
    assert root_weights(model).nunique() > 10


def test_a_node_that_is_offered_only_useless_features_is_offered_others():
    frame = pd.DataFrame({f"same{f}": 1.0 for f in range(6)} | {"x": range(40), "y": [0, 1, 1, 0] * 10})
    model = sqltree.train_forest(
        frame.assign(y=frame["x"] % 13 > 5), "y", n_trees=8, max_features=1, max_depth=1
    )
    assert model.nodes.query("node_id == 0")["split_feature"].tolist() == ["x"] * 8


def test_the_out_of_bag_score_is_that_of_unseen_rows():
    training, unseen = mixed(1500), mixed(3000, seed=1)
    model = sqltree.train_forest(training, "y", n_trees=20, max_depth=10)
    assert model.oob_score == pytest.approx(model.evaluate(unseen).accuracy, abs=0.03)
    assert model.oob_score < model.evaluate(training).accuracy - 0.05


def test_rows_that_every_tree_drew_are_not_counted_out_of_bag():
    model = sqltree.train_forest(
        pd.DataFrame({"x": range(10), "y": 100.0}), "y", task="regression", n_trees=2
    )
    assert model.held_out["rmse"] == 0
    assert 0 < model.held_out["n_rows"] < 10


def test_a_large_table_is_sampled_anew_for_each_batch_of_trees(resize):
    resize(sampled_rows=500, forest_batch_values=18_000, evaluation_rows=1_000)
    training, statements = mixed(5000), []
    model = sqltree.train_forest(
        training, "y", n_trees=9, subsample=0.1, max_depth=4, trace=statements.append
    )
    assert sum("AS pool CROSS JOIN" in statement for statement in statements) == 3
    assert root_weights(model).mean() == pytest.approx(500, abs=40)
    assert model.held_out["n_rows"] == pytest.approx(1000, abs=100)
    assert model.oob_score == pytest.approx(model.evaluate(mixed(3000, seed=1)).accuracy, abs=0.04)


def test_each_tree_draws_its_rows_independently_of_the_others():
    """Were the two draws tied, half of the rows or all would be out of some bag, and not three quarters."""
    judged = [
        sqltree.train_forest(
            mixed(2000), "y", n_trees=2, subsample=0.5, bootstrap=False, max_depth=1, seed=seed
        ).held_out["n_rows"]
        for seed in range(3)
    ]
    assert judged == pytest.approx([1500] * 3, abs=70)


def test_trees_that_must_all_be_the_same_draw_a_warning():
    with pytest.warns(SqlTreeWarning, match="all the forest's trees are the same"):
        sqltree.train_forest(mixed(50), "y", n_trees=2, bootstrap=False, max_features="all", max_depth=1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_trees": 0}, "n_trees"),
        ({"max_features": 5}, "max_features=5 is more than the 4 features"),
        ({"max_features": "most"}, "must be a count, a share"),
        ({"subsample": 1.5}, "subsample must be a number from 1e-09 to 1"),
        ({"criterion": "gain_ratio"}, "A forest cannot take criterion='gain_ratio'"),
        ({"learning_rate": 0.1}, "`learning_rate` is an option of boosting"),
        ({"by": "colour"}, "`by` is an option of a single tree"),
        ({"n_tress": 3}, "n_trees"),
    ],
    ids=str,
)
def test_what_has_no_meaning_is_refused(options, message):
    with pytest.raises(SqlTreeError, match=message):
        sqltree.train_forest(mixed(50), "y", **options)


def test_a_forest_leaves_the_settings_of_your_connection_alone():
    with duckdb.connect() as con:
        before = con.execute("SELECT name, value FROM duckdb_settings()").fetchall()
        sqltree.train_forest(mixed(100), "y", n_trees=1, max_depth=1, con=con)
        assert con.execute("SELECT name, value FROM duckdb_settings()").fetchall() == before


def test_many_features_keep_their_fine_bins():
    x = pd.DataFrame(np.random.default_rng(0).random((1000, 20))).add_prefix("x")
    nodes = sqltree.train_forest(x.assign(y=np.arange(1000) % 2), "y", n_trees=20, max_features="all").nodes
    assert nodes.groupby("split_feature")["threshold"].nunique().max() > 64


@pytest.mark.filterwarnings("ignore::sqltree.SqlTreeWarning")
@pytest.mark.parametrize("train", [sqltree.train_forest, sqltree.train_boosted])
def test_more_classes_than_an_expression_may_be_deep(train):
    training = pd.DataFrame({"x": np.arange(300.0), "y": [f"k{n // 2}" for n in range(300)]})
    with duckdb.connect(config={"max_expression_depth": 140}) as con:
        model = train(training, "y", n_trees=1, max_depth=1, con=con)
    shares = model.predict_proba(training)
    assert shares.shape == (300, 150) and shares["k0"].iloc[0] > shares["k0"].iloc[-1]


def test_a_forests_bins_hold_equal_numbers_of_rows():
    random = np.random.default_rng(0)
    x = random.triangular(0, 0, 1, 4000)
    training = pd.DataFrame({"x": x, "y": x + random.normal(0, 0.01, 4000)})
    thresholds = sqltree.train_forest(training, "y", n_trees=1, max_bins=4).nodes["threshold"].dropna()
    assert sorted(thresholds) == pytest.approx(np.quantile(x, [0.25, 0.5, 0.75]), abs=0.005)
