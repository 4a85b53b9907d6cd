"""The least sizes of nodes, as weights, counts of rows and shares."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier

import sqltree
from sqltree.sklearn import TreeClassifier
from tests.learn.samples import assert_same, mixed, outline

pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqlTreeWarning")


def weighted(n_classes):
    frame = mixed(300, 1, n_classes, gaps=0)[["even", "skewed", "y"]].astype({"even": "f4", "skewed": "f4"})
    return frame.assign(w=np.random.default_rng(0).lognormal(-6, 1, 300))


@pytest.mark.parametrize("name", ["min_samples_leaf", "min_samples_split"])
@pytest.mark.parametrize("size", ["10%", 0.1, "30 rows"])
def test_a_share_is_of_the_rows(name, size):
    shared, counted = (
        sqltree.train(mixed(300), "y", prune="none", max_depth=4, **{name: n}) for n in (size, 30)
    )
    assert_same(outline(shared.nodes), outline(counted.nodes))
    assert shared.options[name] == size


@pytest.mark.usefixtures("either_search")
@pytest.mark.parametrize("n_classes", [2, 11])
def test_a_percentage_counts_rows_whatever_they_weigh(n_classes):
    frame = weighted(n_classes)
    tree = sqltree.train(frame, "y", weight="w", prune="none", min_samples_leaf="8%", min_samples_split="20%")
    features = frame[["even", "skewed"]]
    peer = DecisionTreeClassifier(min_samples_leaf=0.08, min_samples_split=0.2).fit(
        features, frame["y"], frame["w"]
    )
    assert (
        len(set(zip(tree.apply(frame), peer.apply(features), strict=True)))
        == tree.n_leaves
        == peer.get_n_leaves()
    )


@pytest.mark.parametrize("options", [{"prune": "none"}, {"algorithm": "id3"}])
def test_categories_and_missing_values_keep_to_a_percentage(options):
    frame = mixed(300).assign(w=np.random.default_rng(0).lognormal(0, 2, 300))
    tree = sqltree.train(frame, "y", weight="w", min_samples_leaf="10%", missing="learn", **options)
    assert tree.n_leaves > 3
    assert tree.apply(frame).value_counts().min() >= 30


def test_a_bare_number_stays_a_weight_where_there_are_weights():
    tree = sqltree.train(weighted(2), "y", weight="w", prune="none", min_samples_leaf=0.02)
    leaves = tree._model.trees[0].nodes
    assert min(node.weight for node in leaves) >= 0.02
    assert min(node.rows for node in leaves) < 0.02 * 300


@pytest.mark.parametrize("least", [5, 0.05])
def test_adaboost_over_our_tree_is_adaboost_over_scikit_learns(least):
    frame = weighted(2)
    features = frame[["even", "skewed"]]
    ours, theirs = (
        AdaBoostClassifier(tree, n_estimators=4).fit(features, frame["y"])
        for tree in (
            TreeClassifier(max_depth=1, min_samples_leaf=least, prune="none"),
            DecisionTreeClassifier(max_depth=1, min_samples_leaf=least),
        )
    )
    assert ours.estimator_errors_ == pytest.approx(theirs.estimator_errors_)


@pytest.mark.parametrize("size", ["150%", "five", "-5%", -1, True, float("inf")])
def test_a_wrong_size_is_named(size):
    with pytest.raises(sqltree.SqlTreeError, match=r"min_samples_leaf must be .* such as '5%'"):
        sqltree.train(pd.DataFrame({"x": [1], "y": ["a"]}), "y", min_samples_leaf=size)
