"""Dates, times and durations as people type them."""

from datetime import date, timedelta

import pandas as pd
import pytest

import sqltree
from sqltree import Csv, Query, SqlTreeError
from sqltree.model import Column
from tests.input.helpers import column_csv, scored, trained

INSTANT = "TIMESTAMP WITH TIME ZONE"
DAY = Column("x", "date", "DATE")

MONTHS = [
    "2027-02",
    "2027/02",
    "02/2027",
    "2/2027",
    "Feb-27",
    "Feb 2027",
    "FEB2027",
    "February 2027",
    "2027M02",
    "2027年2月",
]
DAYS = [
    "16Feb2027",
    "16FEB27",
    "16/Feb/2027",
    "16. Feb. 2027",
    "16th February 2027",
    "Feb 16th, 2027",
    "Feb-16-2027",
    "2027-Feb-16",
    "Tuesday, February 16, 2027",
    "Tue 16/02/2027",
    "2027年2月16日",
]
EVENINGS = [
    "2027-02-16 18.00.00",
    "2027-02-16-18.00.00.000000",
    "16FEB2027:18:00:00",
    "20270216T180000",
    "2/16/2027, 6:00:00 PM",
    "2/16/2027 6:00pm",
    "Feb 16, 2027 at 6:00\u202fPM",
    "2027-02-16 18:00:00,000",
    "2027.02.16  18:00",
]
INSTANTS = [
    "2027-02-16 10:00:00 +0100",
    "2027-02-16 10:00 +01:00",
    "16/Feb/2027:04:00:00 -0500",
    "Tue, 16 Feb 2027 09:00:00 GMT",
    "20270216T090000Z",
]


def quoted_csv(cells):
    return column_csv([f'"{cell}"' for cell in cells])


@pytest.mark.parametrize(
    ("cells", "sql_type", "value"),
    [
        (MONTHS, "DATE", "2027-02-01"),
        (DAYS, "DATE", "2027-02-16"),
        (["3 Sept 2027", "3 Sep 2027", "3 September 2027", "2027-09-03"], "DATE", "2027-09-03"),
        (EVENINGS, "TIMESTAMP", "2027-02-16 18:00:00"),
        (INSTANTS, INSTANT, "2027-02-16 09:00:00"),
        (["3:00 PM", "3:00pm", "03:00:00 PM", "3 p.m.", "15:00"], "TIME", "15:00:00"),
        (["25:00:00", "1500:00", "1 days 01:00:00", "1 day, 1:00:00", "2 days -23:00:00"], "DOUBLE", 90_000),
    ],
    ids=lambda each: each[0] if isinstance(each, list) else "",
)
def test_each_spelling_is_read_alone_and_among_the_others(write, con, cells, sql_type, value):
    con.execute("SET TimeZone = 'Asia/Tokyo'")
    read = trained(write(quoted_csv(cells)), con=con)
    assert (read.types["x"], read.columns["x"]) == (sql_type, [value] * len(cells))
    alone = pd.DataFrame({f"x{at}": [cell] for at, cell in enumerate(cells) if cell != "15:00"}).assign(y="a")
    alone.to_csv("alone.csv", index=False)
    read = trained("alone.csv", con=con)
    assert list(read.columns.values())[:-1] == [[value]] * (alone.shape[1] - 1)


@pytest.mark.parametrize(
    "cells",
    [["2010-11", "2011-12"], ["2011-12", "2012-13"], ["27-Feb", "3-Mar"], ["May", "June"], ["1:100", "1:50"]],
)
def test_what_only_resembles_dates_stays_text(write, cells):
    assert trained(write(column_csv(cells))).columns["x"] == cells


def test_a_month_that_could_be_a_season_is_a_month_among_months(write):
    read = trained(write(column_csv(["2011-11", "2011-12"])))
    assert read.columns["x"] == ["2011-11-01", "2011-12-01"]
    assert scored(write("x\n2011-12\n"), *read.dataset.features) == {"x": ["2011-12-01"]}


@pytest.mark.parametrize(
    ("cells", "form", "first"),
    [
        (["Feb-03", "Feb-27"], "%b-%d", "1900-02-03"),
        (["01/02/2027 6:00pm"], "%d/%m/%Y %I:%M%p", "2027-02-01 18:00:00"),
    ],
)
def test_two_readings_are_refused_until_date_format_is_given(write, cells, form, first):
    path = write(column_csv(cells))
    with pytest.raises(SqlTreeError, match=f"date_format=.*'{form}'"):
        trained(path)
    assert trained(Csv(path, date_format=form)).columns["x"][0] == first


