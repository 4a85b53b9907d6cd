"""The tutorial's commands run in order, and print what the page shows."""

import re
import runpy
import shlex

import pandas as pd

from tests.cli.running import invoke
from tests.project.pages import page, table
from tests.reference import ROOT

TEXT = page("tutorial.md")


def run(line, capfd):
    program, *arguments = shlex.split(line, comments=True)
    if program == "python":
        runpy.run_path(ROOT / arguments[0], run_name="__main__")
        return ""
    assert program == "sqltree"
    status, out, err = invoke(capfd, *arguments)
    assert status == (1 if line.endswith("# Exits with 1.") else 0), err
    return out + err


def test_the_tutorial(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    for language, block in re.findall(r"(?ms)^```(\w+)\n(.*?)^```", TEXT):
        if language == "sh":
            printed = "".join(run(line, capfd) for line in block.splitlines())
        elif language == "python":
            exec(block, {})
        else:
            for shown in re.split(r"(?m)^ *\.\.\.\n", block):
                assert shown in printed
    assert table(TEXT) == pd.read_csv("q1.csv", header=None, nrows=3).to_numpy().tolist()
    calls = pd.read_csv("calls.csv")
    assert ((calls["prediction"] == "yes") == (calls["probability_yes"] >= 0.1)).all()
    assert (calls["reason_1"] == "support_calls > 2")[calls["support_calls"] > 2].any()
    assert not (calls["reason_1"] == "support_calls > 2")[calls["support_calls"] <= 2].any()
