"""Recognising, starting and copying Spark sessions, classic or Spark Connect."""

import importlib.util
import os
import re
import shutil
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqltree.errors import SqlTreeError
from sqltree.secrets import without_password

_INSTALL = "Install sqltree with its extra 'spark', or run: pip install 'pyspark[connect]'"
_OLDEST, _OLDEST_CONNECT = (4, 0), (4, 1)
"""Spark Connect can copy a session from 4.1 on."""


def is_spark(value: object, kind: str) -> bool:
    """Whether it is pyspark's "SparkSession" or "DataFrame", which can be told without importing pyspark."""
    return any(
        each.__name__ == kind and each.__module__.startswith("pyspark.sql.") for each in type(value).__mro__
    )


def is_remote(session: Any) -> bool:
    return type(session).__module__.startswith("pyspark.sql.connect.")


def check_versions(session: Any) -> None:
    """Under Spark Connect, the client and the server each have a version."""
    import pyspark

    _check_version("pyspark", pyspark.__version__, is_remote(session))
    _check_version("Spark", session.version, is_remote(session))


def _check_version(what: str, version: str, is_connect: bool) -> None:
    oldest = _OLDEST_CONNECT if is_connect else _OLDEST
    where = " under Spark Connect" if is_connect else ""
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < oldest:
        raise SqlTreeError(
            f"This is {what} {version}, and sqltree needs {oldest[0]}.{oldest[1]} or later{where}. "
            "Upgrade it, or train in DuckDB on a Parquet export "
            "and score in Spark with exported SQL (dialect='spark')."
        )


def start_session(address: str, *, with_metastore: bool) -> Any:
    """A session on a master, such as `local[*]` or `yarn`, or on a Spark Connect server (`sc://host:port`)."""
    is_connect = address.startswith("sc://")
    modules = ("pyspark", "pyarrow", "grpc") if is_connect else ("pyspark", "pyarrow")
    for module in modules:
        if importlib.util.find_spec(module) is None:
            raise SqlTreeError(f"Spark needs the Python package {module}. {_INSTALL}")
    java_home = os.environ.get("JAVA_HOME")
    if not is_connect and not shutil.which("java", path=f"{java_home}/bin" if java_home else None):
        place = "in JAVA_HOME" if java_home else "on the PATH"
        raise SqlTreeError(
            f"Spark needs Java 17 or later, and there is none {place}. "
            "Install it (on Debian or Ubuntu, openjdk-17-jre-headless), or set JAVA_HOME to its folder."
        )
    import pyspark

    _check_version("pyspark", pyspark.__version__, is_connect)
    from pyspark.sql import SparkSession

    from sqltree.engines.spark.failures import translated

    try:
        with translated(), quietly():
            if is_connect:
                return _with_address_checked(SparkSession.builder.remote(address).getOrCreate())
            builder = SparkSession.builder.master(address).appName("sqltree")
            builder = builder.config("spark.ui.showConsoleProgress", "false")
            return (builder.enableHiveSupport() if with_metastore else builder).getOrCreate()
    except SqlTreeError as error:
        shown = without_password(address)
        raise SqlTreeError(
            f"Cannot start Spark on {shown!r}. It takes Java 17 or later and a master such as 'local[*]', "
            f"'yarn' or 'spark://host:7077', or else a Spark Connect URL such as 'sc://host:15002'. "
            + str(error).replace(address, shown)
        ) from None


def _with_address_checked(session: Any) -> Any:
    """The client would try a mistyped address for ten minutes, without a word."""
    from pyspark.sql.connect.client.retries import DefaultPolicy

    usual = session.client.get_retry_policies()
    session.client.set_retry_policies([DefaultPolicy(max_retries=3)])
    session.conf.get("spark.sql.session.timeZone")
    session.client.set_retry_policies(usual)
    return session


def copy_of(session: Any) -> Any:
    """A session with the same catalogs and credentials, whose settings and views are its own."""
    if is_remote(session):
        return session.cloneSession()
    return type(session)(session.sparkContext, session._jsparkSession.cloneSession())


def discard(copy: Any) -> None:
    """`stop` would stop the caller's session too."""
    if is_remote(copy):
        copy.client.release_session()
        copy.client.close()


def checkpoint(rows: Any) -> Any:
    """A local checkpoint that is not yet filled, so that a failure in filling it can still release it."""
    found = rows.localCheckpoint(eager=False)
    if is_remote(rows.sparkSession):  # pyspark takes it to be the active session's, which is the caller's.
        found._session = found._plan._spark_session = rows.sparkSession
    return found


def compute(checkpoint: Any) -> int:
    """Fills a lazy local checkpoint, and returns its number of rows. An RDD's count needs no query plan."""
    return int((checkpoint if is_remote(checkpoint.sparkSession) else _rdd(checkpoint)).count())


def release(checkpoint: Any) -> None:
    """Frees a local checkpoint, as `unpersist` does not. A Connect server frees one that is forgotten."""
    if not is_remote(checkpoint.sparkSession):
        _rdd(checkpoint).unpersist(False)


def _rdd(checkpoint: Any) -> Any:
    return checkpoint._jdf.queryExecution().logical().rdd()


@contextmanager
def quietly() -> Iterator[None]:
    """pyspark warns of pandas 3, though we pass it only Arrow tables, and of a setting that we turn off."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*(pandas >= 3|escapedStringLiterals)")
        yield
