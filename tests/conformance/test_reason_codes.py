"""Exported reason codes against sqltree's own."""

import duckdb
import pandas as pd
import pytest
import sqlglot

from sqltree import Table, Tree
from sqltree.score.compile.conditions import Conditions
from sqltree.score.explain import reason_codes
from sqltree.sql.dialects import dialect_named
from tests import models

pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqlTreeWarning")
SHAPES = [{}, {"fractional": True, "multiway": True}, {"fractional": True, "grouped": True, "n_nodes": 16}]


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_reasons(runner, shape):
    features = tuple(column for column in models.FEATURES if runner.holds(column))
    model = models.random_model(3, n_classes=2, features=features, **shape)
    columns = models.columns_of(model)
    rows = runner.load(columns, models.random_rows(columns, n=80))
    with duckdb.connect() as con:
        models.load(con, "t", columns, rows)
        own = Tree(model).reasons(Table("t"), top=9, con=con).iloc[:, [0, 1, 2, 8]]
    exported = list(
        reason_codes.expressions(model, Conditions(model, dialect_named(runner.dialect)), 9).values()
    )
    found = runner.select([*exported[:3], exported[8]])
    assert own["reason_2"].notna().any()
    assert [list(row) for row in found] == [
        [None if pd.isna(cell) else cell for cell in row] for row in own.to_numpy()
    ]


@pytest.mark.parametrize("dialect", ["tsql", "snowflake"])
def test_reasons_parse_where_no_engine_runs_them(dialect):
    model = models.random_model(1, n_nodes=60, n_classes=2, fractional=True)
    parsed = sqlglot.parse_one(Tree(model).to_sql(dialect, "reasons", table="t"), read=dialect)
    assert [each.alias.lower() for each in parsed.expressions[1:]] == ["reason_1", "reason_2", "reason_3"]
