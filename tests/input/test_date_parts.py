"""Parts of dates as features, and the warning for dates beyond those of training."""

import warnings

import duckdb
import pandas as pd
import pytest

import sqltree
from sqltree import SqlTreeError, SqlTreeWarning
from sqltree.sklearn import TreeClassifier
from tests.cli.running import invoke, success


@pytest.fixture(autouse=True)
def leaks_are_meant(only_expected_warnings):
    warnings.filterwarnings("ignore", ".*likely a leak")


def weekends(start, periods=60):
    days = pd.date_range(start, periods=periods)
    return pd.DataFrame({"day": days.date, "y": days.day_of_week >= 5})


def train(data, **options):
    return sqltree.train(data, "y", prune="none", **options)


def test_a_weekday_holds_in_later_years_wherever_it_is_scored(tmp_path):
    tree, later = train(weekends("2024-01-01"), date_parts=["month", "weekday"]), weekends("2031-05-01")
    assert tree.features == ["day", "month(day)", "weekday(day)"]
    assert sorted(tree.rules["rule"]) == ["weekday(day) <= 5.5", "weekday(day) > 5.5"]
    tree.save(tmp_path / "m.duckdb", "m")
    loaded = sqltree.load(tmp_path / "m.duckdb", "m")
    assert loaded._model == tree._model
    later.to_csv(tmp_path / "later.csv", index=False, date_format="%d %b %Y")
    moved = later.rename(columns={"day": "on"})
    with warnings.catch_warnings(action="error"):
        assert loaded.evaluate(tmp_path / "later.csv").accuracy == 1
        assert loaded.evaluate(moved, columns={"day": "on"}).accuracy == 1
    with duckdb.connect(tmp_path / "m.duckdb") as con:
        con.register("t", later)
        con.register("moved", moved)
        for sql in (
            loaded.to_sql(),
            "sqltree_predict_m(t)",
            loaded.rules.set_index("prediction")["where_sql"]["true"],
        ):
            assert con.sql(f"SELECT bool_and(({sql}) = y) FROM t").fetchall() == [(True,)]
        select = loaded.to_sql(table="moved", columns={"day": "on"})
        assert con.sql(f"SELECT bool_and(prediction = y) FROM ({select})").fetchall() == [(True,)]
    with pytest.raises(SqlTreeError, match="no column 'day'"):
        loaded.predict(moved)


@pytest.mark.parametrize(
    ("options", "features"),
    [
        ({"date_parts": True}, "day at month(day) weekday(day) month(at) weekday(at) hour(at)"),
        ({"date_parts": ["at"]}, "day at month(at) weekday(at) hour(at)"),
        ({"date_parts": "Hour"}, "day at hour(at)"),
        ({"date_parts": ["month"], "exclude": ["at"]}, "day month(day)"),
        ({"date_parts": {"AT": ["day", "quarter"]}, "features": ["day"]}, "day day(at) quarter(at)"),
    ],
    ids=str,
)
def test_which_features_are_added(options, features):
    rows = weekends("2024-01-01", 7).assign(at=pd.date_range("2024-01-01", periods=7, freq="5h"))
    assert train(rows, **options).features == features.split()


@pytest.mark.parametrize("style", ["exact", "plain"])
def test_parts_of_dates_that_are_held_as_text(style):
    rows = weekends("2024-01-01").astype({"day": str})
    tree = train(rows, date_parts=["weekday"])
    assert (tree.n_leaves, tree.evaluate(rows).accuracy) == (2, 1)
    with duckdb.connect() as con:
        con.register("t", rows)
        assert con.sql(f"SELECT bool_and(({tree.to_sql(style=style)}\n) = y) FROM t").fetchall() == [(True,)]


def test_parts_alone_in_place_of_their_date():
    tree = train(weekends("2024-01-01"), exclude=["day"], date_parts={"day": "weekday"})
    assert (tree.features, tree.n_leaves) == (["weekday(day)"], 2)


