"""Random tables with ties, NULLs, weights and several classes, on both search paths."""

import random

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

import sqltree
from sqltree.learn.matrix import binning as bins
from tests import walker
from tests.learn import oracle

pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqlTreeWarning")

seeded = settings(
    max_examples=6,
    derandomize=True,
    deadline=None,
    database=None,
    phases=[Phase.generate],
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)

SHAPES = {
    "tied": lambda draw: float(draw.randrange(4)),
    "even": lambda draw: round(draw.uniform(-1, 1), 2),
    "skewed": lambda draw: round(draw.lognormvariate(0, 3), 4),
    "inflated": lambda draw: draw.choice([0.0, 0.0, round(draw.expovariate(1), 2)]),
    "category": lambda draw: draw.choice("abcde"),
}
TARGETS = [(2, "gini"), (3, "gini"), (11, "gini"), (2, "gain"), (4, "gain"), (11, "gain")]
TARGETS += [(3, "gain_ratio"), (0, "squared_error")]


def random_case(seed, n_classes, criterion):
    draw = random.Random(f"{seed} {n_classes} {criterion}")
    shapes = draw.choices(list(SHAPES), k=draw.randint(2, 4))
    gaps = [draw.choice([0, 0, 0.2]) for _ in shapes]
    weights = draw.choice([[1.0], [1.0], [0.1, 1.0, 2.5]])
    rows = []
    for _ in range(draw.randint(20, 90)):
        values = [
            None if draw.random() < gap else SHAPES[s](draw) for s, gap in zip(shapes, gaps, strict=True)
        ]
        signal = sum(value > 0.5 if isinstance(value, float) else value in ("a", "d") for value in values)
        y = (
            f"k{draw.choice([signal, draw.randrange(99)]) % n_classes:02}"
            if n_classes
            else signal + draw.randrange(9) / 4
        )
        rows.append((values, y, draw.choice(weights)))
    frame = pd.DataFrame(
        [[*values, y, w] for values, y, w in rows], columns=[*"pqrs"[: len(shapes)], "y", "w"]
    )
    options = {
        "criterion": criterion,
        "classes": [f"k{n:02}" for n in range(n_classes)] or None,
        "missing": draw.choice(["learn", "fractional"]),
        # Gain ratio would make the choice among equally good subsets matter to the choice of a feature.
        "categorical_splits": "multiway"
        if criterion == "gain_ratio"
        else draw.choice(["binary", "multiway"]),
        "min_samples_leaf": draw.choice([None, None, 3]),
        "max_depth": 3,
        **({"weight": "w"} if len(weights) > 1 else {"exclude": ["w"]}),
    }
    return frame, rows, options


@pytest.mark.parametrize(("n_classes", "criterion"), TARGETS)
@seeded
@given(seed=st.integers(0, 10**6))
def test_sorting_finds_the_oracles_tree(seed, n_classes, criterion):
    frame, rows, options = random_case(seed, n_classes, criterion)
    tree = sqltree.train(frame, "y", prune="none", **options)
    assert oracle.assert_agrees(tree._model, rows)

    walked = [walker.predict(tree._model, row) for row in frame.to_dict("records")]
    assert tree.predict(frame).tolist() == (walked if n_classes else pytest.approx(walked))


@pytest.mark.parametrize(("n_classes", "criterion"), TARGETS)
@seeded
@given(seed=st.integers(0, 10**6))
def test_bound_and_refine_finds_the_oracles_tree(tune, few_bins, seed, n_classes, criterion):
    few_bins(2 + seed % 7)
    tune(block=2 + seed % 3, values=[60, 10**6][seed % 2])
    frame, rows, options = random_case(seed, n_classes, criterion)
    statements = []
    tree = sqltree.train(frame, "y", prune="none", trace=statements.append, **options)
    has_numbers = any(column.is_ordered for column in tree._model.features)
    assert any("_histogram" in statement for statement in statements) == has_numbers
    assert oracle.assert_agrees(tree._model, rows)


