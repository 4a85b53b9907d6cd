"""The SQL of `to_dbt` in each engine. Jinja stands in for dbt, which tests/dbt runs."""

from dataclasses import replace
from datetime import timedelta

import jinja2
import pandas as pd
import pytest

import sqltree
from tests import ensembles, models, walker
from tests.conformance import test_held_text as held_text
from tests.conformance.conftest import only_in
from tests.conformance.test_made_up_trees import features_of, loaded
from tests.conformance.test_trained_trees import event_case
from tests.dbt.samples import orders_tree

pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqlTreeWarning")


def compiled(paths, edit=lambda macro: macro):
    """The model's SELECT and the test's."""
    macro, model, _, test = (path.read_text("utf-8") for path in paths)
    return [
        jinja2.Template(edit(macro) + each).render(ref=str, config=lambda **_: "") for each in (model, test)
    ]


def failures(runner, test):
    return runner.query(f"SELECT count(*) FROM ({test}) AS failures")[0][0]


@pytest.mark.parametrize(("kind", "style"), [(3, "exact"), (13, "exact"), (2, "plain")])
def test_made_up_trees(runner, tmp_path, kind, style):
    features = [each for each in features_of(runner) if style == "exact" or each.is_ordered]
    model = models.every_kind(features=features, n_nodes=8 if kind == 13 else 25)[kind]
    options = {"dialect": runner.dialect, "style": style, "node": True}
    if runner.dialect == "bigquery" and style == "plain":
        model = models.random_model(
            0, n_classes=0, features=[c for c in features if "ZONE" not in c.sql_type]
        )
    select, test = compiled(sqltree.Tree(model).to_dbt(tmp_path, "m", ref="t", **options))
    rows = loaded(runner, model, n=30)
    assert test.count("UNION ALL") > 5
    assert failures(runner, test) == 0
    if style == "exact":
        found = runner.query(f"SELECT row_id, prediction FROM ({select}) AS scored")
        assert [label for _, label in sorted(found)] == [walker.predict(model, row) for row in rows]


@pytest.mark.parametrize("style", ["exact", "plain"])
def test_decisions_reasons_and_derived_columns(runner, tmp_path, style):
    runner.load([models.X], [{"x": 0.0}])
    options = {"dialect": runner.dialect, "style": style, "reasons": 2, "columns": {"spend": "Net spend"}}
    paths = orders_tree().to_dbt(tmp_path, "m", ref="t", **options)
    assert failures(runner, compiled(paths)[1]) == 0
    assert failures(runner, compiled(paths, lambda macro: macro.replace("'{' }} x", "'{' }} y"))[1]) > 0


def test_the_test_fails_when_a_comparison_is_turned_round(runner, tmp_path):
    runner.load([models.X], [{"x": 0.0}])
    paths = event_case("cart")[0].to_dbt(tmp_path, "m", ref="t", dialect=runner.dialect, node=True)
    assert failures(runner, compiled(paths)[1]) == 0
    assert failures(runner, compiled(paths, lambda macro: macro.replace(" <= ", " > ", 1))[1]) > 0


@only_in("duckdb", "postgres", "bigquery")
@pytest.mark.parametrize("style", ["exact", "plain"])
def test_intervals_of_a_regression(runner, tmp_path, style):
    runner.load([models.X], [{"x": 0.0}])
    paths = orders_tree("risk").to_dbt(
        tmp_path, "m", ref="t", dialect=runner.dialect, style=style, interval=True
    )
    assert failures(runner, compiled(paths)[1]) == 0


def assert_probes_reach_each_class(runner, tree, folder):
    paths = tree.to_dbt(folder, "m", ref="t", dialect=runner.dialect)
    assert failures(runner, compiled(paths)[1]) == 0
    for label in tree.classes:
        edited = compiled(paths, lambda macro, label=label: macro.replace(f" '{label}'\n", " 'z'\n"))
        assert failures(runner, edited[1]) > 0


@only_in("duckdb", "postgres")
@pytest.mark.parametrize("name", held_text.EVERYWHERE)
def test_probes_are_written_as_training_s_text_was(runner, tmp_path, name):
    assert_probes_reach_each_class(runner, held_text.case(name)[0], tmp_path)


@only_in("duckdb")
@pytest.mark.parametrize("name", held_text.IN_DUCKDB)
def test_probes_in_the_rarer_forms_of_text(runner, tmp_path, name):
    assert_probes_reach_each_class(runner, held_text.case(name)[0], tmp_path)


@only_in("duckdb", "postgres", "spark")
def test_probes_of_an_interval(runner, tmp_path):
    frame = pd.DataFrame({"x": [timedelta(seconds=1.5), timedelta(days=2), None], "y": list("abc")})
    assert_probes_reach_each_class(runner, sqltree.train(frame, "y", prune="none"), tmp_path)


def test_classes_whose_names_an_engine_confuses_each_get_a_column(runner, tmp_path):
    runner.load([models.X], [{"x": 0.0}])
    root = models.split(0, 0.5, models.leaf(1, 2, 3, 4), models.leaf(8, 4, 2, 1))
    tree = sqltree.Tree(models.build(root, classes=("1.5", "1_5", "Yes", "yes")))
    select, test = compiled(tree.to_dbt(tmp_path, "m", ref="t", dialect=runner.dialect, probabilities=True))
    assert failures(runner, test) == 0
    assert "probability_yes_3" in select
    assert runner.query(select)[0][-4:] == pytest.approx([0.1, 0.2, 0.3, 0.4])


@only_in("clickhouse")
def test_the_data_test_fits_where_the_model_does(runner, tmp_path):
    runner.load([models.X], [{"x": 0.0}])
    features = [replace(models.X, name=f"{'x' * 60}{at}") for at in range(80)]
    stumps = [models.split(at % 80, at / 7, models.leaf(1, 1), models.leaf(1, 2)) for at in range(2100)]
    model = sqltree.Ensemble(ensembles.boosted(stumps, link="identity", features=features))
    _, test = compiled(model.to_dbt(tmp_path, "m", ref="t", dialect="clickhouse"))
    assert 1 < test.count("UNION ALL") < 99
    assert failures(runner, test) == 0
