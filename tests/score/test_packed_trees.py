"""Large trees are packed into lists. Here every tree counts as large, and is held to the walker."""

from dataclasses import replace
from decimal import Decimal

import pandas as pd
import pytest

from sqltree import Table, Tree, score
from sqltree.engines.connect import connect
from sqltree.model import Column, decision
from sqltree.sql.dialects import Tuning
from tests import models, walker
from tests.models import build, leaf, split

pytestmark = pytest.mark.filterwarnings("ignore:Unseen categories")
KINDS = models.every_kind(seed=5, n_nodes=60)


@pytest.fixture
def always(tune):
    tune(inlined_terms=0)


def by_macro(con, model, probability=None, table="t", compared=16):
    tuning = Tuning(max_macro_nodes=0, max_macro_terms=0, max_compared_categories=compared)
    con.execute(
        f"CREATE OR REPLACE MACRO m(r) AS {score.macro_body(model, 'r', probability, tuning)}"
    ).fetchall()
    return [answer for (answer,) in con.execute(f"SELECT m({table}) FROM {table}").fetchall()]


def loaded(con, model, seed=0):
    rows = models.random_rows(models.columns_of(model), seed, n=120)
    models.load(con, "t", models.columns_of(model), rows)
    return rows


@pytest.mark.parametrize("kind", range(len(KINDS)))
def test_predictions_and_macros(con, always, kind):
    model = KINDS[kind]
    rows = loaded(con, model, kind)
    expected = [walker.predict(model, row) for row in rows]
    assert walker.agree(Tree(model).predict(Table("t"), con=con).tolist(), expected)
    assert walker.agree(by_macro(con, model, compared=16 if kind % 2 else 2), expected)
    if model.classes:
        chances = [walker.predict_proba(model, row) for row in rows]
        assert walker.agree(Tree(model).predict_proba(Table("t"), con=con).to_numpy().tolist(), chances)
        assert walker.agree(by_macro(con, model, 1), [each[1] for each in chances])


@pytest.mark.parametrize(
    "asked", [{"positive": "it's", "threshold": 0.2}, {"costs": {("a", "是"): 6, ("c3", "a"): 3}}], ids=str
)
def test_the_decision_is_followed(con, always, asked):
    plain = models.random_model(7, n_classes=5, fractional=True)
    model = decision.decided(plain, **asked)
    rows = loaded(con, model)
    expected = [model.classes[decision.decide(model, walker.predict_proba(model, row))] for row in rows]
    assert expected != [walker.predict(plain, row) for row in rows]
    assert Tree(model).predict(Table("t"), con=con).tolist() == by_macro(con, model) == expected


def test_a_tree_of_one_leaf(con, always):
    con.execute("CREATE TABLE t AS SELECT 1 AS x").fetchall()
    model = build(leaf(1, 2), fractional=True)
    assert Tree(model).predict(Table("t"), con=con).tolist() == by_macro(con, model) == ["b"]


def test_the_macro_takes_other_types_and_any_alias(con, always):
    whole, answer = Column("n", "numeric", "BIGINT"), Column("ok", "categorical", "VARCHAR")
    inner = split(1, [("No",), ("Yes",)], leaf(0, 3), leaf(1, 0))
    model = build(split(0, Decimal(7), inner, leaf(0, 4)), [whole, answer], fractional=True)
    con.execute(
        "CREATE TABLE node AS FROM (VALUES (7, TRUE), (7, FALSE), (7.00000000000000000001, TRUE)) v (n, ok)"
    ).fetchall()
    assert by_macro(con, model, table="node") == ["a", "b", "b"]


def test_a_chain_too_deep_to_write_out_has_a_macro(con):
    tree = Tree(models.chain(1500, fractional=True))
    rows = pd.DataFrame({"x": [0, 1499, 1500, None]})
    con.register("t", rows)
    expected = [walker.predict(tree._model, row) for row in rows.to_dict("records")]
    assert tree.predict(rows).tolist() == by_macro(con, tree._model) == expected


def test_statements_and_macros_hold_the_tree_once(con):
    model = models.random_model(1, n_nodes=300, n_classes=40, fractional=True)
    once = score.to_sql(replace(model, options={**model.options, "missing": "learn"})).count("WHEN")
    loaded(con, model)
    statements = []
    with connect(con, trace=statements.append) as engine:
        score.predict(engine, model, Table("t"))
    assert max(each.count("WHEN") for each in statements) < 3 * once
    assert score.macro_body(model, "r").count("WHEN") < once
