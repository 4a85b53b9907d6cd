"""Reason codes, against a ranking made row by row."""

from dataclasses import replace
from itertools import pairwise

import pandas as pd
import pytest

import sqltree
from sqltree import SqlTreeError, Table, Tree
from sqltree.model import Column
from sqltree.model.rules import plain
from tests import models, walker
from tests.models import X, build, leaf, split

pytestmark = pytest.mark.filterwarnings("ignore:Unseen categories")
KINDS = [replace(model, positive=1) if model.classes else model for model in models.every_kind(seed=2)]
PLAN = Column("plan", "categorical", "VARCHAR")

# Of b: 0.2 at the root, 0.4 above x = 1, 0.8 for plan c, 1 above x = 5.
PLANS = split(1, [("a", "b"), ("c",)], leaf(26, 4), split(0, 5.0, leaf(4, 6), leaf(0, 10)))
LOANS = Tree(build(split(0, 1.0, leaf(50, 0), PLANS), [X, PLAN]))


def texts(frame):
    return [[cell for cell in row if not pd.isna(cell)] for row in frame.to_numpy()]


def raised(model, row):
    """The columns that raised the row's score, the most first."""

    def score(node):
        return node.probabilities[model.positive] if model.classes else node.value

    path = walker.path(model, row)
    moves = {model.by.name: score(path[0]) - score(model.trees[0].nodes[0])} if model.by else {}
    for node, child in pairwise(path):
        name = model.features[node.feature].name
        if not (model.is_fractional and walker.is_missing(row[name])):
            moves[name] = moves.get(name, 0) + score(child) - score(node)
    return sorted((name for name in moves if moves[name] > 1e-9), key=lambda name: -round(moves[name], 9))


def test_a_columns_steps_add_up_and_only_rises_count():
    rows = pd.DataFrame({"x": [9, 3, 3, 0], "plan": ["c", "c", "a", "c"]}, index=list("pqrs"))
    found = LOANS.reasons(rows)
    assert list(found) == ["reason_1", "reason_2", "reason_3"]
    assert list(found.index) == list("pqrs")
    assert texts(found) == [["x > 5.0", "plan = 'c'"], ["plan = 'c'"], ["x > 1.0"], []]
    assert texts(LOANS.with_decision(positive="a").reasons(rows, top=1)) == [
        [],
        [],
        ["plan in ('a', 'b')"],
        ["x <= 1.0"],
    ]


def test_words_are_true_of_a_missing_or_new_value():
    rows = pd.DataFrame({"x": [None, 3, 3], "plan": ["a", "new", None]})
    found = LOANS.with_decision(positive="a").reasons(rows)
    assert texts(found) == [["x is missing"], ["plan != 'c'"], ["plan is missing"]]


@pytest.mark.parametrize("kind", range(len(KINDS)))
def test_ranks_are_the_walkers_in_python_in_files_and_in_sql(con, kind):
    model = KINDS[kind]
    rows = models.random_rows(models.columns_of(model), kind, n=100)
    models.load(con, "t", models.columns_of(model), rows)
    tree = Tree(model)
    found = texts(tree.reasons(Table("t"), con=con))
    assert any(len(each) > 1 for each in found)
    for row, reasons in zip(rows, found, strict=True):
        for name, reason in zip(raised(model, row)[:3], reasons, strict=True):
            assert f" {plain(name)} " in f" {reason}"
            assert reason.endswith("is missing") == walker.is_missing(row[name])
    exported = con.execute(f"SELECT {tree.to_sql(output='reasons')} FROM t").df()
    assert texts(exported) == found
    tree.score_into(Table("t"), Table("scored"), reasons=2, prefix="m_", con=con)
    assert texts(con.execute("SELECT m_reason_1, m_reason_2 FROM scored").df()) == [
        each[:2] for each in found
    ]


@pytest.mark.parametrize("style", ["exact", "plain"])
def test_words_keep_the_models_names(con, style):
    sql = LOANS.to_sql(output="reasons", top=2, columns={"x": "amount"}, style=style)
    assert con.execute(f"SELECT {sql} FROM (SELECT 9 AS amount, 'c' AS plan)").fetchall() == [
        ("x > 5.0", "plan = 'c'")
    ]


def test_plain_sql_tests_the_threshold_that_it_names():
    tree = sqltree.train(pd.DataFrame({"x": [0.11, 0.52], "y": ["a", "b"]}), "y", prune="none")
    sql = tree.to_sql(output="reasons", top=1, style="plain")
    assert "x > 0.315 THEN 'x > 0.315'" in sql


def test_a_rank_that_no_row_has_is_still_text(con):
    con.execute("CREATE TABLE t AS SELECT 9 AS x, 'c' AS plan").fetchall()
    described = con.execute("DESCRIBE " + LOANS.to_sql(output="reasons", top=4, table="t")).fetchall()
    assert [column[:2] for column in described[2:]] == [(f"reason_{at}", "VARCHAR") for at in (1, 2, 3, 4)]


@pytest.mark.parametrize("bad", [0, -1, 2.5, "3", 101])
def test_a_bad_number_is_refused_by_name_and_nothing_is_written(tmp_path, bad):
    rows = pd.DataFrame({"x": [1.0], "plan": "a"})
    with pytest.raises(SqlTreeError, match="top must be a whole number"):
        LOANS.reasons(rows, top=bad)
    with pytest.raises(SqlTreeError, match="top must be a whole number"):
        LOANS.to_sql(output="reasons", top=bad)
    with pytest.raises(SqlTreeError, match="reasons must be a whole number"):
        LOANS.score_into(rows, tmp_path / "out.csv", reasons=bad)
    assert list(tmp_path.iterdir()) == []


def test_many_classes_need_a_positive_one_and_top_needs_reasons():
    with pytest.raises(SqlTreeError, match="positive="):
        Tree(build(leaf(1, 2, 3), classes="abc")).reasons(pd.DataFrame({"x": [1]}))
    with pytest.raises(SqlTreeError, match=r"`top`.*output='reasons'"):
        LOANS.to_sql(top=2)
