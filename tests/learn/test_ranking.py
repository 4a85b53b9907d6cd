"""The default ranks rare outcomes, gives honest probabilities, and invents no structure."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import sqltree
from tests.learn.samples import mixed
from tests.reference import PENGUINS

pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqlTreeWarning")


def rare(n_rows, seed):
    """About 5% respond, and in no segment do most. Gives the rows and each one's true chance."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.random((n_rows, 3)), columns=["age", "spend", "noise"])
    frame["channel"] = random.choice(["mail", "phone", "web"], n_rows)
    chance = 0.01 + 0.15 * (frame["spend"] > 0.8) + 0.2 * (frame["age"] < 0.2) * (frame["channel"] == "web")
    return frame.assign(y=np.where(random.random(n_rows) < chance, "yes", "no")), chance


def test_a_rare_outcome_is_ranked_nearly_as_well_as_the_truth_ranks_it():
    (frame, _), (fresh, chance) = rare(4000, 0), rare(20_000, 1)
    tree = sqltree.train(frame, "y")
    assert (tree.options["pruning_risk"], tree.options["criterion"]) == ("log_loss", "gain")
    assert tree.n_leaves < 12
    assert tree.evaluate(fresh).auc > roc_auc_score(fresh["y"] == "yes", chance) - 0.02
    with pytest.warns(sqltree.SqlTreeWarning, match="only its root.*pruning_risk='log_loss'"):
        assert sqltree.train(frame, "y", pruning_risk="error").n_leaves == 1


def test_the_default_is_accurate_on_the_penguins():
    scores = sqltree.cross_validate(PENGUINS, "species", folds=3, exclude=["fold"])
    assert scores["accuracy"].mean() > 0.94
    assert scores["log_loss"].mean() < 0.25


def test_even_classes_are_judged_by_the_brier_score_and_a_chosen_criterion_stays():
    options = sqltree.train(mixed(100), "y", max_depth=1).options
    assert (options["pruning_risk"], options["criterion"]) == ("brier", "gini")
    options = sqltree.train(rare(200, 0)[0], "y", max_depth=1, criterion="gini").options
    assert (options["pruning_risk"], options["criterion"]) == ("log_loss", "gini")


