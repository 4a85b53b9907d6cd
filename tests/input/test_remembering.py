"""New data is read as training's was, wherever it could be read otherwise."""

import random
import warnings
from datetime import date, timedelta

import pandas as pd
import pytest

import sqltree
from sqltree import Csv, SqlTreeError, SqlTreeWarning
from tests.input.helpers import column_csv, scored, trained

COMMAS = "x;y\n950,5;a\n1.200,5;a\n2.050,25;b\n"
DAY_FIRST = "x,y\n25/01/2024,a\n30/07/2024,b\n"


def grown(data, **options):
    return sqltree.train(data, "y", prune="none", **options)


def reloaded(tree):
    tree.save("models.duckdb", "m", replace=True)
    return sqltree.load("models.duckdb", "m")


@pytest.fixture(autouse=True)
def small_tables_look_like_leaks(only_expected_warnings):
    warnings.filterwarnings("ignore", ".*(likely a leak|beyond|Unseen).*", SqlTreeWarning)


@pytest.mark.parametrize(
    ("training", "options", "new", "expected"),
    [
        (COMMAS, {}, "x\n2.100\n", 2100),
        (COMMAS, {}, "x;k\n2,100;u\n", 2.1),
        ('x,y\n1.5,a\n"2,050.25",b\n', {}, 'x\n"2,100"\n', 2100),
        ("x;y\n1.5;a\n3;b\n", {}, "x;k\n2.100;u\n", 2.1),
        ("x;z;y\n1;1,5;a\n3;2;b\n", {}, "x\n2.100\n", 2100),
        ("x;y\n1.100;a\n3;b\n", {"decimal": ","}, "x\n2.100\n", 2100),
        ("x;v;y\n1,5;1.5;a\n3;new;b\n3;old;b\n", {}, "x;v\n2.100;1.5\n", 2100),
        (DAY_FIRST, {}, "x\n03/08/2024\n", "2024-08-03"),
        (DAY_FIRST, {}, "x\n3.8.24 10:00\n", "2024-08-03"),
        ("x,y\n01/25/2024,a\n07/30/2024,b\n", {}, "x\n03/08/2024\n", "2024-03-08"),
        ("x,y\n01/02/24,a\n", {"date_format": "%y/%m/%d"}, "x\n03/08/24\n", "2003-08-24"),
        ("x,y\n20240131,a\n", {"date_format": "%Y%m%d"}, "x\n20240803\n", "2024-08-03"),
        ("x,y\n25/03/55,a\n", {"latest_year": 2099}, "x\n03/08/70\n", "2070-08-03"),
        ("x,y\n1,a\n", {"null_values": ["-999"]}, "x\n-999\n", None),
        ("x,y\n1,a\n", {"null_values": ["-999"]}, "x\n-999.000\n", None),
        ("x,y\n1,a\n", {"null_values": ["-999"]}, "x\nNA\n", None),
        ("x,y\n1,a\n", {"null_values": "tbc"}, "x\ntbc\n", None),
        ("x,y\nEU,a\n", {"null_values": ["-"]}, "x\n-\n", None),
        ("x,y\nEU,a\n", {"null_values": ["-"]}, "x\nNA\n", "NA"),
    ],
)
def test_training_settles_what_one_row_leaves_open(write, training, options, new, expected):
    column = reloaded(grown(Csv(write(training), **options)))._model.features[0]
    assert scored(write(new, "new.csv"), column) == {"x": [expected]}


@pytest.mark.parametrize(
    ("training", "new", "options", "expected"),
    [
        (COMMAS, "x\n2.100\n1.5\n", {}, [2.1, 1.5]),
        (COMMAS, "x,z\n2.100,1.5\n", {}, [2.1]),
        (COMMAS, "x\n2.100\n", {"decimal": "."}, [2.1]),
        (DAY_FIRST, "x\n03/08/2024\n03/25/2024\n", {}, ["2024-03-08", "2024-03-25"]),
        (DAY_FIRST, "x\n2024-03-08\n", {}, ["2024-03-08"]),
        (DAY_FIRST, "x\n03/08/2024\n", {"date_format": "%m/%d/%Y"}, ["2024-03-08"]),
        ("x,y\n-999,a\n1,b\n", "x\n-999\n1\n", {"null_values": ["1"]}, [-999, None]),
    ],
)
def test_evidence_and_options_win_over_training(write, training, new, options, expected):
    [column] = trained(Csv(write(training), null_values=["-999"])).dataset.features
    assert scored(Csv(write(new, "new.csv"), **options), column) == {"x": expected}


def test_dates_that_showed_no_order_settle_nothing(write):
    [column] = trained(write("x,y\n01/01/2024,a\n02/02/2024,b\n")).dataset.features
    with pytest.raises(SqlTreeError, match="date_format="):
        scored(write("x\n03/08/2024\n"), column)


def test_a_file_with_another_delimiter_does_not_inherit_the_decimal_mark(write):
    [column] = trained(write("x,y\n1.5,a\n")).dataset.features
    with pytest.raises(SqlTreeError, match=r"'1\.200'.*decimal="):
        scored(write("x;k\n1.200;u\n"), column)


def test_the_target_and_validation_data_are_read_alike(write):
    tree = grown(write("x;y\n1;950,5\n2;2.100,0\n"), task="regression")
    new = write("x;y\n2;2.100\n", "new.csv")
    assert reloaded(tree).evaluate(new).rmse == 0
    assert sqltree.train("data.csv", "y", task="regression", prune="post", validation=new).n_leaves == 2


