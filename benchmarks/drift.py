"""How often `drift` alarms where nothing has changed, and whether it names each planted change."""

import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

import sqltree
from benchmarks import datasets
from benchmarks.table import print_row, start_table

SETS = ("adult", "bank-marketing", "credit-g", "segment", "abalone")
TRAINERS: dict[str, Callable[..., Any]] = {
    "tree": sqltree.train,
    "boosted": sqltree.train_boosted,
    "forest": sqltree.train_forest,
}
TRAINING_ROWS = 4_000
BATCHES = {100: 16, 500: 8, 2_000: 4}
"""For each size of batch, how many are drawn for a model."""


def main() -> None:
    with warnings.catch_warnings(action="ignore"):
        planted_changes()
        unchanged_batches()


def unchanged_batches() -> None:
    """Each set is halved at random. A model learns from one half, and batches are drawn from the other."""
    start_table("data", "model", *(f"alarms on {size:,} rows" for size in BATCHES))
    random, totals = np.random.default_rng(0), {size: [0, 0] for size in BATCHES}
    for name in SETS:
        entry = datasets.reference_sets()[name]
        rows = pd.read_csv(entry["file"], dtype=dict.fromkeys(entry["categorical"], str)).drop(columns="fold")
        rows = rows.sample(frac=1, random_state=random)
        half = min(len(rows) // 2, TRAINING_ROWS)
        for kind, trainer in TRAINERS.items():
            model, cells = trainer(rows[:half], entry["target"], task=entry["task"]), []
            for size, count in BATCHES.items():
                count = min(count, 4 * ((len(rows) - half) // size))
                batches = (rows[half:].sample(size, random_state=random) for _ in range(count))
                alarms = sum(model.drift(batch).attrs["verdict"] != "steady" for batch in batches)
                totals[size] = [totals[size][0] + alarms, totals[size][1] + count]
                cells.append(f"{alarms} of {count}" if count else "")
            print_row(name, kind, *cells)
    print_row("all", "", *(f"{alarms} of {count}" for alarms, count in totals.values()))


def customers(n_rows: int, seed: int) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    income, age = random.normal(45, 15, n_rows).round(1), random.integers(18, 80, n_rows)
    plan = random.choice(["basic", "plus", "gold"], n_rows, p=[0.78, 0.15, 0.07])
    risk = 0.1 + 0.5 * (income <= 38)
    return pd.DataFrame(
        {
            "income": income,
            "age": age,
            "amount": random.lognormal(5, 1, n_rows).round(2),
            "plan": plan,
            "default": np.where(random.random(n_rows) < risk, "yes", "no"),
            "grade": np.where(income > 48, "A", random.choice(list("BCDE"), n_rows)),
        }
    )


def changes(rows: pd.DataFrame) -> Iterator[tuple[str, str, pd.DataFrame, list[str]]]:
    """What was done, the target, the changed rows, and the words that the reasons must hold."""
    income = rows["income"].where(rows["income"] < 40)
    yield "every income from 40 up is blank", "default", rows.assign(income=income), ["income is missing"]
    plan = rows["plan"].replace("basic", "standard")
    yield "the commonest plan is renamed", "default", rows.assign(plan=plan), ["plan has a category"]
    broken = rows.assign(amount=rows["amount"] * 100, age=None)
    yield "amounts times 100, and no age", "default", broken, ["amount is above", "age is missing"]
    grade = rows["grade"].where(rows["grade"] == "A", "B")
    yield "all classes but the commonest become one", "grade", rows.assign(grade=grade), ["rate of B"]


def planted_changes() -> None:
    start_table("change", "model", *(f"named on {size:,} rows" for size in BATCHES))
    training = customers(TRAINING_ROWS, seed=0)
    features = ["income", "age", "amount", "plan"]
    for kind, trainer in TRAINERS.items():
        models = {target: trainer(training, target, features=features) for target in ("default", "grade")}
        for cases in zip(*(changes(customers(size, seed=size)) for size in BATCHES), strict=True):
            cells = []
            for _, target, rows, words in cases:
                reasons = " ".join(models[target].drift(rows).attrs["reasons"])
                cells.append("yes" if all(each in reasons for each in words) else "NO")
            print_row(cases[0][0], kind, *cells)
