"""A message names the flag on the command line, and the argument in Python."""

import ast
import re
from pathlib import Path

import pytest

import sqltree
from sqltree.cli.spelling import with_flags
from tests.cli.running import refusal, success
from tests.reference import ROOT

OPTIONS = {
    "prune",
    "header",
    "replace",
    "max_depth",
    "exclude",
    "null_values",
    "decimal",
    "ordered",
    "weight",
}


@pytest.mark.parametrize(
    ("python", "flags"),
    [
        ("Use prune='none', or max_depth.", "Use --prune none, or --max-depth."),
        ("Pass header=False or replace=True.", "Pass --no-header or --replace."),
        ("The tree's column 'a': list it in `exclude`.", "The tree's column 'a': list it in --exclude."),
        ("Say decimal='.' or decimal=','.", "Say --decimal '.' or --decimal ','."),
        ("Use null_values=['NA', '-9'] (max_depth=3).", "Use --null-values NA,-9 (--max-depth 3)."),
        ("Use ordered={'g': ['A', 'B']}.", "Use --ordered g=A,B."),
        ("weight must be a name.", "--weight must be a name."),
        ("Pass sqltree.Query(...) with con.", "Pass --query with --source-db."),
    ],
)
def test_options_become_flags(python, flags):
    assert with_flags(python, OPTIONS) == flags


@pytest.mark.parametrize(
    "message",
    [
        "There is no column 'a max_depth b', nor \"it's prune='none' here\".",
        "Cannot read max_depth.csv or t/weight=3/a.csv or weight=3/a.csv.",
        "The weight is missing, and so is node_id.",
        "There are no rows in the query FROM t WHERE weight=3 AND max_depth > 1.",
    ],
)
def test_the_users_own_text_stays(message):
    assert with_flags(message, OPTIONS, ["FROM t\nWHERE weight=3 AND max_depth > 1"]) == message


def test_one_refusal_in_both_spellings(run):
    Path("days.csv").write_text("day,y\n01/02/2024,a\n03/04/2024,b\n")
    message = refusal(run("train days.csv --target y"))
    assert "--date-format '%" in message
    assert "date_format" not in message
    with pytest.raises(sqltree.SqlTreeError, match="date_format='%") as caught:
        sqltree.train("days.csv", "y")
    assert "--" not in str(caught.value)


def test_no_message_below_the_command_line_spells_a_flag():
    spelt = [
        (path.name, node.value)
        for path in (ROOT / "sqltree").rglob("*.py")
        if path.parent.name != "cli"
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Constant) and re.search(r"[ (]--[a-z]{2}", str(node.value))
        if "var(--" not in node.value
    ]
    assert spelt == []


@pytest.mark.parametrize("command", ["", "train", "predict", "sql", "list"])
def test_help_shows_no_python_types(run, command):
    assert not re.search(r"<(bool|str|list)", success(run(f"{command} --help")))
