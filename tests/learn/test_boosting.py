"""Gradient boosting: its steps, its losses and when it stops."""

import re
from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import GradientBoostingRegressor, HistGradientBoostingClassifier

import sqltree
from sqltree import SqlTreeError
from sqltree.api import fitting
from sqltree.api.progress import Progress
from tests.learn.samples import mixed

FIXED = {"early_stopping": False, "min_samples_leaf": 1}


def on_a_grid(n_rows=300, seed=0):
    """Few distinct values, so that every threshold is the edge of a bin."""
    random = np.random.default_rng(seed)
    cells = pd.DataFrame(random.integers(12, size=(n_rows, 3)), columns=["a", "b", "c"])
    return cells, np.sin(cells["a"] / 2) + cells["b"] * cells["c"] / 60 + random.normal(0, 0.3, n_rows)


def test_squared_error_gives_scikit_learns_model():
    cells, y = on_a_grid()
    weights, shape = np.linspace(1, 3, len(y)), {"learning_rate": 0.3, "max_depth": 2}
    ours = sqltree.train_boosted(
        cells.assign(y=y, w=weights), "y", weight="w", n_trees=4, l2=0, **shape, **FIXED
    )
    theirs = GradientBoostingRegressor(n_estimators=4, **shape).fit(cells, y, weights)
    assert ours.predict(cells).to_numpy() == pytest.approx(theirs.predict(cells), abs=1e-8)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_log_loss_takes_the_newton_steps_of_scikit_learn(n_classes):
    cells, signal = on_a_grid()
    y = pd.qcut(signal, n_classes, labels=False)
    ours = sqltree.train_boosted(
        cells.assign(y=y), "y", n_trees=3, learning_rate=0.3, l2=2, max_depth=2, **FIXED
    )
    # Friedman's factor on the hessians, which this peer leaves out, divides the rate and the penalty.
    factor = 1 if n_classes == 2 else n_classes / (n_classes - 1)
    theirs = HistGradientBoostingClassifier(
        max_iter=3, learning_rate=0.3 / factor, l2_regularization=2 / factor, max_depth=2, min_samples_leaf=1
    )
    assert ours.n_trees == (3 if n_classes == 2 else 9)
    expected = theirs.fit(cells, y).predict_proba(cells)
    assert ours.predict_proba(cells).to_numpy() == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("options", "best"),
    [
        ({"loss": "squared_error"}, np.mean),
        ({"loss": "poisson"}, np.mean),
        ({"loss": "absolute_error"}, np.median),
        ({"quantile": 0.9}, lambda y: np.quantile(y, 0.9, method="inverted_cdf")),
    ],
    ids=["squared_error", "poisson", "absolute_error", "quantile"],
)
def test_each_loss_leads_to_its_own_summary_of_a_group(options, best):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"shop": ["a", "b"] * 101, "y": random.lognormal([0, 3] * 101, 0.5)})
    model = sqltree.train_boosted(frame, "y", n_trees=8, learning_rate=1, l2=0, **options, **FIXED)
    expected = frame.groupby("shop")["y"].transform(best)
    assert model.predict(frame).tolist() == pytest.approx(expected.tolist(), rel=1e-4)


def test_a_constant_feature_gives_the_rate_of_the_positives():
    frame = pd.DataFrame({"x": 1.0, "y": [True] + [False] * 9})
    model = sqltree.train_boosted(frame, "y", n_trees=3)
    assert model.base == pytest.approx([np.log(1 / 9)])
    assert model.predict_proba(frame)[True].tolist() == pytest.approx([0.1] * 10)


@pytest.mark.parametrize("patience", [2, 6])
def test_it_keeps_the_rounds_up_to_the_least_held_out_loss(patience):
    """Each round halves the way from 0 to 8, and the held-out rows lie at 7."""
    training = pd.DataFrame({"x": [0, 1] * 20, "y": [-8.0, 8.0] * 20})
    options = {"task": "regression", "learning_rate": 0.5, "l2": 0, "early_stopping": patience}
    model = sqltree.train_boosted(
        training, "y", validation=training.assign(y=training["y"] * 7 / 8), **options
    )
    assert model.n_trees == 3
    assert model.learning_curve["held_out_loss"].tolist()[:5] == pytest.approx([49, 9, 1, 0, 0.25], abs=1e-6)
    assert model.learning_curve["round"].max() == 3 + patience
    assert model.predict(training).tolist()[:2] == pytest.approx([-7, 7])


