"""What tests of several areas share: one Spark session, and the mark of tests that need another engine."""

import importlib.util
import os
import shutil
import sys

import pytest

from tests.reference import absent


def pytest_configure(config):
    config.addinivalue_line("markers", "engines: needs PostgreSQL, MySQL, ClickHouse or Spark")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "spark" in getattr(item, "fixturenames", ()):
            item.add_marker(pytest.mark.engines)
        item.add_marker(pytest.mark.xdist_group(_group(item)))


def _group(item):
    """In a parallel run, each engine is used by one process, and a file's fixtures are made once."""
    if not item.get_closest_marker("engines"):
        return f"{item.path.parent.name}.{item.path.stem}"
    return "spark" if "spark" in item.fixturenames else item.callspec.params["runner"]


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    """A local session that listens on loopback only. Tests leave its settings as they found them."""
    if importlib.util.find_spec("pyspark") is None:
        absent("Spark was not run: pyspark is not installed")
    if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        absent("Spark was not run: Java is not installed")
    from pyspark.sql import SparkSession

    folder = tmp_path_factory.mktemp("spark")
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.memory": "2g",
        # Short queries are over before the optimising compiler would pay for itself.
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -Djava.net.preferIPv4Stack=true",
        "spark.local.dir": str(folder / "local"),
        "spark.sql.warehouse.dir": str(folder / "warehouse"),
        "spark.sql.shuffle.partitions": "2",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "ERROR",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        session = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    yield session
    session.stop()
