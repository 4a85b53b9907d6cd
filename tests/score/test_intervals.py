"""A regression leaf's quantiles and deviation, against NumPy's."""

import math

import numpy as np
import pandas as pd
import pytest

import sqltree
from sqltree import SqlTreeError

pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqlTreeWarning")

FIGURES = ["q05", "q50", "q95", "std"]


def sample(n=600, seed=0):
    random = np.random.default_rng(seed)
    x, kind = random.uniform(size=n), random.choice(list("abc"), n)
    y = 10 * (x > 0.5) + 4 * (kind == "a") + random.exponential(1 + x)
    return pd.DataFrame({"x": x, "kind": kind, "y": y, "w": random.integers(0, 4, n)})


def figures(y, n_rows=None):
    """Of n rows, the k-th leaves k / (n + 1) of new ones below it. The mean is always inside."""
    tail = (math.floor(0.05 * ((n_rows or len(y)) + 1)) - 0.5) / (n_rows or len(y))
    low, median, high = np.quantile(y, [tail, 0.5, 1 - tail], method="averaged_inverted_cdf")
    return [min(low, np.mean(y)), median, max(high, np.mean(y)), np.std(y)]


@pytest.mark.parametrize(
    ("options", "change"),
    [
        ({}, lambda y: y),
        ({}, np.round),
        ({}, lambda y: y.where(y.index % 100 > 0, 1e12)),
        ({"weight": "w"}, lambda y: y),
        ({"by": "kind"}, lambda y: -y),
    ],
)
def test_each_row_gets_its_leafs_figures_everywhere(con, options, change):
    data = sample(1500).assign(y=lambda frame: change(frame["y"]))
    sqltree.train(
        data,
        "y",
        features=["x"],
        task="regression",
        prune="none",
        max_depth=2,
        min_samples_leaf="150 rows",
        **options,
    ).save(con, "m")
    tree = sqltree.load(con, "m")
    found = tree.predict_interval(data)
    assert list(found) == FIGURES
    for _, rows in data.groupby([tree.apply(data), *(["kind"] if "by" in options else [])]):
        weights = rows["w"] if "weight" in options else np.ones(len(rows), int)
        expected = figures(rows["y"].repeat(weights), np.count_nonzero(weights))
        assert found.loc[rows.index[0]].tolist() == pytest.approx(expected, rel=1e-6)
    con.register("t", data)
    exported = con.execute(
        f"SELECT {', '.join(tree.to_sql(output=name) for name in FIGURES)} FROM t"
    ).fetchall()
    assert exported == list(found.itertuples(index=False))


@pytest.mark.parametrize(
    ("options", "row"),
    [
        ({"features": ["kind"], "categorical_splits": "multiway"}, {"kind": "unseen"}),
        ({"features": ["x"], "missing": "fractional"}, {"x": np.nan}),
        ({"features": ["x"], "by": "kind", "max_depth": 0}, {"x": 0.5, "kind": "unseen"}),
    ],
)
def test_a_row_that_gets_no_further_than_the_root_has_the_figures_of_all_rows(con, options, row):
    data, rows = sample(), pd.DataFrame([row])
    tree = sqltree.train(data, "y", prune="none", **{"max_depth": 2} | options)
    assert tree.predict_interval(rows).iloc[0].tolist() == pytest.approx(figures(data["y"]))
    con.register("t", rows)
    assert con.execute(f"SELECT {tree.to_sql(output='q95')} FROM t").fetchall() == [(figures(data["y"])[2],)]


def test_an_empty_branch_has_its_parents_figures():
    data = pd.DataFrame({"a": list("ppppqq"), "b": list("uuvvuw"), "y": [1.5, 2, 3, 4, 50, 2.5e3]})
    data = pd.concat([data, pd.DataFrame({"a": ["p"] * 20, "b": "u", "y": 1.5}), data[4:].assign(y=2.4e3)])
    tree = sqltree.train(data, "y", features=["b", "a"], prune="none", categorical_splits="multiway")
    nodes = tree.nodes.set_index("node_id")
    empty = nodes[nodes["weight"] == 0]
    assert len(empty)
    assert empty[FIGURES].to_numpy().tolist() == nodes.loc[empty["parent_id"], FIGURES].to_numpy().tolist()


def test_only_the_ratios_of_weights_matter():
    data = sample(200)
    trees = [
        sqltree.train(data.assign(w=data["w"] * unit), "y", weight="w", prune="none", max_depth=1)
        for unit in (1, 1e-7 / 3)
    ]
    assert trees[0].rules[FIGURES[:3]].equals(trees[1].rules[FIGURES[:3]])


def test_a_classifier_has_no_intervals():
    tree = sqltree.train(sample(30), "kind", prune="none", max_depth=1)
    for call in (lambda: tree.predict_interval(sample(5)), lambda: tree.to_sql(output="std")):
        with pytest.raises(SqlTreeError, match="Intervals are for regression"):
            call()
