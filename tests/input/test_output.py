"""Outputs appear whole or not at all, and never in place of an input."""

import gzip
import os
from pathlib import Path

import duckdb
import pandas as pd
import pytest

from sqltree import Query, SqlTreeError, Table
from sqltree.data import check_not_reserved, is_text_output, read_scoring
from sqltree.engines.connect import connect

FAILS_LATE = "SELECT CASE WHEN i < 300000 THEN i ELSE error('late') END AS x FROM range(300001) t(i)"


def copy(data, output, con=None, replace=False, spreadsheet_safe=True):
    with connect(con) as engine:
        scoring = read_scoring(engine, data, [])
        engine.check_output(output, replace, scoring.source)
        copies = scoring.copies(engine, as_text=is_text_output(output))
        select = f"SELECT {', '.join(f'{sql} AS {chr(34)}{name}{chr(34)}' for name, sql in copies.items())}"
        return engine.write(
            f"{select} FROM {scoring.relation}", output, replace=replace, spreadsheet_safe=spreadsheet_safe
        )


def test_csv_cells_come_out_as_they_went_in(write, capsys):
    text = 'zip,price,when,sign,note\n007,1.50,01/02/24,+,NA\n12,-2e3,,-,"a, ""b"""\n'
    path = write(text)
    assert copy(path, "out.csv") == copy(path, "out.csv.gz") == copy(path, "-") == 2
    assert Path("out.csv").read_text() == capsys.readouterr().out == text
    assert gzip.decompress(Path("out.csv.gz").read_bytes()).decode() == text
    copy(path, "OUT.TSV")
    assert Path("OUT.TSV").read_text().splitlines()[1] == "007\t1.50\t01/02/24\t+\tNA"


def test_csv_cells_get_their_types_in_typed_outputs(write, con):
    path = write("zip,price,when,empty\n007,1.5,01/02/24,\n12,,01/02/24,\n")
    for output, name in [
        ("out.parquet", "'out.parquet'"),
        ("out.jsonl", "'out.jsonl'"),
        (Table("out"), "out"),
    ]:
        copy(path, output, con)
        assert con.execute(f"FROM {name}").fetchall() == [
            ("007", 1.5, "01/02/24", None),
            ("12", None, "01/02/24", None),
        ]


def test_formulas_are_escaped_and_numbers_are_not():
    formulas = ["=1+1", "@SUM(A1)", "-2+3", "\t+cmd", "+A1", "＝1+1", "－A1", "\u00a0=A1", '=A("x,y")']
    harmless = ["+", "-", "-4.5", "+15550100", "-$1,200", "-5 kg", "-inf", "a=b"]
    frame = pd.DataFrame({"=name": formulas + harmless, "n": -1})
    copy(frame, "safe.csv")
    assert pd.read_csv("safe.csv").to_dict("list") == {
        "'=name": ["'" + cell for cell in formulas] + harmless,
        "n": [-1] * len(frame),
    }
    copy(frame, "plain.csv", spreadsheet_safe=False)
    copy(frame, "out.parquet")
    assert pd.read_csv("plain.csv").equals(frame)
    assert pd.read_parquet("out.parquet").equals(frame)


@pytest.mark.parametrize("name", ["out.csv", "out.tsv"])
def test_a_cell_or_name_is_quoted_where_a_spreadsheet_could_split_it(name):
    cells = ["a;=1+1", "a,b", "a\tb", 'a"b', "a\nb", "", None, "#a"]
    copy(pd.DataFrame({"x;y": cells, "tags": [["u", "v"]] * 8}), name)
    assert Path(name).read_text().startswith(('"x;y",tags\n"a;=1+1",', '"x;y"\ttags\n"a;=1+1"\t'))
    back = duckdb.sql(f"FROM read_csv('{name}', allow_quoted_nulls = false, comment = '')").fetchall()
    assert back == [(cell, "[u, v]") for cell in cells]


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_a_failure_leaves_the_old_file_and_nothing_else(write, name):
    write("old", name)
    with connect() as engine, pytest.raises(SqlTreeError, match="late"):
        engine.write(FAILS_LATE, name, replace=True, spreadsheet_safe=False)
    assert {path.name: path.read_text() for path in Path().iterdir()} == {name: "old"}


