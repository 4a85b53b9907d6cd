"""`evaluate` against scikit-learn's metrics."""

import json
import math

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.calibration import calibration_curve

import sqltree
from sqltree import SqlTreeError, SqlTreeWarning, Tree
from tests.models import build, leaf, split
from tests.reference import PENGUINS

STUMP = Tree(build(split(0, 0.5, leaf(3, 1), leaf(0, 2))))
LINE = Tree(build(split(0, 0.5, leaf(1, 10.0), leaf(1, 20.0)), classes=()))


@pytest.fixture(scope="module")
def penguins():
    """Rows to train on, and others with a fifth of their measurements blanked."""
    frame = pd.read_csv(PENGUINS).drop(columns="fold", errors="ignore")
    new = frame[1::2].copy()
    measures = [name for name in frame if name.endswith("_mm")]
    new[measures] = new[measures].mask(np.random.default_rng(0).random(new[measures].shape) < 0.2)
    return frame[::2], new


@pytest.mark.filterwarnings("ignore:Unseen categories")
@pytest.mark.parametrize("target", ["species", "sex"])
@pytest.mark.parametrize(
    "options", [{"prune": "none"}, {"algorithm": "c45"}, {"algorithm": "c45", "by": "island"}]
)
def test_classification_figures_are_scikit_learns(penguins, target, options):
    old, new = penguins
    tree = sqltree.train(old, target, max_depth=3, **options)
    found = tree.evaluate(new)
    known = new.dropna(subset=target)
    actual, predicted, chances = known[target], tree.predict(known), tree.predict_proba(known)

    assert (found.n_rows, found.n_skipped) == (len(known), len(new) - len(known))
    assert found.accuracy == pytest.approx(metrics.accuracy_score(actual, predicted))
    assert found.baseline == pytest.approx(actual.value_counts(normalize=True).max())
    assert found.baseline_prediction == actual.mode()[0]
    assert found.confusion.to_numpy().tolist() == metrics.confusion_matrix(actual, predicted).tolist()
    assert list(found.confusion) == list(found.confusion.index) == tree.classes
    assert found.log_loss == pytest.approx(metrics.log_loss(actual, chances))
    areas = [metrics.roc_auc_score(actual == label, chances[label].round(12)) for label in tree.classes]
    by_class = np.transpose([*metrics.precision_recall_fscore_support(actual, predicted), areas])
    assert list(found.per_class) == ["precision", "recall", "f1", "support", "auc"]
    assert found.per_class.to_numpy() == pytest.approx(by_class)
    assert found.auc == pytest.approx(np.mean(areas))
    assert found.rmse is None


@pytest.mark.parametrize(("missing", "offset"), [("learn", 0), ("fractional", 0), ("learn", 1e12)])
def test_regression_figures_are_scikit_learns(penguins, missing, offset):
    old, new = (frame.assign(body_mass_g=frame["body_mass_g"] + offset) for frame in penguins)
    tree = sqltree.train(old, "body_mass_g", max_depth=3, prune="none", missing=missing)
    found = tree.evaluate(new)
    known = new.dropna(subset="body_mass_g")
    actual, predicted = known["body_mass_g"], tree.predict(known)

    assert (found.n_rows, found.n_skipped) == (len(known), len(new) - len(known))
    assert found.rmse == pytest.approx(metrics.root_mean_squared_error(actual, predicted))
    assert found.mae == pytest.approx(metrics.mean_absolute_error(actual, predicted))
    assert found.r2 == pytest.approx(metrics.r2_score(actual, predicted))
    assert (found.baseline, found.baseline_prediction) == pytest.approx((actual.std(ddof=0), actual.mean()))
    assert found.accuracy is None


def test_the_printed_form_sets_the_baseline_beside_the_result():
    found = STUMP.evaluate(pd.DataFrame({"x": [0, 0, 0, 1, 1], "y": ["a", "a", "b", "b", None]}))
    assert str(found).splitlines()[:4] == [
        "rows      4 (1 more had no target)",
        "accuracy  75.00% (baseline 50.00%, always a)",
        "auc       0.7500",
        f"log loss  {-(2 * math.log(0.75) + math.log(0.25)) / 4:.4f}",
    ]
    assert str(LINE.evaluate(pd.DataFrame({"x": [0, 1], "y": [12, 18]}))).splitlines() == [
        "rows      2",
        "rmse      2 (baseline 3, always the mean, 15)",
        "mae       2",
        "r2        0.5556",
    ]


def test_a_class_that_training_never_saw_counts_as_wrong():
    with pytest.warns(SqlTreeWarning, match=r"never saw \('A', 'c'\).* 2 in all"):
        found = STUMP.evaluate(pd.DataFrame({"x": [0, 1, 0, 1], "y": ["a", "b", "A", "c"]}))
    assert found.accuracy == 0.5
    assert found.confusion.to_dict("index")["c"] == {"a": 0, "b": 1}


