"""Row numbers, ids and names are left out by default, and measurements are not."""

import warnings

import numpy as np
import pandas as pd
import pytest

import sqltree
from sqltree import SqlTreeError, SqlTreeWarning
from tests.input.helpers import trained


@pytest.fixture(autouse=True)
def leaks_are_meant(only_expected_warnings):
    warnings.filterwarnings("ignore", ".*likely a leak")


def table(n_rows, **columns):
    """Sorted by class, with a feature x that nearly gives it."""
    y = np.arange(n_rows) >= n_rows // 2
    x = y + np.random.default_rng(0).normal(0, 0.3, n_rows)
    return pd.DataFrame({**columns, "x": x, "y": y})


def left_out(data, **options):
    return dict(sqltree.train(data, "y", max_depth=1, **options).load_report.left_out)


def tickets(n_rows):
    return np.repeat(np.arange(n_rows), np.random.default_rng(0).integers(1, 4, n_rows))[:n_rows]


@pytest.mark.parametrize("options", [{}, {"prune": "none"}])
def test_the_index_that_pandas_saved(tmp_path, options):
    shuffled = table(40).sample(frac=1, random_state=0)
    shuffled.to_parquet(tmp_path / "a.parquet")
    shuffled.to_csv(tmp_path / "a.csv")
    assert list(left_out(tmp_path / "a.parquet", **options)) == ["__index_level_0__"]
    assert list(left_out(pd.read_csv(tmp_path / "a.csv"), **options)) == ["Unnamed: 0"]


def test_an_index_stays_if_it_holds_dates_or_is_named_in_an_option(tmp_path):
    table(40).set_axis(pd.date_range("2024-01-01", periods=40)).to_parquet(tmp_path / "a.parquet")
    assert left_out(tmp_path / "a.parquet") == {}
    assert left_out(table(40, **{"Unnamed: 0": [1, 2] * 20}), categorical=["Unnamed: 0"]) == {}


def test_numbers_that_are_ids():
    rows = np.arange(300)
    ids = {
        "customer_id": 1000 + rows,
        "PassengerId": rows + 1,
        "ID": rows * 37 + 5,
        "id_client": np.where(rows % 9, rows, np.nan),
        "Order No.": rows * 3,
        "RowNumber": rows,
        "custid": rows + 70,
        "PID": rows * 41 + 9,
        "CUSTOMERID": rows * 37,
        "policy": rows + 5000,
        "_c0": rows + 1,
        "编号": rows,
        "ticket_number": 7 * tickets(300),
    }
    tree = sqltree.train(table(300, **ids), "y")
    assert (list(tree.load_report.left_out), tree.features) == (list(ids), ["x"])
    assert "customer_id: left out, a likely id, with 300 different values in 300 rows" in str(
        tree.load_report
    )


def test_measurements_that_are_unique_or_sorted_stay():
    rows = np.arange(300)
    kept = {
        "income": 20_000 + rows * 137,
        "amount_paid": rows * 11,
        "price_index": rows * 3 + 100,
        "day_number": rows // 2,
        "number_of_visits": np.random.default_rng(0).integers(0, 300, 300),
        "height": rows + 0.5,
        "key": rows / 7,
        "store_id": rows % 12,
        "day": pd.date_range("2024-01-01", periods=300),
    }
    assert left_out(table(300, **kept)) == {}
    assert left_out(pd.DataFrame({"x": [1, 2, 3, 4], "name": list("pqrs"), "y": list("aabb")})) == {}


def test_names_give_the_tree_that_is_grown_without_them():
    named = table(30, name=[f"car {at * 7 % 30}" for at in range(30)])
    tree = sqltree.train(named, "y")
    assert list(tree.load_report.left_out) == ["name"]
    assert tree.n_leaves > 1
    assert str(tree) == str(sqltree.train(named, "y", exclude=["name"]))


def test_text_that_is_nearly_an_id():
    rows = np.arange(900)
    columns = {
        "booking": [f"T{each}" for each in tickets(900)],
        "town": [f"t{at if at % 2 else at % 6}" for at in rows],  # Half the rows are in three towns.
        "district": [f"d{at % 100}" for at in rows],
    }
    assert left_out(table(900, **columns)) == {
        "booking": f"nearly an id, with {len(set(tickets(900)))} different values in 900 rows"
    }


@pytest.mark.parametrize(
    "options",
    [
        {"prune": "none"},
        {"prune": "cost_complexity"},
        {"prune": "post", "validation": 0.3},
        {"ccp_alpha": 0.01},
        {"algorithm": "c45"},
        {"algorithm": "id3"},
    ],
    ids=str,
)
def test_ids_are_left_out_under_every_algorithm_and_way_of_pruning(options):
    data = table(120, id=range(120), name=[f"n{at}" for at in range(120)], instant=range(120))
    assert list(left_out(data, **options)) == ["id", "name", "instant"]


@pytest.mark.parametrize(
    "options", [{"features": ["id", "name", "x"]}, {"categorical": ["id", "name"]}], ids=str
)
def test_ids_stay_where_the_user_named_them(options):
    with pytest.warns(SqlTreeWarning) as caught:
        assert left_out(table(30, id=range(30), name=[f"n{at}" for at in range(30)]), **options) == {}
    assert any("'name' is a likely id" in str(each.message) for each in caught)


def test_a_counter_of_any_name():
    data = table(400, instant=range(1, 401), t=np.arange(400.0) - 7)
    assert left_out(data) == {
        "instant": "a counter of the rows, from 1 to 400",
        "t": "a counter of the rows, from -7 to 392",
    }
    assert list(left_out(data.sample(frac=0.7, random_state=0))) == ["instant", "t"]


def test_a_counter_stays_in_a_small_table_or_alone_or_as_the_time():
    data = table(400, instant=range(400))
    assert left_out(data[160:240]) == left_out(data, exclude=["x"]) == {}
    assert [each.name for each in trained(data, time="instant").dataset.features] == ["instant", "x"]


def test_a_table_of_nothing_but_ids_is_refused():
    with pytest.raises(SqlTreeError, match=r"Each feature is a likely id.*'id'.*features"):
        sqltree.train(table(30, id=range(30)), "y", exclude=["x"])


def test_an_ids_values_are_never_fetched_or_grown_on():
    statements = []
    sqltree.train(table(200, name=[f"n{at}" for at in range(200)]), "y", trace=statements.append)
    plain = []
    sqltree.train(table(200), "y", trace=plain.append)
    assert len(statements) - len(plain) == 4  # Skipped rows, its first rows, and two counts of its values.
    [fetching] = [each for each in statements if "SELECT DISTINCT position" in each]
    assert "unnest([y])" in fetching
