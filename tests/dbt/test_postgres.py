"""`dbt build` on PostgreSQL, with the descriptions stored as comments."""

import json
import os
import uuid
from dataclasses import replace
from urllib.parse import urlsplit

import pytest

import sqltree
from tests import ensembles, models
from tests.dbt.test_build import DBT, build
from tests.models import X, leaf, split
from tests.reference import absent

pytestmark = pytest.mark.engines

PROJECT = """
name: shop
profile: shop
models:
  +persist_docs: {relation: true, columns: true}
"""
LONG = "é" * 30
CLASSES = ("Yes", "no", 'a "b" 5%', f"{LONG} first", f"{LONG} second")
FEATURES = [replace(X, name=name) for name in ("Age", "order", "net pay")]
ROOT = split(
    0, 0.5, leaf(5, 1, 1, 1, 2), split(1, 0.5, leaf(1, 5, 1, 2, 1), split(2, 0.5, *[leaf(1, 1, 2, 1, 5)] * 2))
)
TREE = sqltree.Tree(models.build(ROOT, FEATURES, classes=CLASSES))
LARGE = sqltree.Ensemble(
    ensembles.boosted(
        [split(0, at / 2000, leaf(1, 0.001), leaf(1, -0.001)) for at in range(1000)], features=FEATURES
    )
)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A connection that finds the models."""
    if not (address := os.environ.get("SQLTREE_TEST_POSTGRES")) or not DBT.exists():
        absent("dbt was not run on PostgreSQL: it needs `make dbt` and SQLTREE_TEST_POSTGRES")
    import psycopg

    url, schema, folder = urlsplit(address), f"dbt_{uuid.uuid4().hex}", tmp_path_factory.mktemp("shop")
    target = {"type": "postgres", "host": url.hostname, "port": url.port, "user": url.username}
    target |= {"password": url.password or "", "dbname": url.path[1:], "schema": schema}
    (folder / "profiles.yml").write_text(json.dumps({"shop": {"target": "dev", "outputs": {"dev": target}}}))
    (folder / "dbt_project.yml").write_text(PROJECT)
    TREE.to_dbt(folder, "tree", ref="people", dialect="postgres", probabilities=True)
    LARGE.to_dbt(folder, "large", ref="people", dialect="postgres")
    (folder / "models/people.sql").write_text('SELECT 0.0 AS "Age", 1.0 AS "order", 1.0 AS "net pay"')
    with psycopg.connect(address, autocommit=True) as connection:
        try:
            assert set(build(folder).values()) == {"success", "pass"}
            connection.execute(f"SET search_path = {schema}")
            yield connection
        finally:
            connection.execute(f"DROP SCHEMA IF EXISTS {schema} CASCADE")


def test_columns_that_need_quotes_get_their_comments(built):
    comments = "SELECT attname, col_description('tree'::regclass, attnum) FROM pg_attribute"
    comments += " WHERE attrelid = 'tree'::regclass"
    found = dict(built.execute(comments).fetchall())
    assert found["probability_Yes"] == "The probability that y is Yes."
    assert all(found[column.name].startswith("Input") for column in FEATURES)
    assert sum(LONG in (comment or "") for comment in found.values()) == 2


def test_each_class_has_a_column(built):
    (row,) = built.execute("SELECT * FROM tree").fetchall()
    assert row[3:] == ("Yes", 0.5, 0.1, 0.1, 0.1, 0.2)


def test_a_long_model_is_a_table(built):
    kinds = (
        "SELECT relkind FROM pg_class WHERE oid IN ('tree'::regclass, 'large'::regclass) ORDER BY relname ASC"
    )
    assert built.execute(kinds).fetchall() == [("r",), ("v",)]
