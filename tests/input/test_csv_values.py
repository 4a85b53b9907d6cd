"""The types that the cells of a CSV file are given."""

from decimal import Decimal

import pytest

from sqltree import Csv, SqlTreeError, SqlTreeWarning
from sqltree.model import Column
from tests.input.helpers import column_csv, scored, trained

MANY = [str(number) for number in range(1, 41)]
INSTANT = "TIMESTAMP WITH TIME ZONE"


@pytest.mark.parametrize(
    ("cells", "sql_type", "values"),
    [
        (["1", "-2", "+3"], "BIGINT", [1, -2, 3]),
        (["1", "2.5", "1e3", ".5", "1.200", "-inf"], "DOUBLE", [1, 2.5, 1000, 0.5, 1.2, float("-inf")]),
        (["\u22124.5", "1"], "DOUBLE", [-4.5, 1]),
        (["(4.5)", '"(1,200.50)"', "2.25-", "1"], "DOUBLE", [-4.5, -1200.5, -2.25, 1]),
        (['"1,200.5"', "3", '"1,000"'], "DOUBLE", [1200.5, 3, 1000]),
        (['"1,200,000"', '"1,200"'], "BIGINT", [1_200_000, 1200]),
        (["9007199254740992", "9007199254740993"], "BIGINT", [2**53, 2**53 + 1]),
        ([str(2**63 - 1), "1"], "BIGINT", [2**63 - 1, 1]),
        ([str(2**70), str(2**70 + 1)], "DECIMAL(38,0)", [2**70, 2**70 + 1]),
        (["9007199254740993", "0.5"], "DECIMAL(38,1)", [2**53 + 1, 0.5]),
        (
            ["0.1", "0.10000000000000000001"],
            "DECIMAL(38,20)",
            [Decimal("0.1"), Decimal("0.10000000000000000001")],
        ),
        (["0.30000000000000004", "1.000000000000000056e-01"], "DOUBLE", [0.1 + 0.2, 0.1]),
        (["0.30000000000000004", "0.00012345678901234567"], "DOUBLE", [0.1 + 0.2, 0.00012345678901234567]),
        (["007", "12"], "VARCHAR", ["007", "12"]),
        (["192.168.100.200", "10.100.255.199"], "VARCHAR", ["192.168.100.200", "10.100.255.199"]),
        (["192.168.100.200", "1.300.000"], "BIGINT", [192_168_100_200, 1_300_000]),
        (["192.168.100.200", "1.300"], "BIGINT", [192_168_100_200, 1_300]),
        (["0x1F", "1_000"], "VARCHAR", ["0x1F", "1_000"]),
        (["2", "4", "more"], "VARCHAR", ["2", "4", "more"]),
        (["yes", "no"], "VARCHAR", ["yes", "no"]),
        (["t", "f"], "VARCHAR", ["t", "f"]),
        (["F", "F"], "VARCHAR", ["F", "F"]),
        (["TRUE", "FALSE"], "VARCHAR", ["TRUE", "FALSE"]),
        (["true", "false"], "BOOLEAN", ["true", "false"]),
        (["2024-01-31", "2024/2/1"], "DATE", ["2024-01-31", "2024-02-01"]),
        (["31/01/2024", "1/2/2024"], "DATE", ["2024-01-31", "2024-02-01"]),
        (["1/31/2024", "1/2/2024"], "DATE", ["2024-01-31", "2024-01-02"]),
        (["02/15/23", "01/02/99"], "DATE", ["2023-02-15", "1999-01-02"]),
        (["15/02/99", "01/02/23"], "DATE", ["1999-02-15", "2023-02-01"]),
        (["01.02.2024", "13.04.2024"], "DATE", ["2024-02-01", "2024-04-13"]),
        (["01/01/2024", "02/02/2024"], "DATE", ["2024-01-01", "2024-02-02"]),
        (["31 Jan 2024", "1 May 2024"], "DATE", ["2024-01-31", "2024-05-01"]),
        (['"March 3, 2024"', '"May 1, 2024"'], "DATE", ["2024-03-03", "2024-05-01"]),
        (["1/31/2024 1:05 PM", "2/1/2024"], "TIMESTAMP", ["2024-01-31 13:05:00", "2024-02-01 00:00:00"]),
        (["2024-01-31T10:00", "2024-02-01"], "TIMESTAMP", ["2024-01-31 10:00:00", "2024-02-01 00:00:00"]),
        (["2024-01-31 10:00:00.123456789"], "TIMESTAMP_NS", ["2024-01-31 10:00:00.123456789"]),
        (
            ["2024-01-31T10:00:00+02:00", "2024-01-31 10:00:00Z"],
            INSTANT,
            ["2024-01-31 08:00:00", "2024-01-31 10:00:00"],
        ),
        (
            ["2024-01-31T10:00+02:00", "2024-01-31 10:00"],
            INSTANT,
            ["2024-01-31 08:00:00", "2024-01-31 10:00:00"],
        ),
        (["9:05", "23:59:59"], "TIME", ["09:05:00", "23:59:59"]),
        (["45:10", "12:30"], "DOUBLE", [2710, 750]),
        (["10-14", "15-19"], "VARCHAR", ["10-14", "15-19"]),
        (["1st", "2nd", "3rd"], "VARCHAR", ["1st", "2nd", "3rd"]),
    ],
)
def test_types_hold_for_every_cell(write, con, cells, sql_type, values):
    con.execute("SET TimeZone = 'Asia/Tokyo'")
    path = write(column_csv(cells))
    read = trained(path, con=con)
    assert (read.types["x"], read.columns["x"]) == (sql_type, values)
    assert scored(path, *read.dataset.features, con=con) == {"x": values}


