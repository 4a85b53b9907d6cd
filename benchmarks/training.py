"""Times training beside its peers, each in a process of its own, from the same Parquet file."""

import functools
import json
import math
import subprocess
import sys
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from statistics import median
from typing import Any

from benchmarks.datasets import Files, generated, reference
from benchmarks.learners import Splits, Task
from benchmarks.table import print_row, start_table

DEEP = {"max_depth": 10}
UNPRUNED = DEEP | {"prune": "none"}
HUNDRED_ROUNDS = {"n_trees": 100, "learning_rate": 0.1, "max_depth": 6, "early_stopping": False}
LIGHTGBM_ROUNDS = {"n_estimators": 100, "learning_rate": 0.1, "max_depth": 6, "num_leaves": 64}
IN_2_GB = UNPRUNED | {"memory_limit": "1500MB"}


@dataclass(frozen=True)
class Run:
    learner: str
    files: Callable[[], Files]
    options: Mapping[str, Any] = field(default_factory=dict)
    label: str = ""
    is_regression: bool = False


def _generated(kind: str, rows: int) -> Callable[[], Files]:
    return functools.partial(generated, kind, rows)


def _against(files: Callable[[], Files], ours: Mapping[str, Any], **peers: Mapping[str, Any]) -> list[Run]:
    return [Run("sqltree", files, ours), *(Run(name, files, options) for name, options in peers.items())]


def _doubled(kind: str, rows: int) -> list[Run]:
    return [
        Run("sqltree", _generated(kind, rows), IN_2_GB),
        Run("sqltree", _generated(kind, 2 * rows), IN_2_GB, "twice the rows"),
    ]


def _tenfold(kind: str) -> list[Run]:
    return [
        Run("sqltree", _generated(kind, 2_000_000), UNPRUNED, "2M rows"),
        Run("sqltree", _generated(kind, 20_000_000), UNPRUNED | {"memory_limit": "1GB"}, "20M rows"),
    ]


STANDARD = _generated("standard", 2_000_000)

# Each row's time is compared with that of its workload's first.
WORKLOADS = {
    "standard": _against(STANDARD, UNPRUNED, sklearn=DEEP),
    "normal": _against(_generated("normal", 2_000_000), UNPRUNED, sklearn=DEEP),
    "uniform": _against(_generated("uniform", 2_000_000), UNPRUNED, sklearn=DEEP),
    "ydf": _against(STANDARD, UNPRUNED, ydf=DEEP),
    "binned": _against(STANDARD, UNPRUNED | {"max_bins": 255}, lightgbm=DEEP | {"max_bin": 255}),
    "skewed": _against(
        _generated("skewed", 1_000_000), UNPRUNED | {"max_depth": 8}, sklearn={"max_depth": 8}
    ),
    "regression": [
        Run(name, _generated("regression", 2_000_000), options, is_regression=True)
        for name, options in (("sqltree", UNPRUNED), ("sklearn", DEEP))
    ],
    "default": [Run("sqltree", STANDARD, UNPRUNED, "depth 10"), Run("sqltree", STANDARD, {}, "default")],
    "large": _tenfold("standard"),
    "large-uniform": _tenfold("uniform"),
    "no-options-wide": _against(_generated("wide", 5_000), {}, sklearn={}),
    "groups": [
        Run("sqltree", _generated("grouped", 100_000), {}, "without `by`"),
        Run("sqltree", _generated("grouped", 100_000), {"by": "code"}, "20 groups"),
    ],
    "wide": _doubled("wide", 100_000),
    "classes": _doubled("classes", 200_000),
    "categories": _doubled("categories", 500_000),
    "pure": _against(_generated("standard", 100_000), {"prune": "none"}, sklearn={}),
    "flights": [
        *_against(functools.partial(reference, "flights"), UNPRUNED),
        Run("sklearn", functools.partial(reference, "flights"), DEEP, "one-hot"),
        Run("sklearn", functools.partial(reference, "flights"), DEEP | {"ordinal": True}, "ordinal"),
    ],
    "adult": _against(functools.partial(reference, "adult"), {"algorithm": "c45"}, c50py={}),
    "credit-g": _against(functools.partial(reference, "credit-g"), {}, c50py={}),
    "boosted": [
        Run("boosted", STANDARD, HUNDRED_ROUNDS),
        Run("lightgbm_boosted", STANDARD, LIGHTGBM_ROUNDS),
    ],
    "forest": [
        Run(learner, _generated("standard", 1_000_000), DEEP) for learner in ("forest", "sklearn_forest")
    ],
    "large-ensembles": [
        Run(learner, _generated("standard", 20_000_000), options | {"memory_limit": "1GB"})
        for learner, options in (("boosted", HUNDRED_ROUNDS), ("forest", DEEP))
    ],
}


