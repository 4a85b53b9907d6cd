"""Runs the benchmarks that are named, or all but Spark's, and prints their tables."""

import argparse
import importlib
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version

from benchmarks import training
from benchmarks.datasets import UnavailableError

OTHERS = (
    "ordinary",
    "shortcuts",
    "held_out",
    "scoring",
    "blending",
    "ids",
    "wide_csv",
    "accuracy",
    "ensemble_accuracy",
    "ensemble_scoring",
    "keeping",
    "drift",
    "explaining",
    "server",
)


@contextmanager
def _unless_unavailable(name: str) -> Iterator[None]:
    try:
        yield
    except UnavailableError as error:
        print(f"Skipped {name}: {error}.")


def main() -> None:
    known = [*training.WORKLOADS, *OTHERS]
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(known))
    parser.add_argument("--repeats", type=int, default=3, help="the runs of which a time is the median")
    arguments = parser.parse_args()
    names = arguments.names or known
    if unknown := set(names) - set(known):
        parser.error(f"no benchmark {min(unknown)}; there are {', '.join(known)}")

    libraries = ", ".join(f"{name} {version(name)}" for name in ("duckdb", "scikit-learn", "ydf", "lightgbm"))
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}, {libraries}")
    if workloads := [name for name in names if name in training.WORKLOADS]:
        training.start()
    for name in workloads:
        with _unless_unavailable(name):
            training.compare(name, arguments.repeats)
    for name in (name for name in names if name in OTHERS):
        with _unless_unavailable(name):
            importlib.import_module(f"benchmarks.{name}").main()


if __name__ == "__main__":
    main()
