"""`sqltree train` and `sqltree cv`."""

import functools
import inspect
import json
from pathlib import Path

import duckdb
import pandas as pd
import pytest

import sqltree
from sqltree import Csv, Query, SqlTreeError, Table
from tests.cli.running import refusal, success

SMALL = "--target species --exclude fold --max-depth 2 --prune none"


@pytest.fixture
def arguments(run, monkeypatch):
    """What a command line passes to `sqltree.train`."""
    signature, calls = inspect.signature(sqltree.train), []

    @functools.wraps(sqltree.train)
    def record(*positional, **named):
        calls.append(signature.bind(*positional, **named).arguments)
        raise SqlTreeError("Recorded.")

    def of(line):
        assert "Recorded." in refusal(run(f"train --target y {line}"))
        return calls.pop()

    monkeypatch.setattr(sqltree, "train", record, raising=False)
    return of


def test_train_prints_the_tree_reports_on_standard_error_and_saves(run, tree):
    outcome = run(f"train penguins.csv {SMALL}")
    assert success(outcome) == f"{tree}\n"
    assert outcome.err.startswith("344 rows read, 0 skipped")
    assert "sex: categorical, 11 missing" in outcome.err
    assert outcome.err.endswith("'species', 3 classes.\nSaved as 'species' in models.duckdb.\n")
    assert sqltree.load("models.duckdb", "species").to_dict() == tree.to_dict()


def test_a_name_is_kept_unless_replace_is_given(run):
    line = "train penguins.csv --target island --max-depth 1 --prune none --name birds"
    assert "--replace" in refusal(run(line))
    assert sqltree.load("models.duckdb", "birds").target == "species"
    success(run(f"{line} --replace"))
    assert sqltree.load("models.duckdb", "birds").target == "island"


def test_the_default_name_is_the_target_in_word_characters_and_the_task_is_reported(run):
    Path("small.csv").write_text("x,Paid? (0/1)\n1,0\n2,0\n3,1\n4,1\n5,0\n")
    outcome = run("train small.csv --target 'Paid? (0/1)' --db new.duckdb --prune none")
    assert "2 classes. For regression, pass --task regression." in outcome.err
    assert sqltree.models("new.duckdb")["model"].tolist() == ["Paid___0_1_"]


def test_a_table_or_query_is_read_from_the_model_database_or_another(run, tree):
    for file in ("models.duckdb", "zoo.duckdb"):
        with duckdb.connect(file) as con:
            con.from_df(pd.read_csv("penguins.csv")).create(Path(file).stem + "_rows")
    for source in ("--table models_rows", "--query 'FROM zoo_rows' --source-db zoo.duckdb"):
        assert success(run(f"train {source} {SMALL} --replace")) == f"{tree}\n"


def test_a_warning_is_one_line_on_standard_error(run):
    Path("leak.csv").write_text("copy,x,y\n" + "a,1,a\nb,2,b\nb,1,b\n" * 100)
    outcome = run("train leak.csv --target y --prune none")
    (warning,) = (line for line in outcome.err.splitlines() if "Warning" in line)
    assert warning.startswith("Warning: ")
    assert "copy" in warning
    assert outcome.status == 0


