"""Scoring into files and tables."""

from datetime import date

import duckdb
import numpy as np
import pandas as pd
import pytest

from sqltree import Query, SqlTreeError, Table, Tree
from sqltree.model import Column
from tests import models
from tests.models import X, build, leaf, split

STUMP = Tree(build(split(0, 0.5, leaf(3, 1), leaf(0, 2))))
ROWS = pd.DataFrame({"x": [0.0, 1.0]})


@pytest.mark.parametrize("fractional", [False, True])
@pytest.mark.parametrize("output", ["out.parquet", "out.csv", Table("scored")], ids=str)
def test_rows_keep_their_order_across_row_groups_and_threads(con, tmp_path, output, fractional):
    n, source = 150_000, tmp_path / "in.parquet"
    x = np.random.default_rng(0).random(n)
    x[::9] = np.nan
    pd.DataFrame({"id": range(n), "x": x}).to_parquet(source, row_group_size=10_000)
    tree = Tree(build(split(0, 0.5, leaf(3, 1), leaf(0, 1)), fractional=fractional))
    place = output if isinstance(output, Table) else tmp_path / output
    con.execute("SET threads = 4").fetchall()
    assert tree.score_into(source, place, explain=True, con=con) == n
    found = con.execute(f"FROM '{getattr(output, 'name', place)}'").df()
    assert np.array_equal(found["id"], np.arange(n))
    assert np.array_equal(found["prediction"], np.where(x > 0.5, "b", "a"))


@pytest.mark.filterwarnings("ignore:Unseen categories")
@pytest.mark.parametrize("fractional", [False, True])
def test_added_columns_are_those_of_the_other_methods(con, fractional):
    model = models.random_model(3, fractional=fractional, multiway=fractional, grouped=True)
    columns = models.columns_of(model)
    models.load(con, "t", columns, models.random_rows(columns))
    tree, table = Tree(model), Table("t")
    tree.score_into(table, Table("scored"), probabilities=True, node=True, explain=True, con=con)
    found = con.execute("FROM scored").df()
    chances = [f"probability_{label}" for label in model.classes]
    assert list(found) == [*(column.name for column in columns), "prediction", *chances, "node_id", "reason"]
    pd.testing.assert_frame_equal(found.iloc[:, : len(columns)], con.execute("FROM t").df())
    assert found["prediction"].tolist() == tree.predict(table, con=con).tolist()
    assert found[chances].to_numpy().tolist() == tree.predict_proba(table, con=con).to_numpy().tolist()
    assert found["node_id"].tolist() == tree.apply(table, con=con).tolist()
    assert found["reason"].tolist() == tree.explain(table, con=con).tolist()


def test_input_columns_keep_their_types_and_names(con, tmp_path):
    """Some have the names that scoring uses for its own work."""
    query = """SELECT [1, 2] AS stop, {'a': 1} AS label, 'nan'::FLOAT AS X, 1.50 AS x0, 'é'::BLOB AS "a""b",
        DATE '2024-02-29' AS input0, NULL::INTEGER AS reason""".replace("é", "\\xE9")
    STUMP.score_into(Query(query), tmp_path / "out.parquet", con=con)
    scored = f"SELECT * EXCLUDE (prediction) FROM '{tmp_path / 'out.parquet'}'"
    assert (
        con.execute(f"DESCRIBE {scored}")
        .df()
        .iloc[:, :2]
        .equals(con.execute(f"DESCRIBE {query}").df().iloc[:, :2])
    )
    assert repr(con.execute(scored).fetchall()) == repr(con.execute(query).fetchall())


