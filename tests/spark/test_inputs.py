"""Ids, ordered categories, date parts and lake tables, on Spark as in DuckDB."""

import numpy as np
import pandas as pd
import pytest

import sqltree
from sqltree import SqlTreeError, SqlTreeWarning
from tests.spark.helpers import train_in_both


def test_ids_levels_and_date_parts(spark, tmp_path):
    at = pd.date_range("2024-01-01", periods=90, freq="11h", tz="UTC", unit="us")
    grade = np.resize(["lo", "mid", "hi", "hi", "lo"], 90)
    rows = pd.DataFrame({"id": range(90), "name": [f"n{k}" for k in range(90)], "grade": grade, "at": at})
    rows["y"] = np.select([np.arange(90) > 70, at.day_of_week >= 5, grade == "mid"], list("abc"), "d")
    rows.to_parquet(tmp_path / "a.parquet")
    options = {"ordered": {"grade": ["lo", "mid", "hi"]}, "date_parts": ["weekday"], "max_depth": 4}
    root = sqltree.train(tmp_path / "a.parquet", "y", con=spark, max_depth=0)
    assert list(root.load_report.left_out) == ["id", "name"]
    tree = train_in_both(spark, tmp_path / "a.parquet", "y", exclude=["id", "name"], prune="none", **options)
    assert set(tree.nodes["split_feature"].dropna()) == {"grade", "at", "weekday(at)"}
    rows.assign(seen=at + pd.Timedelta(days=7)).drop(columns="at").to_parquet(tmp_path / "b.parquet")
    with pytest.warns(SqlTreeWarning, match="16 rows of 'at' after"):
        found, expected = (
            tree.predict(tmp_path / "b.parquet", con=con, columns={"at": "seen"}) for con in (spark, None)
        )
    assert found.tolist() == expected.tolist()


@pytest.mark.parametrize("log", ["_delta_log/0.json", "metadata/v1.metadata.json"])
def test_a_lake_tables_files_are_refused(spark, tmp_path, log):
    table = tmp_path / "t"
    (table / "data").mkdir(parents=True)
    pd.DataFrame({"x": [1, 2], "y": ["a", "b"]}).to_parquet(table / "data" / "a.parquet")
    assert sqltree.train((table / "data").as_uri(), "y", con=spark, max_depth=0).load_report.rows_read == 2
    (table / log).parent.mkdir()
    (table / log).write_text("{}")
    for path in (table, table / "data", table / "*" / "*.parquet", (table / "data").as_uri()):
        with pytest.raises(SqlTreeError, match=r"/t is an? \w+ table.*spark\.read\.format"):
            sqltree.train(path, "y", con=spark)
