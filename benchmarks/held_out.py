"""Whether a model's `held_out` figure and its 90% intervals come true on rows that training never had."""

import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

import sqltree
from benchmarks import datasets
from benchmarks.table import print_row, start_table

LEARNERS = {"tree": sqltree.train, "boosted": sqltree.train_boosted}
N_DRAWS = 8
DRAWN_ROWS = 600

Draw = tuple[pd.DataFrame, pd.DataFrame, str]


def parts_of(name: str) -> Callable[[int], Draw]:
    """Small parts of a large set, where choosing a size would flatter most, and other rows of it."""

    def draw(seed: int) -> Draw:
        table, target = datasets.case_frame(name)
        rows = table.drop(columns="fold").sample(frac=1, random_state=seed)
        return rows[:DRAWN_ROWS], rows[DRAWN_ROWS : DRAWN_ROWS + 5_000], target

    return draw


def customers(seed: int) -> Draw:
    """Twelve rows for each, of which only the spend varies. The target is a coin flip for each customer."""
    random = np.random.default_rng(seed)
    people = {"income": random.normal(50, 10, 900), "age": random.integers(18, 80, 900)}
    people |= {"customer_id": np.arange(900) + 1_000, "y": random.integers(2, size=900)}
    rows = pd.DataFrame(people).loc[np.arange(900).repeat(12)].assign(spend=random.gamma(2, 9, 10_800))
    return rows[:3_600], rows[3_600:], "y"


def random_walk(seed: int) -> Draw:
    """Tested on as many days as each of its own tests has."""
    random = np.random.default_rng(seed)
    days = pd.date_range("2020-01-01", periods=840).date
    rows = pd.DataFrame({"day": days, "x": random.random(840), "y": random.normal(size=840).cumsum()})
    return rows[:700], rows[700:], "y"


DRAWS = {name: parts_of(name) for name in ("adult", "telco", "abalone")}
DRAWS |= {"customers": customers, "random walk": random_walk}


def main() -> None:
    with warnings.catch_warnings(action="ignore"):
        figures()
        intervals()


def figures() -> None:
    start_table("tables", "model", "figure", "`held_out`", "fresh rows", "standard error of the gap")
    for name, draw in DRAWS.items():
        for kind, learner in LEARNERS.items():
            pairs = []
            for train, test, target in map(draw, range(N_DRAWS)):
                model = learner(train, target, **_options(train[target]))
                figure = "auc" if model.classes else "rmse"
                pairs.append((model.held_out[figure], getattr(model.evaluate(test), figure)))
            claimed, fresh = np.transpose(pairs)
            error = np.std(claimed - fresh, ddof=1) / np.sqrt(N_DRAWS)
            print_row(
                name, kind, figure.upper(), *(f"{x:.3f}" for x in (claimed.mean(), fresh.mean(), error))
            )


def intervals() -> None:
    kinds = {"tree": {}, '`prune="none"`': {"prune": "none"}, "boosted": {"ensemble": "boosted"}}
    kinds |= {"forest": {"ensemble": "forest", "n_trees": 30}}
    start_table("covered", "rows", *kinds)
    for name, table, target in _regressions():
        runs = (
            sqltree.cross_validate(table, target, folds="fold", **_options(table[target]), **each)
            for each in kinds.values()
        )
        print_row(name, f"{len(table):,}", *(f"{folds['coverage'].mean():.1%}" for folds in runs))


def _regressions() -> Iterator[tuple[str, pd.DataFrame, str]]:
    """Each in five folds; a large one as a sample, in two."""
    for name in ("auto-mpg", "bikes", "ames", "abalone", "flights"):
        table, target = datasets.case_frame(name)
        if len(table) > 20_000:
            table = table.sample(20_000, random_state=0).assign(fold=lambda rows: rows["fold"] % 2)
        yield name, table.assign(fold=table["fold"] % 5), target


def _options(y: "pd.Series[Any]") -> dict[str, Any]:
    return {"task": "regression" if y.nunique() > 2 else "classification", "progress": False}