def test_cells_of_a_csv_file_are_copied_as_written(tmp_path):
    (tmp_path / "in.csv").write_text("code,x,price\n007,0.00,1.50\n008,1e0,2\n")
    STUMP.score_into(tmp_path / "in.csv", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "code,x,price,prediction\n007,0.00,1.50,a\n008,1e0,2,b\n"


@pytest.mark.parametrize(
    ("sql_type", "classes", "expected"),
    [
        ("INTEGER", ("0", "2"), 2),
        ("BOOLEAN", ("false", "true"), True),
        ("DATE", ("2020-01-02", "2021-05-06"), date(2021, 5, 6)),
    ],
)
def test_the_prediction_has_the_targets_type(con, sql_type, classes, expected):
    target = Column("y", "categorical", sql_type)
    tree = Tree(build(split(0, 0.5, leaf(1, 0), leaf(0, 1)), [X], classes=classes, target=target))
    tree.score_into(ROWS[1:], Table("scored"), con=con)
    assert con.execute("SELECT prediction, typeof(prediction) FROM scored").fetchall() == [
        (expected, sql_type)
    ]
    assert tree.predict(ROWS[1:]).tolist() == [expected]


@pytest.mark.parametrize("name", ["prediction", "Prediction", "probability_b", "node_id", "reason"])
def test_a_clash_is_refused_and_a_prefix_settles_it(tmp_path, name):
    data, out = ROWS.assign(**{name: "mine"}), tmp_path / "out.parquet"
    with pytest.raises(SqlTreeError, match=f"'{name}'.*prefix"):
        STUMP.score_into(data, out, True, True, True)
    assert not list(tmp_path.iterdir())
    STUMP.score_into(data, out, True, True, True, prefix="tree_")
    assert pd.read_parquet(out)[[name, "tree_prediction"]].to_numpy().tolist() == [
        ["mine", "a"],
        ["mine", "b"],
    ]


def test_classes_that_differ_in_case_get_a_column_each(tmp_path):
    tree = Tree(build(split(0, 0.5, leaf(1, 0), leaf(0, 1)), classes=("Yes", "yes")))
    tree.score_into(ROWS, tmp_path / "out.csv", probabilities=True)
    assert (tmp_path / "out.csv").read_text().splitlines()[:2] == [
        "x,prediction,probability_Yes,probability_yes_1",
        "0.0,Yes,1.0,0.0",
    ]


FAILS_LATE = Table("fails_late")
MAKE_FAILS_LATE = """CREATE VIEW fails_late AS
    SELECT 1e0 AS x, CASE WHEN range < 300000 THEN 1 ELSE error('bad row') END AS z FROM range(300001)"""


@pytest.mark.parametrize("name", ["out.parquet", "out.csv"])
def test_a_failure_part_way_leaves_no_file_or_the_old_one(con, tmp_path, name):
    out = tmp_path / name
    con.execute(MAKE_FAILS_LATE).fetchall()
    with pytest.raises(SqlTreeError, match="bad row"):
        STUMP.score_into(FAILS_LATE, out, con=con)
    assert not list(tmp_path.iterdir())
    out.write_text("old")
    with pytest.raises(SqlTreeError, match="already exists"):
        STUMP.score_into(ROWS, out)
    with pytest.raises(SqlTreeError, match="bad row"):
        STUMP.score_into(FAILS_LATE, out, replace=True, con=con)
    assert (list(tmp_path.iterdir()), out.read_text()) == ([out], "old")


def test_a_failure_part_way_leaves_the_old_table(tmp_path):
    db = tmp_path / "data.duckdb"
    with duckdb.connect(db) as con:
        con.execute(MAKE_FAILS_LATE).fetchall()
    STUMP.score_into(ROWS, Table("scored"), con=db)
    with pytest.raises(SqlTreeError, match="bad row"):
        STUMP.score_into(FAILS_LATE, Table("scored"), replace=True, con=db)
    with duckdb.connect(db) as con:
        assert con.execute("FROM scored").fetchall() == [(0.0, "a"), (1.0, "b")]


def test_no_rows_give_an_output_of_no_rows(tmp_path):
    assert STUMP.score_into(ROWS[:0], tmp_path / "out.csv") == 0
    assert (tmp_path / "out.csv").read_text() == "x,prediction\n"
    assert STUMP.predict(ROWS[:0]).empty


def test_a_regression_tree_has_no_probabilities(tmp_path):
    with pytest.raises(SqlTreeError, match="no probabilities"):
        Tree(models.chain(1, n_classes=0)).score_into(ROWS, tmp_path / "out.csv", probabilities=True)


def test_memory_is_limited_only_where_the_user_chose_no_limit(tmp_path):
    db, out = tmp_path / "data.duckdb", tmp_path / "out.parquet"

    def limit(**options):
        STUMP.score_into(Table("settings"), out, replace=True, **options)
        return pd.read_parquet(out)["memory"][0]

    with duckdb.connect(db) as con:
        con.execute("CREATE VIEW settings AS SELECT 1e0 AS x, current_setting('memory_limit') AS memory")
        con.execute("SET memory_limit = '2GiB'").fetchall()
        assert limit(con=con) == limit(con=db) == "2.0 GiB"
    assert limit(con=db, threads=2) == "476.8 MiB"
    assert limit(con=db, memory_limit="3GiB") == "3.0 GiB"


def test_rows_too_wide_for_that_limit_are_still_written(tmp_path, tune):
    tune(write_megabytes=1)
    query = Query("SELECT 1e0 AS x, repeat('a', 200) || range AS note FROM range(50000)")
    assert STUMP.score_into(query, tmp_path / "out.parquet", threads=2) == 50_000
    assert list(tmp_path.iterdir()) == [tmp_path / "out.parquet"]
