"""Snowflake, SQL Server and BigQuery itself, which no test runs: SQL is parsed, and its spelling pinned."""

import math
from dataclasses import replace
from decimal import Decimal

import pytest
import sqlglot
from sqlglot import exp

from sqltree.errors import SqlTreeError
from sqltree.model import Column
from sqltree.score import to_sql
from sqltree.score.run.scorer import tested_columns as columns_needed
from sqltree.sql.dialects.servers import count_terms
from sqltree.sql.render import identifier
from tests import models
from tests.conformance.engines import ZONED
from tests.models import X, build, leaf, split

each_dialect = pytest.mark.parametrize("dialect", ["bigquery", "snowflake", "tsql"])
TEXT = Column("x", "categorical", "VARCHAR")
UUID = "6f9619ff-8b86-d011-b42d-00c04fc964ff"


def balanced(low, high):
    if high - low == 1:
        return leaf(low % 2, 1 - low % 2)
    middle = (low + high) // 2
    return split(0, middle - 0.5, balanced(low, middle), balanced(middle, high))


def columns_in(select):
    return {each.name for each in select.find_all(exp.Column) if not each.name.startswith("sqltree_")}


@each_dialect
def test_random_trees_parse_and_name_their_columns(dialect):
    many_classes = models.random_model(7, n_nodes=15, n_classes=5, fractional=True)
    for model in [*models.every_kind(n_nodes=15), many_classes]:
        needed = {column.name for column in columns_needed(model)}
        for output in ("prediction", "node"):
            sql = to_sql(model, dialect, output, table="shop.orders", case_sensitive=True)
            select = sqlglot.parse_one(sql, dialect)
            named = columns_in(select)
            # A blend leaves out a split below which nothing differs, alike in each dialect.
            in_duckdb = to_sql(model, "duckdb", output)
            assert named == {name for name in needed if identifier(name) in in_duckdb} != set()
            if output == "node" or not model.is_fractional:
                assert named == needed
            assert [(table.db, table.name) for table in select.find_all(exp.Table)] == [("shop", "orders")]


@each_dialect
def test_text_is_read_back_as_it_was_written(dialect):
    names = ["a]b", "a`b", 'a"b', "it's", "好瓜"]
    for name in names:
        stump = build(split(0, 0.5, leaf(1, 0), leaf(0, 1)), [replace(X, name=name)])
        assert sqlglot.parse_one(to_sql(stump, dialect), dialect).find(exp.Column).name == name
    model = replace(models.chain(len(models.HOSTILE) - 1, n_classes=12), classes=models.HOSTILE)
    case = sqlglot.parse_one(to_sql(model, dialect), dialect)
    answers = [arm.args["true"] for arm in case.find_all(exp.If)]
    answers += [each.args["default"] for each in case.find_all(exp.Case)]
    assert {answer.name for answer in answers if not isinstance(answer, exp.Case)} == set(models.HOSTILE)


@pytest.mark.parametrize(
    ("dialect", "column", "test", "expected"),
    [
        ("bigquery", X, 0.1, "`x` <= 0.1e0"),
        ("bigquery", TEXT, [("it's",), ("b",)], r"CAST(CAST(`x` AS STRING) AS BYTES) = b'it\'s'"),
        ("bigquery", Column("x", "numeric", "DECIMAL(6,2)"), Decimal("0.105"), "`x` <= NUMERIC '0.105'"),
        ("snowflake", X, 0.1, """"X" <= '0.1'::FLOAT"""),
        ("snowflake", TEXT, [("a\\b",), ("b",)], r"""COLLATE("X"::VARCHAR, '') = 'a\\b'"""),
        ("snowflake", Column("x", "timestamp", ZONED), 0, "'1970-01-01 00:00:00 +00:00'::TIMESTAMP_TZ"),
        ("tsql", X, 0.1, "[x] <= 0.1e0"),
        ("tsql", X, -5e-324, "[x] <= -2.2250738585072014e-308"),
        ("tsql", TEXT, [("a ",), ("b",)], "+ N'|') COLLATE Latin1_General_100_BIN2 = N'a |'"),
        ("tsql", TEXT, [("a\\\nb",), ("b",)], "= N'a\\' + N'\nb|'"),
        ("tsql", Column("x", "categorical", "BOOLEAN"), [("true",), ("false",)], "[x] = CAST(1 AS BIT)"),
        ("tsql", TEXT, [(UUID,), (UUID.replace("f", "e"),)], "(LOWER(CAST([x] AS NVARCHAR(MAX))) + N'|')"),
        ("tsql", TEXT, [(UUID.upper(),), (UUID,)], "WHEN (CAST([x] AS NVARCHAR(MAX)) + N'|')"),
        ("tsql", Column("x", "date", "DATE"), 1, "CAST([x] AS DATE) <= CAST('1970-01-02' AS DATE)"),
    ],
)
def test_spellings(dialect, column, test, expected):
    assert expected in to_sql(build(split(0, test, leaf(1, 0), leaf(0, 2)), [column]), dialect)


