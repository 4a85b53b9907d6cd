"""Times training from PostgreSQL against training from Parquet, and measures its memory beyond the limit.

SQLTREE_TEST_POSTGRES names a server in which it may make a schema, such as the one that .ci/servers starts.
"""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import sqltree
from benchmarks.table import print_row, start_table

REPEATS = 3
SETTINGS = {
    1_000_000: [{"max_depth": 6, "prune": "none"}, {}],
    10_000_000: [{"max_depth": 10, "prune": "none", "memory_limit": "1GB"}],
}
_SCHEMA = "sqltree_benchmark"


@contextmanager
def _loaded(url: str, rows: int) -> Iterator[str]:
    """The standard data is in the server while the block lasts. Gives the path of its Parquet file."""
    import pyarrow.dataset
    from adbc_driver_postgresql import dbapi

    from benchmarks.datasets import generated

    path = str(generated("standard", rows).train)
    with dbapi.connect(url, autocommit=True) as con, con.cursor() as cursor:
        cursor.execute(f"CREATE SCHEMA {_SCHEMA}")
        try:
            batches = pyarrow.dataset.dataset(path).scanner(batch_readahead=1).to_reader()
            cursor.adbc_ingest("standard", batches, db_schema_name=_SCHEMA)
            cursor.execute(f"VACUUM {_SCHEMA}.standard")
            yield path
        finally:
            cursor.execute(f"DROP SCHEMA {_SCHEMA} CASCADE")


def _train(path: str | None, options: dict[str, Any]) -> dict[str, Any]:
    data, con = (
        (path, None) if path else (sqltree.Table(f"{_SCHEMA}.standard"), os.environ["SQLTREE_TEST_POSTGRES"])
    )
    train, start = sqltree.train, time.perf_counter()
    tree = train(data, "y", con=con, progress=False, **options)
    seconds = time.perf_counter() - start
    from benchmarks.learners import peak_bytes

    return {"seconds": seconds, "peak": peak_bytes(), "tree": str(tree)}


def _in_a_process(path: str | None, options: dict[str, Any]) -> dict[str, Any]:
    command = [sys.executable, "-m", "benchmarks.server", json.dumps([path, options])]
    return dict(json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout))


def main(sizes: tuple[int, ...] = tuple(SETTINGS)) -> None:
    from benchmarks.datasets import UnavailableError

    if not (url := os.environ.get("SQLTREE_TEST_POSTGRES")):
        raise UnavailableError("SQLTREE_TEST_POSTGRES names no server")
    start_table(
        "rows", "options", "Parquet", "PostgreSQL", "ratio", "peak, Parquet", "peak, PostgreSQL", "same tree"
    )
    for rows in sizes:
        with _loaded(url, rows) as path:
            for options in SETTINGS[rows]:
                repeats = 1 if "memory_limit" in options else REPEATS
                pairs = [[_in_a_process(each, options) for each in (path, None)] for _ in range(repeats)]
                sides = list(zip(*pairs, strict=True))
                file, server = (statistics.median(run["seconds"] for run in runs) for runs in sides)
                peaks = (f"{max(run['peak'] for run in runs) / 1e9:.2f} GB" for runs in sides)
                is_same = len({run["tree"] for runs in sides for run in runs}) == 1
                times = f"{file:.1f} s", f"{server:.1f} s", f"{server / file:.2f}"
                print_row(f"{rows:,}", json.dumps(options), *times, *peaks, "yes" if is_same else "no")


if __name__ == "__main__":
    print(json.dumps(_train(*json.loads(sys.argv[1]))))
