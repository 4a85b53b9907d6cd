"""Times default training on a table with a text id, against the same table without it."""

import tempfile
import time
import warnings
from pathlib import Path

import duckdb

import sqltree
from benchmarks.table import print_row, start_table

SIZES = (150_000, 1_000_000)
REPEATS = 3

_TABLE = """
SELECT md5(i::VARCHAR) AS reference, hash(i, 1) % 1000 AS a, hash(i, 2) % 1000 AS b, hash(i, 3) % 1000 AS c,
    'k' || hash(i, 4) % 12 AS kind, a + b + hash(i, 5) % 500 > 1200 AS y
FROM range({rows}) AS t(i)
"""


def _seconds(path: Path) -> float:
    start = time.perf_counter()
    with warnings.catch_warnings(action="ignore", category=sqltree.SqlTreeWarning):
        sqltree.train(path, "y", max_depth=6, progress=False)
    return time.perf_counter() - start


def main() -> None:
    start_table("rows", "file", "without", "with the id", "ratio")
    with tempfile.TemporaryDirectory() as folder, duckdb.connect() as con:
        for rows in SIZES:
            for suffix in ("parquet", "csv"):
                paths = [Path(folder, f"{name}.{suffix}") for name in ("without", "with")]
                for path, columns in zip(paths, ("* EXCLUDE reference", "*"), strict=True):
                    con.execute(
                        f"COPY (SELECT {columns} FROM ({_TABLE.format(rows=rows)})) TO ?", [str(path)]
                    )
                runs = [[_seconds(path) for path in paths] for _ in range(REPEATS)]
                plain, with_id = map(min, zip(*runs, strict=True))
                print_row(f"{rows:,}", suffix, f"{plain:.2f} s", f"{with_id:.2f} s", f"{with_id / plain:.2f}")
