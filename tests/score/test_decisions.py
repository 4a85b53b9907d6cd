"""`positive`, `threshold` and `costs` decide the prediction, and in the same way everywhere."""

import sqlite3

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import sqltree
from sqltree import SqlTreeError, Tree
from sqltree.sklearn import TreeClassifier
from tests import models, walker

pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqlTreeWarning")

GROUPS = pd.DataFrame(
    {"group": ["a"] * 100 + ["b"] * 100, "y": ["yes"] * 2 + ["no"] * 98 + ["yes"] * 10 + ["no"] * 90}
)
ROWS = pd.DataFrame({"group": ["a", "b"]})


@pytest.fixture(scope="module")
def tree():
    return sqltree.train(GROUPS, "y", prune="none").with_decision()


@pytest.mark.parametrize("options", [{"threshold": 0.08}, {"costs": {("yes", "no"): 12}}])
def test_every_way_of_scoring_follows_the_decision(con, tree, options):
    trained = sqltree.train(GROUPS, "y", prune="none", **options)
    trained.save(con, "m")
    con.register("t", ROWS)
    for each in (trained, tree.with_decision(**options), sqltree.load(con, "m")):
        assert each.options == trained.options
        assert each.predict(ROWS).tolist() == ["no", "yes"]
        assert each.rules[["prediction", "positive_rate"]].to_numpy().tolist() == [["yes", 0.1], ["no", 0.02]]
        assert each.evaluate(GROUPS).confusion.to_numpy().tolist() == [[98, 90], [2, 10]]
        with sqlite3.connect(":memory:") as lite:
            ROWS.to_sql("t", lite)
            assert lite.execute(f"SELECT {each.to_sql('sqlite')} FROM t").fetchall() == [("no",), ("yes",)]
    macros = con.execute("SELECT sqltree_predict_m(t), sqltree_probability_m(t) FROM t").fetchall()
    assert macros == [("no", 0.02), ("yes", 0.1)]
    assert tree.predict(ROWS).tolist() == trained.with_decision().predict(ROWS).tolist() == ["no", "no"]


@pytest.mark.parametrize(("threshold", "flagged"), [(0, 2), (0.02, 2), (0.1, 1), (0.1 + 1e-10, 0), (1, 0)])
def test_a_probability_at_the_threshold_is_positive(tree, threshold, flagged):
    assert (tree.with_decision(threshold=threshold).predict(ROWS) == "yes").sum() == flagged


def test_a_huge_cost_does_not_drown_a_small_one():
    pure = sqltree.train(pd.DataFrame({"x": [0, 1], "y": ["a", "b"]}), "y", prune="none")
    assert pure.with_decision(costs={("a", "b"): 1e12}).predict(pd.DataFrame({"x": [0, 1]})).tolist() == [
        "a",
        "b",
    ]


@pytest.mark.parametrize("n_classes", [2, 3, 5])
@pytest.mark.parametrize("kind", ["threshold", "costs"])
def test_blended_rows_are_decided_on_their_blended_probabilities(con, n_classes, kind):
    model = models.random_model(n_classes, n_nodes=25, n_classes=n_classes, fractional=True)
    rows = models.random_rows(models.columns_of(model), n=120)
    models.load(con, "t", models.columns_of(model), rows)
    classes, chances = np.array(model.classes), np.array([walker.predict_proba(model, row) for row in rows])
    if kind == "threshold":
        least = chances[:, 0].mean()
        tree = Tree(model).with_decision(threshold=least, positive=classes[0])
        expected = np.where(chances[:, 0] >= least, 0, 1 + chances[:, 1:].round(10).argmax(axis=1))
    else:
        matrix = np.random.default_rng(0).uniform(1, 1.6, (n_classes, n_classes)) - 1.2 * np.eye(n_classes)
        tree = Tree(model).with_decision(
            costs={(classes[a], classes[p]): c for (a, p), c in np.ndenumerate(matrix)}
        )
        expected = (chances @ matrix).argmin(axis=1)
    assert (expected != chances.argmax(axis=1)).any()
    tree.save(con, "m")
    assert sqltree.load(con, "m")._model == tree._model
    assert tree.predict(sqltree.Table("t"), con=con).tolist() == classes[expected].tolist()
    exported = con.execute(f"SELECT {tree.to_sql()}, sqltree_predict_m(t) FROM t").fetchall()
    assert exported == [(label, label) for label in classes[expected]]


