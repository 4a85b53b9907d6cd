"""Scoring from a table to a table runs in the server, and gives what scoring in DuckDB does."""

import shlex

import pandas as pd
import pytest

import sqltree
from sqltree import Query, SqlTreeError, SqlTreeWarning, Table
from tests.cli.running import invoke, success
from tests.project.pages import blocks
from tests.reference import ROOT
from tests.servers.conftest import require
from tests.servers.samples import FEATURES, loans

pytestmark = [pytest.mark.engines, pytest.mark.filterwarnings("ignore::sqltree.SqlTreeWarning")]

ALL = {"probabilities": True, "reasons": 2, "contributions": True}
CASES = {
    "tree": (sqltree.train, "defaulted", {}, ALL | {"node": True, "prefix": "m_"}),
    "shap": (sqltree.train, "defaulted", {"max_depth": 3}, ALL | {"method": "shap", "codes": {"age": "R1"}}),
    "fractional": (sqltree.train, "grade", {"algorithm": "c45", "max_depth": 3}, {"probabilities": True}),
    "three classes": (sqltree.train, "grade", {"max_depth": 3}, {"contributions": True}),
    "regression": (sqltree.train, "loss", {"max_depth": 3}, {"interval": True, "contributions": True}),
    "boosted": (sqltree.train_boosted, "defaulted", {"n_trees": 4}, ALL),
    "forest": (sqltree.train_forest, "grade", {"n_trees": 3, "max_depth": 3}, {"probabilities": True}),
}


def read(pg, table):
    cursor = pg.connection.execute(f"SELECT * FROM {table} ORDER BY id")
    return pd.DataFrame(cursor.fetchall(), columns=[each.name for each in cursor.description])


@pytest.fixture
def tree(pg):
    pg.load("applications", loans(200, seed=1))
    return sqltree.train(loans(), "defaulted", features=FEATURES, max_depth=3, prune="none")


def test_the_readmes_two_commands(pg, capfd):
    pg.load("loans", loans()[[*FEATURES, "defaulted"]])
    pg.load("applications", new := loans(200, seed=1)[["id", *FEATURES]])
    [block] = [
        each for each in blocks((ROOT / "README.md").read_text("utf-8"), "sh") if "postgresql://" in each
    ]
    for line in block.splitlines():
        words = shlex.split(line)[1:]
        success(invoke(capfd, *(pg.url if word.startswith("postgresql://") else word for word in words)))
    assert (
        read(pg, "scored")["prediction"].tolist()
        == sqltree.load("models.duckdb", "risk").predict(new).tolist()
    )


@pytest.mark.parametrize("name", CASES)
def test_every_option_gives_what_duckdb_gives_and_no_row_is_copied(pg, monkeypatch, name):
    train, target, options, outputs = CASES[name]
    model, new = train(loans(), target, features=FEATURES, **options), loans(200, seed=1)
    model.score_into(new, "expected.parquet", **outputs)
    pg.load("applications", new)
    monkeypatch.delattr("sqltree.engines.server.engine.ServerEngine._copy")
    assert model.score_into(Table("applications"), Table("scored"), con=pg.url, **outputs) == 200
    pd.testing.assert_frame_equal(read(pg, "scored"), pd.read_parquet("expected.parquet"), check_dtype=False)


def test_columns_are_found_and_read_as_predict_would(pg, tree):
    query = Query('SELECT id, "Income"::text AS income, age AS years, region FROM applications')
    options = {"columns": {"age": "years"}, "con": pg.url}
    tree.score_into(query, Table("scored"), node=True, **options)
    assert read(pg, "scored")["node_id"].tolist() == tree.apply(query, **options).tolist()


def test_words_among_numbers_are_refused_and_unseen_categories_counted(pg, tree):
    def score(income, region):
        query = Query(f"SELECT {income} AS income, 30 AS age, {region} AS region")
        return tree.score_into(query, Table("scored"), con=pg.url)

    for text in ("'tbc'", "'1,5'"):
        with pytest.raises(SqlTreeError, match=f"'income'.*{text}"):
            score(text, "'north'")
    assert pg.tables == ["applications"]
    with pytest.warns(SqlTreeWarning, match=r"Unseen categories.*1 row of 'region'"):
        score("'NA'", "'west'")


def test_a_table_may_hold_as_numbers_what_training_had_as_text_and_the_reverse(pg):
    rows = pd.DataFrame({"id": range(40), "y": ["a", "b", "b", "a"] * 10})
    typed = rows.assign(
        pay=[900, 1200, 1200, 1200] * 10,
        day=pd.to_datetime(["2024-01-13"] * 3 + ["2024-02-01"]).tolist() * 10,
    )
    text = typed.assign(pay=typed["pay"].map("${:,}".format), day=typed["day"].dt.strftime("%d/%m/%Y"))
    pg.load("typed", typed)
    pg.load("written", text)
    tree = sqltree.train(text, "y", features=["pay", "day"], prune="none")
    for table in ("typed", "written"):
        tree.score_into(Table(table), Table("scored"), reasons=1, method="shap", replace=True, con=pg.url)
        assert (
            read(pg, "scored")["reason_1"].dropna().tolist()
            == tree.reasons(text, 1, method="shap")["reason_1"].dropna().tolist()
        )
        assert read(pg, "scored")["prediction"].tolist() == rows["y"].tolist()
    pg("UPDATE written SET day = 'soon' WHERE id = 7")
    with pytest.raises(SqlTreeError, match="'day' of the table written holds 'soon'"):
        tree.score_into(Table("written"), Table("other"), con=pg.url)


