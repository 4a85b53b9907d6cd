"""Models in PostgreSQL's tables."""

from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

import sqltree
from sqltree import SqlTreeError, store
from sqltree.store import schema
from tests import ensembles, models
from tests.cli.running import invoke, success
from tests.servers.samples import FEATURES, loans

pytestmark = [pytest.mark.engines, pytest.mark.filterwarnings("ignore::sqltree.SqlTreeWarning")]


@pytest.fixture(scope="module")
def tree():
    return sqltree.train(loans(), "defaulted", features=FEATURES, max_depth=3, prune="none")


@pytest.mark.parametrize(
    "model",
    [
        models.random_model(0),
        models.random_model(1, fractional=True, multiway=True, grouped=True),
        ensembles.random_boosted(0, n_rounds=2, n_classes=3),
    ],
    ids=["tree", "groups", "boosted"],
)
def test_a_model_comes_back_as_it_does_from_duckdb(pg, model):
    for db in (pg.url, "models.duckdb"):
        store.save(db, "m", model)
    assert store.load(pg.url, "M") == store.load("models.duckdb", "m")
    assert sqltree.models(pg.url).equals(sqltree.models("models.duckdb"))


def test_analysts_query_the_rules_and_call_the_functions(pg, tree):
    pg.load("loans", rows := loans())
    tree.save(pg.url, "Risk")
    assert pg.tables == sorted(["loans", *(table.name for table in schema.TABLES)])
    assert pg(
        "SELECT obj_description('sqltree_rules'::regclass), col_description('sqltree_rules'::regclass, 1)"
    ) == [(schema.RULES.comment, schema.RULES.columns[0].comment)]
    for where, n_rows in pg("SELECT where_sql, n_rows FROM sqltree_rules"):
        assert pg(f"SELECT count(*) FROM loans WHERE {where}") == [(n_rows,)]
    pg("CREATE VIEW risks AS SELECT id, sqltree_predict_risk(loans) FROM loans")
    boosted = sqltree.train_boosted(rows, "defaulted", features=FEATURES, n_trees=3)
    for model in (tree, boosted):
        model.save(pg.url, "risk", replace=True)
        found = pg(
            "SELECT sqltree_predict_risk(t), sqltree_probability_risk(t) FROM (TABLE loans ORDER BY id) AS t"
        )
        assert [label for label, _ in found] == model.predict(rows).tolist()
        assert [chance for _, chance in found] == pytest.approx(model.predict_proba(rows)["yes"].tolist())
    with pytest.raises(SqlTreeError, match="view risks depends on"):
        sqltree.drop(pg.url, "risk")
    pg("DROP VIEW risks")
    sqltree.train(rows, "loss", features=FEATURES, max_depth=1).save(pg.url, "risk", replace=True)
    assert pg("SELECT DISTINCT pg_typeof(sqltree_predict_risk(loans))::text FROM loans") == [
        ("double precision",)
    ]
    sqltree.drop(pg.url, "RISK")
    assert pg(f"SELECT count(*) FROM pg_proc WHERE pronamespace = '{pg.schema}'::regnamespace") == [(0,)]
    assert sqltree.models(pg.url).empty


def test_savers_at_once_lose_nothing(pg, tree):
    def save(name):
        try:
            return tree.save(pg.url, name)
        except SqlTreeError as error:
            return str(error)

    with ThreadPoolExecutor(4) as pool:
        refusals = list(filter(None, pool.map(save, ["a", "b", "same", "same"])))
    assert [each.startswith("There is already a model named 'same'") for each in refusals] == [True]
    assert [str(sqltree.load(pg.url, name)) for name in ("a", "b", "same")] == [str(tree)] * 3


def test_a_save_that_fails_leaves_the_old_model(pg, tree):
    tree.save(pg.url, "m")
    pg("ALTER TABLE sqltree_pruning ADD CHECK (FALSE) NOT VALID")
    with pytest.raises(SqlTreeError, match="check constraint"):
        sqltree.train(loans(), "grade", features=FEATURES).save(pg.url, "m", replace=True)
    with pytest.raises(SqlTreeError, match="at most 43 bytes"):
        tree.save(pg.url, "m" * 44)
    assert str(sqltree.load(pg.url, "m")) == str(tree)


def test_a_model_that_postgresql_cannot_score_is_still_kept(pg):
    frame = pd.DataFrame({"x": ["25Mar55", "19Nov99"], "y": ["a", "b"]})
    with pytest.warns(sqltree.SqlTreeWarning, match="saved without sqltree_predict_m"):
        sqltree.train(frame, "y", prune="none").save(pg.url, "m")
    assert sqltree.load(pg.url, "m").predict(frame).tolist() == ["a", "b"]


def test_the_command_line_keeps_models_there_and_prints_no_password(pg, capfd):
    pg.load("loans", loans()[[*FEATURES, "defaulted"]])
    db = ("--db", f"{pg.url}&password=hunter2")
    commands = (
        "train --table loans --target defaulted",
        "list",
        "evaluate defaulted --table loans",
        "drop defaulted",
    )
    for command in commands:
        outcome = invoke(capfd, *command.split(), *db)
        assert "hunter2" not in success(outcome) + outcome.err
    assert "Dropped 'defaulted' from postgresql://127.0.0.1" in outcome.err
