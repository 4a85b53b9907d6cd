"""How many held-out rows the 90% intervals of a default regression tree cover, on the reference sets."""

import sqltree
from benchmarks.datasets import reference_sets
from benchmarks.table import print_row, start_table

MOST_ROWS = 50_000


def main() -> None:
    sets = reference_sets()
    start_table("set", "rows", "leaves", "coverage")
    for name, entry in sets.items():
        if entry["task"] == "regression" and entry["rows"] <= MOST_ROWS:
            options = {"task": "regression", "categorical": entry["categorical"]}
            folds = sqltree.cross_validate(entry["file"], entry["target"], folds="fold", **options)
            mean = folds.mean(numeric_only=True)
            print_row(name, f"{entry['rows']:,}", f"{mean['n_leaves']:.0f}", f"{mean['coverage']:.1%}")
