"""Stored rows that someone has edited by hand give an error that says what is wrong, never a wrong answer."""

import shutil

import duckdb
import pandas as pd
import pytest

import sqltree
from sqltree.model import Column
from tests.models import X, build, leaf, split

# Node 0 tests x; node 1 tests drink, with the leaves 3 and 4; node 2 is a leaf.
MODEL = build(
    split(0, 3.5, split(1, [("milk",), ("tea",)], leaf(3, 0), leaf(0, 1)), leaf(0, 3)),
    [X, Column("drink", "categorical", "VARCHAR")],
)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "m.duckdb"
    sqltree.Tree(MODEL).save(path, "m")
    return path


@pytest.fixture
def con(saved, tmp_path):
    with duckdb.connect(shutil.copy(saved, tmp_path)) as connection:
        yield connection


def node(number, change):
    return f"UPDATE sqltree_nodes SET {change} WHERE node_id = {number}"


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (node(4, "parent_id = 99"), "node 4 is an orphan"),
        (node(4, "parent_id = NULL"), "node 4 is an orphan"),
        ("DELETE FROM sqltree_nodes WHERE node_id = 1", "node 3 is an orphan"),
        (node(1, "parent_id = 3"), "node 1 leads into a cycle"),
        (node(2, "parent_id = 2"), "node 2 leads into a cycle"),
        (node(0, "parent_id = 4"), "node 0 leads into a cycle"),
        ("DELETE FROM sqltree_nodes", "root, node 0, is missing"),
        ("DELETE FROM sqltree_nodes WHERE node_id = 4", "children of node 1"),
        ("INSERT INTO sqltree_nodes FROM sqltree_nodes WHERE node_id = 4", "same node_id"),
        (node(3, "depth = 7"), "node 3 has depth 7"),
        (node(1, "is_leaf = true"), "node 1 has 2 children"),
        (node(0, "split_feature = 'z'"), "'z' is not in sqltree_features"),
        (node(0, "split_feature = 'drink'"), "node 0"),
        (node(0, "split_kind = 'oblique'"), "split_kind, 'oblique'"),
        (node(0, "threshold = 4"), "threshold 4.0 but threshold_exact '3.5'"),
        (node(0, "threshold_exact = 'four'"), "unreadable threshold_exact"),
        (node(0, "threshold_exact = NULL"), "threshold or children of node 0"),
        (node(2, "prediction = 'c'"), "node 2 predicts 'c'"),
        (node(2, "prediction = 'a'"), "node 2 predicts 'a'.*sqltree_node_classes"),
        (node(2, "takes_missing = true"), "exactly one child with takes_missing"),
        (node(2, "branch_share = 0.9"), "branch_share"),
        (node(2, "weight = 'NaN'"), "node 2 has .* weight"),
        ("UPDATE sqltree_node_categories SET category = 'tea'", "children of node 1"),
        ("DELETE FROM sqltree_node_classes WHERE node_id = 3 AND class = 'b'", "node 3 lacks a class's row"),
        ("UPDATE sqltree_node_classes SET probability = 3 WHERE node_id = 3", "node 3 .* sum to 1"),
        ("UPDATE sqltree_features SET sql_type = 'no such type'", "unknown sql_type"),
        ("UPDATE sqltree_features SET kind = 'fuzzy'", "unknown kind"),
        ("UPDATE sqltree_models SET options = '{'", "options"),
        ("INSERT INTO sqltree_models FROM sqltree_models", "several rows"),
        ("DELETE FROM sqltree_trees", "sqltree_trees"),
        ("DELETE FROM sqltree_classes", "sqltree_classes"),
        ("DROP TABLE sqltree_node_classes", "sqltree_node_classes is missing"),
        ("ALTER TABLE sqltree_nodes DROP COLUMN branch_share", "sqltree_nodes lacks the column branch_share"),
        ("ALTER TABLE sqltree_nodes ALTER weight TYPE VARCHAR", "sqltree_nodes lacks the column weight"),
    ],
)
def test_damage_is_named(con, edit, message):
    con.execute(edit).fetchall()
    with pytest.raises(sqltree.SqlTreeError, match=f"'m' is damaged: .*{message}"):
        sqltree.load(con, "m")


