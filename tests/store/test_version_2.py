"""Models that were saved or pickled in format 2 still open and predict as they did; and so do new pickles."""

import copy
import gzip
import math
import pickle
import pickletools
from pathlib import Path

import duckdb
import pandas as pd
import pytest

import sqltree
from sqltree import SqlTreeError
from tests.learn.samples import mixed

FOLDER = Path(__file__).parent / "version_2"
ROWS = pd.read_csv(FOLDER / "predictions.csv", parse_dates=["season"])
NAMES = ["tree", "regression", "forest", "boosted", "boosted_second", "boosted_regression"]


@pytest.fixture
def db(tmp_path):
    path = tmp_path / "models.duckdb"
    path.write_bytes(gzip.decompress((FOLDER / "models.duckdb.gz").read_bytes()))
    return path


@pytest.fixture(scope="module")
def pickled():
    return pickle.loads(gzip.decompress((FOLDER / "models.pickle.gz").read_bytes()))


def check_predictions(model, name):
    expected = ROWS[f"by_{name}"].tolist()
    assert model.predict(ROWS).tolist() == (expected if model.classes else pytest.approx(expected, rel=1e-12))
    if model.classes:
        probabilities = model.predict_proba(ROWS).iloc[:, 0].tolist()
        assert probabilities == pytest.approx(ROWS[f"probability_{name}"].tolist(), rel=1e-12)


@pytest.mark.parametrize("name", NAMES)
def test_a_stored_model_and_its_pickle_predict_as_they_did(db, pickled, name):
    stored = sqltree.load(db, name)
    check_predictions(stored, name)
    assert pickled[name]._model == stored._model
    assert str(pickled[name]) == str(stored)
    assert stored.importance["importance"].sum() == pytest.approx(1)


def test_they_survive_a_save_beside_them_and_a_save_of_their_own(db):
    before = {name: sqltree.load(db, name) for name in NAMES}
    for name, model in before.items():
        model.save(db, f"{name}_again")
    for name, model in before.items():
        assert sqltree.load(db, name)._model == sqltree.load(db, f"{name}_again")._model == model._model
    with duckdb.connect(db, read_only=True) as con:
        con.register("t", ROWS)
        for name in ("boosted", "boosted_again"):
            scored = con.execute(f"SELECT sqltree_predict_{name}(t) FROM t").fetchall()
            assert [label for (label,) in scored] == ROWS["by_boosted"].tolist()


def test_old_log_odds_become_those_of_the_positive_class(db):
    first, second = sqltree.load(db, "boosted"), sqltree.load(db, "boosted_second")
    assert (first.positive, second.positive) == ("female", "male")
    assert first.base == pytest.approx([math.log(165 / 168)]) == [-second.base[0]]
    assert first.contributions(ROWS)["base"].tolist() == pytest.approx(ROWS["base_boosted"].tolist())
    assert first.held_out.keys() == {"method", "n_rows", "loss", "accuracy"}


def test_a_tree_keeps_its_intervals_and_an_ensemble_says_that_it_has_none(db):
    intervals = sqltree.load(db, "regression").predict_interval(ROWS)
    assert intervals["q95"].tolist() == pytest.approx(ROWS["q95_regression"].tolist())
    with pytest.raises(SqlTreeError, match=r"Train it again"):
        sqltree.load(db, "boosted_regression").predict_interval(ROWS)


def test_a_pickled_estimator_predicts_as_it_did(pickled):
    found = pickled["estimator"].predict_proba(ROWS[["bill_depth_mm", "body_mass_g"]])
    assert found[:, 0].tolist() == pytest.approx(ROWS["probability_estimator"].tolist(), rel=1e-12)


@pytest.mark.parametrize("n_classes", [0, 2])
@pytest.mark.parametrize("train", [sqltree.train, sqltree.train_forest, sqltree.train_boosted])
def test_a_new_pickle_holds_the_stored_format_and_names_no_class(train, n_classes):
    model = train(
        mixed(200, 0, n_classes), "y", max_depth=2, **{} if train is sqltree.train else {"n_trees": 3}
    )
    data = pickle.dumps(model, protocol=2)
    named = {argument for code, argument, _ in pickletools.genops(data) if code.name == "GLOBAL"}
    assert {name for name in named if "sqltree" in name} == {"sqltree _unpickle"}
    again = pickle.loads(data)
    assert (type(again), again._model) == (type(model), model._model)
    assert copy.deepcopy(model)._model == model._model


@pytest.mark.parametrize("name", ["tree", "boosted"])
def test_it_says_that_it_lacks_distributions_and_can_be_given_them(db, name):
    model = sqltree.load(db, name)
    with pytest.raises(SqlTreeError, match=r"lacks the distributions.*with_reference"):
        model.feature_drift(ROWS)
    if name == "tree":
        with pytest.warns(sqltree.SqlTreeWarning, match="lacks the distributions"):
            assert model.drift(ROWS[model.features], tolerance=5).attrs["verdict"] == "unchecked"
    model.with_reference(ROWS).save(db, name, replace=True)
    assert not sqltree.load(db, name).feature_drift(ROWS)["moved"].any()