def test_a_long_name_is_found_where_postgresql_has_cut_it(pg):
    name = "Größe " + "long " * 12 + "name"
    rows = loans().rename(columns={"Income": name})
    tree = sqltree.train(rows, "defaulted", features=[name, "region"], max_depth=2, prune="none")
    pg.load("applications", rows)
    tree.score_into(Table("applications"), Table("scored"), contributions=True, con=pg.url)
    assert read(pg, "scored")["prediction"].tolist() == tree.predict(rows).tolist()
    assert tree.predict(Table("applications"), con=pg.url).tolist() == tree.predict(rows).tolist()
    twins = rows.rename(columns={"region": f"{name} 2"})
    tree = sqltree.train(twins, "defaulted", features=[name, f"{name} 2"], max_depth=2, prune="none")
    with pytest.raises(SqlTreeError, match="one name in the table applications"):
        tree.predict(Table("applications"), con=pg.url)


def test_an_output_needs_replace_and_is_never_an_input(pg, tree):
    pg("CREATE TABLE scored AS SELECT 1 AS id; CREATE VIEW recent AS SELECT * FROM applications")
    with pytest.raises(SqlTreeError, match=r"already exists.*replace"):
        tree.score_into(Table("applications"), Table("Scored"), con=pg.url)
    for data in (Table("applications"), Table("recent"), Query("SELECT a.* FROM scored, recent AS a")):
        with pytest.raises(SqlTreeError, match="also an input"):
            tree.score_into(data, Table(f"{pg.schema}.applications"), replace=True, con=pg.url)
    with pytest.raises(SqlTreeError, match="Division by zero"):
        failing = Query("SELECT *, 1 / (id - 150) AS z FROM applications")
        tree.score_into(failing, Table("scored"), replace=True, con=pg.url)
    assert (pg.tables, pg("TABLE scored")) == (["applications", "scored"], [(1,)])
    assert tree.score_into(Table("recent"), Table("scored"), replace=True, con=pg.url) == 200


@pytest.mark.parametrize(
    ("data", "output", "options", "fault"),
    [
        ("applications", "scored", {"explain": True}, "`explain`.*reasons"),
        ("applications", "nowhere.scored", {}, "no schema 'nowhere'"),
        ("nothing", "scored", {}, "table nothing.*does not exist"),
        ("pg_catalog.pg_am", "scored", {}, "no column .*the model needs it"),
    ],
)
def test_refusals(pg, tree, data, output, options, fault):
    with pytest.raises(SqlTreeError, match=fault):
        tree.score_into(Table(data), Table(output), con=pg.url, **options)
    assert pg.tables == ["applications"]


def test_a_role_that_may_not_write(pg, tree, reader):
    pg(f"GRANT SELECT ON applications TO {pg.schema}")
    with pytest.raises(SqlTreeError, match="lacks the right CREATE"):
        tree.score_into(Table("applications"), Table("scored"), con=reader)
    with pytest.raises(SqlTreeError, match="lacks the right CREATE"):
        tree.save(reader, "m")


def test_a_file_is_scored_into_a_table(pg, tree):
    new = loans(200, seed=1).assign(day="2024-01-31")
    new.to_csv("new.csv", index=False)
    for replace in (False, True):
        assert tree.score_into("new.csv", Table("scored"), explain=True, replace=replace, con=pg.url) == 200
    assert read(pg, "scored")["reason"].tolist() == tree.explain(new).tolist()


@pytest.mark.parametrize("vendor", ["SQLite", "Unheard of"])
def test_another_adbc_driver(monkeypatch, vendor):
    """SQLite's driver also stands for one whose database sqltree does not know."""
    require("adbc_driver_sqlite")
    from adbc_driver_sqlite import dbapi

    rows = loans(1500)
    if vendor == "SQLite":  # The driver would take the column's type from its first rows.
        rows.loc[:1200, "Income"] = None
    with dbapi.connect("bank.sqlite") as con:
        rows.to_sql("loans", con, index=False)
        monkeypatch.setattr(con, "adbc_get_info", lambda: {"vendor_name": vendor})
        tree = sqltree.train(Table("loans"), "defaulted", features=FEATURES, con=con)
        assert str(tree) == str(sqltree.train(rows, "defaulted", features=FEATURES))
        assert tree.evaluate(Query("SELECT * FROM loans"), con=con).auc == tree.evaluate(rows).auc
        for replace in (False, True):
            assert tree.score_into(Table("loans"), Table("scored"), replace=replace, con=con) == 1500
        with pytest.raises(SqlTreeError, match="also an input"):
            tree.score_into(Table("loans"), Table("LOANS"), replace=True, con=con)
        with pytest.raises(SqlTreeError, match=f"not in {vendor}"):
            tree.save(con, "m")
    with dbapi.connect("bank.sqlite") as con:
        assert (
            pd.read_sql("SELECT prediction FROM scored", con)["prediction"].tolist()
            == tree.predict(rows).tolist()
        )


def test_an_exposure_multiplies_in_the_server_and_an_unusable_one_is_refused(pg):
    rows = loans()[["id", "age"]].assign(years=lambda d: 1 + d.id % 4, claims=lambda d: d.id % 3)
    model = sqltree.train_boosted(
        rows, "claims", features=["age"], exposure="years", task="regression", n_trees=3
    )
    pg.load("policies", rows)
    model.score_into(Table("policies"), Table("scored"), interval=True, con=pg.url)
    expected = model.predict_interval(rows).assign(prediction=model.predict(rows))
    pd.testing.assert_frame_equal(read(pg, "scored")[list(expected)], expected)
    pg.connection.execute("UPDATE policies SET years = 0 WHERE id = 5")
    with pytest.raises(SqlTreeError, match="not positive in 1 of the rows"):
        model.score_into(Table("policies"), Table("refused"), con=pg.url)
