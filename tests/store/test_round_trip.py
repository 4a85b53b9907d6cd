"""What is saved is what is loaded, and the tables say what the model holds."""

import math
import pickle
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal

import duckdb
import pandas as pd
import pytest

import sqltree
from sqltree import store
from sqltree.model import Candidate, Column, LoadReport, PruningStep
from sqltree.store import schema
from tests import models, walker
from tests.models import build, leaf, split

STUMP = build(split(0, 3.5, leaf(4, 1), leaf(0, 3)))


@pytest.fixture
def con():
    with duckdb.connect() as connection:
        yield connection


def reloaded(con, model):
    store.save(con, "m", model, replace=True)
    return store.load(con, "m")


def with_root(model, pruning=(), **changes):
    (tree,) = model.trees
    nodes = (replace(tree.nodes[0], **changes), *tree.nodes[1:])
    return replace(model, trees=(replace(tree, nodes=nodes, pruning=pruning),))


@pytest.mark.parametrize("model", models.every_kind(n_nodes=30))
def test_every_kind_of_model_comes_back_equal_and_its_macro_predicts(con, model):
    assert reloaded(con, model) == model
    rows = models.random_rows(models.columns_of(model), n=40)
    models.load(con, "new_rows", models.columns_of(model), rows)
    scored = [row[0] for row in con.execute("SELECT sqltree_predict_m(new_rows) FROM new_rows").fetchall()]
    expected = [walker.predict(model, row) for row in rows]
    assert scored == (expected if model.classes else pytest.approx(expected))


def test_every_threshold_of_every_type_is_kept_exactly(con):
    cuts = [(at, cut) for at, column in enumerate(models.FEATURES) for cut in models.POOLS[column].cuts]
    candidates = tuple(Candidate(at, cut, 0.1, 0.2, 0.5, 0.3, 0.1, 1.0, at % 2 == 0) for at, cut in cuts)
    model = with_root(build(split(0, 3.5, leaf(1, 0), leaf(0, 1)), models.FEATURES), candidates=candidates)
    loaded = reloaded(con, model).trees[0].nodes[0].candidates
    assert loaded == candidates
    assert [type(each.threshold) for each in loaded] == [type(cut) for _, cut in cuts]


@pytest.mark.parametrize(
    ("column", "cut", "as_double", "as_text"),
    [
        (Column("x", "date", "DATE"), 19783, 1709251200, "2024-03-01"),
        (Column("x", "date", "DATE"), -800_000, -800_000 * 86400, "-221-09-04"),
        (Column("x", "time", "TIME"), 34_200_500_000, 34200.5, "09:30:00.5"),
        (Column("x", "timestamp", "TIMESTAMP"), 10**7, 10, "1970-01-01 00:00:10"),
        (Column("x", "numeric", "BIGINT"), Decimal(f"{2**53}.5"), 2**53, "9007199254740992.5"),
        (models.X, -math.inf, -math.inf, "-inf"),
    ],
)
def test_a_threshold_is_stored_for_queries_and_exactly(con, column, cut, as_double, as_text):
    model = build(split(0, cut, leaf(1, 0), leaf(0, 1)), [column])
    assert reloaded(con, model) == model
    stored = con.execute("SELECT threshold, threshold_exact FROM sqltree_nodes WHERE node_id = 0").fetchall()
    assert stored == [(as_double, as_text)]


def test_pruning_the_load_report_and_the_time_come_back(con):
    steps = (
        PruningStep("cost_complexity", "prune", None, 2, 0, 4, 3, 0.0, 0.1, True, 0.01, 0.2),
        PruningStep("error", "raise", 1, 1, None, 3, 2, 1.5, 1.25, False),
    )
    model = replace(
        with_root(STUMP, pruning=steps),
        report=LoadReport(10, 2, (replace(models.X, n_missing=3),), {"tags": "a list", "z": "all NULL"}),
        trained_at=datetime(2025, 6, 1, 2, tzinfo=timezone(timedelta(hours=8))),
    )
    con.execute("SET TimeZone = 'America/New_York'").fetchall()
    loaded = reloaded(con, model)
    assert loaded == model
    assert loaded.trained_at == datetime(2025, 5, 31, 18, tzinfo=UTC)