def test_the_held_out_loss_is_what_evaluate_finds_on_the_validation_rows():
    training, validation = mixed(400), mixed(200, seed=1)
    model = sqltree.train_boosted(training, "y", validation=validation, n_trees=4, max_depth=3)
    found = model.evaluate(validation)
    assert (model.held_out["method"], model.held_out["loss"]) == (
        "validation data",
        pytest.approx(found.log_loss),
    )
    for name in ("n_rows", "accuracy", "baseline", "auc", "log_loss"):
        assert model.held_out[name] == pytest.approx(getattr(found, name))


def test_progress_shows_the_round_and_the_held_out_loss(monkeypatch):
    shown = []
    bar = nullcontext(Progress(lambda text, done: shown.append(text)))
    monkeypatch.setattr(fitting, "progress_bar", lambda is_wanted: bar)
    model = sqltree.train_boosted(mixed(200), "y", n_trees=2, max_depth=2)
    curve = model.learning_curve.itertuples(index=False)
    assert shown[-1] == f"Round 1 of up to 2, held-out loss {next(curve).held_out_loss:.5g}"


def test_noise_stops_it_early():
    frame = mixed(600).assign(y=np.random.default_rng(5).random(600) < 0.3)
    model = sqltree.train_boosted(frame, "y", max_depth=3)
    assert model.n_trees <= 3
    assert model.learning_curve["round"].max() < 15


@pytest.mark.filterwarnings("ignore::sqltree.SqlTreeWarning")
def test_many_small_separable_classes_stay_finite():
    frame = pd.DataFrame({"x": np.arange(180) // 3, "y": [f"k{i // 3:02}" for i in range(180)]})
    model = sqltree.train_boosted(frame, "y", n_trees=4, learning_rate=1, max_depth=2, l2=0, **FIXED)
    shares = model.predict_proba(frame).to_numpy()
    assert np.isfinite(shares).all() and shares.sum(axis=1) == pytest.approx(1)
    assert model.predict(frame).tolist() == frame["y"].tolist()


@pytest.fixture
def sampled(resize):
    """A table of over 500 rows is treated as a large one."""
    resize(sampled_rows=500, boosting_sample=280)


@pytest.mark.parametrize(
    ("options", "share"),
    [({"quantile": 0.9}, 0.9), ({"loss": "absolute_error"}, 0.5), ({"loss": "poisson"}, None), ({}, None)],
    ids=str,
)
def test_the_scores_of_a_sampled_table_start_where_the_model_does(sampled, options, share):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.random(3000)}).assign(y=lambda t: t["x"] + random.exponential(10, 3000))
    model = sqltree.train_boosted(frame, "y", validation=frame, n_trees=4, max_depth=2, **options, **FIXED)
    assert model.held_out["rmse"] == pytest.approx(model.evaluate(frame).rmse)
    if share:
        assert (frame["y"] <= model.predict(frame)).mean() == pytest.approx(share, abs=0.04)


def test_a_sampled_table_catches_up_in_time_however_small_the_rate(sampled):
    statements, options = [], {"n_trees": 51, "learning_rate": 0.001, "max_depth": 1}
    sqltree.train_boosted(mixed(600), "y", trace=statements.append, **options, **FIXED)
    updates = [each for each in statements if re.match(r"UPDATE \w+_binned", each)]
    assert [each.count("CASE WHEN") for each in updates] == [0, 50]


@pytest.mark.parametrize("way", ["routed", "written", "sampled"])
def test_values_that_only_validation_rows_lack_go_where_predict_sends_them(request, tune, way):
    tune(rows_per_leaf=1 if way == "written" else 1000)
    if way == "sampled":
        request.getfixturevalue("sampled")
    training, validation = mixed(900, 0, 0, gaps=0), mixed(300, 1, 0, gaps=0.4)
    options = {"n_trees": 3, "learning_rate": 0.5, "max_depth": 7}
    model = sqltree.train_boosted(training, "y", validation=validation, **options, **FIXED)
    assert model.learning_curve["held_out_loss"].iloc[-1] == pytest.approx(
        model.evaluate(validation).rmse ** 2
    )


