"""Relations, workbooks, lake tables, remote databases and damaged files."""

import datetime as dt
import sys
import uuid
import warnings
import zipfile
from pathlib import Path

import duckdb
import pandas as pd
import pytest
import xlsxwriter

import sqltree
from sqltree import SqlTreeError
from sqltree.engines.duckdb.engine import DuckDBEngine
from tests.cli.running import invoke, refusal, success

ROWS = pd.DataFrame({"x": [1, 2, 3, 4], "y": ["a", "a", "b", "b"]})


def train(data, **options):
    return sqltree.train(data, "y", prune="none", **options)


def parquet(path, frame=ROWS):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    frame.to_parquet(path)


# Lake tables


@pytest.fixture(params=["Delta", "Iceberg"])
def lake(request):
    parquet("all/t/data/p=1/a.parquet")
    log = "_delta_log/00000000000000000000.json" if request.param == "Delta" else "metadata/v1.metadata.json"
    Path("all/t", log).parent.mkdir()
    Path("all/t", log).write_text("{}")
    Path("link").symlink_to("all/t/data")
    return request.param


@pytest.mark.parametrize(
    "path",
    ["all", "all/t", "all/t/data", "all/t/data/p=1", "all/**/*.parquet", "all/t/data/p=1/a.parquet", "link"],
)
def test_no_way_into_a_lake_table_reads_plain_parquet(lake, path):
    with pytest.raises(SqlTreeError, match=rf"all/t is an? {lake} table.*deleted.*{lake.lower()}_scan"):
        train(path)


def test_what_only_lies_near_a_lake_table_is_read(lake):
    parquet("all/plain/a.parquet")
    Path("all/plain/metadata").mkdir()
    Path("all/plain/metadata/notes.txt").write_text("x")
    assert train("all/plain").load_report.rows_read == 4


# Damaged files


@pytest.mark.parametrize("start", [4, 40, -200], ids=["page header", "page", "footer"])
def test_the_damaged_file_of_a_folder_is_named(start):
    frame = pd.DataFrame({"x": range(300), "y": ["a", "b"] * 150})
    for name in "abc":
        parquet(f"parts/{name}.parquet", frame)
    tree = train(ROWS)
    content = bytearray(Path("parts/b.parquet").read_bytes())
    content[start : start + 150] = b"\xff" * 150
    Path("parts/b.parquet").write_bytes(content)
    for read in (
        train,
        lambda data: sqltree.train(ROWS, "y", validation=data),
        tree.predict,
        lambda data: tree.score_into(data, "out.parquet"),
    ):
        with pytest.raises(SqlTreeError, match=r"Cannot read parts/b\.parquet .*damaged"):
            read("parts")


# Relations


@pytest.mark.parametrize("through", ["no con", "its con", "a cursor", "another con"])
def test_a_relation_is_data(through):
    with duckdb.connect() as own, duckdb.connect() as other:
        own.execute("CREATE TABLE t AS SELECT i AS x, (i > 4)::HUGEINT AS y FROM range(10) AS r(i)")
        con = {"no con": None, "its con": own, "a cursor": own.cursor(), "another con": other}[through]
        relation = own.table("t").filter("x > 1").order("x DESC")
        tree = train(relation, con=con)
        assert tree.to_dict() == {"x": {"<=4.5": 0, ">4.5": 1}}
        assert [type(label) for label in tree.classes] == [int, int]
        assert tree.predict(relation, con=con).tolist() == [1] * 5 + [0] * 3
        assert len(relation.fetchall()) == 8
        assert own.sql("SHOW TABLES").fetchall() == [("t",)]


