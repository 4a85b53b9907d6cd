"""Models that the first release saved still load and predict as they did."""

import gzip
import pickle
from pathlib import Path

import duckdb
import pandas as pd
import pytest

import sqltree
from sqltree.store import schema
from sqltree.store.catalog import Catalog
from tests import ensembles

FOLDER = Path(__file__).parent / "version_1"
ROWS = FOLDER / "predictions.csv"
NAMES = ["c45", "cart", "grouped", "regression"]


@pytest.fixture
def db(tmp_path):
    path = tmp_path / "models.duckdb"
    path.write_bytes(gzip.decompress((FOLDER / "models.duckdb.gz").read_bytes()))
    return path


def query(db, sql):
    with duckdb.connect(db) as con:
        return con.execute(sql).df()


def save_beside(db, name="new"):
    sqltree.load(db, "grouped").save(db, name, replace=True)


@pytest.mark.filterwarnings("ignore::sqltree.SqlTreeWarning")  # Of the unseen island.
@pytest.mark.parametrize("upgraded", [False, True])
def test_models_and_their_macros_predict_as_they_did(db, upgraded):
    if upgraded:
        save_beside(db)
    before = db.read_bytes()
    for name in NAMES:
        check_predictions(db, name)
    assert set(NAMES) <= set(sqltree.models(db)["model"])
    assert db.read_bytes() == before


def check_predictions(db, name):
    if name != "regression":
        found = sqltree.load(db, name).predict_proba(ROWS).add_prefix(f"{name}_")
        expected = pd.read_csv(FOLDER / "probabilities.csv").filter(like=f"{name}_")
        pd.testing.assert_frame_equal(found, expected, rtol=1e-12)
    expected = pd.read_csv(ROWS)[f"by_{name}"].tolist()
    expected = pytest.approx(expected, rel=1e-12) if name == "regression" else expected
    assert sqltree.load(db, name).predict(ROWS).tolist() == expected
    with duckdb.connect(db, read_only=True) as con:
        scored = con.execute(
            f"SELECT sqltree_predict_{name}(r) FROM read_csv(?) AS r", [str(ROWS)]
        ).fetchall()
    assert [prediction for (prediction,) in scored] == expected


@pytest.fixture(scope="module")
def pickled():
    return pickle.loads(gzip.decompress((FOLDER / "trees.pickle.gz").read_bytes()))


@pytest.mark.filterwarnings("ignore::sqltree.SqlTreeWarning")
@pytest.mark.parametrize("name", NAMES)
def test_a_pickled_tree_is_the_stored_one(db, pickled, name):
    found, stored = pickled[name], sqltree.load(db, name)
    assert found.predict(ROWS).equals(stored.predict(ROWS))
    assert (found.to_sql(), found.to_dict()) == (stored.to_sql(), stored.to_dict())
    assert (str(found), found.positive, found.options) == (str(stored), stored.positive, stored.options)
    found.save(db, name, replace=True)
    check_predictions(db, name)


def test_a_pickled_estimator_predicts_and_is_fitted_again(pickled):
    estimator, rows = pickled["estimator"], pd.DataFrame({"x": [6, 7]})
    assert estimator.predict(rows).tolist() == ["no", "yes"]
    assert estimator.tree_.positive == "yes"
    assert "yes" in str(estimator.tree_)
    assert estimator.fit(rows, ["b", "a"]).predict(rows).tolist() == ["b", "a"]


def test_the_file_takes_new_models_beside_them(db):
    tree = sqltree.load(db, "grouped")
    tree.save(db, "new")
    sqltree.drop(db, "cart")
    assert sqltree.models(db)["model"].tolist() == ["c45", "grouped", "new", "regression"]
    assert sqltree.load(db, "new").to_dict() == tree.to_dict()


@pytest.mark.filterwarnings("ignore::sqltree.SqlTreeWarning")
def test_the_file_takes_an_ensemble_and_gives_the_old_trees_their_roles(db):
    boosted = sqltree.Ensemble(ensembles.random_boosted(0))
    boosted.save(db, "new")
    assert sqltree.load(db, "new")._model == boosted._model
    roles = query(db, "SELECT role FROM sqltree_trees WHERE model = 'grouped' ORDER BY tree_id")
    assert roles["role"].tolist() == ["all_rows", "group", "group", "group"]
    check_predictions(db, "regression")


def test_a_save_adds_the_new_columns_and_fills_them_for_the_old_models(db):
    query(db, "ALTER TABLE sqltree_rules ADD COLUMN note VARCHAR DEFAULT 'mine'")
    old = query(db, "FROM sqltree_rules ORDER BY ALL")
    save_beside(db)
    now = query(db, "FROM sqltree_rules WHERE model != 'new' ORDER BY ALL")
    pd.testing.assert_frame_equal(now[old.columns], old)
    grouped = now[now["model"] == "grouped"]
    assert grouped.groupby("tree_id")["positive_share"].sum().tolist() == pytest.approx([1] * 4)
    assert grouped["n_rows"].tolist() == grouped["weight"].tolist()
    assert (now[now["model"] == "regression"]["std"] > 0).all()
    versions = query(
        db, "SELECT format_version, positive FROM sqltree_models WHERE positive NOTNULL ORDER BY 1"
    )
    assert versions.to_numpy().tolist() == [[1, "female"], [3, "female"]]
    comments = query(
        db, "SELECT column_name, comment FROM duckdb_columns() WHERE table_name = 'sqltree_nodes'"
    )
    assert comments.to_numpy().tolist() == [[each.name, each.comment] for each in schema.NODES.columns]


def test_an_old_model_is_dropped_or_replaced(db):
    sqltree.drop(db, "cart")
    assert "positive" not in query(db, "FROM sqltree_models")
    save_beside(db, "c45")
    assert query(db, "SELECT format_version FROM sqltree_models ORDER BY model").squeeze().tolist() == [
        3,
        1,
        1,
    ]


def test_a_save_that_fails_leaves_the_old_format(db, monkeypatch):
    monkeypatch.setattr(Catalog, "add", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        save_beside(db)
    assert list(query(db, "FROM sqltree_nodes")) == [each.name for each in schema.NODES.as_of(1).columns]


def test_a_damaged_old_model_does_not_stop_a_save(db):
    query(db, "DELETE FROM sqltree_nodes WHERE model = 'cart' AND node_id = 1")
    save_beside(db)
    assert sqltree.load(db, "new").n_leaves == sqltree.load(db, "grouped").n_leaves


@pytest.mark.filterwarnings("ignore::sqltree.SqlTreeWarning")
def test_an_old_model_takes_a_decision_but_has_no_quantiles(db):
    assert set(sqltree.load(db, "grouped").with_decision(threshold=0).predict(ROWS)) == {"female"}
    tree = sqltree.load(db, "regression")
    assert tree.evaluate(ROWS).coverage is None
    with pytest.raises(sqltree.SqlTreeError, match=r"lacks quantiles.*format 1"):
        tree.predict_interval(ROWS)
