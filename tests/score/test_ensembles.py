"""Scoring of forests and boosted models, against the oracle of tests/ensembles.py."""

import math
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from sklearn import metrics

from sqltree import score
from sqltree.data import Table
from sqltree.errors import SqlTreeError, SqlTreeWarning
from sqltree.model import Column
from sqltree.model.decision import decided
from sqltree.sql.dialects import Tuning
from tests import ensembles, models
from tests.ensembles import boosted, forest
from tests.models import leaf, split

pytestmark = pytest.mark.filterwarnings("ignore:Unseen categories")

KINDS = ensembles.every_kind()
T = Table("t")
each_kind = pytest.mark.parametrize("model", KINDS, ids=range(len(KINDS)))


@pytest.fixture(params=["packed", "unrolled", "inlined"])
def either_way(request, tune):
    rows = {"packed": (10**6, 10**6), "unrolled": (10**6, 0), "inlined": (0, 0)}[request.param]
    tune(rows_per_inlined_split=rows[0], unrolled_rows=rows[1])


def loaded(con, model, n=120):
    rows = models.random_rows(model.features, n=n)
    models.load(con, "t", model.features, rows)
    return rows


def check(engine, model, rows):
    assert ensembles.agree(
        score.predict(engine, model, T).tolist(), [ensembles.predict(model, r) for r in rows]
    )
    if model.classes:
        found = score.predict_proba(engine, model, T).to_numpy().tolist()
        assert ensembles.agree(found, [ensembles.predict_proba(model, row) for row in rows])


@each_kind
def test_answers_are_the_oracles(con, engine, model, either_way):
    check(engine, model, loaded(con, model))


@pytest.mark.parametrize("model", [each for each in KINDS if each.classes])
def test_thresholds_and_costs_apply_to_the_whole_models_probabilities(con, engine, model):
    rows, (first, second, *_) = loaded(con, model), model.classes
    usual = score.predict(engine, model, T).tolist()
    for options in ({"positive": first, "threshold": 0.15}, {"costs": {(second, first): 0.1}}):
        other = decided(model, **options)
        assert (
            usual != score.predict(engine, other, T).tolist() == [ensembles.predict(other, r) for r in rows]
        )


@pytest.mark.parametrize("count", [30, 31, 62, 63, 200])
def test_subsets_of_many_categories(con, engine, count, either_way):
    column, names = Column("x", "categorical", "VARCHAR"), [f"k{at:03}" for at in range(count)]
    roots = [
        split(0, [names[::step], names[1::step]], leaf(weight, step), leaf(2, -step), missing=step % 2)
        for step, weight in ((2, 1), (3, 3), (5, 1), (4, 3))
    ]
    roots.append(split(0, None, leaf(1, 100), leaf(1, 200)))
    rows = [{"x": x} for x in (*names, "new", None)]
    models.load(con, "t", [column], rows)
    check(engine, boosted(roots, link="identity", features=[column]), rows)


