"""`first_splits` forces the top of a tree, and the rest is learnt."""

import numpy as np
import pandas as pd
import pytest

import sqltree
from tests.cli.running import invoke, success
from tests.learn.samples import mixed

pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqlTreeWarning")


def splits_at(tree, depth):
    nodes = tree.nodes.query(f"depth == {depth} and not is_leaf")
    return set(zip(nodes["split_feature"], nodes["threshold_exact"].fillna(""), strict=True))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"ccp_alpha": 10},
        {"prune": "pre"},
        {"prune": "post"},
        {"algorithm": "c45"},
        {"max_leaves": 4},
        {"min_gain": 1},
    ],
)
def test_no_pruning_removes_a_forced_split(options):
    frame = mixed(200).assign(noise=np.random.default_rng(9).random(200))
    tree = sqltree.train(frame, "y", first_splits=[("noise", 0.5), ("count", 2)], max_depth=3, **options)
    assert (splits_at(tree, 0), splits_at(tree, 1)) == ({("noise", "0.5")}, {("count", "2.0")})
    assert tree.candidates.query("chosen and node_id == 0")["threshold"].tolist() == [0.5]


@pytest.mark.usefixtures("either_search")
def test_below_a_forced_split_is_the_tree_of_its_rows():
    frame, options = mixed(300, gaps=0), {"prune": "none"}
    tree = sqltree.train(frame, "y", first_splits=("count", 1), max_depth=3, **options)
    for rows in (frame[frame["count"] <= 1], frame[frame["count"] > 1]):
        alone = sqltree.train(rows, "y", max_depth=2, **options)
        assert tree.predict_proba(rows).to_numpy() == pytest.approx(alone.predict_proba(rows).to_numpy())


@pytest.mark.usefixtures("either_search")
@pytest.mark.parametrize("feature", ["count", "colour"])
def test_a_feature_alone_gets_its_own_best_split(feature):
    options = {"prune": "none", "max_depth": 1}
    forced = sqltree.train(mixed(300), "y", first_splits=feature, **options)
    alone = sqltree.train(mixed(300), "y", features=[feature], **options)
    assert forced.nodes["condition"].tolist() == alone.nodes["condition"].tolist()


def test_dates_categories_and_levels_are_taken_as_typed():
    frame = mixed(200, gaps=0).assign(
        day=pd.date_range("2024-01-01", periods=200).date, grade=lambda f: np.array(list("ABC"))[f.index % 3]
    )
    wanted = {"day": "2024-03-31", "colour": ["red", "grey"], "grade": "A"}
    options = {"ordered": {"grade": list("ABC")}, "prune": "none", "max_depth": 3}
    tree = sqltree.train(frame, "y", first_splits=wanted, **options)
    cells = [
        frame["day"] <= pd.Timestamp("2024-03-31").date(),
        frame["colour"].isin(["red", "grey"]),
        frame["grade"] == "A",
    ]
    assert len(set(zip(tree.apply(frame), *cells, strict=True))) == tree.n_leaves == 8
    again = sqltree.train(frame, "y", first_splits=tree.options["first_splits"], **options)
    assert again.to_dict() == tree.to_dict()


def test_a_node_that_one_split_cannot_divide_takes_the_next():
    first_splits = [("even", 0), ("even", 0.5), ("count", 2)]
    tree = sqltree.train(mixed(200, gaps=0), "y", first_splits=first_splits, prune="none", max_depth=3)
    assert splits_at(tree, 1) == {("count", "2.0"), ("even", "0.5")}


def test_the_command_line(tmp_path, capfd):
    mixed(100).to_csv(tmp_path / "rows.csv", index=False)
    flags = ["--first-splits", "colour:red|blue,even:0.25", "--min-samples-leaf", "5%", "--max-depth", "2"]
    success(
        invoke(
            capfd,
            "train",
            str(tmp_path / "rows.csv"),
            "--target",
            "y",
            "--db",
            str(tmp_path / "m.db"),
            *flags,
        )
    )
    assert splits_at(sqltree.load(tmp_path / "m.db", "y"), 1) == {("even", "0.25")}


@pytest.mark.parametrize(
    ("options", "fault"),
    [
        ({"first_splits": "evn"}, "Did you mean 'even'"),
        ({"first_splits": ["even", "y"]}, "must name features"),
        ({"first_splits": [("even", "high")]}, "needs a threshold such as 50000 for 'even'"),
        ({"first_splits": [("colour", "pink")]}, "must name categories of 'colour'"),
        ({"first_splits": [("even", 99)]}, "does not divide the training rows"),
        ({"first_splits": [3]}, "3 is neither"),
        ({"first_splits": ["even", "count"], "max_depth": 1}, "more than max_depth=1"),
        ({"first_splits": [("count", 2), ("skewed", 1)], "max_leaves": 3}, "more leaves than max_leaves=3"),
    ],
)
def test_a_wrong_first_split_is_named(options, fault):
    with pytest.raises(sqltree.SqlTreeError, match=fault):
        sqltree.train(mixed(60), "y", prune="none", **options)
