"""Times the probabilities of 100 trees for rows in memory, beside a peer's model of the same shape.

A forest of 30 classes is timed beside one of two.
"""

import os
from collections.abc import Callable, Mapping
from functools import partial
from statistics import median

import duckdb
import numpy as np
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
SMALL_ROWS, FEWER_SCORED_ROWS = 10_000, 200_000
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
    _unlimited_depth(features[:SMALL_ROWS], y[:SMALL_ROWS], rows[:FEWER_SCORED_ROWS])
    _many_classes(features[:SMALL_ROWS], rows[:FEWER_SCORED_ROWS])


def _unlimited_depth(features: pd.DataFrame, y: "pd.Series[int]", rows: pd.DataFrame) -> None:
    forest = sqltree.train_forest(features.assign(y=y), "y")
    peer = RandomForestClassifier(random_state=0, n_jobs=-1).fit(features, y)
    scorers = {"scikit-learn": peer.predict_proba, "`predict_proba`": forest.predict_proba}
    _compare("forest, no limit on depth", {name: partial(each, rows) for name, each in scorers.items()})


def _many_classes(features: pd.DataFrame, rows: pd.DataFrame) -> None:
    signal = features.iloc[:, :4].sum(axis=1) + np.random.default_rng(0).normal(0, 0.3, len(features))
    scorers = {}
    for count in (2, 30):
        classes = pd.qcut(signal, count, labels=False)
        forest = sqltree.train_forest(features.assign(y=classes), "y", task="classification")
        scorers[f"{count} classes"] = partial(forest.predict_proba, rows)
    _compare("forest, no limit on depth", scorers)


def _compare(kind: str, scorers: Mapping[str, Callable[[], object]]) -> None:
    """The scorers take turns. The first is the peer."""
    rounds = [[timed(score) for score in scorers.values()] for _ in range(REPEATS)]
    medians = list(map(median, zip(*rounds, strict=True)))
    for name, seconds in zip(scorers, medians, strict=True):
        print_row(kind, name, f"{seconds:.1f}", f"{seconds / medians[0]:.2f}")