@pytest.mark.parametrize(("last", "sql_type", "value"), [("2.6", "DOUBLE", 2.6), ("007", "VARCHAR", "007")])
def test_the_last_of_many_rows_counts(write, last, sql_type, value):
    read = trained(write(column_csv(["1"] * 30_000 + [last])))
    assert (read.types["x"], read.columns["x"][-1]) == (sql_type, value)


def test_words_for_missing_are_counted_and_can_be_replaced(write):
    path = write(column_csv(["1", "NA", "N/A", "?", "NULL", "NaN", "#N/A", "", '""', " NA "]))
    read = trained(path)
    assert read.columns["x"] == [1] + [None] * 9
    assert read.dataset.report.columns == (Column("x", "numeric", "BIGINT", 9),)
    path = write(column_csv(["NA", "EU", "-99999", ""]))
    assert trained(Csv(path, null_values=["-99999"])).columns["x"] == ["NA", "EU", None, None]
    assert trained(Csv(path, null_values=[])).columns["x"] == ["NA", "EU", "-99999", None]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,5", "2"], [1.5, 2]),
        (["1.234,50-", "(2,5)"], [-1234.5, -2.5]),
        (["1,5", "1.200", "1,200"], [1.5, 1200, 1.2]),
        (["1.234,5", "-1.234.567"], [1234.5, -1234567]),
        (["1\u00a0234,5", "1 000"], [1234.5, 1000]),
        (["1.5", "1.200"], [1.5, 1.2]),
    ],
)
def test_a_column_shows_its_own_decimal_mark(write, cells, values):
    assert trained(write(column_csv(cells, ";"))).columns["x"] == values


def test_other_columns_show_the_decimal_mark(write):
    path = write("x;z;y\n1.200;1,5;a\n950;2;b\n")
    assert trained(path).columns["x"] == [1200, 950]
    assert scored(path, Column("x", "numeric", "BIGINT")) == {"x": [1200, 950]}
    assert trained(write('x,z,y\n"1,200",1.5,a\n')).columns["x"] == [1200]


@pytest.mark.parametrize("text", ['x,z,y\n"1,2",1.5,a\n"2,3",1,b\n', "x;y\n1,2;a\n2.3;b\n"])
def test_two_decimal_marks_are_refused_until_settled(write, text):
    with pytest.raises(SqlTreeError, match=r"'x'.*'1,2'.*decimal.*categorical"):
        trained(write(text))
    assert trained(write(text), categorical=["x"]).columns["x"][0] == "1,2"