@pytest.mark.parametrize("kind", ["even", "rare", "numbers"])
def test_noise_gives_the_root_and_a_warning(kind):
    """Each group is a table of noise of its own."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.random(1200), "c": random.choice(list("abcdef"), 1200)})
    draws = random.random(1200)
    frame["y"] = {"even": draws < 0.5, "rare": draws < 0.2, "numbers": draws}[kind]
    grouped = sqltree.train(frame.assign(g=np.arange(1200) % 20), "y", by="g", max_depth=4)
    assert (grouped.nodes.groupby("tree_id").size() > 1).sum() <= 2
    with pytest.warns(sqltree.SqlTreeWarning, match="only its root.*prune='none'"):
        assert sqltree.train(frame, "y", max_depth=4).n_leaves == 1


def coin_flips():
    flips = pd.DataFrame({"x": range(400), "y": np.random.default_rng(0).choice(["heads", "tails"], 400)})
    return pd.concat([flips] * 3, ignore_index=True)


def test_copies_of_a_row_do_not_look_predictable():
    assert sqltree.train(coin_flips(), "y").n_leaves == 1
    scores = sqltree.cross_validate(coin_flips(), "y", folds=2, prune="none", max_depth=12)
    assert scores["accuracy"].mean() == pytest.approx(0.5, abs=0.07)


def test_an_oversampled_class_does_not_look_predictable():
    frame = rare(1500, 0)[0][["noise", "y"]]
    assert sqltree.train(pd.concat([frame, *[frame[frame["y"] == "yes"]] * 15]), "y").n_leaves == 1


def test_copies_in_the_users_own_folds_are_named():
    with pytest.warns(sqltree.SqlTreeWarning, match="100% of the rows have a copy in another fold of 'part'"):
        sqltree.cross_validate(coin_flips().assign(part=lambda f: f.index // 400), "y", "part", max_depth=0)


@pytest.mark.parametrize("wrong", [0, 0.2])
def test_rows_that_repeat_by_nature_get_their_splits(wrong):
    random = np.random.default_rng(0)
    stores = random.integers(50 if not wrong else 120, size=1000)
    frame = pd.DataFrame({"store": [f"s{n}" for n in stores]})
    frame["y"] = (stores % 2 == 0) ^ (random.random(1000) < wrong)
    assert sqltree.train(frame, "y", max_depth=2).evaluate(frame).accuracy > 0.97 - wrong


@pytest.mark.parametrize("options", [{}, {"prune": "post"}])
def test_a_constant_added_to_the_target_changes_no_fold_and_no_split(options):
    frame = mixed(300, n_classes=0).assign(y=lambda f: (f["y"] * 64).round() / 64)
    frames = frame, frame.assign(y=frame["y"] + 4096)
    plain, shifted = (sqltree.train(each, "y", max_depth=4, **options) for each in frames)
    assert plain.n_leaves > 3
    assert plain.nodes["condition"].tolist() == shifted.nodes["condition"].tolist()
    plain, shifted = (sqltree.cross_validate(each, "y", 2, max_depth=1, prune="none") for each in frames)
    assert plain["rmse"].tolist() == pytest.approx(shifted["rmse"].tolist())


def test_a_regression_keeps_steps_that_are_tiny_beside_its_largest():
    frame = pd.DataFrame(np.random.default_rng(0).integers(4, size=(400, 2)), columns=["large", "small"])
    frame["y"] = 1000.0 * frame["large"] + frame["small"] + 0.5
    assert sqltree.train(frame, "y").evaluate(frame).rmse == pytest.approx(0, abs=1e-9)


def test_smoothing_is_hierarchical_shrinkage(tmp_path):
    frame = pd.DataFrame({"x": range(10), "y": list("aaaaaabbba")})
    tree = sqltree.train(frame, "y", prune="none", smoothing=10)
    right = 0.3 + (0.75 - 0.3) / (1 + 10 / 10)
    expected = [0.3 - 0.3 / 2] * 6 + [right + 0.25 / (1 + 10 / 4)] * 3 + [right - 0.75 / (1 + 10 / 4)]
    assert tree.predict_proba(frame)["b"].tolist() == pytest.approx(expected)
    tree.save(tmp_path / "m.duckdb", "m")
    assert sqltree.load(tmp_path / "m.duckdb", "m").predict_proba(frame)["b"].tolist() == pytest.approx(
        expected
    )
    assert tree.refit(frame).predict_proba(frame)["b"].tolist() == pytest.approx(expected)
    assert tree.rules["confidence"].tolist() == [1, 1, 1]


@pytest.mark.parametrize(
    ("options", "is_smoothed"),
    [
        ({}, True),
        ({"smoothing": 0}, False),
        ({"pruning_risk": "error"}, True),
        ({"prune": "none"}, False),
        ({"ccp_alpha": 0.01}, False),
        ({"algorithm": "c45"}, False),
        ({"algorithm": "id3"}, False),
    ],
)
def test_smoothing_is_automatic_only_with_the_automatic_strength(options, is_smoothed):
    frame = pd.DataFrame({"x": range(40), "y": ["a"] * 20 + ["b"] * 20})
    tree = sqltree.train(frame, "y", **options)
    assert (tree.options["smoothing"] > 0, tree.predict_proba(frame).to_numpy().min() > 0) == (
        is_smoothed,
    ) * 2


def test_the_scale_of_the_weights_changes_nothing():
    frame = rare(800, 0)[0]
    light, heavy = (sqltree.train(frame.assign(w=w), "y", weight="w", max_depth=3) for w in (1e-3, 1e3))
    assert light.n_leaves > 1
    assert light.predict_proba(frame).to_numpy() == pytest.approx(heavy.predict_proba(frame).to_numpy())


@pytest.mark.parametrize(
    ("n_classes", "options", "fault"),
    [
        (2, {"pruning_risk": "logloss"}, "Did you mean 'log_loss'"),
        (2, {"pruning_risk": "brier", "prune": "none"}, "pruning_risk belongs to"),
        (2, {"pruning_risk": "brier", "ccp_alpha": 0.1}, "ccp_alpha has made that choice"),
        (2, {"smoothing": -1}, "smoothing must be"),
        (0, {"pruning_risk": "brier"}, "is for classes"),
    ],
)
def test_a_wrong_risk_or_smoothing_is_named(n_classes, options, fault):
    with pytest.raises(sqltree.SqlTreeError, match=fault):
        sqltree.train(mixed(30, n_classes=n_classes), "y", **options)
