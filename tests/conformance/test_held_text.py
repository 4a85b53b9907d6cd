"""Exported SQL reads a table's text, intervals and stand-ins for missing as `predict` does."""

from datetime import date, timedelta

import duckdb
import pandas as pd
import pytest

import sqltree
from sqltree import Csv, SqlTreeError
from sqltree.model import Column
from tests.conformance.conftest import only_in

pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqlTreeWarning")

TEXT = Column("x", "categorical", "VARCHAR")
ABSENT = [" ", "", "NA", None, "#DIV/0!"]

EVERYWHERE = {
    "numbers": (["9", "10.5"], ["-1e3", " 9.7"], ["9.8", "1,200.5"]),
    "whole numbers": (["2", "3"], ["2.4"], ["2.6", "10"]),
    "thousands": (["950.5", "1,200.5"], ["1,000"], ["2,100"]),
    "decimal comma": (["950,5", "1.200,5"], ["2,100"], ["2.100"]),
    "dollars": (["$950", "$20,253"], ["-$5", "($20,000.50)", "1000"], ["$ 11,000.5", "$1,000,000"]),
    "percents": (["8.90%", "12.12%"], ["-20%", "10.5%"], ["10.6 %"]),
    "months of a term": (["1 month", "60 months"], ["30 Months"], ["31 MONTHS"]),
    "euros": (["950,50 €", "1.200,50\u00a0€"], ["€2,100"], ["2.100 €"]),
    "dates": (["2024-03-01", "2024-03-02"], ["2024-03-01T23:30:00-05:00"], ["2025-01-01 "]),
    "day first": (["25/01/2024", "30/07/2024"], ["8/3/2024"], ["03/08/2024", "2024-08-03"]),
    "month first": (["1-25-2024", "7-30-2024"], ["03-08-2024"], ["8-3-2024"]),
    "months": (["2027-02", "2027-04"], ["2026-12"], ["2027-10"]),
    "timestamps": (
        ["2024-03-01 10:00:00", "2024-03-01T12:00"],
        ["2024-03-01", "2024-03-01 11:00"],
        ["2024-03-01T11:00:00.5"],
    ),
    "instants": (
        ["2024-03-01T10:00:00Z", "2024-03-01T12:00:00Z"],
        ["2024-03-01 12:00:00+01:00"],
        ["2024-03-01T07:00:00-05:00"],
    ),
    "times": (["10:00", "12:00:00"], ["11:00"], ["11:00:01"]),
    "laps": (["34:45.1", "102:10.2"], ["1:08:27.65", "-200:00", "5:00"], ["68:27.66", "30:00:00"]),
}
IN_DUCKDB = {
    "accounts": (["(4.50)", "1 200"], ["2.25-"], ["1,000.5"]),
    "long numbers": (["9007199254740992", "9007199254740993"], ["1"], ["9007199254740994"]),
    "short years": (["25Mar55", "19Nov99"], ["1Jan60"], ["1Jan05"]),
    "zones": (["2027-02-16 10:00 +0100", "2027-02-16 12:00 +0100"], ["2027-02-16 12:00 +0200"], []),
    "half days": (["9:00 AM", "3:00 PM"], ["12:00am", "11:59"], ["12:01 PM"]),
    "durations": (["34:45", "0 days 01:42:10"], ["1:00:00"], ["1 days 00:00:00"]),
}
"""The texts that train the classes a and b; then more of a, and more of b."""


def case(name):
    """The tree, texts of every class, and those classes. Missing values have the class c."""
    (a, b), more_a, more_b = (EVERYWHERE | IN_DUCKDB)[name]
    tree = sqltree.train(pd.DataFrame({"x": [a, b, " "], "y": list("abc")}), "y", prune="none")
    texts = [a, *more_a, b, *more_b, *ABSENT]
    return tree, texts, ["a"] * (1 + len(more_a)) + ["b"] * (1 + len(more_b)) + ["c"] * len(ABSENT)


def answers(runner, tree, column, values, styles=("exact",)):
    runner.load([column], [{"x": each} for each in values])
    found = runner.select(tree.to_sql(runner.dialect, style=style) for style in styles)
    return [list(each) for each in zip(*found, strict=True)]


@pytest.mark.parametrize("name", EVERYWHERE)
def test_text_in_usual_forms(runner, name):
    tree, texts, classes = case(name)
    if (runner.dialect, name) == ("mysql", "instants"):
        with pytest.raises(SqlTreeError, match=r"'x' held dates.*MySQL cannot read"):
            tree.to_sql("mysql")
    elif runner.holds(tree._model.features[0]):
        assert answers(runner, tree, TEXT, texts) == [classes]
        assert answers(runner, tree, TEXT, [texts[0], " "], ["plain"]) == [["a", "c"]]


