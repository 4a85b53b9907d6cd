"""Times training on two columns of a wide CSV file, against pandas reading the whole of it."""

import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import sqltree
from benchmarks.table import print_row, start_table

ROWS = 500
WIDTHS = (500, 5_001)
REPEATS = 3


def _seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def _refuse(path: Path) -> None:
    with suppress(sqltree.SqlTreeError):
        sqltree.train(path, "y", progress=False)
        raise AssertionError(f"{path} was not refused")


def main() -> None:
    start_table("features", "pandas.read_csv", "training on two", "ratio", "refusing all")
    with tempfile.TemporaryDirectory() as folder:
        for width in WIDTHS:
            path, random = Path(folder, f"{width}.csv"), np.random.default_rng(0)
            frame = pd.DataFrame(random.random((ROWS, width)).round(3)).add_prefix("x")
            frame.assign(y=frame["x0"] + frame["x1"] > 1).to_csv(path, index=False)
            peer = _seconds(partial(pd.read_csv, path))
            ours = _seconds(
                partial(sqltree.train, path, "y", features=["x0", "x1"], max_depth=2, progress=False)
            )
            refusal = f"{_seconds(partial(_refuse, path)):.2f} s" if width == WIDTHS[-1] else "-"
            print_row(f"{width:,}", f"{peer:.2f} s", f"{ours:.2f} s", f"{ours / peer:.1f}", refusal)