def test_a_failure_leaves_the_old_table_and_prints_nothing(con, capsys):
    con.execute("CREATE TABLE out AS SELECT 'old'")
    for output in (Table("out"), "-"):
        with connect(con) as engine, pytest.raises(SqlTreeError, match="late"):
            engine.write(FAILS_LATE, output, replace=True, spreadsheet_safe=False)
    assert (con.execute("FROM out").fetchall(), capsys.readouterr().out) == ([("old",)], "")


def test_replacing_must_be_asked_for_and_keeps_permissions(write, con):
    path = write("x\n1\n")
    Path(write("old", "out.csv")).chmod(0o600)
    con.execute("CREATE TABLE out AS SELECT 'old'")
    for output in ("out.csv", Table("OUT")):
        with pytest.raises(SqlTreeError, match=r"already exists.*replace"):
            copy(path, output, con)
        copy(path, output, con, replace=True)
    assert (Path("out.csv").read_text(), con.execute("FROM out").fetchall()) == ("x\n1\n", [(1,)])
    assert Path("out.csv").stat().st_mode & 0o777 == 0o600


def test_an_input_file_is_never_the_output(write, con):
    path = write("x\n1\n", "parts/a.csv")
    Path("link.csv").symlink_to(path)
    con.execute(f"CREATE VIEW parts AS FROM '{path}'")
    for data in (
        path,
        "parts",
        "parts/*.csv",
        Query("FROM 'parts/*.csv'"),
        Table("parts"),
        Query("FROM parts"),
    ):
        for output in (path, "parts/../parts/a.csv", "link.csv"):
            with pytest.raises(SqlTreeError, match="also an input"):
                copy(data, output, con, replace=True)


@pytest.mark.parametrize(
    "data",
    [
        Table("main.Sales"),
        Table("recent"),
        Query("SELECT x FROM memory.main.sales"),
        Query("SELECT s.x FROM range(1), sales s"),
        Query("FROM recent"),
    ],
)
def test_an_input_table_is_never_the_output(con, data):
    con.execute("CREATE TABLE sales AS SELECT 1 AS x; CREATE VIEW recent AS FROM sales")
    con.execute("CREATE SCHEMA scored; CREATE TABLE scored.sales AS SELECT 0")
    with pytest.raises(SqlTreeError, match="also an input"):
        copy(data, Table("sales"), con, replace=True)
    assert copy(data, Table("scored.sales"), con, replace=True) == 1


@pytest.mark.parametrize(
    ("output", "fault"),
    [
        ("nowhere/out.csv", "no folder"),
        (".", "is a folder"),
        ("out.xlsx", r"\.parquet, \.csv"),
        (Table("nowhere.out"), "no schema 'nowhere'"),
        (Table("sqltree_nodes"), "kept for models"),
        (5, "path or a sqltree.Table"),
    ],
)
def test_an_impossible_output_is_refused_before_any_work(con, output, fault):
    with connect(con) as engine, pytest.raises(SqlTreeError, match=fault):
        check_not_reserved(output)
        engine.check_output(output, replace=True)


def test_a_read_only_database_is_refused():
    duckdb.connect("shop.duckdb").close()
    with connect("shop.duckdb") as engine, pytest.raises(SqlTreeError, match="read-only"):
        engine.check_output(Table("out"), replace=False)


def test_a_read_only_folder_is_refused():
    Path("locked").mkdir(mode=0o500)
    if os.access("locked", os.W_OK):
        pytest.skip("this user can write anywhere")
    with connect() as engine, pytest.raises(SqlTreeError, match="read-only"):
        engine.check_output("locked/out.csv", replace=False)
