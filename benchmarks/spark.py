"""Times sqltree against MLlib's tree and boosted trees in one local Spark, and shows what each level costs.

Run it as `python -m benchmarks.spark`. It needs the extra `spark` and Java.
"""

import argparse
import os
import re
import tempfile
import time
from collections import Counter
from typing import Any

import pandas as pd

import sqltree
from benchmarks.datasets import Files, generated

DEPTH = 10
BINS = 32
ROUNDS, BOOSTED_DEPTH = 20, 5
WARM_UP_ROWS = 100_000

_WORK_TABLE = re.compile(r"\b_sqltree_\w+_rows\b")


class Levels:
    """A `trace` that files Spark's jobs under their level, each of which has a new work table."""

    def __init__(self, spark: Any) -> None:
        self._context = spark.sparkContext
        self._run = time.monotonic_ns()
        self._tables: list[str] = []
        self._scans: Counter[int] = Counter()
        self._pending, self._n_jobs = 0, 0

    def __call__(self, statement: str) -> None:
        self._count_scans()
        read = _WORK_TABLE.findall(statement)
        self._tables += [name for name in set(read) if name not in self._tables]
        self._pending = len(read)
        self._context.setJobGroup(f"{self._run} {len(self._tables)}", "sqltree")

    def _count_scans(self) -> None:
        """Those of the last statement, unless it only defined a view and so ran no job."""
        n_jobs = self._context._jsc.sc().dagScheduler().numTotalJobs()
        self._scans[len(self._tables)] += self._pending if n_jobs > self._n_jobs else 0
        self._pending, self._n_jobs = 0, n_jobs

    def table(self) -> pd.DataFrame:
        self._count_scans()
        tracker, status = self._context.statusTracker(), self._context._jsc.sc()
        status.listenerBus().waitUntilEmpty()
        rows = []
        for level, scans in self._scans.items():
            jobs = [tracker.getJobInfo(job) for job in tracker.getJobIdsForGroup(f"{self._run} {level}")]
            numbers = {number for job in jobs for number in job.stageIds}
            stages = [status.statusStore().lastStageAttempt(number) for number in numbers]
            rows.append(
                {
                    "depth": level - 1 if level else "reading",
                    "scans": scans if level else "",
                    "read MB": sum(stage.inputBytes() for stage in stages) / 1e6,
                    "shuffled MB": sum(stage.shuffleWriteBytes() for stage in stages) / 1e6,
                    "task seconds": sum(stage.executorRunTime() for stage in stages) / 1e3,
                }
            )
        return pd.DataFrame(rows)


