import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble, tree
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

import sqltree
from sqltree import SqlTreeError
from tests.importing.samples import NUMBERS, check_same, fitted, lgbm, probes, table, target


@pytest.fixture(autouse=True)
def one_thread():
    with threadpool_limits(1):
        yield


FEW = {"n_estimators": 4, "max_depth": 5, "random_state": 0}


@pytest.mark.parametrize(
    ("estimator", "kind"),
    [
        (tree.DecisionTreeClassifier(max_depth=6, class_weight="balanced"), "words"),
        (tree.DecisionTreeRegressor(max_leaf_nodes=40, criterion="absolute_error"), "number"),
        (tree.ExtraTreeRegressor(max_depth=6, criterion="poisson", random_state=0), "count"),
        (ensemble.RandomForestClassifier(**FEW), "two"),
        (ensemble.RandomForestRegressor(**FEW), "number"),
        (ensemble.ExtraTreesClassifier(**FEW, criterion="entropy"), "words"),
    ],
    ids=lambda each: each if isinstance(each, str) else type(each).__name__,
)
def test_trees_and_forests_give_the_same_answers(estimator, kind):
    imported = sqltree.from_sklearn(fitted(estimator, kind, NUMBERS))
    assert isinstance(imported, sqltree.Tree) == hasattr(estimator, "tree_")
    check_same(imported, estimator)
    if kind != "number" and kind != "count":
        rows = table()[0][NUMBERS]
        assert imported.predict(rows).tolist() == estimator.predict(rows).tolist()


@pytest.mark.parametrize(
    ("estimator", "kind"),
    [
        (ensemble.GradientBoostingClassifier(**FEW), "words"),
        (ensemble.GradientBoostingClassifier(**FEW, subsample=0.5), "two"),
        (ensemble.GradientBoostingClassifier(**FEW, loss="exponential"), "two"),
        (ensemble.GradientBoostingRegressor(**FEW, loss="quantile"), "number"),
        (ensemble.GradientBoostingRegressor(**FEW, init="zero"), "number"),
    ],
    ids=lambda each: getattr(each, "loss", each),
)
def test_gradient_boosting_gives_the_same_answers(estimator, kind):
    imported = sqltree.from_sklearn(fitted(estimator, kind, ["size", "sparse"]))
    check_same(imported, estimator, rows=probes(imported).dropna())


@pytest.mark.parametrize(
    ("estimator", "kind"),
    [
        (ensemble.HistGradientBoostingClassifier(max_iter=4), "words"),
        (
            ensemble.HistGradientBoostingClassifier(
                learning_rate=1, early_stopping=True, n_iter_no_change=2, random_state=0
            ),
            "two",
        ),
        (ensemble.HistGradientBoostingRegressor(max_iter=6, loss="poisson"), "count"),
    ],
    ids=lambda each: getattr(each, "loss", each),
)
def test_histogram_boosting_gives_the_same_answers_for_unseen_categories_too(estimator, kind):
    imported = sqltree.from_sklearn(fitted(estimator, kind))
    check_same(imported, estimator)
    rows = table()[0].assign(colour=pd.Categorical(["pink", None] * 300), shop=pd.Categorical([7] * 600))
    check_same(imported, estimator, rows=rows)


def test_a_tree_has_its_rules_and_importance_and_can_be_refitted():
    estimator = fitted(tree.DecisionTreeClassifier(max_depth=3), "words", NUMBERS)
    imported, rows = sqltree.from_sklearn(estimator, target="kind"), table()[0].assign(kind=target("words"))
    assert imported.rules.n_rows.sum() == 600
    found = imported.importance.set_index("feature").importance[NUMBERS]
    np.testing.assert_allclose(found, estimator.feature_importances_, atol=1e-9)
    check_same(imported.refit(rows), estimator)


def test_a_pipeline_is_taken_only_without_preprocessing():
    alone = fitted(make_pipeline("passthrough", tree.DecisionTreeRegressor(max_depth=2)), "number", NUMBERS)
    check_same(sqltree.from_sklearn(alone), alone)
    with pytest.raises(SqlTreeError, match=r"Pipeline's preprocessing \(standardscaler\)"):
        sqltree.from_sklearn(fitted(make_pipeline(StandardScaler(), alone[-1]), "number", NUMBERS))


def test_what_cannot_be_kept_is_refused_by_name():
    refused = {
        "a LinearRegression": LinearRegression(),
        "has not been fitted": ensemble.RandomForestRegressor(),
        "several targets": tree.DecisionTreeRegressor().fit([[0], [1]], [[0, 1], [1, 0]]),
        "another estimator": fitted(
            ensemble.GradientBoostingRegressor(**FEW, init=LinearRegression()), "number", ["size"]
        ),
        "use from_lightgbm": lgbm(),
        "never opens one": "model.pkl",
    }
    for named, model in refused.items():
        with pytest.raises(SqlTreeError, match=named):
            sqltree.from_sklearn(model)


def test_too_many_nodes_are_refused():
    forest = fitted(ensemble.RandomForestRegressor(1, random_state=0), "number", NUMBERS)
    forest.estimators_ *= 5000
    with pytest.raises(SqlTreeError, match=r"a model of [\d,]{9} nodes: the limit is 2,000,000"):
        sqltree.from_sklearn(forest)
