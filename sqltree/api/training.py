"""Training one tree."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from typing import Any, Literal

from sqltree.api.fitting import trained, with_options_help
from sqltree.api.inputs import Sheet
from sqltree.api.tree import Tree
from sqltree.data import Data, DateParts, Ordered
from sqltree.engines.base import Trace


@with_options_help
def train(
    data: Data,
    target: str,
    *,
    features: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    categorical: Sequence[str] | None = None,
    ordered: Ordered = None,
    date_parts: DateParts = None,
    task: str = "auto",
    classes: Iterable[object] | None = None,
    weight: str | None = None,
    exposure: str | None = None,
    entity: str | Sequence[str] | Literal[False] | None = None,
    time: str | None = None,
    gap: float | str | timedelta | None = None,
    class_weight: Mapping[Any, float] | str | None = None,
    positive: object = None,
    threshold: float | None = None,
    costs: Mapping[Any, Any] | None = None,
    algorithm: str = "cart",
    criterion: str | None = None,
    categorical_splits: str | None = None,
    missing: str | None = None,
    max_depth: int | None = None,
    max_leaves: int | None = None,
    min_gain: float = 0.0,
    min_samples_split: float | str | None = None,
    min_samples_leaf: float | str | None = None,
    first_splits: object = None,
    monotonic: Mapping[str, int] | None = None,
    prune: str | None = None,
    validation: Data | float | None = None,
    ccp_alpha: float | None = None,
    pruning_risk: str | None = None,
    smoothing: float | None = None,
    confidence: float | None = None,
    prune_ties: bool | None = None,
    min_validation_gain: float | None = None,
    max_bins: int | None = None,
    by: str | None = None,
    seed: int = 0,
    sheet: Sheet = None,
    con: object = None,
    threads: int | None = None,
    memory_limit: str | None = None,
    progress: bool = True,
    trace: Trace | None = None,
    **misspelt: Any,
) -> Tree:
    """Learns a decision tree for `target` inside the database. No training row enters Python.

    Args:
        data: A path, glob, folder or list of paths; a pandas, Polars or Arrow table; a DuckDB relation;
            a `Table`, `Query`, `Csv` or `Excel`.
        target: The column to predict.
    """
    return Tree(trained("tree", locals()))
