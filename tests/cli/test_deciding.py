"""From a rare outcome to a decision, on the command line."""

import json

import pandas as pd
import pytest

import sqltree
from tests.cli.running import success


@pytest.fixture
def trained(run):
    labels = [">50K"] * 2 + ["<=50K"] * 98 + [">50K"] * 20 + ["<=50K"] * 100
    pd.DataFrame({"x": [0] * 100 + [1] * 120, "y": labels}).to_csv("rare.csv", index=False)
    return success(run("train rare.csv --target y --prune none"))


def test_a_printed_cutoff_flags_its_rows(run, trained):
    assert "Positive class: >50K, the rarer one." in trained
    headings, best, _ = (line.split() for line in success(run("gains y rare.csv")).splitlines())
    assert dict(zip(headings, best, strict=True)).items() >= {"threshold": "0.1666", "n_rows": "120"}.items()
    assert json.loads(success(run("gains y rare.csv --json")))[0]["lift"] == pytest.approx(5 / 3)
    assert "x > 0.5 → >50K" in success(run(f"decide y --threshold {best[0]} --name keen"))
    assert success(run("predict keen rare.csv")).count(",>50K,0.") == 120
    success(run("decide y --name likeliest"))
    assert success(run("predict likeliest rare.csv")).count(",>50K\n") == 0


@pytest.mark.parametrize("costs", [">50K:<=50K=9,<=50K:>50K=1", ">50K-><=50K=9"])
def test_costs(run, trained, costs):
    success(run(f"train rare.csv --target y --prune none --replace --costs {costs}"))
    expected = {"<=50K": {"<=50K": 0, ">50K": 1}, ">50K": {"<=50K": 9, ">50K": 0}}
    assert sqltree.load("models.duckdb", "y").options["costs"] == expected


def test_cross_validation_follows_the_decision(run, trained):
    folds = json.loads(success(run("cv rare.csv --target y --prune none --folds 2 --threshold 0 --json")))
    assert [fold["accuracy"] for fold in folds] == pytest.approx([0.1, 0.1])
    assert all(fold["average_precision"] > 0.1 for fold in folds)


def test_intervals(run, trained):
    success(run("train rare.csv --target x --task regression --prune none"))
    assert success(run("predict x rare.csv --interval")).startswith(
        "x,y,prediction,q05,q50,q95,std\n0,>50K,0.9"
    )


def test_mistakes(run, trained):
    mistakes = {
        "decide y --threshold 8": "--threshold must be a probability from 0 to 1",
        "decide y --threshold 0.1": "already a model named 'y'",
        "decide y --costs 5": "ACTUAL:PREDICTED=COST",
        "decide y --costs a:b=1,a:b=2": "twice",
        "train rare.csv --target y --name z --threshold 0.1 --costs a:b=1": "--threshold and --costs",
        "gains y rare.csv --positive 50K": "no class '50K'. Did you mean '>50K'?",
    }
    for line, message in mistakes.items():
        status, _, error = run(line)
        assert (status, message in error) == (2, True), error


def test_predict_adds_the_positive_class_s_probability_unless_told_otherwise(run):
    def added(line):
        return success(run(line)).splitlines()[0].partition(",prediction")[2]

    success(run("train penguins.csv --target sex --max-depth 1 --prune none --positive male --name m"))
    assert added("predict m penguins.csv") == ",probability_male"
    assert added("predict m penguins.csv --probabilities") == ",probability_female,probability_male"
    assert added("predict m penguins.csv --no-probabilities") == added("predict birds penguins.csv") == ""
