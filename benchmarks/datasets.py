"""The tables that benchmarks train on. Generated ones are made once, from fixed seeds, in benchmarks/data."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

FOLDER = Path(__file__).parent / "data"
HELD_OUT_ROWS = 200_000
_CHUNK = 100_000

PUBLIC = {
    "ames": ("SalePrice", ["Order", "PID"]),
    "attrition": ("Attrition", ["EmployeeNumber"]),
    "bikes": ("cnt", ["instant", "dteday", "casual", "registered"]),
    "churn": ("Exited", ["RowNumber", "CustomerId"]),
    "stroke": ("stroke", ["id"]),
    "telco": ("Churn", ["customerID"]),
}
"""The files of the folder `public`, beside the reference sets: each one's target, and its ids and leaks."""

Columns = dict[str, Any]
Maker = Callable[[np.random.Generator, int], Columns]


@dataclass(frozen=True)
class Files:
    """Rows to train on, and other rows to test on."""

    train: Path
    test: Path | None
    target: str = "y"


class UnavailableError(Exception):
    """Something that a benchmark needs is not at hand."""


def generated(kind: str, rows: int) -> Files:
    return Files(_written(kind, rows, seed=1), _written(kind, min(rows, HELD_OUT_ROWS), seed=2))


def reference_sets() -> dict[str, dict[str, Any]]:
    """The entries of index.json, with each `file` as a whole path."""
    folder = os.environ.get("SQLTREE_REFERENCE_DATA")
    if not folder:
        raise UnavailableError("SQLTREE_REFERENCE_DATA does not name the folder of reference data sets")
    entries = json.loads(Path(folder, "index.json").read_text("utf-8"))
    return {entry["name"]: entry | {"file": Path(folder, entry["file"])} for entry in entries}


def case_frame(name: str) -> tuple[pd.DataFrame, str]:
    """A reference set or a public file as any library can read it, with its target. `fold` is 0 to 9."""
    if name not in PUBLIC:
        entry = reference_sets()[name]
        kinds = dict.fromkeys(entry["categorical"], str)
        return pd.read_csv(entry["file"], dtype=kinds, keep_default_na=False, na_values=[""]), entry["target"]
    target, dropped = PUBLIC[name]
    file = next(iter(reference_sets().values()))["file"].parent.parent / "public" / f"{name}.csv.gz"
    if not file.exists():
        raise UnavailableError(f"there is no {file}")
    table = pd.read_csv(file, na_values=[" "]).drop(columns=dropped)
    return table.assign(fold=np.random.default_rng(0).permutation(len(table)) % 10), target


def reference(name: str) -> Files:
    """Fold 0 is held out. The class of a flight is whether it came 15 minutes late or more."""
    entry = reference_sets()[name]
    files = Files(FOLDER / f"{name}-train.parquet", FOLDER / f"{name}-test.parquet", entry["target"])
    if not files.train.exists():
        table = pd.read_csv(entry["file"], dtype=dict.fromkeys(entry["categorical"], str))
        if name == "flights":
            table[files.target] = (table[files.target] >= 15).astype("int8")
        is_held = table.pop("fold") == 0
        FOLDER.mkdir(exist_ok=True)
        table[is_held].to_parquet(files.test, index=False)
        table[~is_held].to_parquet(files.train, index=False)
    return files


def _written(kind: str, rows: int, seed: int) -> Path:
    path = FOLDER / f"{kind}-{rows}-{seed}.parquet"
    if path.exists():
        return path
    FOLDER.mkdir(exist_ok=True)
    random, partial = np.random.default_rng(seed), path.with_suffix(".partial")
    chunks = (pa.table(_MAKERS[kind](random, min(_CHUNK, rows - done))) for done in range(0, rows, _CHUNK))
    first = next(chunks)
    with pq.ParquetWriter(partial, first.schema, use_dictionary=["y", "code"]) as writer:
        writer.write_table(first)
        for chunk in chunks:
            writer.write_table(chunk)
    return partial.rename(path)


