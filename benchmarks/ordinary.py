"""Boosting and the default tree with no options on everyday tables, in CPU time beside LightGBM's."""

import time
import warnings
from collections.abc import Callable
from statistics import geometric_mean, median
from typing import Any

import pandas as pd
from sklearn import metrics

import sqltree
from benchmarks import datasets
from benchmarks.accuracy import lightgbm_for
from benchmarks.table import print_row, start_table

SMALL = range(1_000, 10_001)
SAMPLES = {"adult": 15_000, "bank-marketing": 25_000}
"""Parts of these sets stand for tables between the small ones and their own size."""


def main() -> None:
    tables = {name: datasets.case_frame(name) for name in [*datasets.reference_sets(), *datasets.PUBLIC]}
    tables |= {
        f"part of {name}": (tables[name][0].sample(n, random_state=0), tables[name][1])
        for name, n in SAMPLES.items()
    }
    start_table("table", "rows", "LightGBM", "boosted", "ratio", "its error", "LightGBM's", "one tree")
    ratios = []
    for name, (table, target) in sorted(tables.items(), key=lambda item: len(item[1][0])):
        if SMALL.start <= len(table) <= 50_000:
            with warnings.catch_warnings(action="ignore"):
                ratio = compare(name, table, target)
            ratios += [ratio] if len(table) in SMALL else []
    print(f"\nFrom 1,000 to 10,000 rows, the geometric mean of the ratios is {geometric_mean(ratios):.0f}.")


def compare(name: str, table: pd.DataFrame, target: str) -> float:
    """Prints a row, and returns the ratio. The error is the log loss or RMSE on a held-out fifth."""
    is_held = (table["fold"] < 2) & table[target].isin(table[target][table["fold"] >= 2])
    is_held = is_held if task_of(table[target]) == "classification" else table["fold"] < 2
    table = table.drop(columns="fold")
    texts = [column for column in table.select_dtypes(exclude="number") if column != target]
    task = task_of(table[target])
    features, y = table.astype(dict.fromkeys(texts, "category")).drop(columns=target), table[target]
    options = {"task": task, "categorical": texts, "progress": False}

    runs = [_timed(lambda: lightgbm_for(task).fit(features[~is_held], y[~is_held])) for _ in range(3)]
    peer, peer_seconds = runs[0][0], median(seconds for _, seconds in runs)
    model, seconds = _timed(lambda: sqltree.train_boosted(table[~is_held], target, **options))
    _, tree_seconds = _timed(lambda: sqltree.train(table[~is_held], target, **options))
    if task == "regression":
        predictions = model.predict(table[is_held]), peer.predict(features[is_held])
        errors = [metrics.root_mean_squared_error(y[is_held], each) for each in predictions]
    else:
        shares = (
            model.predict_proba(table[is_held])[list(peer.classes_)],
            peer.predict_proba(features[is_held]),
        )
        errors = [metrics.log_loss(y[is_held], each, labels=peer.classes_) for each in shares]
    print_row(
        name,
        f"{len(table):,}",
        f"{peer_seconds:.2f}",
        f"{seconds:.1f}",
        f"{seconds / peer_seconds:.0f}",
        *(f"{error:,.0f}" if error > 100 else f"{error:.3f}" for error in errors),
        f"{tree_seconds:.1f}",
    )
    return seconds / peer_seconds


def task_of(y: "pd.Series[Any]") -> str:
    return "regression" if pd.api.types.is_numeric_dtype(y) and y.nunique() > 20 else "classification"


def _timed(fit: Callable[[], Any]) -> tuple[Any, float]:
    start = time.process_time()
    model = fit()
    return model, time.process_time() - start
