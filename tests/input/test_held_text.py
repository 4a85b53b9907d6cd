"""Numbers and dates that a table holds as text are read as they would be in CSV."""

import pandas as pd
import polars as pl
import pytest

from sqltree import Query, SqlTreeError
from sqltree.data import read_training
from sqltree.engines.connect import connect
from tests.input.helpers import scored, trained

TEXTS = {
    "amount": ["12.5", " ", "1,200", "NA"],
    "count": ["1", "2", None, " 3"],
    "day": ["2024-01-31", "", "2024-02-01", "2024-02-02"],
    "local": ["31/01/2024", "1/2/2024", None, "?"],
    "wait": ["34:45", "102:10", None, "0:05"],
    "code": ["007", "12", "NA", "12"],
    "flag": ["true", "false", "true", "true"],
    "y": ["1", "0", "1", "0"],
}
VALUES = TEXTS | {
    "amount": [12.5, None, 1200, None],
    "count": [1, 2, None, 3],
    "day": ["2024-01-31", None, "2024-02-01", "2024-02-02"],
    "local": ["2024-01-31", "2024-02-01", None, None],
    "wait": [2085, 6130, None, 5],
}
MANY = [str(number) for number in range(40)]


def column(cells):
    return pd.DataFrame({"x": cells, "y": "a"})


def test_every_source_gives_the_same_reading(con):
    frame = pd.DataFrame(TEXTS)
    frame.to_parquet("data.parquet")
    for data in (frame, pl.DataFrame(TEXTS), "data.parquet", Query("FROM 'data.parquet'")):
        read = trained(data, con=con)
        assert read.columns == VALUES
        assert (read.types["flag"], read.dataset.target.sql_type) == ("VARCHAR", "VARCHAR")
        assert scored(data, *read.dataset.features, read.dataset.target, con=con) == VALUES
    assert "amount: numeric (held as text), 2 missing" in str(read.dataset.report)


def test_categories_groups_and_classes_stay_text():
    frame = pd.DataFrame(TEXTS)[["amount", "count", "day", "y"]].astype({"day": "category"})
    read = trained(frame, categorical=["amount"], by="count")
    assert [read.columns[name] for name in ("amount", "g", "day")] == [
        TEXTS[n] for n in ("amount", "count", "day")
    ]


def test_a_target_of_many_numbers_is_an_amount():
    frame = column([*MANY, " "])
    dataset = trained(frame, "x").dataset
    assert (dataset.task, dataset.report.rows_skipped) == ("regression", 1)
    assert trained(frame[:3], "x").dataset.classes == ("0", "1", "2")


def test_the_type_holds_for_rows_beyond_the_first():
    assert trained(column(["1", "2"] * 1500 + ["007"])).types == {"x": "VARCHAR"}
    assert trained(column([None] * 3000 + ["2.5"])).types == {"x": "DOUBLE"}


@pytest.mark.parametrize("text", ["'shop ' || i % 9", "md5(CAST(i % 50 AS VARCHAR))", "'0' || i % 9"])
def test_other_text_is_ruled_out_by_its_first_rows(con, text):
    con.execute(f"COPY (SELECT {text} AS x, i % 2 AS y FROM range(3000) t(i)) TO 'data.parquet'")
    statements = []
    with connect(con, trace=statements.append) as engine:
        read_training(engine, "data.parquet", "y")
    looks = [sql for sql in statements if "regexp_full_match" in sql and "n_repeated" not in sql]
    assert looks
    assert all("LIMIT 1000" in sql for sql in looks)


@pytest.mark.parametrize("suffix", ["parquet", "csv"])
def test_hive_folders_are_read_as_cells_are(write, suffix):
    for at, (rate, country) in enumerate([("0.5", "ZA"), ("10.5", "ZA"), ("NULL", "ZA"), ("nan", "ZA")]):
        path = write("", f"lake/part={at}/rate={rate}/country={country}/0.{suffix}")
        getattr(pd.DataFrame({"y": ["a"]}), f"to_{suffix}")(path, index=False)
    read = trained("lake")
    assert read.columns["rate"] == [0.5, 10.5, None, None]
    assert scored("lake/part=1", *read.dataset.features)["rate"] == [10.5]


def test_a_hive_folder_keeps_its_label(write):
    for folder in ("country=NA/v=3.1/d=01-02-2024", "country=ZA/v=3.10/d=03-04-2024"):
        pd.DataFrame({"y": ["a"]}).to_parquet(write("", f"lake/{folder}/0.parquet"))
    with pytest.raises(SqlTreeError, match=r"'d'.*more than one way"):
        trained("lake", categorical=["v"])
    read = trained("lake", categorical=["v", "d"])
    expected = {"country": ["NA", "ZA"], "v": ["3.1", "3.10"], "d": ["01-02-2024", "03-04-2024"]}
    assert read.columns == expected | {"y": ["a", "a"]}
    known = dict(zip(expected, read.dataset.categories, strict=True))
    assert scored("lake", *read.dataset.features, known=known) == expected
