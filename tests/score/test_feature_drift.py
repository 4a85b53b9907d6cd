"""Drift by feature, and the one verdict: it alarms when something has changed, and only then."""

import json
import math
import pickle

import duckdb
import numpy as np
import pandas as pd
import pytest

import sqltree
from sqltree import SqlTreeError
from sqltree.score.evaluate.shift_tests import TOLERANCE, chi_square_tail, shift

pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqlTreeWarning")

FEATURES = ["income", "age", "amount", "plan"]
KINDS = {
    "tree": (sqltree.train, {"max_depth": 3}),
    "boosted": (sqltree.train_boosted, {"n_trees": 8, "learning_rate": 0.4, "early_stopping": True}),
    "forest": (sqltree.train_forest, {"n_trees": 30}),
}


def customers(n, seed):
    random = np.random.default_rng(seed)
    income = random.normal(45, 15, n).round(1)
    return pd.DataFrame(
        {
            "income": income,
            "age": random.integers(18, 80, n),
            "amount": random.lognormal(5, 1, n).round(2),
            "plan": random.choice(["basic", "plus", "gold"], n, p=[0.78, 0.15, 0.07]),
            "default": np.where(random.random(n) < 0.1 + 0.5 * (income <= 38), "yes", "no"),
            "grade": np.where(income > 48, "A", random.choice(list("BCDE"), n, p=[0.55, 0.15, 0.15, 0.15])),
        }
    )


TRAINING, NEW = customers(1500, 0), customers(400, 1)


def trained(kind, target="default", rows=TRAINING, **options):
    trainer, own = KINDS[kind]
    return trainer(rows, target, **{"features": FEATURES} | own | options)


@pytest.fixture(scope="module", params=KINDS)
def model(request):
    return trained(request.param)


@pytest.fixture(scope="module")
def tree():
    return trained("tree")


def verdict(model, rows, **options):
    return model.drift(rows, **options).attrs["verdict"]


def test_new_rows_and_trainings_own_are_steady(model):
    assert [verdict(model, rows) for rows in (NEW[:100], NEW, TRAINING)] == ["steady"] * 3


def test_a_forest_of_many_classes_is_steady_on_its_own_rows():
    forest = trained("forest", "grade")
    for model in (forest, forest.with_reference(TRAINING)):
        assert [verdict(model, rows) for rows in (NEW, TRAINING)] == ["steady"] * 2


def test_each_broken_column_is_named_without_the_target(model):
    rows = NEW[FEATURES].assign(
        income=NEW["income"].where(NEW["income"] < 40),
        amount=NEW["amount"] * 100,
        plan=NEW["plan"].replace("basic", "standard"),
    )
    found = model.drift(rows).attrs
    said = " ".join(found["reasons"])
    assert found["verdict"] == "moved"
    assert f"income is missing in {rows['income'].isna().mean():.0%} of the rows, against 0%" in said
    assert f"plan has a category that training never saw in {(NEW['plan'] == 'basic').mean():.0%}" in said
    assert "amount is above" in said
    assert [each["feature"] for each in found["features"][:4] if not each["moved"]] == ["age"]
    assert "The outcome was not checked" in found["unchecked"][0]
    assert json.loads(json.dumps(found)) == found


def test_every_class_counts():
    found = trained("tree", "grade").drift(NEW.assign(grade=NEW["grade"].where(NEW["grade"] == "A", "B")))
    assert (found.attrs["outcome"]["label"], found.attrs["outcome"]["moved"]) == ("B", True)


def test_an_outcome_that_moved_through_the_mix_is_told_from_one_that_did_not(model):
    rows = customers(3000, 2)
    poorer = model.drift(rows[rows["income"] < 42]).attrs["outcome"]
    riskier = model.drift(rows.assign(default=rows["default"].where(rows.index % 4 > 0, "yes"))).attrs[
        "outcome"
    ]
    assert [(each["moved"], each["only_mix"]) for each in (poorer, riskier)] == [(True, True), (True, False)]


def test_a_score_that_no_longer_ranks_alarms(model):
    rows = customers(1500, 3)
    found = model.drift(rows.assign(default=rows["default"].to_numpy()[::-1])).attrs
    assert (found["verdict"], found["outcome"]["moved"]) == ("moved", False)


