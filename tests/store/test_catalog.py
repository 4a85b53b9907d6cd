"""Naming, listing, replacing and dropping models, through a path or a connection."""

from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest

import sqltree
from sqltree import SqlTreeError, SqlTreeWarning, Tree
from sqltree.sql.dialects import Tuning, dialect_named
from sqltree.store import schema
from tests.models import build, chain, leaf, split

SMALL = Tree(build(split(0, 3.5, leaf(4, 1), leaf(0, 3))))
LARGE = Tree(chain(5))


@pytest.fixture
def db(tmp_path):
    SMALL.save(tmp_path / "models.duckdb", "Loans")
    return tmp_path / "models.duckdb"


def query(db, sql):
    with duckdb.connect(db) as con:
        return con.execute(sql).fetchall()


def macros(db):
    return query(db, "SELECT function_name FROM duckdb_functions() WHERE NOT internal ORDER BY ALL")


def test_models_lists_each_model(db):
    LARGE.save(db, "好瓜_2")
    listed = sqltree.models(db)[["model", "target", "task", "n_leaves", "depth", "n_rows"]]
    assert listed.to_numpy().tolist() == [
        ["Loans", "y", "classification", 2, 1, 8],
        ["好瓜_2", "y", "classification", 6, 5, 6],
    ]


def test_a_database_without_models_lists_none_and_gains_no_tables():
    con = duckdb.connect()
    assert sqltree.models(con).empty
    with pytest.raises(SqlTreeError, match="holds no models"):
        sqltree.load(con, "loans")
    assert con.execute("SHOW ALL TABLES").fetchall() == []


def test_names_ignore_case(db):
    assert sqltree.load(db, "LOANS").n_leaves == 2
    with pytest.raises(SqlTreeError, match=r"already a model named 'Loans'.*replace"):
        LARGE.save(db, "loans")
    LARGE.save(db, "loans", replace=True)
    assert sqltree.models(db)[["model", "n_leaves"]].to_numpy().tolist() == [["loans", 6]]
    assert macros(db) == [("sqltree_predict_loans",), ("sqltree_probability_loans",)]
    assert query(db, "SELECT count(*) FROM sqltree_nodes") == [(11,)]


@pytest.mark.parametrize("name", ["", "two words", "a-b", "x'; DROP TABLE t; --", "a\n", None, 7])
def test_a_name_of_other_than_word_characters_is_refused(tmp_path, name):
    with pytest.raises(SqlTreeError, match="letters, digits and underscores"):
        SMALL.save(tmp_path / "m.duckdb", name)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("call", [sqltree.load, sqltree.drop])
def test_a_misspelt_name_gets_the_nearest(db, call):
    with pytest.raises(SqlTreeError, match="Did you mean 'Loans'"):
        call(db, "laons")


def test_drop_removes_one_models_rows_and_macro(db):
    LARGE.save(db, "other")
    sqltree.drop(db, "loans")
    owners = " UNION ".join(f"SELECT model FROM {table.name}" for table in schema.TABLES)
    assert query(db, owners) == [("other",)]
    assert macros(db) == [("sqltree_predict_other",), ("sqltree_probability_other",)]
    assert sqltree.load(db, "other").to_dict() == LARGE.to_dict()


@pytest.mark.parametrize(
    "call", [sqltree.models, lambda db: sqltree.load(db, "m"), lambda db: sqltree.drop(db, "m")]
)
def test_only_saving_creates_a_file(tmp_path, call):
    with pytest.raises(SqlTreeError, match="no database file"):
        call(tmp_path / "typo.duckdb")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("db", [":memory:", None, 3, ""])
def test_what_is_no_lasting_database_is_refused(db):
    with pytest.raises(SqlTreeError):
        SMALL.save(db, "m")


@pytest.mark.parametrize(
    "file", ["sqltree.duckdb", "main.db", "temp.db", "sqltree_nodes.db", "it's 好 [1].db", ".hidden", "m.csv"]
)
def test_any_file_name_will_do(tmp_path, file):
    SMALL.save(str(tmp_path / file), "m")
    assert sqltree.load(str(tmp_path / file), "m").n_leaves == 2
    assert [path.name for path in tmp_path.iterdir()] == [file]


def test_a_file_that_this_program_has_open_is_used_through_its_path(db):
    with duckdb.connect(db) as con:
        LARGE.save(db, "other")
        assert con.execute("SELECT count(*) FROM sqltree_models").fetchall() == [(2,)]
        assert sqltree.load(db, "other").n_leaves == 6


def test_a_file_that_this_program_has_open_read_only_loads_but_does_not_save(db):
    with duckdb.connect(db, read_only=True) as con:
        assert sqltree.load(db, "loans").n_leaves == sqltree.load(con, "loans").n_leaves == 2
        with pytest.raises(SqlTreeError, match="read-only"):
            LARGE.save(con, "other")
        with pytest.raises(SqlTreeError, match="locked by another connection in this program"):
            LARGE.save(db, "other")


def test_models_live_in_the_connections_current_schema():
    con = duckdb.connect()
    SMALL.save(con, "m")
    con.execute("CREATE SCHEMA team; USE team").fetchall()
    assert sqltree.models(con).empty
    LARGE.save(con, "m")
    assert sqltree.load(con, "m").n_leaves == 6
    con.execute("USE memory.main").fetchall()
    assert sqltree.load(con, "m").n_leaves == 2
    assert con.execute("SELECT sqltree_predict_m({'x': 0.0})").fetchall() == [("a",)]


@pytest.mark.filterwarnings("error::sqltree.SqlTreeWarning")
def test_threads_save_and_load_one_file_at_once(db):
    def work(number):
        LARGE.save(db, f"m{number}")
        return sqltree.load(db, f"m{number}").n_leaves, sqltree.load(db, "loans").n_leaves

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(8))) == [(6, 2)] * 8
    assert len(sqltree.models(db)) == 9


def test_a_tree_too_deep_for_a_macro_is_saved_without_one_and_with_a_warning(db, monkeypatch):
    monkeypatch.setattr(type(dialect_named("duckdb")), "tuning", Tuning(max_brackets=3))
    with pytest.warns(SqlTreeWarning, match="without sqltree_predict_loans"):
        Tree(chain(12, fractional=True)).save(db, "loans", replace=True)
    assert sqltree.load(db, "loans").depth == 12
    assert macros(db) == []


def test_a_newer_format_is_refused_by_name_and_never_written_over(db):
    LARGE.save(db, "future")
    query(db, "UPDATE sqltree_models SET format_version = 99 WHERE model = 'future'")
    calls = [
        lambda: sqltree.load(db, "future"),
        lambda: sqltree.drop(db, "future"),
        lambda: SMALL.save(db, "future", replace=True),
    ]
    for call in calls:
        with pytest.raises(SqlTreeError, match=r"'future' has format_version 99.*Upgrade"):
            call()
    assert sqltree.load(db, "loans").n_leaves == 2
