"""Where new data falls in a tree, against training."""

import math
from collections import Counter

import pandas as pd
import pytest

import sqltree
from sqltree import SqlTreeError, Tree
from tests import walker
from tests.models import build, leaf, split
from tests.score.training import events, load

pytestmark = pytest.mark.filterwarnings("ignore:The features and the score are not checked")

STUMP = Tree(build(split(0, 0.5, leaf(4, 1), leaf(0, 5))))


def test_figures_of_a_stump_worst_first():
    found = STUMP.drift(pd.DataFrame({"x": [0] * 8 + [1] * 2, "y": ["a", "b"] * 4 + ["b", None]}))
    assert found["rule"].tolist() == ["x > 0.5", "x <= 0.5", "all rows"]
    assert found["psi"].tolist() == pytest.approx([0.3 * math.log(2.5), 0.3 * math.log(1.6), 0])
    assert found[["train_share", "share", "n_rows"]].to_numpy().tolist() == [
        [0.5, 0.2, 2],
        [0.5, 0.8, 8],
        [1, 1, 10],
    ]
    assert found["prediction"].tolist() == ["b", "a", "b"]
    assert found["train_outcome"].tolist() == pytest.approx([1, 0.8, 0.6])
    assert found["outcome"].tolist() == pytest.approx([1, 0.5, 5 / 9])


def test_an_empty_node_counts_as_half_a_row_and_the_target_is_optional():
    worst = STUMP.drift(pd.DataFrame({"x": [0] * 10})).iloc[0]
    assert (worst["node_id"], worst["share"]) == (2, 0)
    assert worst["psi"] == pytest.approx(0.45 * math.log(10))
    assert math.isnan(worst["outcome"])


@pytest.mark.filterwarnings("ignore:Column .drink. holds")
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"algorithm": "c45"},
        {"algorithm": "id3", "by": "region"},
        {"by": "region", "class_weight": "balanced"},
        {"weight": "w", "class_weight": {"low": 3}},
        {"target": "w"},
        {"target": "w", "missing": "fractional"},
    ],
    ids=str,
)
def test_training_data_has_not_drifted(con, options):
    types, rows = events(200, seed=0)
    weighed = [row | {"w": 0.5 + at % 7 / 3} for at, row in enumerate(rows)]
    table = load(con, types | {"w": "DOUBLE"}, weighed)
    tree = sqltree.train(table, **{"target": "y"} | options, max_depth=3, prune="none", con=con)
    found = tree.drift(table, con=con)
    assert len(found) == len(tree.nodes) > 5
    assert found["share"].tolist() == pytest.approx(found["train_share"].tolist())
    assert found["outcome"].tolist() == pytest.approx(found["train_outcome"].tolist(), nan_ok=True)
    assert found["psi"].max() < 1e-12
    if tree.classes:
        found = tree.with_decision(positive="low").drift(table, con=con)
        for name in ("positive_rate", "positive_lift", "positive_share"):
            assert found[name].tolist() == pytest.approx(found[f"train_{name}"].tolist(), nan_ok=True)


@pytest.mark.filterwarnings("ignore::sqltree.SqlTreeWarning")
@pytest.mark.parametrize("algorithm", ["cart", "c45"])
def test_rows_at_each_node_are_the_walkers(con, algorithm):
    table = load(con, *events(200, seed=0))
    tree = sqltree.train(table, "y", algorithm=algorithm, max_depth=4, prune="none", con=con)
    types, rows = events(150, seed=1, unseen=True)
    nodes, expected = tree._model.trees[0].nodes, Counter()
    for row in rows:
        for node, part in walker.arrivals(tree._model, row):
            expected[node.id] += part
    for node in reversed(nodes[1:]):
        expected[node.parent] += expected[node.id]
    found = tree.drift(load(con, types, rows), con=con).sort_values("node_id")
    assert found["n_rows"].tolist() == pytest.approx([expected[node.id] for node in nodes])


@pytest.mark.parametrize("counts", [(500, 500), (100, 900)], ids=["like its rows", "like its weights"])
def test_data_without_trainings_weights_has_not_drifted(counts):
    frame = pd.DataFrame({"x": [0, 1] * 500, "y": ["a", "b"] * 500, "w": [1, 9] * 500})
    tree = sqltree.train(frame, "y", weight="w", prune="none")
    assert tree.drift(pd.DataFrame({"x": [0] * counts[0] + [1] * counts[1]})).attrs["verdict"] == "steady"
    assert tree.drift(pd.DataFrame({"x": [0] * 900 + [1] * 100})).attrs["verdict"] == "moved"


