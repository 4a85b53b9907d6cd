"""Files, frames, tables and queries."""

import gzip
from datetime import date
from decimal import Decimal
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sqltree import Csv, Query, SqlTreeError, SqlTreeWarning, Table
from sqltree.data import read_training
from sqltree.engines.connect import connect
from sqltree.model import Column
from tests.input.helpers import contents, scored, trained

ROWS = {"x": [1.5, None, 3.0], "k": ["u", "v", None], "y": ["a", "b", "a"]}
JSON = '{"x": 1.5, "k": "u", "y": "a"}\n{"y": "b", "k": "v"}\n{"x": 3, "k": null, "y": "a"}\n'


@pytest.fixture
def save(write):
    """Writes columns as CSV, Parquet or JSON Lines, by the name's extension."""

    def save(name, **columns):
        frame, path = pd.DataFrame(columns), Path(write("", name))
        if path.suffix == ".jsonl":
            frame.to_json(path, orient="records", lines=True)
        else:
            (frame.to_csv if path.suffix == ".csv" else frame.to_parquet)(path, index=False)
        return name

    return save


formats = pytest.mark.parametrize("suffix", ["csv", "parquet", "jsonl"])


@pytest.mark.parametrize(
    "make",
    [
        pd.DataFrame,
        lambda rows: pd.DataFrame(rows, dtype=object),
        lambda rows: pd.DataFrame(rows).convert_dtypes(),
        lambda rows: pd.DataFrame(rows).convert_dtypes(dtype_backend="pyarrow"),
        lambda rows: pd.DataFrame(rows).astype({"k": "category", "y": "category"}),
        lambda rows: pd.DataFrame(rows).astype({"x": "Sparse[float]"}),
        lambda rows: pd.DataFrame(rows, index=[7, 7, 0]).astype({"x": "float16"}),
        pl.DataFrame,
        pl.LazyFrame,
        pa.table,
        pa.record_batch,
        lambda rows: pa.table(rows).to_reader(),
    ],
)
def test_tables_in_memory(make):
    assert trained(make(ROWS)).columns == ROWS


def test_python_objects_are_typed_by_all_their_values():
    n = 5000
    frame = pd.DataFrame(
        {
            "number": [1] * n + [2.6, pd.NA],
            "mixed": [1] * n + ["x", np.nan],
            "exact": [Decimal("1.5")] * n + [Decimal("0.10000000000000000001"), None],
            "big": [1] * n + [2**53 + 1, None],
            "late": [None] * n + [date(2024, 1, 2), None],
            "y": "a",
        },
        dtype=object,
    )
    before = frame.copy()
    columns = trained(frame).columns
    last = [columns[name][n] for name in frame.columns[:-1]]
    assert last == [2.6, "x", Decimal("0.10000000000000000001"), 2**53 + 1, "2024-01-02"]
    assert [columns[name][-1] for name in frame.columns[:-1]] == [None] * 5
    pd.testing.assert_frame_equal(frame, before)


def test_columns_named_by_numbers():
    assert trained(pd.DataFrame([[1, "a"], [2, "b"]]), 1).columns == {"0": [1, 2], "y": ["a", "b"]}


@pytest.mark.parametrize("data", [None, 5, {"x": [1]}, np.zeros((2, 2)), pd.Series([1]), [[1, 2]], [], ""])
def test_other_things_are_refused(data):
    with pytest.raises(SqlTreeError, match=r"DataFrame|pandas"):
        trained(data)


def test_repeated_names_are_refused_everywhere():
    table = pa.table([[1], [2], ["a"]], names=["x", "X", "y"])
    pq.write_table(table, "twice.parquet")
    for data in (table, table.to_pandas(), "twice.parquet", Query("SELECT 1 AS x, 2 AS X, 'a' AS y")):
        with pytest.raises(SqlTreeError, match="two columns named 'x' and 'X'"):
            trained(data)


def test_json_lines(write):
    assert trained(write(JSON, "data.jsonl")).columns == ROWS
    assert trained(write(gzip.compress(JSON.encode()), "data.ndjson.gz")).columns == ROWS


