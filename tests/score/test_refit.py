"""`refit` keeps the splits and counts every node anew."""

from collections import Counter
from dataclasses import fields

import numpy as np
import pandas as pd
import pytest

import sqltree
from sqltree import SqlTreeError, SqlTreeWarning, Tree
from tests import walker
from tests.models import X, build, leaf, split
from tests.score.training import events, load

pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqlTreeWarning")
STUMP = Tree(build(split(0, 0.5, leaf(4, 1), leaf(0, 5))))
FULL = {"max_depth": 4, "prune": "none"}


def table(con, n, seed, unseen=False):
    types, rows = events(n, seed, unseen)
    rows = [row | {"w": at % 7 / 3, "v": 1e9 + (row["visits"] or 0) + at % 5} for at, row in enumerate(rows)]
    return load(con, types | {"w": "DOUBLE", "v": "DOUBLE"}, rows), rows


FIGURES = ("weight", "impurity", "class_weights", "probabilities", "value", "share")


def assert_same_figures(found, expected):
    for tree, trained in zip(found._model.trees, expected._model.trees, strict=True):
        assert found._model.class_factors(tree) == pytest.approx(expected._model.class_factors(trained))
        for node, due in zip(tree.nodes, trained.nodes, strict=True):
            for name in (field.name for field in fields(due)):
                value = getattr(due, name)
                if name in (*FIGURES, "deviation", "quantiles", "residual_std") and value:
                    value = pytest.approx(
                        value, rel=1e-6 if name in ("impurity", "residual_std") else 1e-12, abs=1e-12
                    )
                assert getattr(node, name) == value, (tree.group, node.id, name)


@pytest.mark.parametrize(
    "options",
    [
        {},
        FULL | {"costs": {("top", "low"): 9}},
        {"algorithm": "c45"},
        FULL | {"algorithm": "c45", "by": "region", "class_weight": "balanced", "weight": "w"},
        FULL | {"algorithm": "id3", "class_weight": {"low": 3, "mid": 0}},
        FULL | {"by": "region", "class_weight": "balanced", "positive": "top", "threshold": 0.2},
        FULL | {"target": "v", "task": "regression", "weight": "w", "by": "region"},
        FULL | {"target": "v", "task": "regression", "missing": "fractional"},
        FULL | {"smoothing": 20, "by": "region", "weight": "w"},
        FULL | {"target": "v", "task": "regression", "smoothing": 20},
        FULL | {"target": "w", "criterion": "poisson"},
    ],
    ids=str,
)
def test_training_data_gives_back_the_trained_figures(con, options):
    rows, _ = table(con, 250, seed=0)
    options = {"target": "y"} | options
    unused = {"y", "v", "w"} - {options["target"], options.get("weight")}
    tree = sqltree.train(rows, **options, exclude=sorted(unused), con=con)
    assert tree.n_leaves > 2
    assert_same_figures(tree.refit(rows, con=con), tree)


@pytest.mark.parametrize("algorithm", ["cart", "c45"])
def test_new_rows_are_counted_where_they_are_scored(con, algorithm):
    rows, _ = table(con, 200, seed=0)
    tree = sqltree.train(rows, "y", exclude=["v", "w"], algorithm=algorithm, **FULL, con=con)
    rows, records = table(con, 150, seed=1, unseen=True)
    refitted = tree.refit(rows, con=con)
    model = refitted._model
    nodes, due = model.trees[0].nodes, Counter()
    for record in records:
        for node, part in walker.arrivals(model, record):
            due[node.id, record["y"]] += part
    for node in reversed(nodes[1:]):
        for label in model.classes:
            due[node.parent, label] += due[node.id, label]
    for node in nodes:
        assert node.class_weights == pytest.approx([due[node.id, label] for label in model.classes])
    assert refitted.apply(rows, con=con).equals(tree.apply(rows, con=con))
    refitted.save(con, "m")
    assert sqltree.load(con, "m")._model == model


