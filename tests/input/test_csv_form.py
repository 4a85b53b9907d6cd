"""The form of a CSV file: delimiters, headers, line ends, encodings and faulty rows."""

import gzip
import os
import threading

import pytest

from sqltree import Csv, SqlTreeError
from sqltree.data import read_training, read_validation
from sqltree.engines.connect import connect
from sqltree.model import Column
from tests.input.helpers import contents, scored, trained

CLEAN = "city,size,y\nOslo,1.5,a\nZürich,2,b\n#3,4,a\n"
EXPECTED = {"city": ["Oslo", "Zürich", "#3"], "size": [1.5, 2, 4], "y": ["a", "b", "a"]}

SAME = {
    "clean": CLEAN,
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "mixed line ends, the other way": CLEAN.replace("b\n", "b\r\n"),
    "title with another line end": "Sales,,\r\n" + CLEAN.replace("a\n", "a\r\n", 1),
    "two files joined": CLEAN.replace("b\n", "b\ncity,size,y\n"),
    "no last line end": CLEAN.rstrip(),
    "bom": "\ufeff" + CLEAN,
    "bom and quotes": '\ufeff"city"' + CLEAN[4:],
    "blank lines": "\n\n" + CLEAN.replace("a\n", "a\n\n"),
    "line of spaces": CLEAN.replace("b\n", "b\n   \n"),
    "rows of separators": CLEAN + ",,\n , ,\n,\n",
    "spaces": CLEAN.replace(",", " "),
    "runs of spaces": "city    size  y\nOslo     1.5  a \nZürich     2  b\n#3\t  4  a\n",
    "runs of spaces, decimal comma": "  city size y\n  Oslo  1,5 a\nZürich    2 b\n    #3    4 a\n",
    "spaces after commas": CLEAN.replace(",", ", "),
    "spaces around values": CLEAN.replace(",", "  ,  "),
    "aligned quotes": CLEAN.replace(",a", ',   "a"'),
    "all quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal comma": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "sep line": "sep=;\r\n" + CLEAN.replace(",", ";").replace("\n", "\r\n"),
    "title": "Sales report\n" + CLEAN,
    "padded title": "Sales report,,\n,,\n" + CLEAN,
    "title that is the target's name": "y,,\n" + CLEAN,
    "title over semicolons": "Sales, by city, in 2024\n\n" + CLEAN.replace(",", ";"),
    "title of two lines": '"Sales\nreport",,\n' + CLEAN,
    "export details": "Exported:,2024-01-01\nBy:,me\n\n" + CLEAN,
    "group names": "Place,,Outcome\n" + CLEAN,
    "empty last column": CLEAN.replace("\n", ",\n"),
    "comma after each row of data": CLEAN.replace("a\n", "a,\n").replace("b\n", "b,\n"),
    "accents apart": CLEAN.replace("ü", "u\u0308"),
}


@pytest.mark.parametrize("form", SAME)
def test_a_file_as_people_save_it_reads_as_the_clean_one(write, form):
    path = write(SAME[form])
    assert trained(path).columns == EXPECTED
    with connect() as engine:
        training = read_training(engine, write(CLEAN, "clean.csv"), "y")
        assert contents(engine, read_validation(engine, path, training)).columns == EXPECTED
    assert scored(path, *training.features, training.target) == EXPECTED


def test_names_match_in_any_letter_case(write):
    path = write("CITY,Size ,Y\nOslo,1,a\n")
    assert trained(path, features=["size"]).dataset.target.name == "Y"
    assert scored(path, Column("size", "numeric", "BIGINT")) == {"size": [1]}


def test_a_header_of_years_is_a_header(write):
    assert trained(write("name,2022,2023\na,1,2\nb,3,4\n"), "name").types == {
        "2022": "BIGINT",
        "2023": "BIGINT",
    }


def test_a_row_that_holds_the_targets_name_is_not_taken_for_the_header(write):
    with pytest.raises(SqlTreeError, match=r"no column 'y'.*'vote'"):
        trained(write("vote,party\ny,red\nn,blue\ny,red\n"))