def test_an_estimator_credits_a_part_to_its_date():
    rows = weekends("2024-01-01").assign(g="a")
    fitted = TreeClassifier(date_parts=["weekday"], ordered={"g": ["a"]}).fit(rows[["g", "day"]], rows["y"])
    assert fitted.feature_importances_.tolist() == [0, 1]


def test_validation_data_and_folds_get_the_parts():
    rows, options = weekends("2024-01-01"), {"date_parts": ["weekday"]}
    assert sqltree.train(rows, "y", prune="post", validation=weekends("2030-01-01"), **options).n_leaves == 2
    assert sqltree.cross_validate(rows, "y", 2, prune="none", **options)["accuracy"].tolist() == [1, 1]


@pytest.mark.parametrize(
    ("date_parts", "message"),
    [
        (["mnth"], "Did you mean 'month'"),
        (3, "must list parts"),
        (["hour"], "no feature of the DataFrame holds timestamps"),
        ({"day": ["hour"]}, "dates alone"),
        ({"x": ["month"]}, "'x' of the DataFrame is numeric"),
        ({"dy": ["month"]}, "Did you mean 'day'"),
        (["quarter"], "Rename that column"),
    ],
)
def test_refusals(date_parts, message):
    with pytest.raises(SqlTreeError, match=message):
        train(weekends("2024-01-01", 7).assign(x=1, **{"quarter(day)": 1}), date_parts=date_parts)


@pytest.mark.parametrize("parts", ["month,weekday", "day=weekday"])
def test_on_the_command_line(parts, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    weekends("2024-01-01").to_csv("a.csv", index=False)
    assert "weekday(day) > 5 " in success(
        invoke(capfd, "train", "a.csv", "--target", "y", "--date-parts", parts)
    )


@pytest.mark.parametrize("dtype", ["date", "datetime64[us]", "datetime64[ns]", "datetime64[us, Asia/Tokyo]"])
def test_dates_beyond_those_of_training_draw_a_warning(dtype, tmp_path):
    def days(*texts):
        values = pd.Series(pd.to_datetime(list(texts)))
        if dtype == "date":
            return pd.DataFrame({"day": values.dt.date})
        return pd.DataFrame(
            {"day": values.dt.tz_localize("Asia/Tokyo") if "Tokyo" in dtype else values.astype(dtype)}
        )

    rows = days("2024-01-02", "2024-02-02", "2024-03-02").assign(y=list("aab"))
    train(rows).save(tmp_path / "m.duckdb", "m")
    tree = sqltree.load(tmp_path / "m.duckdb", "m")
    with warnings.catch_warnings(action="error"):
        tree.predict(rows)
        tree.predict(days("2024-02-20", None))
    with pytest.warns(
        SqlTreeWarning, match="1 row of 'day' before 2024-01-0.*, 2 rows of 'day' after 2024-03-0"
    ):
        assert tree.predict(days("2024-01-01", "2024-03-03", "2030-01-01")).tolist() == list("abb")


def test_nothing_lies_beyond_an_infinite_date():
    values = "VALUES (DATE '2024-01-01', 'a'), (DATE '2024-02-01', 'b'), (DATE 'infinity', 'b')"
    tree = train(sqltree.Query(f"FROM ({values}) AS t(day, y)"))
    with warnings.catch_warnings(action="error"):
        assert tree.predict(sqltree.Query("SELECT DATE '2090-01-01' AS day")).tolist() == ["b"]


def test_refit_renews_the_dates_of_training():
    rows = weekends("2024-01-01", 7)
    later = pd.concat([rows, weekends("2024-06-01", 1)])
    with pytest.warns(SqlTreeWarning, match="1 row of 'day' after 2024-01-07"):
        tree = train(rows).refit(later)
    assert tree.evaluate(later).accuracy == 1  # Any warning is an error here.