@pytest.mark.parametrize("n_present", [2, 100])
def test_a_forest_of_many_classes(con, engine, n_present, either_way):
    """Few classes to a leaf are stored sparsely, and many densely."""
    rng = np.random.default_rng(0)

    def grown(low, high):
        if high - low == 1:
            return leaf(*rng.permutation([*rng.integers(1, 9, n_present), *[0] * (100 - n_present)]))
        return split(0, (middle := (low + high) // 2) - 0.5, grown(low, middle), grown(middle, high))

    model = forest([grown(0, 64), grown(0, 50)], classes=ensembles.class_names(100))
    rows = [{"x": float(x)} for x in range(0, 64, 3)]
    models.load(con, "t", model.features, rows)
    check(engine, model, rows)
    assert ("sqltree_spans" in score.macro_body(model, "r")) == (n_present == 2)


def test_a_forest_averages_probabilities_and_not_labels(engine, either_way):
    model = forest([leaf(4, 6), leaf(4, 6), leaf(9, 1)])
    data = pd.DataFrame({"x": [1.0]})
    assert score.predict_proba(engine, model, data)["b"].tolist() == pytest.approx([1.3 / 3])
    assert score.predict(engine, model, data).tolist() == ["a"]


def test_the_starting_score_is_part_of_the_model(engine, either_way):
    model = boosted([leaf(10, 0)], [math.log(1 / 9)])
    assert score.predict_proba(engine, model, pd.DataFrame({"x": [1.0]}))["b"].tolist() == pytest.approx(
        [0.1]
    )


def test_no_score_is_too_large(engine):
    data = pd.DataFrame({"x": [0.0, 1.0]})
    three = boosted([[leaf(1, 800), leaf(1, 0), leaf(1, -800)]], [0.0] * 3, "softmax")
    assert score.predict_proba(engine, three, data).to_numpy().tolist() == [[1, 0, 0]] * 2
    steep = [split(0, 0.5, leaf(1, -800), leaf(1, 800))]
    assert score.predict_proba(engine, boosted(steep), data).to_numpy().tolist() == [[1, 0], [0, 1]]
    assert score.predict(engine, boosted(steep, link="exp"), data).tolist() == [
        0,
        pytest.approx(math.exp(700)),
    ]


def test_rows_keep_their_order_on_several_threads(con, engine, either_way):
    column = Column("k", "categorical", "VARCHAR")
    subset = split(1, [("0", "1", "2", "3", "4", "5"), ("6",)], leaf(1, 0), leaf(1, 10))
    model = boosted(
        [split(0, 0.5, leaf(1, 0), leaf(1, 1)), subset], link="identity", features=[models.X, column]
    )
    con.execute("CREATE TABLE t AS SELECT range % 2 * 1e0 AS x, (range % 7)::VARCHAR AS k FROM range(260000)")
    at = np.arange(260_000)
    assert np.array_equal(score.predict(engine, model, T), at % 2 + 10 * (at % 7 == 6))


def ranked(n=3000):
    """A model with a probability for each row, half of them below 1e-12, and rows that follow it loosely."""
    features = [Column(f"x{at}", "numeric", "INTEGER") for at in range(12)]
    roots = [split(at, Decimal("0.5"), leaf(1, 0), leaf(1, -(2**at) / 60)) for at in range(12)]
    rng = np.random.default_rng(0)
    numbers = rng.permutation(4096)[:n]
    data = pd.DataFrame({each.name: numbers >> at & 1 for at, each in enumerate(features)})
    return boosted(roots, features=features), data.assign(
        y=np.where(rng.random(n) * 9000 + numbers < 4096, "b", "a")
    )


def test_ranking_measures_are_exact_with_a_probability_for_each_row(engine):
    model, data = ranked()
    chances, is_hit = score.predict_proba(engine, model, data)["b"], data["y"] == "b"
    found = score.evaluate(engine, model, data)
    assert found.per_class["auc"]["b"] == pytest.approx(metrics.roc_auc_score(is_hit, chances), abs=1e-12)
    assert found.average_precision == pytest.approx(metrics.average_precision_score(is_hit, chances))
    assert found.brier == pytest.approx(metrics.brier_score_loss(is_hit, chances))
    assert found.accuracy == (score.predict(engine, model, data) == data["y"]).mean()


@pytest.mark.parametrize("n", [900, 3000])
def test_gains_list_at_most_a_thousand_exact_cutoffs(engine, n):
    model, data = ranked(n)
    chances, table = score.predict_proba(engine, model, data)["b"], score.gains(engine, model, data)
    assert 900 <= len(table) <= 1000
    flagged = chances.to_numpy() >= table[["threshold"]].to_numpy()
    assert table["n_rows"].tolist() == flagged.sum(axis=1).tolist()
    assert table["n_positives"].tolist() == (flagged & (data["y"] == "b").to_numpy()).sum(axis=1).tolist()
    assert table["n_rows"].iloc[-1] == n


def test_a_regression_is_evaluated_without_coverage(engine):
    model = forest([split(0, 0.5, leaf(1, 0), leaf(1, 4)), leaf(2, 2)], classes=())
    found = score.evaluate(engine, model, pd.DataFrame({"x": [0.0, 1.0], "y": [1.0, 7.0]}))
    assert (found.rmse, found.mae, found.coverage) == (math.sqrt(8), 2, None)


def test_unseen_categories_are_counted(engine):
    column = Column("x", "categorical", "VARCHAR")
    model = forest([leaf(1, 1), split(0, [("a",), ("b",)], leaf(1, 0), leaf(0, 2))], [column])
    with pytest.warns(SqlTreeWarning, match=r"2 rows of 'x' \(such as 'c'\)"):
        score.predict(engine, model, pd.DataFrame({"x": ["a", "c", "d", None]}))


def test_an_ensemble_is_compared_with_a_tree_and_with_another(engine):
    data = pd.DataFrame({"x": [0.0, 1.0, 1.0, 2.0], "y": ["a", "b", "b", "b"]})
    tree, late = (split(0, cut, leaf(1, 0), leaf(0, 1)) for cut in (0.5, 1.5))
    for first, rule in ((models.build(tree), "x > 0.5"), (forest([tree]), "all rows")):
        found = score.compare(engine, first, forest([late, late]), data)
        assert (found.n_changed, found.a.accuracy, found.b.accuracy) == (2, 1, 0.5)
        assert f"A: {rule}\n  B: all rows" in repr(found)
        assert found.to_dict()["segments"][0]["node_id_b"] is None


def test_what_only_a_tree_has_is_refused_with_the_way_forward(engine, tmp_path):
    model, data, out = forest([leaf(1, 2)], classes=()), pd.DataFrame({"x": [0.0]}), tmp_path / "out.csv"
    for ask, words in (
        (lambda: score.apply(engine, model, data), "`apply`.*contributions"),
        (lambda: score.score_into(engine, model, data, out, node=True), "`node`.*contributions"),
        (lambda: score.drift(engine, model, data), "lacks the distributions.*with_reference"),
        (lambda: score.predict_interval(engine, model, data), "Train it again"),
        (lambda: score.score_into(engine, model, data, out, interval=True), "Train it again"),
    ):
        with pytest.raises(SqlTreeError, match=words):
            ask()


@pytest.mark.parametrize("threshold", [0.5, 2.0, 5.0])
@pytest.mark.parametrize("missing", [0, 1])
def test_a_long_sum_finds_nan_that_parquet_statistics_leave_out(con, tmp_path, threshold, missing):
    values, path = [1.0, math.nan, None, 3.0], tmp_path / "nan.parquet"
    pq.write_table(pa.table({"x": values}), path)
    model = boosted([split(0, threshold, leaf(1, -1), leaf(1, 1), missing=missing)], link="identity")
    sql = score.to_sql(model, tuning=Tuning(max_guarded_splits=0))
    found = con.execute(f"SELECT {sql} FROM '{path}'").fetchall()
    sides = [threshold < 1, missing, missing, threshold < 3]
    assert found == [(1 if side else -1,) for side in sides]
