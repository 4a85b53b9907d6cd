"""Columns whose type in the engine is not quite the one that the model was trained on."""

from dataclasses import replace
from datetime import UTC, date, datetime

import duckdb
import numpy as np
import pandas as pd
import pytest

import sqltree
from sqltree.errors import SqlTreeError
from sqltree.model import Column
from sqltree.score import DIALECTS, to_sql
from tests.conformance.conftest import only_in
from tests.conformance.engines import ZONED, check
from tests.models import X, build, leaf, split
from tests.score.training import trained

each_style = pytest.mark.parametrize("style", ["exact", "plain"])


def answers(runner, tree, **options):
    return [answer for (answer,) in runner.select([tree.to_sql(runner.dialect, **options)])]


@only_in("postgres", "mysql", "mariadb")
@each_style
@pytest.mark.parametrize("trained_on", ["the source", "the table"])
def test_padded_text(runner, style, trained_on):
    grades = ["a", "bb", "cccc", "d", None] * 8
    labels = ["y", "n", "y", "n", "n"] * 8
    runner.load([Column("x", "categorical", "char(4)")], [{"x": grade} for grade in grades])
    if trained_on == "the table":
        grades = [grade for (grade,) in runner.select(["x"])]
    rows = [{"x": x, "y": y} for x, y in zip(grades, labels, strict=True)]
    for algorithm in ("cart", "c45"):
        tree = trained({"x": "VARCHAR", "y": "VARCHAR"}, rows, algorithm=algorithm, prune="none")
        found = answers(runner, tree, style=style, blend=False)
        assert [y for x, y in zip(grades, found, strict=True) if x] == ["y", "n", "y", "n"] * 8


@only_in("postgres")
def test_padding_counts_in_a_column_that_does_not_pad(runner):
    column = Column("x", "categorical", "VARCHAR")
    model = build(split(0, [("a ",), ("bb",)], leaf(1, 0), leaf(0, 2)), [column])
    rows = runner.load([column], [{"x": x} for x in ("a ", "a", "a  ", "", None)])
    assert check(runner, model, rows, outputs=("prediction",)) == [["a"], ["b"], ["b"], ["b"], ["b"]]


@only_in("postgres", "mysql", "mariadb")
def test_a_threshold_at_a_training_value_that_the_table_holds_in_32_bits(runner):
    """These engines' clients read such a column's 0.1 as 0.1, though it is a little more."""
    values, labels = [0.1, 0.3, 0.7, 0.9] * 10, list("abcd") * 10
    rows = [{"x": x, "y": y} for x, y in zip(values, labels, strict=True)]
    tree = trained({"x": "DOUBLE", "y": "VARCHAR"}, rows, algorithm="c45")
    runner.load([replace(X, sql_type="FLOAT")], [{"x": x} for x in values])
    assert answers(runner, tree) == answers(runner, tree, blend=False) == labels
    runner.load([X], [{"x": 0.1}, {"x": float(np.float32(0.1))}])
    assert answers(runner, tree) == ["a", "b"]


@each_style
def test_a_threshold_at_a_float_is_short_and_exact(runner, style):
    column, cuts = replace(X, sql_type="FLOAT"), [float(np.float32(each)) for each in (0.1, 0.7)]
    model = build(split(0, cuts[0], leaf(1, 0), split(0, cuts[1], leaf(0, 1), leaf(1, 0))), [column])
    is_short = "0.100000" not in to_sql(model, runner.dialect, style=style)
    assert is_short == (runner.dialect not in ("sqlite", "bigquery"))  # They have no FLOAT.
    singles = [*cuts, *(float(np.nextafter(np.float32(cut), np.float32(1))) for cut in cuts)]
    for held_as, values in ((column, singles), (X, [*singles, 0.1, 0.7])):
        rows = runner.load([held_as], [{"x": x} for x in values])
        check(runner, model, rows, outputs=("node",), style=style)


@only_in("bigquery")
@pytest.mark.parametrize("trained_as", ["TIMESTAMP", ZONED])
@pytest.mark.parametrize(
    ("style", "held_as"), [("exact", "TIMESTAMP"), ("exact", ZONED), ("plain", "TIMESTAMP")]
)
def test_a_time_with_or_without_a_zone(runner, trained_as, style, held_as):
    noon = datetime(2024, 3, 1, 12, tzinfo=UTC)
    column = Column("x", "timestamp", trained_as)
    model = build(split(0, int(noon.timestamp()) * 10**6, leaf(2, 0), leaf(0, 1)), [column])
    moments = [noon.replace(microsecond=tick, tzinfo=UTC if held_as == ZONED else None) for tick in (0, 1)]
    rows = runner.load([replace(column, sql_type=held_as)], [{"x": x} for x in (*moments, None)])
    assert check(runner, model, rows, outputs=("prediction",), style=style) == [["a"], ["b"], ["a"]]