@pytest.mark.parametrize(
    ("dialect", "expected"), [("bigquery", "(`x` <> `x`)"), ("snowflake", """("X"::FLOAT = 'NaN'::FLOAT)""")]
)
def test_nan_counts_as_missing(dialect, expected):
    assert expected in to_sql(build(split(0, None, leaf(1, 0), leaf(0, 1))), dialect)


def test_sql_server_gets_at_most_ten_levels_of_case():
    def levels(dialect):
        depth, deepest = 0, 0
        for word in to_sql(build(balanced(0, 4096)), dialect).split():
            depth += (word == "CASE") - (word == "END")
            deepest = max(deepest, depth)
        return deepest

    assert (levels("tsql"), levels("postgres")) == (10, 12)


@pytest.mark.parametrize(("dialect", "limit"), [("tsql", "65,535"), ("bigquery", "1,024,000")])
def test_a_tree_past_a_documented_limit_is_refused(dialect, limit):
    categories = [f"a category of thirty letters {at}" for at in range(140_000)]
    root = split(0, [tuple(categories[::2]), tuple(categories[1::2])], leaf(1, 0), leaf(0, 1))
    with pytest.raises(SqlTreeError, match=f"the limit is {limit}.*max_leaves"):
        to_sql(build(root, [TEXT]), dialect)


def test_sql_server_has_no_infinity():
    model = replace(models.chain(1), target=replace(X, kind="categorical"), classes=("1.0", str(math.inf)))
    with pytest.raises(SqlTreeError, match="Infinity, which SQL Server cannot hold"):
        to_sql(model, "tsql")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, ['"AGE"', '"ORDER"', '"Net pay"', 'AS "PREDICTION"', 'FROM "SHOP"."orders"']),
        (
            {"case_sensitive": True},
            ['"age"', '"order"', '"Net pay"', 'AS "prediction"', 'FROM "shop"."orders"'],
        ),
        ({"style": "plain"}, [" age ", '"ORDER"', '"Net pay"', "AS prediction", 'FROM shop."orders"']),
        ({"style": "plain", "case_sensitive": True}, ['"age"', '"order"', 'FROM "shop"."orders"']),
    ],
)
def test_snowflake_finds_names_that_were_created_without_quotes(options, expected):
    features = [replace(X, name=name) for name in ("age", "order", "Net pay")]
    root = split(0, 0.5, *(split(at, 0.5, leaf(1, 0), leaf(0, 1)) for at in (1, 2)))
    sql = to_sql(build(root, features), "snowflake", table='shop."orders"', **options)
    assert [each for each in expected if each not in sql] == []


@pytest.mark.parametrize(
    ("label", "name"),
    [("1.5", "probability_1_5"), ("a/b (c)", "probability_a_b _c_"), ("<=50K", "probability_<=50K")],
)
def test_bigquery_gets_a_column_name_that_it_allows(label, name):
    model = build(split(0, 0.5, leaf(1, 0), leaf(0, 1)), classes=(label, "other"))
    assert f"END AS `{name}`\n" in to_sql(model, "bigquery", "probability", label=label, table="t")


@each_dialect
def test_plain_sql_parses(dialect):
    for model in models.every_kind(n_nodes=15):
        sql = to_sql(model, dialect, "node", table="t", style="plain", blend=False, case_sensitive=True)
        named = {column.name for column in sqlglot.parse_one(sql, dialect).find_all(exp.Column)}
        assert named == {column.name for column in columns_needed(model)}


def test_sql_server_s_limit_counts_names_and_constants_but_no_comments():
    sql = "WHEN [a]] 1'] > -1.5e-07 COLLATE L1_100_BIN2 THEN N'it''s -- [2]'  -- 14 rows\nELSE 3 -- 5"
    assert count_terms(sql) == 4
