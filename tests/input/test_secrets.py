"""No literal of a query, and no password, is stored or printed."""

import traceback
from pathlib import Path

import pytest

import sqltree
from sqltree import Query, SqlTreeError
from sqltree.secrets import without_literals, without_password

SECRET = "hunter2"
ROWS = "SELECT i % 5 AS x, i % 3 = 0 AS y FROM range(60) t(i) WHERE i <> length({})"


@pytest.mark.filterwarnings("ignore::sqltree.SqlTreeWarning")
@pytest.mark.parametrize(
    "literal",
    [
        "'hunter2'",
        "'it''s hunter2'",
        "$$hunter2$$",
        "$a$'hunter2$a$",
        r"E'\'hunter2'",
        "'a' /* hunter2 */",
        "'a' -- hunter2\n",
    ],
)
def test_a_model_its_report_and_the_trace_hold_no_literal(literal):
    statements = []
    tree = sqltree.train(Query(ROWS.format(literal)), "y", prune="none", trace=statements.append)
    tree.save("models.duckdb", "m")
    tree.report("m.html")
    [source] = sqltree.models("models.duckdb")["source"]
    assert source.startswith("the query SELECT i % ? AS x")
    assert SECRET not in source + "".join(statements) + Path("m.html").read_text()


def test_a_relations_literals_are_not_traced(con):
    statements = []
    sqltree.train(
        con.sql(ROWS.format("'hunter2'")), "y", prune="pre", validation=0.3, trace=statements.append
    )
    assert SECRET not in "".join(statements)


@pytest.mark.parametrize(
    ("data", "con"),
    [
        (Query("FROM read_csv('no/such/hunter2.csv')"), None),
        (Query("SELECT CAST('hunter2' AS INTEGER) AS y, 1 AS x"), None),
        (Query("SELECT 1 AS y 'hunter2' 2"), None),
        (Query("SELECT 1 AS x, 1 AS y WHERE 'hunter2' = ''"), None),
        ("ftp://me:hunter2@files.invalid/a.csv", None),
        ("ftp://files.invalid/a.csv?token=hunter2", None),
        (Query("FROM t"), "mysql://me:hunter2@db.invalid/shop"),
        (Query("FROM t"), "host=db.invalid password=hunter2"),
    ],
)
def test_an_error_and_its_traceback_hold_none(data, con):
    with pytest.raises(SqlTreeError) as caught:
        sqltree.train(data, "y", con=con)
    assert SECRET not in "".join(traceback.format_exception(caught.value))


def test_what_is_left_of_a_query():
    sql = """SELECT x1, 2.5e3, "s3://k:p@b" FROM t -- note\nWHERE a = 'b' AND pin=1234"""
    assert without_literals(sql) == "SELECT x1, ?, ? FROM t WHERE a = ? AND pin=?"


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("postgresql://me:p@ss/word@db:5432/shop?sslmode=require", "postgresql://db:5432/shop"),
        ("postgresql://db/shop?password=a@b", "postgresql://..."),
        ("sc://gateway:15002/;token=abc", "sc://gateway:15002/"),
        ("s3a://lake/year=2024/part-?.parquet", "s3a://lake/year=2024/part-?.parquet"),
        ("me@home/models.duckdb", "me@home/models.duckdb"),
    ],
)
def test_what_is_left_of_an_address(address, shown):
    assert without_password(address) == shown
