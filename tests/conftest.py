"""What tests of several areas share: a Spark session, tuning, and their groups for parallel workers."""

import importlib.util
import os
import shutil
import sys
from dataclasses import replace

import pytest

from sqltree.engines.duckdb.engine import DuckDBEngine
from sqltree.learn.core import sizes
from tests.reference import absent
from tests.spark.settings import SETTINGS

LONGEST = ("spark.spark", "spark.test_processes", "conformance.spark")
"""These groups start first, so that no worker is left alone with one at the end."""


def pytest_configure(config):
    config.addinivalue_line("markers", "engines: needs PostgreSQL, MySQL, ClickHouse or Spark")


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "java" in item.fixturenames:
            item.add_marker(pytest.mark.engines)
        item.add_marker(pytest.mark.xdist_group(_group(item)))
    yield
    items.sort(key=lambda item: LONGEST.index(group) if (group := _group(item)) in LONGEST else len(LONGEST))


def _group(item):
    """A group runs in one worker: a folder's tests of one engine, or else a file's tests."""
    if "spark" in item.fixturenames:
        name = "spark"
    elif "runner" in item.fixturenames and item.get_closest_marker("engines"):
        name = item.callspec.params["runner"]
    else:
        name = item.path.stem
    return f"{item.path.parent.name}.{name}"


@pytest.fixture
def tune(monkeypatch):
    def tune(engine=DuckDBEngine, **changes):
        monkeypatch.setattr(engine, "tuning", replace(engine.tuning, **changes))

    return tune


@pytest.fixture
def resize(monkeypatch):
    """Changes the sizes of table at which the learners change their method."""
    return lambda **changes: monkeypatch.setattr(sizes, "SIZES", replace(sizes.SIZES, **changes))


@pytest.fixture(scope="session")
def java():
    """Skips a test unless Spark can start."""
    if importlib.util.find_spec("pyspark") is None:
        absent("Spark was not run: pyspark is not installed")
    if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        absent("Spark was not run: Java is not installed")


@pytest.fixture(scope="session")
def spark(java, tmp_path_factory):
    """A local session that listens on loopback only. Tests leave its settings as they found them."""
    from pyspark.sql import SparkSession

    folder = tmp_path_factory.mktemp("spark")
    settings = SETTINGS | {
        "spark.driver.memory": "2g",
        "spark.local.dir": str(folder / "local"),
        "spark.sql.warehouse.dir": str(folder / "warehouse"),
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "ERROR",
        # Each copy of the session would get a class loader of its own, and compile all its code again.
        "spark.sql.artifact.isolation.enabled": "false",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        session = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    yield session
    session.stop()
