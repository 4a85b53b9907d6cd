"""Kinds, tasks, roles, limits and the load report."""

from decimal import Decimal

import pandas as pd
import pytest

from sqltree import Query, SqlTreeError, SqlTreeWarning, Table
from sqltree.data import read_training, read_validation
from sqltree.engines.connect import connect
from tests.input.helpers import contents, trained

NAN, INF = float("nan"), float("inf")


def rows(n, **columns):
    return Query(
        f"SELECT {', '.join(f'{sql} AS {name}' for name, sql in columns.items())} FROM range({n}) t(i)"
    )


@pytest.mark.parametrize(
    ("sql", "kind", "sql_type", "value"),
    [
        ("7::UTINYINT", "numeric", "UTINYINT", 7),
        (f"{2**100 + 1}::HUGEINT", "numeric", "HUGEINT", 2**100 + 1),
        (
            "0.10000000000000000001::DECIMAL(38,20)",
            "numeric",
            "DECIMAL(38,20)",
            Decimal("0.10000000000000000001"),
        ),
        ("0.5::FLOAT", "numeric", "FLOAT", 0.5),
        ("DATE '2024-01-02'", "date", "DATE", "2024-01-02"),
        ("TIMESTAMP_S '2024-01-02 03:04:05'", "timestamp", "TIMESTAMP", "2024-01-02 03:04:05"),
        (
            "TIMESTAMP_NS '2024-01-02 03:04:05.000000006'",
            "timestamp",
            "TIMESTAMP_NS",
            "2024-01-02 03:04:05.000000006",
        ),
        (
            "TIMESTAMPTZ '2024-01-02 03:00:00+01'",
            "timestamp",
            "TIMESTAMP WITH TIME ZONE",
            "2024-01-02 02:00:00",
        ),
        (
            "'2024-01-02 03:00:00+01'::TIMESTAMPTZ_NS",
            "timestamp",
            "TIMESTAMP WITH TIME ZONE",
            "2024-01-02 02:00:00",
        ),
        ("TIME '03:04:05'", "time", "TIME", "03:04:05"),
        ("true", "categorical", "BOOLEAN", "true"),
        ("'m'::ENUM('s', 'm')", "categorical", "VARCHAR", "m"),
        ("''", "categorical", "VARCHAR", ""),
        ("'NA'", "categorical", "VARCHAR", "NA"),
    ],
)
def test_kinds(con, sql, kind, sql_type, value):
    con.execute("SET TimeZone = 'America/New_York'")
    read = trained(rows(1, x=sql, y="'a'"), con=con)
    [column] = read.dataset.features
    assert (column.kind, column.sql_type, read.columns["x"]) == (kind, sql_type, [value])


def test_the_report_counts_what_was_skipped_missing_and_left_out():
    data = rows(
        6,
        x="CASE i WHEN 0 THEN NULL WHEN 1 THEN 'NaN'::DOUBLE WHEN 5 THEN NULL ELSE 1 END::DOUBLE",
        tags="[1.5::DECIMAL(3,1)]",
        address="{'a': 1}",
        photo="'a'::BLOB",
        nothing="NULL",
        only_unlabelled="CASE WHEN i = 5 THEN 'u' END",
        y="CASE WHEN i < 4 THEN 1.5 WHEN i = 4 THEN 'NaN'::DOUBLE END::DOUBLE",
    )
    read = trained(data)
    report = read.dataset.report
    assert read.columns == {"x": [None, None, 1, 1], "y": [1.5] * 4}
    assert (report.rows_read, report.rows_skipped, report.columns[0].n_missing) == (6, 2, 2)
    assert {name: reason.split()[-2] for name, reason in report.left_out.items()} == {
        "tags": "list",
        "address": "struct",
        "photo": "blob",
        "nothing": "are",
        "only_unlabelled": "are",
    }
    assert trained(data, features=["nothing"]).dataset.features == ()
    with pytest.raises(SqlTreeError, match=r"'tags'.*cannot be given as a feature"):
        trained(data, features=["x", "tags"])


