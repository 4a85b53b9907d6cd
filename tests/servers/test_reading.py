"""A server's table gives the model that the same rows give from Parquet."""

import re
from pathlib import Path

import duckdb
import pytest
from pandas.testing import assert_frame_equal

import sqltree
from sqltree import Query, SqlTreeError, Table
from tests.servers.conftest import require
from tests.servers.samples import FEATURES, loans

pytestmark = [pytest.mark.engines, pytest.mark.filterwarnings("ignore::sqltree.SqlTreeWarning")]

TYPES = {
    "numeric(10,2)": ("DECIMAL(10,2)", "i * 1.25"),
    "numeric": ("DECIMAL(27,25)", "i + 0.0000000000000000000000001"),
    "price": ("DECIMAL(6,1)", "i * 0.5"),
    "real": ("FLOAT", "i * 0.1"),
    "float8": ("DOUBLE", "CASE WHEN i = 3 THEN CAST('NaN' AS float8) ELSE i * 0.1 END"),
    "smallint": ("SMALLINT", "i"),
    "bigint": ("BIGINT", "9007199254740990 + i"),
    "boolean": ("BOOLEAN", "i > 5"),
    "char(5)": ("VARCHAR", "repeat('a', 1 + i % 4)"),
    "mood": ("VARCHAR", "CASE WHEN i > 5 THEN 'glad' ELSE 'sad' END"),
    "uuid": ("UUID", "'00000000-0000-0000-0000-00000000000' || i % 4"),
    "date": (
        "DATE",
        "CASE WHEN i = 11 THEN 'infinity' WHEN i = 0 THEN '-infinity' ELSE '2024-03-1' || i - 1 END",
    ),
    "timestamp": (
        "TIMESTAMP",
        "CASE WHEN i = 11 THEN 'infinity' ELSE '2024-03-01 1' || i % 10 || ':00:00.5' END",
    ),
    "timestamptz": ("TIMESTAMPTZ", "'2024-03-01 1' || i % 10 || ':00:00+09'"),
    "time": ("TIME", "'1' || i % 10 || ':30:00'"),
    "interval": ("INTERVAL", "i || ' days 2 hours'"),
    "text": ("VARCHAR", "'$' || i || ',250'"),
}
"""For each type of PostgreSQL, DuckDB's, and a value of it for i from 0 to 11."""


@pytest.mark.parametrize("kind", TYPES)
def test_each_type_gives_parquets_model_and_the_servers_scores_equal_predict(pg, kind):
    name = '"Größe ""x"" ' + "long " * 8 + 'name"'
    select = f"SELECT CAST(CASE WHEN n < 60 THEN {{}} END AS {{}}) AS {name}, n, "
    select += "'c' || (i % 4 + i % 3) % 3 AS y FROM {}"
    rows = "(SELECT n, CAST(n % 12 AS integer) AS i FROM generate_series(0, 63) AS g(n)) AS r"
    duckdb_type, value = TYPES[kind]
    pg("CREATE TYPE mood AS ENUM ('sad', 'glad'); CREATE DOMAIN price AS numeric(6,1)")
    pg(f"CREATE TABLE t AS {select.format(value, kind, rows)}")
    duckdb.execute(f"COPY ({select.format(value, duckdb_type, rows)}) TO 't.parquet'")

    options = {"exclude": ["n"], "prune": "none"}
    tree, expected = (
        sqltree.train(Table("t"), "y", con=pg.url, **options),
        sqltree.train("t.parquet", "y", **options),
    )
    assert tree.n_leaves > 1
    assert tree.nodes.equals(expected.nodes)
    assert tree.to_sql() == expected.to_sql()
    assert tree.apply(Table("t"), con=pg.url).tolist() == tree.apply("t.parquet").tolist()
    tree.score_into(Table("t"), Table("scored"), node=True, con=pg.url)
    assert [node for (node,) in pg("SELECT node_id FROM scored ORDER BY n")] == tree.apply(
        "t.parquet"
    ).tolist()


