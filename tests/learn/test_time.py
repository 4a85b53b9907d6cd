"""Where the target moves with time, a model is judged on later rows."""

import numpy as np
import pandas as pd
import pytest

import sqltree
from sqltree import SqlTreeError
from tests.learn.tables import customers, each_learner, walk

pytestmark = pytest.mark.filterwarnings("ignore:The tree is only its root")


@each_learner
@pytest.mark.parametrize("options", [{}, {"time": "day"}, {"time": "day", "gap": "2 weeks"}], ids=str)
def test_a_random_walk_has_the_error_of_an_unseen_period(train, options):
    model = train(walk(), "y", **options)
    assert model.held_out["method"] == "later periods"
    assert model.held_out["rmse"] > 3  # On random rows it is about 1.
    assert "later periods" in str(model)


@each_learner
def test_a_rule_that_turns_round_gets_the_later_figure(train):
    x, week = np.random.default_rng(0).random(1000), np.arange(1000) // 10
    rows = pd.DataFrame({"week": week, "x": x, "y": (x > 0.5) ^ (week >= 80)})
    assert train(rows, "y", time="week", features=["x"]).held_out["accuracy"] < 0.7  # Random rows give 0.8.


@each_learner
def test_a_date_that_the_target_ignores_leaves_the_folds_random(train):
    rows = walk().assign(y=lambda rows: 10 * rows["x"] + np.random.default_rng(1).normal(size=len(rows)))
    assert train(rows, "y").held_out["method"] == "random rows"


@each_learner
def test_time_and_entity_together_test_new_entities_later(train):
    rows = customers().assign(month=lambda rows: rows.groupby("customer_id").cumcount())
    figures = train(rows, "y", time="month", entity="customer_id").held_out
    assert figures["method"] == "later periods of new entities"
    assert figures["auc"] < 0.65


@pytest.mark.parametrize("options", [{"prune": "post"}, {"prune": "pre"}, {"validation": 0.25}], ids=str)
def test_every_way_of_pruning_judges_on_later_rows(options):
    figures = sqltree.train(walk().assign(y=lambda rows: rows["y"] > -5), "y", time="day", **options).held_out
    assert figures["method"] == "later periods"


def test_cross_validation_trains_only_on_rows_before_the_gap():
    rows = pd.DataFrame({"t": np.arange(400), "x": np.arange(400) * 1.0, "y": np.arange(400) + 0.5})
    options = {"folds": 3, "time": "t", "features": ["x"], "prune": "none"}
    near, far = (sqltree.cross_validate(rows, "y", gap=gap, **options)["mae"] for gap in (0, 30))
    assert near.tolist() == pytest.approx([50.5] * 3, abs=2)
    assert (far - near).tolist() == pytest.approx([30] * 3, abs=1)


@each_learner
@pytest.mark.parametrize(
    ("day", "options", "fault"),
    [
        (walk()["day"].mask(walk().index == 7), {"time": "day"}, "'day'.*missing"),
        (pd.Timestamp("2020-01-01"), {"time": "day"}, "'day' is the same in all rows"),
        (walk()["day"], {"time": "day", "gap": "3 years"}, "gap=.*leaves no earlier row"),
        (np.arange(500), {"time": "day", "gap": "3 days"}, "`gap` must be a number"),
        (walk()["day"], {"gap": 3}, "gap.*time"),
    ],
    ids=["missing", "constant", "long gap", "unit", "no time"],
)
def test_a_time_that_cannot_serve_is_refused(train, day, options, fault):
    with pytest.raises(SqlTreeError, match=fault):
        train(walk().assign(day=day), "y", **options)


def test_with_a_time_the_load_report_does_not_claim_that_a_found_key_is_held_out():
    rows = customers().assign(month=lambda rows: rows.groupby("customer_id").cumcount())
    tree = sqltree.train(rows, "y", time="month", max_depth=2)
    assert tree.held_out["method"] == "later periods"
    assert "name it as `entity`" in tree.load_report.left_out["customer_id"]