def test_json_types_hold_for_every_line(write):
    lines = (
        '{"x": 1, "z": 1, "d": "15-02-23", "y": "a"}\n' * 30_000
        + '{"x": 2.6, "z": "n/a", "d": "15-02-23", "y": "b"}'
    )
    columns = trained(write(lines, "data.jsonl"), categorical=["d"]).columns
    assert [columns[name][-2:] for name in "xzd"] == [[1, 2.6], [1, None], ["15-02-23"] * 2]


@formats
def test_many_files_in_order_with_columns_matched_by_name(save, write, suffix):
    names = [
        save(f"parts/part-2.{suffix}", x=[1], y=["a"]),
        save(f"parts/part-10.{suffix}", y=["b"], x=[2.5]),
    ]
    write("", "parts/_SUCCESS")
    save(f"parts/_temporary/part-3.{suffix}", x=[9], y=["c"])
    for data in ("parts", Path("parts"), f"parts/*.{suffix}", "parts/part-*", names, (*names, names[0])):
        assert trained(data).columns == {"x": [1, 2.5], "y": ["a", "b"]}
    assert trained(names[::-1]).columns["x"] == [2.5, 1]


@formats
def test_a_file_that_lacks_a_column_draws_a_warning(save, suffix):
    names = [save(f"a.{suffix}", x=[1], z=[5], y=["a"]), save(f"b.{suffix}", x=[2], y=["b"])]
    with pytest.warns(SqlTreeWarning, match=rf"b\.{suffix} lacks 'z'"):
        assert trained(names).columns["z"] == [5, None]


@formats
def test_hive_keys_are_features_and_the_files_column_wins(save, suffix):
    save(f"lake/y=7/year=2023/city=New%20York/0.{suffix}", x=[1], y=["a"])
    save(f"lake/y=7/year=2024/city=__HIVE_DEFAULT_PARTITION__/0.{suffix}", x=[2], y=["b"])
    expected = {"x": [1, 2], "year": [2023, 2024], "city": ["New York", None], "y": ["a", "b"]}
    assert trained("lake").columns == trained(f"lake/**/*.{suffix}").columns == expected
    assert scored("lake/y=7/year=2024", Column("year", "numeric", "BIGINT")) == {"year": [2024]}


@formats
def test_a_name_that_looks_like_a_pattern_is_that_file(save, suffix):
    save(f"it's [old]/a1.{suffix}", x=[1], y=["other"])
    assert trained(save(f"it's [old]/a[1].{suffix}", x=[1], y=["this"])).columns["y"] == ["this"]


@pytest.mark.parametrize(
    ("name", "content", "fault"),
    [
        ("book.xlsx", b"PK\x03\x04", "Save the sheet as 'CSV UTF-8'"),
        ("data.zip", b"PK\x03\x04", "Unpack"),
        ("models.duckdb", b"", "Pass it as con"),
        ("data.parquet", b"", "is empty"),
        ("data.parquet", b"x,y\n1,a\n", "not a Parquet file"),
        ("data.parquet", b"PAR1 nonsense PAR1", "as Parquet"),
        ("data.jsonl", b"", "is empty"),
        ("data.jsonl", b'{"x": 1, "y": 1}\n{"x": \n', "as JSON Lines"),
        ("data.txt", b'{"x": 1, "y": 1}\n', r"\.jsonl"),
        ("data.csv.gz", b"x,y\n1,a\n", "not a gzip file"),
    ],
)
def test_files_that_cannot_be_read(write, name, content, fault):
    with pytest.raises(SqlTreeError, match=fault) as refusal:
        trained(write(content, name))
    assert name in str(refusal.value)


def test_a_truncated_parquet_file_is_named(save, write):
    whole = Path(save("parts/a.parquet", **ROWS)).read_bytes()
    write(whole[:-20], "parts/b.parquet")
    with pytest.raises(SqlTreeError, match=r"b\.parquet is truncated"):
        trained("parts")


def test_paths_that_name_nothing(save):
    save("loans.csv", **ROWS)
    save("mixed/a.csv", **ROWS)
    save("mixed/a.parquet", **ROWS)
    Path("empty").mkdir()
    for data, fault in [
        ("laons.csv", "Did you mean 'loans.csv'"),
        ("*.parquet", "No file matches"),
        ("empty", "in the folder empty"),
        ("mixed", "different formats"),
        ("SELECT * FROM t", r"sqltree\.Query"),
        ("sales", r"sqltree\.Table"),
        ("s3://bucket/a.parquet", "not a local path"),
        (Csv("mixed/a.parquet", delimiter=";"), "`delimiter` is for CSV"),
    ]:
        with pytest.raises(SqlTreeError, match=fault):
            trained(data)


