"""What training takes from a Spark session, and what it leaves there."""

import duckdb
import pandas as pd
import pytest

import sqltree
from sqltree import Query, SqlTreeError, Table
from tests.reference import PENGUINS
from tests.spark.helpers import assert_same, held_by

STUMP = {"features": ["island"], "algorithm": "id3"}


def test_every_kind_of_data(spark, schema, penguins):
    expected = sqltree.train(penguins, "species", **STUMP, max_depth=1)
    frame = spark.read.parquet(str(penguins))
    frame.write.partitionBy("island").saveAsTable("penguins")
    folder = spark.table("penguins").inputFiles()[0].partition("/island=")[0]
    for data in (Table("sales.penguins"), Query("SELECT * FROM penguins; -- all"), folder):
        assert_same(sqltree.train(data, "species", con=spark, **STUMP, max_depth=1), expected)

    cached = frame.cache()
    cached.count()
    before = held_by(spark)
    assert_same(sqltree.train(cached, "species", **STUMP, max_depth=1), expected)
    assert held_by(spark) == before
    assert cached.storageLevel.useMemory
    cached.unpersist(blocking=True)


def test_a_query_means_what_it_does_in_the_callers_session(spark):
    session = spark.newSession()
    session.conf.set("spark.sql.session.timeZone", "Asia/Kolkata")
    session.conf.set("spark.sql.ansi.enabled", "false")
    session.range(2).createTempView("numbers")
    query = "SELECT 1 / id AS x, CAST(hour(timestamp_seconds(id * 3600)) AS STRING) AS y FROM numbers"
    tree = sqltree.train(Query(query), "y", con=session, task="classification", algorithm="id3", max_depth=0)
    assert tree.classes == ["5", "6"]
    assert tree.load_report.columns[0].n_missing == 1


def test_mistakes(spark, schema, penguins, tmp_path):
    spark.range(1).write.saveAsTable("kept")
    before = held_by(spark)
    for data, options, message in [
        (Table("nope"), {}, "cannot read the table nope.*cannot be found"),
        (Query("DROP TABLE kept"), {}, "must be one SELECT statement"),
        (tmp_path / "nope.parquet", {}, "does not exist"),
        (PENGUINS, {}, "files must be Parquet"),
        (pd.DataFrame({"y": [1]}), {}, "spark.createDataFrame"),
        (spark.sql("SELECT 1 AS a, 2 AS A"), {}, "two columns named 'a' and 'A'"),
        (spark.readStream.format("rate").load(), {}, "it is a stream"),
        (penguins, {"threads": 1}, "threads cannot be given with Spark"),
        (spark.range(2), {"con": duckdb.connect()}, "Pass its session as con"),
        (spark.sql("SELECT id AS y, 1 / (id - 5) AS x FROM range(9)"), {}, "DIVIDE_BY_ZERO"),
    ]:
        with pytest.raises(SqlTreeError, match=message) as caught:
            sqltree.train(data, "y", **{"con": spark} | options)
        assert len(str(caught.value)) < 500
    assert held_by(spark) == before
    assert spark.table("kept").count() == 1


def test_an_interrupt_releases_everything(spark, penguins):
    before = held_by(spark)

    def interrupt(statement):
        if "_frontier" in statement:
            assert held_by(spark) != before
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sqltree.train(penguins, "species", con=spark, prune="none", trace=interrupt)
    assert held_by(spark) == before


def test_neither_plans_nor_caches_grow_with_depth_and_no_rows_are_collected(spark, monkeypatch, tune):
    from sqltree.engines.spark.engine import SparkEngine

    levels, fetched = [], []
    derive, columns = SparkEngine.derive, SparkEngine.columns

    def measure(engine, *given):
        name = derive(engine, *given)
        plan = engine.session.table(name)._jdf.queryExecution().analyzed().treeString()
        ancestry = engine._tables[name].checkpoint._jdf.queryExecution().toRdd().toDebugString()
        levels.append((plan.count("\n"), ancestry.count("\n"), len(held_by(spark)[1])))
        return name

    tune(SparkEngine, small_rows=500, max_deferred=1)
    monkeypatch.setattr(SparkEngine, "derive", measure)
    monkeypatch.setattr(SparkEngine, "columns", lambda *given: fetched.append(columns(*given)) or fetched[-1])
    stripes = spark.sql("SELECT id AS x, id DIV 1000 % 2 AS y FROM range(0, 8000, 1, 1)")
    assert sqltree.train(stripes, "y", prune="none").depth == len(levels) + 1 == 7
    assert [level[:2] for level in levels] == [level[:2] for level in levels[:2]] * 3
    # The matrix stays for the next tree, and the rows have a cache of their own from the second level on.
    assert [n_cached for *_, n_cached in levels] == [2, 3, 3, 4, 3, 4]
    # The longest result has the ten bins of a feature's distribution.
    assert max(len(column) for result in fetched for column in result.values()) <= 10