def test_numerics_that_no_decimal_holds_and_types_that_no_tree_tests(pg):
    pg(
        "CREATE TABLE t AS SELECT n::numeric, ARRAY[1] AS tags, '{}'::jsonb AS doc, '::1'::inet AS host, y "
        "FROM (VALUES ('1e50', 'a'), ('NaN', 'b'), ('Infinity', 'c')) AS v(n, y)"
    )
    tree = sqltree.train(Table("t"), "y", prune="none", con=pg.url)
    assert list(tree.load_report.left_out) == ["tags", "doc"]
    tree.score_into(Table("t"), "scored.csv", con=pg.url)
    assert duckdb.sql("SELECT tags, host, prediction FROM 'scored.csv'").fetchall() == [
        ("[1]", "::1/128", label) for label in "abc"
    ]


def test_a_model_from_an_export_with_padding_reads_char(pg):
    pg("CREATE TABLE t AS SELECT x::char(3), y FROM (VALUES ('a', 'u'), ('bb', 'v'), ('bb', 'v')) AS v(x, y)")
    tree = sqltree.train(Query("SELECT concat(x) AS x, y FROM t"), "y", prune="none", con=pg.url)
    tree.score_into(Table("t"), Table("scored"), con=pg.url)
    assert tree.predict(Table("t"), con=pg.url).tolist() == ["u", "v", "v"]
    assert pg("SELECT count(*) FROM scored WHERE prediction = y") == [(3,)]


def test_a_read_only_role_needs_only_the_columns_that_are_used_and_they_are_sent_once(pg, reader):
    pg.load("loans", loans())
    pg(f'GRANT SELECT (id, "Income", age, region, defaulted) ON loans TO {pg.schema}')
    statements = []
    tree = sqltree.train(Table("Loans"), "defaulted", features=FEATURES, con=reader, trace=statements.append)
    assert str(tree) == str(sqltree.train(loans(), "defaulted", features=FEATURES))
    assert len([sql for sql in statements if sql.startswith("SELECT") and sql.endswith('FROM "loans"')]) == 1
    with pytest.raises(SqlTreeError, match=r"the table loans from PostgreSQL\. Permission denied for table"):
        sqltree.train(Table("loans"), "defaulted", con=reader)


def test_measuring_a_model_on_a_servers_table(pg):
    held_out = loans(300, seed=1)
    pg.load("held_out", held_out)
    tree, table = sqltree.train(loans(), "defaulted", features=FEATURES), Table("held_out")
    assert tree.evaluate(table, con=pg.url).auc == tree.evaluate(held_out).auc
    assert tree.gains(table, con=pg.url).equals(tree.gains(held_out))
    assert tree.drift(table, con=pg.url).equals(tree.drift(held_out))
    assert sqltree.compare(tree, tree, table, weight="id", con=pg.url).n_changed == 0
    assert str(tree.refit(table, con=pg.url)) == str(tree.refit(held_out))
    assert tree.feature_drift(table, con=pg.url).equals(tree.feature_drift(held_out))
    assert tree.effects(table, "age", con=pg.url).equals(tree.effects(held_out, "age"))
    for by in ("region", "grade"):
        assert_frame_equal(tree.feature_drift(table, by=by, con=pg.url), tree.feature_drift(held_out, by=by))
        assert_frame_equal(tree.evaluate_by(table, by, con=pg.url), tree.evaluate_by(held_out, by))
    pruned = sqltree.train(
        loans(), "defaulted", features=FEATURES, prune="post", validation=table, con=pg.url
    )
    assert str(pruned) == str(
        sqltree.train(loans(), "defaulted", features=FEATURES, prune="post", validation=held_out)
    )


@pytest.mark.parametrize("train", [sqltree.train, sqltree.train_boosted])
def test_a_report_copies_the_rows_once_and_says_what_it_does_of_a_file(pg, monkeypatch, train):
    def figures(path):
        return re.findall(r"\d+(?:\.\d+)?%", Path(path).read_text("utf-8"))

    from sqltree.engines.server.engine import ServerEngine

    pg.load("held_out", held_out := loans(300, seed=1))
    model = train(loans(), "defaulted", features=FEATURES, max_depth=2)
    copies, copy = [], ServerEngine._copy
    monkeypatch.setattr(ServerEngine, "_copy", lambda *given: copies.append(given) or copy(*given))
    model.report("server.html", Table("held_out"), con=pg.url)
    model.report("frame.html", held_out)
    assert figures("server.html") == figures("frame.html") != []
    assert len(copies) == 1


