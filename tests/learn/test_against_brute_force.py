"""Random tables with ties, NULLs, weights and several classes, on both search paths."""

import random

import pandas as pd
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

import sqltree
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
