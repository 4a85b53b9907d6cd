"""Times TreeSHAP beside LightGBM's `pred_contrib`, and reasons in PostgreSQL beside the probability."""

import os
from collections.abc import Callable, Mapping
from functools import partial
from statistics import median

import pandas as pd
from lightgbm import LGBMClassifier

import sqltree
from benchmarks import datasets
from benchmarks.keeping import timed
from benchmarks.table import print_row, start_table
from benchmarks.training import HUNDRED_ROUNDS, LIGHTGBM_ROUNDS

EXPLAINED_ROWS, SERVER_ROWS = 10_000, 22_000
REPEATS = 3


def main() -> None:
    start_table("workload", "answer", "seconds", "ratio")
    adult = datasets.reference("adult")
    rows = pd.read_parquet(adult.train)
    shap_values("adult", rows, adult.target)
    shap_values("standard data", pd.read_parquet(datasets.generated("standard", 30_000).train), "y")
    reasons_in_postgres(rows, adult.target)


def shap_values(name: str, rows: pd.DataFrame, target: str) -> None:
    """Both models have 100 trees of depth 6."""
    model = sqltree.train_boosted(rows, target, **HUNDRED_ROUNDS)
    features = rows.drop(columns=target)
    coded = features.astype(dict.fromkeys(features.select_dtypes(exclude="number"), "category"))
    peer = LGBMClassifier(verbose=-1, n_jobs=os.cpu_count(), **LIGHTGBM_ROUNDS).fit(coded, rows[target])
    peer_leaves = sum(tree["num_leaves"] for tree in peer.booster_.dump_model()["tree_info"])
    answers = {
        f"LightGBM, {peer_leaves:,} leaves": partial(peer.predict, coded[:EXPLAINED_ROWS], pred_contrib=True),
        f"sqltree, {model.n_leaves:,} leaves": partial(
            model.contributions, features[:EXPLAINED_ROWS], method="shap"
        ),
    }
    _compare(f"SHAP, {name}", answers)


def reasons_in_postgres(rows: pd.DataFrame, target: str) -> None:
    """Of 16 trees of depth 6, into a temporary table, under the server's own settings."""
    address = os.environ.get("SQLTREE_TEST_POSTGRES")
    if not address:
        raise datasets.UnavailableError("SQLTREE_TEST_POSTGRES does not name a server")
    import psycopg

    model = sqltree.train_boosted(rows, target, **HUNDRED_ROUNDS | {"n_trees": 16})
    features = rows.drop(columns=target)[:SERVER_ROWS]
    types = {"i": "bigint", "f": "float8"}
    columns = ", ".join(
        f'"{name}" {types.get(dtype.kind, "text")}' for name, dtype in features.dtypes.items()
    )
    with psycopg.connect(address, autocommit=True) as con:
        con.execute(f"CREATE TEMPORARY TABLE applicants ({columns})")
        with con.cursor().copy("COPY applicants FROM STDIN (FORMAT csv)") as copy:
            copy.write(features.to_csv(index=False, header=False))
        con.execute("ANALYZE applicants")

        def run(select: str) -> None:
            con.execute(f"CREATE TEMPORARY TABLE scored AS {select}; DROP TABLE scored")

        export = partial(model.to_sql, "postgres", table="applicants")
        selects = {
            "probability": export("probability", label=model.positive),
            "three reasons": export("reasons"),
            "three reasons, without `table`": f"SELECT *, {export('reasons', table=None)} FROM applicants",
        }
        _compare("PostgreSQL", {name: partial(run, select) for name, select in selects.items()})


def _compare(workload: str, answers: Mapping[str, Callable[[], object]]) -> None:
    """They take turns. The first is the peer."""
    rounds = [[timed(answer) for answer in answers.values()] for _ in range(REPEATS)]
    medians = list(map(median, zip(*rounds, strict=True)))
    for name, seconds in zip(answers, medians, strict=True):
        print_row(workload, name, f"{seconds:.2f}", f"{seconds / medians[0]:.1f}")
