"""Exported SQL against the walker, on trees of every shape and on values that sit at their thresholds."""

import math
import random
from dataclasses import replace
from datetime import date
from decimal import Decimal

import pytest

from sqltree.errors import SqlTreeError
from sqltree.model import Column
from sqltree.score import to_sql
from tests import models, walker
from tests.conformance.engines import check
from tests.models import X, build, leaf, split


def features_of(runner):
    return tuple(column for column in models.FEATURES if runner.holds(column))


def loaded(runner, model, seed=0, n=200):
    columns = models.columns_of(model)
    return runner.load(columns, models.random_rows(columns, seed, n))


@pytest.mark.parametrize("kind", range(len(models.every_kind(n_nodes=1))))
def test_random_trees(runner, kind):
    model = models.every_kind(features=features_of(runner))[kind]
    rows = loaded(runner, model, kind)
    check(runner, model, rows)
    if model.is_fractional and len(model.classes) == 3:
        check(runner, model, rows, blend=False, outputs=("prediction", "probability"))


@pytest.mark.parametrize("multiway", [False, True])
def test_blends_of_many_classes(runner, multiway):
    model = models.random_model(
        7, n_classes=6, fractional=True, multiway=multiway, features=features_of(runner)
    )
    check(runner, model, loaded(runner, model))


def test_every_threshold_and_category_with_missing_on_each_side(runner):
    features = features_of(runner)
    stumps = []
    for at, column in enumerate(features):
        pool = models.POOLS[column]
        tests = pool.cuts or [[pool.seen[:1], pool.seen[1:]], [pool.seen[::2], pool.seen[1::2]]]
        stumps += [split(at, test, leaf(2, 1), leaf(0, 1), missing=side) for test in tests for side in (0, 1)]
        stumps.append(split(at, None, leaf(1, 0), leaf(0, 1)))
    trees = [build(stump, features) for stump in stumps]
    rows = runner.load(features, models.random_rows(features, n=300))
    found = runner.select(to_sql(tree, runner.dialect, "node") for tree in trees)
    for tree, answers in zip(trees, zip(*found, strict=True), strict=True):
        assert list(answers) == [walker.apply(tree, row) for row in rows], to_sql(
            tree, runner.dialect, "node"
        )


def test_doubles_are_read_to_the_last_bit(runner):
    """Each threshold is a data value, as in C4.5, and each leaf's value has all 17 digits."""
    rng = random.Random(0)
    cuts = {rng.uniform(-1, 1) * 10 ** rng.choice([0, 0, 3, rng.randint(-300, 300)]) for _ in range(400)}
    cuts = sorted(cuts | {round(rng.uniform(0, 1000), rng.randint(1, 8)) for _ in range(100)})
    specs = [leaf(1, rng.random()) for _ in range(len(cuts) + 1)]
    root = specs[-1]
    for cut, spec in zip(reversed(cuts), specs, strict=False):
        root = split(0, cut, spec, root)
    model = build(root, classes=())
    rows = runner.load([X], [{"x": x} for cut in cuts for x in (cut, math.nextafter(cut, math.inf))])
    found = check(runner, model, rows)
    assert [value for value, _ in found] == [walker.predict(model, row) for row in rows]


@pytest.mark.parametrize("n_classes", [2, 3, 5])
def test_blended_probabilities_tie_within_a_billionth(runner, n_classes):
    """The last class leads the one before it by the margin that x picks."""
    none = [0.0] * (n_classes - 2)

    def near(margin):
        return split(1, 0.5, leaf(*none, 1 - margin, 0), leaf(*none, 0, 1 + margin))

    root = split(0, 0.5, near(0), split(0, 1.5, near(9e-10), near(1.1e-9)))
    features = (X, Column("z", "numeric", "DOUBLE"))
    model = build(root, features, classes=[f"c{k}" for k in range(n_classes)], fractional=True)
    rows = runner.load(features, [{"x": float(x), "z": None} for x in range(3)])
    found = check(runner, model, rows, outputs=("prediction",))
    assert found == [[model.classes[-2]], [model.classes[-2]], [model.classes[-1]]]


