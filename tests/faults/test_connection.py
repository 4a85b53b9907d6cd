"""A caller's connection, transaction and files are as they were, after success and after failure."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import duckdb
import numpy as np
import pytest

import sqltree
from sqltree import Query, SqlTreeError, Table
from tests.reference import PENGUINS

BIRDS = Table("birds")


def train(con, data=BIRDS, **options):
    return sqltree.train(
        data, "species", **{"exclude": ["fold"], "max_depth": 2, "prune": "none"} | options, con=con
    )


def state(con):
    views = ["duckdb_settings()", "duckdb_variables()", "duckdb_databases()", "(SHOW ALL TABLES)", "birds"]
    views.append("(SELECT function_name FROM duckdb_functions() WHERE NOT internal)")
    return [con.execute(f"FROM {view} ORDER BY ALL").fetchall() for view in views]


@pytest.fixture
def db(tmp_path):
    with duckdb.connect(tmp_path / "zoo.duckdb") as con:
        con.execute(f"CREATE TABLE birds AS FROM read_csv('{PENGUINS}', nullstr = ['NA', ''])").fetchall()
    return tmp_path / "zoo.duckdb"


@pytest.fixture
def con(db):
    with duckdb.connect(db) as connection:
        connection.execute(
            "SET threads = 1; SET TimeZone = 'Asia/Tokyo'; CREATE TEMP TABLE mine (a INT)"
        ).fetchall()
        yield connection


@pytest.fixture(scope="module")
def tree():
    return train(None, PENGUINS)


def test_training_and_scoring_leave_settings_and_tables_alone(con, tmp_path):
    before = state(con)
    tree = train(con, prune="cost_complexity")
    for data in (BIRDS, PENGUINS, con.table("birds").df()):
        for method in (tree.predict, tree.predict_proba, tree.apply, tree.explain, tree.evaluate, tree.drift):
            method(data, con=con)
        tree.score_into(data, tmp_path / "scored.csv", replace=True, con=con)
    assert state(con) == before


@pytest.mark.parametrize("fault", [KeyboardInterrupt, ZeroDivisionError])
def test_a_failure_at_any_statement_of_training_leaves_nothing_behind(con, fault):
    statements = []
    train(con, trace=statements.append)
    before = state(con)
    for point in range(0, len(statements), max(1, len(statements) // 8)):
        countdown = iter(range(point))

        def fail(_sql, countdown=countdown):
            if next(countdown, None) is None:
                raise fault

        with pytest.raises(fault):
            train(con, trace=fail)
        assert state(con) == before


def test_a_query_that_fails_as_it_runs_leaves_nothing_behind(con, tree):
    before = state(con)
    broken = Query("SELECT * REPLACE (CAST(island AS INT) AS flipper_length_mm) FROM birds")
    with pytest.raises(SqlTreeError, match="Torgersen"):
        train(con, broken)
    with pytest.raises(SqlTreeError, match="Torgersen"):
        tree.score_into(broken, Table("scored"), con=con)
    assert state(con) == before


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM birds RETURNING *",
        "FROM birds); DROP TABLE birds; SELECT (1",
        "FROM birds; DROP TABLE birds",
    ],
)
def test_a_query_cannot_change_a_table(con, sql):
    before = state(con)
    with pytest.raises(SqlTreeError):
        train(con, Query(sql))
    assert state(con) == before


@pytest.mark.parametrize(("ending", "rows"), [("ROLLBACK", 344), ("COMMIT", 276)])
def test_a_transaction_is_seen_and_never_ended(con, tree, ending, rows):
    tree.save(con, "earlier")
    con.execute("BEGIN; DELETE FROM birds WHERE species = 'Chinstrap'").fetchall()
    trained = train(con)
    assert trained.classes == ["Adelie", "Gentoo"]
    assert len(sqltree.load(con, "earlier").predict(BIRDS, con=con)) == 276
    trained.score_into(BIRDS, Table("scored"), con=con)
    for refused in (lambda: trained.save(con, "new"), lambda: sqltree.drop(con, "earlier")):
        with pytest.raises(SqlTreeError, match="inside a transaction"):
            refused()
    with pytest.raises(SqlTreeError, match="no model 'new'"):
        sqltree.load(con, "new")
    con.execute(ending).fetchall()
    assert con.execute("SELECT count(*) FROM birds").fetchall() == [(rows,)]
    assert (("scored",) in con.execute("SHOW TABLES").fetchall()) == (ending == "COMMIT")


@pytest.mark.parametrize("limit", [{"threads": 2}, {"threads": np.int64(2)}, {"memory_limit": "1GB"}])
def test_limits_are_refused_with_a_callers_connection(con, limit):
    with pytest.raises(SqlTreeError, match=f"{next(iter(limit))} cannot be given with your own connection"):
        train(con, **limit)


def test_a_read_only_connection_or_a_path_trains_and_leaves_the_file_as_it_was(db, tree):
    before = db.read_bytes()
    with duckdb.connect(db, read_only=True) as con:
        assert train(con).to_dict() == tree.to_dict()
    assert train(db).to_dict() == tree.to_dict()
    assert db.read_bytes() == before
    assert list(db.parent.iterdir()) == [db]


def test_two_threads_train_at_once_each_on_its_own_cursor(con):
    def work(target):
        with con.cursor() as cursor:
            tree = sqltree.train(BIRDS, target, exclude=["fold"], max_depth=3, con=cursor)
            tree.save(cursor, target, replace=True)
            return tree.to_dict()

    targets = ["species", "island"]
    with ThreadPoolExecutor(2) as pool:
        together = list(pool.map(work, targets))
    assert together == [sqltree.load(con, target).to_dict() for target in targets]
    assert together == [work(target) for target in targets]


def test_threads_that_share_one_connection_take_turns(con, tree):
    frame = con.execute("FROM birds").df()
    tree.save(con, "kept")

    def saved(name):
        tree.save(con, name, replace=True)
        return sqltree.load(con, name).to_dict()

    calls = [
        lambda: tree.predict(BIRDS, con=con).tolist(),
        lambda: tree.predict_proba(frame.head(7), con=con).to_dict(),
        lambda: tree.evaluate(BIRDS, con=con).to_dict(),
        lambda: train(con).to_dict(),
        lambda: saved("kept"),
        lambda: sqltree.models(con)["model"].tolist(),
    ]
    alone = [call() for call in calls]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda call: call(), calls * 3)) == alone * 3


def test_a_failed_call_gives_up_its_turn(con, tree):
    with pytest.raises(SqlTreeError, match="absent"):
        tree.predict(Table("absent"), con=con)
    with ThreadPoolExecutor(1) as pool:
        assert len(pool.submit(tree.predict, BIRDS, con=con).result(timeout=60)) == 344


def test_an_output_that_is_also_an_input_is_refused(con, tree, tmp_path):
    path = shutil.copyfile(PENGUINS, tmp_path / "birds.csv")
    (tmp_path / "link.csv").symlink_to(path)
    before = state(con)
    for data, output in [
        (path, path),
        (tmp_path / "b*.csv", path),
        (tmp_path / "link.csv", path),
        (BIRDS, BIRDS),
    ]:
        with pytest.raises(SqlTreeError, match="input"):
            tree.score_into(data, output, replace=True, con=con)
    with pytest.raises(SqlTreeError, match="not an HTML file"):
        tree.report(path, path)
    assert path.read_bytes() == PENGUINS.read_bytes()
    assert state(con) == before