def test_no_rows_are_refused():
    with pytest.raises(SqlTreeError, match="no rows"):
        STUMP.drift(pd.DataFrame({"x": [1.0]})[:0])


def test_the_positive_class_against_training():
    data = pd.DataFrame({"x": [0] * 8 + [1] * 3, "y": ["a", "b"] * 4 + ["a", "b", None]})
    found = STUMP.drift(data).set_index("node_id").filter(like="positive")
    assert found.loc[1].to_dict() == pytest.approx(
        {"train_positive_rate": 0.8, "train_positive_lift": 2, "train_positive_share": 1}
        | {"positive_rate": 0.5, "positive_lift": 1, "positive_share": 0.8}
    )
    assert (
        STUMP.drift(data[["x"]])[["positive_rate", "positive_lift", "positive_share"]].isna().all(axis=None)
    )


def rows_at_rate(n, rate, **others):
    return pd.DataFrame({"x": 0, "y": ["a"] * round(n * rate) + ["b"] * round(n * (1 - rate)), **others})


def root_of(frame):
    return frame[(frame["tree_id"] == 0) & (frame["node_id"] == 0)].iloc[0]


@pytest.mark.parametrize(
    ("n", "rate", "moved"), [(1000, 0.1, False), (1000, 0.13, False), (1000, 0.15, True), (4, 0.5, False)]
)
def test_a_rate_has_moved_beyond_chance(n, rate, moved):
    assert root_of(Tree(build(leaf(100, 900))).drift(rows_at_rate(n, rate)))["outcome_moved"] == moved


def test_the_scale_of_weights_does_not_move_a_rate():
    tree = sqltree.train(rows_at_rate(200, 0.1, w=1e6), "y", weight="w", prune="none")
    found = [root_of(tree.drift(rows_at_rate(200, rate, w=1e6)))["outcome_moved"] for rate in (0.15, 0.3)]
    assert found == [False, True]


def test_a_mean_has_moved_or_is_not_known():
    rows = pd.DataFrame({"x": 0, "y": [at % 10 + 0.5 for at in range(400)]})
    tree = sqltree.train(rows, "y", prune="none")
    found = [root_of(tree.drift(rows.assign(y=rows["y"] + rise)))["outcome_moved"] for rise in (0, 0.5, 0.7)]
    assert found == [False, False, True]
    assert tree.drift(rows[["x"]])["outcome_moved"].isna().all()


@pytest.mark.filterwarnings("ignore:Unseen categories")
def test_unseen_groups_are_counted_and_raise_the_index():
    tree = Tree(build(leaf(5, 5), groups={"north": leaf(5, 0), "south": leaf(0, 5)}))
    assert tree.drift(pd.DataFrame({"region": ["north", "south"]})).attrs["psi"] == 0
    found = tree.drift(pd.DataFrame({"region": ["north", "south"] * 2 + ["east", "east", "west", None]}))
    assert root_of(found)[["n_unseen_groups", "n_unseen_rows"]].tolist() == [2, 3]
    assert found.attrs["unseen_groups"] == {"east": 2, "west": 1}
    assert found.attrs["psi"] == pytest.approx(2 * 0.25 * math.log(2) + (0.5 - 1 / 16) * math.log(8))


def test_the_index_is_the_sum_over_the_leaves():
    found = STUMP.drift(pd.DataFrame({"x": [0] * 8 + [1] * 2}))
    assert found.attrs["psi"] == pytest.approx(0.3 * math.log(4))


def test_smoothing_is_not_taken_for_a_change_in_the_outcome():
    rows = pd.DataFrame({"x": [0, 1, 2] * 20, "y": [0.0, 10.0, 50.0] * 20})
    tree = sqltree.train(rows, "y", task="regression", prune="none", smoothing=40)
    assert tree.predict(rows)[2] == pytest.approx(38)
    found = tree.drift(rows)
    assert sorted(found["train_outcome"]) == pytest.approx([0, 5, 10, 20, 50])
    assert not found["outcome_moved"].any()
    remarks = [line.partition("-- ")[2] for line in tree.to_sql(style="plain").splitlines() if "--" in line]
    assert sorted(remarks) == ["20 rows, mean 0", "20 rows, mean 10", "20 rows, mean 50"]