def test_a_damaged_model_can_be_replaced_or_dropped(con):
    con.execute(node(1, "parent_id = 3")).fetchall()
    sqltree.Tree(MODEL).save(con, "m", replace=True)
    assert sqltree.load(con, "m").n_leaves == 3
    con.execute("DROP TABLE sqltree_node_classes").fetchall()
    sqltree.drop(con, "m")
    assert sqltree.models(con).empty


def test_a_sound_edit_takes_effect(con):
    con.execute(node(0, "threshold = 10, threshold_exact = '10'")).fetchall()
    con.execute("ALTER TABLE sqltree_nodes ADD COLUMN note VARCHAR").fetchall()
    rows = pd.DataFrame({"x": [9.0, 11.0], "drink": "milk"})
    with pytest.warns(sqltree.SqlTreeWarning, match="'m' were edited.*refit"):
        assert sqltree.load(con, "m").predict(rows).tolist() == ["a", "b"]


@pytest.mark.parametrize(
    "edit",
    [
        node(0, "threshold = 3, threshold_exact = '3'"),
        "UPDATE sqltree_nodes SET takes_missing = NOT takes_missing WHERE parent_id = 0",
        "UPDATE sqltree_node_categories SET node_id = 7 - node_id",
        "DELETE FROM sqltree_nodes WHERE parent_id = 1; " + node(1, "is_leaf = true"),
    ],
)
def test_edited_splits_are_stale_even_once_saved_again(con, edit):
    con.execute(edit).fetchall()
    for name in ("m", "copy"):
        with pytest.warns(sqltree.SqlTreeWarning, match="refit"):
            sqltree.load(con, name).save(con, "copy", replace=True)


@pytest.mark.filterwarnings("error")
def test_other_edits_leave_the_counts_fresh(con):
    con.execute(node(0, "threshold_exact = '3.50', condition = 'mine'")).fetchall()
    assert sqltree.load(con, "m")._model == MODEL


def test_an_edit_to_a_model_of_format_1_shows_in_its_candidates(con):
    rows = pd.DataFrame({"x": [1.0, 2.0, 3.0, 4.0], "y": list("aabb")})
    sqltree.train(rows, "y", prune="none").save(con, "m", replace=True)
    con.execute("UPDATE sqltree_models SET format_version = 1").fetchall()
    assert not sqltree.load(con, "m")._model.trees[0].is_stale
    con.execute(node(0, "threshold = 3, threshold_exact = '3'")).fetchall()
    with pytest.warns(sqltree.SqlTreeWarning, match="refit"):
        sqltree.load(con, "m")


@pytest.mark.filterwarnings("ignore:The splits")
def test_a_branch_can_be_cut_from_the_middle(con):
    left, right = split(0, 1.0, leaf(3, 0), leaf(0, 1)), split(0, 5.0, leaf(0, 3), leaf(2, 0))
    sqltree.Tree(build(split(0, 3.0, left, right))).save(con, "m", replace=True)
    con.execute("DELETE FROM sqltree_nodes WHERE parent_id = 1; " + node(1, "is_leaf = true")).fetchall()
    tree, rows = sqltree.load(con, "m"), pd.DataFrame({"x": [2.0, 4.0, 6.0]})
    assert tree.predict(rows).tolist() == ["a", "b", "a"]
    assert tree.apply(rows).tolist() == [1, 3, 4]


def test_a_users_own_table_with_one_of_our_names_is_left_alone():
    con = duckdb.connect()
    con.execute("CREATE TABLE sqltree_rules AS SELECT 'm' AS model, 'mine' AS note").fetchall()
    with pytest.raises(sqltree.SqlTreeError, match="sqltree_rules lacks the column"):
        sqltree.Tree(MODEL).save(con, "m")
    assert con.execute("FROM sqltree_rules").fetchall() == [("m", "mine")]
    assert con.execute("SHOW TABLES").fetchall() == [("sqltree_rules",)]
