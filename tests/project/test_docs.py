"""The examples run, the links lead somewhere, and the reference is complete."""

import dataclasses
import inspect
import re
import runpy
import shlex
import shutil

import duckdb
import pytest
import typer

import sqltree
from sqltree.cli import app
from sqltree.store import schema
from tests.cli.running import invoke, success
from tests.importing.samples import lgbm
from tests.project.pages import PAGES, blocks, code_words, page, sections, table
from tests.reference import PENGUINS, ROOT

COMMANDS = typer.main.get_command(app).commands
TESTED_APART = ("cookbook.md", "tutorial.md")


@pytest.fixture
def beside_penguins(tmp_path, monkeypatch):
    shutil.copy(PENGUINS, tmp_path)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "path",
    [path for path in PAGES if blocks(path.read_text("utf-8"), "python") and path.name not in TESTED_APART],
    ids=lambda path: path.name,
)
def test_python_examples_run(beside_penguins, path):
    namespace = {}
    for number, block in enumerate(blocks(path.read_text("utf-8"), "python"), 1):
        exec(compile(block, f"{path.name}, block {number}", "exec"), namespace)


def test_the_command_lines_example_runs_every_command(beside_penguins, capfd):
    lgbm("number").booster_.save_model("lightgbm.txt")
    lines = [shlex.split(line)[1:] for block in blocks(page("cli.md"), "sh") for line in block.splitlines()]
    for line in lines:
        success(invoke(capfd, *line))
    assert {line[0] for line in lines} == set(COMMANDS)


@pytest.mark.parametrize(("path", "target"), [("README.md", "species"), ("docs/validation.md", "sex")])
def test_the_held_out_line_is_what_training_prints(path, target):
    (shown,) = re.findall(r"Held out, .*", (ROOT / path).read_text("utf-8"))
    assert shown in str(sqltree.train(PENGUINS, target, exclude=["fold"])).splitlines()


def example(name, capsys):
    runpy.run_path(ROOT / "examples" / name, run_name="__main__")
    return capsys.readouterr().out


def test_the_demo(beside_penguins, capsys, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    printed = example("demo.py", capsys)
    assert "WHEN support_calls > 2 THEN 'yes'" in printed
    assert "│ contract = 'monthly' and support_calls > 2 " in printed
    figures = re.findall(r"AUC ([\d.]+), log loss ([\d.]+)", printed)
    # The chances that the customers were drawn with have an AUC of 0.812, and a constant a log loss of 0.208.
    assert [float(auc) > 0.78 and float(loss) < 0.18 for auc, loss in figures] == [True, True]


def test_the_textbook_example(capsys):
    figures = re.findall(r"(\d+) leaves, validation accuracy ([\d.]+)%", example("textbook.py", capsys))
    assert figures == [("11", "42.9"), ("3", "71.4"), ("7", "71.4")]


def test_the_parquet_example(beside_penguins, capsys):
    example("parquet_to_table.py", capsys)
    with duckdb.connect("demo/warehouse.duckdb") as con:
        agreement = "avg((prediction = (debt_ratio > 0.6 AND income < 60000))::INT)"
        found = con.execute(f"SELECT count(*), {agreement} FROM scored_applications").fetchall()
    assert found == [(5000, pytest.approx(1, abs=0.005))]


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    text = re.sub(r"(?ms)^```.*?^```", "", path.read_text("utf-8"))
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = path.parent / file if file else path
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [path.name for path in PAGES[1:] if f"({path.relative_to(ROOT).as_posix()}" not in readme] == []


def test_every_public_name_and_parameter_is_documented():
    members = {name: getattr(sqltree, name) for name in sqltree.__all__}
    for kind in (sqltree.Tree, sqltree.Ensemble):
        members |= {name: member for name, member in inspect.getmembers(kind) if not name.startswith("_")}
    assert [name for name, member in members.items() if not member.__doc__] == []
    names = {
        *members,
        *sqltree.sklearn.__all__,
        *(each.name for each in dataclasses.fields(sqltree.Evaluation)),
    }
    for function in filter(inspect.isfunction, members.values()):
        names |= set(inspect.signature(function).parameters) - {"self", "misspelt"}
    assert names - code_words(page("python.md")) == set()
    assert {each.name for each in dataclasses.fields(sqltree.Csv)} - code_words(page("input.md")) <= {"path"}


@pytest.mark.parametrize("name", COMMANDS)
def test_every_flag_is_documented_and_shown_in_full_by_help(name, capfd):
    text = page("cli.md")
    parts = sections(text)
    places = [parts[f"`sqltree {name}`"], parts["Data"], text.partition("\n## ")[0]]
    places += [parts["`sqltree train`"]] if name == "cv" else []
    flags = {flag for each in COMMANDS[name].params for flag in (*each.opts, *each.secondary_opts)}
    flags = {flag for flag in flags if flag.startswith("-")}
    assert flags - code_words("\n".join(places)) == set()
    assert flags - set(success(invoke(capfd, name, "--help")).split()) == set()


@pytest.mark.parametrize("stored", schema.TABLES, ids=lambda stored: stored.name)
def test_the_reference_of_the_tables_is_the_stored_format(stored):
    """A column that several tables share is described at the first, and only named at the others."""
    described = []
    for heading, text in sections(page("tables.md")).items():
        if heading == f"`{stored.name}`":
            break
        described += table(text)
    rows = {
        column.name: [f"`{column.name}` {column.sql_type}{'?' * (not column.required)}", column.comment]
        for column in stored.columns[1:]
    }
    assert heading == f"`{stored.name}`"
    assert stored.comment in text
    assert table(text)[1:] == [row for row in rows.values() if row not in described]
    assert code_words(text.partition("|")[0]) == {name for name, row in rows.items() if row in described}
