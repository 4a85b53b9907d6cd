"""`monotonic` in a single tree."""

import itertools

import numpy as np
import pandas as pd
import pytest
from sklearn.isotonic import IsotonicRegression
from sklearn.tree import DecisionTreeRegressor

import sqltree
from sqltree import SqlTreeError
from sqltree.model.smoothing import observed_mean

pytestmark = pytest.mark.filterwarnings("ignore:Unseen categories")

GRADES = ["poor", "fair", "good", "best"]
SIGNS = {"up": 1, "down": -1, "grade": 1}
AXES = {
    "up": np.linspace(-1.05, 1.05, 22),
    "down": np.linspace(-1.05, 1.05, 15),
    "grade": GRADES,
    "free": [-0.6, 0.1, 0.7, np.nan],
    "shop": ["a", "b", "c", "new", None],
}
GRID = pd.DataFrame(itertools.product(*AXES.values()), columns=list(AXES))


def wavy(seed, is_regression, trend=1, n_rows=500):
    """Each constrained feature has its trend, and waves or an interaction that go against it."""
    random = np.random.default_rng(seed)
    up, down, free = random.uniform(-1, 1, (3, n_rows))
    grade, shop = random.integers(4, size=n_rows), random.integers(3, size=n_rows)
    signal = (
        trend * (up - down + grade / 3 - 0.5) + np.sin(6 * up) + 2 * down * free - (grade == 2) + shop / 2
    )
    signal += random.normal(0, 0.3, n_rows)
    frame = pd.DataFrame({"up": up, "down": down, "grade": np.take(GRADES, grade), "free": free})
    frame = frame.mask(random.random(frame.shape) < 0.05).assign(shop=np.take(["a", "b", "c"], shop))
    y = np.exp(signal / 2) if is_regression else np.where(signal > 0.6, "yes", "no")
    return frame.assign(y=y, w=random.uniform(0.2, 3, n_rows))


def worst_step(tree, positive="yes"):
    """The greatest move against a constraint between neighbours on the grid, and the range of all values."""
    values = tree.predict_proba(GRID)[positive] if tree.classes else tree.predict(GRID)
    cube = np.asarray(values, dtype=float).reshape([len(axis) for axis in AXES.values()])
    return max((-sign * np.diff(cube, axis=at)).max() for at, sign in enumerate(SIGNS.values())), np.ptp(cube)


def train(frame, **options):
    given = {"ordered": {"grade": GRADES}, "monotonic": SIGNS, "max_depth": 5} | options
    return sqltree.train(frame, "y", exclude=None if "weight" in options else ["w"], **given)


CLASSES = [
    {},
    {"prune": "none", "smoothing": 20, "class_weight": "balanced", "positive": "no"},
    {"prune": "post", "by": "shop", "weight": "w"},
    {"algorithm": "c45"},
    {"algorithm": "id3", "missing": "learn", "max_leaves": 20},
    {"ccp_alpha": 0.001, "max_bins": 16, "first_splits": ["shop", ("up", 0.5)]},
]
NUMBERS = [
    {"by": "shop"},
    {"prune": "none", "criterion": "poisson", "missing": "fractional", "weight": "w", "smoothing": 5},
]


@pytest.mark.parametrize(("seed", "options"), list(enumerate(CLASSES + NUMBERS)), ids=str)
def test_it_holds_on_a_grid_and_after_a_refit_on_rows_that_disagree(seed, options):
    is_regression, positive = options in NUMBERS, options.get("positive", "yes")
    trend = 1 if positive == "yes" else -1
    tree = train(wavy(seed, is_regression, trend), **({} if is_regression else {"positive": "yes"}) | options)
    rounding = 1e-12 if tree.options["missing"] == "fractional" else 0  # A blend is a sum.
    step, spread = worst_step(tree, positive)
    assert step <= rounding and spread > 0.3
    assert tree.options["monotonic"] == SIGNS
    assert worst_step(tree.refit(wavy(seed + 50, is_regression, 0, 200)), positive)[0] <= rounding


