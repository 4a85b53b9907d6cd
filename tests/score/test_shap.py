"""TreeSHAP against brute force, and the reasons that rank it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import sqltree
from sqltree import Ensemble, SqlTreeError, Table, Tree, score
from tests import ensembles, models
from tests.ensembles import boosted
from tests.models import X, build, leaf, split
from tests.shapley import shapley_values

pytestmark = pytest.mark.filterwarnings("ignore:Unseen categories")

FEATURES = [models.FEATURES[at] for at in (0, 2, 6, 11, 13)]
KINDS = [*models.every_kind(features=FEATURES, n_nodes=25), *ensembles.every_kind(features=FEATURES)]
ABC = [replace(X, name=name) for name in "abc"]


@pytest.mark.parametrize("model", KINDS, ids=range(len(KINDS)))
def test_the_values_are_shapleys_in_python_and_in_sql(con, engine, model):
    rows = models.random_rows(models.columns_of(model), n=25)
    rows += rows[:3]
    models.load(con, "t", models.columns_of(model), rows)
    label, position = (model.classes[0], 0) if model.classes else (None, None)
    expected = [shapley_values(model, row, position) for row in rows]
    assert np.allclose(
        score.contributions(engine, model, Table("t"), label, "shap"), expected, rtol=0, atol=1e-10
    )
    sql = score.to_sql(model, output="contributions", label=label, method="shap")
    assert np.allclose(con.sql(f"SELECT {sql} FROM t").df(), expected, rtol=0, atol=1e-10)


@pytest.mark.parametrize("model", [each for each in KINDS if len(each.classes) > 2][::3])
def test_without_a_positive_class_each_row_is_explained_for_its_own(con, engine, model):
    rows = models.random_rows(models.columns_of(model), n=15)
    models.load(con, "t", models.columns_of(model), rows)
    labels = [model.classes.index(each) for each in score.predict(engine, model, Table("t"))]
    expected = [shapley_values(model, row, label) for row, label in zip(rows, labels, strict=True)]
    assert len(set(labels)) > 1
    assert np.allclose(score.contributions(engine, model, Table("t"), method="shap"), expected)


def test_long_paths_add_up_to_the_score_and_longer_ones_are_refused():
    def chain(count):
        root = leaf(1, 1e9)
        for at in range(count):
            root = split(at, 0.5, leaf(1, 1e9 + at), root)
        return Tree(build(root, [replace(X, name=f"x{at}") for at in range(count)], classes=()))

    rows = pd.DataFrame(np.random.default_rng(0).random((20, 65)) + 0.45).add_prefix("x")
    found = chain(30).contributions(rows, method="shap")
    assert found.sum(axis=1).tolist() == pytest.approx(chain(30).predict(rows).tolist(), abs=1e-5)
    with pytest.raises(SqlTreeError, match="method='shap' takes paths of up to 64"):
        chain(65).contributions(rows, method="shap")
    with pytest.raises(SqlTreeError, match=r"SQL for method='shap' would hold.*score_into"):
        chain(30).to_sql(output="contributions", method="shap")


def test_rows_keep_their_order_and_may_be_none():
    tree = Tree(build(split(0, 0.5, leaf(1, 0), leaf(1, 2)), classes=()))
    rows = pd.DataFrame({"x": np.random.default_rng(0).integers(0, 2, 300_000) * 1.0})
    assert np.array_equal(tree.contributions(rows, method="shap")["x"].round(9), 2 * rows["x"] - 1)
    assert tree.contributions(rows[:0], method="shap").shape == (0, 2)
    assert Tree(build(leaf(1, 3))).contributions(rows[:1], method="shap").to_numpy().tolist() == [[0, 0.25]]


AND = Ensemble(
    boosted(
        [
            split(0, 0.5, leaf(2, 0), split(1, 0.5, leaf(1, 0), leaf(1, 4))),
            split(2, 0.5, leaf(1, 0), leaf(1, 3.5)),
        ],
        link="identity",
        features=ABC,
    )
)
ROW = pd.DataFrame({"a": [1.0], "b": [2.25], "c": [1e6]})


def test_the_method_decides_the_order_of_the_reasons():
    """The path credits a with 1 and b with 2, where SHAP gives both 1.5. c gets 1.75 from either."""
    assert AND.reasons(ROW).iloc[0].tolist() == ["b = 2.25", "c = 1000000", "a = 1"]
    assert AND.reasons(ROW, method="shap").iloc[0].tolist() == ["c = 1000000", "a = 1", "b = 2.25"]


def test_features_that_share_a_code_are_added_up(con, tmp_path):
    options = {"method": "shap", "codes": {"a": "R1", "b": "R1"}}
    expected = ["R1", "c = 1000000", None]
    assert AND.reasons(ROW, **options).replace({np.nan: None}).iloc[0].tolist() == expected
    con.register("t", ROW)
    found = con.sql(AND.to_sql(output=["prediction", "reasons"], table="t", **options))
    assert found.columns[3:] == ["prediction", "reason_1", "reason_2", "reason_3"]
    assert list(found.fetchall()[0][3:]) == [7.5, *expected]
    AND.score_into(ROW, tmp_path / "out.parquet", reasons=1, contributions=True, **options)
    written = pd.read_parquet(tmp_path / "out.parquet").iloc[0]
    assert (written["reason_1"], written["contribution_a"]) == ("R1", pytest.approx(1.5))
    assert AND.tree(0).reasons(ROW, 1, codes={"b": 7}).iloc[0].tolist() == ["7"]


@pytest.mark.parametrize(
    ("ask", "words"),
    [
        (lambda: AND.contributions(ROW, method="shapley"), "Did you mean 'shap'"),
        (lambda: AND.reasons(ROW, codes={"d": "R1"}), "no feature 'd'"),
        (lambda: AND.reasons(ROW, codes=["R1"]), "codes must map"),
        (lambda: AND.to_sql(method="shap"), "`method` is for output='reasons' or 'contributions'"),
        (lambda: AND.to_sql(output=["prediction", "why"]), "no output 'why'"),
    ],
)
def test_refusals(ask, words):
    with pytest.raises(SqlTreeError, match=words):
        ask()


def test_a_trained_model_weighs_branches_by_their_rows():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.normal(size=(400, 3)), columns=list("abc"))
    rows["y"] = rows["a"] * rows["b"] + rows["c"] > 0
    model = sqltree.train_boosted(rows, "y", n_trees=5, subsample=1.0, early_stopping=False)
    found = model.contributions(rows, method="shap")
    assert found.sum(axis=1).tolist() == pytest.approx(model.contributions(rows).sum(axis=1).tolist())
    assert found["base"][0] == pytest.approx(found.sum(axis=1).mean())
