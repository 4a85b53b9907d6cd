"""Values and tables at which a learner is likely to go wrong."""

import inspect
import math
import sys

import numpy as np
import pandas as pd
import pytest

import sqltree
from tests.learn.samples import assert_same, from_sql, mixed, outline

pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqlTreeWarning")

NEIGHBOURS = [
    ("DOUBLE", "2e-9", "6e-9"),
    ("DOUBLE", "1.2e308", "1.6e308"),
    ("DOUBLE", "-1.7e308", "1.7e308"),
    ("DOUBLE", "1", f"'{math.nextafter(1, 2)}'"),
    ("DOUBLE", "0", "5e-324"),
    ("DOUBLE", "'-inf'", "'inf'"),
    ("DOUBLE", "3", "'inf'"),
    ("FLOAT", "1", "1.0000001"),
    ("INTEGER", "1700000000", "1700000010"),
    ("BIGINT", str(2**53), str(2**53 + 1)),
    ("UBIGINT", str(2**64 - 2), str(2**64 - 1)),
    ("DECIMAL(38,20)", "'1.00000000000000000001'", "'1.00000000000000000002'"),
    ("DATE", "'2024-02-28'", "'2024-02-29'"),
    ("DATE", "'2024-02-28'", "'infinity'"),
    ("TIMESTAMP", "'2024-01-01 00:00:00.000001'", "'2024-01-01 00:00:00.000002'"),
    ("TIMESTAMP_NS", "'2024-01-01 00:00:00.000000001'", "'2024-01-01 00:00:00.000000002'"),
    ("TIME", "'10:00:00'", "'10:00:00.000001'"),
    ("BOOLEAN", "false", "true"),
    ("ENUM('low', 'high')", "'low'", "'high'"),
]


@pytest.mark.usefixtures("either_search")
@pytest.mark.parametrize(("sql_type", "low", "high"), NEIGHBOURS)
def test_a_split_separates_any_two_values(sql_type, low, high):
    tree, predicted = from_sql([(low, "a"), (high, "b")] * 2, sql_type)
    assert predicted == ["a", "b"] * 2
    assert tree.nodes["weight"].tolist() == [4, 2, 2]


def test_zero_and_minus_zero_are_one_value(either_search):
    tree, _ = from_sql([("'-0.0'", "a"), ("0", "b")] * 2, "DOUBLE")
    assert tree.n_leaves == 1


@pytest.mark.usefixtures("either_search")
@pytest.mark.parametrize("known", [("1", "2"), ("7", "7")])
def test_being_missing_can_be_the_split(known):
    tree, predicted = from_sql([*((x, "a") for x in known), ("NULL", "b"), ("'nan'", "b")], "DOUBLE")
    assert predicted == ["a", "a", "b", "b"]
    assert "x IS NULL" in tree.rules.set_index("prediction").at["b", "rule"]


@pytest.mark.parametrize("options", [{}, {"prune": "none"}, {"algorithm": "c45"}, {"algorithm": "id3"}])
@pytest.mark.parametrize(
    "columns",
    [
        {"x": [1, 2, 3], "y": ["a", "a", "a"]},
        {"x": [1], "y": ["a"]},
        {"x": [1, 1, 1], "z": ["k", "k", "k"], "y": ["a", "b", "a"]},
        {"x": [np.nan] * 3, "y": ["a", "b", "a"]},
    ],
)
def test_nothing_to_split_on_gives_a_constant(columns, options):
    tree = sqltree.train(pd.DataFrame(columns), "y", **options)
    assert (tree.n_leaves, tree.to_sql()) == (1, "'a'")


def test_a_large_offset_costs_no_precision(either_search):
    tree, predicted = from_sql([(0, 1e9), (0, 1e9), (1, 1e9 + 1), (1, 1e9 + 1)], "INTEGER", task="regression")
    assert predicted == [1e9, 1e9, 1e9 + 1, 1e9 + 1]
    assert tree.nodes["impurity"].tolist() == [0.25, 0, 0]

    frame = mixed(400, n_classes=0).assign(y=lambda f: (f["y"] * 64).round() / 64)
    plain, shifted = (
        sqltree.train(frame.assign(y=frame["y"] + offset), "y", max_depth=4, prune="none").nodes
        for offset in (0, 2.0**32)
    )
    assert outline(plain)[0] == outline(shifted)[0]
    assert (shifted["value"] - 2.0**32).tolist() == pytest.approx(plain["value"].tolist(), abs=1e-5)