def test_a_relation_keeps_its_types_and_order_without_pyarrow(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with duckdb.connect() as con:
        relation = con.sql("SELECT i AS x, uuid() AS key FROM range(300000) AS r(i)")
        assert train(ROWS.astype({"y": object})).score_into(relation, "out.parquet") == 300_000
        written = con.sql("SELECT key, x = file_row_number FROM 'out.parquet'").fetchall()
    assert all(isinstance(key, uuid.UUID) and in_place for key, in_place in written)


def test_a_relations_own_file_is_not_overwritten():
    parquet("in.parquet")
    with duckdb.connect() as con, pytest.raises(SqlTreeError, match="also an input"):
        train(ROWS).score_into(con.read_parquet("in.parquet"), "in.parquet", replace=True)


def test_a_relation_that_cannot_be_read():
    with duckdb.connect() as con:
        with pytest.raises(SqlTreeError, match="two columns named 'y'"):
            train(con.sql("SELECT 1 AS y, 2 AS y"))
        with pytest.raises(SqlTreeError, match=r"Cannot read the relation.*boom"):
            train(con.sql("SELECT 1 AS y, error('boom') AS x"))
        relation = con.sql("SELECT 1 AS y, 2 AS x")
    with pytest.raises(SqlTreeError, match="closed"):
        train(relation)


# Workbooks


def workbook(path, **sheets):
    shown = {dt.date: "dd/mm/yy", dt.datetime: "d mmm yyyy hh:mm", dt.time: "hh:mm"}
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for r, row in enumerate(rows):
                for c, cell in enumerate(row):
                    sheet.write(r, c, cell, book.add_format({"num_format": shown.get(type(cell), "General")}))
    return path


def test_a_sheet_is_read_as_its_cells_are_typed():
    rows = [
        [None, "Loans, first quarter"],
        [],
        [None, "n", "rate", "code", "day", "seen", "at", "ok", "y"],
        [None, 1, 2.125, "007", dt.date(2024, 2, 1), dt.datetime(2024, 1, 2), dt.time(9, 5), True, 0],
        [None, 2, "NA", 12, dt.date(2024, 3, 4), dt.datetime(2024, 1, 2, 3, 4), dt.time(10), False, 1],
        [None, 3, 1.375, 'a,"b"\nc', None, None, None, None, 1],
    ]
    tree = train(workbook("a.xlsx", Notes=[["Read me"]], Data=rows), features=rows[2][1:-1])
    assert [(column.sql_type, column.n_missing) for column in tree.load_report.columns] == [
        *[("BIGINT", 0), ("DOUBLE", 1), ("VARCHAR", 0)],
        *[("DATE", 1), ("TIMESTAMP", 1), ("TIME", 1), ("BOOLEAN", 1)],
    ]
    assert tree.predict("a.xlsx").tolist() == [0, 1, 1]
    tree.score_into("a.xlsx", "out.csv")
    written = pd.read_csv("out.csv", dtype=str)
    assert written["code"].tolist() == ["007", "12", 'a,"b"\nc']
    assert (written["day"][0], written["rate"][0]) == ("2024-02-01", "2.125")


def test_choosing_the_sheet(capfd):
    head = ["x", "y"]
    workbook("a.xlsx", Old=[head, [1, "a"], [2, "b"]], **{"2024": [head, [1, "c"], [2, "d"]]}, Blank=[])
    with pytest.raises(SqlTreeError, match=r"'Old', '2024' of a.xlsx could each hold the data.*`sheet`"):
        train("a.xlsx")
    with warnings.catch_warnings(action="error"):
        for sheet in ("2024", 2024, 1):
            assert train("a.xlsx", sheet=sheet).classes == ["c", "d"]
        tree = train(sqltree.Excel("a.xlsx", sheet="old"))
        assert tree.evaluate("a.xlsx", sheet=0).accuracy == 1
    success(invoke(capfd, "train", "a.xlsx", "--target", "y", "--prune", "none", "--sheet", "2024"))
    assert success(invoke(capfd, "predict", "y", "a.xlsx", "--sheet", "Old")).split()[1:] == [
        "1,a,c,0.0",
        "2,b,d,1.0",
    ]
    for sheet, message in (
        ("Olde", "Did you mean 'Old'"),
        (3, "no sheet 3"),
        ("Blank", "empty"),
        (1.5, "must"),
    ):
        with pytest.raises(SqlTreeError, match=message):
            train("a.xlsx", sheet=sheet)


def test_merged_cells_hold_for_all_their_rows():
    with xlsxwriter.Workbook("a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("B2", ["region", "y"])
        sheet.merge_range("B3:B5", "north")
        sheet.write_column("B6", ["south", None])
        sheet.write_column("C3", "aaabb")
    assert train("a.xlsx").load_report.columns[0].n_missing == 1


def test_a_workbook_takes_the_options_of_csv():
    workbook("a.xlsx", S=[["x", "y"], [1.125, "a"], ["2,5", "b"], [-999, "b"]])
    tree = train(sqltree.Excel("a.xlsx", decimal=",", null_values=["-999"]))
    assert tree.nodes["threshold"][0] == 1.8125
    with pytest.raises(SqlTreeError, match=r"encoding.*workbook"):
        train(sqltree.Csv("a.xlsx", encoding="gbk"))


def test_refusals_name_the_workbook(monkeypatch):
    workbook("sums.xlsx", S=[["k", "x", "y"], ["p", 1, "a"], ["q", 2, "b"], ["Total", 3]])
    with pytest.raises(SqlTreeError, match=r"line 4 of sums\.xlsx holds totals"):
        train("sums.xlsx")
    ROWS.to_csv("a.csv")
    for data in ("a.csv", ROWS):
        with pytest.raises(SqlTreeError, match=r"sheet.*Excel"):
            train(data, sheet="S")
    monkeypatch.setitem(sys.modules, "python_calamine", None)
    with pytest.raises(SqlTreeError, match=r"sums\.xlsx.*sqltree\[excel\]"):
        train("sums.xlsx")


def test_a_workbook_beside_files_of_data_is_not_data():
    parquet("parts/a.parquet")
    workbook("parts/key.xlsx", S=[["column", "meaning"]])
    assert train("parts").load_report.rows_read == 4


# Databases that are no local file


@pytest.mark.parametrize(
    "db",
    ["md:", "md:sales?motherduck_token=secret", "ducklake:x", "s3://b/m.duckdb", "postgres:password=secret"],
)
def test_a_remote_database_does_not_become_a_local_file(db, capfd):
    tree = train(ROWS)
    for use in (
        lambda: tree.save(db, "m"),
        lambda: sqltree.load(db, "m"),
        lambda: tree.predict(ROWS, con=db),
    ):
        with pytest.raises(SqlTreeError, match=r"remote.*connection") as caught:
            use()
        assert "secret" not in str(caught.value)
    assert "remote" in refusal(
        invoke(capfd, "train", "--query", "SELECT 1 AS y", "--target", "y", "--db", db)
    )
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize("db", ["./md:local", "at_10:30.duckdb"])
def test_a_local_file_may_have_a_colon(db):
    train(ROWS).save(db, "m")
    assert sqltree.load(db, "m").n_leaves == 2


@pytest.mark.parametrize(("kind", "n_checkpoints"), [("duckdb", 2), ("ducklake", 0)])
def test_only_a_duckdb_file_is_checkpointed(kind, n_checkpoints, monkeypatch):
    """In a DuckLake, CHECKPOINT expires snapshots. A macro stands in for its entry in the catalog."""
    statements = []
    monkeypatch.setattr(DuckDBEngine, "announce", lambda _, sql: statements.append(sql))
    with duckdb.connect("m.duckdb") as con:
        listing = f"SELECT * REPLACE ('{kind}' AS type) FROM system.main.duckdb_databases()"
        con.execute(f"CREATE TEMP MACRO duckdb_databases() AS TABLE {listing}")
        train(ROWS).save(con, "m")
        assert sqltree.load(con, "m").n_leaves == 2
        sqltree.drop(con, "m")
    assert statements.count("CHECKPOINT") == n_checkpoints


def test_an_opendocument_sheet_is_read(tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    lines = [list(ROWS), *ROWS.to_numpy().tolist()]
    rows = "".join(f"<table:table-row>{''.join(map(cell.format, line))}</table:table-row>" for line in lines)
    with zipfile.ZipFile(path := tmp_path / "a.ods", "w") as file:
        file.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        file.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        file.writestr("content.xml", f'<table:table table:name="s">{rows}</table:table>')
    assert train(path).predict(ROWS).tolist() == list(ROWS["y"])
