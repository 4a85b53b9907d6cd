"""Cases at the edges of C4.5's rules, of best-first growth and of the options."""

import heapq
import warnings

import duckdb
import numpy as np
import pandas as pd
import pytest

import sqltree
from tests.learn.samples import from_sql, mixed

pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqlTreeWarning")


@pytest.mark.parametrize(
    ("low", "high"), [(2.00001, 2.00002), (0.30001, 0.30002), (1.00001, 1.00002), (5, 5.1)]
)
def test_c45_takes_values_as_apart_where_j48_does(low, high):
    tree, _ = from_sql([(low, "a"), (high, "b")] * 5, "DOUBLE", algorithm="c45")
    assert tree.n_leaves == (2 if low + 1e-5 < high else 1)


@pytest.mark.parametrize(
    ("sql_type", "low", "high"),
    [
        ("BIGINT", -5 * 10**18, 5 * 10**18),
        ("BIGINT", 2**62, 2**62 + 1),
        ("DATE", "'-infinity'", "'2024-01-01'"),
    ],
)
def test_c45_divides_values_whose_difference_would_overflow(sql_type, low, high):
    assert from_sql([(low, "a"), (high, "b")] * 5, sql_type, algorithm="c45")[1] == ["a", "b"] * 5


def test_c45_warns_where_heavy_rows_are_too_few_for_a_threshold():
    frame = pd.DataFrame({"x": range(40), "y": ["a"] * 20 + ["b"] * 20})
    with pytest.warns(sqltree.SqlTreeWarning, match="no threshold at a node of 40 rows that weigh 480"):
        assert sqltree.train(frame.assign(w=12), "y", weight="w", algorithm="c45").n_leaves == 1
    with warnings.catch_warnings(action="error"):
        assert sqltree.train(frame.assign(w=2), "y", weight="w", algorithm="c45").n_leaves == 2


@pytest.mark.parametrize(
    ("options", "way"),
    [
        ({"confidence": 0.25}, "error"),
        ({"prune_ties": True}, "post"),
        ({"min_validation_gain": 0}, "pre"),
    ],
)
def test_an_option_at_its_default_selects_its_way(options, way):
    assert sqltree.train(mixed(40), "y", max_depth=1, **options).options["prune"] == way


def best_first(nodes, max_leaves):
    """The rules of the leaves that best-first growth makes, given the whole tree."""

    def entry(node):
        decrease = node.weight * node.impurity - sum(
            nodes[c].weight * nodes[c].impurity for c in node.children
        )
        return -round(decrease, 9), node.id

    leaves, queue = {0}, [entry(nodes[0])]
    while queue:
        node = nodes[heapq.heappop(queue)[1]]
        if node.children and len(leaves) + len(node.children) - 1 <= max_leaves:
            leaves = leaves - {node.id} | set(node.children)
            for child in node.children:
                heapq.heappush(queue, entry(nodes[child]))
    return sorted((nodes[leaf].depth, nodes[leaf].class_weights) for leaf in leaves)


@pytest.mark.parametrize("seed", range(3))
def test_max_leaves_gives_the_best_first_tree_of_multiway_splits(seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({f"of{k}": random.integers(k, size=600).astype(str) for k in (2, 3, 6)})
    signal = (
        frame.astype(int).to_numpy() @ [1, 0.6, 0.2] + (x := random.random(600)) + random.normal(size=600)
    )
    frame = frame.assign(x=x, y=signal > 2, w=random.uniform(1, 2, 600))
    options = {"algorithm": "id3", "max_depth": 5, "weight": "w", "categorical": ["of2", "of3", "of6"]}
    whole = sqltree.train(frame, "y", **options)._model.trees[0].nodes
    for max_leaves in (5, 9, 14):
        nodes = sqltree.train(frame, "y", max_leaves=max_leaves, **options)._model.trees[0].nodes
        assert sorted((n.depth, n.class_weights) for n in nodes if n.is_leaf) == best_first(whole, max_leaves)


def test_unpruned_subsets_of_thousands_of_categories_are_warned_of():
    frame = pd.DataFrame({"shop": [f"s{n % 1500}" for n in range(6000)]})
    frame["y"] = np.random.default_rng(0).random(6000) < 0.5
    with pytest.warns(sqltree.SqlTreeWarning, match="'shop' has 1,500 categories.*memorise"):
        sqltree.train(frame, "y", prune="none", max_depth=1)


def test_the_bins_that_were_used_are_recorded():
    assert (
        sqltree.train(mixed(40), "y", max_bins=10**6, prune="none", max_depth=1).options["max_bins"] == 4096
    )


@pytest.mark.parametrize(("n_classes", "options"), [(2, {}), (0, {"prune": "none", "weight": "count"})])
def test_threads_make_no_difference_to_a_table_of_several_row_groups(n_classes, options):
    frame = mixed(260_000, 7, n_classes, gaps=0)
    trees = []
    for threads, rows in ((1, frame), (4, frame[::-1])):
        with duckdb.connect(config={"threads": threads}) as con:
            con.from_df(rows).create("t")
            trees.append(sqltree.train(sqltree.Table("t"), "y", con=con, max_depth=3, **options))
    pd.testing.assert_frame_equal(trees[0].nodes, trees[1].nodes, check_exact=True)
