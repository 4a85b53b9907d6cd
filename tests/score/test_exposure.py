"""A model that learnt a rate predicts it times each row's exposure."""

import pickle

import duckdb
import numpy as np
import pandas as pd
import pytest

import sqltree
from sqltree import SqlTreeError


def policies(n, seed):
    random = np.random.default_rng(seed)
    age, years = random.integers(18, 70, n), random.uniform(0.05, 3, n).round(2)
    return pd.DataFrame(
        {"age": age, "years": years, "claims": random.poisson(np.where(age < 30, 2, 0.5) * years)}
    )


OLD, NEW = policies(1500, 0), policies(1000, 1)
OPTIONS = {"exposure": "years", "task": "regression"}


@pytest.fixture(scope="module")
def tree():
    return sqltree.train(OLD, "claims", **OPTIONS)


@pytest.fixture(scope="module", params=["tree", "boosted"])
def model(request, tree):
    return tree if request.param == "tree" else sqltree.train_boosted(OLD, "claims", n_trees=30, **OPTIONS)


def test_predictions_and_intervals_are_the_rates_times_the_exposure(model):
    yearly = NEW.assign(years=1)
    assert model.predict(yearly)[NEW.age < 25].mean() == pytest.approx(2, rel=0.15)
    assert model.predict(NEW).sum() == pytest.approx(NEW.claims.sum(), rel=0.08)
    np.testing.assert_allclose(model.predict(NEW), model.predict(yearly) * NEW.years)
    np.testing.assert_allclose(
        model.predict_interval(NEW), model.predict_interval(yearly).mul(NEW.years, axis=0)
    )


def test_every_way_out_agrees(model, tmp_path):
    expected, con = model.predict(NEW), duckdb.connect()
    other = NEW.rename(columns={"years": "term"})
    con.register("other", other), con.register("policies", NEW)
    model.save(con, "m")
    model.score_into(
        other,
        tmp_path / "out.parquet",
        columns={"years": "term"},
        explain=True,
        contributions=True,
        method="shap",
    )
    for found in (
        pd.read_parquet(tmp_path / "out.parquet").prediction,
        con.sql("SELECT sqltree_predict_m(policies) AS p FROM policies").df().p,
        con.sql(model.to_sql(table="other", columns={"years": "term"})).df().prediction,
        sqltree.load(con, "m").predict(NEW),
        pickle.loads(pickle.dumps(model)).predict(NEW),
    ):
        np.testing.assert_allclose(found, expected)


@pytest.mark.parametrize("bad", [None, np.nan, 0, -1, np.inf])
def test_an_unusable_exposure_is_refused(tree, bad, tmp_path):
    rows = NEW[:3].assign(years=[1, bad, 2])
    for ask in (
        tree.predict,
        tree.predict_interval,
        tree.evaluate,
        tree.refit,
        lambda data: tree.score_into(data, tmp_path / "out.csv"),
        lambda data: sqltree.compare(tree, tree, data),
        lambda data: sqltree.train(OLD, "claims", validation=data, **OPTIONS),
    ):
        with pytest.raises(SqlTreeError, match=r"The exposure 'years' is .*above 0"):
            ask(rows)
    assert tree.evaluate(rows.assign(claims=[1, None, 0])).n_skipped == 1


def test_explanations_are_of_the_rate_and_need_no_exposure(model):
    ages, rates = NEW[["age"]], model.predict(NEW.assign(years=1))
    with pytest.raises(SqlTreeError, match="no column 'years'"):
        model.predict(ages)
    sums = model.contributions(ages).sum(axis=1)
    np.testing.assert_allclose(sums if isinstance(model, sqltree.Tree) else np.exp(sums), rates)
    assert model.reasons(ages).reason_1[NEW.age < 25].notna().all()
    assert model.effects(ages).effect.between(rates.min() - 1e-9, rates.max() + 1e-9).all()
    assert "rates per unit of years" in str(model)


def test_evaluation_is_of_the_counts_beside_the_overall_rate(model):
    found, predictions, ends = model.evaluate(NEW), model.predict(NEW), model.predict_interval(NEW)
    rate = NEW.claims.sum() / NEW.years.sum()
    assert found.rmse == pytest.approx(np.sqrt(((NEW.claims - predictions) ** 2).mean()))
    assert found.baseline == pytest.approx(np.sqrt(((NEW.claims - rate * NEW.years) ** 2).mean()))
    assert found.baseline_prediction == pytest.approx(rate) and "overall rate per years" in repr(found)
    assert found.coverage == pytest.approx(NEW.claims.between(ends.q05, ends.q95).mean())
    assert model.evaluate_by(NEW.assign(one="a"), "one").mean_score.item() == pytest.approx(
        predictions.mean()
    )
    assert not model.feature_drift(NEW).moved.any()


def test_comparison_with_a_model_that_has_no_exposure(tree):
    other = sqltree.train(OLD, "claims", task="regression", max_depth=2, prune="none")
    for a, b in ((tree, other), (other, tree)):
        found = sqltree.compare(a, b, NEW)
        assert (found.a.rmse, found.b.rmse) == pytest.approx((a.evaluate(NEW).rmse, b.evaluate(NEW).rmse))
    assert sqltree.compare(tree, tree, NEW).n_changed == 0


def test_cross_validation_and_validation_data_are_judged_on_counts(tree):
    fresh = tree.evaluate(NEW)
    assert sqltree.cross_validate(OLD, "claims", 3, **OPTIONS).rmse.mean() == pytest.approx(
        fresh.rmse, rel=0.1
    )
    for train in (sqltree.train, sqltree.train_boosted):
        model = train(OLD, "claims", validation=NEW, **OPTIONS)
        assert model.held_out["rmse"] == pytest.approx(model.evaluate(NEW).rmse, rel=0.01)


def test_refit_counts_rates():
    rows = NEW.assign(w=1 + NEW.age % 3)
    tree = sqltree.train(OLD.assign(w=1), "claims", weight="w", max_depth=1, prune="none", **OPTIONS).refit(
        rows
    )
    sums = rows[["claims", "years"]].mul(rows.w, axis=0).groupby(tree.apply(rows[["age"]])).sum()
    np.testing.assert_allclose(tree.nodes.value[1:], sums.claims / sums.years)
    assert tree.predict(rows) @ rows.w == pytest.approx(rows.claims @ rows.w)


def test_an_exposure_with_a_unit_is_read_as_in_training():
    def written(rows):
        return rows.assign(years=rows.years.astype(str) + " years")

    tree = sqltree.train(written(OLD), "claims", max_depth=1, **OPTIONS)
    new = written(NEW)
    np.testing.assert_allclose(tree.predict(new), tree.predict(NEW))
    np.testing.assert_allclose(duckdb.sql(tree.to_sql(table="new")).df().prediction, tree.predict(NEW))


def test_a_report_says_that_its_figures_are_rates(model, tmp_path):
    model.report(tmp_path / "report.html", NEW)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "rates per unit of years" in page and "The rate of claims per unit of years is" in page


def test_exposure_is_not_printed_as_rows(tree):
    assert "all rows  (1,500 rows, weight 2," in str(tree)


def test_drift_needs_no_exposure_without_the_target(model):
    assert model.drift(NEW[["age"]]).attrs["verdict"] == "steady"