def _signal(random: np.random.Generator, rows: int, width: int = 20) -> tuple[Columns, Any]:
    """Features that are each the sum of two uniforms less 1, and a noisy function of the first seven."""
    x = random.random((width, rows), np.float32) + random.random((width, rows), np.float32) - 1
    signal = x[0] + 3 * x[1] * x[2] + 0.5 * np.sin(4 * x[3]) + np.abs(x[4]) - 0.33 + 0.5 * x[5] + 0.3 * x[6]
    return {f"x{f}": column for f, column in enumerate(x)}, signal + random.uniform(-0.5, 0.5, rows)


def _two_classes(width: int) -> Maker:
    def make(random: np.random.Generator, rows: int) -> Columns:
        features, signal = _signal(random, rows, width)
        return features | {"y": (signal > 0).astype(np.int8)}

    return make


def _regression(random: np.random.Generator, rows: int) -> Columns:
    features, signal = _signal(random, rows)
    return features | {"y": signal}


def _normal(random: np.random.Generator, rows: int) -> Columns:
    x = random.standard_normal((20, rows), np.float32)
    signal = x[0] * x[1] + 0.5 * x[2] * x[3] + np.cos(2 * x[4]) + 0.5 * x[5] + random.normal(0, 0.5, rows)
    return {f"x{f}": column for f, column in enumerate(x)} | {"y": (signal > 0).astype(np.int8)}


def _uniform(random: np.random.Generator, rows: int) -> Columns:
    """Only three features matter, and deep nodes hold little but noise, so bounds exclude least here."""
    x = random.random((20, rows))
    classes = x[0] * x[1] + x[2] + random.random(rows) > 1.2
    return {f"x{f}": column for f, column in enumerate(x)} | {"y": classes.astype(np.int8)}


def _grouped(random: np.random.Generator, rows: int) -> Columns:
    """One more column, of 20 groups that each shift the signal."""
    features, signal = _signal(random, rows)
    groups = random.integers(20, size=rows)
    return features | {
        "code": pa.array(groups).cast(pa.string()),
        "y": (signal > groups / 20 - 0.5).astype(np.int8),
    }


def _skewed(random: np.random.Generator, rows: int) -> Columns:
    """Even features are log-normal, odd ones are counts with many ties, and a tenth of values are NULL."""
    normal = random.standard_normal((20, rows))
    signal = normal[0] + normal[1] * normal[2] + np.abs(normal[3]) - 0.8 + 0.5 * normal[4] + 0.3 * normal[5]
    columns = {}
    for f, z in enumerate(normal):
        values = np.floor(np.exp(z)) if f % 2 else np.exp(2 * z)
        columns[f"x{f}"] = pa.array(values.astype(np.float32), mask=random.random(rows) < 0.1)
    classes = np.digitize(signal + random.uniform(-0.5, 0.5, rows), [-1.3, -0.4, 0.4, 1.3])
    return columns | {"y": classes.astype(np.int8)}


def _hundred_classes(random: np.random.Generator, rows: int) -> Columns:
    features, signal = _signal(random, rows)
    band = np.digitize(signal, np.linspace(-1, 1, 9))
    sector = np.digitize(features["x7"], np.linspace(-0.55, 0.55, 9))
    return features | {"y": pa.array(band * 10 + sector).cast(pa.string())}


def _many_categories(random: np.random.Generator, rows: int) -> Columns:
    """One more feature, of 50,000 categories that each shift the signal."""
    features, signal = _signal(random, rows)
    codes = random.integers(50_000, size=rows)
    shifts = np.random.default_rng(0).normal(0, 0.5, 50_000)
    classes = (signal + shifts[codes] > 0).astype(np.int8)
    return features | {"code": pa.array(np.char.add("c", codes.astype(str))), "y": classes}


_MAKERS: dict[str, Maker] = {
    "standard": _two_classes(20),
    "normal": _normal,
    "uniform": _uniform,
    "grouped": _grouped,
    "wide": _two_classes(500),
    "regression": _regression,
    "skewed": _skewed,
    "classes": _hundred_classes,
    "categories": _many_categories,
}
