import importlib.util
import os

import pytest

from tests.conformance import engines
from tests.reference import absent

OPTIONAL = ("postgres", "mysql", "mariadb", "clickhouse", "bigquery", "spark")


def _require(engine, module, variable=None):
    if importlib.util.find_spec(module) is None:
        absent(f"{engine} was not run: {module} is not installed (it is in the extra 'engines')")
    if variable and not os.environ.get(variable):
        absent(f"{engine} was not run: {variable} names no server (see .ci/servers)")
    return os.environ.get(variable or "")


def only_in(*names):
    """Runs a test in these engines alone."""
    marked = [pytest.param(name, marks=[pytest.mark.engines] * (name in OPTIONAL)) for name in names]
    return pytest.mark.parametrize("runner", marked, indirect=True)


@pytest.fixture(
    scope="package",
    params=["duckdb", "sqlite", *(pytest.param(name, marks=pytest.mark.engines) for name in OPTIONAL)],
)
def runner(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "spark":
        yield engines.Spark(request.getfixturevalue("spark"), folder)
        return
    if request.param == "postgres":
        opened = engines.Postgres(_require("PostgreSQL", "psycopg", "SQLTREE_TEST_POSTGRES"))
    elif request.param == "mysql":
        opened = engines.MySQL(_require("MySQL", "pymysql", "SQLTREE_TEST_MYSQL"))
    elif request.param == "mariadb":
        opened = engines.MySQL(_require("MariaDB", "pymysql", "SQLTREE_TEST_MARIADB"))
    elif request.param == "bigquery":
        _require("BigQuery's SQL", "zetasql")
        yield engines.BigQuery()
        return
    elif request.param == "clickhouse":
        _require("ClickHouse", "chdb")
        opened = engines.ClickHouse(folder)
    else:
        opened = engines.DuckDB() if request.param == "duckdb" else engines.SQLite()
    yield opened
    opened.connection.close()
