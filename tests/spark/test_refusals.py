"""Sparks that sqltree cannot work in, each played by a session that answers as they do."""

from types import SimpleNamespace

import pytest

import sqltree
from sqltree import SqlTreeError, Table
from sqltree.engines.spark.sessions import start_session
from tests.reference import absent


@pytest.fixture
def pyspark():
    try:
        import pyspark.errors
    except ImportError:
        absent("Spark was not run: pyspark is not installed (it is in the extra 'engines')")
    return pyspark


def session(module, **attributes):
    return type("SparkSession", (), {"__module__": f"pyspark.sql.{module}", **attributes})()


@pytest.mark.parametrize(
    ("module", "version", "needed"),
    [
        ("session", "3.5.1", "4.0 or later"),
        ("session", "3.5.2-amzn-1", "4.0 or later"),
        ("connect.session", "4.0.0", "4.1 or later under Spark Connect"),
    ],
)
def test_an_old_spark_is_refused_by_its_version(pyspark, module, version, needed):
    old = session(module, version=version)
    with pytest.raises(SqlTreeError, match=f"This is Spark {version}, and sqltree needs {needed}"):
        sqltree.train(Table("orders"), "returned", con=old)
    with pytest.raises(SqlTreeError, match=f"This is Spark {version}"):
        sqltree.models(old)


def test_an_old_client_is_refused_before_it_connects(pyspark, monkeypatch):
    monkeypatch.setattr(pyspark, "__version__", "3.5.6")
    with pytest.raises(SqlTreeError, match=r"This is pyspark 3\.5\.6, and sqltree needs 4\.0"):
        start_session("local[1]", with_metastore=False)


def test_serverless_compute_is_told_the_way_out(pyspark):
    def get(name, default=None):
        raise pyspark.errors.AnalysisException(
            f"[CONFIG_NOT_AVAILABLE] Configuration {name} is not available."
        )

    serverless = session("connect.session", version="4.1.0", conf=SimpleNamespace(get=get))
    with pytest.raises(SqlTreeError, match=r"serverless compute forbids.*exported SQL"):
        sqltree.train(Table("orders"), "returned", con=serverless)