@pytest.mark.parametrize(
    "cell",
    [
        "2024-03-01T23:30:00-05:00",
        "2024-03-01 00:30:00+0900",
        "2024-03-01 23:30:00 -0500",
        "1 Mar 2024 11:30 PM -05:00",
    ],
)
def test_a_day_is_the_one_that_is_written(write, con, cell):
    con.execute("SET TimeZone = 'Asia/Tokyo'")
    for data in (write(column_csv([cell])), pd.DataFrame({"x": [cell]})):
        assert scored(data, DAY, con=con) == {"x": ["2024-03-01"]}


def test_the_day_of_a_typed_instant_is_that_in_utc(con):
    assert scored(Query("SELECT TIMESTAMPTZ '2024-03-01 23:30:00-05' AS x"), DAY, con=con) == {
        "x": ["2024-03-02"]
    }


NOW = date.today().year


def short_years(years):
    return [f"25/03/{year % 100:02}" for year in years]


@pytest.mark.parametrize(
    "years",
    [
        range(NOW - 1, NOW + 29),
        range(NOW - 87, NOW - 38),
        range(NOW - 108, NOW - 38),
        range(NOW - 30, NOW + 3),
    ],
    ids=["maturities", "births", "earlier births", "around the year 2000"],
)
def test_two_digit_years_take_the_centuries_that_keep_them_together(write, years):
    read = trained(Csv(write(column_csv(short_years(years))), date_format="%d/%m/%y"))
    assert read.columns["x"] == [f"{year}-03-25" for year in years]
    beyond = [years[0] - 2, years[-1] + 2]
    new = write(column_csv(short_years(beyond)), "new.csv")
    assert scored(new, *read.dataset.features) == {"x": [f"{year}-03-25" for year in beyond]}


@pytest.mark.parametrize("years", [range(NOW - 99, NOW + 1), range(NOW + 4, NOW + 34)])
def test_centuries_in_doubt_need_latest_year_or_the_name_of_a_birth(write, years):
    text = column_csv(short_years(years))
    with pytest.raises(SqlTreeError, match=r"'x'.*century.*latest_year"):
        trained(write(text))
    assert trained(Csv(write(text), latest_year=years[-1])).columns["x"] == [
        f"{year}-03-25" for year in years
    ]
    assert max(trained(write(text.replace("x", "DOB", 1))).columns["DOB"]) < str(NOW + 1)
    with pytest.raises(SqlTreeError, match="latest_year must be"):
        Csv("data.csv", latest_year=60)


def test_births_of_over_a_century_ago_stay_with_the_others(write):
    years = range(NOW - 108, NOW - 38)
    text = column_csv(short_years(years)).replace("x", "birth", 1)
    assert trained(write(text)).columns["birth"] == [f"{year}-03-25" for year in years]
    in_doubt = column_csv(short_years([NOW - 76, NOW - 70, NOW - 6])).replace("x", "birth", 1)
    with pytest.raises(SqlTreeError, match="latest_year"):
        trained(write(in_doubt))


def test_years_that_are_near_need_no_word(write):
    soon = date.today().year + 5
    assert trained(write(column_csv([f"25Mar{soon % 100}", "19Nov99"]))).columns["x"] == [
        f"{soon}-03-25",
        "1999-11-19",
    ]


def test_durations_are_seconds_from_every_source(write):
    frame = pd.DataFrame({"x": pd.to_timedelta([2085, 6130.5, -90, 172_800, None], "s"), "y": "a"})
    frame.to_csv("pandas.csv", index=False)
    frame.to_parquet("data.parquet")
    text = write(column_csv(["34:45", "102:10.5", "-1:30", "48:00:00", ""]))
    sources = (frame, frame.astype({"x": object}), "pandas.csv", text)
    for data in sources:
        read = trained(data)
        assert read.columns["x"] == [2085, 6130.5, -90, 172_800, None]
        assert "x: duration, 1 missing" in str(read.dataset.report)
    for data in sources:
        assert scored(data, *read.dataset.features) == {"x": read.columns["x"]}
    with pytest.raises(SqlTreeError, match=r"'x' .* where durations are needed"):
        scored(pd.DataFrame({"x": [5]}), *read.dataset.features)
    with pytest.raises(SqlTreeError, match=r"'x' .*INTERVAL values, where numbers are needed"):
        scored(frame, Column("x", "numeric", "DOUBLE"))


@pytest.mark.filterwarnings("ignore:.*likely a leak")
def test_a_rule_shows_a_duration_as_one():
    frame = pd.DataFrame({"wait": [timedelta(minutes=30), timedelta(hours=50)], "y": ["a", "b"]})
    tree = sqltree.train(frame, "y", prune="none")
    assert tree.nodes["condition"].tolist()[1:] == ["wait <= 25:15:00", "wait > 25:15:00"]
