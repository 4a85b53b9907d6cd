"""Packed trees, reasons, refits and comparisons give on Spark what they give in DuckDB."""

from dataclasses import replace
from functools import partial

import pandas as pd
import pytest

import sqltree
from sqltree import score
from sqltree.engines.connect import connect
from sqltree.score.evaluate import reference
from sqltree.sql.dialects import Tuning

pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqlTreeWarning")


def test_a_packed_tree(spark, penguins):
    options = {
        "algorithm": "c45",
        "by": "sex",
        "categorical": ["flipper_length_mm"],
        "prune": "none",
        "max_depth": 3,
    }
    features = ["island", "bill_length_mm", "body_mass_g", "year", "flipper_length_mm"]
    tree = sqltree.train(penguins, "species", features=features, costs={("Gentoo", "Adelie"): 9}, **options)
    expected = tree.predict_proba(penguins), tree.predict(penguins)
    assert max(map(len, tree._model.named_categories.values())) > Tuning().max_compared_categories
    with connect(spark) as engine:
        engine.tuning = replace(engine.tuning, inlined_terms=0)
        pd.testing.assert_frame_equal(score.predict_proba(engine, tree._model, penguins), expected[0])
        pd.testing.assert_series_equal(score.predict(engine, tree._model, penguins), expected[1])


def test_reasons(spark, tree, penguins):
    tree = tree.with_decision(positive="Gentoo")
    found, expected = (tree.reasons(penguins, 2, con=con).fillna("").to_dict() for con in (spark, None))
    assert found == expected


@pytest.mark.parametrize(
    "options", [{"target": "species", "algorithm": "c45"}, {"target": "body_mass_g"}], ids=str
)
def test_refit_and_compare(spark, penguins, options):
    early = pd.read_parquet(penguins).query("year < 2009")
    tree = sqltree.train(early, exclude=["id"], max_depth=2, prune="none", **options)
    found, expected = (tree.refit(penguins, con=con) for con in (spark, None))
    pd.testing.assert_frame_equal(found.nodes, expected.nodes)
    there, here = (sqltree.compare(tree, found, penguins, con=con) for con in (spark, None))
    pd.testing.assert_frame_equal(there.segments, here.segments)
    pd.testing.assert_frame_equal(there.figures, here.figures)


def test_distributions_and_drift(spark, penguins, monkeypatch):
    options = {"features": ["island", "bill_length_mm"], "max_depth": 1, "prune": "none"}
    there, here = (sqltree.train(penguins, "sex", con=con, **options) for con in (spark, None))
    assert there._model.distributions == here._model.distributions
    found, expected = (there.feature_drift(penguins, by="island", con=con) for con in (spark, None))
    pd.testing.assert_frame_equal(found, expected)
    monkeypatch.setattr(reference, "GREATEST_SAMPLE", 150)
    assert here.with_reference(penguins, con=spark).drift(penguins).attrs["verdict"] == "steady"


def test_shapley_values_effects_and_segments(spark, penguins):
    features = ["island", "bill_length_mm"]
    model = sqltree.train_boosted(penguins, "sex", features=features, n_trees=2, max_depth=2)
    for ask in (
        partial(model.contributions, method="shap"),
        partial(model.effects, features=features),
        partial(model.evaluate_by, column="year"),
    ):
        pd.testing.assert_frame_equal(ask(penguins, con=spark), ask(penguins))
