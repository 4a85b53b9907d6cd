"""Spark and DuckDB learn the same ensemble where no draw has a say, since they hash differently."""

import pandas as pd
import pytest

import sqltree
from tests.learn.samples import mixed
from tests.spark.helpers import held_by


@pytest.mark.parametrize(
    ("train", "n_classes", "options"),
    [
        (sqltree.train_forest, 3, {"bootstrap": False, "max_features": 2}),
        (sqltree.train_boosted, 2, {"early_stopping": False, "monotonic": {"even": 1}, "positive": "k01"}),
        (sqltree.train_boosted, 0, {"early_stopping": False, "quantile": 0.8, "max_depth": 1}),
    ],
    ids=["forest", "boosted", "quantile"],
)
def test_the_same_model(spark, tmp_path, train, n_classes, options):
    path, before = tmp_path / "rows.parquet", held_by(spark)
    mixed(300, n_classes=n_classes).to_parquet(path)
    found, expected = (
        train(path, "y", con=con, **{"n_trees": 2, "max_depth": 2} | options) for con in (spark, None)
    )
    ours, theirs = (model.nodes.drop(columns="prediction") for model in (found, expected))
    pd.testing.assert_frame_equal(ours, theirs, rtol=1e-9, atol=1e-9)
    assert len(ours) >= 6
    assert held_by(spark) == before


def test_a_forest_with_draws_has_an_out_of_bag_score(spark, tmp_path):
    mixed(1000).to_parquet(path := tmp_path / "rows.parquet")
    model = sqltree.train_forest(path, "y", con=spark, n_trees=10, max_depth=1, max_features="all")
    assert model.oob_score == pytest.approx(model.evaluate(path).accuracy, abs=0.04)
    assert model.oob_score > 0.7


def test_a_sampled_table_keeps_up_with_the_model(spark, tmp_path, resize):
    resize(sampled_rows=500, boosting_sample=400)
    training, validation = tmp_path / "training.parquet", tmp_path / "validation.parquet"
    frame = mixed(2000)
    frame.loc[:20, "skewed"] = -float("inf")
    frame.to_parquet(training)
    mixed(200, seed=1).to_parquet(validation)
    options, before = {"n_trees": 2, "learning_rate": 1, "max_depth": 1}, held_by(spark)
    model = sqltree.train_boosted(training, "y", con=spark, validation=validation, **options)
    assert model.n_trees == 2
    assert model.held_out["loss"] == pytest.approx(model.evaluate(validation).log_loss)
    assert held_by(spark) == before