@only_in("bigquery", "postgres", "duckdb")
def test_a_column_that_is_named_as_its_table(runner):
    column = replace(X, name="t")
    runner.load([column], [{"t": 0.0}, {"t": 1.0}])
    sql = to_sql(build(split(0, 0.5, leaf(1, 0), leaf(0, 1)), [column]), runner.dialect, table="t")
    assert sorted(runner.query(sql)) == [(0, 0.0, "a"), (1, 1.0, "b")]


@only_in("postgres")
@each_style
def test_names_that_were_created_without_quotes(runner, style):
    runner.load([replace(X, name="age")], [{"age": 0.0}, {"age": 1.0}])
    tree = sqltree.Tree(build(split(0, 0.5, leaf(1, 0), leaf(0, 1)), [replace(X, name="Age")]))
    assert answers(runner, tree, style=style, case_sensitive=False) == ["a", "b"]
    with pytest.raises(Exception, match='"Age" does not exist'):
        answers(runner, tree, style=style)


ENDLESS = Column("x", "categorical", "DATE")
ENDS = [("infinity",), ("-infinity", "0044-03-15 (BC)", "2020-01-02"), ("2021-05-06",)]


@each_style
def test_an_infinite_date_as_a_category(runner, style):
    model = build(split(0, ENDS, leaf(1, 0), leaf(0, 1), leaf(1, 1), missing=2), [ENDLESS])
    days = {date(2020, 1, 2): 2, date(2021, 5, 6): 3, date(2000, 1, 1): 0, None: 3}
    if runner.dialect in ("duckdb", "postgres", "sqlite"):
        days |= {"infinity": 1, "-infinity": 2}
    runner.load([ENDLESS], [{"x": day} for day in days])
    assert runner.select([to_sql(model, runner.dialect, "node", style=style)]) == [
        [node] for node in days.values()
    ]


@pytest.mark.parametrize(
    "dialect", [each for each in DIALECTS if each not in ("duckdb", "postgres", "sqlite")]
)
@pytest.mark.parametrize("sql_type", ["DATE", "TIMESTAMP", ZONED])
def test_an_infinite_date_where_there_is_none(dialect, sql_type):
    column = replace(ENDLESS, sql_type=sql_type)
    stump = split(0, [("infinity",), ("-infinity",)], leaf(1, 0), leaf(0, 2))
    assert "infinity" not in to_sql(build(stump, [column]), dialect)
    model = build(split(0, 0.5, leaf(1, 0), leaf(0, 1)), target=column, classes=("-infinity", "infinity"))
    with pytest.raises(SqlTreeError, match=r"'x' has the value -infinity, which .* cannot hold"):
        to_sql(model, dialect)


DAYS = pd.DataFrame({"x": [date(2024, 3, day) for day in (1, 2, 3)], "y": list("abc")})
MOMENTS = [datetime(2024, 3, day, *clock) for day in (1, 2) for clock in ((0, 0), (23, 59, 59, 999_999))]


@pytest.mark.filterwarnings("ignore::sqltree.SqlTreeWarning")
@pytest.mark.parametrize("sql_type", ["DATE", "TIMESTAMP", ZONED])
def test_a_model_of_dates_takes_the_day_of_a_timestamp(runner, sql_type):
    if sql_type == ZONED and runner.dialect == "mysql":
        pytest.skip("MySQL cannot tell a TIMESTAMP from a DATETIME")
    typed = {"DATE": datetime.date, ZONED: lambda each: each.replace(tzinfo=UTC)}
    values = list(map(typed.get(sql_type, lambda each: each), MOMENTS))
    runner.load([Column("x", "timestamp", sql_type)], [{"x": each} for each in values])
    for options in ({}, {"categorical": ["x"]}, {"date_parts": {"x": ["day"]}, "exclude": ["x"]}):
        tree = sqltree.train(DAYS, "y", prune="none", **options)
        assert answers(runner, tree) == tree.predict(pd.DataFrame({"x": values})).tolist() == list("aabb")


@pytest.mark.filterwarnings("ignore::sqltree.SqlTreeWarning")
@pytest.mark.parametrize("days", [DAYS, DAYS.astype(str)], ids=["typed", "text"])
def test_the_macro_takes_the_day_in_utc(days):
    with duckdb.connect() as con:
        con.execute("SET TimeZone = 'Asia/Kolkata'")
        sqltree.train(days, "y", prune="none").save(con, "m")
        values = ["TIMESTAMPTZ '2024-03-01 23:00:00+00'", "TIMESTAMP '2024-03-02 23:00:00'", "NULL"]
        found = [con.execute(f"SELECT sqltree_predict_m({{x: {each}}})").fetchone()[0] for each in values]
    assert found[:2] == ["a", "b"]
    assert found[2] is not None