def test_quoted_cells_keep_delimiters_quotes_and_line_breaks(write):
    text = 'x,y\n"Bath, UK",a\n"5"" disk",b\n"two\nlines",a\n7" disk,b\na\\b,a\n'
    expected = ["Bath, UK", '5" disk', "two\nlines", '7" disk', "a\\b"]
    assert trained(write(text)).columns["x"] == expected
    assert trained(write(text + "  \n")).columns["x"] == expected


@pytest.mark.parametrize(
    ("last", "fault"),
    [("5,a,extra", "3 fields"), ("5", "1 field"), ("Source: the survey", "footer"), ('"5,a', "quote")],
)
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_faulty_row_is_refused_by_its_line(write, last, fault, end):
    rows = "1,b\n" * 1000
    path = write(f'Title\n\nx,y\n"one\ntwo",a\n{rows}{last}\n'.replace("\n", end))
    with pytest.raises(SqlTreeError, match=rf"line 1,006 of data\.csv.*{fault}"):
        trained(path)
    with pytest.raises(SqlTreeError, match="line 1,006"):
        scored(path, Column("y", "categorical", "VARCHAR"))


def test_a_line_has_a_limit(write):
    with pytest.raises(SqlTreeError, match=r"line 2 .*longer than 2,000,000"):
        trained(write(f"x,y\n{'a' * 2_000_001},b\n"))


def test_an_extra_field_is_not_lost_where_line_ends_are_mixed(write):
    with pytest.raises(SqlTreeError, match="line 3"):
        trained(write("x,y\r\n1,a\n2,b,c\r\n"))


@pytest.mark.parametrize("last", ["Total,6,", "TOTAL,6,7.5"])
def test_a_row_of_totals_is_refused(write, last):
    with pytest.raises(SqlTreeError, match=r"line 5 .* totals"):
        trained(write(f"name,x,y\na,1,2.5\nb,2,2\na,3,3\n{last}\n"))


def test_total_can_be_a_category(write):
    assert trained(write("loss,x,y\npart,1,a\npart,2,b\ntotal,7,a\n")).dataset.n_rows == 3


@pytest.mark.parametrize("header", ["x,x,y", "x,X,y", "x, x,y"])
def test_two_columns_of_one_name_are_refused(write, header):
    with pytest.raises(SqlTreeError, match="two columns named 'x'"):
        trained(write(f"{header}\n1,2,a\n"))


def test_row_numbers_with_no_header_are_left_out(write):
    dataset = trained(write(",x,y\n0,5,a\n1,6,b\n")).dataset
    assert [column.name for column in dataset.features] == ["x"]
    assert "no name" in dataset.report.left_out["column0"]


@pytest.mark.parametrize(("encoding", "word"), [("cp1252", "Zürich €"), ("gbk", "好瓜"), ("utf-16", "好瓜")])
@pytest.mark.parametrize("n_before", [0, 20_000])
def test_another_encoding_must_be_named(write, encoding, word, n_before):
    path = write("x,y\n" + "plain,a\n" * n_before + f"{word},b\n", encoding=encoding)
    with pytest.raises(SqlTreeError, match="encoding="):
        trained(path)
    assert trained(Csv(path, encoding=encoding)).columns["x"][-1] == word


def test_skip_header_and_delimiter(write):
    path = write("a:b\nc:d\n1:a\n2:b\n", "data.txt")
    assert trained(Csv(path, delimiter=":", skip=2, header=False), "column1").columns["column0"] == [1, 2]
    assert trained(Csv(path, delimiter=":", skip=1), "d").columns["c"] == [1, 2]
    assert trained(Csv(write("\ufeff1,a\n2,b\n"), header=False), "column1").columns["column0"] == [1, 2]


@pytest.mark.parametrize(
    "option",
    [
        {"delimiter": ";;"},
        {"decimal": "comma"},
        {"encoding": "utf-9"},
        {"encoding": "hex"},
        {"skip": -1},
        {"header": 0},
        {"null_values": [-999]},
        {"date_format": "dd/mm/yyyy"},
    ],
)
def test_a_wrong_option_is_refused_by_name(option):
    with pytest.raises(SqlTreeError, match=f"^{next(iter(option))} must be"):
        Csv("data.csv", **option)


