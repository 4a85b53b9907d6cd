"""Every command takes an ensemble, or says what to do instead."""

import inspect
import json
from pathlib import Path

import duckdb
import pandas as pd
import pytest

import sqltree
from tests.cli.running import refusal, success
from tests.reference import PENGUINS

TRAIN = "train penguins.csv --target sex --exclude fold"


@pytest.fixture(scope="module")
def boosted():
    return sqltree.train_boosted(PENGUINS, "sex", exclude=["fold"], n_trees=2, max_depth=2)


@pytest.fixture(scope="module")
def saved(tree, boosted, tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "models.duckdb"
    tree.save(path, "birds")
    boosted.save(path, "many")
    return path


@pytest.fixture
def asked(run, boosted, monkeypatch):
    """The training function that a line of flags calls, and the options that it is given."""
    calls = []
    for name in ("train", "train_forest", "train_boosted"):

        def record(data, target, name=name, **options):
            calls.append((name, {key: value for key, value in options.items() if value is not None}))
            return boosted

        record.__signature__ = inspect.signature(getattr(sqltree, name))
        monkeypatch.setattr(sqltree, name, record)

    def ask(flags):
        success(run(f"train a --target y {flags}"))
        ((name, options),) = calls
        assert options.pop("progress")
        return name, options

    return ask


def test_train_saves_and_prints_what_python_gives(run, boosted):
    assert success(run(f"{TRAIN} --ensemble boosted --n-trees 2 --max-depth 2")) == f"{boosted}\n"
    assert success(run("show sex")) == f"{boosted}\n"
    assert "out of bag" in success(run(f"{TRAIN} --ensemble forest --n-trees 2 --max-depth 2 --replace"))


@pytest.mark.parametrize(
    ("flags", "trainer", "options"),
    [
        ("forest --no-bootstrap --max-features 1", "train_forest", {"bootstrap": False, "max_features": 1}),
        ("Forest --max-features 1.0 --subsample .5", "train_forest", {"max_features": 1.0, "subsample": 0.5}),
        ("boosted --max-features sqrt --l2 0", "train_boosted", {"max_features": "sqrt", "l2": 0.0}),
        ("boosted --no-early-stopping --n-trees 7", "train_boosted", {"early_stopping": False, "n_trees": 7}),
        ("boosted --patience 1 --validation 0.2", "train_boosted", {"early_stopping": 1, "validation": 0.2}),
        ("boosted --loss quantile --quantile 0.9", "train_boosted", {"loss": "quantile", "quantile": 0.9}),
        ("boosted --learning-rate 0.5", "train_boosted", {"learning_rate": 0.5}),
    ],
)
def test_each_flag_is_the_python_option(asked, flags, trainer, options):
    name, found = asked(f"--ensemble {flags}")
    assert (name, found) == (trainer, options)
    assert all(type(found[key]) is type(value) for key, value in options.items())


def test_monotonic_takes_signs_or_numbers(asked):
    flags = "--monotonic 'income:+, debt : -,a:b:-1' --monotonic c=1,d:0"
    assert asked(flags) == ("train", {"monotonic": {"income": 1, "debt": -1, "a:b": -1, "c": 1, "d": 0}})


@pytest.mark.parametrize("trainer", [sqltree.train_forest, sqltree.train_boosted])
def test_every_python_option_has_a_flag(run, trainer):
    shown = success(run("train --help")).split()
    parameters = inspect.signature(trainer).parameters.values()
    options = [each.name for each in parameters if each.kind is each.KEYWORD_ONLY]
    assert [name for name in options if f"--{name.replace('_', '-')}" not in shown] == ["con"]


def test_cv(run):
    line = "cv penguins.csv --target sex --ensemble forest --n-trees 2 --max-depth 1 --folds 2 --json"
    assert [(fold["n_trees"], fold["n_leaves"]) for fold in json.loads(success(run(line)))] == [(2, 4)] * 2


def test_show_takes_a_member(run, boosted):
    assert success(run("show many --tree 1")) == f"{boosted.tree(1)}\n"
    assert json.loads(success(run("show many --tree 1 --format json"))) != {}
    assert success(run("show many --tree 0 --format svg")).strip() == boosted.tree(0).to_svg().strip()


def test_sql_into_a_table_is_a_script_that_scores(run, boosted):
    asked = "--output probability --label male --columns body_mass_g=mass"
    script = success(run(f"sql many --table t --into scored {asked}"))
    with duckdb.connect() as con:
        con.from_df(pd.read_csv(PENGUINS).rename(columns={"body_mass_g": "mass"})).create("t")
        con.execute(script)
        found = con.table("scored").df()["probability_male"]
    assert found.tolist() == pytest.approx(boosted.predict_proba(PENGUINS)["male"].tolist())


def test_the_commands_that_score_and_judge(run, boosted):
    success(run("predict many penguins.csv -o scored.csv --probabilities"))
    expected = boosted.predict_proba(PENGUINS)["male"].tolist()
    assert pd.read_csv("scored.csv")["probability_male"].tolist() == pytest.approx(expected)
    found = json.loads(success(run("evaluate many penguins.csv --json")))
    assert found["auc"] == pytest.approx(boosted.evaluate(PENGUINS).auc)
    assert len(json.loads(success(run("gains many penguins.csv --json")))) == len(boosted.gains(PENGUINS))
    assert "from a probability of 0" in success(run("decide many --threshold 0 --name all"))
    changed = json.loads(success(run("compare many all penguins.csv --json")))["n_changed"]
    assert changed == (boosted.predict(PENGUINS) != boosted.positive).sum()
    success(run("drop all"))
    listed = [(each["model"], each["algorithm"]) for each in json.loads(success(run("list --json")))]
    assert listed == [("birds", "cart"), ("many", "boosted")]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"{TRAIN} --ensemble forrest", "Did you mean 'forest'"),
        (f"{TRAIN} --n-trees 5", "--n-trees is for --ensemble forest or --ensemble boosted, and has no"),
        (f"{TRAIN} --ensemble forest --patience 5", "--patience is for --ensemble boosted"),
        (f"{TRAIN} --ensemble forest --validation-table t", "--validation-table is for a single tree or"),
        (f"{TRAIN} --ensemble boosted --no-bootstrap", "--no-bootstrap is for --ensemble forest"),
        (f"{TRAIN} --ensemble boosted --by island", "--by is for a single tree"),
        ("cv penguins.csv --target sex --ensemble forest --prune none", "--prune is for a single tree"),
        (f"{TRAIN} --ensemble boosted --patience 3 --no-early-stopping", "cannot be given together"),
        (f"{TRAIN} --ensemble boosted --patience 0", "--patience must be at least 1"),
        (f"{TRAIN} --ensemble boosted --loss quantile", "--loss quantile needs --quantile"),
        (f"{TRAIN} --ensemble forest --max-features many", "--max-features must be"),
        (f"{TRAIN} --monotonic year", "'year' is not one"),
        (f"{TRAIN} --monotonic year:+,year:-", "--monotonic names 'year' twice"),
        (f"{TRAIN} --ensemble forest --monotonic island:+", "--monotonic needs features that have an order"),
        ("show many --format rules", "Choose a member with --tree, from 0 to 1"),
        ("show many --format svg", "Choose a member with --tree"),
        ("show many --tree 2", "numbered 0 to 1"),
        ("show birds --tree 0", "--tree chooses a member of an ensemble"),
        ("sql many --into scored", "--into needs --table"),
        ("sql many --table t --into T", "the table to create"),
        ("sql many --table t --into scored --style plain", "only --style exact"),
        ("sql birds --table t --into scored", "For one tree, leave it out"),
        ("refit many penguins.csv", "Train it again"),
        ("predict many penguins.csv --node", "no one node"),
        ("predict many penguins.csv --interval", "Intervals are for regression"),
    ],
)
def test_a_refusal_names_the_way_on(run, line, message):
    before = Path("models.duckdb").read_bytes()
    assert message in refusal(run(line))
    assert Path("models.duckdb").read_bytes() == before
