"""Spark and DuckDB learn the same tree from the same file."""

import datetime
import json
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import sqltree
from tests.reference import TEXTBOOK
from tests.spark.helpers import real_set, train_in_both

EXPECTED = json.loads((TEXTBOOK / "expected.json").read_text("utf-8"))
TABLES = ["watermelon_2.0", "weather_numeric", "loan_missing"]
"""Each level costs Spark seconds, so one table stands for each case: an empty branch, a threshold, a gap."""


def as_parquet(file, folder, numeric=()):
    table = pd.read_csv(TEXTBOOK / file, dtype=str).astype(dict.fromkeys(numeric, float))
    table.to_parquet(folder / f"{file}.parquet")
    return folder / f"{file}.parquet", table


@pytest.mark.parametrize("name", TABLES)
def test_textbook(spark, tmp_path, name):
    entry = EXPECTED[name]
    path, table = as_parquet(entry["file"], tmp_path, entry["numeric"])
    options = {
        "features": entry["features"],
        "categorical": [feature for feature in entry["features"] if feature not in entry["numeric"]],
        "classes": list(table[entry["target"]].unique()),
    }
    tree = train_in_both(spark, path, entry["target"], algorithm="id3", **options)
    assert tree.to_dict() == entry["id3"]["tree"]


@pytest.mark.parametrize(("figure", "prune"), [("pre_strict", "pre"), ("post_nonstrict", "post")])
def test_textbook_pruning(spark, tmp_path, figure, prune):
    entry = EXPECTED["pruning"]
    (training, _), (validation, _) = (as_parquet(entry[part], tmp_path) for part in ("train", "validation"))
    options = {"features": entry["navel_first"]["order"], "classes": ["是", "否"], "validation": validation}
    tree = train_in_both(spark, training, "好瓜", algorithm="id3", prune=prune, **options)
    assert tree.to_dict() == entry["navel_first"][figure]["tree"]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("penguins", {"ccp_alpha": 0.004, "class_weight": "balanced", "max_depth": 3}),
        ("vote", {"missing": "fractional", "prune": "none", "max_leaves": 5}),
        ("auto-mpg", {"ccp_alpha": 0.5, "max_depth": 3}),
        ("penguins", {"by": "island", "criterion": "gain", "prune": "error", "max_depth": 2}),
    ],
    ids=["cart", "fractional", "regression", "grouped"],
)
def test_real_sets(spark, tmp_path, name, options):
    path, target = real_set(name, tmp_path)
    train_in_both(spark, path, target, exclude=["fold"], **options)


def test_c45_with_a_raised_subtree(spark, tmp_path):
    path, target = real_set("credit-a", tmp_path)
    options = {"features": ["A2", "A4", "A10", "A14"], "algorithm": "c45", "max_depth": 3}
    tree = train_in_both(spark, path, target, **options)
    assert set(tree.pruning.action) == {"collapse", "prune", "raise"}


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("adult", {"max_depth": 3, "features": ["age", "fnlwgt", "capital-gain", "occupation"]}),
        ("adult", {"max_depth": 2, "max_bins": 32, "features": ["age", "fnlwgt", "capital-gain"]}),
        ("abalone", {"max_depth": 2, "task": "regression", "weight": "fold"}),
        ("abalone", {"max_depth": 2, "task": "classification", "criterion": "gain"}),
    ],
    ids=["exact", "max_bins", "regression", "many classes"],
)
def test_histograms(spark, tmp_path, tune, name, options):
    from sqltree.engines.spark.engine import SparkEngine

    path, target = real_set(name, tmp_path)
    options = options | {"exclude": ["fold"], "prune": "none"}
    usual = sqltree.train(path, target, **options)
    # In both, since a candidate that is sure to lose is only exact where the rows are sorted.
    tune(histogram_rows=500)
    tune(SparkEngine, histogram_rows=500, small_rows=2_000)
    statements = []
    tree = train_in_both(spark, path, target, trace=statements.append, **options)
    assert any("count/stored.sql" in statement and "_histogram" in statement for statement in statements)
    assert list(tree.rules.rule) == list(usual.rules.rule)


def test_every_type_of_feature(spark, tmp_path):
    random = np.random.default_rng(0)
    n = random.integers(0, 50, (9, 200))
    instants = pd.Timestamp("2024-03-31 00:30:00.25") + pd.to_timedelta(n[0], "h")
    table = pd.DataFrame(
        {
            "naive": instants.as_unit("us"),
            "zoned": instants.as_unit("us").tz_localize("UTC")[::-1],
            "day": [datetime.date(1969, 12, 1) + datetime.timedelta(int(k)) for k in n[1]],
            "huge": 2**62 + n[2],
            "money": [Decimal(10**20 + int(k)) / 1000 + Decimal("0.000") for k in n[3]],
            "single": np.where(n[4] < 5, np.nan, n[4] / 10).astype("float32"),
            "endless": np.where(n[5] > 40, np.inf, n[5]),
            "flag": n[6] > 25,
            "a `b`.${c}": np.array(["it's", "a\\b", "${x}", "A", "a", "猫"])[n[7] % 6],
            "wide": [f"c{k}" for k in n[8]],
            "list": [[k] for k in n[8]],
            "y": (n[:4].sum(axis=0) > 100).astype(float),
        }
    )
    table.to_parquet(tmp_path / "typed.parquet")
    tree = train_in_both(spark, tmp_path / "typed.parquet", "y", prune="none", max_depth=2)
    assert set(tree.candidates.feature) == set(table) - {"list", "y"}


def test_the_default_draws_folds_and_is_repeatable(spark, tmp_path):
    """Engines hash differently, so the folds are not DuckDB's. The layout of the rows still has no say."""
    path, target = real_set("iris", tmp_path)
    rows = spark.read.parquet(str(path)).drop("fold")
    first, second = (sqltree.train(data, target, max_depth=2) for data in (rows, rows.repartition(3)))
    pd.testing.assert_frame_equal(first.pruning, second.pruning)
    assert first.options["pruning_judge"] == "10 folds"
    assert first.evaluate(path).accuracy > 0.95


def test_cross_validation(spark, tmp_path):
    path, target = real_set("iris", tmp_path)
    table = pd.read_parquet(path)
    table.assign(fold=table.fold % 2).to_parquet(path)
    options = {"folds": "fold", "prune": "none", "max_depth": 1}
    found = sqltree.cross_validate(path, target, con=spark, **options)
    pd.testing.assert_frame_equal(found, sqltree.cross_validate(path, target, **options))
    drawn = sqltree.cross_validate(path, target, con=spark, **options | {"folds": 2, "max_depth": 0})
    assert list(drawn.n_rows) == [75, 75]
