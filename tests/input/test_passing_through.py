"""Columns that only pass through `score_into` come out as they went in."""

import json
from datetime import date
from pathlib import Path

import pandas as pd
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
    "n": (["-7", "NA"], [-7, None]),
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
