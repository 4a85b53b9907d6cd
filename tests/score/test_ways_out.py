"""Scoring data under other names, and answers in other kinds of table."""

import sys
import warnings
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import sqltree
from sqltree import SqlTreeError, SqlTreeWarning
from tests.cli.running import invoke, refusal, success

ROWS = pd.DataFrame(
    {"a": [1, 1, 1, 2, 2, 2] * 2, "b": [1, 2, 2, 1, 1, 2] * 2, "shop": list("sssssstttttt")},
    index=range(20, 32),
).assign(w=1.0, y=list("pqqrrrqppprr"))
NAMES = {"a": "b", "b": "a", "shop": "the store", "w": "mass", "y": "outcome"}
MOVED = ROWS.rename(columns=NAMES)


@pytest.fixture(scope="module")
def tree():
    return sqltree.train(ROWS, "y", by="shop", weight="w", prune="none")


@pytest.mark.parametrize("method", ["predict", "predict_proba", "apply", "explain", "drift"])
def test_columns_gives_the_answers_of_the_models_own_names(tree, method):
    with warnings.catch_warnings(action="error"):
        assert getattr(tree, method)(MOVED, columns=NAMES).equals(getattr(tree, method)(ROWS))


def test_columns_in_evaluation_output_report_and_sql(tree, tmp_path):
    expected = tree.predict(ROWS).tolist()
    assert tree.evaluate(MOVED, columns=NAMES).to_dict() == tree.evaluate(ROWS).to_dict()
    tree.score_into(MOVED, tmp_path / "out.parquet", columns=NAMES)
    written = pd.read_parquet(tmp_path / "out.parquet")
    assert written.to_dict("list") == MOVED.assign(prediction=expected).to_dict("list")
    tree.report(tmp_path / "moved.html", MOVED, columns=NAMES)
    tree.report(tmp_path / "own.html", ROWS)
    assert (tmp_path / "moved.html").read_text("utf-8") == (tmp_path / "own.html").read_text("utf-8")
    with duckdb.connect() as con:
        con.register("t", MOVED)
        assert con.sql(tree.to_sql(table="t", columns=NAMES)).df()["prediction"].tolist() == expected


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"shops": "x"}, "Did you mean 'shop'"),
        ({"the store": "shop"}, r"columns=\{'shop': 'the store'\}"),
        (NAMES | {"shop": "store"}, "no column 'store'"),
        (NAMES | {"y": "outcom"}, "no column 'outcom'"),
        (["a"], "must map"),
    ],
)
def test_a_wrong_mapping_is_refused(tree, columns, message):
    with pytest.raises(SqlTreeError, match=message):
        tree.drift(MOVED, columns=columns)


def test_one_column_cannot_stand_for_two(tree):
    for use in (tree.to_sql, lambda columns: tree.predict(ROWS, columns=columns)):
        with pytest.raises(SqlTreeError, match="'b' stand for two"):
            use(columns={"a": "b"})


def test_columns_on_the_command_line(tree, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    tree.save("models.duckdb", "m")
    MOVED.to_csv("a.csv", index=False)
    names = ("--columns", "a=b,b=a", "--columns", "shop=the store,y=outcome,w=mass")
    lines = success(invoke(capfd, "predict", "m", "a.csv", *names)).splitlines()
    assert [line[-1] for line in lines[1:]] == tree.predict(ROWS).tolist()
    assert '"the store"' in success(invoke(capfd, "sql", "m", *names))
    for command in (
        ("evaluate", "m", "a.csv"),
        ("drift", "m", "a.csv"),
        ("report", "m", "-o", "r.html", "--data", "a.csv"),
    ):
        success(invoke(capfd, *command, *names))
    assert "age=age_years" in refusal(invoke(capfd, "sql", "m", "--columns", "a"))


@pytest.mark.parametrize(
    ("backend", "series", "table"),
    [("polars", pl.Series, pl.DataFrame), ("arrow", pa.ChunkedArray, pa.Table)],
)
def test_answers_as_polars_or_arrow(tree, backend, series, table):
    for method in (tree.predict, tree.apply, tree.explain):
        answers = method(pl.from_pandas(ROWS), backend=backend)
        assert isinstance(answers, series)
        assert answers.to_numpy().tolist() == method(ROWS).tolist()
    for method in (tree.predict_proba, tree.drift):
        answers = method(ROWS, backend=backend)
        assert isinstance(answers, table)
        expected = method(ROWS).reset_index(drop=True)
        pd.testing.assert_frame_equal(answers.to_pandas().convert_dtypes(), expected.convert_dtypes())
    assert len(tree.predict(ROWS[:0], backend=backend)) == 0


def test_classes_keep_their_type_and_name_their_columns_as_text():
    tree = sqltree.train(ROWS[["a", "b"]], "b", prune="none")
    assert tree.predict(ROWS, backend="polars").dtype == pl.Int64
    assert tree.predict_proba(ROWS, backend="polars").columns == ["1", "2"]
    assert set(tree.reasons(ROWS, backend="polars").dtypes) == {pl.String}


def test_a_backend_that_is_not_there(tree, monkeypatch):
    with pytest.raises(SqlTreeError, match="Did you mean 'polars'"):
        tree.predict(ROWS, backend="polar")
    monkeypatch.setitem(sys.modules, "polars", None)
    with pytest.raises(SqlTreeError, match="needs polars"):
        tree.predict(ROWS, backend="polars")


def test_no_output_is_an_error(tree, capfd):
    with pytest.raises(SqlTreeError, match=r"output must be a path.*None"):
        tree.score_into(ROWS, None)
    assert capfd.readouterr().out == ""


def test_a_category_that_training_saw_elsewhere_is_not_unseen(tmp_path):
    rows = pd.DataFrame({"x": [1] * 4 + [2] * 6, "c": list("ppqqpqpqrr"), "y": list("aabbcccccc")})
    sqltree.train(rows, "y", prune="none").save(Path(tmp_path, "m.duckdb"), "m")
    tree = sqltree.load(Path(tmp_path, "m.duckdb"), "m")
    assert "'r'" not in str(tree)
    with warnings.catch_warnings(action="error"):
        tree.predict(pd.DataFrame({"x": [1], "c": ["r"]}))
    with pytest.warns(SqlTreeWarning, match=r"1 row of 'c' \(such as 's'\)"):
        tree.predict(pd.DataFrame({"x": [1, 1], "c": ["r", "s"]}))