def test_an_entity_a_time_and_an_exposure_come_from_the_server(pg):
    rows = loans().assign(customer_id=lambda t: t["id"] // 4, years=lambda t: 0.5 + t["id"] % 3)
    pg.load("loans", rows := rows.assign(claims=(rows["loss"].clip(0) * rows["years"]).round()))
    options = {"features": FEATURES, "exposure": "years", "time": "id", "max_depth": 3}
    tree, expected = (
        sqltree.train(Table("loans"), "claims", con=pg.url, **options),
        sqltree.train(rows, "claims", **options),
    )
    assert (str(tree), tree.held_out, tree.options["entity"]) == (
        str(expected),
        expected.held_out,
        expected.options["entity"],
    )
    assert_frame_equal(tree.feature_drift(Table("loans"), con=pg.url), tree.feature_drift(rows))
    assert_frame_equal(tree.drift(Table("loans"), con=pg.url), tree.drift(rows))
    assert str(tree.refit(Table("loans"), con=pg.url)) == str(tree.refit(rows))
    tree.score_into(Table("loans"), Table("scored"), con=pg.url)
    assert [each for (each,) in pg("SELECT prediction FROM scored ORDER BY id")] == pytest.approx(
        tree.predict(rows).tolist()
    )


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM t RETURNING *",
        "SELECT 1 AS y) AS a; DROP TABLE t; SELECT * FROM (SELECT 1",
        r"SELECT E'\'' AS y) AS a; DROP TABLE t; SELECT * FROM (SELECT 1",
        "SELECT nextval('counter') AS x, 1 AS y",
    ],
)
def test_a_query_changes_nothing(pg, sql):
    pg("CREATE TABLE t AS SELECT 1 AS x, 1 AS y; CREATE SEQUENCE counter")
    with pytest.raises(SqlTreeError, match="Cannot read the query"):
        sqltree.train(Query(sql), "y", con=pg.url)
    assert pg("SELECT count(*), nextval('counter') FROM t") == [(1, 1)]


@pytest.mark.parametrize("autocommit", [True, False])
def test_an_adbc_connection_keeps_its_transaction_and_settings(pg, autocommit):
    from adbc_driver_postgresql import dbapi

    pg.load("loans", loans())
    with dbapi.connect(pg.url, autocommit=autocommit) as con, con.cursor() as cursor:
        cursor.execute("DELETE FROM loans WHERE id >= 300")
        with pytest.raises(SqlTreeError, match=r"table nothing.*does not exist"):
            sqltree.train(Table("nothing"), "defaulted", con=con)
        tree = sqltree.train(Table("loans"), "defaulted", features=FEATURES, con=con)
        assert tree.load_report.rows_read == 300
        assert cursor.execute("SELECT current_setting('jit')").fetchall() == [("on",)]
        if not autocommit:
            with pytest.raises(SqlTreeError, match="Commit or roll back first"):
                tree.score_into(Table("loans"), Table("scored"), con=con)
            con.commit()
        assert tree.score_into(Table("loans"), Table("scored"), con=con) == 300
        tree.save(con, "m")
        assert str(sqltree.load(con, "m")) == str(tree)
        assert pg("SELECT count(*) FROM scored") == [(300,)]
        assert con.adbc_connection.get_option("adbc.connection.autocommit") == str(autocommit).lower()


def test_psycopg_and_sqlalchemy_bring_their_login_and_settings(pg):
    require("sqlalchemy")
    import psycopg
    import sqlalchemy

    pg.load("loans", loans())
    expected = str(sqltree.train(loans(), "defaulted", features=FEATURES))
    engine = sqlalchemy.create_engine(pg.url.replace("postgresql:", "postgresql+psycopg:"))
    with psycopg.connect(pg.url.partition("?")[0]) as con, engine.connect() as connection:
        con.execute(f"SET search_path = {pg.schema}")
        for each in (con, engine, connection):
            assert str(sqltree.train(Table("loans"), "defaulted", features=FEATURES, con=each)) == expected
        con.execute("DELETE FROM loans")
        with pytest.raises(SqlTreeError, match="Commit or roll back first"):
            sqltree.train(Table("loans"), "defaulted", con=con)
        con.rollback()
    engine.dispose()
    with pytest.raises(SqlTreeError, match=r"sqlite3\.Connection.*its ADBC driver"):
        sqltree.train(Table("loans"), "defaulted", con=sqlalchemy.create_engine("sqlite://"))