def test_undefined_figures_are_none_in_json():
    one_class = STUMP.evaluate(pd.DataFrame({"x": [0, 0], "y": ["a", "a"]}))
    figures = json.loads(json.dumps(one_class.to_dict(), allow_nan=False))
    assert (figures["accuracy"], figures["auc"], figures["per_class"]["b"]["recall"]) == (1, None, None)
    assert LINE.evaluate(pd.DataFrame({"x": [0, 1], "y": [0.1, 0.1]})).to_dict()["r2"] is None


@pytest.mark.parametrize("labels", [[0, 2], [False, True], ["007", "08"]])
def test_classes_are_matched_in_a_csv_file(tmp_path, labels):
    frame = pd.DataFrame({"x": [1, 2, 3, 4], "y": np.repeat(labels, 2)})
    frame.to_csv(tmp_path / "new.csv", index=False)
    found = sqltree.train(frame, "y", prune="none").evaluate(tmp_path / "new.csv")
    assert (found.accuracy, list(found.confusion)) == (1, labels)


@pytest.mark.parametrize(
    ("tree", "columns", "message"),
    [
        (STUMP, {"x": [1.0]}, "no column 'y'"),
        (STUMP, {"x": [1.0], "y": [None]}, "No row has a value of 'y'"),
        (LINE, {"x": [1.0], "y": [math.nan]}, "No row has a value of 'y'"),
        (LINE, {"x": [1.0, 2.0], "y": [1, math.inf]}, "infinite in 1 of"),
    ],
)
def test_data_without_a_usable_target_is_refused(tree, columns, message):
    with pytest.raises(SqlTreeError, match=message):
        tree.evaluate(pd.DataFrame(columns))


@pytest.mark.filterwarnings("ignore:Unseen categories")
@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("sex", {"prune": "none"}),
        ("sex", {"algorithm": "c45"}),
        ("species", {"algorithm": "c45", "positive": "Chinstrap"}),
    ],
)
def test_figures_of_the_positive_class_are_scikit_learns(penguins, target, options):
    old, new = penguins
    tree = sqltree.train(old, target, max_depth=4, **options)
    found, gains, known = tree.evaluate(new), tree.gains(new), new.dropna(subset=target)
    actual, chances = known[target] == tree.positive, tree.predict_proba(known)[tree.positive].round(12)

    assert found.average_precision == pytest.approx(metrics.average_precision_score(actual, chances))
    assert found.brier == pytest.approx(metrics.brier_score_loss(actual, chances))
    false_rate, true_rate, _ = metrics.roc_curve(actual, chances)
    assert found.ks == pytest.approx(abs(true_rate - false_rate).max())
    curve = calibration_curve(actual, chances, n_bins=10, strategy="quantile")
    assert pytest.approx(np.array(curve)) == found.calibration[["observed", "predicted"]].to_numpy().T
    assert found.calibration["n_rows"].sum() == len(known)
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["ks"] == found.ks

    precision, recall, cutoffs = metrics.precision_recall_curve(actual, chances)
    expected = np.transpose([cutoffs, precision[:-1], recall[:-1], precision[:-1] / actual.mean()])[::-1]
    assert gains[["threshold", "precision", "positive_share", "lift"]].to_numpy() == pytest.approx(expected)
    row = gains.iloc[len(gains) // 2]
    flagged = tree.with_decision(threshold=row["threshold"]).predict(known) == tree.positive
    assert [flagged.mean(), flagged.sum(), (flagged & actual).sum()] == row[
        ["row_share", "n_rows", "n_positives"]
    ].tolist()


@pytest.mark.filterwarnings("ignore:Unseen categories")
def test_without_a_positive_class_the_figures_are_over_all_classes(penguins):
    old, new = penguins
    tree = sqltree.train(old, "species", max_depth=2, prune="none")
    found, chances = tree.evaluate(new), tree.predict_proba(new)
    actual = pd.get_dummies(new["species"])
    assert found.average_precision == pytest.approx(metrics.average_precision_score(actual, chances))
    assert found.brier == pytest.approx(((actual - chances) ** 2).sum(axis=1).mean())
    assert found.calibration is None
    with pytest.raises(SqlTreeError, match="Name it with `positive`"):
        tree.gains(new)
    assert tree.gains(new, positive="Gentoo")["n_positives"].iloc[-1] == actual["Gentoo"].sum()


@pytest.mark.parametrize(
    ("tree", "y", "message"),
    [
        (STUMP, None, "No row has a value"),
        (STUMP, "b", "No row has the positive class 'a'"),
        (LINE, 1, "regression"),
    ],
)
def test_gains_need_positives(tree, y, message):
    with pytest.raises(SqlTreeError, match=message):
        tree.gains(pd.DataFrame({"x": [1.0], "y": [y]}), **({} if tree is LINE else {"positive": "a"}))


@pytest.mark.parametrize("missing", ["learn", "fractional"])
def test_coverage_is_the_share_of_rows_within_their_interval(penguins, missing):
    old, new = penguins
    tree = sqltree.train(old, "body_mass_g", max_depth=2, prune="none", missing=missing)
    found, known = tree.evaluate(new), new.dropna(subset="body_mass_g")
    ends = tree.predict_interval(known)
    assert found.coverage == pytest.approx(known["body_mass_g"].between(ends["q05"], ends["q95"]).mean())
    assert f"coverage  {found.coverage:.2%}" in str(found)
