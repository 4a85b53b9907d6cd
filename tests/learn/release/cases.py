"""Tables and options whose trees a release has fixed.

Running this file with sqltree 0.1.0 (commit 221650a) installed wrote trees.json. Never write it again with a
later version. The cases that draw folds also rest on DuckDB's `hash()`.
"""

import json
import math
import random
import warnings
from pathlib import Path

import pandas as pd

import sqltree

TREES = Path(__file__).with_name("trees.json")
UNPRUNED = {"prune": "none", "max_depth": 4}
BY_ERROR = {"pruning_risk": "error"}

# The rows, the classes (0 for a regression), and the options.
CASES = {
    "gini": (400, 2, UNPRUNED),
    "gain": (400, 3, UNPRUNED | {"criterion": "gain", "min_samples_leaf": 5}),
    "gain ratio": (400, 3, UNPRUNED | {"criterion": "gain_ratio"}),
    "many classes": (500, 12, UNPRUNED),
    "fractional": (400, 2, UNPRUNED | {"missing": "fractional", "min_samples_split": 20}),
    "multiway": (400, 2, UNPRUNED | {"categorical_splits": "multiway", "max_depth": 2}),
    "weights": (400, 4, UNPRUNED | {"weight": "w", "min_samples_leaf": 0.9}),
    "class weights": (400, 3, UNPRUNED | {"class_weight": "balanced", "by": "g", "max_depth": 3}),
    "max_leaves": (400, 2, {"prune": "none", "max_leaves": 9}),
    "min_gain": (400, 2, {"prune": "none", "min_gain": 0.03}),
    "ccp_alpha": (600, 2, {"ccp_alpha": 0.003}),
    "id3": (300, 2, {"algorithm": "id3", "max_depth": 3, "exclude": ["code"]}),
    "id3, pre": (500, 2, {"algorithm": "id3", "prune": "pre", "exclude": ["code"]}),
    "id3, chosen strength": (400, 2, {"algorithm": "id3", "prune": "cost_complexity", "exclude": ["code"]}),
    "post": (500, 3, {"prune": "post", "by": "g", "max_depth": 5}),
    "c45": (600, 3, {"algorithm": "c45"}),
    "c45, unpruned": (300, 2, {"algorithm": "c45", "prune": "none", "weight": "w"}),
    "c45, binary": (400, 2, {"algorithm": "c45", "categorical_splits": "binary", "by": "g"}),
    "c45, post": (400, 2, {"algorithm": "c45", "prune": "post"}),
    "error": (400, 2, {"confidence": 0.1, "max_depth": 6}),
    "regression": (400, 0, UNPRUNED),
    "regression, all": (400, 0, {"ccp_alpha": 0.004, "weight": "w", "missing": "fractional", "by": "g"}),
    "histograms": (30_000, 2, UNPRUNED | {"max_depth": 5}),
    "histograms, entropy": (30_000, 4, UNPRUNED | {"criterion": "gain", "weight": "w"}),
    "histograms, many classes": (24_000, 12, UNPRUNED | {"max_depth": 3}),
    "histograms, regression": (45_000, 0, UNPRUNED | {"max_depth": 5}),
    "max_bins": (45_000, 3, UNPRUNED | {"max_bins": 16, "max_depth": 5}),
    "default": (600, 2, BY_ERROR),
    "default, grouped": (500, 3, BY_ERROR | {"by": "g", "weight": "w"}),
    "default, regression": (400, 0, BY_ERROR),
    "default, five folds": (12_000, 2, BY_ERROR),
    "default, holdout": (52_000, 2, BY_ERROR),
}


def table(n_rows, n_classes):
    """Only `random()` is used, since Python promises that its sequence stays."""
    draw = random.Random(n_rows + n_classes).random
    rows = []
    for _ in range(n_rows):
        even, skewed, count = (
            round(2 * draw() - 1, 4),
            round(0.01 / (draw() + 0.001), 5),
            int(6 * draw() ** 2),
        )
        colour, code = "abcde"[int(5 * draw())], int(40 * draw())
        signal = (
            even + (skewed > 0.02) * (colour < "c") + 0.1 * count + 0.3 * (code % 3 == 0) + draw() + draw()
        )
        y = f"k{math.floor(signal * n_classes / 3.5) % n_classes:02}" if n_classes else round(signal, 6)
        cells = [None if draw() < 0.08 else cell for cell in (even, skewed, count, colour)]
        rows.append([*cells, f"c{code}", [0.5, 1, 2.25][int(3 * draw())], "pq"[draw() < 0.4], y])
    return pd.DataFrame(rows, columns=["even", "skewed", "count", "colour", "code", "w", "g", "y"])


def outline(name, drop=()):
    """For each node: its tree, parent, test, threshold, categories, weight and prediction."""
    n_rows, n_classes, options = CASES[name]
    options = {option: value for option, value in options.items() if option not in drop}
    unused = [column for column in "wg" if column not in options.values()]
    with warnings.catch_warnings(action="ignore", category=sqltree.SqlTreeWarning):
        model = sqltree.train(table(n_rows, n_classes).drop(columns=unused), "y", **options)._model
    return [
        [
            f"{number} {n.parent} {n.feature} {n.split} {n.threshold} "
            f"{','.join(n.categories)} {n.takes_missing} {n.label}",
            float(f"{n.weight:.9g}"),
            float(f"{n.probabilities[0] if n_classes else n.value:.9g}"),
        ]
        for number, tree in enumerate(model.trees)
        for n in tree.nodes
    ]


if __name__ == "__main__":
    lines = [f"{json.dumps(name)}: {json.dumps(outline(name, drop=BY_ERROR))}" for name in CASES]
    TREES.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