def test_trace_prints_the_statements(run):
    assert "GROUP BY" in run(f"train penguins.csv {SMALL} --trace").err


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("a.csv b.csv", {"data": ["a.csv", "b.csv"]}),
        ("a --features 'x, z' --features w", {"features": ["x", "z", "w"]}),
        ("""a --exclude '"a,b",c' --categorical zip""", {"exclude": ["a,b", "c"], "categorical": ["zip"]}),
        ("a --classes 是,否 --task classification", {"classes": ["是", "否"], "task": "classification"}),
        ("a --weight w --by region", {"weight": "w", "by": "region"}),
        ("a --class-weight balanced", {"class_weight": "balanced"}),
        ("a --class-weight '<=50K=1, >50K=2.5'", {"class_weight": {"<=50K": 1, ">50K": 2.5}}),
        ("a --algorithm id3 --criterion gini", {"algorithm": "id3", "criterion": "gini"}),
        (
            "a --categorical-splits binary --missing learn",
            {"categorical_splits": "binary", "missing": "learn"},
        ),
        ("a --max-depth 0 --max-leaves 4 --max-bins 9", {"max_depth": 0, "max_leaves": 4, "max_bins": 9}),
        (
            "a --min-samples-split 4 --min-samples-leaf 5%",
            {"min_samples_split": "4", "min_samples_leaf": "5%"},
        ),
        ("a --min-gain 0.1 --seed 7 --confidence 0.1", {"min_gain": 0.1, "seed": 7, "confidence": 0.1}),
        ("a --ccp-alpha 0 --min-validation-gain 0.2", {"ccp_alpha": 0, "min_validation_gain": 0.2}),
        ("a --prune post --no-prune-ties", {"prune": "post", "prune_ties": False}),
        ("a --validation 0.2", {"validation": 0.2}),
        ("a --validation-table held", {"validation": Table("held"), "con": "models.duckdb"}),
        ("--query 'FROM t' --source-db s.db", {"data": Query("FROM t"), "con": "s.db"}),
        ("a --threads 1 --memory-limit 1GB", {"threads": 1, "memory_limit": "1GB"}),
        ("a --no-progress", {"progress": False}),
        (
            "a --validation v --delimiter '\\t' --decimal ,",
            {
                "data": Csv("a", delimiter="\t", decimal=","),
                "validation": Csv("v", delimiter="\t", decimal=","),
            },
        ),
        ("a --encoding gbk --skip 0 --no-header", {"data": Csv("a", encoding="gbk", skip=0, header=False)}),
        (
            "a --null-values -,none --date-format %d",
            {"data": Csv("a", null_values=["-", "none"], date_format="%d")},
        ),
    ],
)
def test_each_flag_is_the_python_option(arguments, line, expected):
    left_out = {"data": "a", "target": "y", "progress": True, "threads": None, "memory_limit": None}
    assert arguments(line) == left_out | expected


def test_least_sizes_are_read_as_numbers(run):
    success(run(f"train penguins.csv {SMALL} --min-samples-split 4 --min-samples-leaf 1.5"))
    options = sqltree.load("models.duckdb", "species").options
    assert (options["min_samples_split"], options["min_samples_leaf"]) == (4, 1.5)


def test_every_python_option_has_a_flag(run):
    shown = success(run("train --help")).split()
    options = [
        each.name
        for each in inspect.signature(sqltree.train).parameters.values()
        if each.kind is each.KEYWORD_ONLY
    ]
    assert [name for name in options if f"--{name.replace('_', '-')}" not in shown] == ["con"]


def test_cv_prints_a_row_for_each_fold_and_their_mean(run):
    lines = success(run(f"cv penguins.csv {SMALL} --folds 2")).splitlines()
    rows = [line.split() for line in lines]
    assert rows[0][:2] == ["fold", "n_rows"]
    assert [row[:2] for row in rows[1:3]] == [["0", "172"], ["1", "172"]]
    mean = sum(float(row[rows[0].index("accuracy")]) for row in rows[1:3]) / 2
    assert rows[5][0] == "mean"
    assert float(rows[5][1 + rows[4].index("accuracy")]) == pytest.approx(mean, abs=1e-4)
    assert sqltree.models("models.duckdb")["model"].tolist() == ["birds"]


def test_cv_takes_a_column_of_folds_and_prints_json(run):
    line = "cv penguins.csv --target body_mass_g --folds year --max-depth 1 --prune none --json"
    folds = json.loads(success(run(line)))
    assert [(fold["fold"], fold["n_rows"]) for fold in folds] == [(2007, 109), (2008, 114), (2009, 119)]
    assert all(0 < fold["rmse"] < fold["baseline"] for fold in folds)
