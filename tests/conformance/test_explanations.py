"""Shapley values and the words of reasons in each engine, against Python's."""

from dataclasses import replace
from decimal import Decimal

import duckdb
import numpy as np
import pytest

from sqltree import Ensemble, Table
from sqltree.score import to_sql
from tests import ensembles, models
from tests.conformance.test_ensembles import listed
from tests.conformance.test_made_up_trees import features_of
from tests.ensembles import boosted
from tests.models import X, leaf, split
from tests.shapley import shapley_values

pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqlTreeWarning")


def in_python(model, rows, **options):
    with duckdb.connect() as con:
        models.load(con, "t", model.features, rows)
        return (
            Ensemble(model)
            .reasons(Table("t"), con=con, **options)
            .replace({np.nan: None})
            .to_numpy()
            .tolist()
        )


def test_shapley_values_and_their_reasons_beside_the_probability(runner):
    features = [models.FEATURES[at] for at in (0, 2, 12)]
    model = ensembles.random_boosted(1, n_rounds=2, n_nodes=7, features=features)
    rows = runner.load(features, models.random_rows(features, n=15))
    found = listed(runner, to_sql(model, runner.dialect, "contributions", method="shap"))
    assert ensembles.agree(found, [shapley_values(model, row) for row in rows])
    options = {"method": "shap", "top": 2, "codes": {"x": "R1", "select": "R2"}}
    found = sorted(
        runner.query(to_sql(model, runner.dialect, ["probability", "reasons"], table="t", **options))
    )
    assert ensembles.agree(
        [row[4] for row in found], [ensembles.predict_proba(model, r)[model.positive] for r in rows]
    )
    assert [list(row[5:]) for row in found] == in_python(model, rows, **options)


def raising(column, cut=None):
    """A model in which the column raises every row's score."""
    pool = models.POOLS[column]
    test = pool.cuts[len(pool.cuts) // 2] if pool.cuts else [pool.seen[:1], pool.seen[1:]]
    root = split(0, cut or test, leaf(1, 1), leaf(1, 2))
    model = boosted([root], link="identity", features=[column])
    top, *others = model.trees[0].nodes
    return replace(model, trees=(replace(model.trees[0], nodes=(replace(top, value=0.0), *others)),))


def is_huge(value):
    """It is written in the engine's own notation."""
    return isinstance(value, float | Decimal) and abs(value) > 1e8


def test_a_reason_gives_the_value_in_the_same_words(runner):
    features = features_of(runner)
    made = models.random_rows(features, n=40)
    rows = runner.load(
        features, [{name: None if is_huge(each) else each for name, each in row.items()} for row in made]
    )
    asked = [
        to_sql(raising(each), runner.dialect, "reasons", top=1).rpartition(" AS ")[0] for each in features
    ]
    for column, found in zip(features, zip(*runner.select(asked), strict=True), strict=True):
        assert [[each] for each in found] == in_python(raising(column), rows, top=1), column.name


def test_numbers_are_rounded_alike(runner):
    values = {
        0.1 + 0.2: "0.3",
        -1e-7: "0",
        0.0000051: "0.00001",
        2.000006: "2.00001",
        -12.5: "-12.5",
        1e8: "100000000",
    }
    runner.load([X], [{"x": x} for x in values])
    model = raising(X, 1.0)
    assert listed(runner, to_sql(model, runner.dialect, "reasons", top=1)) == [
        [f"x = {each}"] for each in values.values()
    ]