@pytest.mark.usefixtures("either_search")
@pytest.mark.parametrize("n_classes", [0, 3])
def test_a_group_of_huge_weights_leaves_no_trace_in_the_sums_of_a_light_one(n_classes):
    light = mixed(120, 1, n_classes).assign(g="light", w=np.linspace(1e-9, 3e-9, 120))
    heavy = mixed(120, 2, n_classes).assign(g="heavy", w=np.linspace(1e12, 7e12, 120))
    options = {"weight": "w", "prune": "none", "max_depth": 3}
    together = sqltree.train(pd.concat([heavy, light]), "y", by="g", **options)
    alone = sqltree.train(light, "y", exclude=["g"], **options)
    assert_same(outline(together.nodes, 2), outline(alone.nodes))


def test_rounding_never_closes_the_last_bin_of_many_weighted_classes(few_bins):
    random = np.random.default_rng(0)
    groups = np.repeat(np.arange(900), 6)
    frame = pd.DataFrame({"g": groups, "x": random.random(len(groups))})
    frame["y"] = (groups + random.integers(2, size=len(groups))) % 11
    frame["w"] = random.choice([0.1, 0.7, 2.3], len(groups))

    def thresholds(n_bins):
        few_bins(n_bins)
        tree = sqltree.train(frame, "y", by="g", weight="w", max_depth=1, prune="none")
        return [each.nodes[0].threshold for each in tree._model.trees]

    assert thresholds(2) == thresholds(0)


def test_300_categories_of_three_classes_are_separated_at_depth_2():
    frame = pd.DataFrame({"x": [f"c{n}" for n in range(300)], "y": [n % 3 for n in range(300)]})
    tree = sqltree.train(frame, "y", features=["x"], prune="none")
    assert (tree.depth, tree.predict(frame).tolist()) == (2, frame["y"].tolist())


def test_xor_is_learnt_unless_a_gain_is_demanded():
    frame = pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "y": [0, 1, 1, 0]})
    tree = sqltree.train(frame, "y", prune="none")
    assert (tree.depth, tree.predict(frame).tolist()) == (2, [0, 1, 1, 0])
    assert sqltree.train(frame, "y", prune="none", min_gain=1e-6).n_leaves == 1


@pytest.mark.usefixtures("either_search")
@pytest.mark.parametrize("column", ["even", "colour"])
def test_the_first_of_two_identical_columns_wins(column):
    frame = mixed(200).assign(twin=lambda f: f[column], w=np.linspace(0.1, 3, 200))
    for first, second in ((column, "twin"), ("twin", column)):
        tree = sqltree.train(frame, "y", features=[first, second], weight="w", prune="none", max_depth=3)
        assert set(tree.nodes["split_feature"].dropna()) == {first}


@pytest.mark.parametrize("prune", ["post", "cost_complexity"])
def test_a_chain_deeper_than_pythons_stack_trains(prune):
    """The stack is made short, since a level takes a few statements however few its rows."""
    frame = pd.DataFrame({"x": range(130), "y": [n % 2 for n in range(130)], "w": 50})
    extra = {"post": {"validation": frame}, "cost_complexity": {"ccp_alpha": 1e-9}}[prune]
    sqltree.train(frame, "y", weight="w", max_depth=2, prune=prune, **extra)  # Compiles the templates.
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(len(inspect.stack(0)) + 100)
    try:
        tree = sqltree.train(frame, "y", weight="w", prune=prune, **extra)
    finally:
        sys.setrecursionlimit(limit)
    assert (tree.depth, tree.predict(frame).tolist()) == (129, frame["y"].tolist())


@pytest.mark.filterwarnings("error::sqltree.SqlTreeWarning")
def test_columns_that_give_the_target_only_together_are_no_leak():
    frame = pd.DataFrame({"a": [0, 0, 1, 1] * 10, "b": [0, 1, 0, 1] * 10, "y": list("nyyn") * 10})
    assert sqltree.train(frame, "y").n_leaves == 4


def test_a_column_that_gives_the_target_is_named():
    frame = mixed(100).assign(outcome=lambda f: f["y"].str.upper())
    with pytest.warns(sqltree.SqlTreeWarning, match="'outcome' alone gives 'y'"):
        sqltree.train(frame, "y")