def test_the_same_rows_break_it_without_the_option():
    tree = train(wavy(0, False), monotonic=None, prune="none")
    assert worst_step(tree)[0] > 0.3
    assert tree.options["monotonic"] is None


@pytest.mark.parametrize("sign", [1, -1])
def test_a_split_is_the_best_of_those_in_its_direction(either_search, sign):
    frame = wavy(3, True)[["up", "y"]].dropna().sort_values("up")
    y, n_left = frame["y"].to_numpy() - frame["y"].mean(), np.arange(1, len(frame))
    sums = y.cumsum()[:-1]
    falls = np.where(sign * sums <= 0, sums**2 / n_left / (len(y) - n_left), 0)
    tree = sqltree.train(frame, "y", prune="none", max_depth=1, monotonic={"up": sign})
    assert tree.nodes["weight"][1] == n_left[falls.argmax()]


def test_along_one_feature_the_leaves_are_its_isotonic_regression():
    first, frame = (wavy(seed, True)[["up", "y"]].dropna() for seed in (3, 4))
    tree = sqltree.train(first, "y", prune="none", max_depth=5, monotonic={"up": 1}).refit(frame)
    leaves = frame.groupby(tree.apply(frame).to_numpy()).transform("mean")
    expected = IsotonicRegression().fit_transform(leaves["up"], leaves["y"])
    assert tree.predict(frame).to_numpy() == pytest.approx(expected)
    assert not np.allclose(expected, leaves["y"])


def test_a_constraint_that_is_true_costs_less_than_in_scikit_learn():
    random = np.random.default_rng(0)
    rows = pd.DataFrame(random.random((4000, 3)), columns=["a", "b", "c"])
    truth, limits = rows.sum(axis=1), {"max_depth": 6, "min_samples_leaf": 10}
    y = truth + random.normal(0, 0.3, len(rows))
    tree = sqltree.train(rows.assign(y=y), "y", prune="none", monotonic={"a": 1, "b": 1}, **limits)
    peer = DecisionTreeRegressor(monotonic_cst=[1, 1, 0], random_state=0, **limits).fit(rows, y)
    assert (tree.predict(rows) - truth).std() < 0.75 * (peer.predict(rows) - truth).std()


def test_a_pooled_leaf_still_tells_the_mean_of_its_own_rows():
    frame = wavy(5, True)
    tree = train(frame, prune="none", smoothing=10)
    model, means = tree._model, frame["y"].groupby(tree.apply(frame).to_numpy()).mean()
    told = [observed_mean(model, model.trees[0], model.trees[0].nodes[at]) for at in means.index]
    assert tree.options["monotonic_shifts"] and told == pytest.approx(means.tolist())


def test_a_saved_tree_keeps_its_directions_and_a_refit_on_its_own_rows_changes_nothing(tmp_path):
    frame = wavy(1, False)
    tree = train(frame, prune="none", smoothing=10)
    tree.save(tmp_path / "models.duckdb", "m")
    loaded = sqltree.load(tmp_path / "models.duckdb", "m")
    assert loaded.options["monotonic_class"] == "yes"
    same = loaded.refit(frame).predict_proba(frame)
    assert same.to_numpy() == pytest.approx(tree.predict_proba(frame).to_numpy())
    assert worst_step(loaded.refit(wavy(2, False, -1)))[0] <= 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"monotonic": {"shop": 1}}, "'shop' is categorical"),
        ({"monotonic": {"upp": 1}}, "must name features"),
        (
            {"monotonic": {"day": 1}, "date_parts": ["weekday"]},
            r"cannot hold for 'day' while 'weekday\(day\)'",
        ),
    ],
)
def test_what_cannot_hold_is_refused(options, message):
    frame = wavy(0, False).assign(day=pd.date_range("2020-01-01", periods=500))
    with pytest.raises(SqlTreeError, match=message):
        train(frame, **options)


def test_many_classes_are_refused():
    with pytest.raises(SqlTreeError, match="`monotonic` is for two classes or a number"):
        train(wavy(0, False).assign(y=["a", "b", "c", "d"] * 125))
