"""Different labels stay different, and one label is the same whoever spelt it."""

import pandas as pd
import pytest

import sqltree
from sqltree.data import read_scoring
from sqltree.engines.connect import connect
from sqltree.model import Column
from tests.input.helpers import column_csv, scored, trained

TEXT = Column("x", "categorical", "VARCHAR")


@pytest.mark.parametrize(
    "cells",
    [
        ["3.1", "3.10"],
        ["3.9", "3.10"],
        ["1", "1.0"],
        ["12E3", "12000"],
        ["+1", "1"],
        ["2027-02", "2027-03"],
        ["34:45", "102:10"],
    ],
)
def test_labels_stay_as_they_are_written(write, cells):
    path = write(column_csv(cells))
    assert trained(path, categorical=["x"]).columns["x"] == cells
    assert trained(path, "x", task="classification").columns["y"] == cells
    assert trained(path, "x", classes=cells).dataset.classes == tuple(cells)
    assert trained(write("k," + column_csv(cells).replace("\n", "\nu,", 2)), by="x").columns["g"] == cells


@pytest.mark.parametrize(
    ("cells", "sql_type"),
    [(["10", "2"], "BIGINT"), (["1.50", "2.00"], "DOUBLE"), (["0.5", "1.0", "2.25"], "DOUBLE")],
)
def test_labels_that_are_plain_numbers_keep_their_type(write, cells, sql_type):
    assert trained(write(column_csv(cells)), categorical=["x"]).types == {"x": sql_type}


@pytest.mark.parametrize(
    ("known", "cells", "expected"),
    [
        (["01234", "2", "TRUE"], ["1234", "2.0", "1"], ["01234", "2", "TRUE"]),
        (["01234", "2", "TRUE"], ["1234.0", "02", "true"], ["01234", "2", "TRUE"]),
        (["2.0", "2.50", "more"], ["2", "2.5", "3"], ["2.0", "2.50", "3"]),
        (["Yes", "No"], ["1", "0.0", "FALSE"], ["Yes", "No", "No"]),
        (["0", "1", "other"], ["True", "false"], ["1", "0"]),
        (["007", "07", "8"], ["7", "07", "08"], ["7", "07", "8"]),
        (["1", "TRUE"], ["1.0", "1", "TRUE"], ["1.0", "1", "TRUE"]),
        (["T", "F", "U"], ["1"], ["1"]),
    ],
)
def test_another_spelling_is_matched_where_one_category_has_its_value(write, known, cells, expected):
    assert scored(write(column_csv(cells)), TEXT, known={"x": known}) == {"x": expected}


@pytest.mark.parametrize("values", [[1234, 2, 1], [1234.0, 2.0, 1.0], ["1234", "2.0", "1"]])
def test_values_with_types_are_matched_too(values):
    known = ["01234", "2", "TRUE"]
    assert scored(pd.DataFrame({"x": values}), TEXT, known={"x": known}) == {"x": known}


def test_numbers_and_booleans_of_training_meet_each_others_spelling(write):
    path = write(column_csv(["TRUE", "0.0"]))
    assert scored(path, Column("x", "categorical", "BIGINT"), known={"x": ["0", "1"]}) == {"x": ["1", "0"]}
    truths = ["true", "false"]
    assert scored(path, Column("x", "categorical", "BOOLEAN"), known={"x": truths}) == {"x": truths}


@pytest.mark.filterwarnings("ignore:.*likely a leak")
def test_classes_are_matched_in_evaluation(write):
    tree = sqltree.train(write("x,y\n1,01\n2,02\n"), "y", prune="none")
    assert tree.evaluate(pd.read_csv("data.csv")).accuracy == 1


@pytest.mark.parametrize(("cell", "label"), [("1,5", "1.5"), ("25/01/2024", "2024-01-25")])
def test_a_word_beside_a_label_does_not_change_its_reading(write, cell, label):
    [column] = trained(write(column_csv([cell], ";")), categorical=["x"]).dataset.features
    assert scored(write(column_csv([cell, "other"], ";")), column) == {"x": [label, "other"]}


def test_a_column_of_yes_and_no_costs_no_scan_of_its_own(write):
    path, counts = write(column_csv(["Yes", "No"])), []
    for known in (["Yes", "No"], ["u", "v"]):
        statements = []
        with connect(trace=statements.append) as engine:
            read_scoring(engine, path, [TEXT], known={"x": known})
        counts.append(len(statements))
    assert counts == [1, 1]


def test_words_for_true_and_false_are_one_in_any_case(write):
    cells = ["Yes", "yes", "No", "NO", "yEs"]
    for data in (
        write("x,y\n" + "".join(f"{c},{c}\n" for c in cells)),
        pd.DataFrame({"x": cells, "y": cells}),
    ):
        read = trained(data)
        assert read.columns["x"] == read.columns["y"] == ["Yes", "Yes", "No", "No", "Yes"]
        assert read.dataset.classes == read.dataset.categories[0] == ("No", "Yes")
        new = pd.DataFrame({"x": ["YES", "no", "yEs"]})
        assert scored(new, *read.dataset.features, known={"x": ["No", "Yes"]}) == {"x": ["Yes", "No", "Yes"]}
    assert trained(data, classes=["yes", "no"]).columns["y"] == ["yes", "yes", "no", "no", "yes"]
    assert trained(write(column_csv(["Y", "y", "n"]))).columns["x"] == ["Y", "Y", "n"]


def test_other_classes_that_differ_only_in_case_are_refused_unless_listed():
    frame = pd.DataFrame({"x": [1, 2, 3], "y": ["Gold", "gold", "tin"]})
    with pytest.raises(sqltree.SqlTreeError, match=r"'Gold' and 'gold'.*`classes`"):
        trained(frame)
    with pytest.warns(sqltree.SqlTreeWarning, match="different values"):
        assert trained(frame, classes=["tin", "gold", "Gold"]).columns["y"] == ["Gold", "gold", "tin"]


def test_spellings_that_look_the_same_are_one(write):
    read = trained(write(column_csv(["San José", "San\u00a0José", "ＵＫ", "UK", "ＥＵ"])))
    assert read.columns["x"] == ["San José", "San José", "UK", "UK", "ＥＵ"]
    assert scored("data.csv", *read.dataset.features) == {"x": read.columns["x"]}