@pytest.mark.parametrize(
    ("sql_type", "classes", "expected"),
    [
        ("BIGINT", ("0", str(2**53 + 1)), [0, 2**53 + 1]),
        ("BOOLEAN", ("false", "true"), [False, True]),
        ("DOUBLE", ("-1.0", "0.1"), [-1.0, 0.1]),
        ("DECIMAL(4,2)", ("0.10", "12.50"), [Decimal("0.10"), Decimal("12.50")]),
        ("DATE", ("2020-01-02", "2021-05-06"), [date(2020, 1, 2), date(2021, 5, 6)]),
        ("VARCHAR", models.HOSTILE, list(models.HOSTILE)),
    ],
)
def test_classes_keep_their_type_and_spelling(runner, sql_type, classes, expected):
    model = models.chain(len(classes) - 1, n_classes=len(classes))
    model = replace(model, target=Column("y", "categorical", sql_type), classes=classes)
    rows = runner.load([X], [{"x": float(x)} for x in range(len(classes))])
    assert check(runner, model, rows, outputs=("prediction",)) == [[runner.label(each)] for each in expected]


def test_ten_thousand_nodes(runner):
    model = models.random_model(1, n_nodes=10_000, features=features_of(runner))
    if runner.dialect == "clickhouse":
        with pytest.raises(SqlTreeError, match=r"max_query_size is 262,144.*max_leaves"):
            to_sql(model, "clickhouse")
        model = models.random_model(1, n_nodes=2_000, features=features_of(runner))
    check(runner, model, loaded(runner, model, n=1000), outputs=("node",))


def test_a_large_blend(runner):
    model = models.random_model(
        2, n_nodes=1_000, n_classes=2, fractional=True, multiway=True, features=features_of(runner)
    )
    check(runner, model, loaded(runner, model), outputs=("probability",))


@pytest.mark.parametrize(("depth", "fractional"), [(2_000, False), (400, True)])
def test_chains(runner, depth, fractional):
    if (
        runner.dialect == "bigquery"
    ):  # ZetaSQL's evaluator recurses at each WHEN, on WebAssembly's small stack.
        depth = min(depth, 500)
    model = models.chain(depth, fractional=fractional)
    rows = runner.load(
        [X], [{"x": x} for x in (None, 0.0, 1.0, 12.0, 13.0, depth / 2, depth - 1.0, depth + 1.0)]
    )
    check(runner, model, rows, outputs=("probability",))


def test_a_missing_column_is_an_error(runner):
    runner.load([X], [{"x": 1.0}])
    model = build(split(0, 0.5, leaf(1, 0), leaf(0, 1)), [Column("nope", "numeric", "DOUBLE")])
    with pytest.raises(Exception, match="nope"):
        runner.select([to_sql(model, runner.dialect)])


def test_a_whole_select_hides_no_input_column(runner):
    column = Column("prediction", "numeric", "DOUBLE")
    runner.load([column], [{"prediction": 0.0}, {"prediction": 1.0}])
    sql = to_sql(build(split(0, 0.5, leaf(1, 0), leaf(0, 1)), [column]), runner.dialect, table="t")
    assert sorted(runner.query(sql)) == [(0, 0.0, "a"), (1, 1.0, "b")]
    assert sorted(runner.query(f"SELECT prediction, sqltree_prediction FROM ({sql}) AS s")) == [
        (0, "a"),
        (1, "b"),
    ]


def test_whole_numbers_stored_as_floats(runner):
    """As pandas stores them where some are missing."""
    model = build(split(0, Decimal("3.5"), leaf(2, 0), leaf(0, 1)), [Column("x", "numeric", "BIGINT")])
    rows = runner.load([X], [{"x": x} for x in (3.0, 3.4, 3.6, math.nan, None)])
    assert check(runner, model, rows, outputs=("prediction",)) == [["a"], ["a"], ["b"], ["a"], ["a"]]


@pytest.mark.parametrize("fractional", [False, True])
@pytest.mark.parametrize("words", [("Yes", "No"), ("True", "False"), ("t", "f")])
def test_words_for_true_and_false_that_were_loaded_as_booleans(runner, words, fractional):
    """Training keeps a CSV file's words as they are written, and most loaders do not."""
    column = Column("x", "categorical", "VARCHAR")
    root = split(0, [words[:1], words[1:]], leaf(1, 0), leaf(0, 2), kind="multiway" if fractional else None)
    sql = to_sql(build(root, [column], fractional=fractional), runner.dialect)
    for sql_type, values in (("VARCHAR", words), ("BOOLEAN", (True, False))):
        runner.load([replace(column, sql_type=sql_type)], [{"x": x} for x in (*values, None)])
        assert runner.select([sql]) == [["a"], ["b"], ["b"]]
