"""Passwords, a server that goes away, and Ctrl-C."""

import threading
import time
import traceback
from pathlib import Path
from urllib.parse import quote

import pytest

import sqltree
from sqltree import Query, SqlTreeError, Table
from tests.faults.test_interrupt import running, stop
from tests.servers.samples import FEATURES, loans

pytestmark = [pytest.mark.engines, pytest.mark.filterwarnings("ignore::sqltree.SqlTreeWarning")]

ROWS = "SELECT i % 7 AS x, i % 7 > 3 AS y FROM generate_series(1, 50) AS g(i)"
SLOW = (
    "SELECT i, 1.5 AS income, i % 60 AS age, 'north' AS region, i % 2 AS y, "
    "CASE WHEN i = {} THEN pg_sleep(600)::text END AS nap FROM generate_series(1, {}) AS g(i)"
)


def await_rows(run, sql, expected):
    deadline = time.monotonic() + 60
    while run(sql) != expected:
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize(
    ("password", "ending", "fault"),
    [
        ("hunter2", "", "password authentication failed"),
        (None, "?password=hunter2", "password authentication failed"),
        (None, "?password=x&hunter2", "Cannot connect to postgresql://127.0.0.1"),
        ("x@hunter2", "", "write @ as %40"),
        ("hunter2/x", "", "write @ as %40"),
        ("%hunter2", "", "write @ as %40"),
        (None, "", "no password supplied"),
    ],
)
def test_a_wrong_password_is_named_and_not_shown(own_server, password, ending, fault):
    url = own_server.url(password) + ending
    for attempt in (lambda: sqltree.train(Query(ROWS), "y", con=url), lambda: sqltree.models(url)):
        with pytest.raises(SqlTreeError, match=fault) as caught:
            attempt()
        assert "hunter2" not in "".join(traceback.format_exception(caught.value))


def test_the_right_password_is_in_no_trace_report_or_model(own_server):
    url, statements = own_server.url(quote(own_server.password, safe="")), []
    tree = sqltree.train(Query(ROWS), "y", con=url, trace=statements.append)
    tree.report("report.html", Query(ROWS), con=url)
    tree.save("models.duckdb", "m")
    assert "s3cr3t" not in "".join(statements) + Path("report.html").read_text()
    assert "s3cr3t" not in sqltree.models("models.duckdb")["source"][0]


def test_libpqs_variables_and_password_file_and_psycopgs_password(own_server, monkeypatch):
    import psycopg

    with psycopg.connect(own_server.url(), password=own_server.password) as con:
        assert sqltree.models(con).empty
    Path("pgpass").write_text(f"127.0.0.1:*:*:analyst:{own_server.password}\n")
    Path("pgpass").chmod(0o600)
    with monkeypatch.context() as patch:
        patch.setenv("PGPASSFILE", str(Path("pgpass").absolute()))
        assert sqltree.models(own_server.url()).empty
    login = {"HOST": "127.0.0.1", "PORT": own_server.port, "USER": "analyst", "PASSWORD": own_server.password}
    for name, value in login.items():
        monkeypatch.setenv(f"PG{name}", str(value))
    assert sqltree.models("postgresql:///postgres").empty


@pytest.mark.parametrize("action", ["train", "score"])
def test_a_server_that_goes_away(own_server, tmp_path, monkeypatch, action):
    import psycopg

    url, slow = own_server.url(quote(own_server.password, safe="")), Query(SLOW.format(400_000, 400_001))
    tree = sqltree.train(loans(), "defaulted", features=FEATURES, max_depth=2, prune="none")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))

    def run(sql):
        with psycopg.connect(url) as con:
            return con.execute(sql).fetchall()

    def crash():
        await_rows(run, "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'", [(1,)])
        own_server.stop()

    (crashing := threading.Thread(target=crash)).start()
    try:
        with pytest.raises(SqlTreeError, match="connection to the server was lost"):
            sqltree.train(slow, "y", con=url) if action == "train" else tree.score_into(
                slow, Table("s"), con=url
            )
        crashing.join()
        with pytest.raises(SqlTreeError, match=r"Cannot connect to postgresql://127\.0\.0\.1.*refused"):
            sqltree.models(url)
    finally:
        crashing.join()
        own_server.start()
    assert run("SELECT tablename FROM pg_tables WHERE schemaname = 'public'") == []
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("command", "row"),
    [("train --target y", 1), ("train --target y", 900_000), ("predict m --output-table scored", 1000)],
    ids=["before the first row", "after some batches", "scoring"],
)
def test_ctrl_c_cancels_the_statement_and_leaves_nothing(pg, tmp_path, monkeypatch, command, row):
    sqltree.train(loans(), "defaulted", features=FEATURES, max_depth=2, prune="none").save(
        "models.duckdb", "m"
    )
    (spill := tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(spill))
    sessions = f"SELECT wait_event FROM pg_stat_activity WHERE application_name = '{pg.schema}'"
    with running(*command.split(), "--source-db", pg.url, "--query", SLOW.format(row, row + 1)) as process:
        await_rows(pg, sessions, [("PgSleep",)])
        stop(process)
    await_rows(pg, sessions, [])
    assert (pg.tables, list(spill.iterdir())) == ([], [])


def test_an_interrupt_leaves_the_callers_connection_usable(pg):
    from adbc_driver_postgresql import dbapi

    def interrupt(sql):
        if sql.startswith("CREATE TEMP TABLE"):
            raise KeyboardInterrupt

    with dbapi.connect(pg.url) as con, con.cursor() as cursor:
        with pytest.raises(KeyboardInterrupt):
            sqltree.train(Query(SLOW.format(1_500_000, 1_500_001)), "y", con=con, trace=interrupt)
        assert cursor.execute("SELECT 1").fetchall() == [(1,)]
