"""What holds for forests and boosted trees alike."""

import duckdb
import numpy as np
import pandas as pd
import pytest

import sqltree
from sqltree import SqlTreeError, SqlTreeWarning
from tests.learn.samples import mixed
from tests.learn.test_monotonic import GRADES, SIGNS, wavy, worst_step


@pytest.fixture(params=[sqltree.train_forest, sqltree.train_boosted], ids=["forest", "boosted"])
def train(request):
    return request.param


def assert_same(one, other):
    pd.testing.assert_frame_equal(one.nodes, other.nodes, check_exact=True)
    pd.testing.assert_frame_equal(one.learning_curve, other.learning_curve, check_exact=True)
    assert one.base == other.base


@pytest.mark.parametrize(("n_rows", "n_classes"), [(600, 3), (20_000, 0), (260_000, 2)])
def test_threads_and_the_order_of_the_rows_have_no_say(train, tmp_path, n_rows, n_classes):
    frame = mixed(n_rows, n_classes=n_classes).assign(w=np.random.default_rng(1).lognormal(0, 1, n_rows))
    frame.to_parquet(tmp_path / "one.parquet")
    frame.sample(frac=1, random_state=0).to_parquet(tmp_path / "other.parquet", row_group_size=n_rows // 7)
    options = {"weight": "w", "n_trees": 4, "max_depth": 2}
    one = train(tmp_path / "one.parquet", "y", threads=1, **options)
    assert_same(one, train(tmp_path / "other.parquet", "y", threads=4, **options))


def test_the_seed_decides_the_draws(train):
    one, other = (train(mixed(300), "y", n_trees=2, max_depth=2, subsample=0.5, seed=seed) for seed in (0, 1))
    assert one.nodes["weight"].tolist() != other.nodes["weight"].tolist()


def test_rows_of_weight_zero_change_nothing(train):
    frame, options = mixed(300).assign(w=1.5), {"weight": "w", "n_trees": 3, "max_depth": 3}
    padded = pd.concat([frame, mixed(100, seed=1).assign(w=0.0)])
    assert_same(train(frame, "y", **options), train(padded, "y", **options))


def test_a_class_of_one_row_keeps_its_column(train):
    frame = mixed(100)
    frame.loc[7, "y"] = "lone"
    shares = train(frame, "y", n_trees=2, max_depth=2).predict_proba(frame)
    assert list(shares) == ["k00", "k01", "lone"]
    assert shares.sum(axis=1).tolist() == pytest.approx([1] * 100)


def test_a_threshold_holds_in_every_way_of_scoring(train, tmp_path):
    frame = pd.DataFrame({"g": ["a"] * 100 + ["b"] * 100, "y": [i < 2 or 100 <= i < 110 for i in range(200)]})
    own = {"n_trees": 30} if train is sqltree.train_forest else {"n_trees": 5, "learning_rate": 0.8}
    model, expected = train(frame, "y", threshold=0.08, **own), (frame["g"] == "b").tolist()
    model.save(tmp_path / "models.duckdb", "m")
    assert model.predict(frame).tolist() == expected
    assert sqltree.load(tmp_path / "models.duckdb", "m").predict(frame).tolist() == expected
    with duckdb.connect(tmp_path / "models.duckdb") as con:
        con.register("t", frame)
        found = con.execute(f"SELECT sqltree_predict_m(t), {model.to_sql()} FROM t").fetchall()
    assert found == [(each, each) for each in expected]


def test_missing_values_and_categories_are_split_as_they_are(train):
    frame = pd.DataFrame({"x": [1.0, 2.0, None, 3.0] * 60, "shop": list("abcde") * 48})
    frame["y"] = frame["x"].isna() ^ frame["shop"].isin(["b", "d"])
    model = train(frame, "y", n_trees=10, max_depth=2, max_features="all")
    assert model.predict(frame).tolist() == frame["y"].tolist()


@pytest.mark.parametrize("n_classes", [0, 2])
@pytest.mark.parametrize("weight", [None, "w"])
def test_sizes_are_in_rows_and_weights_as_given(train, n_classes, weight):
    own = {"bootstrap": False} if train is sqltree.train_forest else {"early_stopping": False}
    frame = mixed(120, n_classes=n_classes).assign(w=3.0)
    model = train(frame, "y", weight=weight, n_trees=1, max_depth=8, min_samples_leaf="7 rows", **own)
    nodes, each = model.nodes, 3 if weight else 1
    assert (nodes["n_rows"][0], nodes["weight"][0]) == (120, 120 * each)
    assert 7 <= nodes["n_rows"].min() < 14
    assert model.options.get("l2", each) == each


def test_the_limits_hold_for_each_tree(train):
    nodes = train(mixed(600), "y", n_trees=3, max_leaves=5, min_samples_leaf=40).nodes
    assert nodes[nodes["is_leaf"]].groupby("tree_id").size().tolist() == [5, 5, 5]
    assert nodes["weight"].min() >= 40


@pytest.mark.parametrize(("is_regression", "max_bins"), [(False, None), (True, None), (True, 8)])
@pytest.mark.filterwarnings("ignore:Unseen categories")
def test_monotonic_holds_on_a_grid(train, is_regression, max_bins):
    options = {
        "ordered": {"grade": GRADES},
        "weight": "w",
        "n_trees": 6,
        "max_depth": 5,
        "max_bins": max_bins,
    }
    options |= {} if is_regression else {"positive": "yes"}
    frame = wavy(int(is_regression), is_regression)
    step, spread = worst_step(train(frame, "y", monotonic=SIGNS, **options))
    assert step <= 1e-12 and spread > 0.3
    assert worst_step(train(frame, "y", **options))[0] > 0.05


@pytest.mark.parametrize("max_bins", [None, 3])
def test_four_points_that_dip_never_fall(train, max_bins):
    frame = pd.DataFrame({"x": [1, 2, 3, 4], "y": [0.1, 0.5, 0.3, 0.9]})
    steps = np.diff(train(frame, "y", n_trees=8, monotonic={"x": 1}, max_bins=max_bins).predict(frame))
    assert steps.min() >= 0 and steps.sum() > 0.2


@pytest.mark.parametrize(
    ("n_classes", "feature", "message"),
    [(2, "colour", "'colour' is categorical"), (3, "even", "`monotonic` is for two classes or a number")],
)
def test_monotonic_is_refused_where_it_has_no_meaning(train, n_classes, feature, message):
    with pytest.raises(SqlTreeError, match=message):
        train(mixed(60, n_classes=n_classes), "y", monotonic={feature: 1})


def test_a_feature_that_gives_the_target_away_is_named(train):
    frame = mixed(300)
    with pytest.warns(SqlTreeWarning, match="'closed' alone gives 'y'"):
        train(frame.assign(closed=frame["y"] == "k01"), "y", n_trees=30, max_depth=2)


@pytest.mark.parametrize("last_words", ["histogram/binned.sql", "GROUP BY slot, cell", "UPDATE"])
def test_ctrl_c_leaves_nothing_on_the_connection(train, last_words):
    def press(sql):
        if last_words in sql:
            raise KeyboardInterrupt

    with duckdb.connect() as con:
        with pytest.raises(KeyboardInterrupt):
            train(mixed(100), "y", con=con, trace=press)
        assert con.execute("SHOW ALL TABLES").fetchall() == []
        train(mixed(100), "y", con=con, n_trees=1, max_depth=1)
        assert con.execute("SHOW ALL TABLES").fetchall() == []