@pytest.mark.parametrize(("n_classes", "criterion"), [(2, "gini"), (3, "gain_ratio"), (0, "squared_error")])
@pytest.mark.parametrize("seed", range(3))
def test_a_stream_for_each_thread_finds_the_oracles_tree(tune, either_search, seed, n_classes, criterion):
    tune(lane_cells=0.01)
    frame, rows, options = random_case(seed, n_classes, criterion)
    statements = []
    tree = sqltree.train(frame, "y", prune="none", threads=3, trace=statements.append, **options)
    has_cuts = (
        any(column.is_ordered for column in tree._model.features)
        or tree.options["categorical_splits"] == "binary"
    )
    assert any(statement.count("lane AS") == 3 for statement in statements) == has_cuts
    assert oracle.assert_agrees(tree._model, rows)


def wide_case(seed, n_classes, weights):
    """Enough rows for deep trees, whose bins hold several cells of the grid, and cells several values."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(2500, 3)), columns=list("abc"))
    frame["c"] = np.exp(3 * frame["c"]).round(2)
    signal = frame["a"] + frame["b"] * (frame["c"] > 1) + random.normal(size=2500)
    y = pd.qcut(signal, n_classes, labels=False) if n_classes else signal + 1e6
    frame["b"] = frame["b"].mask(random.random(2500) < 0.1 * (seed % 2))
    return frame.assign(y=y, w=10 ** random.uniform(-weights, weights, 2500))


def best_fall(rows, criterion, n_classes):
    """The greatest decrease in impurity of any threshold, with missing values on either side."""
    y, w = rows["y"].to_numpy(), rows["w"].to_numpy()
    sums = np.eye(n_classes)[y] * w[:, None] if n_classes else np.c_[w, w * (y - np.average(y, weights=w))]

    def loss(part):
        if not n_classes:
            return -(part[..., 1] ** 2) / part[..., 0]
        shares = part / part.sum(-1, keepdims=True)
        return (part * (1 - shares if criterion == "gini" else -np.log2(shares + 1e-300))).sum(-1)

    best = 0.0
    for x in rows[list("abc")].to_numpy().T:
        for filled in (np.nan_to_num(x, nan=1e300), np.nan_to_num(x, nan=-1e300)):
            order = np.argsort(filled)
            left, right = sums[order].cumsum(0)[:-1], sums[order][::-1].cumsum(0)[-2::-1]
            falls = (loss(sums.sum(0)) - loss(left) - loss(right))[np.diff(filled[order]) > 0]
            best = max(best, falls.max(initial=0))
    return best / w.sum()


@pytest.mark.parametrize("weights", [0, 9], ids=["unweighted", "extreme weights"])
@pytest.mark.parametrize(("n_classes", "criterion"), [t for t in TARGETS if t[1] != "gain_ratio"])
@pytest.mark.parametrize("seed", range(3))
def test_every_split_of_a_deep_tree_is_the_best(
    monkeypatch, tune, few_bins, seed, n_classes, criterion, weights
):
    few_bins([5, 16, 60][seed])
    monkeypatch.setattr(bins, "_CELLS", 64)
    tune(recount_rows=[0, 0, 10**6][seed], recount_rows_per_cell=0, cells=10**6)
    frame = wide_case(seed, n_classes, weights)
    options = {"weight": "w"} if weights else {"exclude": ["w"]}
    model = sqltree.train(frame, "y", criterion=criterion, prune="none", max_depth=6, **options)._model
    nodes = model.trees[0].nodes
    pending = [(nodes[0], frame)]
    for node, rows in pending:
        assert node.rows == len(rows)
        if node.children:
            (chosen,) = (each for each in node.candidates if each.feature == node.feature)
            assert chosen.exact
            best = best_fall(rows, criterion, n_classes)
            assert chosen.improvement == pytest.approx(best, abs=1e-8 * node.impurity + 1e-13)
            x, left = rows["abc"[node.feature]], nodes[node.children[0]]
            if node.threshold is None:
                goes_left = x.notna()
            else:
                goes_left = (x <= node.threshold) | (x.isna() & left.takes_missing)
                assert node.threshold == pytest.approx((x[goes_left].max() + x[~goes_left].min()) / 2)
            pending += [(left, rows[goes_left]), (nodes[node.children[1]], rows[~goes_left])]
    assert len(pending) > 20
