"""Spark reads the text and intervals of a table as DuckDB does."""

import numpy as np
import pandas as pd
import pytest

import sqltree
from sqltree import SqlTreeError
from tests.spark.helpers import train_in_both


def test_numbers_and_dates_as_text_give_duckdbs_tree(spark, tmp_path):
    draws = np.random.default_rng(0).integers(0, 28, (5, 120))
    frame = pd.DataFrame(
        {
            "amount": [f"${each * 150.5:,}" if each else " " for each in draws[0]],
            "euros": [f"({each},5\u00a0€)" if each else "NA" for each in draws[1]],
            "day": [f"2024-02-{each + 1:02}" for each in draws[2]],
            "at": [f"2024-02-01T{each % 24:02}:00:00+01:00" for each in draws[3]],
            "code": [f"0{each % 3}" for each in draws[4]],
            "long": [str(2**60 + int(each)) for each in draws[4]],
            "y": (draws > 13).sum(axis=0) + draws[4] % 3 > 3,
        }
    )
    frame.to_parquet(path := tmp_path / "text.parquet")
    tree = train_in_both(spark, path, "y", prune="none", max_depth=3)
    kinds = [column.kind for column in tree.load_report.columns]
    assert kinds == ["numeric", "numeric", "date", "timestamp", "categorical", "numeric"]
    frame.assign(code=frame["code"].astype(int)).to_parquet(path := tmp_path / "new.parquet")
    assert "code" in set(tree.nodes["split_feature"])
    assert tree.apply(path, con=spark).tolist() == tree.apply(frame).tolist()


@pytest.mark.filterwarnings("ignore:.*likely a leak")
def test_intervals_are_durations_and_rarer_dates_are_named(spark):
    rows = spark.sql(
        "SELECT * FROM VALUES (INTERVAL '1' HOUR, '31/01/2024', 'a'), (INTERVAL '3' HOUR, '31/03/2024', 'b') "
        "AS t(wait, day, y)"
    )
    with pytest.raises(SqlTreeError, match=r"On Spark.*'day'.*categorical"):
        sqltree.train(rows, "y", prune="none", con=spark)
    tree = sqltree.train(rows, "y", exclude=["day"], prune="none", con=spark)
    assert tree.nodes["condition"][1] == "wait <= 2:00:00"
    of_days = sqltree.train(
        pd.DataFrame({"day": ["31/01/2024", "31/03/2024"], "y": ["a", "b"]}), "y", prune="none"
    )
    with pytest.raises(SqlTreeError, match=r"On Spark.*'day'"):
        of_days.predict(rows, con=spark)
