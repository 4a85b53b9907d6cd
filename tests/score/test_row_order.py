"""Answers are matched with rows by position, so no scoring query may shuffle them."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import sqltree
from sqltree import SqlTreeError, Table, Tree
from sqltree.engines.duckdb.engine import DuckDBEngine
from tests import models

N_ROWS = 260_000
ODD_NAMES = ["St John's", 'a"b\\', "色泽", "😀", "nul\0", "A", "a", "b "]


def tree_of(names):
    """Its root sends every second name to the class 1."""
    rows = pd.DataFrame({"code": names, "y": np.arange(len(names)) % 2})
    return sqltree.train(pd.concat([rows] * 3), "y", features=["code"], prune="none")


def stored(frame, form, folder, con):
    if form in ("pandas", "arrow", "polars"):
        table = pa.Table.from_batches(pa.table(frame).to_batches(10_000))
        return {"pandas": frame, "arrow": table, "polars": pl.from_arrow(table)}[form]
    if form == "table":
        con.from_df(frame).create("t")
        return Table("t")
    for number, start in enumerate(range(0, len(frame), 30_000)):
        part, path = frame.iloc[start : start + 30_000], folder / f"part{number}.{form}"
        if form == "csv":
            part.to_csv(path, index=False, na_rep="NA")
        elif form == "jsonl":
            part.to_json(path, orient="records", lines=True)
        else:
            part.to_parquet(path, row_group_size=10_000)
    return folder / f"part*.{form}"


@pytest.mark.parametrize("form", ["pandas", "arrow", "polars", "table", "parquet", "csv", "jsonl"])
def test_a_split_of_many_categories_keeps_the_order(con, tmp_path, form):
    names = np.array(["code", *(f"c{number}" for number in range(19))])  # One cell reads as the header.
    codes = np.random.default_rng(0).integers(len(names), size=N_ROWS)
    data = stored(pd.DataFrame({"code": names[codes], "id": range(N_ROWS)}), form, tmp_path, con)
    con.execute("SET threads = 4").fetchall()
    tree = tree_of(names)
    assert np.array_equal(tree.predict(data, con=con), codes % 2)
    tree.score_into(data, Table("scored"), con=con)
    assert np.array_equal(con.execute("FROM scored").df()["id"].astype(int), np.arange(N_ROWS))


def test_words_for_missing_keep_the_order(con, tmp_path):
    x = np.random.default_rng(0).integers(2, size=N_ROWS).astype(float)
    x[::9] = np.nan
    tree = Tree(models.build(models.split(0, 0.5, models.leaf(3, 1), models.leaf(0, 1))))
    con.execute("SET threads = 4").fetchall()
    found = tree.predict(stored(pd.DataFrame({"x": x, "id": range(N_ROWS)}), "csv", tmp_path, con), con=con)
    assert np.array_equal(found, np.where(x > 0.5, "b", "a"))


@pytest.mark.parametrize("n_names", [12, 200, 202, 3000])
def test_lists_of_any_length_hold_exactly_their_categories(con, n_names):
    names = [*ODD_NAMES, *(f"c{number}" for number in range(n_names - len(ODD_NAMES)))]
    tree = tree_of(names)
    con.execute("SET default_collation = 'nocase'").fetchall()
    assert tree.predict(pd.DataFrame({"code": names}), con=con).tolist() == [0, 1] * (n_names // 2)
    with pytest.warns(sqltree.SqlTreeWarning, match="1 row of 'code'"):
        assert tree.predict(pd.DataFrame({"code": ["C0", None]}), con=con).tolist() == [1, 1]


@pytest.mark.filterwarnings("ignore:Unseen categories")
@pytest.mark.parametrize("fractional", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_no_scoring_query_is_planned_with_a_join(con, monkeypatch, seed, fractional):
    model = models.random_model(seed, fractional=fractional, multiway=fractional, grouped=True)
    columns = models.columns_of(model)
    models.load(con, "t", columns, models.random_rows(columns))
    plans, frame = [], DuckDBEngine.frame

    def planned(engine, sql):
        plans.append(con.execute(f"EXPLAIN (FORMAT json) {sql}").fetchall()[0][1])
        return frame(engine, sql)

    monkeypatch.setattr(DuckDBEngine, "frame", planned)
    tree = Tree(model)
    for method in (tree.predict, tree.predict_proba, tree.apply, tree.explain):
        method(Table("t"), con=con)
    assert len(plans) == 4
    assert not [plan for plan in plans if "_JOIN" in plan]


def test_a_connection_that_shuffles_rows_is_refused(con):
    con.execute("SET preserve_insertion_order = false").fetchall()
    tree, rows = tree_of(["a", "b"]), pd.DataFrame({"code": ["a", "b"]})
    with pytest.raises(SqlTreeError, match="SET preserve_insertion_order = true"):
        tree.predict(rows, con=con)
    assert tree.score_into(rows, Table("scored"), con=con) == 2
