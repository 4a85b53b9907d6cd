"""The form, size and options of exported SQL. tests/conformance runs it in each engine."""

import math
from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sqltree
from sqltree import SqlTreeError, Tree
from sqltree.model import Column
from sqltree.score import DIALECTS, to_sql
from sqltree.sql.dialects import Tuning
from tests import models, walker
from tests.models import build, leaf, split

STUMP = Tree(build(split(0, 0.5, leaf(3, 1), leaf(0, 2))))


def test_nested_cases_are_indented():
    root = split(0, 1.5, split(0, 0.5, leaf(0, 1), leaf(2, 0)), split(0, 2.5, leaf(0, 1), leaf(4, 0)))
    tree = Tree(build(root, [Column("x", "numeric", "INTEGER")]))
    assert tree.to_sql(table="shop.orders").splitlines() == [
        "SELECT *,",
        "CASE",
        '  WHEN "x" <= 1.5e0 THEN',
        "    CASE",
        """      WHEN "x" <= 0.5e0 THEN 'b'""",
        "      ELSE 'a'",
        "    END",
        """  WHEN "x" <= 2.5e0 THEN 'b'""",
        "  ELSE 'a'",
        'END AS "prediction"',
        'FROM "shop"."orders"',
    ]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_one_leaf_is_a_constant(dialect):
    assert Tree(build(leaf(1, 2), fractional=True)).to_sql(dialect) in ("'b'", "N'b'", "_utf8mb4'b'")


@pytest.mark.parametrize("n_classes", [0, 2, 3, 6])
def test_a_blend_grows_linearly(n_classes):
    def size(depth):
        tree = Tree(models.chain(depth, fractional=True, n_classes=n_classes))
        return len(tree.to_sql().split())

    assert size(400) < 4 * 2 * size(100)


def test_without_blending_a_fractional_tree_is_a_plain_case():
    tree = Tree(models.chain(5, fractional=True))
    assert tree.to_sql(blend=False) == Tree(models.chain(5)).to_sql() != tree.to_sql()


def test_cases_that_may_nest_no_deeper_are_flattened(con):
    """SQL Server's form past ten levels, run here at two."""
    model = models.random_model(5, n_nodes=400)
    nested = Tree(model).to_sql(output="node")
    flat = to_sql(model, output="node", tuning=Tuning(max_cases=2))
    rows = models.random_rows(model.features)
    models.load(con, "t", model.features, rows)
    assert flat.count("CASE") < nested.count("CASE")
    assert con.execute(f"SELECT {flat} FROM t").fetchall() == [(walker.apply(model, row),) for row in rows]


@pytest.mark.parametrize(
    ("sql_type", "classes", "labels"),
    [("BIGINT", ("1", "2"), [2, "2"]), ("BOOLEAN", ("false", "true"), [True, "true", "True"])],
)
def test_a_class_is_named_by_its_value_or_its_text(sql_type, classes, labels):
    tree = Tree(replace(STUMP._model, target=Column("y", "categorical", sql_type), classes=classes))
    expected = STUMP.to_sql(output="probability", label="b")
    assert {tree.to_sql(output="probability", label=label) for label in labels} == {expected}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dialect": "postgress"}, "postgres'"),
        ({"output": "probabilty"}, "probability'"),
        ({"output": "probability"}, "needs the class"),
        ({"output": "probability", "label": "c"}, "class 'c'"),
        ({"label": "a"}, "has no use"),
    ],
)
def test_wrong_options_are_refused(options, message):
    with pytest.raises(SqlTreeError, match=message):
        STUMP.to_sql(**options)


@pytest.mark.parametrize("threshold", [0.5, 2.0, 5.0])
@pytest.mark.parametrize("missing", [0, 1, None])
def test_nan_that_a_parquet_files_statistics_leave_out(con, tmp_path, threshold, missing):
    values, path = [1.0, math.nan, 3.0], tmp_path / "nan.parquet"
    pq.write_table(pa.table({"x": values}), path)
    model = build(split(0, threshold, leaf(2, 1), leaf(0, 2), missing=missing), fractional=missing is None)
    tree, rows = Tree(model), [{"x": x} for x in values]
    answers = f"{tree.to_sql(output='node')}, {tree.to_sql(output='probability', label='a')}"
    found = con.execute(f"SELECT {answers} FROM '{path}'").fetchall()
    expected = [[walker.apply(model, row), walker.predict_proba(model, row)[0]] for row in rows]
    assert walker.agree([list(row) for row in found], expected)
    selected = [con.execute(f"FROM '{path}' WHERE {where}").fetchall() for where in tree.rules["where_sql"]]
    assert sum(map(len, selected)) == (2 if model.is_fractional else 3)


@pytest.mark.filterwarnings("error:Unseen")
@pytest.mark.parametrize("words", [("Yes", "No"), ("True", "False"), ("t", "f")])
def test_a_csv_file_whose_words_duckdb_reads_as_booleans(con, tmp_path, words):
    path = tmp_path / "calls.csv"
    path.write_text("plan,y\n" + "{},a\n{},b\n".format(*words))
    tree = sqltree.train(path, "y", prune="none")
    tree.save(con, "calls")
    con.execute(f"CREATE TABLE t AS FROM '{path}'").fetchall()
    found = con.execute(f"SELECT plan, {tree.to_sql()}, sqltree_predict_calls(t) FROM t").fetchall()
    assert found == [(True, "a", "a"), (False, "b", "b")]
    assert tree.predict(sqltree.Table("t"), con=con).tolist() == ["a", "b"]


def test_true_is_a_category_of_its_own_beside_others():
    column = Column("x", "categorical", "VARCHAR")
    root = split(0, [("Yes",), ("No", "true")], leaf(1, 0), leaf(0, 2))
    assert "IN ('Yes', 'yes', 'YES') THEN" in Tree(build(root, [column])).to_sql()
