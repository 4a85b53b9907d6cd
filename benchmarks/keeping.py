"""Times saving, loading and listing beside a large model, against the same in a file without one."""

import statistics
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import duckdb

import sqltree
from benchmarks.table import print_row, start_table

REPEATS = 5

_TABLE = """
SELECT *, 'c' || (a + b + hash(i, 5) % 30) // 3 % 100 AS many, a + b - c + hash(i, 6) % 300 > 300 AS two
FROM (
    SELECT i, (hash(i, 1) % 300)::INT AS a, (hash(i, 2) % 300)::INT AS b, (hash(i, 3) % 300)::INT AS c,
        'k' || hash(i, 4) % 12 AS kind
    FROM range(5000) AS t(i)
)
"""
_DATA = sqltree.Query(_TABLE)
_FEATURES = ["a", "b", "c", "kind"]

LARGE: dict[str, Callable[[], sqltree.Tree | sqltree.Ensemble]] = {
    "a `c45` tree of 100 classes": lambda: sqltree.train(_DATA, "many", features=_FEATURES, algorithm="c45"),
    "500 boosted trees": lambda: sqltree.train_boosted(
        _DATA, "two", features=_FEATURES, n_trees=500, early_stopping=False
    ),
    "a forest of 500": lambda: sqltree.train_forest(
        _DATA, "two", features=_FEATURES, n_trees=500, max_depth=8
    ),
}


def timed(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def _times(small: sqltree.Tree, path: Path) -> list[float]:
    return [
        timed(small.save, path, "small", True),
        timed(sqltree.load, path, "small"),
        timed(sqltree.models, path),
    ]


def _beside(small: sqltree.Tree, usual: Path, crowded: Path) -> list[str]:
    """The two files take turns, so that the machine's other work slows both alike."""
    runs = [_times(small, usual) + _times(small, crowded) for _ in range(REPEATS)]
    medians = list(map(statistics.median, zip(*runs, strict=True)))
    return [
        f"{here:.2f} s, {here / alone:.1f}x" for alone, here in zip(medians[:3], medians[3:], strict=True)
    ]


def measure(name: str, large: sqltree.Tree | sqltree.Ensemble, small: sqltree.Tree) -> None:
    with tempfile.TemporaryDirectory() as folder:
        usual, crowded = Path(folder, "usual.duckdb"), Path(folder, "crowded.duckdb")
        for path in (usual, crowded):
            small.save(path, "small")
        own = timed(large.save, crowded, "large"), timed(sqltree.load, crowded, "large")
        with duckdb.connect(crowded, read_only=True) as con:
            ((n_nodes,),) = con.execute("SELECT count(*) FROM sqltree_nodes WHERE model = 'large'").fetchall()
        print_row(name, f"{n_nodes:,}", *(f"{each:.1f} s" for each in own), *_beside(small, usual, crowded))


def main() -> None:
    start_table(
        "in the file", "nodes", "its save", "its load", "saving another", "loading another", "listing"
    )
    with warnings.catch_warnings(action="ignore", category=sqltree.SqlTreeWarning):
        small = sqltree.train(_DATA, "two", features=_FEATURES, max_depth=3)
        for name, train in LARGE.items():
            measure(name, train(), small)
