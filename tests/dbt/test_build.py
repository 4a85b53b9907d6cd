"""`dbt build` with dbt-duckdb, which `make dbt` installs, on the files that sqltree writes."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import duckdb
import pandas as pd
import pytest

from tests.dbt.samples import orders, orders_tree
from tests.reference import absent

DBT = Path(sys.prefix, "dbt", "bin", "dbt")
PROJECT = """
name: shop
profile: shop
test-paths:
  - checks  # not the usual folder
flags:
  send_anonymous_usage_stats: false
"""
PROFILE = """
shop:
  target: dev
  outputs:
    dev: {type: duckdb, path: shop.duckdb}
"""
SOURCES = """
version: 2
sources:
  - {name: raw, schema: main, tables: [{name: raw_orders}]}
"""

pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqlTreeWarning")


def build(project, *arguments):
    """The status of each model and test, by name. Only `dbt --version` asks for the latest version."""
    quiet = {"DO_NOT_TRACK": "1", "DBT_SEND_ANONYMOUS_USAGE_STATS": "false", "DBT_VERSION_CHECK": "false"}
    command = [DBT, "build", "--warn-error", "--profiles-dir", ".", *arguments]
    (project / "target" / "run_results.json").unlink(missing_ok=True)
    done = subprocess.run(
        command, cwd=project, env=os.environ | quiet, capture_output=True, text=True, timeout=600
    )
    assert done.returncode < 2, done.stdout + done.stderr
    results = json.loads((project / "target" / "run_results.json").read_text("utf-8"))["results"]
    return {each["unique_id"].split(".")[2]: each["status"] for each in results}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    if not DBT.exists():
        absent("dbt was not run: it is not installed (run `make dbt`)")
    folder = tmp_path_factory.mktemp("shop")
    (folder / "models").mkdir()
    files = {"dbt_project.yml": PROJECT, "profiles.yml": PROFILE, "models/sources.yml": SOURCES}
    files["models/orders.sql"] = "SELECT * FROM {{ source('raw', 'raw_orders') }}"
    files["models/by_macro.sql"] = "SELECT n, {{ sqltree_only() }} AS prediction FROM {{ ref('orders') }}"
    files["models/by_table.sql"] = orders_tree().to_sql(table="{{ ref('orders') }}")
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")
    with duckdb.connect(folder / "shop.duckdb") as con:
        con.from_df(orders().rename_axis("n").reset_index()).create("raw_orders")

    orders_tree().to_dbt(folder, "churn", ref="orders", reasons=2, node=True)
    orders_tree().to_dbt(
        folder / "models" / "scores", "readable", source="raw.raw_orders", style="plain", reasons=1
    )
    orders_tree(missing="fractional").to_dbt(folder, "blended", ref="orders", probabilities=True)
    orders_tree("risk").to_dbt(folder, "risk", ref="orders", interval=True)
    orders_tree().to_dbt(folder, "only", macro=True)
    statuses = build(folder)
    trees = ["churn", "readable", "blended", "risk"]
    assert statuses == dict.fromkeys([*trees, "orders", "by_macro", "by_table"], "success") | {
        f"{name}_matches_sqltree": "pass" for name in (*trees, "only")
    }
    return folder


def built(project, name):
    with duckdb.connect(project / "shop.duckdb", read_only=True) as con:
        return con.sql(f"FROM {name} ORDER BY n").df()


@pytest.mark.parametrize("name", ["churn", "readable", "by_macro", "by_table"])
def test_each_model_predicts_as_the_tree_does(project, name):
    assert built(project, name)["prediction"].tolist() == orders_tree().predict(orders()).tolist()


def test_the_other_columns(project):
    def same(found, expected):
        pd.testing.assert_frame_equal(found[list(expected)], expected, check_dtype=False)

    tree, rows = orders_tree(), orders()
    same(built(project, "churn"), tree.reasons(rows, 2).assign(node_id=tree.apply(rows)))
    same(built(project, "readable"), tree.predict_proba(rows)[["{{ yes }}"]].add_prefix("probability_"))
    blended = orders_tree(missing="fractional")
    same(built(project, "blended"), blended.predict_proba(rows).add_prefix("probability_"))
    same(built(project, "risk"), orders_tree("risk").predict_interval(rows))


def test_columns_are_documented_with_their_text_intact(project):
    manifest = json.loads((project / "target" / "manifest.json").read_text("utf-8"))
    columns = manifest["nodes"]["model.shop.churn"]["columns"]
    assert columns["probability_{{ yes }}"]["description"] == "The probability that churn is {{ yes }}."
    assert {"prediction", "node_id", "reason_2", "plan {{ p }}", "day"} <= set(columns)
    assert "`plan {{ p }}`: Input" in manifest["macros"]["macro.shop.sqltree_only"]["description"]


def test_the_data_test_fails_when_a_threshold_is_edited(project):
    macro = project / "macros" / "sqltree_readable.sql"
    text = macro.read_text("utf-8")
    edited, count = re.subn(r"(spend (?:<=|>)) [\d.]+", r"\1 65", text)
    assert count
    macro.write_text(edited, "utf-8")
    try:
        assert build(project, "--select", "readable") == {
            "readable": "success",
            "readable_matches_sqltree": "fail",
        }
    finally:
        macro.write_text(text, "utf-8")
