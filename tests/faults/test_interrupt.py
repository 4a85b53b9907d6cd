"""Ctrl-C, and what other programs may do to the model database while training runs."""

import gc
import os
import signal
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from unittest import mock

import duckdb
import numpy as np
import pytest

import sqltree
from sqltree.engines.duckdb.engine import DuckDBEngine
from tests.cli.running import COMMAND, files
from tests.reference import PENGUINS


@contextmanager
def running(*arguments, stderr=subprocess.PIPE):
    def as_in_a_terminal():  # A shell's background jobs, CI among them, inherit an ignored SIGINT.
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    pipes = {"stdout": subprocess.PIPE, "stderr": stderr, "encoding": "utf-8"}
    with subprocess.Popen([*COMMAND, *map(str, arguments)], preexec_fn=as_in_a_terminal, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def await_statements(process, count):
    """With --trace, each statement is printed just before it runs."""
    for line in process.stderr:
        count -= line.rstrip().endswith(";")
        if not count:
            return
    pytest.fail("The command ended too soon")


def stop(process, sent=signal.SIGINT):
    process.send_signal(sent)
    out, err = process.communicate(timeout=30)
    assert (process.returncode, out) == (130, "")
    assert "Traceback" not in err


@pytest.mark.parametrize(("statements", "sent"), [(25, signal.SIGINT), (12, signal.SIGTERM)])
def test_stopped_training_leaves_nothing(here, large, statements, sent):
    before = (here / "models.duckdb").read_bytes()
    with running("train", large, "--target", "y", "--prune", "none", "--trace") as process:
        await_statements(process, statements)
        assert len(files(here / "tmp")) == 1  # The spill folder.
        stop(process, sent)
    assert files(here) == ["models.duckdb", "tmp"]
    assert (here / "models.duckdb").read_bytes() == before


def test_a_statement_is_stopped_in_its_course(here):
    endless = "SELECT range AS x, 1 AS y FROM range(100000000000000) WHERE hash(range) = 7"
    with running("train", "--query", endless, "--target", "y", "--trace", "--threads", 1) as process:
        next(line for line in process.stderr if line.startswith("CREATE TEMP TABLE"))
        time.sleep(0.2)
        stop(process)
    assert files(here) == ["models.duckdb", "tmp"]


@pytest.mark.parametrize("output", ["scored.csv", "scored.parquet"])
def test_stopped_scoring_leaves_the_earlier_output(here, large, tmp_path_factory, output):
    (here / output).write_text("earlier")
    parts = tmp_path_factory.mktemp("parts")
    for number in range(40):
        (parts / f"{number}.parquet").hardlink_to(large)
    with running("predict", "stump", parts, "-o", output, "--replace") as process:
        while not any(here.glob(f".sqltree-*/*{output}")):  # The draft.
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.01)
        stop(process)
    assert files(here) == ["models.duckdb", output, "tmp"]
    assert (here / output).read_text() == "earlier"


def test_the_model_database_is_not_locked_during_training(here, large):
    with running("train", large, "--target", "y", "--prune", "none", "--trace") as process:
        await_statements(process, 5)
        sqltree.load("models.duckdb", "stump").save("models.duckdb", "meanwhile")
        assert process.poll() is None
    assert sqltree.models("models.duckdb")["model"].tolist() == ["meanwhile", "stump"]


def test_a_database_locked_during_training_does_not_cost_the_model(here):
    with running("train", PENGUINS, "--target", "species", "--exclude", "fold", "--trace") as process:
        await_statements(process, 1)
        process.send_signal(signal.SIGSTOP)
        with duckdb.connect("models.duckdb"):
            process.send_signal(signal.SIGCONT)
            _, err = process.communicate(timeout=120)
    (spare,) = here.glob("rescued_*.duckdb")
    assert process.returncode == 2
    assert "is locked by another program" in err
    assert f"saved in {spare} instead" in err
    assert sqltree.load(spare, "species").evaluate(PENGUINS).accuracy > 0.95


def test_ctrl_c_on_a_callers_connection_leaves_it_clean_and_usable():
    con = duckdb.connect(config={"threads": 1})
    endless = sqltree.Query("SELECT range AS x, 1 AS y FROM range(100000000000000) WHERE hash(range) = 7")

    def press_soon(sql):
        if sql.startswith("CREATE TEMP TABLE"):
            threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            sqltree.train(endless, "y", con=con, trace=press_soon)
    finally:
        signal.signal(signal.SIGINT, handler)
    assert con.execute("SHOW ALL TABLES").fetchall() == []
    assert signal.set_wakeup_fd(-1) == -1


def test_ctrl_c_while_duckdb_reads_a_table_in_memory_is_no_error():
    class Pressed(dict):
        def __iter__(self):
            raise KeyboardInterrupt

        items = keys = values = __iter__

    with pytest.raises(KeyboardInterrupt):
        DuckDBEngine(duckdb.connect()).register("rows", Pressed(x=np.arange(3)))


def test_a_stopped_fit_gives_the_garbage_collector_its_pace_back():
    usual, during = gc.get_threshold(), []

    def stop(statement):
        if "split/best.sql" in statement:
            during.append(gc.get_threshold())
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sqltree.train(PENGUINS, "species", trace=stop)
    assert during[0] > usual == gc.get_threshold()


def test_ctrl_c_before_a_result_is_fetched_leaves_nothing(monkeypatch):
    con = duckdb.connect()
    engine = DuckDBEngine(con)
    table = engine.values("rows", {"x": "INTEGER"}, [(1,), (2,)])

    def execute(sql):
        con.execute(sql)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(engine, "connection", mock.Mock(wraps=con, execute=execute))
        engine.rows(f"SELECT x FROM {table}")
    engine.close()
    assert con.execute("SHOW ALL TABLES").fetchall() == []


def test_on_a_terminal_a_bar_shows_progress_and_ctrl_c_gives_the_cursor_back(here, large, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    screen, terminal = os.openpty()
    shown = b""
    with running("train", large, "--target", "y", "--prune", "none", stderr=terminal) as process:
        os.close(terminal)
        while b"of rows still dividing" not in shown:
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        with suppress(OSError):  # How Linux says that the other end has closed.
            while more := os.read(screen, 4096):
                shown += more
        assert process.wait() == 130
    os.close(screen)
    assert shown.rindex(b"\x1b[?25h") > shown.rindex(b"\x1b[?25l")
