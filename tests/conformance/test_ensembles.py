"""The SQL of forests and boosted models in each engine, against the oracle of tests/ensembles.py."""

import math
from dataclasses import replace
from functools import cache

import pytest

from sqltree.api.ensemble import Ensemble
from sqltree.errors import SqlTreeError
from sqltree.model.decision import decided
from sqltree.score import to_sql, to_statements
from sqltree.score.export.exporter import MAX_RANKED_REASONS
from sqltree.sql.dialects import Tuning
from tests import ensembles, models
from tests.conformance.conftest import only_in
from tests.conformance.test_dbt_files import compiled, failures
from tests.conformance.test_made_up_trees import features_of
from tests.ensembles import boosted, forest
from tests.models import X, leaf, split


def loaded(runner, features, n=30):
    return runner.load(features, models.random_rows(features, n=n))


def check(runner, rows, *chosen, **options):
    """The prediction of each model, and the probability of its last class, all in one query."""
    asked, oracles = [], []
    for model in chosen:
        asked.append(to_sql(model, runner.dialect, **options))
        oracles.append(lambda row, model=model: ensembles.predict(model, row))
        if model.classes:
            asked.append(to_sql(model, runner.dialect, "probability", label=model.classes[-1], **options))
            oracles.append(lambda row, model=model: ensembles.predict_proba(model, row)[-1])
    for row, found in zip(rows, runner.select(asked), strict=True):
        expected = [oracle(row) for oracle in oracles]
        assert ensembles.agree(found, expected), (row, found, expected)


def listed(runner, sql):
    return [list(row[1:]) for row in sorted(runner.query(f"SELECT row_id,\n{sql}\nFROM t"))]


def check_contributions_and_reasons(runner, rows, model, top, **options):
    expected = [ensembles.contributions(model, row) for row in rows]
    found = listed(runner, to_sql(model, runner.dialect, "contributions", **options))
    assert ensembles.agree(found, [[*parts, base] for base, *parts in expected])
    scores = runner.select([to_sql(model, runner.dialect, "score", **options)])
    assert ensembles.agree(scores, [[math.fsum(each)] for each in expected])

    def reasons(parts):
        raising = sorted((-part, at) for at, part in enumerate(parts) if part > 1e-9)
        return ([str(at) for _, at in raising] + [None] * top)[:top]

    codes = {column.name: at for at, column in enumerate(model.features)}
    found = listed(runner, to_sql(model, runner.dialect, "reasons", top=top, codes=codes, **options))
    assert found == [reasons(each[1:]) for each in expected]


def test_every_kind_on_every_column_type(runner):
    features = features_of(runner)
    kinds = ensembles.every_kind(features=features, n_nodes=7)
    decisions = [
        decided(kinds[3], threshold=0.3),
        decided(kinds[4], costs={("a", "c3"): 5, ("是", "a"): 0.1}),
    ]
    check(runner, loaded(runner, features), *kinds, *decisions)


def test_contributions_and_reasons(runner):
    features = features_of(runner)[-8:]
    model = ensembles.random_boosted(3, n_rounds=4, n_nodes=9, features=features)
    assert len(model.tested_features) >= MAX_RANKED_REASONS
    check_contributions_and_reasons(runner, loaded(runner, features, 15), model, MAX_RANKED_REASONS)


@only_in("duckdb", "spark")
def test_a_large_model_is_packed(runner):
    packed = Tuning(max_inlined_splits=0)
    features = features_of(runner)
    rows, two = loaded(runner, features), ensembles.random_boosted(0, n_rounds=25, features=features)
    assert len(two.tested_features) == len(features)
    assert "sqltree_codes" in to_sql(two, runner.dialect, tuning=packed)
    check(
        runner, rows, two, ensembles.random_forest(0, n_trees=3, n_nodes=5, features=features), tuning=packed
    )
    check_contributions_and_reasons(runner, rows, two, 2, tuning=packed)


@only_in("duckdb")
def test_a_long_sum_tests_each_row_for_nan_once(runner):
    tuning = Tuning(max_guarded_splits=0)
    features = features_of(runner)
    rows, kinds = loaded(runner, features, 60), ensembles.every_kind(features=features, n_nodes=7)
    assert {any(value != value for value in row.values()) for row in rows} == {True, False}
    walked, written = to_sql(kinds[3], tuning=tuning).split("\n  ELSE [")
    assert "isfinite" in walked and "isfinite" not in written and "isnan" not in written
    check(runner, rows, *kinds, tuning=tuning)
    check_contributions_and_reasons(runner, rows, kinds[3], 2, tuning=tuning)


def test_no_score_is_too_large_and_ties_go_to_the_first_class(runner):
    steep = [split(0, 0.5, leaf(1, -800), leaf(1, 800))]
    three = boosted(
        [[steep[0], leaf(1, 0), split(0, 0.5, leaf(1, 800), leaf(1, -800))]], [0.0] * 3, "softmax"
    )
    tied = forest([leaf(1, 9), leaf(2, 8), leaf(3, 7), leaf(7, 3), leaf(8, 2), leaf(9, 1)])
    rows = runner.load([X], [{"x": 0.0}, {"x": 1.0}])
    check(runner, rows, boosted(steep), three, tied, boosted([leaf(10, 0)], [math.log(1 / 9)]))
    (low,), (high,) = runner.select([to_sql(boosted(steep, link="exp"), runner.dialect)])
    assert (low, high) == (0, pytest.approx(math.exp(700)))


@cache
def many_trees(count):
    return ensembles.random_boosted(5, n_rounds=count, n_nodes=3, features=(X, models.FEATURES[-1]))


