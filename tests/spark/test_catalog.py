"""Models in Spark's catalog."""

import pandas as pd
import pytest

import sqltree
from sqltree import SqlTreeError
from tests import ensembles
from tests.spark.helpers import held_by


@pytest.fixture(scope="module")
def other(penguins):
    return sqltree.train(penguins, "body_mass_g", exclude=["id"], prune="none", max_depth=1)


def test_save_load_list_and_drop(spark, schema, tree, other, tmp_path):
    before = held_by(spark)
    assert sqltree.models(spark).empty
    for db in (spark, tmp_path / "models.duckdb"):
        tree.save(db, "Penguins")
        other.save(db, "007")
    pd.testing.assert_frame_equal(sqltree.models(spark), sqltree.models(tmp_path / "models.duckdb"))
    assert sqltree.load(spark, "penguins")._model == tree._model
    assert spark.sql("SELECT * FROM sales.sqltree_rules WHERE model = 'Penguins'").count() == tree.n_leaves
    assert all(column.description for column in spark.catalog.listColumns("sqltree_nodes"))
    with pytest.raises(SqlTreeError, match="already a model named 'Penguins'"):
        other.save(spark, "penguins")

    sqltree.drop(spark, "PENGUINS")
    assert spark.sql("SELECT DISTINCT model FROM sqltree_rules").collect() == [("007",)]
    with pytest.raises(SqlTreeError, match="no model 'penguins'"):
        sqltree.load(spark, "penguins")
    assert held_by(spark) == before


def test_an_ensemble_is_kept_whole(spark, schema):
    boosted = sqltree.Ensemble(ensembles.random_boosted(0, n_rounds=2, n_classes=3))
    boosted.save(spark, "m")
    assert sqltree.load(spark, "m")._model == boosted._model
    assert sqltree.models(spark)[["algorithm", "n_trees"]].to_numpy().tolist() == [["boosted", 6]]


def test_a_replacement_that_is_cut_short_leaves_one_whole_model(spark, schema, tree, other, monkeypatch):
    from sqltree.engines.spark.catalog import SparkCatalog

    def interrupted(step):
        run = SparkCatalog._run

        def stop(self, action, table, **values):
            if (action, table.name) == step:
                raise KeyboardInterrupt
            return run(self, action, table, **values)

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(SparkCatalog, "_run", stop)
            other.save(spark, "m", replace=True)
        return sqltree.load(spark, "m")._model

    tree.save(spark, "M")
    assert interrupted(("write", "sqltree_models")) == tree._model
    assert interrupted(("rename", "sqltree_nodes")) == other._model
    assert list(sqltree.models(spark)[["model", "n_leaves"]].itertuples(index=False)) == [("m", 2)]
    sqltree.drop(spark, "m")
    assert spark.table("sqltree_node_classes").count() == spark.table("sqltree_models").count() == 0


def test_a_foreign_table_is_left_alone(spark, schema, tree):
    spark.range(3).write.saveAsTable("sqltree_nodes")
    with pytest.raises(SqlTreeError, match="sqltree_nodes lacks the column model"):
        tree.save(spark, "m")
    assert [table.name for table in spark.catalog.listTables() if not table.isTemporary] == ["sqltree_nodes"]
