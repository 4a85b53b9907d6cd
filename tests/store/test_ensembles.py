"""Ensembles are kept whole in the tables of single trees, and are never taken for those."""

import pickle
import shutil
from dataclasses import replace

import duckdb
import pandas as pd
import pytest

import sqltree
from sqltree import store
from sqltree.model import decision
from sqltree.store import schema
from tests import ensembles, models
from tests.reference import PENGUINS

GROUPED = models.random_model(4, grouped=True, n_nodes=5)
FOREST = ensembles.random_forest(1, n_trees=3, n_nodes=5, n_classes=2)
BOOSTED = ensembles.random_boosted(2, n_rounds=2, n_nodes=5, n_classes=3)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "m.duckdb"
    for name, model in {"grouped": GROUPED, "forest": FOREST, "boosted": BOOSTED}.items():
        store.save(path, name, model)
    return path


@pytest.fixture
def con(saved, tmp_path):
    with duckdb.connect(shutil.copy(saved, tmp_path)) as connection:
        yield connection


def reloaded(con, model):
    store.save(con, "m", model, replace=True)
    return store.load(con, "m")


@pytest.mark.parametrize(
    "model",
    [
        *ensembles.every_kind(),
        decision.decided(FOREST, "a", 0.2),
        decision.decided(BOOSTED, costs={("a", "是"): 7}),
        replace(FOREST, ensemble=replace(FOREST.ensemble, judge=None, curve=()), held_out=None),
    ],
)
def test_every_kind_comes_back_equal(con, model):
    assert reloaded(con, model) == model


@pytest.mark.parametrize(
    ("train", "target", "options"),
    [
        (sqltree.train_forest, "sex", {"class_weight": "balanced"}),
        (sqltree.train_forest, "body_mass_g", {}),
        (sqltree.train_boosted, "species", {}),
        (sqltree.train_boosted, "body_mass_g", {"quantile": 0.9, "early_stopping": False}),
    ],
)
def test_a_trained_ensemble_and_its_members_are_saved_and_pickled(con, train, target, options):
    trained = train(PENGUINS, target, exclude=["fold"], n_trees=2, max_depth=2, **options)
    trained.save(con, "m")
    for copy in (sqltree.load(con, "m"), pickle.loads(pickle.dumps(trained))):
        assert isinstance(copy, sqltree.Ensemble)
        assert copy._model == trained._model
    stored = con.execute("SELECT * EXCLUDE model FROM sqltree_nodes WHERE model = 'm' ORDER BY ALL").df()
    pd.testing.assert_frame_equal(trained.nodes, stored.astype(trained.nodes.dtypes))
    assert trained.importance["importance"].sum() == pytest.approx(1)

    trained.tree(1).save(con, "member")
    assert isinstance(member := sqltree.load(con, "member"), sqltree.Tree)
    assert str(member) == str(trained.tree(1))


def test_each_tree_states_its_role(con):
    found = con.execute("SELECT model, role, round, score_id FROM sqltree_trees ORDER BY model, tree_id")
    assert found.fetchall() == [
        *(("boosted", "member", number, score) for number in (1, 2) for score in range(3)),
        *(("forest", "member", number, None) for number in (1, 2, 3)),
        ("grouped", "all_rows", None, None),
        *[("grouped", "group", None, None)] * (len(GROUPED.trees) - 1),
    ]
    assert con.execute("SELECT DISTINCT model FROM sqltree_rules").fetchall() == [("grouped",)]
    scores = con.execute("SELECT class, base FROM sqltree_scores ORDER BY score_id").fetchall()
    assert scores == list(zip(BOOSTED.classes, BOOSTED.ensemble.base, strict=True))


def test_the_listing_tells_the_kinds_apart(con):
    assert sqltree.models(con)[["model", "algorithm", "n_trees"]].to_numpy().tolist() == [
        ["boosted", "boosted", 6],
        ["forest", "forest", 3],
        ["grouped", "cart", len(GROUPED.trees)],
    ]


def test_dropping_or_replacing_leaves_no_row_of_it(con):
    sqltree.drop(con, "forest")
    store.save(con, "boosted", GROUPED, replace=True)
    assert store.load(con, "boosted") == GROUPED
    for table in schema.TABLES:
        counts = dict(con.execute(f"SELECT model, count(*) FROM {table.name} GROUP BY model").fetchall())
        assert "forest" not in counts
        assert counts.get("boosted") == counts.get("grouped")


@pytest.mark.parametrize(
    ("name", "edit", "message"),
    [
        ("forest", "DELETE FROM sqltree_ensembles", "'forest', does not agree with sqltree_ensembles"),
        ("forest", "DROP TABLE sqltree_ensembles", "sqltree_ensembles is missing"),
        ("forest", "UPDATE sqltree_models SET algorithm = 'cart'", "does not list the trees"),
        (
            "forest",
            "UPDATE sqltree_trees SET role = 'group' WHERE tree_id = 1",
            "tree 1 has the role 'group'",
        ),
        ("grouped", "UPDATE sqltree_trees SET role = 'member'", "tree 0 has the role 'member'"),
        ("grouped", "UPDATE sqltree_trees SET round = 1", "no member has a round"),
        ("forest", "DELETE FROM sqltree_trees WHERE tree_id = 2", "does not list the trees"),
        ("forest", "UPDATE sqltree_classes SET weight = NULL", "lacks a weight"),
        ("forest", "UPDATE sqltree_models SET held_out = '[1]'", "held_out is not"),
        ("boosted", "UPDATE sqltree_ensembles SET link = 'logistic'", "its link, 'logistic'"),
        ("boosted", "DELETE FROM sqltree_scores WHERE score_id = 1", "sqltree_scores does not list"),
        ("boosted", "UPDATE sqltree_scores SET base = 'inf'", "impossible base"),
        ("boosted", "UPDATE sqltree_trees SET score_id = 0", "whole rounds"),
        (
            "boosted",
            "DELETE FROM sqltree_trees WHERE tree_id = 5; DELETE FROM sqltree_nodes WHERE tree_id = 5",
            "whole rounds",
        ),
        ("boosted", "UPDATE sqltree_nodes SET value = NULL WHERE tree_id = 3", "in tree 3, node 0"),
    ],
)
def test_damage_is_named(con, name, edit, message):
    con.execute(edit)
    with pytest.raises(sqltree.SqlTreeError, match=f"'{name}' is damaged.*{message}"):
        sqltree.load(con, name)


def test_an_edited_split_is_warned_of(con):
    store.save(con, "m", ensembles.forest([models.split(0, 3.5, models.leaf(4, 1), models.leaf(0, 3))]))
    con.execute("UPDATE sqltree_nodes SET threshold = 4, threshold_exact = '4' WHERE model = 'm'")
    with pytest.warns(sqltree.SqlTreeWarning, match="Train it again"):
        sqltree.load(con, "m")
