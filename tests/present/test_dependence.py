"""Partial dependence by tree traversal, against its definition."""

import itertools

import pandas as pd
import pytest

import sqltree
from sqltree.model.dependence import partial_dependence
from tests import ensembles
from tests.models import build, leaf, split

GRID = pd.DataFrame(
    itertools.product([0.0, 1.0, 2.0, 3.0, None], ["a", "b", "c"], range(4), range(3)),
    columns=["x", "city", "z", "copy"],
).drop(columns="copy")
AMOUNT = GRID["x"].fillna(7) * (1 + (GRID["city"] == "b")) + GRID["z"] * (GRID["city"] != "a")


@pytest.mark.parametrize(
    ("y", "options"),
    [
        (AMOUNT + 0.5, {}),
        (AMOUNT + 0.5, {"categorical_splits": "multiway"}),
        (AMOUNT + 0.5, {"by": "city"}),
        (pd.cut(AMOUNT, [-1, 2, 6, 99], labels=["low", "mid", "high"]).astype(str), {}),
    ],
)
def test_it_is_the_mean_over_the_rows_where_features_are_independent(y, options):
    tree = sqltree.train(GRID.assign(y=y), "y", max_depth=4, prune="none", **options)
    found = partial_dependence(tree._model, tree._model.tested_features)
    assert len(found) > 1
    for values, answers in itertools.chain(*found.values()):
        value = values.allowed[0] if values.allowed else 99 if values.upper is None else float(values.upper)
        rows = GRID.assign(**{values.column.name: value if values.known else float("nan")})
        expected = tree.predict_proba(rows).mean().tolist() if tree.classes else [tree.predict(rows).mean()]
        assert list(answers) == pytest.approx(expected)


def test_a_forest_takes_the_mean_and_boosting_the_link_of_the_sum():
    def answers(model):
        return [each.answers[-1] for each in partial_dependence(model, [0])[0]]

    roots = [split(0, 0.5, leaf(5, -1), leaf(5, 1)), split(0, 1.5, leaf(5, 0), leaf(5, 2))]
    assert answers(build(roots[0], classes=())) == [-1, 1]
    assert answers(ensembles.forest(roots, classes=())) == [-0.5, 0.5, 1.5]
    assert answers(ensembles.boosted(roots, (1.0,), "exp")) == pytest.approx([1, 7.389056, 54.59815])
