"""The commands that use a saved model."""

import io
import json
import xml.etree.ElementTree as ET
from pathlib import Path

import duckdb
import pandas as pd
import pytest

import sqltree
from tests.cli.running import success
from tests.reference import PENGUINS


@pytest.fixture(scope="module")
def predictions(tree):
    return tree.predict(PENGUINS).tolist()


def test_show_prints_each_format(run, tree):
    assert success(run("show BIRDS")) == f"{tree}\n"
    assert json.loads(success(run("show birds --format json"))) == tree.to_dict()
    rules = success(run("show birds --format rules")).splitlines()
    assert sorted(line.partition(" → ")[0] for line in rules) == sorted(tree.rules["rule"])
    assert success(run("show birds --format dot")).strip() == tree.to_dot().strip()
    assert (
        success(run("show birds --format mermaid --max-depth 1")).strip()
        == tree.to_mermaid(max_depth=1).strip()
    )
    assert ET.fromstring(success(run("show birds --format svg --max-nodes 3"))).tag.endswith("svg")


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("", {}),
        ("--dialect postgres --table zoo.birds", {"dialect": "postgres", "table": "zoo.birds"}),
        ("--output probability --label Gentoo", {"output": "probability", "label": "Gentoo"}),
        ("--output node --no-blend", {"output": "node", "blend": False}),
    ],
)
def test_sql_prints_the_models_sql(run, tree, flags, options):
    assert success(run(f"sql birds {flags}")) == f"{tree.to_sql(**options)}\n"


def test_predict_prints_only_csv(run, predictions):
    outcome = run("predict birds penguins.csv")
    scored = pd.read_csv(io.StringIO(success(outcome)))
    assert outcome.err == ""
    assert scored.pop("prediction").tolist() == predictions
    pd.testing.assert_frame_equal(scored, pd.read_csv(PENGUINS))


def test_predict_writes_a_file_with_the_columns_asked_for(run, tree, predictions):
    line = "predict birds penguins.csv -o out.parquet --probabilities --node --explain --prefix t_ --replace"
    Path("out.parquet").touch()
    assert run(line) == (0, "", "Wrote 344 rows to out.parquet.\n")
    scored = duckdb.connect().sql("FROM 'out.parquet'").df().filter(regex="^t_")
    probabilities = [f"t_probability_{label}" for label in tree.classes]
    assert list(scored) == ["t_prediction", *probabilities, "t_node_id", "t_reason"]
    assert scored["t_prediction"].tolist() == predictions


def test_predict_reads_and_writes_tables(run, predictions):
    with duckdb.connect("zoo.duckdb") as con:
        con.from_df(pd.read_csv(PENGUINS)).create("arrivals")
    success(run("predict birds --table arrivals --source-db zoo.duckdb --output-table scored"))
    success(run("predict birds penguins.csv --output-table scored"))
    for file in ("zoo.duckdb", "models.duckdb"):
        with duckdb.connect(file) as con:
            assert con.table("scored").df()["prediction"].tolist() == predictions


def test_predict_escapes_a_formula_unless_told_not_to(run):
    pd.read_csv(PENGUINS).head(1).assign(note="=1+1").to_csv("noted.csv", index=False)
    assert ",'=1+1," in run("predict birds noted.csv").out
    assert ",=1+1," in run("predict birds noted.csv --no-spreadsheet-safe").out


def test_evaluate_prints_text_or_json(run, predictions):
    accuracy = (pd.read_csv(PENGUINS)["species"] == predictions).mean()
    assert f"{accuracy:.2%} (baseline 44.19%, always Adelie)" in success(run("evaluate birds penguins.csv"))
    figures = json.loads(success(run("evaluate birds penguins.csv --json")))
    assert (figures["n_rows"], figures["accuracy"]) == (344, pytest.approx(accuracy))


def test_drift_prints_a_line_for_each_node_worst_first(run, tree):
    pd.read_csv(PENGUINS).query("island == 'Dream'").to_csv("dream.csv", index=False)
    nodes = json.loads(success(run("drift birds dream.csv --json")))
    assert [node["psi"] for node in nodes] == sorted((node["psi"] for node in nodes), reverse=True)
    header, *lines = success(run("drift birds dream.csv")).splitlines()
    assert len(lines) == len(tree.nodes)
    assert [line[header.index("rule") :] for line in lines] == [node["rule"] for node in nodes]
    assert " 124 " in next(line for line in lines if line.endswith("all rows"))


def test_report_writes_a_page_and_overwrites_its_own(run):
    assert run("report birds -o page.html") == (0, "", "Wrote page.html.\n")
    assert "Confusion" not in Path("page.html").read_text("utf-8")
    success(run("report birds -o page.html --data penguins.csv --replace"))
    assert "Confusion" in Path("page.html").read_text("utf-8")


def test_list_and_drop(run):
    header, row = success(run("list")).splitlines()
    listed = dict(zip(header.split()[:7], row.split(), strict=False))
    assert list(listed.values()) == ["birds", "species", "classification", "cart", "4", "2", "344"]
    assert [model["n_leaves"] for model in json.loads(success(run("list --json")))] == [4]
    assert run("drop birds") == (0, "", "Dropped 'birds' from models.duckdb.\n")
    assert success(run("list")).split() == header.split()
    assert json.loads(success(run("list --json"))) == []


def test_version(run):
    assert success(run("--version")) == f"sqltree {sqltree.__version__}\n"
