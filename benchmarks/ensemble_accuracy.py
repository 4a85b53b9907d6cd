"""The quality of forests and boosted trees with no options, beside a peer's defaults on the same folds."""

import functools
import warnings
from concurrent.futures import ProcessPoolExecutor
from statistics import fmean
from typing import Any

import pandas as pd
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

import sqltree
from benchmarks import datasets
from benchmarks.accuracy import RARE, Case, Figures, case_table, lightgbm_for, peer_figures
from benchmarks.table import print_row, start_table

_PEERS = {"boosted": "LightGBM", "forest": "scikit-learn"}
_FORMATS = {"accuracy": ".2%", "auc": ".4f", "log_loss": ".4f", "rmse": ".3f"}


def main() -> None:
    for kind in _PEERS:
        compare(kind)


def compare(kind: str) -> None:
    sets = datasets.reference_sets()
    ordinary = [Case(name) for name, entry in sets.items() if entry["task"] == "classification"]
    numeric = [Case(name) for name, entry in sets.items() if entry["task"] == "regression" and entry["peers"]]
    rare = RARE if kind == "boosted" else []
    cases = sorted({*rare, *ordinary, *numeric}, key=lambda case: -sets[case.name]["file"].stat().st_size)
    with ProcessPoolExecutor() as pool:
        found = dict(zip(cases, pool.map(functools.partial(measured, kind), cases), strict=True))
    _print(kind, {str(case): found[case] for case in ordinary}, ("accuracy", "log_loss"))
    _print(kind, {str(case): found[case] for case in rare}, ("accuracy", "auc", "log_loss"))
    _print(kind, {str(case): found[case] for case in numeric}, ("rmse",))


def _print(kind: str, rows: dict[str, Figures], names: tuple[str, ...]) -> None:
    if not rows:
        return
    start_table(kind, *(each for name in names for each in (name, f"{_PEERS[kind]}'s")), "trees")
    formats = {whose + name: _FORMATS[name] for name in names for whose in ("", "their ")} | {
        "n_trees": ".0f"
    }
    mean = {name: fmean(figures[name] for figures in rows.values()) for name in formats}
    for label, figures in (rows | {"mean": mean}).items():
        print_row(label, *(format(figures[name], spec) for name, spec in formats.items()))


def measured(kind: str, case: Case) -> Figures:
    """The means over the set's own ten folds."""
    entry, table = datasets.reference_sets()[case.name], case_table(case)
    target, categorical, task = entry["target"], entry["categorical"], entry["task"]
    options = {"categorical": categorical, "task": task, "progress": False, "threads": 1}
    with warnings.catch_warnings(action="ignore"):
        ours = sqltree.cross_validate(table, target, folds="fold", ensemble=kind, **options).mean()
        if kind == "boosted":
            theirs = peer_figures(
                lightgbm_for(task), table.astype(dict.fromkeys(categorical, "category")), target
            )
        else:
            theirs = peer_figures(_forest_for(task), pd.get_dummies(table, columns=categorical), target)
    return ours.to_dict() | theirs.add_prefix("their ").to_dict()


def _forest_for(task: str) -> Any:
    return (RandomForestRegressor if task == "regression" else RandomForestClassifier)(random_state=0)