@pytest.mark.parametrize(
    ("text", "fault"),
    [("", "is empty"), ("\n \n", "is empty"), ("x,y\n", "no rows"), ("x,y\n,\n", "no rows")],
)
def test_a_file_with_nothing_in_it(write, text, fault):
    with pytest.raises(SqlTreeError, match=fault):
        trained(write(text))


def test_a_header_alone_scores_no_rows(write):
    assert scored(write("x,y\n"), Column("x", "numeric", "DOUBLE")) == {"x": []}


def test_gzip_whole_and_truncated(write):
    assert trained(write(gzip.compress(CLEAN.encode()), "DATA.CSV.GZ")).columns == EXPECTED
    packed = gzip.compress(("x,y\n" + "".join(f"{i},a\n" for i in range(100_000))).encode())
    for length in (len(packed) // 2, len(packed) - 6):
        with pytest.raises(SqlTreeError, match="truncated"):
            trained(write(packed[:length], "cut.csv.gz"))


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_read_once(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    threading.Thread(target=pipe.write_bytes, args=[CLEAN.encode()], daemon=True).start()
    assert trained(pipe).columns == EXPECTED


def test_a_quote_after_spaces_is_a_quote_however_late_it_comes(write):
    path = write("x,y\n" + "1,a\n" * 500 + '2,   "b"\n3,"  ""c"""\n')
    assert trained(path).columns["y"][-2:] == ["b", '"c"']


def test_the_header_of_two_columns_is_not_data_where_files_were_joined(write):
    assert trained(write("x,y\nred,a\nx,y\nblue,b\n")).columns == {"x": ["red", "blue"], "y": ["a", "b"]}


@pytest.mark.parametrize(
    "text",
    [
        '"x","y"\n"1",5,"a"\n"2",6,"b"\n',
        '"x" "y"\n"Mazda RX4" 5 "a"\n"Fiat 128" 6 "b"\n',
        '"x";"y"\r\n"7";5;"a"\r\n"3";6;"b"\r\n',
        "x\ty\nMazda\t5\ta\nFiat\t6\tb\n",
        "x y\n1 5 a\n2 6 b\n",
        "   x  y\n0  5  a\n1  6  b\n",
    ],
)
def test_row_names_that_the_header_has_no_field_for_are_left_out(write, text):
    read = trained(write(text))
    assert read.columns == {"x": [5, 6], "y": ["a", "b"]}
    assert list(read.dataset.report.left_out) == ["column0"]
    assert scored(write(text), *read.dataset.features) == {"x": [5, 6]}


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("x,y\n1,5,a\n2,5,b\n", "Put quotes"),
        ("id  day  y\n1   2024-01-02 10:00  a\n2   2024-01-03 10:00  b\n", "Spaces separate"),
        ("city      x  y\nOslo      1  a\nNew York  2  b\n", "line 3 .*Spaces separate"),
        ("city  x   y\nOslo  1   a\nRome      b\n", "line 3 .*Spaces separate"),
    ],
)
def test_a_delimiter_inside_a_value_shifts_no_column(write, text, fault):
    with pytest.raises(SqlTreeError, match=fault):
        trained(write(text))


def test_a_space_as_the_delimiter(write):
    assert trained(write("x z y\n1  a\n2 3 b\n")).columns["z"] == [None, 3]
    path = write(" 1.5   a\n10.5   b\n")
    for data in (Csv(path, header=False), Csv(path, header=False, delimiter=" ")):
        assert trained(data, "column1").columns == {"column0": [1.5, 10.5], "y": ["a", "b"]}
    assert scored(write("full name\nAnn Lee\n"), Column("full name", "categorical", "VARCHAR")) == {
        "full name": ["Ann Lee"]
    }


