import numpy as np
import pandas as pd


def loans(n_rows=400, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "id": np.arange(n_rows),
            "Income": np.where(random.random(n_rows) < 0.1, np.nan, random.normal(50, 15, n_rows)),
            "age": random.integers(18, 80, n_rows),
            "region": random.choice(["north", "south", "it's \\ east"], n_rows),
        }
    )
    risk = (
        (frame["Income"].fillna(30) < 45) * 2.0 + (frame["region"] == "south") + random.normal(0, 0.7, n_rows)
    )
    return frame.assign(
        defaulted=np.where(risk > 1.8, "yes", "no"),
        grade=np.array(list("abc"))[np.digitize(risk, [0.5, 2])],
        loss=risk + frame["age"] / 40,
    )


FEATURES = ["Income", "age", "region"]
