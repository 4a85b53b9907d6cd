"""The scikit-learn estimators."""

import os

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils import estimator_checks
from sklearn.utils.validation import check_is_fitted

import sqltree
from sqltree.sklearn import (
    BoostedClassifier,
    BoostedRegressor,
    ForestClassifier,
    ForestRegressor,
    TreeClassifier,
    TreeRegressor,
)
from tests.project.pages import page, sections, table
from tests.reference import PENGUINS

pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqlTreeWarning")

EXCEPTIONS = table(sections(page("python.md"))["scikit-learn"])[1:]
X = pd.read_csv(PENGUINS).drop(columns="fold")
Y = X.pop("species")
# The checks fit hundreds of trees, so only CI waits for the defaults.
DEPTH = None if os.environ.get("CI") == "true" else 3


def excepted(estimator):
    own = ("All", f"`{type(estimator).__name__}`")
    return {check.strip("`"): why for check, of, why in EXCEPTIONS if of in own}


@estimator_checks.parametrize_with_checks(
    [
        TreeClassifier(max_depth=DEPTH),
        TreeRegressor(max_depth=DEPTH),
        ForestClassifier(n_trees=5, max_depth=3),
        BoostedRegressor(n_trees=3, max_depth=2, learning_rate=0.8),
    ],
    expected_failed_checks=excepted,
)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", [TreeClassifier(prune="none"), TreeRegressor(ccp_alpha=0.01)], ids=str)
def test_without_folds_weights_are_repeated_rows(estimator):
    estimator_checks.check_sample_weight_equivalence_on_dense_data(type(estimator).__name__, estimator)


def test_a_frame_with_text_and_missing_values_gives_the_tree_of_train():
    fitted = TreeClassifier(algorithm="c45").fit(X, Y)
    tree = sqltree.train(X.assign(species=Y), "species", algorithm="c45")
    assert fitted.tree_.to_dict() == tree.to_dict()
    assert fitted.predict(X).tolist() == tree.predict(X).tolist()
    assert fitted.apply(X).tolist() == tree.apply(X).tolist()
    assert fitted.predict_proba(X) == pytest.approx(tree.predict_proba(X)[fitted.classes_].to_numpy())
    assert dict(zip(X, fitted.feature_importances_, strict=True)) == dict(tree.importance.to_numpy())


@pytest.mark.parametrize(
    ("kind", "train", "target"),
    [
        (ForestClassifier, sqltree.train_forest, "species"),
        (ForestRegressor, sqltree.train_forest, "year"),
        (BoostedClassifier, sqltree.train_boosted, "species"),
        (BoostedRegressor, sqltree.train_boosted, "year"),
    ],
)
def test_an_ensembles_estimator_gives_the_model_of_its_function(kind, train, target):
    frame, options = X.assign(species=Y), {"n_trees": 3, "max_depth": 2, "subsample": 0.8}
    cells = frame.drop(columns=target)
    fitted = kind(random_state=4, **options).fit(cells, frame[target])
    task = "regression" if target == "year" else "classification"
    model = train(frame, target, task=task, seed=4, **options)
    assert fitted.predict(cells).tolist() == model.predict(cells).tolist()
    assert fitted.ensemble_.nodes["threshold"].equals(model.nodes["threshold"])
    assert getattr(fitted, "oob_score_", None) == model.oob_score


def test_a_rare_outcome_keeps_the_most_probable_class_and_its_out_of_bag_accuracy():
    random = np.random.default_rng(0)
    cells = pd.DataFrame({"a": random.normal(size=1000)})
    is_rare = random.random(1000) < np.where(cells["a"] > 0.5, 0.15, 0.02)
    options = {"n_trees": 10, "max_depth": 1, "min_samples_leaf": 100}
    fitted = ForestClassifier(**options).fit(cells, is_rare)
    assert not fitted.predict(cells).any()
    assert fitted.oob_score_ == pytest.approx(1 - is_rare.mean(), abs=0.01)
    frame = cells.assign(y=is_rare)
    assert sqltree.train_forest(frame, "y", **options).predict(cells).any()
    assert sqltree.train_forest(frame, "y", threshold=False, **options).oob_score == fitted.oob_score_


def test_a_grid_search_over_a_pipeline():
    scale = make_column_transformer((StandardScaler(), ["body_mass_g"]), remainder="passthrough")
    pipeline = make_pipeline(scale, TreeClassifier(prune="none")).set_output(transform="pandas")
    search = GridSearchCV(
        pipeline, {"treeclassifier__max_depth": np.array([0, 2])}, cv=2, error_score="raise"
    )
    search.fit(X, Y)
    assert search.cv_results_["mean_test_score"][0] == pytest.approx(152 / 344)
    assert search.best_params_ == {"treeclassifier__max_depth": 2}
    assert search.score(X, Y) == pytest.approx(331 / 344)


def test_the_regressor_predicts_as_scikit_learns_own():
    random = np.random.default_rng(0)
    cells, weights = random.normal(size=(300, 3)).astype(np.float32), random.uniform(0.5, 2, 300)
    y = cells[:, 0] * cells[:, 1] + random.normal(size=300)
    ours = TreeRegressor(max_depth=3, prune="none").fit(cells, y, weights)
    theirs = DecisionTreeRegressor(max_depth=3, random_state=0).fit(cells, y, weights)
    assert ours.predict(cells) == pytest.approx(theirs.predict(cells))


def test_categorical_takes_positions_and_a_column_may_be_named_as_the_target_is():
    frame = pd.DataFrame({"y": [1, 2, 3] * 4})
    fitted = TreeClassifier(categorical=[0], prune="none").fit(frame, [0, 1, 0] * 4)
    assert fitted.tree_.n_leaves == 2
    assert fitted.predict(frame).tolist() == [0, 1, 0] * 4


@pytest.mark.parametrize("kind", [list, np.array, pd.Series])
def test_categorical_takes_a_mask(kind):
    cells, y = np.tile([[1], [2], [3]], (4, 3)), [0, 1, 0] * 4
    for mask in ([False, False, True], [False] * 3):
        fitted = TreeClassifier(categorical=kind(mask), prune="none").fit(cells, y)
        assert [column.kind == "categorical" for column in fitted.tree_.load_report.columns[:3]] == mask
    with pytest.raises(ValueError, match="As a mask, categorical must have True or False for each of the 3"):
        TreeClassifier(categorical=kind([True, False])).fit(cells, y)


def test_a_bad_parameter_is_both_kinds_of_error():
    with pytest.raises(ValueError, match="Did you mean 'c45'") as caught:
        TreeClassifier(algorithm="c4.5").fit(X, Y)
    assert isinstance(caught.value, sqltree.SqlTreeError)


@pytest.mark.parametrize("kind", [TreeClassifier, ForestRegressor, BoostedClassifier])
def test_an_estimator_whose_fit_failed_is_not_fitted(kind):
    cells, y = pd.DataFrame({"x": [1.5, 2.5] * 10}), [0, 1] * 10
    for estimator in (kind(), kind(max_depth=1).fit(cells, y)):
        with pytest.raises(sqltree.SqlTreeError, match="max_depth"):
            estimator.set_params(max_depth=-1).fit(cells, y)
        with pytest.raises(NotFittedError):
            check_is_fitted(estimator)