@pytest.mark.parametrize(
    ("labels", "options", "positive"),
    [
        (["no", "no", "churn"], {}, "churn"),
        ([0, 1, 1], {}, 0),
        ([0, 1, 1], {"class_weight": "balanced"}, 0),
        ([0, 1, 1], {"class_weight": {0: 9}}, 0),
        ([0, 1, 1], {"weight": "w"}, 1),
        ([0, 1, 1], {"positive": "1"}, 1),
        ([0.0, 1.0, 1.0], {"positive": "1"}, 1.0),
        ([False, True], {"positive": "FALSE"}, False),
        ([False, True], {}, True),
        ([False, True], {"positive": False}, False),
        (["a", "b", "c"], {}, None),
        (["a", "b", "c"], {"positive": "b"}, "b"),
    ],
)
def test_the_positive_class(con, labels, options, positive):
    data = pd.DataFrame({"x": range(len(labels)), "y": labels, "w": [5, 1, 1][: len(labels)]})
    sqltree.train(data, "y", prune="none", **options).save(con, "m")
    loaded = sqltree.load(con, "m")
    assert repr(loaded.positive) == repr(loaded.options["positive"]) == repr(positive)
    macros = con.execute("FROM duckdb_functions() WHERE function_name = 'sqltree_probability_m'").fetchall()
    assert len(macros) == (positive is not None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        *(({"threshold": value}, "from 0 to 1") for value in (-0.1, 8, float("nan"), "0.5", True)),
        ({"positive": "yse"}, "no positive class 'yse'. Did you mean 'yes'"),
        ({"threshold": 0.5, "costs": {("yes", "no"): 2}}, "only one of them"),
        ({"costs": {("yes", "maybe"): 2}}, "no class 'maybe'"),
        ({"costs": {"yes": 2}}, r"\(actual, predicted\)"),
        ({"costs": [[0, 1], [5, 0]]}, r"\(actual, predicted\)"),
        ({"costs": {("yes", "no"): float("inf")}}, "finite number"),
    ],
)
def test_mistakes_are_named(tree, options, message):
    with pytest.raises(SqlTreeError, match=message):
        sqltree.train(GROUPS, "y", **options)
    with pytest.raises(SqlTreeError, match=message):
        tree.with_decision(**options)


def test_a_threshold_needs_a_positive_class():
    data = pd.DataFrame({"x": [1, 2, 3], "y": [1, 2, 3]})
    with pytest.raises(SqlTreeError, match="Name it with `positive`"):
        sqltree.train(data, "y", threshold=0.2)
    with pytest.raises(SqlTreeError, match="the task is regression"):
        sqltree.train(data, "y", threshold=0.2, task="regression")


def test_a_stored_threshold_that_the_predictions_do_not_follow_is_damage(con, tree):
    tree.save(con, "m")
    con.execute("UPDATE sqltree_models SET threshold = 0.05").fetchall()
    with pytest.raises(SqlTreeError, match=r"node 0 predicts 'no'.*threshold"):
        sqltree.load(con, "m")


@pytest.mark.parametrize(
    "options", [{"threshold": 0.08}, {"costs": {("yes", "no"): 12}}, {"threshold": 0.95, "positive": "no"}]
)
def test_the_estimator_follows_the_decision(options):
    estimator = clone(TreeClassifier(prune="none", **options)).fit(GROUPS[["group"]], GROUPS["y"])
    assert estimator.predict(ROWS).tolist() == ["no", "yes"]


@pytest.mark.parametrize("options", [{}, {"algorithm": "c45"}, {"class_weight": "balanced", "by": "g"}])
def test_rows_and_real_rates_are_counted_beside_weights(options):
    random = np.random.default_rng(0)
    data = pd.DataFrame(random.integers(0, 4, (300, 4)), columns=list("abwg")).assign(
        w=lambda f: f["w"] + 0.5, g=lambda f: f["g"] % 2
    )
    data["y"] = random.random(300) < (data["a"] * data["b"]) / 10
    tree = sqltree.train(data, "y", weight="w", positive=True, **options)
    rules = tree.rules.set_index(["tree_id", "node_id"])
    assert len(rules) > 2
    for key, rows in data.groupby([data["g"] + 1 if "by" in options else data["g"] * 0, tree.apply(data)]):
        expected = [len(rows), np.average(rows["y"], weights=rows["w"])]
        assert rules.loc[key, ["n_rows", "positive_rate"]].tolist() == pytest.approx(expected)