def test_the_figures_by_hand():
    rows = pd.DataFrame({"kind": ["a"] * 500 + ["b"] * 400 + [None] * 100, "y": [0, 1] * 500})
    new = pd.DataFrame({"kind": ["a"] * 60 + ["b"] * 100 + [None] * 40})
    found = sqltree.train(rows, "y").feature_drift(new).iloc[0]
    psi = 0.2 * math.log(5 / 3) + 0.1 * math.log(5 / 4) + 0.1 * math.log(2)
    figures = ["psi", "chance", "missing_share", "train_missing_share", "unseen_share", "n_rows"]
    assert found[figures].tolist() == pytest.approx([psi, 2 * (1 / 1000 + 1 / 200), 0.2, 0.1, 0, 200])
    assert found["moved"]


def test_chance_seldom_alarms_at_any_size():
    random, shares = np.random.default_rng(0), np.array([*[0.12] * 8, 0.03, 0.009, 0.001])
    for size in (20, 100, 1000):
        draws = [[random.multinomial(n, shares) / n for n in (1000, size)] for _ in range(500)]
        found = [shift([before], after, 1000, size, n_apart=2) for before, after in draws]
        assert np.mean([each.is_beyond(TOLERANCE, 1) for each in found]) <= 0.01


@pytest.mark.parametrize(("statistic", "degrees"), [(3.841, 1), (5.991, 2), (16.919, 9), (67.505, 50)])
def test_the_chi_square_table(statistic, degrees):
    assert chi_square_tail(statistic, degrees) == pytest.approx(0.05, abs=1e-4)


def test_by_month_finds_when_it_began(tree):
    rows = customers(900, 4).assign(
        day=pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(900) // 10, "D")
    )
    rows.loc[rows["day"] >= "2024-03-01", "age"] = None
    found = tree.feature_drift(rows, by="day")
    assert found["day"].unique().tolist() == ["2024-01", "2024-02", "2024-03"]
    assert found.query("moved")[["day", "feature"]].to_numpy().tolist() == [["2024-03", "age"]]


def test_what_the_data_lacks_is_not_called_steady(tree):
    found = tree.drift(NEW[["income"]]).attrs
    assert [each["moved"] for each in found["features"]] == [False, None, None, None, False]
    assert "age, amount, plan" in found["unchecked"][0]


def test_an_untested_column_that_cannot_be_read_is_named(tree):
    with pytest.raises(SqlTreeError, match="'age'"):
        tree.drift(NEW.assign(age="unknown"))


def test_columns_of_every_kind():
    def rows(seed):
        random, table = np.random.default_rng(seed), customers(600, seed)
        return table.assign(
            day=pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 700, 600) + 700 * seed, "D"),
            flag=random.random(600) < 0.3,
            size=pd.Categorical(random.choice(["S", "M", "L"], 600), ["S", "M", "L"], ordered=True),
            wild=random.choice([-np.inf, -1e308, 0, np.nan, 1e308, np.inf], 600),
            shop=[f"shop's {each}" for each in random.integers(0, 300, 600)],
        )

    features = ["income", "day", "flag", "size", "wild", "shop"]
    tree = trained("tree", rows=rows(0), features=features, by="plan", date_parts=True, max_depth=1)
    assert pickle.loads(pickle.dumps(tree))._model == tree._model
    assert tree.drift(rows(1)).attrs["reasons"] == []
    found = tree.feature_drift(rows(1).assign(flag=True, size="S", wild=np.inf, plan="gold"))
    assert set(found.query("moved and kind == 'feature'")["feature"]) == {"flag", "size", "wild", "plan"}


@pytest.mark.parametrize(("n_rows", "n_shops"), [(150, 45), (1000, 400), (25_000, 12_000)])
def test_many_rare_categories_alarm_only_when_more_are_new(n_rows, n_shops):
    def rows(n, seed):
        shops = np.random.default_rng(seed).integers(0, n_shops, n)
        return pd.DataFrame({"shop": [f"s{each}" for each in shops], "y": shops % 2})

    tree = sqltree.train(rows(n_rows, 0), "y", features=["shop"], max_depth=1, prune="none")
    same = tree.feature_drift(rows(1000, 1)).iloc[0]
    assert (same["moved"], same["unseen_share"]) == (
        False,
        pytest.approx(same["train_unseen_share"], abs=0.05),
    )
    assert "never saw in 100%" in tree.feature_drift(rows(1000, 1).assign(shop="new"))["change"][0]