def test_tables_and_queries(con):
    con.register("rows", pd.DataFrame(ROWS))
    con.execute('CREATE SCHEMA shop; CREATE TABLE shop."my.sales 24" AS FROM rows')
    for data in (
        Table('shop."my.sales 24"'),
        Table('memory.SHOP."my.sales 24"'),
        Table("rows"),
        Query("FROM rows; -- all of them\n"),
        Query("WITH r AS (SELECT * FROM rows) SELECT * FROM r -- all of them"),
    ):
        assert trained(data, con=con).columns == ROWS
    with pytest.raises(SqlTreeError, match="the table sales"):
        trained(Table("sales"), con=con)


def test_a_table_name_is_never_read_as_a_file(save):
    with pytest.raises(SqlTreeError, match=r"the table loans\.csv"):
        trained(Table(save("loans.csv", **ROWS)))


@pytest.mark.parametrize(
    "sql", ["DELETE FROM t RETURNING *", "DROP TABLE t", "SELECT 1; DROP TABLE t", "SELECT nope"]
)
def test_a_query_can_only_read(con, sql):
    con.execute("CREATE TABLE t AS SELECT 1 AS x, 'a' AS y")
    with pytest.raises(SqlTreeError, match="one SELECT"):
        trained(Query(sql), con=con)
    assert con.execute("FROM t").fetchall() == [(1, "a")]


@pytest.mark.parametrize("data", [Table("noise"), Query("FROM noise")])
def test_random_rows_are_drawn_once(con, data):
    con.execute("CREATE VIEW noise AS SELECT random() AS x, random() AS y FROM range(50)")
    with connect(con) as engine:
        dataset = read_training(engine, data, "y")
        assert contents(engine, dataset).columns == contents(engine, dataset).columns


def test_parquet_stays_where_it_is(save):
    statements = []
    with connect(trace=statements.append) as engine:
        read_training(engine, save("data.parquet", x=[1.5, 2.5], y=[0.5, 1.5]), "y")
    assert [sql.split()[0] for sql in statements] == ["DESCRIBE", "SELECT", "SELECT"]


@pytest.mark.parametrize("data", ["data.parquet", Table("rows"), Query("FROM rows")])
def test_nan_is_missing_although_parquet_statistics_leave_it_out(con, data):
    nan = float("nan")
    pq.write_table(pa.table({"x": [1, nan, 3], "z": [1, 2, nan], "y": ["a", "b", None]}), "data.parquet")
    con.execute("CREATE VIEW rows AS FROM 'data.parquet'")
    read = trained(data, con=con)
    assert read.columns == {"x": [1, None], "z": [1, 2], "y": ["a", "b"]}
    assert [column.n_missing for column in read.dataset.features] == [1, 0]
    assert scored(data, *read.dataset.features, con=con) == {"x": [1, None, 3], "z": [1, 2, None]}


def test_iso_dates_in_json_are_dates_and_other_text_stays_text(write):
    line = (
        '{"d": "2024-01-02", "t": "2024-01-02T10:00:00", "z": "2024-01-02T10:00:00Z", "k": "012", "y": "NA"}'
    )
    read = trained(write(line, "data.jsonl"))
    assert read.types == {"d": "DATE", "t": "TIMESTAMP", "z": "TIMESTAMP WITH TIME ZONE", "k": "VARCHAR"}
    assert read.columns["y"] == ["NA"]


def test_python_integers_beyond_bigint_stay_exact():
    frame = pd.DataFrame({"x": [2**70, 2**70 + 1, None], "y": "a"}, dtype=object)
    assert trained(frame).columns["x"] == [2**70, 2**70 + 1, None]


def test_a_read_only_connection_is_left_as_it_was(write):
    duckdb.connect("shop.duckdb").close()
    with duckdb.connect("shop.duckdb", read_only=True) as con:
        assert trained(write("x,y\r\n1,a\n"), con=con).columns == {"x": [1], "y": ["a"]}
        assert con.execute("SHOW ALL TABLES").fetchall() == []
