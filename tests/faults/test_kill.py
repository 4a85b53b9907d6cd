"""`kill -9` at any point of a save leaves the old model or the new one, whole."""

import itertools
import multiprocessing
import shutil
import signal

import duckdb
import pytest

from sqltree import store
from sqltree.store import schema
from tests.faults.killing import NEW, OLD, save_and_die


def was_killed(path, *when):
    # A fork server imports once, so that each of many deaths costs milliseconds.
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload(["tests.faults.killing"])
    child = processes.Process(target=save_and_die, args=(path, *when))
    child.start()
    child.join()
    assert child.exitcode in (0, -signal.SIGKILL)
    return child.exitcode != 0


def contents(path):
    """Every table's rows and every macro's text, as plain DuckDB reads them."""
    if not path.exists():
        return {}
    with duckdb.connect(path, read_only=True) as con:
        tables = [name for (name,) in con.execute("SHOW TABLES").fetchall()]
        queries = {name: f"FROM {name} ORDER BY ALL" for name in tables}
        queries["macros"] = "SELECT macro_definition FROM duckdb_functions() WHERE NOT internal"
        found = {name: con.execute(sql).fetchall() for name, sql in queries.items()}
    return {name: rows for name, rows in found.items() if rows}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    store.save(folder / "old.duckdb", "m", OLD)
    store.save(folder / "new.duckdb", "m", NEW)
    return folder / "old.duckdb", contents(folder / "old.duckdb"), contents(folder / "new.duckdb")


def test_a_replace_killed_before_each_statement(saved, tmp_path):
    original, old, new = saved
    survivors = []
    for point in itertools.count():
        path = shutil.copyfile(original, tmp_path / "m.duckdb")
        killed = was_killed(path, point)
        survivors.append([old, new].index(contents(path)))
        if not killed:
            break
        path.with_suffix(".duckdb.wal").unlink(missing_ok=True)
    assert len(survivors) > 2 * len(schema.ESSENTIAL)
    # After the commit come a look at the kind of database, the checkpoint, and the run that is not killed.
    assert survivors == [0] * (len(survivors) - 3) + [1, 1, 1]


@pytest.mark.parametrize("statement", ["COMMIT", "CHECKPOINT"])
@pytest.mark.parametrize("delay", [0.0005, 0.002, 0.005, 0.015])
def test_a_replace_killed_while_it_writes(saved, tmp_path, statement, delay):
    original, old, new = saved
    path = shutil.copyfile(original, tmp_path / "m.duckdb")
    assert was_killed(path, statement, delay)
    assert contents(path) in ([old, new] if statement == "COMMIT" else [new])
    assert store.load(path, "m") in (OLD, NEW)


@pytest.mark.parametrize("when", [(0,), (1,), (20,), (30,), ("COMMIT", 0.001)])
def test_a_first_save_killed_leaves_a_path_that_can_be_saved_to(saved, tmp_path, when):
    path = tmp_path / "m.duckdb"
    assert was_killed(path, *when)
    assert contents(path) in ({}, saved[2])
    store.save(path, "m", OLD, replace=True)
    assert contents(path) == saved[1]


def test_a_copy_of_the_file_alone_holds_a_model_saved_through_an_open_connection(saved, tmp_path):
    with duckdb.connect(shutil.copyfile(saved[0], tmp_path / "m.duckdb")) as con:
        store.save(con, "m", NEW, replace=True)
        copy = shutil.copyfile(tmp_path / "m.duckdb", tmp_path / "copy.duckdb")
    assert contents(copy) == saved[2]
