"""sqltree's own scoring against the walker."""

import pytest

from sqltree import score
from sqltree.data import Table
from sqltree.model.rules import rules
from sqltree.score.compile.conditions import where_sql
from tests import models, walker

pytestmark = pytest.mark.filterwarnings("ignore:Unseen categories")
KINDS = models.every_kind()


@pytest.fixture(params=range(len(KINDS)))
def case(request, con):
    model = KINDS[request.param]
    rows = models.random_rows(models.columns_of(model), request.param)
    models.load(con, "t", models.columns_of(model), rows)
    return model, rows


def test_predict_apply_and_probabilities(engine, case):
    model, rows = case
    assert score.apply(engine, model, Table("t")).tolist() == [walker.apply(model, row) for row in rows]
    assert walker.agree(
        score.predict(engine, model, Table("t")).tolist(), [walker.predict(model, row) for row in rows]
    )
    if model.classes:
        frame = score.predict_proba(engine, model, Table("t"))
        assert list(frame) == list(model.classes)
        assert walker.agree(frame.to_numpy().tolist(), [walker.predict_proba(model, row) for row in rows])


def test_macro(con, case):
    model, rows = case
    con.execute(f"CREATE MACRO m(input_row) AS {score.macro_body(model, 'input_row')}").fetchall()
    answers = [answer for (answer,) in con.execute("SELECT m(t) FROM t").fetchall()]
    assert walker.agree(answers, [walker.predict(model, row) for row in rows])


def test_where_sql_selects_exactly_a_leafs_rows(con, case):
    model, rows = case
    expected = {}
    for position, row in enumerate(rows):
        *splits, end = walker.path(model, row)
        is_complete = not any(walker.is_missing(row[model.features[node.feature].name]) for node in splits)
        if is_complete or not model.is_fractional:
            expected.setdefault((walker.tree_of(model, row), end.id), []).append(position)
    leaves = {
        (tree_id, node.id): where_sql(model, rule)
        for tree_id, tree in enumerate(model.trees)
        for node, rule in zip(tree.nodes, rules(model, tree), strict=True)
        if node.is_leaf
    }
    lists = ", ".join(f"list(rowid ORDER BY rowid) FILTER ({where})" for where in leaves.values())
    (found,) = con.execute(f"SELECT {lists} FROM t").fetchall()
    assert list(found) == [expected.get(leaf) for leaf in leaves]
    assert any(found)
