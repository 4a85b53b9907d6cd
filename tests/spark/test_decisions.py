"""Decisions, rankings, intervals and the upgrade of stored tables, in Spark as in DuckDB."""

import gzip

import duckdb
import pandas as pd
import pytest

import sqltree
from sqltree.sql.dialects import dialect_named
from sqltree.store import schema as stored
from tests.store.test_version_1 import FOLDER

spark_type = dialect_named("spark").type_name
pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqlTreeWarning")


def test_a_decision_and_its_figures(spark, tree, penguins):
    keen = tree.with_decision(positive="Chinstrap", costs={("Chinstrap", "Adelie"): 9})
    there, here = keen.evaluate(penguins, con=spark), keen.evaluate(penguins)
    assert there.confusion.equals(here.confusion)
    assert [there.ks, there.brier, there.average_precision] == pytest.approx(
        [here.ks, here.brier, here.average_precision]
    )
    pd.testing.assert_frame_equal(there.calibration, here.calibration)
    for method in (keen.gains, keen.drift):
        pd.testing.assert_frame_equal(method(penguins, con=spark), method(penguins))


def test_quantiles(spark, penguins):
    options = {"features": ["bill_length_mm"], "weight": "id", "prune": "none", "max_depth": 1}
    there, here = (sqltree.train(penguins, "body_mass_g", con=con, **options) for con in (spark, None))
    pd.testing.assert_frame_equal(
        there.predict_interval(penguins, con=spark), here.predict_interval(penguins)
    )
    assert there.evaluate(penguins, con=spark).coverage == pytest.approx(here.evaluate(penguins).coverage)


def test_tables_of_format_1_are_widened_by_a_save(spark, schema, tmp_path):
    path = tmp_path / "old.duckdb"
    path.write_bytes(gzip.decompress((FOLDER / "models.duckdb.gz").read_bytes()))
    with duckdb.connect(path) as con:
        for table in (each.as_of(1) for each in stored.TABLES if each.since == 1):
            columns = ", ".join(
                f"`{each.name}` {dialect_named('spark').type_name(each.sql_type)}" for each in table.columns
            )
            rows = con.execute(f"FROM {table.name} WHERE model = 'grouped'").fetchall()
            spark.createDataFrame(rows, columns).coalesce(1).write.partitionBy("model").saveAsTable(
                table.name
            )
    old = sqltree.load(spark, "grouped")
    assert old._model == sqltree.load(path, "grouped")._model
    new = old.with_decision(costs={("female", "male"): 5})
    new.save(spark, "new")
    assert [sqltree.load(spark, name)._model for name in ("grouped", "new")] == [old._model, new._model]
    shares = "SELECT round(sum(positive_share), 9) FROM sqltree_rules WHERE tree_id = 0 GROUP BY model"
    assert spark.sql(shares).collect() == [(1,), (1,)]
    versions = spark.sql("SELECT format_version FROM sqltree_models ORDER BY model").collect()
    assert versions == [(1,), (3,)]