@pytest.mark.filterwarnings("ignore:Dates beyond")
@pytest.mark.parametrize(
    "typed",
    [
        lambda t: t / 7,
        lambda t: (t / 7).astype("float32"),
        lambda t: np.exp(t / 150),
        lambda t: t + 2**60,
        lambda t: np.where(t % 170, -t - 1e4, -np.inf),
        lambda t: pd.Timestamp("2020-01-01") + pd.to_timedelta(t, "D"),
    ],
    ids=["double", "float", "skewed", "bigint", "infinite", "timestamp"],
)
def test_validation_rows_have_no_say_in_the_bins(typed):
    def table(t):
        return pd.DataFrame({"t": typed(t), "y": np.sin(t / 100)})

    training, validation = table(np.arange(0, 3000, 10)), table(np.arange(-2000, 9000, 3))
    options = {"features": ["t"], "n_trees": 3, "learning_rate": 1} | FIXED
    alone = sqltree.train_boosted(training, "y", **options)
    judged = sqltree.train_boosted(training, "y", validation=validation, **options)
    assert judged.predict(validation).tolist() == pytest.approx(alone.predict(validation).tolist())
    assert judged.held_out["rmse"] == pytest.approx(judged.evaluate(validation).rmse)


@pytest.mark.parametrize(("train", "option"), [(sqltree.train_boosted, "loss"), (sqltree.train, "criterion")])
def test_a_negative_count_in_the_validation_rows_is_refused(train, option):
    training = pd.DataFrame({"x": np.arange(40.0), "y": np.arange(40) % 7})
    validation = training.assign(y=training["y"] - 1)
    with pytest.raises(SqlTreeError, match="at least 0, and 'y' of the validation data holds -1"):
        train(training, "y", validation=validation, **{option: "poisson"})


@pytest.mark.parametrize("ends", [(0, 1), (-1000, -10), (10, 1000)], ids=str)
def test_a_validation_value_in_a_gap_goes_by_the_midpoint(ends):
    training = pd.DataFrame({"x": ends * 50, "y": ["a", "b"] * 50})
    validation = pd.DataFrame({"x": np.linspace(*ends, 10_000), "y": ["a"] * 5000 + ["b"] * 5000})
    model = sqltree.train_boosted(training, "y", validation=validation, n_trees=1, learning_rate=1, **FIXED)
    assert model.nodes["threshold"].dropna().tolist() == [np.mean(ends)]
    assert model.held_out["accuracy"] == 1


@pytest.mark.parametrize("train", [sqltree.train_boosted, sqltree.train_forest])
@pytest.mark.parametrize(("frequent", "share"), [(0, 0.97), (-np.inf, 0.05), (np.inf, 0.05)])
def test_a_frequent_value_leaves_the_bins_to_the_other_rows(train, frequent, share):
    x = np.random.default_rng(0).normal(10, 1, 10_000)
    x[: int(share * len(x))] = frequent
    frame = pd.DataFrame({"x": x, "y": (x > 10.5) & (x < 11.5)})
    options = {"learning_rate": 1, **FIXED} if train is sqltree.train_boosted else {}
    model = train(frame, "y", n_trees=3, **options)
    assert (model.predict(frame) != frame["y"]).sum() < 0.05 * frame["y"].sum()


@pytest.mark.parametrize(("n_rows", "options"), [(16, {}), (4, {"min_samples_leaf": 4})])
def test_small_categories_are_learnt_down_to_the_leaf_size(n_rows, options):
    codes = np.arange(4000) % (4000 // n_rows)
    frame = pd.DataFrame({"c": [f"c{code}" for code in codes], "y": codes % 2 * 100.5})
    options = {"features": ["c"], "task": "regression", "early_stopping": False, **options}
    model = sqltree.train_boosted(frame, "y", n_trees=1, learning_rate=1, **options)
    assert model.evaluate(frame).rmse < 0.1


def test_outliers_neither_stop_a_median_early_nor_round_its_figures_away():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.random(600)}).assign(
        y=lambda t: 10 * t["x"] + random.normal(0, 0.1, 600)
    )
    spoilt = frame.assign(y=frame["y"].mask(frame.index < 1, 1e8))
    options = {"loss": "absolute_error", "max_depth": 2, "early_stopping": 2, "n_trees": 12}
    assert sqltree.train_boosted(frame, "y", validation=spoilt, **options).n_trees == 12
    model = sqltree.train_boosted(spoilt, "y", validation=frame, **options)
    assert model.held_out["rmse"] == pytest.approx(model.evaluate(frame).rmse, rel=1e-4)


def test_directions_that_allow_no_split_draw_a_warning():
    frame = pd.DataFrame({"x": np.arange(100.0), "y": np.arange(100) > 20})
    with pytest.warns(sqltree.SqlTreeWarning, match="No tree has a split"):
        sqltree.train_boosted(frame, "y", n_trees=1, monotonic={"x": 1}, **FIXED)


def test_a_limit_on_splits_leaves_the_automatic_leaf_size():
    model = sqltree.train_boosted(mixed(600), "y", n_trees=1, min_samples_split=2, early_stopping=False)
    assert model.options["min_samples_leaf"] == "12 rows" and model.nodes["n_rows"].min() >= 12


