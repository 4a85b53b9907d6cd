"""Files go through the public API as training, validation and scoring data alike."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sqltree
from sqltree import Csv, SqlTreeError, SqlTreeWarning

CLEAN = (
    "code,size,day,y\n"
    "007,1.5,2023-02-15,yes\n"
    "007,1200.5,2023-02-15,no\n"
    "007,1.5,2023-03-01,no\n"
    "007,,2023-02-15,no\n"
    "#é,1.5,2023-02-15,no\n"
    "#é,1200.5,2023-02-15,no\n"
)
LABELS = ["yes", "no", "no", "no", "no", "no"]
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
DAY_FIRST = CLEAN.replace("2023-02-15", "15/02/2023").replace("2023-03-01", "01/03/2023")
SHORT_YEARS = DAY_FIRST.replace("2023", "23")


def grown(data, **options):
    return sqltree.train(data, "y", **{"algorithm": "id3", "missing": "learn"} | options)


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    path = tmp_path_factory.mktemp("clean") / "clean.csv"
    path.write_text(CLEAN, "utf-8")
    tree = grown(path)
    assert tree.predict(path).tolist() == LABELS
    assert set(tree.nodes["split_feature"].dropna()) == {"code", "size", "day"}
    return path, tree


def assert_same_in_every_role(data, clean):
    path, tree = clean
    assert grown(data).to_dict() == tree.to_dict()
    assert grown(path, prune="post", validation=data, prune_ties=True).to_dict() == tree.to_dict()
    assert tree.apply(data).tolist() == tree.apply(path).tolist()


@pytest.mark.parametrize(
    ("text", "options"),
    [
        pytest.param(CLEAN.replace(",,", ",#N/A,"), {}, id="a word for missing"),
        pytest.param(CLEAN.replace(",,", ",-999,"), {"null_values": ["-999"]}, id="null_values"),
        pytest.param(CLEAN.replace("1200.5", '"1,200.5"'), {}, id="thousands"),
        pytest.param("sep=;\n" + SEMICOLONS.replace("1200", "1.200"), {}, id="decimal comma"),
        pytest.param("\ufeffSales,,,\r\n,,,\n" + CLEAN.replace(",", ", ") + "\n", {}, id="untidy"),
        pytest.param(DAY_FIRST, {}, id="day first"),
        pytest.param(SHORT_YEARS, {"date_format": "%d/%m/%y"}, id="date_format"),
        pytest.param(CLEAN.encode("cp1252"), {"encoding": "cp1252"}, id="encoding"),
    ],
)
def test_a_file_gives_the_clean_result(write, clean, text, options):
    assert_same_in_every_role(Csv(write(text), **options), clean)


def test_partitions_with_columns_in_another_order_give_the_clean_result(write, clean):
    frame = pd.read_csv(clean[0], dtype={"code": str})
    write(frame[:4].drop(columns="code").to_csv(index=False), "lake/y=7/a/code=007/0.csv")
    write(frame.loc[4:, ["y", "day", "size"]].to_csv(index=False), "lake/y=7/b/code=%23é/a[1].csv")
    path, tree = clean
    assert grown("lake", features=["code", "size", "day"]).to_dict() == tree.to_dict()
    assert grown(path, prune="post", validation="lake/**/*.csv").to_dict() == tree.to_dict()
    assert tree.predict("lake").tolist() == LABELS


@pytest.mark.parametrize(
    ("name", "content", "fault"),
    [
        ("data.csv", CLEAN + "007,1,2023-02-15,no,more\n", "line 8 "),
        ("data.csv", CLEAN + "Source: the shop\n", "line 8 "),
        ("data.csv", CLEAN.replace("day", "size"), "two columns named 'size'"),
        ("data.csv", CLEAN.replace(",", ";").replace("1200.5", "1200,5"), "decimal"),
        ("data.csv", SHORT_YEARS, "date_format="),
        ("data.csv", CLEAN.encode("cp1252"), "encoding="),
        ("data.csv", CLEAN.encode("utf-16"), "encoding="),
        (
            "data.csv",
            CLEAN + "".join(f"007,{n},2023-02-15,no\n" for n in [*range(30), "big"]),
            "'size'.*'big'",
        ),
        ("data.xlsx", b"PK\x03\x04", "CSV UTF-8"),
    ],
    ids=lambda value: str(value)[-16:],
)
def test_a_faulty_file_is_refused_in_every_role(write, clean, name, content, fault):
    data, (path, tree) = write(content, name), clean
    for use in (grown, lambda data: grown(path, prune="post", validation=data), tree.predict, tree.evaluate):
        with pytest.raises(SqlTreeError, match=fault):
            use(data)


def test_a_scoring_file_is_read_with_the_models_names_and_types(write, clean):
    path = write("extra,DAY,Size,CODE\n1,2023-02-15,1,007\n2,2023-02-15,1,7\n3,2023-02-15,1,12\n")
    with pytest.warns(SqlTreeWarning, match="1 row of 'code'"):
        assert clean[1].predict(path).tolist() == ["yes", "yes", "no"]


def test_a_category_of_the_model_is_not_taken_for_missing(write):
    tree = grown(pd.DataFrame({"region": ["NA", "EU", None], "y": ["a", "b", "c"]}))
    path = write("region,y\nNA,a\nEU,b\nN/A,c\n")
    assert tree.predict(path).tolist() == ["a", "b", "c"]
    assert tree.predict(Csv(path, null_values=["NA", "N/A"])).tolist() == ["c", "b", "c"]


def test_the_load_report(write):
    tree = grown(write("x,empty,k,y\n1,,u,a\n?,,v,b\n3,,v,\n"))
    assert str(tree.load_report).splitlines() == [
        "3 rows read, 1 skipped for having no target",
        "  x: numeric, 1 missing",
        "  k: categorical, 0 missing",
        "  empty: left out, all its values are missing",
    ]


def test_signs_survive_as_classes_and_formulas_are_escaped(write):
    tree = grown(write("x,y\n1,+\n2,-\n"))
    path = write("x,note\n1,=1+1\n2,-5\n", "new.csv")
    tree.score_into(path, "plain.csv", spreadsheet_safe=False)
    tree.score_into(path, "safe.csv")
    assert Path("plain.csv").read_text() == "x,note,prediction\n1,=1+1,+\n2,-5,-\n"
    assert Path("safe.csv").read_text() == "x,note,prediction\n1,'=1+1,+\n2,-5,-\n"


def test_a_multiway_split_has_a_limit():
    query = sqltree.Query("SELECT 's' || i % 10001 AS shop, i % 2 AS y FROM range(30000) t(i)")
    with pytest.raises(SqlTreeError, match=r"'shop' has 10,001 categories.*10,000.*an id"):
        grown(query, features=["shop"])


def test_a_large_parquet_file_of_floats_trains_as_its_rows_do():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.random((25_000, 3)), columns=["x", "z", "w"])
    frame["y"] = frame["x"] + frame["z"]
    frame.loc[::7, "z"] = np.nan
    pq.write_table(pa.table({name: frame[name].to_numpy() for name in frame}), "data.parquet")
    from_file, from_rows = (
        sqltree.train(data, "y", weight="w", max_depth=2, prune="none") for data in ("data.parquet", frame)
    )
    assert from_file.nodes["condition"].tolist() == from_rows.nodes["condition"].tolist()
    assert from_file.apply("data.parquet").tolist() == from_rows.apply(frame).tolist()
