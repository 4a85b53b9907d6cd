"""A Tree's methods give on Spark what they give in DuckDB."""

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import sqltree
from sqltree import SqlTreeError, Table
from sqltree.data import read_training
from sqltree.engines.connect import connect
from tests.spark.helpers import held_by


@pytest.mark.parametrize("method", ["predict", "predict_proba", "apply", "explain", "drift"])
def test_answers(spark, tree, penguins, method):
    found, expected = (pd.DataFrame(getattr(tree, method)(penguins, con=con)) for con in (spark, None))
    pd.testing.assert_frame_equal(found, expected)


def test_evaluate(spark, tree, penguins):
    found, expected = tree.evaluate(spark.read.parquet(str(penguins))), tree.evaluate(penguins)
    assert str(found) == str(expected)
    assert found.log_loss == pytest.approx(expected.log_loss, rel=1e-12)


def test_grouped_regression(spark, penguins, tmp_path):
    tree = sqltree.train(penguins, "body_mass_g", by="sex", exclude=["id"], prune="none", max_depth=3)
    assert tree.evaluate(penguins, con=spark).to_dict() == pytest.approx(tree.evaluate(penguins).to_dict())
    pd.testing.assert_frame_equal(tree.drift(penguins, con=spark), tree.drift(penguins))
    tree.report(tmp_path / "report.html", penguins, con=spark)
    assert f"{tree.evaluate(penguins).r2:.3f}"[:4] in (tmp_path / "report.html").read_text("utf-8")


def test_answers_keep_the_order_of_files(spark, tree, penguins, tmp_path):
    table = pd.read_parquet(penguins)
    (tmp_path / "a[1]").mkdir()
    for name, part in {"a[1]/p-2": table[:30], "a[1]/p-10": table[30:300], "z": table[300:]}.items():
        part.to_parquet(tmp_path / f"{name}.parquet")
    paths = [tmp_path / "z.parquet", tmp_path / "a[1]"]
    pd.testing.assert_series_equal(tree.predict(paths, con=spark), tree.predict(paths))


def test_categories_of_every_type_have_the_text_that_duckdb_gives(spark, tmp_path):
    floats = [0.0, 1.0, -2.5, 1e7, 123456789.125, 1e15, 1e16, -1.5e22, 1e-4, 1.25e-4, 1e-5, np.inf]
    moments = pd.Series(pd.Timestamp("2024-03-31 01:30") + pd.to_timedelta(np.arange(12) * 250, "ms"))
    table = pd.DataFrame(
        {
            "double": floats,
            "single": np.array(floats, "float32"),
            "decimal": [Decimal(k - 5).scaleb(-8) + Decimal("1.00000000") * (k % 2) for k in range(12)],
            "fraction": [Decimal(k - 5).scaleb(-2) for k in range(12)],
            "day": [datetime.date(1999, 12, 25) + datetime.timedelta(k) for k in range(12)],
            "naive": moments.dt.as_unit("us"),
            "zoned": moments.dt.as_unit("us").dt.tz_localize("Asia/Kolkata"),
        }
    )
    table.to_parquet(tmp_path / "labels.parquet")
    session = spark.newSession()
    session.conf.set("spark.sql.session.timeZone", "Europe/London")

    def categories(con):
        with connect(con) as engine, pytest.warns(sqltree.SqlTreeWarning, match="likely id"):
            found = read_training(engine, tmp_path / "labels.parquet", "day", categorical=list(table))
        return dict(zip([column.name for column in found.features], found.categories, strict=True))

    assert categories(session) == categories(None)


def test_columns_of_other_types(spark, tmp_path):
    table = pd.DataFrame(
        {"code": np.uint8([1, 2, 3] * 4), "size": np.arange(12), "y": [True, False, True] * 4}
    )
    tree = sqltree.train(table, "y", categorical=["code"], prune="none")
    rows = spark.sql("SELECT * FROM VALUES (1e0), (2e0), (2.4e0) AS t (CODE)")
    with pytest.warns(sqltree.SqlTreeWarning, match="1 row of 'code' .such as '2.4'"):
        assert list(tree.predict(rows)) == [True, False, True]
    by_size = sqltree.train(table, "y", features=["size"], prune="none")
    as_text = spark.sql("SELECT * FROM VALUES ('1,2'), ('1,8') AS t (size)")
    assert list(by_size.predict(as_text)) == [False, True]
    with pytest.raises(SqlTreeError, match=r"'size' of the DataFrame holds DATE.*Convert"):
        by_size.predict(spark.sql("SELECT DATE '2024-01-01' AS size"))


def test_score_into_a_folder(spark, tree, penguins, tmp_path):
    before, output = held_by(spark), tmp_path / "scored.parquet"
    asked = {"probabilities": True, "node": True, "explain": True}
    assert tree.score_into(penguins, output, con=spark, **asked) == 344
    tree.score_into(penguins, tmp_path / "expected.parquet", **asked)
    pd.testing.assert_frame_equal(pd.read_parquet(output), pd.read_parquet(tmp_path / "expected.parquet"))

    with pytest.raises(SqlTreeError, match="already exists"):
        tree.score_into(penguins, output, con=spark)
    with pytest.raises(SqlTreeError, match="also an input"):
        tree.score_into(spark.read.parquet(str(output)), output, prefix="new_", replace=True)
    failing = spark.read.parquet(str(penguins)).selectExpr("*", "1 / (id - 300) AS ratio")
    with pytest.raises(SqlTreeError, match="DIVIDE_BY_ZERO"):
        tree.score_into(failing, output, replace=True)
    assert len(pd.read_parquet(output)) == 344
    assert tree.score_into(failing.where("id < 10"), output, replace=True) == 10
    with pytest.raises(SqlTreeError, match="DIVIDE_BY_ZERO"):
        tree.score_into(failing, tmp_path / "new.parquet")
    assert tree.score_into(penguins, tmp_path / "new.parquet", con=spark) == 344
    with pytest.raises(SqlTreeError, match=r"ends in \.parquet"):
        tree.score_into(penguins, tmp_path, replace=True, con=spark)
    assert held_by(spark) == before


def test_score_into_a_table(spark, schema, tree, penguins):
    spark.read.parquet(str(penguins)).write.saveAsTable("penguins")
    source, output = Table("sales.penguins"), Table("sales.scored")
    assert tree.score_into(source, output, con=spark) == 344
    assert [row.prediction for row in spark.table("scored").sort("id").collect()] == list(
        tree.predict(penguins)
    )
    some = sqltree.Query("SELECT * FROM penguins WHERE id < 7;")
    assert tree.score_into(some, output, replace=True, con=spark) == spark.table("scored").count() == 7

    for data, name, message in [
        (source, "Scored", "already exists"),
        (source, "PENGUINS", "also an input"),
        (spark.table("penguins"), "penguins", "also an input"),
        (source, "nowhere.scored", "no schema 'nowhere'"),
        (source, "sqltree_nodes", "kept for models"),
    ]:
        with pytest.raises(SqlTreeError, match=message):
            tree.score_into(data, Table(name), replace=message != "already exists", con=spark)