@pytest.mark.parametrize(
    ("sql", "options", "classes"),
    [
        ("(i % 2) * 2", {}, ("0", "2")),
        ("i % 20", {}, tuple(map(str, range(20)))),
        ("i % 21", {}, None),
        ("(i % 2)::DOUBLE * (i % 3 - 1)", {"expects_classes": True}, ("-1.0", "0.0", "1.0")),
        ("i % 2 + 0.5", {}, None),
        ("i % 2 = 0", {}, ("false", "true")),
        ("['b', 'é', 'Z'][i % 3 + 1]", {}, ("Z", "b", "é")),
        ("i % 2", {"task": "regression"}, None),
        ("i % 2 = 0", {"task": "regression"}, None),
        ("i % 2 + 0.5", {"task": "classification"}, ("0.5", "1.5")),
        ("i % 21", {"categorical": "y"}, tuple(map(str, range(21)))),
        ("i % 2", {"classes": [1, 0]}, ("1", "0")),
        ("i % 2", {"classes": ["1", "0", "5"]}, ("1", "0", "5")),
        ("(i % 2)::DOUBLE", {"classes": ["1", 0]}, ("1.0", "0.0")),
        ("i % 2 = 0", {"classes": [True, "False"]}, ("true", "false")),
    ],
)
def test_task_and_class_order(sql, options, classes):
    read = trained(rows(100, x="i", y=sql), **options)
    expected = ("classification", classes) if classes else ("regression", ())
    assert (read.dataset.task, read.dataset.classes) == expected
    assert {type(value) for value in read.columns["y"]} == {str if classes else float}


def test_roles():
    frame = pd.DataFrame(
        {
            "y": ["a", "b"],
            "weight": [1, 2],
            "g": [10, None],
            "fold": [0, 1],
            "x0": [10, 9],
            "w": [1, 2],
            "id": 0,
        }
    )
    read = trained(frame, weight="w", by="g", fold="fold", exclude="id", categorical=["x0"])
    assert read.columns == {
        "weight": [1, 2],
        "x0": ["10", "9"],
        "y": ["a", "b"],
        "w": [1.0, 2.0],
        "g": ["10.0", None],
        "fold": ["0", "1"],
    }
    assert (read.dataset.categories, read.dataset.groups) == (((), ("9", "10")), ("10.0",))
    assert list(trained(frame, features=["x0", "weight"]).types) == ["x0", "weight"]


def test_awkward_names():
    names = [
        "Body Mass (g)",
        "select",
        'a"b',
        "好瓜",
        "node",
        "{{ x }}",
        "y",
        "x1",
        "x0",
        "given",
        "position",
        "cell",
    ]
    frame = pd.DataFrame({name: [at, at + 0.5] for at, name in enumerate(names)} | {"label": ["a", None]})
    frame.to_csv("data.csv", index=False)
    for data in (frame, "data.csv"):
        with connect() as engine:
            dataset = read_training(engine, data, "label")
            assert [column.name for column in dataset.features] == names
            assert engine.rows(f"FROM {dataset.relation}") == [(*range(len(names)), "a")]


@pytest.mark.parametrize(
    ("columns", "options", "fault"),
    [
        ({}, {"target": "why"}, "no column 'why'"),
        ({}, {"features": ["xx"]}, "Did you mean 'x'"),
        ({}, {"exclude": ["nope"]}, "no column 'nope'"),
        ({}, {"categorical": ["nope"]}, "no column 'nope'"),
        ({}, {"features": ["x", "y"]}, "'y' is given as target"),
        ({}, {"features": []}, "left to learn from"),
        ({}, {"by": "y"}, "both target and by"),
        ({}, {"weight": [1, 2]}, "weight must be the name of a column"),
        ({}, {"task": "regresion"}, "Did you mean 'regression'"),
        ({}, {"task": "regression"}, "'y'.*'a'.*not a number"),
        ({}, {"classes": ["a"]}, "lacks 'b'"),
        ({}, {"classes": ["a", "b", "a"]}, "'a' more than once"),
        ({"y": [0, 1]}, {"classes": ["no", "yes"]}, "lists 'no'"),
        ({"y": [None, None]}, {}, "missing in all 2 rows"),
        ({"y": [1.5, INF]}, {}, "'y' is infinite"),
        ({"y": pd.to_datetime(["2024-01-01"] * 2)}, {}, "task='classification'"),
        ({"w": [1, -1]}, {"weight": "w"}, "'w' is negative"),
        ({"w": [1, NAN]}, {"weight": "w"}, "'w' is missing in 1 of 2"),
        ({"w": [1, INF]}, {"weight": "w"}, "'w' is infinite"),
        ({"w": [0, 0]}, {"weight": "w"}, "'w' is 0 in all"),
        ({"w": ["1", "heavy"]}, {"weight": "w"}, "'w'.*'heavy'"),
        ({"w": pd.to_datetime(["2024-01-01"] * 2)}, {"weight": "w"}, "'w'.*where numbers are needed"),
        ({"k": [1, None]}, {"fold": "k"}, "'k' is missing in 1"),
    ],
)
def test_refusals(columns, options, fault):
    with pytest.raises(SqlTreeError, match=fault):
        trained(pd.DataFrame({"x": [1, 2], "y": ["a", "b"]} | columns), **options)