def test_the_rows_of_one_customer_are_one_piece_of_evidence():
    def rows(n, seed):
        return customers(n, seed).rename_axis("customer").reset_index().loc[np.arange(n).repeat(12)]

    tree = trained("tree", rows=rows(300, 0), entity="customer")
    assert [verdict(tree, rows(25, seed)) for seed in range(1, 4)] == ["steady"] * 3


def test_a_model_that_was_judged_on_later_rows_is_steady_within_its_span():
    def rows(seed):
        days = np.random.default_rng(seed).integers(0, 700, 700)
        sales = days + np.random.default_rng(seed + 1).normal(0, 20, 700)
        return pd.DataFrame({"day": pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D"), "sales": sales})

    assert verdict(trained("boosted", "sales", rows(0), features=["day"], time="day"), rows(2)) == "steady"


def test_rates_are_watched_whatever_the_exposure():
    def rows(years, rate, seed):
        table = customers(1500, seed).assign(years=years * np.linspace(0.5, 1, 1500))
        return table.assign(
            claims=np.random.default_rng(seed).poisson(rate * table["years"] * table["age"] / 50)
        )

    model = trained("boosted", "claims", rows(1, 0.5, 0), loss="poisson", exposure="years")
    assert [verdict(model, each) for each in (rows(4, 0.5, 1), rows(1, 1, 2))] == ["steady", "moved"]


def test_a_large_table_is_sampled_alike_in_any_order_and_with_many_copies():
    random = np.random.default_rng(0)
    x = np.where(random.random(40_000) < 0.7, 0, random.uniform(1, 100, 40_000))
    rows = pd.DataFrame({"x": x, "y": x > 30})
    first, second = (sqltree.train(each, "y", max_depth=1, prune="none") for each in (rows, rows[::-1]))
    assert first._model.distributions == second._model.distributions
    assert first._model.distributions[0].bins[0].share == pytest.approx(0.7, abs=0.02)
    assert verdict(first, rows, tolerance=0) == "steady"


def test_distributions_are_stored_as_rows_and_checked(model):
    with duckdb.connect() as con:
        model.save(con, "m")
        assert sqltree.load(con, "m")._model.distributions == model._model.distributions
        query = "SELECT share FROM sqltree_distributions WHERE name = 'plan' AND category = 'gold'"
        assert con.execute(query).fetchall() == [(pytest.approx((TRAINING["plan"] == "gold").mean()),)]
        con.execute("DELETE FROM sqltree_distributions WHERE category = 'gold'")
        with pytest.raises(SqlTreeError, match="no whole distribution of 'plan'"):
            sqltree.load(con, "m")


def test_a_new_normal(model):
    older = NEW.assign(amount=NEW["amount"] * 100)
    renewed = model.with_reference(older[FEATURES]) if model.n_leaves > 8 else model.refit(older)
    assert [verdict(renewed, rows) for rows in (older, NEW)] == ["steady", "moved"]
    assert renewed.drift(older.assign(default="yes")).attrs["outcome"]["moved"]


def test_a_few_rows_are_not_called_steady(tree):
    assert verdict(tree, NEW[:3]) == "unchecked"


def test_mistakes(tree):
    for tolerance in (-1, math.nan, "high", True):
        with pytest.raises(SqlTreeError, match="tolerance must be"):
            tree.drift(NEW, tolerance=tolerance)
    with pytest.raises(SqlTreeError, match="no rows"):
        tree.feature_drift(NEW[:0])
    with pytest.raises(SqlTreeError, match="'income'"):
        tree.feature_drift(NEW.drop(columns="income"))
    with pytest.raises(SqlTreeError, match="Did you mean 'plan'"):
        tree.feature_drift(NEW, by="plann")


def test_a_mean_far_from_zero_is_counted_alike_in_any_order_and_watched():
    rows = NEW.assign(y=1e12 + NEW["income"] / 15, w=NEW["age"] / 7)
    first, second = (trained("tree", "y", each, weight="w", prune="none") for each in (rows, rows[::-1]))
    assert first._model.distributions == second._model.distributions
    assert [verdict(first, rows.assign(y=rows["y"] + rise)) for rise in (0, 1)] == ["steady", "moved"]