@pytest.mark.parametrize(
    ("cell", "delimiter", "point", "comma"), [("1.200", ";", 1.2, 1200), ('"1,200"', ",", 1200, 1.2)]
)
def test_a_doubtful_number_needs_decimal(write, cell, delimiter, point, comma):
    path = write(column_csv([cell, "3"], delimiter))
    with pytest.raises(SqlTreeError, match=r"1[.,]200.*'x'.*decimal="):
        trained(path)
    with pytest.raises(SqlTreeError, match="decimal="):
        scored(path, Column("x", "numeric", "DOUBLE"))
    assert trained(Csv(path, decimal=".")).columns["x"] == [point, 3]
    assert trained(Csv(path, decimal=",")).columns["x"] == [comma, 3]


def test_a_decimal_option_that_the_file_contradicts_is_refused(write):
    with pytest.raises(SqlTreeError, match=r"'1\.5'.*decimal=','"):
        trained(Csv(write(column_csv(["1.5", "2.5"])), decimal=","))


@pytest.mark.parametrize(
    ("cell", "form", "value"),
    [
        ("15/02/23", "%d/%m/%y", "2023-02-15"),
        ("01.02.2024", "%d.%m.%Y", "2024-02-01"),
        ("01/02/2024", "%m/%d/%Y", "2024-01-02"),
        ("01/02/2024 13:30", "%d/%m/%Y", "2024-02-01 13:30:00"),
        ("01/02/2024 13:30", "%d/%m/%Y %H:%M", "2024-02-01 13:30:00"),
    ],
)
def test_a_doubtful_date_needs_date_format(write, cell, form, value):
    path = write(column_csv([cell]))
    with pytest.raises(SqlTreeError, match=f"{cell}.*date_format="):
        trained(path)
    assert trained(Csv(path, date_format=form)).columns["x"] == [value]
    assert trained(path, categorical=["x"]).columns["x"] == [cell]
    with pytest.raises(SqlTreeError, match="date_format="):
        scored(path, Column("x", "date", "DATE"))


def test_date_format_takes_only_the_columns_that_are_dates(write):
    read = trained(Csv(write("x,z,iso,y\n20240131,202411,2024-01-02,a\n"), date_format="%Y%m%d"))
    assert read.types == {"x": "DATE", "z": "BIGINT", "iso": "DATE"}


@pytest.mark.parametrize("form", ["%m/%d/%Y", "%d/%m/%Y", "%Q"])
def test_a_date_format_that_does_not_fit_is_refused(write, form):
    with pytest.raises(SqlTreeError, match="date_format"):
        trained(Csv(write(column_csv(["31/01/24"])), date_format=form))


@pytest.mark.parametrize("stray", ["unknown", "(4)", "９９"])
def test_stray_words_among_numbers_are_refused_until_settled(write, stray):
    path = write(column_csv([*MANY, *MANY, stray]))
    with pytest.raises(SqlTreeError, match=r"'x'.*null_values.*categorical") as refusal:
        trained(path)
    assert repr(stray) in str(refusal.value)
    assert trained(Csv(path, null_values=[stray])).types["x"] == "BIGINT"
    assert stray in trained(path, categorical=["x"]).dataset.categories[0]


def test_a_stray_word_in_the_target_is_refused(write):
    with pytest.raises(SqlTreeError, match=r"'x'.*'tbc'"):
        trained(write(column_csv([*MANY, "tbc"])), "x")


@pytest.mark.parametrize("stray", ["soon", "2024-02-30"])
def test_a_stray_among_dates_is_refused(write, stray):
    with pytest.raises(SqlTreeError, match=stray):
        trained(write(column_csv([*(f"2024-01-{day:02}" for day in range(1, 31)), stray])))


@pytest.mark.parametrize("other", ["Oak", "oak."])
def test_two_spellings_stay_apart_with_a_warning(write, other):
    with pytest.warns(SqlTreeWarning, match="'x' holds .* and ") as warned:
        dataset = trained(write(column_csv([other, "oak", "elm"]))).dataset
    assert set(dataset.categories[0]) == {other, "elm", "oak"}
    assert repr(other) in str(warned[0].message)


def test_a_column_that_is_not_used_is_not_judged(write):
    assert trained(write("x,d,y\n1,01/02/2024,a\n"), exclude=["d"]).types == {"x": "BIGINT"}