@pytest.mark.parametrize(
    ("sql_type", "classes", "labels"),
    [
        ("INTEGER", ("2", "0"), [2, 0]),
        ("BOOLEAN", ("false", "true"), [False, True]),
        ("VARCHAR", ("", "NULL"), ["", "NULL"]),
    ],
)
def test_classes_keep_their_order_and_type(tmp_path, sql_type, classes, labels):
    target = Column("y", "categorical", sql_type)
    sqltree.Tree(build(leaf(1, 1), classes=classes, target=target)).save(tmp_path / "m.duckdb", "m")
    loaded = sqltree.load(tmp_path / "m.duckdb", "m").classes
    assert [(label, type(label)) for label in loaded] == [(label, type(label)) for label in labels]


def test_a_chain_of_two_thousand_levels_is_saved_loaded_and_pickled(con):
    model = models.chain(2000)
    assert reloaded(con, model) == model
    assert pickle.loads(pickle.dumps(sqltree.Tree(model))).depth == 2000


def test_the_tables_hold_the_figures_of_a_small_tree(con):
    store.save(con, "m", STUMP)

    def rows(columns, table):
        return con.execute(f"SELECT {columns} FROM sqltree_{table} ORDER BY ALL").fetchall()

    assert rows("model, format_version, target, task, n_rows", "models") == [
        ("m", 3, "y", "classification", 8)
    ]
    assert rows("tree_id, group_value, n_leaves, depth", "trees") == [(0, None, 2, 1)]
    assert rows("node_id, parent_id, is_leaf, condition, split_feature, weight, prediction", "nodes") == [
        (0, None, False, None, "x", 8, "a"),
        (1, 0, True, "x <= 3.5", None, 5, "a"),
        (2, 0, True, "x > 3.5", None, 3, "b"),
    ]
    assert rows("node_id, class, weight, probability", "node_classes")[2:4] == [
        (1, "a", 4, 0.8),
        (1, "b", 1, 0.2),
    ]
    assert rows("rule, prediction, support, confidence, lift", "rules") == [
        ("x <= 3.5", "a", 0.625, 0.8, 1.6),
        ("x > 3.5", "b", 0.375, 1.0, 2.0),
    ]
    assert rows("feature, importance", "importance") == [("x", 1.0)]


@pytest.mark.parametrize("member", ["nodes", "candidates", "rules", "importance", "pruning"])
def test_a_trees_data_frames_are_the_stored_tables(con, member):
    step = PruningStep("post", "prune", 1, 1, 0, 3, 2, 0.5, 0.25)
    candidate = Candidate(0, 3.5, 0.5, 0.9, 0.55, 0.2, 0.3, 1.0, True)
    tree = sqltree.Tree(with_root(STUMP, pruning=(step,), candidates=(candidate,)))
    tree.save(con, "m")
    stored = con.execute(f"SELECT * EXCLUDE (model) FROM sqltree_{member}").df()
    frame = getattr(tree, member)
    assert len(frame) > 0
    pd.testing.assert_frame_equal(frame, stored.astype(frame.dtypes))


def test_every_table_and_column_has_a_comment_and_a_plain_type(con):
    store.save(con, "m", STUMP)
    tables = dict(con.execute("SELECT table_name, comment FROM duckdb_tables()").fetchall())
    assert set(tables) == {table.name for table in schema.TABLES}
    assert all(tables.values())
    columns = con.execute("SELECT data_type, comment FROM duckdb_columns() WHERE NOT internal").fetchall()
    assert all(comment for _, comment in columns)
    assert {each for each, _ in columns} == {"VARCHAR", "INTEGER", "BIGINT", "DOUBLE", "BOOLEAN", "TIMESTAMP"}
