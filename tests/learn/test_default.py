"""The default's choice of a tree's size, and cross-validation."""

import numpy as np
import pandas as pd
import pytest

import sqltree
from sqltree.learn.prune.selection import MIN_DEPTH_WITHOUT_EVIDENCE
from tests.learn.samples import mixed

pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqlTreeWarning")


def one_rule(n_rows):
    """A fifth of the labels are wrong."""
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.random((n_rows, 3)), columns=["x", "noise", "more_noise"])
    return frame.assign(y=(frame["x"] > 0.5) ^ (random.random(n_rows) < 0.2))


def test_folds_prune_away_noise_and_the_steps_are_kept():
    tree = sqltree.train(one_rule(500), "y")
    assert (tree.n_leaves, tree.nodes["split_feature"][0]) == (2, "x")
    assert tree.options["pruning_judge"] == "10 folds"
    steps = tree.pruning
    assert steps["alpha"].round(12).is_monotonic_increasing
    assert steps["leaves_after"].iloc[-1] == 1
    last = steps[steps["applied"]].iloc[-1]
    assert last["leaves_after"] == 2
    assert last["validation_risk"] == pytest.approx(2 * 0.2 * 0.8, abs=0.04)  # The Brier score of the truth


def test_large_data_stops_early_and_is_refitted_on_all_rows(resize):
    resize(ten_fold_rows=1000)
    resize(holdout_rows=2000)
    resize(few_outcomes=1000)
    frame = one_rule(6000)
    tree = sqltree.train(frame, "y")
    assert (tree.n_leaves, tree.options["pruning_judge"], tree.nodes["weight"][0]) == (2, "holdout", 6000)
    assert tree.pruning["depth"].max() < 10


def test_a_large_table_with_few_positives_is_judged_by_folds(resize):
    resize(holdout_rows=200)
    frame = one_rule(600).assign(y=lambda f: f["x"] > 0.95)
    assert sqltree.train(frame, "y").options["pruning_judge"] == "3 folds"


@pytest.mark.parametrize(
    "options", [{"class_weight": "balanced"}, {"prune": "none", "missing": "fractional"}]
)
def test_the_groups_of_a_large_table_are_grown_apart_to_the_same_trees(resize, options):
    resize(holdout_rows=100, few_outcomes=0)
    frame = mixed(900).assign(g=["east", "west", None] * 300)
    together = sqltree.train(frame, "y", by="g", max_depth=2, **options)
    resize(separate_group_rows=0)
    pd.testing.assert_frame_equal(
        sqltree.train(frame, "y", by="g", max_depth=2, **options).nodes, together.nodes
    )
    assert together.n_leaves > 6


def test_stopping_early_keeps_the_small_leaves_of_a_target_without_noise(resize):
    resize(ten_fold_rows=1000)
    frame = pd.DataFrame(np.random.default_rng(3).integers(12, size=(4000, 2)), columns=["a", "b"])
    frame["y"] = (frame["a"] > frame["b"]) ^ (frame["a"] * frame["b"] == 49)
    assert sqltree.train(frame, "y").evaluate(frame).accuracy == 1


def test_growth_ends_where_the_folds_reject_level_after_level():
    frame = one_rule(500)
    assert sqltree.train(frame, "y").pruning["depth"].max() < MIN_DEPTH_WITHOUT_EVIDENCE
    assert sqltree.train(frame, "y", prune="none").depth > MIN_DEPTH_WITHOUT_EVIDENCE


def test_growth_goes_on_while_the_folds_accept_it():
    frame = pd.DataFrame({"x": [n // 12 for n in range(12 * 18)]}).assign(y=lambda f: f["x"] % 2)
    tree = sqltree.train(frame, "y")
    assert (tree.n_leaves, tree.depth) == (18, 17)


def test_folds_spread_identical_rows():
    frame = pd.DataFrame({"x": ["a", "b", "c"] * 30, "y": ["p", "q", "r"] * 30})
    assert sqltree.train(frame, "y").n_leaves == 3


def test_a_column_of_many_categories_does_not_win_by_memorising():
    frame = one_rule(3000)
    frame["code"] = np.random.default_rng(2).integers(1500, size=3000).astype(str)
    tree = sqltree.train(frame, "y", categorical=["code"], features=["code", "x"], max_depth=4)
    assert set(tree.nodes["split_feature"].dropna()) == {"x"}


def test_a_column_of_many_categories_wins_where_it_holds_the_signal():
    frame = one_rule(3000)
    frame["code"] = (frame["x"] * 100).astype(int).astype(str)
    tree = sqltree.train(frame, "y", categorical=["code"], exclude=["x"], max_depth=4)
    assert tree.nodes["split_feature"][0] == "code"


def test_the_seed_decides_the_folds():
    frame = mixed(200)
    risks = [
        sqltree.train(frame, "y", seed=seed, max_depth=4).pruning["validation_risk"].dropna()
        for seed in (1, 1, 2)
    ]
    assert risks[0].tolist() == risks[1].tolist() != risks[2].tolist()


def test_the_type_that_holds_whole_numbers_has_no_say_in_the_folds():
    floats = mixed(200, gaps=0)
    integers = floats.astype({"count": int})
    risks = [
        sqltree.train(f, "y", max_depth=4).pruning["validation_risk"].tolist() for f in (floats, integers)
    ]
    assert risks[0] == risks[1]
    tables = [sqltree.cross_validate(f, "y", folds=2, max_depth=2, prune="none") for f in (floats, integers)]
    pd.testing.assert_frame_equal(*tables)


@pytest.mark.parametrize(("n_classes", "figure"), [(2, "accuracy"), (0, "rmse")])
def test_cross_validation_by_a_column_is_training_without_each_fold(n_classes, figure):
    frame = mixed(150, 6, n_classes).assign(part=lambda f: f.index % 3 * 5)
    options = {"prune": "none", "max_depth": 3}
    table = sqltree.cross_validate(frame, "y", folds="part", **options)
    assert table["fold"].tolist() == [0, 5, 10]
    for row in table.to_dict("records"):
        is_held = frame["part"] == row["fold"]
        tree = sqltree.train(frame[~is_held], "y", exclude=["part"], **options)
        evaluation = tree.evaluate(frame[is_held])
        assert (row["n_rows"], row["n_leaves"]) == (50, tree.n_leaves)
        assert (row[figure], row["baseline"]) == pytest.approx(
            (getattr(evaluation, figure), evaluation.baseline)
        )


def test_drawn_folds_spread_the_classes():
    table = sqltree.cross_validate(mixed(120), "y", folds=4, max_depth=0)
    assert table["n_rows"].tolist() == [30] * 4
    assert table["accuracy"].tolist() == [0.5] * 4


@pytest.mark.parametrize(("folds", "fault"), [(1, "from 2 to"), (50, "too few"), ("even", "is missing in")])
def test_wrong_folds_are_refused(folds, fault):
    with pytest.raises(sqltree.SqlTreeError, match=fault):
        sqltree.cross_validate(mixed(40), "y", folds=folds)
