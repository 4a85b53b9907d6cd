"""`drift --fail-above`, `compare`, `refit` and reason codes on the command line."""

import json
from pathlib import Path

import duckdb
import pandas as pd
import pytest

import sqltree
from tests.cli.running import refusal, success


@pytest.fixture
def dream(run):
    birds = pd.read_csv("penguins.csv")
    birds[birds["island"] == "Dream"].to_csv("dream.csv", index=False)


def test_drift_sets_the_exit_status_and_still_prints(run, dream):
    same = run("drift birds penguins.csv --fail-above 0")
    assert (same.status, "has not moved" in same.err) == (0, True)
    moved = run("drift birds dream.csv --fail-above 0.25 --json")
    assert moved.status == 1
    assert "above --fail-above 0.25" in moved.err
    assert any(node["outcome_moved"] for node in json.loads(moved.out))
    assert run("drift birds dream.csv --fail-above 50").status == run("drift birds dream.csv").status == 0
    for bad in ("-1", "nan", "inf"):
        assert "--fail-above must be" in refusal(run(f"drift birds dream.csv --fail-above {bad}"))


def test_drift_counts_unseen_groups_without_a_target(run, dream):
    success(run("train dream.csv --target sex --by species --features body_mass_g --name grouped"))
    pd.read_csv("penguins.csv").drop(columns="sex").to_csv("new.csv", index=False)
    said = run("drift grouped new.csv").err
    assert "Unseen groups of 'species': 1, with 124 of the rows." in said
    assert "The outcome was not checked" in said


def test_refit_then_compare(run, dream):
    before = Path("models.duckdb").read_bytes()
    assert "--replace" in refusal(run("refit birds dream.csv"))
    assert "absent.csv" in refusal(run("refit birds absent.csv --replace"))
    assert Path("models.duckdb").read_bytes() == before
    success(run("refit birds dream.csv --name dream"))
    assert sqltree.load("models.duckdb", "dream").nodes["weight"][0] == 124

    old, new = (sqltree.load("models.duckdb", name).predict("penguins.csv") for name in ("birds", "dream"))
    found = json.loads(success(run("compare birds dream penguins.csv --json")))
    assert found["n_changed"] == (old != new).sum() > 0
    assert f"{found['n_changed']} of 344 predictions change" in success(
        run("compare birds dream penguins.csv")
    )
    assert "Did you mean 'dream'" in refusal(run("compare birds drem penguins.csv"))


def test_an_edit_is_pointed_out_until_refit(run):
    with duckdb.connect("models.duckdb") as con:
        con.execute("UPDATE sqltree_nodes SET threshold = 200, threshold_exact = '200' WHERE node_id = 0")
    assert "Run refit" in run("show birds").err
    assert "Warning" not in run("refit birds penguins.csv --replace").err
    assert run("show birds").err == ""


def test_reasons(run):
    assert "--positive" in refusal(run("predict birds penguins.csv --reasons 2 -o out.csv"))
    success(run("decide birds --positive Gentoo --replace"))
    assert "--reasons must be" in refusal(run("predict birds penguins.csv --reasons 0 -o out.csv"))
    assert not Path("out.csv").exists()
    success(run("predict birds penguins.csv --reasons 2 -o out.csv"))
    written = pd.read_csv("out.csv")
    sql = success(run("sql birds --output reasons --top 2"))
    exported = (
        duckdb.connect().execute(f"SELECT {sql} FROM read_csv('penguins.csv', nullstr = ['NA', ''])").df()
    )
    assert written[list(exported)].fillna("").to_numpy().tolist() == exported.fillna("").to_numpy().tolist()
    assert written["reason_1"].str.startswith("flipper_length_mm >").any()


def test_feature_drift_until_there_is_a_new_reference(run, dream):
    success(run("train penguins.csv --target sex --exclude fold --ensemble forest --n-trees 5 --name many"))
    moved = run("feature-drift many dream.csv --fail-above 0.1 --json")
    assert moved.status == run("drift many dream.csv --fail-above 0.1").status == 1
    assert {each["feature"]: each["moved"] for each in json.loads(moved.out)}["island"]
    assert "--replace" in refusal(run("reference many dream.csv"))
    success(run("reference many dream.csv --replace"))
    assert "has not moved" in run("drift many dream.csv --fail-above 0.1").err