def test_a_likely_id_is_named():
    with pytest.warns(SqlTreeWarning, match="'code' is a likely id"):
        assert "code" in trained(rows(50, code="'c' || i", x="i", y="i % 2"), features=["code"]).types


def test_limits():
    with pytest.raises(SqlTreeError, match=r"'y' has more than 1,000 classes.*an id"):
        trained(rows(1001, x="i", y="'c' || i"))
    assert len(trained(rows(2000, x="i", y="'c' || i % 1000")).dataset.classes) == 1000
    with pytest.raises(SqlTreeError, match="'k' has more than 10,000 groups"):
        trained(rows(50_000, x="i", k="i", y="i % 2"), by="k")
    with pytest.raises(SqlTreeError, match="5,001 features"):
        trained(Query("SELECT 1 AS y, " + ", ".join(f"1 AS x{at}" for at in range(5001))))


def test_a_column_of_too_many_categories_is_left_out_unless_asked_for():
    data = rows(250_000, code="'c' || i", shop="'s' || i % 50000", y="i % 2")
    with connect() as engine:
        dataset = read_training(engine, data, "y", entity=False)
        assert ([len(values) for values in dataset.categories], list(dataset.report.left_out)) == (
            [50_000],
            ["code"],
        )
        with pytest.raises(SqlTreeError, match="'code' has more than 200,000 categories"):
            read_training(engine, data, "y", features=["code"])


def test_collation_merges_nothing(con, write):
    con.execute("SET default_collation = 'nocase'; CREATE TABLE t (x VARCHAR COLLATE noaccent.nocase, y INT)")
    con.execute("INSERT INTO t VALUES ('a', 0), ('A', 1), ('á', 0), ('na', 1)")
    for data in (Table("t"), Query("FROM t"), write("x,y\na,0\nA,1\ná,0\nna,1\n")):
        with connect(con) as engine, pytest.warns(SqlTreeWarning, match="'A' and 'a'"):
            dataset = read_training(engine, data, "y")
            assert dataset.categories == (("A", "a", "na", "á"),)
            assert engine.rows(f"SELECT count(DISTINCT x0), count_if(x0 = 'a') FROM {dataset.relation}") == [
                (4, 1)
            ]


def validated(training, validation, **options):
    with connect() as engine:
        dataset = read_training(engine, pd.DataFrame(training), "y", **options)
        return contents(engine, read_validation(engine, pd.DataFrame(validation), dataset))


def test_validation_is_read_as_training_was():
    training = {"x": [1, 2], "k": [1, 2], "w": [1, 2], "g": ["u", "v"], "y": [0, 1]}
    validation = {"Y": [1.0, None], "g": ["z", "u"], "K": ["2", "1"], "x": [1.4, 2], "extra": 0}
    read = validated(training, validation, categorical=["k"], weight="w", by="g")
    assert read.columns == {"x": [1.4], "k": ["2"], "y": ["1"], "w": [1], "g": ["z"]}
    assert (read.dataset.n_rows, read.dataset.report.rows_skipped) == (1, 1)
    assert validated({"x": [1], "y": [0.5]}, {"x": [1], "y": [2]}).columns["y"] == [2.0]


def test_validation_is_checked_as_training_was():
    training = {"x": [1, 2], "w": [1, 1], "y": ["a", "b"]}
    for validation, fault in [
        ({"y": ["a"]}, "no column 'x'"),
        ({"x": ["big"], "y": ["a"]}, "'x'.*'big'"),
        ({"x": [1], "w": [-1], "y": ["a"]}, "negative"),
        ({"x": [1], "y": [None]}, "missing in all"),
        ({"x": [1], "y": ["A"]}, "class that training did not see"),
    ]:
        with pytest.raises(SqlTreeError, match=fault):
            validated(training, validation, weight="w")
    with pytest.warns(SqlTreeWarning, match="1 of 2 rows.*'c'"):
        validated(training, {"x": [1, 2], "y": ["a", "c"]}, weight="w")
