"""Partial dependence against scoring the changed rows, and the figures of segments against scikit-learn's."""

import json
from datetime import date

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import sqltree
from sqltree import SqlTreeError
from tests.cli.running import invoke, success

FEATURES = ["age", "calls", "plan", "joined", "flat"]


@pytest.fixture(scope="module")
def rows():
    rng, n = np.random.default_rng(0), 900
    frame = pd.DataFrame(
        {
            "age": np.where(rng.random(n) < 0.1, np.nan, rng.uniform(18, 80, n)),
            "calls": rng.integers(0, 5, n),
            "plan": rng.choice(["basic", "it's", "Basic"], n),
            "joined": [date(2020 + int(each), 1, 1) for each in rng.integers(0, 3, n)],
            "flat": 1.5,
            "shop": rng.choice([10, 9, 100], n),
        }
    )
    risk = frame["age"].fillna(90) / 30 + frame["calls"] * (frame["plan"] == "basic") + rng.normal(size=n)
    risk += frame["joined"] > date(2021, 6, 1)
    return frame.assign(
        risk=risk, y=np.where(risk > 3.5, "yes", "no"), grade=pd.qcut(risk, 3, labels=list("abc"))
    )


@pytest.fixture(scope="module", params=["tree", "c45", "boosted"])
def model(request, rows):
    if request.param == "boosted":
        return sqltree.train_boosted(rows, "y", features=FEATURES, n_trees=8, early_stopping=False)
    algorithm = "c45" if request.param == "c45" else "cart"
    return sqltree.train(rows, "y", features=FEATURES, algorithm=algorithm, prune="none", max_depth=4)


def test_an_effect_is_the_mean_score_with_the_value_in_every_row(rows, model):
    found = model.effects(rows)
    assert list(found) == ["feature", "value", "effect", "n_rows"]
    assert found.groupby("feature")["n_rows"].sum().to_dict() == dict.fromkeys(FEATURES, len(rows))
    assert found.query("feature == 'calls'")["value"].tolist() == [0, 1, 2, 3, 4]
    ages = found.query("feature == 'age'")["value"].tolist()
    assert len(ages) == 21 and ages[-1] is None and ages[:-1] == sorted(ages[:-1])
    for feature, value, effect, _ in found.iloc[[0, *range(17, len(found))]].to_numpy():
        changed = rows.assign(**{feature: np.nan if value is None else value})
        assert effect == pytest.approx(model.predict_proba(changed)["yes"].mean()), (feature, value)


def test_effects_of_numbers_of_many_classes_and_of_a_sample(rows):
    options = {"features": FEATURES, "prune": "none", "max_depth": 3}
    numbers, grades = (sqltree.train(rows, target, **options) for target in ("risk", "grade"))
    found = numbers.effects(rows, ["calls"])
    assert found["effect"].tolist() == pytest.approx(
        [numbers.predict(rows.assign(calls=n)).mean() for n in range(5)]
    )
    many = numbers.effects(pd.concat([rows] * 500), "calls")
    assert many["effect"].tolist() == pytest.approx(found["effect"].tolist(), abs=0.02)
    each = grades.effects(rows, ["plan"])
    assert each.groupby("value")["effect"].sum().tolist() == pytest.approx([1, 1, 1])
    assert each.query("label == 'b'")["effect"].tolist() == pytest.approx(
        grades.effects(rows, ["plan"], label="b")["effect"].tolist()
    )
    assert numbers.effects(rows, backend="polars")["value"].to_list()[-1] == "1.5"


def test_each_segment_has_the_figures_of_its_rows(rows, model):
    found = model.evaluate_by(rows, "shop")
    assert found["shop"].tolist() == [9, 10, 100]
    for record in found.to_dict("records"):
        own = rows[rows["shop"] == record["shop"]]
        actual, flagged, scores = (
            own["y"] == "yes",
            model.predict(own) == "yes",
            model.predict_proba(own)["yes"],
        )
        expected = {
            "n_rows": len(own),
            "outcome_rate": actual.mean(),
            "mean_score": scores.mean(),
            "share_flagged": flagged.mean(),
            "recall": flagged[actual].mean(),
            "false_positive_rate": flagged[~actual].mean(),
            "auc": metrics.roc_auc_score(actual, scores.round(12)),
        }
        assert {name: record[name] for name in expected} == pytest.approx(expected)


def test_intervals_hold_the_whole_populations_figures_95_times_in_100(rows):
    rng, options = np.random.default_rng(1), {"features": FEATURES, "prune": "none", "max_depth": 3}
    draws = rows.sample(40_000, replace=True, random_state=0).assign(
        batch=rng.integers(0, 400, 40_000), all=1
    )
    for target, names in (("y", ["outcome_rate", "recall", "auc"]), ("risk", ["bias", "mae", "rmse"])):
        tree = sqltree.train(rows, target, **options)
        whole, found = tree.evaluate_by(draws, "all").iloc[0], tree.evaluate_by(draws, "batch")
        for name in names:
            covered = ((found[f"{name}_low"] <= whole[name]) & (whole[name] <= found[f"{name}_high"])).mean()
            assert 0.91 < covered < 0.995, name
    assert whole["rmse"] == pytest.approx(tree.evaluate(draws).rmse)


def test_a_missing_segment_is_last_and_what_cannot_be_measured_is_nan(rows, model):
    found = model.evaluate_by(rows.assign(kind=rows["y"].where(rows["calls"] > 0)), "kind")
    assert found["kind"].tolist() == ["no", "yes", None]
    assert found["auc"].isna().tolist() == [True, True, False]
    assert found["outcome_rate_low"][0] == 0 < found["outcome_rate_high"][0] < 0.01


def test_refusals(rows, model):
    for ask, words in (
        (lambda: model.effects(rows, ["agee"]), "Did you mean 'age'"),
        (lambda: model.effects(rows[:0]), "no rows"),
        (lambda: model.evaluate_by(rows, "shops"), "Did you mean 'shop'"),
        (
            lambda: model.evaluate_by(pd.concat([rows] * 2).assign(id=range(1800)), "id"),
            "at most 1,000 segments",
        ),
        (lambda: model.evaluate_by(rows.assign(y=None), "shop"), "No row has a value of 'y'"),
    ):
        with pytest.raises(SqlTreeError, match=words):
            ask()


def test_the_commands(rows, model, tmp_path, capfd):
    db, data = tmp_path / "m.duckdb", tmp_path / "rows.csv"
    model.save(db, "m")
    rows.to_csv(data, index=False)

    def run(*words):
        return success(invoke(capfd, *words, "--db", db))

    found = json.loads(run("effects", "m", data, "--features", "calls,joined", "--json"))
    assert [each["effect"] for each in found] == pytest.approx(
        model.effects(rows, ["calls", "joined"])["effect"].tolist()
    )
    assert [each["shop"] for each in json.loads(run("evaluate-by", "m", data, "--by", "shop", "--json"))] == [
        9,
        10,
        100,
    ]
    scored = run(
        "predict", "m", data, "--contributions", "--reasons", 1, "--method", "shap", "--codes", "age=R1"
    )
    assert "contribution_base" in scored and ",R1," in scored
    sql = run("sql", "m", "--output", "probability,reasons", "--codes", "age=R1")
    assert '"probability_yes"' in sql and "'R1'" in sql