@pytest.mark.parametrize("name", EVERYWHERE | IN_DUCKDB)
def test_predict_sql_and_the_macro_agree_on_every_form(name):
    tree, texts, classes = case(name)
    frame = pd.DataFrame({"x": texts})
    assert tree.predict(frame).tolist() == classes
    with duckdb.connect() as con:
        tree.save(con, "m")
        con.register("t", frame)
        sql = sqltree.load(con, "m").to_sql()
        assert con.execute(f"SELECT {sql}, sqltree_predict_m(t) FROM t").fetchall() == [
            (c, c) for c in classes
        ]


@pytest.mark.parametrize("name", IN_DUCKDB)
def test_other_engines_refuse_the_rarer_forms_by_name(name):
    with pytest.raises(SqlTreeError, match=r"'x' held .*SQLite cannot read.*categorical"):
        case(name)[0].to_sql("sqlite")


@only_in("duckdb")
@pytest.mark.parametrize(
    ("name", "sql_type", "values"),
    [
        ("decimal comma", "DOUBLE", [2.125, 2100.0]),
        ("decimal comma", "VARCHAR", ["1.5", "1,200.5"]),
        ("day first", "DATE", [date(2024, 3, 8), date(2024, 8, 3)]),
        ("durations", "INTERVAL", [timedelta(hours=1), timedelta(days=40)]),
    ],
)
def test_duckdb_also_reads_the_proper_type_and_the_other_mark(runner, name, sql_type, values):
    runner.connection.execute(
        f"CREATE OR REPLACE TEMP TABLE u AS SELECT unnest(?::{sql_type}[]) AS x", [values]
    )
    assert runner.query(f"SELECT {case(name)[0].to_sql()} FROM u") == [("a",), ("b",)]


@only_in("duckdb", "postgres", "spark")
def test_intervals(runner):
    frame = pd.DataFrame({"x": [timedelta(hours=1), timedelta(days=2)], "y": ["a", "b"]})
    sql = sqltree.train(frame, "y", prune="none").to_sql(runner.dialect)
    rows = "SELECT INTERVAL '1470' MINUTE AS x UNION ALL SELECT INTERVAL '1471' MINUTE"
    assert runner.query(f"SELECT {sql} FROM ({rows}) AS u ORDER BY x") == [("a",), ("b",)]


@pytest.mark.parametrize(
    ("cells", "sql_type", "values"),
    [
        (["1", "5", "-999"], "BIGINT", [1, 5, -999]),
        (["1.5", "5", "-999"], "DOUBLE", [1.5, 5.0, -999.0]),
        (["1.5", "5", "-99.9"], "FLOAT", [1.5, 5.0, -99.9000015258789]),
        (["u", "None", "none"], "VARCHAR", ["u", "None", "none"]),
        (
            ["2024-01-01", "2024-02-01", "1900-01-01"],
            "DATE",
            [date(2024, 1, 1), date(2024, 2, 1), date(1900, 1, 1)],
        ),
    ],
)
def test_a_value_that_meant_missing_in_training(runner, tmp_path, cells, sql_type, values):
    pd.DataFrame({"x": cells, "y": list("abc")}).to_csv(tmp_path / "t.csv", index=False)
    tree = sqltree.train(
        Csv(tmp_path / "t.csv", null_values=["-999", "-99.9", "none", "1900-01-01"]), "y", prune="none"
    )
    assert tree.predict(pd.DataFrame({"x": values})).tolist() == list("abc")
    assert answers(runner, tree, Column("x", "categorical", sql_type), values) == [list("abc")]


@pytest.mark.parametrize(
    ("sql_type", "values"),
    [("BIGINT", [1234, 2, 1]), ("DOUBLE", [1234.0, 2.0, 1.0]), ("VARCHAR", ["1234", "2.0", "true"])],
)
def test_a_category_as_another_tool_spelt_it(runner, sql_type, values):
    frame = pd.DataFrame({"x": ["01234", "2", "TRUE", "z", "z"], "y": list("abcdd")})
    tree = sqltree.train(frame, "y", prune="none")
    assert tree.predict(pd.DataFrame({"x": values})).tolist() == list("abc")
    assert answers(runner, tree, Column("x", "categorical", sql_type), values) == [list("abc")]


def test_the_macro_of_a_large_tree_matches_other_spellings_too():
    frame = pd.DataFrame({"x": [f"{code:05}" for code in range(700)], "y": list("ab") * 350})
    tree = sqltree.train(frame, "y", features=["x"], algorithm="id3")
    with duckdb.connect() as con:
        tree.save(con, "m")
        found = con.execute("SELECT sqltree_predict_m(t) FROM range(4) t(x)").fetchall()
    assert [label for (label,) in found] == list("abab")


def test_a_word_for_true_in_another_case(runner):
    frame = pd.DataFrame({"x": ["Yes", "yEs", "No", "no", None], "y": list("aabbc")})
    tree = sqltree.train(frame, "y", prune="none")
    assert answers(runner, tree, TEXT, ["Yes", "yEs", "YES", "no", "NO"]) == [list("aaabb")]
    assert answers(runner, tree, TEXT, ["Yes", "yEs", "no"], ["plain"]) == [list("aab")]