@pytest.mark.parametrize(
    ("word", "cell"), [("-999", "-999.0"), ("-999.0", "-999"), ("-999", "-9.99e2"), ("0.5", "0.50")]
)
def test_a_number_for_missing_is_missing_however_it_is_printed(write, word, cell):
    assert trained(Csv(write(column_csv([cell, "1"])), null_values=[word])).columns["x"] == [None, 1]


def test_a_number_for_missing_among_words_and_beside_thousands(write):
    assert trained(Csv(write(column_csv(["-9.0", "u", "v"])), null_values="-9")).columns["x"] == [
        None,
        "u",
        "v",
    ]
    path = write(column_csv(["99.000", "99,0", "1,5"], ";"))
    assert trained(Csv(path, null_values=["99"])).columns["x"] == [99_000, None, 1.5]


def test_words_for_missing_hold_in_data_with_types(write):
    path = write("x,k,d,y\n1,u,2024-01-01,a\n-999,none,9999-12-31,b\n")
    columns = trained(Csv(path, null_values=["-999", "none", "9999-12-31"])).dataset.features
    frame = pd.read_csv(path).assign(d=[date(2024, 1, 1), date(9999, 12, 31)])
    assert scored(frame, *columns) == {"x": [1, None], "k": ["u", None], "d": ["2024-01-01", None]}


@pytest.mark.parametrize(
    ("new", "expected"),
    [('"x"\n"NA"\n', ["a"]), ('"x"\nNA\n', ["c"]), ('"x"\nNA\n"NA"\n"ZA"\n', ["c", "a", "b"])],
)
def test_quotes_tell_a_category_from_missing_in_scoring_too(write, new, expected):
    from_r = grown(write('"x","y"\n"NA","a"\n"ZA","b"\nNA,"c"\n'))
    from_frame = grown(pd.DataFrame({"x": ["NA", "ZA", None], "y": ["a", "b", "c"]}))
    for tree in (reloaded(from_r), from_frame):
        assert tree.predict(write(new, "new.csv")).tolist() == expected


def test_a_notation_that_was_edited_into_nonsense_is_refused(write, con):
    grown(write(COMMAS)).save(con, "m")
    con.execute("""UPDATE sqltree_features SET notation = '{"decimal": "]"}'""")
    with pytest.raises(SqlTreeError, match="'x' has the unreadable notation"):
        sqltree.load(con, "m")


def random_file(rng):
    """A header, rows and options, in a manner that few rows leave in doubt."""
    delimiter, point = rng.choice([(",", "."), (";", ","), (";", "."), ("\t", ",")])
    absent = rng.choice(["", "NA", "-999", "none"])
    day = rng.choice(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m-%d-%y %H:%M", "%d%b%Y", "%Y%m%d"])
    options = {"null_values": [absent]} if absent in ("-999", "none") else {}
    options |= {"date_format": day} if day == "%Y%m%d" else {}
    marks = str.maketrans(".,", ".," if point == "." else ",.")
    quotes_text = rng.random() < 0.4
    regions = ["EU", "ZA", *["NA"] * (quotes_text or bool(options.get("null_values")))]
    makers = {
        "amount": lambda: rng.choice(
            [f"{rng.randrange(9000):,}", f"{rng.random() * 9:.3f}", "12.5"]
        ).translate(marks),
        "day": lambda: (date(1998, 1, 1) + timedelta(rng.randrange(5000))).strftime(day),
        "wait": lambda: f"{rng.randrange(40)}:{rng.randrange(60):02}",
        "code": lambda: rng.choice(["007", "7", "07", "12", "A1"]),
        "version": lambda: rng.choice(["3.1", "3.10", "3.2"]),
        "region": lambda: rng.choice(regions),
    }

    def line(cells, texts):
        quoted = (
            delimiter in cell or (quotes_text and is_text) for cell, is_text in zip(cells, texts, strict=True)
        )
        return (
            delimiter.join(f'"{cell}"' if each else cell for cell, each in zip(cells, quoted, strict=True))
            + "\n"
        )

    rows = []
    for _ in range(40):
        known = {name: make() for name, make in makers.items() if rng.random() > 0.15}
        cells = [known.get(name, absent) for name in makers] + [rng.choice("abc")]
        rows.append(line(cells, [name in known and name in ("code", "region") for name in makers] + [True]))
    return line([*makers, "y"], [True] * 7), rows, options


@pytest.mark.parametrize("seed", range(6))
def test_any_rows_of_a_file_score_as_they_do_inside_it(write, seed):
    rng = random.Random(seed)
    header, rows, options = random_file(rng)
    path = write(header + "".join(rows))
    tree = reloaded(grown(Csv(path, **options), categorical=["version"]))
    assert {column.name: column.kind for column in tree.load_report.columns}.items() >= {
        ("amount", "numeric")
    }
    whole = tree.apply(Csv(path, **options)).tolist()
    assert len(set(whole)) > 10
    for size in (40, 5, 2, 2, 1, 1, 1, 1):
        chosen = rng.sample(range(40), size)
        part = write(header + "".join(rows[at] for at in chosen), "part.csv")
        assert tree.apply(part).tolist() == [whole[at] for at in chosen]


def test_a_category_of_training_marks_no_row_of_totals(write):
    tree = grown(write("x,z,y\nTotal,,a\nTotal,1,a\npart,1,b\n"))
    assert tree.predict(write("x,z\nTotal,\n", "new.csv")).tolist() == ["a"]