def test_more_trees_than_a_sum_can_be_deep(runner):
    model = many_trees(500 if runner.dialect in ("spark", "bigquery", "clickhouse") else 1100)
    rows = loaded(runner, model.features, 12)
    found = runner.select([to_sql(model, runner.dialect, "probability", label=model.classes[1])])
    assert ensembles.agree(found, [ensembles.predict_proba(model, row)[1:] for row in rows])


def balanced(low, high):
    if high - low == 1:
        return leaf(1, low)
    middle = (low + high) // 2
    return split(0, middle - 0.5, balanced(low, middle), balanced(middle, high))


@only_in("sqlite")
def test_a_deep_member_of_a_long_sum_fits_sqlites_parser(runner):
    roots = [*[split(0, 0.5, leaf(1, 0), leaf(1, 1))] * 1100, balanced(0, 8192)]
    model = boosted(roots, [-4000.0], "logistic")
    rows = runner.load([X], [{"x": x} for x in (0.0, 2899.0, 2901.0, 8000.0)])
    found = runner.query(f"SELECT prediction FROM ({to_sql(model, 'sqlite', table='t')}) ORDER BY row_id")
    assert [label for (label,) in found] == [ensembles.predict(model, row) for row in rows] == list("aabb")


def run_statements(runner, model, into="scored", **options):
    """The rows of the table that they make, which is all that they leave."""
    statements = to_statements(model, runner.dialect, table="t", into=into, **options)
    try:
        for statement in statements:
            runner.execute(statement)
        return statements, sorted(runner.query(f"SELECT * FROM {into}"), key=lambda row: row[0])
    finally:
        runner.execute(f"DROP TABLE IF EXISTS {into}")


@only_in("duckdb", "sqlite", "postgres", "mysql", "mariadb", "clickhouse", "bigquery")
def test_statements_give_the_same_and_add_only_the_answer(runner):
    model = ensembles.random_boosted(2, n_rounds=4, n_classes=3, features=(X, models.FEATURES[-1]))
    rows = loaded(runner, model.features)
    statements, found = run_statements(runner, model, tuning=Tuning(statement_fill=0.001))
    made = sum(each.startswith("CREATE") for each in statements)
    assert sum(each.startswith("DROP") for each in statements) == made - 1 > 1
    assert [list(row[3:]) for row in found] == [[ensembles.predict(model, row)] for row in rows]


@only_in("clickhouse")
@pytest.mark.parametrize("name", ["x", "a name so long that the bytes run out before the elements do"])
def test_what_is_too_long_for_one_statement_runs_as_several(runner, name):
    column = replace(X, name=name)
    roots = [
        split(0, at + 1.0, leaf(1, 1), split(0, at + 2.0, leaf(1, 2), leaf(1, 3)), missing=0)
        for at in range(9)
    ]
    model = boosted(roots * (340 if name == "x" else 150), link="identity", features=[column])
    with pytest.raises(SqlTreeError, match=r"too long for ClickHouse.*to_statements"):
        to_sql(model, "clickhouse")
    rows = runner.load([column], [{name: x} for x in (None, 2.5, 20.0)])
    assert [row[2] for row in run_statements(runner, model)[1]] == [ensembles.predict(model, r) for r in rows]


def test_dbt_files(runner, tmp_path):
    model = ensembles.random_boosted(4, n_rounds=3, n_nodes=5, features=features_of(runner)[-3:])
    paths = Ensemble(model).to_dbt(tmp_path, "m", ref="t", dialect=runner.dialect, reasons=1)
    rows, (select, test) = loaded(runner, model.features), compiled(paths)
    assert failures(runner, test) == 0
    found = runner.query(f"SELECT row_id, prediction FROM ({select}) AS scored")
    assert [label for _, label in sorted(found)] == [ensembles.predict(model, row) for row in rows]
    start = repr(abs(model.ensemble.base[0]))
    assert failures(runner, compiled(paths, lambda macro: macro.replace(start, "9.0"))[1]) > 0


@only_in("postgres", "mysql")
def test_long_names_stay_distinct(runner):
    features = [replace(X, name=f"{'n' * 60}{at}") for at in range(2)]
    model = boosted([split(at, 0.5, leaf(1, 0), leaf(1, 2 + 2 * at)) for at in (0, 1)], features=features)
    runner.load(features, [dict.fromkeys([each.name for each in features], 1.0)])
    options = {"output": "contributions", "label": "b", "tuning": Tuning(statement_fill=1e-9)}
    statements, found = run_statements(runner, model, into="s" * 63, **options)
    assert len(statements) > 3
    assert list(found[0][3:]) == [1, 2, 3]
    with pytest.raises(SqlTreeError, match="too long for a table's name"):
        to_statements(model, runner.dialect, table="t", into="s" * 65)


def test_columns_that_postgresql_would_take_for_one_are_refused():
    features = [replace(X, name=f"{'n' * 63}{at}") for at in range(2)]
    model = boosted([split(at, 0.5, leaf(1, 0), leaf(1, 1)) for at in (0, 1)], features=features)
    with pytest.raises(SqlTreeError, match=r"one name in PostgreSQL.*`columns`"):
        to_sql(model, "postgres")


@only_in("postgres")
@pytest.mark.parametrize("fill", [0.9, 0.02])
def test_the_contributions_of_400_features_fit_a_row(runner, fill):
    features = [replace(X, name=f"x{at}") for at in range(400)]
    model = boosted(
        [split(at, 0.5, leaf(1, 0), leaf(1, 2)) for at in range(400)], link="identity", features=features
    )
    runner.load(features, [dict.fromkeys([each.name for each in features], 1.0)])
    statements, found = run_statements(
        runner, model, output="contributions", tuning=Tuning(statement_fill=fill)
    )
    assert (len(statements) == 1) == (fill == 0.9)
    assert list(found[0][401:]) == [1] * 400 + [400]
