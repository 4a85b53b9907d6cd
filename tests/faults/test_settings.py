"""No setting of the caller's connection changes a model or an answer, and none is changed."""

import duckdb
import numpy as np
import pandas as pd
import pytest

import sqltree
from sqltree import Table

pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqlTreeWarning")

UNUSUAL = {
    "default_order": "desc",
    "default_null_order": "nulls_first",
    "default_collation": "nocase.noaccent",
    "integer_division": True,
    "ieee_floating_point_ops": False,
    "TimeZone": "Pacific/Chatham",
    "preserve_identifier_case": "lowercase",
    "scalar_subquery_error_on_multiple_rows": False,
}
ROWS = Table("loans")
FEATURES = ["Income", "visits", "Grade", "opened", "born", "rent"]
SMALL = {"max_depth": 3}
CASES = {
    "tree": (sqltree.train, "defaulted", SMALL | {"date_parts": {"opened": ["hour", "weekday", "month"]}}),
    "c45": (sqltree.train, "band", {"algorithm": "c45", "weight": "weight"}),
    "many classes": (sqltree.train, "kind", SMALL | {"prune": "none", "weight": "weight"}),
    "regression": (sqltree.train, "loss", SMALL | {"time": "opened", "by": "region"}),
    "counts": (sqltree.train, "claims", SMALL | {"exposure": "weight", "entity": "customer"}),
    "forest": (sqltree.train_forest, "band", SMALL | {"n_trees": 5}),
    "forest of numbers": (sqltree.train_forest, "loss", SMALL | {"n_trees": 5}),
    "boosted": (sqltree.train_boosted, "defaulted", SMALL | {"n_trees": 6, "subsample": 0.7}),
    "quantile": (sqltree.train_boosted, "loss", SMALL | {"n_trees": 4, "loss": "quantile", "quantile": 0.9}),
}


def loans(n_rows=600):
    random = np.random.default_rng(0)
    income, visits = random.normal(50, 15, n_rows), random.integers(0, 9, n_rows)
    grade, hours = random.choice(["a", "A", "á", "b", None], n_rows), random.integers(0, 5000, n_rows)
    year, rent = random.integers(39, 88, n_rows), random.integers(5, 20, n_rows) * 100
    risk = (income < 45) + 1.5 * (grade == "A") + (hours % 24 > 15) + (year > 70) + (rent > 1200) + visits / 8
    risk = risk + random.normal(0, 0.4, n_rows)
    return pd.DataFrame(
        {
            "Income": np.where(random.random(n_rows) < 0.1, np.nan, income),
            "visits": visits,
            "Grade": grade,
            "opened": pd.Timestamp("2024-01-01", tz="UTC") + pd.to_timedelta(hours, unit="h"),
            "born": [f"16MAR{each}" for each in year],
            "rent": [f"${each:,}" for each in rent],
            "region": random.choice(["north", "North", "south"], n_rows),
            "customer": [f"{'cC'[at % 2]}{at // 6}" for at in range(n_rows)],
            "weight": random.integers(1, 4, n_rows),
            "defaulted": np.where(risk > 2.8, "yes", "no"),
            "band": np.array(["e", "é", "f"])[np.digitize(risk, [1.7, 2.8])],
            "kind": [f"k{each:.0f}" for each in np.floor(risk * 8)],
            "loss": risk,
            "claims": random.poisson(np.exp(risk / 3)),
        }
    )


def connection(settings):
    con = duckdb.connect()
    con.from_df(loans()).create("loans")
    for name, value in settings.items():
        con.execute(f"SET {name} = ?", [value])
    return con


def settings_of(con):
    return sorted(con.execute("SELECT name, value FROM duckdb_settings()").fetchall())


def answers(con, train, target, options, in_full):
    """The model, and what it says about the rows."""
    model = train(ROWS, target, features=FEATURES, con=con, **options)
    assert model.depth > 1
    model.save(con, "m")
    found = {"nodes": model.nodes, "held out": str(model.held_out), "sql": model.to_sql()}
    found |= {"loaded": sqltree.load(con, "m").nodes, "report": str(model.load_report)}
    found["macro"] = con.execute("SELECT sqltree_predict_m(loans) AS answer FROM loans").df()
    found |= {"predictions": model.predict(ROWS, con=con), "evaluation": str(model.evaluate(ROWS, con=con))}
    if not in_full:
        return found
    methods = ["explain", "contributions", "drift", "feature_drift"]
    methods += ["gains", "reasons"] if model.classes else ["predict_interval"]
    found |= {name: getattr(model, name)(ROWS, con=con) for name in methods}
    found["shap"] = model.contributions(ROWS, method="shap", con=con)
    found["segments"] = model.evaluate_by(ROWS, "Grade", con=con)
    found |= {f"effects of {name}": model.effects(ROWS, name, con=con) for name in ("Grade", "visits")}
    if train is sqltree.train:
        found["refitted"] = model.refit(ROWS, con=con).nodes
    return found


@pytest.mark.parametrize("name", CASES)
def test_a_model_and_its_answers_are_the_same(name):
    with connection({}) as usual, connection(UNUSUAL) as unusual:
        before = settings_of(unusual)
        in_full = name in ("tree", "regression", "boosted")
        expected, found = (answers(con, *CASES[name], in_full) for con in (usual, unusual))
        assert settings_of(unusual) == before
    for what, answer in found.items():
        if isinstance(answer, str):
            assert answer == expected[what], what
        else:
            frames = pd.DataFrame(answer), pd.DataFrame(expected[what])
            pd.testing.assert_frame_equal(*frames, rtol=1e-9, atol=1e-12, obj=what)


def test_a_file_is_read_and_written_alike(tmp_path):
    loans().to_csv(source := tmp_path / "loans.csv", index=False)
    written = []
    for settings in ({}, UNUSUAL):
        with connection(settings) as con:
            tree = sqltree.train(source, "loss", features=FEATURES, max_depth=5, prune="none", con=con)
            for data in (source, ROWS):
                tree.score_into(data, tmp_path / "scored.csv", interval=True, replace=True, con=con)
                written.append(
                    pd.read_csv(
                        tmp_path / "scored.csv", converters={"opened": lambda text: pd.Timestamp(text).value}
                    )
                )
    assert all(map(pd.DataFrame.equals, written[2:], written[:2]))


def test_another_calendar_is_refused_only_where_it_would_shift_a_value():
    with connection({"Calendar": "buddhist"}) as con:
        options = {"max_depth": 2, "prune": "none", "con": con}
        with pytest.raises(sqltree.SqlTreeError, match="SET Calendar = 'gregorian'"):
            sqltree.train(ROWS, "defaulted", features=["opened"], date_parts=["hour"], **options)
        tree = sqltree.train(ROWS, "defaulted", features=["born"], **options)
    assert tree.load_report.columns[0].span == ("1939-03-16", "1987-03-16")