def start() -> None:
    start_table(
        "workload",
        "learner",
        "seconds",
        "spread",
        "ratio",
        "CPU seconds",
        "peak MB",
        "leaves",
        "held out",
        "splits",
    )


def compare(workload: str, repeats: int) -> None:
    """The learners take turns, so that a slow spell of the machine falls on all of them."""
    first: dict[str, Any] = {}
    runs = WORKLOADS[workload]
    rounds = [[_measured(_request(run), trial) for run in runs] for trial in range(repeats)]
    for run, *trials in zip(runs, *rounds, strict=True):
        figures = trials[0] | {name: median(each[name] for each in trials) for name in ("seconds", "cpu")}
        figures["peak"] = max(each["peak"] for each in trials)
        seconds = [each["seconds"] for each in trials]
        first = first or figures
        print_row(
            workload,
            ", ".join(filter(None, (run.learner, run.label))),
            f"{figures['seconds']:.1f}",
            f"{(max(seconds) - min(seconds)) / figures['seconds']:.0%}" if repeats > 1 else "",
            f"{figures['seconds'] / first['seconds']:.2f}",
            f"{figures['cpu']:.1f}",
            f"{figures['peak'] / 1e6:,.0f}",
            f"{figures['leaves']:,}" if figures["leaves"] else "",
            _quality(figures),
            agreement(first["splits"], figures["splits"]) if run.learner == "sklearn" else "",
        )


def _quality(figures: Mapping[str, Any]) -> str:
    if "rmse" in figures:
        return f"RMSE {figures['rmse']:.4f}"
    loss = f", log loss {figures['log_loss']:.4f}" if "log_loss" in figures else ""
    return f"{figures['accuracy']:.2%}{loss}"


def _request(run: Run) -> str:
    files = run.files()
    task = Task(str(files.train), str(files.test), files.target, run.is_regression, dict(run.options))
    return json.dumps([run.learner, asdict(task)])


def agreement(ours: Splits, theirs: Splits) -> str:
    """Compares two trees from the root down, as far as their nodes hold the same rows."""
    counts = dict.fromkeys(("same", "tied", "ours better", "theirs better"), 0)
    paths = [""]
    for path in paths:
        if path not in ours or path not in theirs:
            continue
        (*our_test, our_fall), (*their_test, their_fall) = ours[path], theirs[path]
        if our_test == their_test:
            counts["same"] += 1
            paths += [path + "0", path + "1"]
        elif math.isclose(our_fall, their_fall, rel_tol=1e-8, abs_tol=1e-12):
            counts["tied"] += 1
        else:
            counts["ours better" if our_fall > their_fall else "theirs better"] += 1
    return ", ".join(f"{count:,} {verdict}" for verdict, count in counts.items() if count)


@functools.cache
def _measured(request: str, trial: int) -> dict[str, Any]:
    """A trial that several workloads share is made once."""
    command = [sys.executable, "-m", "benchmarks.learners", request]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    figures: dict[str, Any] = json.loads(output.splitlines()[-1])
    return figures