def mllib(spark: Any, files: Files, depth: int, rounds: int | None = None) -> dict[str, Any]:
    from pyspark.ml import Pipeline
    from pyspark.ml.classification import DecisionTreeClassifier, GBTClassifier
    from pyspark.ml.feature import VectorAssembler

    start = time.perf_counter()
    rows = spark.read.parquet(str(files.train))
    assembler = VectorAssembler(inputCols=rows.drop(files.target).columns, outputCol="features")
    options = {"labelCol": files.target, "maxDepth": depth, "maxBins": BINS, "seed": 0}
    learner = GBTClassifier(maxIter=rounds, **options) if rounds else DecisionTreeClassifier(**options)
    model = Pipeline(stages=[assembler, learner]).fit(rows)
    seconds = time.perf_counter() - start
    held = model.transform(spark.read.parquet(str(files.test)))
    (accuracy,) = held.selectExpr(f"avg(double(prediction = {files.target}))").first()
    trees = model.stages[-1].trees if rounds else model.stages[-1:]
    return {
        "seconds": seconds,
        "leaves": sum((tree.numNodes + 1) // 2 for tree in trees),
        "accuracy": accuracy,
    }


def ours(spark: Any, files: Files, depth: int, max_bins: int | None) -> dict[str, Any]:
    levels, start = Levels(spark), time.perf_counter()
    options = {"prune": "none", "max_depth": depth, "max_bins": max_bins, "progress": False}
    tree = sqltree.train(files.train, files.target, con=spark, trace=levels, **options)
    figures = {"seconds": time.perf_counter() - start, "leaves": tree.n_leaves, "levels": levels.table()}
    spark.sparkContext.setJobGroup("other", "other")
    return figures | {"accuracy": tree.evaluate(files.test).accuracy}


def compare(spark: Any, files: Files, depth: int, repeats: int) -> dict[str, dict[str, Any]]:
    """The binned trees take turns, and each is given by its run of median time. The others run once."""
    rounds = [(mllib(spark, files, depth), ours(spark, files, depth, BINS)) for _ in range(repeats)]
    theirs, binned = (
        sorted(runs, key=lambda run: run["seconds"])[repeats // 2] for runs in zip(*rounds, strict=True)
    )
    one_tree = {"n_trees": 1, "bootstrap": False, "subsample": 1.0, "max_features": "all", "max_depth": depth}
    return {
        f"MLlib, maxBins={BINS}": theirs,
        f"sqltree, max_bins={BINS}": binned,
        "sqltree, a forest of that one tree": ensemble(spark, files, sqltree.train_forest, **one_tree),
        "sqltree, exact": ours(spark, files, depth, None),
    }


def ensemble(spark: Any, files: Files, learner: Any, **options: Any) -> dict[str, Any]:
    start = time.perf_counter()
    model = learner(files.train, files.target, con=spark, max_bins=BINS, progress=False, **options)
    seconds = time.perf_counter() - start
    return {"seconds": seconds, "leaves": model.n_leaves, "accuracy": model.evaluate(files.test).accuracy}


def compare_boosted(spark: Any, files: Files, rounds: int) -> dict[str, dict[str, Any]]:
    options = {"n_trees": rounds, "max_depth": BOOSTED_DEPTH, "learning_rate": 0.1, "early_stopping": False}
    return {
        "MLlib": mllib(spark, files, BOOSTED_DEPTH, rounds),
        "sqltree": ensemble(spark, files, sqltree.train_boosted, **options),
    }


def print_results(title: str, results: dict[str, dict[str, Any]]) -> None:
    table = pd.DataFrame(results.values(), index=list(results)).drop(columns="levels", errors="ignore")
    table.insert(1, "to MLlib", table["seconds"] / table["seconds"].iloc[0])
    print(f"\n{title}\n{table.round(4).to_string()}", flush=True)


def local_spark(folder: str, memory: str) -> Any:
    """Spark's own defaults, but for memory, loopback, and keeping the figures of every stage."""
    from pyspark.sql import SparkSession

    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    settings = {
        "spark.driver.memory": memory,
        "spark.sql.warehouse.dir": folder,
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.ui.retainedJobs": "100000",
        "spark.ui.retainedStages": "100000",
        "spark.log.level": "ERROR",
    }
    return SparkSession.builder.master("local[*]").config(map=settings).getOrCreate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[2_000_000])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--memory", default="6g")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, local_spark(folder, asked.memory) as spark:
        print(f"Spark {spark.version}, {spark.sparkContext.defaultParallelism} cores, {asked.memory}")
        compare(spark, generated("standard", WARM_UP_ROWS), 3, 1)  # No learner should pay to start Java.
        for n_rows in asked.rows:
            results = compare(spark, generated("standard", n_rows), DEPTH, asked.repeats)
            print_results(f"{n_rows:,} rows, depth {DEPTH}", results)
            for name, figures in results.items():
                if "levels" in figures:
                    print(f"\n{name}\n{figures['levels'].round(2).to_string(index=False)}", flush=True)
            boosted = compare_boosted(spark, generated("standard", n_rows), ROUNDS)
            print_results(f"{n_rows:,} rows, {ROUNDS} rounds of depth {BOOSTED_DEPTH}", boosted)


if __name__ == "__main__":
    main()
