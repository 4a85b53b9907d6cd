"""Two models on the same rows."""

import json
from collections import Counter

import pandas as pd
import pytest

import sqltree
from sqltree import Query, SqlTreeError, Table, Tree
from sqltree.model import Column
from tests import models, walker
from tests.models import build, leaf, split

pytestmark = pytest.mark.filterwarnings("ignore:Unseen categories")
OLD = Tree(build(split(0, 2.5, leaf(4, 1), leaf(0, 3))))
NEW = Tree(build(split(0, 0.5, leaf(0, 4), leaf(3, 1)), classes=("b", "a")))
ROWS = pd.DataFrame({"x": [0, 1, 2, 2, 3], "y": ["a", "b", "b", None, "b"]})


def test_figures_changes_and_segments():
    found = sqltree.compare(OLD, NEW, ROWS)
    assert (found.n_rows, found.n_changed, found.share_changed) == (5, 3, 0.6)
    assert found.a.to_dict() == OLD.evaluate(ROWS).to_dict()
    assert found.b.to_dict() == NEW.evaluate(ROWS).to_dict()
    assert found.figures.loc["accuracy"].tolist() == [0.5, 1, 0.5]
    assert found.changes.to_dict("index") == {"a": {"b": 3, "a": 1}, "b": {"b": 1, "a": 0}}
    assert found.segments.to_dict("records") == [
        {
            "n_changed": 3,
            "prediction_a": "a",
            "prediction_b": "b",
            "n_known": 2,
            "n_right_a": 0,
            "n_right_b": 2,
        }
        | {"tree_id_a": 0, "node_id_a": 1, "rule_a": "x <= 2.5"}
        | {"tree_id_b": 0, "node_id_b": 2, "rule_b": "x > 0.5"}
    ]
    assert "3 of 5 predictions change (60.00%)" in str(found)
    assert "3 rows: a → b; A is right in 0 and B in 2\n  A: x <= 2.5\n  B: x > 0.5" in str(found)
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["changes"]["a"]["b"] == 3


def test_without_the_target_and_under_other_names():
    found = sqltree.compare(OLD, NEW, ROWS[["x"]].rename(columns={"x": "z"}), columns={"x": "z"})
    assert (found.n_changed, found.a, found.b, found.to_dict()["a"]) == (3, None, None, None)
    assert "right" not in str(found)


def test_a_model_agrees_with_itself_on_a_random_sample(con):
    sample = "SELECT 5 * random() AS x, if(random() < 0.5, 'a', 'b') AS y FROM range(500)"
    con.execute(f"CREATE VIEW drawn AS {sample}").fetchall()
    for data in (Query(sample), Table("drawn")):
        found = sqltree.compare(OLD, OLD, data, con=con)
        assert (found.n_changed, len(found.segments)) == (0, 0)
        assert found.figures["difference"].abs().max() < 1e-12
        assert str(found).startswith("0 of 500")


def test_another_threshold_changes_decisions_and_no_probability():
    found = sqltree.compare(OLD, OLD.with_decision(threshold=0.1, positive="b"), ROWS)
    assert (found.n_changed, found.figures.loc["auc", "difference"]) == (4, 0)


def test_classes_are_matched_by_value():
    spec = split(0, 2.5, leaf(4, 1), leaf(0, 3))
    whole = build(spec, classes=("0", "1"), target=Column("y", "categorical", "BIGINT"))
    floats = build(spec, classes=("0.0", "1.0"), target=Column("y", "categorical", "DOUBLE"))
    found = sqltree.compare(Tree(whole), Tree(floats), pd.DataFrame({"x": [0, 3], "y": [0, 1]}))
    assert (found.n_changed, found.a.accuracy, found.b.accuracy) == (0, 1, 1)


@pytest.mark.parametrize("n_classes", [0, 3])
def test_changes_are_the_walkers(con, n_classes):
    a = models.random_model(1, n_classes=n_classes, fractional=True, multiway=True)
    b = models.random_model(2, n_classes=n_classes, grouped=True)
    rows = models.random_rows(models.columns_of(b))
    models.load(con, "t", models.columns_of(b), rows)
    found = sqltree.compare(Tree(a), Tree(b), Table("t"), con=con)
    changed = [row for row in rows if not walker.agree(walker.predict(a, row), walker.predict(b, row))]
    due = Counter((walker.tree_of(b, row), walker.apply(b, row)) for row in changed)
    assert found.n_changed == len(changed) > 0
    assert found.segments.groupby(["tree_id_b", "node_id_b"])["n_changed"].sum().to_dict() == due


def test_a_regressions_segments_are_ordered_by_their_whole_move():
    a = Tree(build(leaf(1, 10.0), classes=()))
    b = Tree(build(split(0, 1.5, leaf(1, 11.0), leaf(1, 30.0)), classes=()))
    found = sqltree.compare(a, b, pd.DataFrame({"x": [0, 1, 1, 2], "y": [11, 11, 11, 28]}))
    figures = found.segments[["n_changed", "prediction_a", "prediction_b", "outcome"]]
    assert figures.to_numpy().tolist() == [[1, 10, 30, 28], [3, 10, 11, 11]]
    assert (found.changes, found.b.rmse) == (None, 1)
    assert "1 row: 10 → 30; the target's mean is 28" in str(found)


@pytest.mark.parametrize(
    ("other", "data", "message"),
    [
        (Tree(build(leaf(1, 10.0), classes=())), ROWS, "classification of 'y' and the second a regression"),
        (Tree(build(leaf(1, 2), target=Column("z", "categorical", "VARCHAR"))), ROWS, "of 'z'"),
        ("new", ROWS, "b is a str"),
        (NEW, ROWS[:0], "no rows"),
        (NEW, ROWS[["y"]], "no column 'x'"),
    ],
)
def test_refusals(other, data, message):
    with pytest.raises(SqlTreeError, match=message):
        sqltree.compare(OLD, other, data)


def test_both_models_are_judged_on_the_first_ones_positive_class():
    found = sqltree.compare(OLD.with_decision(positive="a"), OLD.with_decision(positive="b"), ROWS)
    assert found.b.positive == "a"
    assert found.b.average_precision == found.a.average_precision
