"""Contributions of trees and ensembles, and the explanations and reasons that an ensemble draws from them."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from sqltree import score
from sqltree.data import Table
from sqltree.errors import SqlTreeError
from sqltree.model import Column
from sqltree.model.decision import decided
from tests import ensembles, models, walker
from tests.ensembles import boosted, forest
from tests.models import X, build, leaf, split
from tests.score.test_ensembles import each_kind, either_way, loaded  # noqa: F401

pytestmark = pytest.mark.filterwarnings("ignore:Unseen categories")

T = Table("t")
FEATURES = [replace(X, name=name) for name in ("income", "debt", "age", "tenure", "unused")]
STUMPS = [
    split(at, 0.5, leaf(1, -step), leaf(1, step), missing=1) for at, step in enumerate((0.5, 2.0, 0.5, 0.25))
]
ROWS = pd.DataFrame({"income": [1, 0, 1], "debt": [0, 0, None], "age": [1, 0, 1], "tenure": [1, 0, 1]})
MODEL = decided(boosted(STUMPS, [-1.0], features=FEATURES), positive="b")


@each_kind
@pytest.mark.usefixtures("either_way")
def test_an_ensembles_are_the_oracles(con, engine, model):
    rows, first = loaded(con, model, 40), 0 if model.classes else None
    found = score.contributions(engine, model, T, model.classes[0] if model.classes else None)
    assert list(found) == [*(each.name for each in model.features), "base"]
    expected = [ensembles.contributions(model, row, first) for row in rows]
    assert ensembles.agree(found.to_numpy().tolist(), [[*parts, base] for base, *parts in expected])


@pytest.mark.parametrize("model", [ensembles.random_forest(1), ensembles.random_boosted(1, n_classes=3)])
def test_without_a_positive_class_they_are_those_of_the_predicted_one(con, engine, model):
    rows = loaded(con, model, 40)
    labels = [model.classes.index(ensembles.predict(model, row)) for row in rows]
    assert len(set(labels)) > 1
    expected = [ensembles.contributions(model, *each) for each in zip(rows, labels, strict=True)]
    found = score.contributions(engine, model, T).to_numpy().tolist()
    assert ensembles.agree(found, [[*parts, base] for base, *parts in expected])
    headings = [text.partition(": base")[0] for text in score.explain(engine, model, T)]
    assert [each.partition("y = ")[2] for each in headings] == [model.classes[at] for at in labels]


@pytest.mark.parametrize("model", models.every_kind(n_nodes=12))
def test_a_trees_sum_to_its_answer_and_its_sql_gives_the_same(con, engine, model):
    columns = models.columns_of(model)
    rows = models.random_rows(columns, n=40)
    models.load(con, "t", columns, rows)
    found = score.contributions(engine, model, T)
    expected = [walker.predict(model, row) for row in rows]
    if model.classes:
        about = [model.classes.index(each) if model.positive is None else model.positive for each in expected]
        expected = [walker.predict_proba(model, row)[at] for row, at in zip(rows, about, strict=True)]
    assert found.sum(axis=1).tolist() == pytest.approx(expected, abs=1e-9)
    label = model.classes[0] if model.classes else None
    exported = con.sql(f"SELECT {score.to_sql(model, output='contributions', label=label)} FROM t").df()
    assert np.allclose(exported, score.contributions(engine, model, T, label), rtol=0, atol=1e-9)


def test_each_step_is_credited_to_the_feature_that_was_tested(engine):
    root = split(0, 0.5, leaf(2, 10), split(1, 0.5, leaf(1, 20), leaf(1, 40)))
    model = build(root, FEATURES[:3], classes=())
    found = score.contributions(engine, model, pd.DataFrame({"income": [0, 1], "debt": [1, 1]}, index=[7, 3]))
    assert found.to_dict("index") == {
        7: {"income": -10, "debt": 0, "age": 0, "base": 20},
        3: {"income": 10, "debt": 10, "age": 0, "base": 20},
    }


def test_a_feature_named_base_keeps_its_column(engine):
    model = boosted(STUMPS[:1], [3.0], "identity", [Column("base", "numeric", "DOUBLE")])
    found = score.contributions(engine, model, pd.DataFrame({"base": [1.0]}))
    assert found.to_dict("records") == [{"base": 0.5, "sqltree_base": 3}]
    with pytest.raises(SqlTreeError, match="`label` names a class"):
        score.contributions(engine, model, ROWS, "b")


@pytest.mark.usefixtures("either_way")
def test_explain_names_the_largest_and_reasons_those_that_raised_the_score(engine):
    assert score.explain(engine, MODEL, ROWS).tolist() == [
        "log odds of y = b: base -1.000, debt -2.000, income +0.500, age +0.500",
        "log odds of y = b: base -1.000, debt -2.000, income -0.500, age -0.500",
        "log odds of y = b: base -1.000, debt (missing) +2.000, income +0.500, age +0.500",
    ]
    assert score.top_reasons(engine, MODEL, ROWS, 5).fillna("").to_numpy().tolist() == [
        ["income = 1", "age = 1", "tenure = 1", "", ""],
        [""] * 5,
        ["debt is missing", "income = 1", "age = 1", "tenure = 1", ""],
    ]


@pytest.mark.parametrize("model", [forest([leaf(1, 3)]), build(leaf(1, 3))])
def test_a_model_without_a_split_is_all_base(engine, model):
    data = pd.DataFrame({"x": [1.0]})
    assert score.contributions(engine, model, data).to_dict("records") == [{"x": 0, "base": 0.25}]
    assert score.explain(engine, model, data)[0] in ("all rows", "probability of y = a: base 0.250")
    assert score.top_reasons(engine, model, data, 2).isna().all(axis=None)


@pytest.mark.usefixtures("either_way")
def test_score_into_writes_them_all(engine, tmp_path):
    path = tmp_path / "out.parquet"
    score.score_into(
        engine, MODEL, ROWS, path, probabilities=True, explain=True, reasons=1, contributions=True
    )
    found = pd.read_parquet(path)
    assert list(found)[4:9] == ["prediction", "probability_a", "probability_b", "reason", "reason_1"]
    assert found["reason"].tolist() == score.explain(engine, MODEL, ROWS).tolist()
    assert found["reason_1"].fillna("").tolist() == ["income = 1", "", "debt is missing"]
    assert found.iloc[:, 9:].equals(score.contributions(engine, MODEL, ROWS).add_prefix("contribution_"))
    assert np.allclose(1 / (1 + np.exp(-found.iloc[:, 9:].sum(axis=1))), found["probability_b"])