def test_patience_on_too_few_rows_draws_a_warning():
    with pytest.warns(sqltree.SqlTreeWarning, match="25 rows are too few to hold some out"):
        sqltree.train_boosted(mixed(25), "y", n_trees=1, early_stopping=2)


def test_the_directions_keep_their_class_when_the_positive_one_changes():
    model = sqltree.train_boosted(mixed(200), "y", n_trees=1, monotonic={"even": 1}, **FIXED)
    turned = model.with_decision(positive="k00")
    assert (turned.options["monotonic"], turned.options["monotonic_class"]) == ({"even": 1}, "k01")
    assert "the probability of k01 rises with even" in " ".join(str(turned).split())


def test_a_member_says_why_it_has_no_intervals_and_cannot_be_refitted():
    frame = mixed(100)
    member = sqltree.train_boosted(frame, "y", n_trees=1, **FIXED).tree(0)
    with pytest.raises(SqlTreeError, match="member of an ensemble keeps no quantiles"):
        member.predict_interval(frame)
    with pytest.raises(SqlTreeError, match="boosted member cannot be refitted"):
        member.refit(frame)


@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_the_scores_of_a_sampled_table_keep_up_with_the_model(sampled, n_classes):
    """All rows take the new trees by their bins. Were those misread, the held-out loss would be another's."""
    training, validation, statements = mixed(3000, 0, n_classes), mixed(300, 1, n_classes), []
    options = {"n_trees": 5, "learning_rate": 0.5, "max_depth": 3, "early_stopping": False}
    model = sqltree.train_boosted(training, "y", validation=validation, trace=statements.append, **options)
    assert any(statement.startswith("UPDATE") for statement in statements)
    found, losses = model.evaluate(validation), model.learning_curve["held_out_loss"]
    assert losses.iloc[-1] == pytest.approx(found.log_loss if n_classes else found.rmse**2)
    assert losses.iloc[-1] < 0.7 * losses.iloc[0]


@pytest.mark.parametrize(
    ("n_classes", "options"),
    [
        (0, {"loss": "absolute_error"}),
        (0, {"max_leaves": 20}),
        (2, {"subsample": 0.5}),
        (3, {"max_features": 1}),
    ],
    ids=str,
)
def test_trees_that_are_written_reach_the_scores_as_routed_ones_do(tune, n_classes, options):
    def trained(rows_per_leaf):
        tune(rows_per_leaf=rows_per_leaf)
        statements, shape = [], {"n_trees": 3, "max_depth": 5}
        model = sqltree.train_boosted(
            mixed(400, 0, n_classes), "y", trace=statements.append, **shape | options
        )
        return model, any("j.child" in statement for statement in statements)

    (written, is_also_routed), (routed, is_routed) = trained(1), trained(1000)
    assert is_routed and not is_also_routed
    pd.testing.assert_frame_equal(written.nodes, routed.nodes)
    pd.testing.assert_frame_equal(written.learning_curve, routed.learning_curve)


@pytest.mark.parametrize(
    ("n_classes", "options", "expected"),
    [(0, {}, 0.7), (0, {"early_stopping": False}, None), (0, {"learning_rate": 0.1}, None), (2, {}, None)],
    ids=str,
)
def test_only_a_small_regression_left_to_itself_draws_a_share_of_its_rows(n_classes, options, expected):
    model = sqltree.train_boosted(mixed(200, 0, n_classes), "y", n_trees=1, max_depth=1, **options)
    assert model.options["subsample"] == expected
    assert (model.tree(0).nodes["n_rows"].iloc[0] < 200) == bool(expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"loss": "poisson"}, "loss='poisson' needs a target of at least 0"),
        ({"loss": "quantile"}, "needs `quantile`"),
        ({"loss": "absolute_error", "quantile": 0.3}, "`quantile` belongs to loss='quantile'"),
        ({"quantile": 1}, "above 0 and below 1"),
        ({"loss": "log_loss", "task": "regression"}, "loss='log_loss' is for classes"),
        ({"loss": "huber"}, "huber"),
        ({"learning_rate": 0}, "learning_rate must be a number from 1e-09 to 1"),
        ({"early_stopping": "soon"}, "True, False or a number of rounds"),
        ({"bootstrap": True}, "`bootstrap` is an option of a forest"),
        ({"prune": "none"}, "`prune` is an option of a single tree"),
    ],
    ids=str,
)
def test_what_has_no_meaning_is_refused(options, message):
    with pytest.raises(SqlTreeError, match=message):
        sqltree.train_boosted(mixed(50, n_classes=0), "y", **options)