def test_figures_labels_and_report_of_a_stump():
    rows = pd.DataFrame({"x": [0, 0, 0, 1, None, 1], "y": ["b", "b", "a", "a", "b", None]})
    found = STUMP.refit(rows)
    assert found.nodes[["weight", "n_rows", "n_missing"]].to_numpy().tolist() == [
        [5, 5, 1],
        [4, 4, 0],
        [1, 1, 0],
    ]
    assert found.nodes["prediction"].tolist() == ["b", "b", "a"]
    assert (found.positive, found.load_report.rows_read, found.load_report.rows_skipped) == (
        STUMP.positive,
        6,
        1,
    )
    assert STUMP.nodes["weight"].tolist() == [10, 5, 5]


def test_a_subtree_without_rows_predicts_as_the_node_above_it():
    inner = split(0, 2.0, leaf(1, 7.0), leaf(1, 9.0))
    tree = Tree(build(split(0, 1.0, leaf(2, 0.0), inner), [X], classes=()))
    found = tree.refit(pd.DataFrame({"x": [0.0, 0.0], "y": [1.0, 3.0]}))
    far = pd.DataFrame({"x": [5.0]})
    assert found.predict(far).tolist() == [2.0]
    assert found.predict_interval(far)["std"].tolist() == [1.0]
    assert np.isfinite(found.predict_interval(far).to_numpy()).all()


def test_a_poisson_tree_has_true_deviations_and_refuses_negative_counts(con):
    rows = pd.DataFrame({"x": [0, 0, 1, 1], "y": [0, 4, 100, 140]})
    tree = sqltree.train(rows, "y", task="regression", criterion="poisson", prune="none")
    tree.save(con, "m")
    assert sqltree.load(con, "m")._model.trees == tree._model.trees
    assert tree.nodes["std"].tolist()[1:] == pytest.approx([2, 20])
    assert tree.refit(rows * 2).nodes["std"].tolist()[1:] == pytest.approx([4, 40])
    with pytest.raises(SqlTreeError, match="'y' holds -1"):
        tree.refit(rows - 1)


def test_a_group_without_rows_falls_to_the_tree_of_all_rows(con):
    tree = Tree(build(leaf(5, 5), groups={"north": leaf(5, 0), "south": leaf(0, 5)}))
    with pytest.warns(SqlTreeWarning, match="lose their own trees: 'south'"):
        found = tree.refit(pd.DataFrame({"region": ["north", None, None], "y": ["b", "a", "a"]}))
    found.save(con, "m")
    assert sqltree.load(con, "m").predict(pd.DataFrame({"region": ["north", "south"]})).tolist() == ["b", "a"]


@pytest.mark.filterwarnings("error")
def test_an_edited_model_is_fresh_again(con):
    rows = pd.DataFrame({"x": [1.0, 2.0, 3.0, 4.0], "y": list("aabb")})
    sqltree.train(rows, "y", prune="none").save(con, "m")
    con.execute("UPDATE sqltree_nodes SET threshold = 1, threshold_exact = '1' WHERE node_id = 0").fetchall()
    with pytest.warns(SqlTreeWarning, match="refit"):
        edited = sqltree.load(con, "m")
    edited.refit(rows).save(con, "m", replace=True)
    assert sqltree.load(con, "m").nodes["weight"].tolist() == [4, 1, 3]
    assert con.execute("SELECT sqltree_predict_m({'x': 2.0})").fetchall() == [("b",)]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"y": None}, "no column 'y'"),
        ({"w": None}, "no column 'w'"),
        ({"y": ["a", "c"]}, "1 of the rows.*never saw, such as 'c'"),
        ({"y": [None, None]}, "missing in all 2 rows"),
        ({"w": [1, -1]}, "negative"),
        ({"w": [1, None]}, "'w' is missing in 1"),
    ],
)
def test_rows_that_cannot_be_counted_are_refused(columns, message):
    good = {"x": [0, 1], "y": ["a", "b"], "w": [1, 3]}
    tree = sqltree.train(pd.DataFrame(good), "y", weight="w", prune="none")
    with pytest.raises(SqlTreeError, match=message):
        tree.refit(pd.DataFrame({name: cells for name, cells in (good | columns).items() if cells}))
