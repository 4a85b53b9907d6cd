"""How many held-out rows the 90% intervals of a regression tree cover, by the least size of its leaves."""

import sqltree
from benchmarks.datasets import reference_sets
from benchmarks.table import print_row, start_table

LEAST_ROWS = (5, 20, 100)
MOST_ROWS = 50_000


def main() -> None:
    sets = reference_sets()
    start_table("set", "rows", *(f"`min_samples_leaf={least}`" for least in LEAST_ROWS))
    for name, entry in sets.items():
        if entry["task"] == "regression" and entry["rows"] <= MOST_ROWS:
            data = entry["file"], entry["target"], "fold"
            options = {"task": "regression", "categorical": entry["categorical"], "prune": "none"}
            runs = (sqltree.cross_validate(*data, min_samples_leaf=least, **options) for least in LEAST_ROWS)
            print_row(name, f"{entry['rows']:,}", *(f"{folds['coverage'].mean():.1%}" for folds in runs))
