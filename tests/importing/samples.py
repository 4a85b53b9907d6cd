"""Tables for the real libraries to learn from, and rows that try every way through what they learn."""

import warnings
from functools import cache

import lightgbm
import numpy as np
import pandas as pd
import xgboost

import sqltree

NUMBERS = ["size", "gappy", "sparse", "flag"]
COLOURS = ["red", "NA", "blue", "it's", "", "green", "Red "]


@cache
def table(n=600):
    """The features, and a number that depends on them all."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "size": random.normal(size=n).round(2),
            "gappy": np.where(random.random(n) < 0.25, np.nan, random.normal(size=n) * 1e3),
            "colour": pd.Categorical(random.choice([*COLOURS, None], n), COLOURS),
            "sparse": random.choice([0, 0, 0, -2.5, -1, 0.1, 1, 3], n),
            "grade": pd.Categorical(random.choice(["low", "mid", "high"], n), ["low", "mid", "high"], True),
            "shop": pd.Categorical(random.choice(np.arange(40) * 10 + 5, n)),
            "flag": random.random(n) < 0.4,
        }
    )
    signal = frame["size"] + frame.gappy.fillna(2e3) / 1e3 + 2 * frame.colour.isin(["NA", "green", ""])
    signal += 2 * (frame["sparse"] == 0) + frame["sparse"] / 2 + frame.grade.cat.codes + frame.flag
    signal += 2 * (frame.shop.astype(int) % 30 == 5) + 2 * frame.colour.isna()
    return frame, signal + random.normal(size=n) / 2


def target(kind):
    signal = table()[1]
    labels = np.array(["a", "b", "c"])
    return {
        "number": signal,
        "count": np.exp(signal / 4).round() + 1,
        "share": signal.rank() / 601,
        "two": (signal > signal.quantile(0.3)).astype(int),
        "three": pd.qcut(signal, 3, labels=False),
        "words": labels[pd.qcut(signal, 3, labels=False)],
    }[kind]


def fitted(estimator, kind, columns=None, **options):
    frame = table()[0]
    return estimator.fit(frame if columns is None else frame[columns], target(kind), **options)


def lgbm(kind="two", columns=None, **options):
    make = lightgbm.LGBMClassifier if kind in ("two", "three", "words") else lightgbm.LGBMRegressor
    usual = {"n_estimators": 6, "num_leaves": 12, "learning_rate": 0.5, "min_child_samples": 5}
    usual |= {"min_data_per_group": 5, "cat_smooth": 1, "verbose": -1, "n_jobs": 1}
    return fitted(make(**usual | options), kind, columns)


def xgb(kind="two", columns=None, **options):
    make = xgboost.XGBClassifier if kind in ("two", "three") else xgboost.XGBRegressor
    usual = {"n_estimators": 6, "max_depth": 4, "enable_categorical": columns is None, "n_jobs": 1}
    return fitted(make(**usual | options), kind, columns)


def probes(imported, per_feature=240):
    """Rows of training, with one number at a time on and beside a threshold, as a double and a float32."""
    frame = table()[0][imported.features]
    nodes, random, parts = imported.nodes.dropna(subset="threshold"), np.random.default_rng(1), [frame]
    for name, cuts in nodes.groupby("split_feature").threshold:
        if frame[name].dtype != float:
            continue
        cuts = cuts.unique()
        singles = cuts.astype("float32")
        values = [
            cuts,
            singles,
            *(np.nextafter(each, way * np.inf) for each in (cuts, singles) for way in (1, -1)),
        ]
        values = random.permutation(np.concatenate(values))[:per_feature]
        values = np.tile([*values, 0.0, -0.0, 1e-36, -1e-36, 2e-35, -999, -999.00001, 1e30, np.nan], 3)
        parts.append(frame.sample(len(values), replace=True, random_state=1).assign(**{name: values}))
    return pd.concat(parts, ignore_index=True)


def answers(model, rows):
    """Of sqltree's model or a library's."""
    is_classifier = hasattr(model, "classes_") or getattr(model, "task", None) == "classification"
    with warnings.catch_warnings(action="ignore", category=sqltree.SqlTreeWarning):
        return np.asarray(model.predict_proba(rows) if is_classifier else model.predict(rows))


def check_same(imported, original, tolerance=1e-9, rows=None):
    rows = probes(imported) if rows is None else rows
    np.testing.assert_allclose(
        answers(imported, rows), answers(original, rows), rtol=tolerance, atol=tolerance
    )
