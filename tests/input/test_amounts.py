"""Amounts are numbers, and a column is read or refused alike from every source."""

import warnings
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xlsxwriter

import sqltree
from sqltree import Csv, SqlTreeError, Table
from tests.input.helpers import scored, trained
from tests.reference import absent, reference_path

SOURCES = ["csv", "xlsx", "jsonl", "parquet", "pandas", "polars", "table"]
MANY = [str(number * 7) for number in range(1, 92)]


@pytest.fixture(params=SOURCES)
def source(request, con):
    """Puts a column x of text, a number and a class into one kind of source."""

    def source(cells, y=None):
        frame = pd.DataFrame({"x": cells, "z": 1.5, "y": y or ["ab"[at % 2] for at in range(len(cells))]})
        kind = request.param
        if kind == "table":
            con.execute("CREATE OR REPLACE TABLE t AS FROM frame")
            return Table("t")
        if kind in ("pandas", "polars"):
            return frame if kind == "pandas" else pl.from_pandas(frame)
        if kind == "jsonl":
            frame.to_json("t.jsonl", orient="records", lines=True)
        else:
            getattr(frame, "to_excel" if kind == "xlsx" else f"to_{kind}")(f"t.{kind}", index=False)
        return f"t.{kind}"

    return source


@pytest.mark.parametrize(
    ("cells", "unit", "values"),
    [
        (["$20,253", "$0", "-$5", "($1,200)", "$ 7", "12", None], "$", [20253, 0, -5, -1200, 7, 12, None]),
        (["8.90%", "12 %", "-0.5%", "0"], "%", [8.9, 12, -0.5, 0]),
        (["12 kg", "3.5kg", "1,200.5 KG"], "kg", [12, 3.5, 1200.5]),
        (["1998cc", "650cc"], "cc", [1998, 650]),
        (["120mph", "95 mph"], "mph", [120, 95]),
        (["2.4GHz", "3GHz"], "GHz", [2.4, 3]),
        (["1 month", "36 months"], "months", [1, 36]),
        (["30 days", "1 day"], "days", [30, 1]),
        (["USD 5.50", "USD 1,200"], "USD", [5.5, 1200]),
        (["$12/hr", "$9.50/hr"], "$ /hr", [12, 9.5]),
        (["850 sq ft", "1,200 sq ft"], "sq ft", [850, 1200]),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_an_amount_is_its_number(source, con, cells, unit, values):
    data = source(cells)
    read = trained(data, con=con)
    feature = read.dataset.features[0]
    assert (read.columns["x"], feature.notation.unit.lower()) == (values, unit.lower())
    assert scored(data, feature, con=con) == {"x": values}


def test_an_amount_as_the_target(source, con):
    dataset = trained(source(["8.90%", "12.12%"]), "x", con=con).dataset
    assert (dataset.task, dataset.target.notation.unit) == ("regression", "%")
    terms = source(["36 months", "60 months"])
    assert scored(terms, trained(terms, "x", con=con).dataset.target, con=con) == {"x": ["36", "60"]}


def test_euros_with_a_decimal_comma(write):
    assert trained(write("x;y\n1.234,50\u00a0€;a\n€ 2.000;b\n")).columns["x"] == [1234.5, 2000]
    with pytest.raises(SqlTreeError, match=r"'1\.200 €'.*1\.200 or 1200.*decimal"):
        trained(write("x,y\n1.200 €,a\n950 €,b\n"))


@pytest.mark.parametrize(
    ("cells", "fault"),
    [
        (["$5", "€7"], r"different units.*'\$5'.*'€7'"),
        ([*(f"{each} kg" for each in MANY), "3 lb"], "different units.*'3 lb'"),
        (["5%", "0.07"], "different units"),
        (["10k", "500"], "different units"),
        ([*MANY, "unknown"], "'unknown'.*null_values"),
        ([*MANY, *["unknown"] * 9], "'unknown'.*null_values"),
        ([*["unknown"] * 1200, *MANY], "'unknown'.*null_values"),
        ([*MANY[:12], "unknown"], "'unknown'.*null_values"),
        ([*(f"${each}" for each in MANY), "free"], "'free'.*null_values"),
        (["01/02/2024", "03/04/2024"], "more than one way.*date_format"),
        ([*(f"2024-01-{day:02}" for day in range(1, 31)), "2024-02-30"], "2024-02-30"),
        (["3.1", "3.10", "3.9"] * 5, "'3.1' and '3.10'.*categorical"),
        (["22.1", "22.10", "22.04"] * 5, "'22.1' and '22.10'"),
    ],
    ids=lambda each: each[-1] + str(len(each)) if isinstance(each, list) else "",
)
def test_what_has_no_one_reading_is_refused_until_it_is_settled(source, con, cells, fault):
    data = source(cells)
    with pytest.raises(SqlTreeError, match=fault):
        trained(data, con=con)
    warnings.filterwarnings("ignore", ".*likely id")
    assert trained(data, con=con, categorical=["x"], features=["x"]).columns["x"] == cells


def test_any_source_takes_the_options_that_settle_it(source, con):
    read = trained(Csv(source([*MANY, "unknown"]), null_values=["unknown"]), con=con)
    assert read.columns["x"] == [*map(int, MANY), None]
    assert scored(source(["unknown", "3"]), read.dataset.features[0], con=con) == {"x": [None, 3]}
    days = trained(Csv(source(["01/02/2024"]), date_format="%d/%m/%Y"), con=con)
    assert days.columns["x"] == ["2024-02-01"]
    assert trained(Csv(source(["3.1", "3.10"]), decimal="."), con=con).columns["x"] == [3.1, 3.1]


def test_a_frames_own_numbers_and_words_can_mean_missing():
    frame = pd.DataFrame({"x": [1.5, -999.0], "k": ["u", "none"], "y": ["a", "b"]})
    read = trained(Csv(frame, null_values=["-999", "none"]))
    assert (read.columns["x"], read.columns["k"]) == ([1.5, None], ["u", None])
    with pytest.raises(SqlTreeError, match="`delimiter` is for CSV files"):
        trained(Csv(frame, delimiter=";"))


@pytest.mark.parametrize(
    "cells",
    [
        ["1st", "2nd", "3rd"],
        ["4th", "5th"],
        ["4G", "5G"],
        ["2WD", "4WD"],
        ["27 Feb", "3 Mar"],
        ["Zone 1", "Zone 2"],
        ["1 week", "2 months", "1 year"] * 4,
        ["< 1 year", "10+ years", *(f"{years} years" for years in range(2, 10))] * 4,
        ["0", "1", "2", "3+"] * 9,
        ["1.5", "2.50", "a", "b"],
    ],
    ids=lambda cells: cells[0],
)
def test_what_only_resembles_amounts_stays_categories(source, con, cells):
    assert trained(source(cells), con=con).columns["x"] == cells


@pytest.mark.parametrize(
    ("training", "new", "fault"),
    [
        ("5", "$100", r"'\$100', which is not a bare number"),
        ("5", "tbc", "'tbc', which is not a number"),
        ("$5", "€100", r"'€100', which is not in \$"),
        ("2024-01-31", "soon", "'soon', which is not a date"),
    ],
)
def test_scoring_refuses_a_word_or_another_unit(source, con, training, new, fault):
    [feature] = trained(pd.DataFrame({"x": [training], "y": "a"})).dataset.features
    with pytest.raises(SqlTreeError, match=fault):
        scored(source([new]), feature, con=con)


def test_scoring_takes_bare_numbers_but_not_a_workbooks_hundredths():
    [rate] = trained(pd.DataFrame({"x": ["8.90%"], "y": "a"})).dataset.features
    assert (
        scored(pd.DataFrame({"x": [8.9]}), rate) == scored(pd.DataFrame({"x": ["8.9"]}), rate) == {"x": [8.9]}
    )
    pd.DataFrame({"x": [0.089]}).to_excel("new.xlsx", index=False)
    with pytest.raises(SqlTreeError, match=r"shows 5% holds 0.05"):
        scored("new.xlsx", rate)


def test_amounts_give_the_tree_of_the_cleaned_copy():
    random = np.random.default_rng(0)
    income, months = random.integers(0, 90_000, 400), random.choice([36, 60], 400)
    clean = pd.DataFrame({"income": income, "term": months, "y": np.round(months / 5 + income / 2e4, 2)})
    forms = {"income": "${:,}", "term": "{} months", "y": "{:.2f}%"}
    clean.assign(**{name: clean[name].map(form.format) for name, form in forms.items()}).to_csv(
        "t.csv", index=False
    )
    tree = sqltree.train("t.csv", "y")
    assert str(tree) == str(sqltree.train(clean, "y"))
    assert tree.evaluate("t.csv").rmse == tree.evaluate(clean).rmse
    tree.save("models.duckdb", "m")
    assert str(sqltree.load("models.duckdb", "m").load_report).splitlines()[1:] == [
        "  y: the target, numeric (in %)",
        "  income: numeric (in $), 0 missing",
        "  term: numeric (in months), 0 missing",
    ]


@pytest.mark.parametrize(
    ("name", "target", "amounts", "options"),
    [
        ("loans", "Interest.Rate", ["Interest.Rate", "Loan.Length", "Debt.To.Income.Ratio"], {}),
        (
            "car-claims",
            "CLAIM_FLAG",
            ["INCOME", "HOME_VAL", "BLUEBOOK", "OLDCLAIM"],
            {"exclude": ["CLM_AMT"]},
        ),
    ],
)
def test_public_files_train_as_their_cleaned_copies_do(name, target, amounts, options):
    if not (path := reference_path(f"../public/{name}.csv.gz")).exists():
        absent(f"{name}.csv.gz is not in a folder `public` beside the reference data")
    clean = pd.read_csv(path, na_values=["n/a"])
    for column in amounts:
        clean[column] = pd.to_numeric(clean[column].str.replace(r"[^\d.]", "", regex=True))
    if "BIRTH" in clean:
        clean["BIRTH"] = pd.to_datetime(
            clean["BIRTH"].str[:5] + "19" + clean["BIRTH"].str[5:], format="%d%b%Y"
        )
    clean.to_csv("clean.csv", index=False)
    tree, expected = (sqltree.train(each, target, max_depth=5, **options) for each in (path, "clean.csv"))
    assert tree.n_leaves > 5
    assert (tree.features, tree.held_out) == (expected.features, expected.held_out)
    assert tree.apply(path).equals(expected.apply("clean.csv"))


def test_outer_spaces_make_no_category_of_their_own(source, con):
    assert trained(source(["Rome", "Rome ", " Rome", "Oslo"]), con=con).columns["x"] == ["Rome"] * 3 + [
        "Oslo"
    ]


def test_a_blank_class_is_no_target(source, con):
    data = source(["u", "v", "u", "v"], y=["a", "b", "", "b"])
    tree = sqltree.train(data, "y", prune="none", con=con)
    assert (tree.classes, tree.load_report.rows_skipped) == (["a", "b"], 1)
    assert tree.evaluate(data, con=con).accuracy == 1


def test_a_blank_class_stays_where_it_is_listed():
    frame = pd.DataFrame({"x": [1.5, 2.5], "y": ["", "b"]})
    assert sqltree.train(frame, "y", classes=["", "b"], prune="none").predict(frame).tolist() == ["", "b"]


def test_decimal_commas_in_a_workbooks_text():
    pd.DataFrame({"x": ["1098,37", "2,5", 7], "z": 1.5, "y": "a"}).to_excel("t.xlsx", index=False)
    assert trained("t.xlsx").columns["x"] == [1098.37, 2.5, 7]


def test_json_text_is_tidied_as_csv_is(write):
    path = write('{"x": "Sa\\u0303o", "y": "a"}\n{"x": "", "y": "b"}\n{"x": "Rio ", "y": "b"}\n', "t.jsonl")
    assert trained(path).columns["x"] == ["São", None, "Rio"]


def test_an_id_is_refused_as_the_target(source, con):
    data = source(["u", "v"] * 6, y=[f"c{at}" for at in range(12)])
    with pytest.raises(SqlTreeError, match=r"target 'y' is a likely id.*task='classification'"):
        trained(data, con=con)


def test_a_row_without_a_target_decides_no_type(source, con):
    read = trained(source(["mm", "1.5", "2.5"], y=[None, "a", "b"]), con=con)
    assert (read.columns["x"], read.dataset.report.rows_skipped) == ([1.5, 2.5], 1)


def test_a_spreadsheets_errors_are_missing(write):
    path = write("x,k,y\n1,u,a\n#DIV/0!,#REF!,b\n#VALUE!,v,a\n")
    for data in (path, Csv(path, null_values=["-"])):
        assert trained(data).columns == {"x": [1, None, None], "k": ["u", None, "v"], "y": ["a", "b", "a"]}


def test_codes_that_were_made_text_are_categories():
    frame = pd.DataFrame({"x": np.arange(300) % 3, "zip": 10_000 + np.arange(300) % 30, "z": 1.5, "y": "a"})
    frame["income"] = np.arange(300) * 137
    as_text = frame.astype({"x": str, "zip": str, "income": str})
    assert trained(as_text).types == {"x": "VARCHAR", "zip": "VARCHAR", "z": "DOUBLE", "income": "BIGINT"}
    assert trained(frame.astype(str)).types["x"] == "BIGINT"


@pytest.mark.parametrize("last", [Decimal("123456789012.125"), Decimal("1e45"), Decimal("Infinity"), 2**70])
def test_a_drivers_decimals_with_a_late_wide_value(last):
    first = 1 if isinstance(last, int) else Decimal("1.5")
    values = trained(pd.DataFrame({"x": [first] * 2500 + [last], "y": "a"})).columns["x"]
    assert (values[0], float(values[-1])) == (first, float(last))


def test_types_that_duckdb_lacks_are_read_or_left_out():
    halves = pa.array(np.array([1.5, 2], np.float16))
    arrow = pa.table({"x": halves, "k": pa.array(["u", "v"], pa.string_view()), "y": ["a", "b"]})
    arrow = arrow.append_column("vector", pa.FixedSizeListArray.from_arrays(halves, 1))
    for data in (arrow, arrow.to_reader(), arrow.to_pandas(types_mapper=pd.ArrowDtype), pl.from_arrow(arrow)):
        assert trained(data).columns == {"x": [1.5, 2], "k": ["u", "v"], "y": ["a", "b"]}
    wide = pl.DataFrame({"x": pl.Series([2**100, 1], dtype=pl.Int128), "y": ["a", "b"]})
    assert trained(wide).columns["x"] == trained(wide.lazy()).columns["x"] == [2**100, 1]
    with pytest.raises(SqlTreeError, match="'x' holds BLOB values"):
        trained(pd.DataFrame({"x": [1j], "y": "a"}), features=["x"])


@pytest.mark.parametrize("target", ["y", "height"])
def test_a_header_of_two_rows_with_merged_cells(target):
    with xlsxwriter.Workbook("t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "Boxes")
        for place, name in {"A2:A3": "y", "B2:C2": "Box", "D2:E2": "Lid"}.items():
            sheet.merge_range(place, name)
        sheet.write_row("B3", ["width", "height", "width", "depth"])
        sheet.write_row("A4", ["a", 1, 2.5, 3, 4])
    assert trained("t.xlsx", target, features=["Box width", "Lid width", "depth"]).columns == {
        "Box width": [1],
        "Lid width": [3],
        "depth": [4],
        "y": ["a" if target == "y" else 2.5],
    }
