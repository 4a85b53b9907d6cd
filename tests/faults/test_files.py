"""Databases that cannot be written, outputs that cannot be made, full disks and broken inputs."""

import os
import resource
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import duckdb
import pytest

import sqltree
from sqltree.present import REPORT_MARK
from tests.cli.running import COMMAND, files, invoke, refusal, spawn
from tests.reference import PENGUINS

TRAIN = ("train", PENGUINS, "--target", "species", "--trace")

# Root may write anywhere, unless it gives that right up.
BOUND_BY_PERMISSIONS = ("setpriv", "--bounding-set=-dac_override", "--inh-caps=-all") * (os.geteuid() == 0)


def before_training(outcome):
    """With --trace, any statement that had run would stand before the message."""
    message = refusal(outcome)
    assert message.startswith("Error: ")
    return message


def room_for(size):
    """Makes the system refuse to grow any file beyond `size`, as it would on a full disk."""
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))}


@pytest.mark.parametrize("read_only", [False, True])
def test_a_locked_database(here, read_only):
    with duckdb.connect("models.duckdb", read_only=read_only):
        assert f"locked by another program (PID {os.getpid()})" in before_training(spawn(*TRAIN))


def test_a_read_only_database_is_refused_for_training_and_still_read(here):
    (here / "models.duckdb").chmod(0o444)
    assert "read-only" in before_training(spawn(*TRAIN, wrapper=BOUND_BY_PERMISSIONS))
    assert "x <= 0.5" in spawn("show", "stump", wrapper=BOUND_BY_PERMISSIONS).out


def test_a_folder_that_cannot_be_written(here):
    (here / "shut").mkdir(0o555)
    (here / "new.csv").write_text("x\n1\n")
    for command in [(*TRAIN, "--db", "shut/m.duckdb"), ("predict", "stump", "new.csv", "-o", "shut/out.csv")]:
        assert "shut" in before_training(spawn(*command, wrapper=BOUND_BY_PERMISSIONS))


@pytest.mark.parametrize("file", ["birds.csv", "birds.sqlite", "birds.parquet", "empty.duckdb"])
def test_a_file_that_is_no_duckdb_database_is_left_as_it_was(here, capfd, file):
    shutil.copyfile(PENGUINS, "birds.csv")
    (here / "empty.duckdb").touch()
    duckdb.connect().execute("COPY (FROM 'birds.csv') TO 'birds.parquet'").fetchall()
    with closing(sqlite3.connect("birds.sqlite")) as other:
        other.execute("CREATE TABLE birds (a)")
    before = (here / file).read_bytes()
    assert f"{file} is not a DuckDB database" in before_training(invoke(capfd, *TRAIN, "--db", file))
    assert f"{file} is not a DuckDB database" in refusal(invoke(capfd, "list", "--db", file))
    assert (here / file).read_bytes() == before


def test_a_database_cut_short(here, capfd):
    os.truncate("models.duckdb", 20_000)
    assert "Cannot open the database" in before_training(invoke(capfd, *TRAIN))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--name", "STUMP"], "already a model named 'stump'"),
        (["--name", "my model"], "Try 'my_model'"),
        (["--db", "no/such/folder.duckdb"], "Cannot create the database"),
        (["--db", "tmp"], "is a folder"),
    ],
)
def test_a_name_or_place_that_will_not_do(here, capfd, options, message):
    assert message in before_training(invoke(capfd, *TRAIN, *options))


def test_a_truncated_parquet_file(here, large, capfd):
    (here / "cut.parquet").write_bytes(large.read_bytes()[:100_000])
    for command in [
        ("train", "cut.parquet", "--target", "y"),
        ("predict", "stump", "cut.parquet", "-o", "o.csv"),
    ]:
        assert "cut.parquet" in refusal(invoke(capfd, *command))
    assert files(here) == ["cut.parquet", "models.duckdb", "tmp"]


def test_a_full_disk_during_a_replace_keeps_the_old_model(here):
    outcome = spawn(
        "train", PENGUINS, "--target", "species", "--name", "stump", "--replace", **room_for(2000)
    )
    assert "disk is full" in refusal(outcome)
    assert sqltree.load("models.duckdb", "stump").to_dict() == {"x": {"<=0.5": "a", ">0.5": "b"}}
    assert not list(here.rglob("rescued*"))


def test_a_disk_with_room_only_for_the_log_keeps_the_new_model_and_says_where(here):
    options = ("--name", "stump", "--replace", "--max-depth", 1)
    outcome = spawn("train", PENGUINS, "--target", "species", *options, **room_for(200_000))
    assert outcome.status == 0
    assert "only to the .wal file" in outcome.err
    assert sqltree.load("models.duckdb", "stump").target == "species"


@pytest.mark.parametrize("output", ["scored.csv", "scored.parquet"])
def test_a_full_disk_during_scoring_leaves_no_output(here, large, output):
    assert "disk is full" in refusal(spawn("predict", "stump", large, "-o", output, **room_for(100_000)))
    assert files(here) == ["models.duckdb", "tmp"]


def test_a_full_disk_during_a_report_keeps_the_earlier_page(here):
    (here / "page.html").write_text(REPORT_MARK)
    refused = refusal(spawn("report", "stump", "-o", "page.html", "--replace", **room_for(1000)))
    assert "Cannot write page.html" in refused
    assert (here / "page.html").read_text() == REPORT_MARK
    assert files(here) == ["models.duckdb", "page.html", "tmp"]


def test_a_full_disk_for_spilling_names_the_way_out(here):
    query = "SELECT hash(range, 1) / 7 AS x, hash(range, 2) / 7 AS z, range % 2 AS y FROM range(12000000)"
    options = ("--target", "y", "--memory-limit", "100MB", "--threads", 1)
    assert "TMPDIR" in refusal(spawn("train", "--query", query, *options, **room_for(100_000)))
    assert files(here) == ["models.duckdb", "tmp"]


def test_too_little_memory_names_the_option(here, large, capfd):
    assert "--memory-limit" in refusal(
        invoke(capfd, "train", large, "--target", "y", "--memory-limit", "1MB")
    )


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux's /dev/full")
@pytest.mark.parametrize("command", [("sql", "stump"), ("predict", "stump", "--query", "SELECT 1 AS x")])
def test_standard_output_on_a_full_disk(here, command):
    with Path("/dev/full").open("w") as full:
        assert "No space left on device" in refusal(spawn(*command, stdout=full))


def test_a_reader_that_stops_early_is_no_error_to_report(here, large):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*COMMAND, "predict", "stump", large], **pipes) as process:
        assert process.stdout.readline() == "x,z,y,prediction,probability_b\n"
        process.stdout.close()
        assert process.stderr.read() == ""
    assert files(here) == ["models.duckdb", "tmp"]