@pytest.mark.parametrize("text", ["5.1,3.5,a\n4.9,3.0,b\n", "1,1,a\n2,3,b\n", "low,big,a\nlow,small,b\n"])
@pytest.mark.parametrize("target", ["y", "column2"])
def test_a_file_with_no_header_is_told_of_the_option(write, text, target):
    with pytest.raises(SqlTreeError, match=f"no column '{target}'.*header=False"):
        trained(write(text), target)


def test_a_class_that_is_taken_for_the_targets_name_is_refused_unless_the_header_is_placed(write):
    path = write("5.1,3.5,a\n4.9,3.0,b\n4.7,3.2,a\n")
    with pytest.raises(SqlTreeError, match="header=False"):
        trained(path, "a")
    assert trained(Csv(path, skip=0), "a").columns["y"] == ["b", "a"]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_without_its_mark_must_be_named_too(write, encoding):
    path = write("x,y\n1,a\n", encoding=encoding)
    with pytest.raises(SqlTreeError, match="encoding="):
        trained(path)
    assert trained(Csv(path, encoding=encoding)).columns["x"] == [1]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("x,z\n1,1\n,\n2,1\n", [1, None, 2]),
        ('x,z\n,\n"",""\n\n2,1\n , \n3,1\n,\n,\n\n', [None, None, 2, None, 3]),
        ("x,z\n1,1\nNA,NA\n", [1, None]),
        ("x,z\n,1\n2,\n", [None, 2]),
        ('x\n1\n\n""\n2\n\n', [1, None, None, 2]),
    ],
)
def test_an_empty_row_is_scored_unless_it_is_padding(write, text, values):
    column = Column("x", "numeric", "BIGINT")
    assert scored(write(text), column) == {"x": values}
    assert scored([write(text), write(gzip.compress(text.encode()), "b.csv.gz")], column) == {"x": values * 2}


def test_training_does_not_count_empty_rows(write):
    read = trained(write(CLEAN.replace("b\n", "b\n,,\n , ,\n")))
    assert (read.columns, read.dataset.report.rows_read) == (EXPECTED, 3)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize(
    ("text", "values"),
    [
        ('"x","y"\n"NA","a"\n"ZA","b"\nNA,"a"\n', ["NA", "ZA", None]),
        ('"x","n","y"\n"NA",1,"a"\n"ZA",2,"b"\n', ["NA", "ZA"]),
        ('"x","y"\n"NA","a"\n"ZA","b"\n,"a"\n', ["NA", "ZA", None]),
        ('"x","n","y"\n"N/A",NA,"a"\n"ZA",2,"b"\n"",3,"b"\n', ["N/A", "ZA", None]),
        ('x,y\n"NULL",a\nZA,b\nNULL,a\n', ["NULL", "ZA", None]),
        ('"x", "y"\n"NA", "a"\n"ZA", "b"\n NA, "a"\n', ["NA", "ZA", None]),
        ('"x","n","y"\n"NA","1","a"\n"ZA","2","b"\n', [None, "ZA"]),
        ('"x","n","y"\n"NA","NA","a"\n"ZA",2,"b"\n', [None, "ZA"]),
        ('"x","n","y"\nNA,1,"a"\n"ZA",2,"b"\n', [None, "ZA"]),
    ],
)
def test_a_word_in_quotes_is_text_where_missing_values_have_none(write, text, values, encoding):
    assert trained(Csv(write(text), encoding=encoding)).columns["x"] == values


def test_a_bare_word_stays_missing_beside_a_column_that_quotes_it(write):
    path = write('"x","n","k","y"\n"NA",NA,NA,"a"\nNA,2,"u","b"\n,,,\n')
    assert trained(path).columns == {"x": ["NA", None], "n": [None, 2], "k": [None, "u"], "y": ["a", "b"]}
    assert trained(Csv(path, null_values=["NA"])).types == {"n": "BIGINT", "k": "VARCHAR"}


def test_too_many_features_are_refused_from_the_header(write):
    path = write("".join(f"x{at}," for at in range(5001)) + "y\n" + "1," * 5001 + "a\n")
    statements = []
    with connect(trace=statements.append) as engine, pytest.raises(SqlTreeError, match="5,001 features"):
        read_training(engine, path, "y")
    assert statements == []
