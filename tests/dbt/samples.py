"""Orders whose text is awkward in Jinja, YAML and SQL, and whose columns need each kind of reading."""

import functools

import numpy as np
import pandas as pd

import sqltree

PLANS = ["{{ x }}", "{% endmacro %}", "{# c #}", 'it\'s: "b"', "two\r\nlines", "好"]
SIZES = ["small", "medium", "large"]


@functools.cache
def orders():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "plan {{ p }}": rng.choice(PLANS, 600),
            "size": rng.choice(SIZES, 600),
            "spend": rng.uniform(0, 100, 600),
            "visits": rng.integers(0, 30, 600).astype(str),
            "day": (pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 366, 600), "D")).date,
        }
    )
    risks = [
        frame["plan {{ p }}"].isin(PLANS[::2]),
        frame["size"] == "large",
        frame["spend"] > 60,
        frame["visits"].astype(int) < 10,
        pd.to_datetime(frame["day"]).dt.day_of_week > 4,
    ]
    frame.loc[::11, "spend"] = None
    return frame.assign(risk=sum(risks), churn=np.where(sum(risks) > 2, "{{ yes }}", "no: #1"))


@functools.cache
def orders_tree(target="churn", **options):
    others = {"churn": {"threshold": 0.3}, "risk": {"task": "regression"}}[target]
    return sqltree.train(
        orders(),
        target,
        features=list(orders().columns[:5]),
        ordered={"size": SIZES},
        date_parts=["weekday"],
        prune="none",
        max_depth=5,
        **others | options,
    )
