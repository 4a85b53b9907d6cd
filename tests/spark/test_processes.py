"""The command line, a cluster with executors of its own, and Spark Connect, all on loopback."""

import importlib.util
import os
import socket
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sqltree
from sqltree.engines.spark.sessions import start_session
from tests.cli.running import refusal, spawn
from tests.reference import ROOT, absent
from tests.spark.helpers import assert_same
from tests.spark.settings import SETTINGS

OPTIONS = {"features": ["island", "flipper_length_mm"], "prune": "none", "max_depth": 2}


@pytest.fixture
def place(java, tmp_path):
    """Where, and in what environment, to start another Spark."""
    (tmp_path / "spark-defaults.conf").write_text(
        "".join(f"{name} {value}\n" for name, value in SETTINGS.items())
    )
    variables = {
        "SPARK_CONF_DIR": tmp_path,
        "SPARK_HOME": Path(importlib.util.find_spec("pyspark").origin).parent,
        "SPARK_SCALA_VERSION": "2.13",
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "localhost",
        "PYTHONPATH": os.pathsep.join([str(ROOT), *sys.path]),
    }
    return {"cwd": tmp_path, "env": os.environ | {name: str(value) for name, value in variables.items()}}


def run_python(code, **options):
    done = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(code)], capture_output=True, text=True, **options
    )
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout


def test_a_cluster_with_separate_executors(place, tmp_path):
    (tmp_path / "rows").mkdir()
    random = np.random.default_rng(0)
    for part in range(2):
        table = pd.DataFrame(random.random((40_000, 3)), columns=list("abc"))
        table.assign(y=table.a + table.b * random.random(40_000) > 0.7).to_parquet(
            tmp_path / f"rows/{part}.pq"
        )
    code = """
        import sqltree
        from sqltree.engines.spark.sessions import start_session

        spark = start_session("local-cluster[2,1,1024]", with_metastore=False)
        tree = sqltree.train("rows", "y", con=spark, prune="none", max_depth=2)
        tree.save("models.duckdb", "y")
        print(tree.score_into("rows", "scored.parquet", con=spark))
        executors = spark.sparkContext._jsc.sc().statusStore().executorList(True)
        print(sum(executors.apply(n).completedTasks() > 0 for n in range(executors.size())))
        spark.stop()
    """
    assert run_python(code, timeout=900, **place).split()[-2:] == ["80000", "2"]
    expected = sqltree.train(tmp_path / "rows", "y", prune="none", max_depth=2)
    assert_same(sqltree.load(tmp_path / "models.duckdb", "y"), expected)
    scored = pd.read_parquet(tmp_path / "scored.parquet")
    assert list(scored.prediction) == list(expected.predict(scored))


def test_the_command_line_on_a_master(place, tree, penguins, tmp_path):
    tree.save(tmp_path / "models.duckdb", "m")
    done = spawn("predict", "m", penguins, "--output-table", "scored", "--spark", "local[1]", **place)
    assert "Wrote 344 rows to scored." in done.err
    assert not done.out
    assert list(pd.read_parquet(tmp_path / "spark-warehouse/scored").prediction) == list(
        tree.predict(penguins)
    )


def test_spark_connect(place, penguins, tmp_path):
    if importlib.util.find_spec("grpc") is None:
        absent("Spark Connect was not run: grpcio is not installed")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = f"""if True:
        from pyspark.sql import SparkSession

        settings = {{"spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin"}}
        settings["spark.connect.grpc.binding.port"] = {port}
        spark = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
        print("ready", flush=True)
        input()
    """
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", server], **pipes, **place) as process:
        assert process.stdout.readline() == "ready\n"
        flags = ["--features", "island,flipper_length_mm", "--prune", "none", "--max-depth", "2"]
        done = spawn(
            "train", penguins, "--target", "species", *flags, "--spark", f"sc://127.0.0.1:{port}", **place
        )
        assert done.status == 0, done.err
        assert "Warning" not in done.err
        code = f"""
            import sqltree
            from pyspark.sql import SparkSession

            spark = SparkSession.builder.remote("sc://127.0.0.1:{port}").getOrCreate()
            sqltree.load("models.duckdb", "species").save(spark, "m")
            tree, rows = sqltree.load(spark, "m"), spark.read.parquet({str(penguins)!r})
            print(tree.score_into(rows, sqltree.Table("scored")), tree.evaluate(rows).accuracy)
            print(tree.predict(rows)[0], spark.sql("SHOW VIEWS IN global_temp").count())
        """
        printed = run_python(code, timeout=900, **place).split()
    expected = sqltree.train(penguins, "species", **OPTIONS)
    assert_same(sqltree.load(tmp_path / "models.duckdb", "species"), expected)
    assert printed == ["344", str(expected.evaluate(penguins).accuracy), "Adelie", "0"]


def test_a_connect_server_that_is_not_there(place, penguins):
    if importlib.util.find_spec("grpc") is None:
        absent("Spark Connect was not run: grpcio is not installed")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"sc://127.0.0.1:{deaf.getsockname()[1]}"
        done = spawn("train", penguins, "--target", "species", "--spark", address, **place)
    assert f"Cannot start Spark on '{address}'" in refusal(done)


def test_without_java(place, penguins, tmp_path):
    place["env"] |= {"JAVA_HOME": str(tmp_path)}
    done = spawn("train", penguins, "--target", "species", "--spark", "local", **place)
    assert "Java 17 or later, and there is none in JAVA_HOME" in refusal(done)


def test_without_pyspark(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspark", None)
    with pytest.raises(sqltree.SqlTreeError, match=r"needs the Python package pyspark.*extra 'spark'"):
        start_session("local", with_metastore=False)


def test_work_in_duckdb_never_imports_pyspark(penguins, tmp_path):
    code = f"""
        import sys, sqltree, sqltree.cli

        tree = sqltree.train({str(penguins)!r}, "species", max_depth=1)
        tree.save({str(tmp_path / "m.duckdb")!r}, "m")
        tree.score_into({str(penguins)!r}, {str(tmp_path / "scored.parquet")!r})
        print([name for name in sys.modules if name.startswith(("pyspark", "py4j"))])
    """
    assert run_python(code, cwd=ROOT) == "[]\n"
