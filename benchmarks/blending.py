"""Times a fractional tree of many classes against a `cart` tree of the same size.

Both are grown on the same rows, of which 2% of the cells are missing. Each run has a process of its own, and
its time leaves out imports and the unpickling of the tree. Memory is that process's peak.
"""

import json
import pickle
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import sqltree
from benchmarks.learners import peak_bytes
from benchmarks.table import print_row, start_table

CASES = {26: 5_500, 100: 500}
"""The number of leaves for each number of classes."""
JOBS = ("predict", "save")
SCORED_ROWS = 10
REPEATS = 2
SMALL_REPEATS = 7


def main() -> None:
    """Prints two Markdown tables. A time is the best of its runs, and a peak the highest."""
    with tempfile.TemporaryDirectory(prefix="sqltree-bench-") as name:
        folder = Path(name)
        for n_classes, n_leaves in CASES.items():
            grow(folder, n_classes, n_leaves)
        report(folder)


def report(folder: Path) -> None:
    start_table("classes", "job", "leaves: c45, cart", "CPU seconds", "ratio", "peak MB", "ratio")
    for n_classes in CASES:
        for job in JOBS:
            sides = [folder / f"{algorithm}-{n_classes}.pickle" for algorithm in ("c45", "cart")]
            runs = [[_in_a_process(job, side) for _ in range(REPEATS)] for side in sides]
            leaves = ", ".join(f"{each[0]['leaves']:,}" for each in runs)
            seconds = [min(run["seconds"] for run in each) for each in runs]
            peaks = [max(run["peak"] for run in each) / 1e6 for each in runs]
            print_row(str(n_classes), job, leaves, *_pair(seconds, ".2f"), *_pair(peaks, ",.0f"))
    start_table("a small model beside", "job", "CPU ms: beside it, alone", "ratio")
    for n_classes, n_leaves in CASES.items():
        for job, seconds in _beside(folder, folder / f"c45-{n_classes}.duckdb").items():
            large = f"{n_classes} classes, {n_leaves:,} leaves"
            print_row(large, job, *_pair([each * 1000 for each in seconds], ".0f"))


def _pair(figures: list[float], form: str) -> tuple[str, str]:
    return ", ".join(format(figure, form) for figure in figures), f"{figures[0] / figures[1]:.2f}x"


def _table(n_classes: int, n_rows: int) -> pd.DataFrame:
    """Noisy clouds, one for each class, in eight columns of floats and eight of whole numbers."""
    rng = np.random.default_rng(0)
    centres, classes = rng.normal(size=(n_classes, 16)), rng.integers(n_classes, size=n_rows)
    cells = centres[classes] + 1.5 * rng.normal(size=(n_rows, 16))
    cells[:, 8:] = np.round(3 * cells[:, 8:])
    cells[rng.random(cells.shape) < 0.02] = np.nan
    table = pd.DataFrame(cells).add_prefix("x").astype({f"x{at}": "Int64" for at in range(8, 16)})
    return table.assign(y=[f"c{each}" for each in classes])


def grow(folder: Path, n_classes: int, n_leaves: int) -> None:
    table = _table(n_classes, 6 * n_leaves)
    for algorithm in ("c45", "cart"):
        tree = sqltree.train(table, "y", algorithm=algorithm, prune="none", max_leaves=n_leaves)
        (folder / f"{algorithm}-{n_classes}.pickle").write_bytes(pickle.dumps(tree))


def _in_a_process(job: str, pickled: Path) -> dict[str, float]:
    command = [sys.executable, "-m", "benchmarks.blending", job, str(pickled)]
    return json.loads(subprocess.check_output(command, cwd=Path(__file__).parent.parent))


def _seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def _run(job: str, pickled: Path) -> dict[str, float]:
    tree, db = pickle.loads(pickled.read_bytes()), pickled.with_suffix(".duckdb")
    rows = _table(len(tree.classes), SCORED_ROWS)
    rows.iloc[0, :4] = np.nan
    db.unlink(missing_ok=True)
    seconds = _seconds(lambda: tree.predict(rows) if job == "predict" else tree.save(db, "large"))
    return {"seconds": seconds, "peak": peak_bytes(), "leaves": tree.n_leaves}


def _beside(folder: Path, large: Path) -> dict[str, list[float]]:
    """The times of a small model's jobs in a file that holds a large one, and in a file that does not."""
    small = sqltree.train(_table(3, 500), "y", prune="none", max_leaves=10)
    files = [Path(shutil.copyfile(large, folder / "beside.duckdb")), folder / "alone.duckdb"]
    for db in files:
        small.save(db, "small", replace=True)
    jobs: dict[str, Callable[[Path], object]] = {
        "save": lambda db: small.save(db, "small", replace=True),
        "load": lambda db: sqltree.load(db, "small"),
        "models": sqltree.models,
    }
    times = {}
    for name, job in jobs.items():
        rounds = [[_seconds(partial(job, db)) for db in files] for _ in range(SMALL_REPEATS)]
        times[name] = [min(each) for each in zip(*rounds, strict=True)]
    return times


if __name__ == "__main__":
    match sys.argv[1:]:
        case []:
            main()
        case [job, pickled] if job in JOBS:
            print(json.dumps(_run(job, Path(pickled))))
        case _:
            sys.exit("Usage: python -m benchmarks.blending")
