"""Generated tables on which sampling, coarse bins or an early stop would cost an ensemble its accuracy."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor

import sqltree
from benchmarks import datasets
from benchmarks.accuracy import lightgbm_for, peer_figures
from benchmarks.ordinary import task_of
from benchmarks.table import print_row, start_table

TEST_ROWS = 100_000


def friedman(random: np.random.Generator, rows: int) -> pd.DataFrame:
    x = random.random((10, rows))
    y = 10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4]
    return _frame(x, y + random.normal(0, 0.1, rows))


def long_tail(random: np.random.Generator, rows: int) -> pd.DataFrame:
    x = random.standard_normal((30, rows))
    x[0] = np.exp(x[0])
    return _frame(x, 5 * x[0] + x[1] + random.normal(0, 0.3, rows))


def small_slice(random: np.random.Generator, rows: int) -> pd.DataFrame:
    x = random.standard_normal((4, rows))
    x[2] = random.random(rows) < 0.005
    return _frame(x, x[0] + 3 * x[2] * np.sign(x[1]) + random.standard_normal(rows))


def one_extreme(random: np.random.Generator, rows: int) -> pd.DataFrame:
    x = random.standard_normal((3, rows))
    y = 2 * x[0] + random.normal(0, 0.2, rows)
    y[0] = 99_999_999
    return _frame(x, y)


def _frame(x: Any, y: Any) -> pd.DataFrame:
    return pd.DataFrame({f"x{f}": column for f, column in enumerate(x)} | {"y": y})


def _rmse(rows: pd.DataFrame, predicted: Any) -> float:
    return float(np.sqrt(np.mean((rows["y"] - predicted) ** 2)))


def _rmse_in_slice(rows: pd.DataFrame, predicted: Any) -> float:
    """Against the target without its noise."""
    errors = rows["x0"] + 3 * np.sign(rows["x1"]) - predicted
    return float(np.sqrt(np.mean(errors[rows["x2"] == 1] ** 2)))


@dataclass(frozen=True)
class Case:
    make: Callable[[np.random.Generator, int], pd.DataFrame]
    rows: int
    kind: str
    error: Callable[[pd.DataFrame, Any], float]
    n_tables: int = 1
    """The figures are the means of so many, where one would be a matter of luck."""


CASES = {
    "Friedman's first function: RMSE": Case(friedman, 250_000, "boosted", _rmse),
    "Friedman's first function, a forest: RMSE": Case(friedman, 250_000, "forest", _rmse),
    "A log-normal feature among 30: MAE": Case(
        long_tail, 30_000, "boosted", lambda rows, p: (rows["y"] - p).abs().mean()
    ),
    "A slice of 0.5%: RMSE inside it": Case(small_slice, 30_000, "boosted", _rmse_in_slice, 6),
    "One extreme target, a forest: median error": Case(
        one_extreme, 2_000, "forest", lambda rows, p: (rows["y"] - p).abs().median()
    ),
}


def main() -> None:
    start_table("case", "rows", "sqltree", "peer", "ratio", "CPU seconds", "peer's")
    for name in CASES:
        compare(name)
    start_table("boosted, ten folds", "sqltree", "LightGBM")
    for name in ("attrition", "bikes", "ames"):
        compare_public(name)


def compare(name: str) -> None:
    case = CASES[name]
    ours, theirs, *seconds = np.mean([_measured(case, seed) for seed in range(case.n_tables)], axis=0)
    errors = f"{ours:.3f}", f"{theirs:.3f}", f"{ours / theirs:.2f}"
    print_row(name, f"{case.rows:,}", *errors, *(f"{each:.1f}" for each in seconds))


def _measured(case: Case, seed: int) -> list[float]:
    """Our error and the peer's, and then the CPU seconds of each."""
    random = np.random.default_rng(seed)
    train, test = case.make(random, case.rows), case.make(random, TEST_ROWS)
    is_forest = case.kind == "forest"
    peer = RandomForestRegressor(random_state=0, n_jobs=-1) if is_forest else lightgbm_for("regression")
    start = time.process_time()
    model = (sqltree.train_forest if is_forest else sqltree.train_boosted)(train, "y", progress=False)
    middle = time.process_time()
    peer.fit(train.drop(columns="y"), train["y"])
    seconds = middle - start, time.process_time() - middle
    return [*(case.error(test, each.predict(test.drop(columns="y"))) for each in (model, peer)), *seconds]


def compare_public(name: str) -> None:
    table, target = datasets.case_frame(name)
    texts = [column for column in table.select_dtypes(exclude="number") if column != target]
    task = task_of(table[target])
    figure = "rmse" if task == "regression" else "auc"
    ours = sqltree.cross_validate(table, target, folds="fold", ensemble="boosted", progress=False)[
        figure
    ].mean()
    theirs = peer_figures(lightgbm_for(task), table.astype(dict.fromkeys(texts, "category")), target)[figure]
    print_row(f"{name}: {figure.upper()}", f"{ours:.5g}", f"{theirs:.5g}")
