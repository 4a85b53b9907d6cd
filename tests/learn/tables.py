"""Tables on which a careless way of holding rows out flatters a model, and the three learners."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

import sqltree

LEARNERS = {
    "tree": sqltree.train,
    "forest": partial(sqltree.train_forest, n_trees=20),
    "boosted": partial(sqltree.train_boosted, n_trees=30),
}
each_learner = pytest.mark.parametrize("train", LEARNERS.values(), ids=LEARNERS)
each_ensemble = pytest.mark.parametrize("train", list(LEARNERS.values())[1:], ids=list(LEARNERS)[1:])


def customers(n_customers=200, n_each=8):
    """The target is one coin flip for each customer, whose income and age are fixed."""
    random = np.random.default_rng(0)
    own = {
        "customer_id": np.arange(n_customers),
        "income": random.normal(50_000, 9_000, n_customers).round(),
        "age": random.integers(18, 80, n_customers),
        "y": random.choice(["no", "yes"], n_customers),
    }
    rows = pd.DataFrame({name: np.repeat(values, n_each) for name, values in own.items()})
    return rows.assign(spend=random.gamma(2, 30, len(rows))).sample(frac=1, random_state=0)


def walk(n_days=500):
    """A random walk with steps of 1, beside a feature of noise."""
    random = np.random.default_rng(0)
    days = pd.date_range("2020-01-01", periods=n_days)
    return pd.DataFrame({"day": days, "x": random.random(n_days), "y": random.normal(size=n_days).cumsum()})


def noise(n_rows, rate=0.5):
    random = np.random.default_rng(0)
    features = pd.DataFrame(random.random((n_rows, 3)), columns=["a", "b", "c"])
    return features.assign(y=np.where(random.random(n_rows) < rate, "yes", "no"))


def plane(n_rows, seed=0):
    """30a + 10b + N(0, 1)."""
    random = np.random.default_rng(seed)
    a, b = random.random((2, n_rows))
    return pd.DataFrame({"a": a, "b": b, "y": 30 * a + 10 * b + random.normal(size=n_rows)})
