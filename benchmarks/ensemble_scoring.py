"""Times the probabilities of 100 trees for rows in memory, beside a peer's model of the same shape."""

import os
from collections.abc import Callable, Mapping
from statistics import median

import duckdb
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.ensemble import RandomForestClassifier

import sqltree
from benchmarks import datasets
from benchmarks.keeping import timed
from benchmarks.table import print_row, start_table
from benchmarks.training import DEEP, HUNDRED_ROUNDS, LIGHTGBM_ROUNDS

TRAINING_ROWS = 100_000
SCORED_ROWS = 1_000_000
REPEATS = 3


def main() -> None:
    training = pd.read_parquet(datasets.generated("standard", TRAINING_ROWS).train)
    features, y = training.drop(columns="y"), training["y"]
    rows = pd.read_parquet(datasets.generated("standard", SCORED_ROWS).train, columns=list(features))
    boosted = sqltree.train_boosted(training, "y", **HUNDRED_ROUNDS)
    lightgbm = LGBMClassifier(verbose=-1, n_jobs=os.cpu_count(), **LIGHTGBM_ROUNDS).fit(features, y)
    forest = sqltree.train_forest(training, "y", **DEEP)
    sklearn = RandomForestClassifier(random_state=0, n_jobs=-1, **DEEP).fit(features, y)
    start_table("model", "scorer", "seconds", "ratio")
    with duckdb.connect() as con:
        con.from_df(rows).create("scored")
        for model, name, peer in ((boosted, "LightGBM", lightgbm), (forest, "scikit-learn", sklearn)):
            query = f"SELECT {model.to_sql(output='probability', label=1)} FROM scored"
            scorers = {
                name: lambda peer=peer: peer.predict_proba(rows),
                "exported SQL": lambda query=query: con.execute(query).fetchnumpy(),
                "`predict_proba`": lambda model=model: model.predict_proba(rows),
            }
            _compare(model.kind, scorers)


def _compare(kind: str, scorers: Mapping[str, Callable[[], object]]) -> None:
    """The scorers take turns. The first is the peer."""
    rounds = [[timed(score) for score in scorers.values()] for _ in range(REPEATS)]
    medians = list(map(median, zip(*rounds, strict=True)))
    for name, seconds in zip(scorers, medians, strict=True):
        print_row(kind, name, f"{seconds:.1f}", f"{seconds / medians[0]:.2f}")
