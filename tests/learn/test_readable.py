"""The default model is one that a person can read and use."""

import warnings

import numpy as np
import pandas as pd
import pytest

import sqltree
from sqltree import SqlTreeError, SqlTreeWarning
from tests.learn.samples import mixed
from tests.learn.tables import each_learner, noise, plane


def rare(n_rows=2500):
    """3% are positive, and nowhere more than 15%."""
    rows = noise(n_rows)
    chance = np.where(rows["a"] > 0.85, 0.15, 0.01)
    return rows.assign(y=np.where(np.random.default_rng(1).random(n_rows) < chance, "yes", "no"))


@pytest.mark.parametrize("options", [{}, {"weight": "w"}, {"validation": 0.3}], ids=str)
def test_no_leaf_of_a_regression_has_under_five_rows(options):
    rows = plane(300).assign(w=100.0)
    rows.loc[0, "y"] = 500
    nodes = sqltree.train(rows, "y", features=["a", "b"], **options).nodes
    assert len(nodes) > 1
    assert nodes["weight"].min() >= 5 * (100 if "weight" in options else 1)


def test_smaller_leaves_can_be_asked_for():
    assert sqltree.train(plane(300), "y", min_samples_leaf=1).nodes["weight"].min() < 5


def test_no_smoothing_does_not_collapse_the_tree():
    rows, fresh = mixed(350, n_classes=5), mixed(3000, seed=1, n_classes=5)
    default, raw = (sqltree.train(rows, "y", **each).evaluate(fresh) for each in ({}, {"smoothing": 0}))
    assert raw.accuracy > default.accuracy - 0.04


def test_a_split_that_smoothing_leaves_without_meaning_is_cut():
    random = np.random.default_rng(2)
    rows = pd.DataFrame(random.normal(size=(700, 6)), columns=list("abcdef"))
    tree = sqltree.train(rows.assign(y=rows.sum(axis=1) + random.normal(0, 2.5, 700) > 3), "y")
    assert "smoothing" in set(tree.pruning["method"])
    assert tree.n_leaves > 4
    assert tree.nodes["weight"].min() >= 5


def test_a_few_rows_at_100_percent_do_not_lead_the_rules():
    rows = pd.DataFrame({"shop": ["few"] * 4 + ["many"] * 200 + ["rest"] * 800})
    rows["y"] = ["yes"] * 164 + ["no"] * 800 + ["yes"] * 40
    rules = sqltree.train(rows, "y", prune="none").rules
    assert len(rules) == 3
    assert rules["weight"].iloc[0] == 200


@pytest.mark.parametrize("n_classes", [0, 2, 6])
def test_a_large_tree_prints_within_about_60_lines(n_classes):
    tree = sqltree.train(mixed(1000, n_classes=n_classes), "y", prune="none", max_depth=10)
    assert len(str(tree).splitlines()) <= 65 < tree.n_leaves < len(tree.to_text().splitlines())


@each_learner
def test_a_rare_class_is_predicted_where_it_is_likelier_than_on_average(train):
    rows = rare()
    model, is_positive = train(rows, "y"), rows["y"] == "yes"
    assert model.options["threshold"] == pytest.approx(is_positive.mean())
    assert (model.predict(rows)[is_positive] == "yes").mean() > 0.5
    assert model.held_out["recall"] > 0.25


def test_a_given_threshold_is_kept_for_a_rare_class():
    assert set(sqltree.train(rare(), "y", threshold=0.5).predict(rare())) == {"no"}


def test_the_scikit_learn_estimators_keep_the_most_probable_class():
    from sqltree import sklearn

    rows = rare()
    y = rows.pop("y")
    for name in (name for name in sklearn.__all__ if name.endswith("Classifier")):
        model = getattr(sklearn, name)(max_depth=2).fit(rows, y)
        assert model.predict(rows).tolist() == model.classes_[model.predict_proba(rows).argmax(1)].tolist()


@each_learner
def test_counts_are_refused_until_the_task_is_given(train):
    rows = noise(500).assign(y=lambda rows: np.random.default_rng(1).poisson(rows["a"]))
    with pytest.raises(SqlTreeError, match="task='regression'"):
        train(rows, "y")
    assert train(rows, "y", task="regression").predict(rows).sum() == pytest.approx(rows["y"].sum(), rel=0.1)


@each_learner
@pytest.mark.parametrize(
    ("y", "message"),
    [
        (lambda rows: rows["a"] + rows["b"], "'y' is 'a' plus 'b'"),
        (lambda rows: rows["c"] - rows["a"], "'y' is 'c' minus 'a'"),
        (lambda rows: 3 * rows["b"], "'b' alone gives 'y'"),
        (lambda rows: rows["b"].round(1) > 0.5, "'b' alone gives 'y'"),
    ],
    ids=["sum", "difference", "multiple", "class"],
)
def test_a_leak_is_named(train, y, message):
    with pytest.warns(SqlTreeWarning, match=message):
        train(noise(600).round(2).assign(y=y), "y")


@each_learner
def test_one_extreme_target_is_no_leak(train):
    rows = plane(300)
    rows.loc[rows["a"].idxmax(), "y"] = 1e9
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        train(rows, "y")
    assert not [each for each in caught if "leak" in str(each.message)]
