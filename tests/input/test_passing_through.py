"""Columns that only pass through `score_into` come out as they went in."""

import json
from datetime import date
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest

import sqltree
from sqltree import Csv, Table

pytestmark = pytest.mark.filterwarnings("ignore:.*(likely a leak|would run as a formula)")

AS_WRITTEN = {
    "gene": ["12E3", "1"],
    "phone": ["+15550100", "15550101"],
    "version": ["1.10", "1.1"],
    "both": ["2", "2.0"],
    "zip": ["007", "12"],
    "long": ["1" * 25, "1"],
    "precise": ["0.12345678901234567891", "1"],
    "country": ["NA", "ZA"],
    "gaps": ["-7", "NA"],
    "absent": ["NA", "?"],
    "padded": ["1 ", "2"],
    "accent": ["u\u0308", "x"],
    "grouped": ["1 200", "3"],
    "local": ["31/01/2024", "1/2/2024"],
    "zoned": ["2024-03-01T23:30:00-05:00", "2024-03-01T23:30:00Z"],
    "clock": ["9:05", "10:00"],
    "month": ["2027-02", "2027-03"],
}
TYPED = {
    "n": (["-7", ""], [-7, None]),
    "size": (["39.1", "42"], [39.1, 42]),
    "ok": (["true", ""], [True, None]),
    "day": (["2024-01-31", "2024-02-01"], [date(2024, 1, 31), date(2024, 2, 1)]),
}


@pytest.fixture
def tree():
    return sqltree.train(pd.DataFrame({"x": [1.0, 2000.0], "y": ["a", "b"]}), "y", prune="none")


@pytest.mark.parametrize("output", ["out.parquet", "out.jsonl", Table("out"), "out.csv"])
def test_a_column_gets_a_type_only_where_that_loses_nothing(tree, con, output):
    written = AS_WRITTEN | {name: cells for name, (cells, _) in TYPED.items()} | {"x": ["1", "2000"]}
    pd.DataFrame(written).to_csv("data.csv", index=False)
    tree.score_into("data.csv", output, con=con)
    expected = AS_WRITTEN | {name: values for name, (_, values) in TYPED.items()} | {"x": [1, 2000]}
    if output == "out.csv":
        found, expected = pd.read_csv(output, dtype=str, keep_default_na=False).to_dict("records"), written
    elif output == "out.jsonl":
        found = [json.loads(line) for line in Path(output).read_text("utf-8").splitlines()]
        expected["day"] = written["day"]
    else:
        found = (
            con.sql(f"FROM {'out' if output == Table('out') else repr(output)}").to_arrow_table().to_pylist()
        )
    assert {name: [row[name] for row in found] for name in expected} == expected


def test_a_column_that_the_tree_tests_has_the_value_that_it_read(tree, write):
    tree.score_into(Csv(write("x;z;k\n1.200,5;1.234;-999\n3;5;1\n"), null_values=["-999"]), "out.parquet")
    assert pd.read_parquet("out.parquet").to_dict("records")[:1] == [
        {"x": 1200.5, "z": "1.234", "k": -999, "prediction": "b"}
    ]


def test_text_of_a_table_stays_text(tree):
    tree.score_into(pd.DataFrame({"x": ["1.50", " "], "z": ["1", "2"]}), "out.parquet")
    assert pd.read_parquet("out.parquet")[["x", "z"]].to_dict("list") == {"x": ["1.50", " "], "z": ["1", "2"]}


def test_every_row_gives_a_row(tree, write):
    assert tree.score_into(write("x,z\n1,1\n,\n2000,1\n,\n"), "out.csv") == 3
    assert Path("out.csv").read_text().splitlines()[1:] == ["1,1,a", ",,a", "2000,1,b"]


def test_na_is_null_only_where_training_had_numbers(write):
    tree = sqltree.train(write("x,z,y\n1,5,a\n2,5,b\n"), "y", prune="none")
    tree.score_into(write("x,Z,seat\nNA,NA,NA\n2,5,5\n", "new.csv"), "out.jsonl")
    assert [list(json.loads(line).values())[:3] for line in Path("out.jsonl").read_text().splitlines()] == [
        [None, None, "NA"],
        [2, 5, "5"],
    ]


def test_spaces_survive_in_a_file_that_is_tidied_first(tree, write, con):
    text = 'x,note,more\n1,  é,"a, b"\n 2000, ,   "c,\n d"\n NA, NA,e \n'
    tree.score_into(Csv(write(text, encoding="cp1252"), encoding="cp1252"), Table("out"), con=con)
    assert con.sql("SELECT x, note, more FROM out").fetchall() == [
        (1, "  é", "a, b"),
        (2000, " ", "c,\n d"),
        (None, " NA", "e "),
    ]


@pytest.mark.parametrize("output", ["out.jsonl", "out.parquet"])
def test_json_values_keep_their_digits_and_letters(tree, write, output):
    columns = {
        "x": [1, 2000],
        "long": [10**29 + 1, None],
        "unsigned": [2**64 - 1, 1],
        "large": [1e20, 0.5],
        "key": ["A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11"] * 2,
        "clock": ["10:00", "11:30"],
        "day": ["2024-01-01", "NA"],
        'it\'s "so"': [{"a b": [1]}, {"a b": [2]}],
        "longer": [10**40 + 1, 1],
        "beside": [2**53 + 1, 0.5],
    }
    rows = [{name: values[at] for name, values in columns.items()} for at in range(2)]
    tree.score_into(write("".join(json.dumps(row) + "\n" for row in rows), "data.jsonl"), output)
    if output == "out.parquet":
        found = pq.read_table(output).to_pylist()
    else:
        found = [json.loads(line) for line in Path(output).read_text().splitlines()]
    as_text = {name: list(map(str, columns[name])) for name in ("longer", "beside")}
    assert {name: [row[name] for row in found] for name in columns} == columns | as_text


def test_128_bit_integers_keep_their_digits_in_parquet(tree):
    query = sqltree.Query(f"SELECT 1 AS x, {10**30 + 1}::HUGEINT AS a, {2**128 - 1}::UHUGEINT AS b")
    tree.score_into(query, "out.parquet")
    assert pq.read_table("out.parquet").to_pylist() == [
        {"x": 1, "a": 10**30 + 1, "b": str(2**128 - 1), "prediction": "a"}
    ]
