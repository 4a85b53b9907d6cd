"""Training forests and boosted trees."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from typing import Any, Literal

from sqltree.api.ensemble import Ensemble
from sqltree.api.fitting import trained, with_options_help
from sqltree.api.inputs import Sheet
from sqltree.data import Data, DateParts, Ordered
from sqltree.engines.base import Trace


@with_options_help
def train_forest(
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
    entity: str | Sequence[str] | Literal[False] | None = None,
    time: str | None = None,
    gap: float | str | timedelta | None = None,
    class_weight: Mapping[Any, float] | str | None = None,
    positive: object = None,
    threshold: float | None = None,
    costs: Mapping[Any, Any] | None = None,
    n_trees: int | None = None,
    max_features: int | float | str | None = None,
    subsample: float | None = None,
    bootstrap: bool = True,
    criterion: str | None = None,
    max_depth: int | None = None,
    max_leaves: int | None = None,
    min_gain: float = 0.0,
    min_samples_split: float | str | None = None,
    min_samples_leaf: float | str | None = None,
    monotonic: Mapping[str, int] | None = None,
    max_bins: int | None = None,
    seed: int = 0,
    sheet: Sheet = None,
    con: object = None,
    threads: int | None = None,
    memory_limit: str | None = None,
    progress: bool = True,
    trace: Trace | None = None,
    **misspelt: Any,
) -> Ensemble:
    """Learns a random forest for `target` inside the database. No training row enters Python.

    The limits hold for each tree.

    Args:
        data: A path, glob, folder or list of paths; a pandas, Polars or Arrow table; a DuckDB relation;
            a `Table`, `Query`, `Csv` or `Excel`.
        target: The column to predict.
    """
    return Ensemble(trained("forest", locals()))


@with_options_help
def train_boosted(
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
    entity: str | Sequence[str] | Literal[False] | None = None,
    time: str | None = None,
    gap: float | str | timedelta | None = None,
    class_weight: Mapping[Any, float] | str | None = None,
    positive: object = None,
    threshold: float | None = None,
    costs: Mapping[Any, Any] | None = None,
    n_trees: int | None = None,
    max_features: int | float | str | None = None,
    subsample: float | None = None,
    learning_rate: float | None = None,
    l2: float | None = None,
    early_stopping: bool | int = True,
    validation: Data | float | None = None,
    loss: str | None = None,
    quantile: float | None = None,
    exposure: str | None = None,
    max_depth: int | None = None,
    max_leaves: int | None = None,
    min_gain: float = 0.0,
    min_samples_split: float | str | None = None,
    min_samples_leaf: float | str | None = None,
    monotonic: Mapping[str, int] | None = None,
    max_bins: int | None = None,
    seed: int = 0,
    sheet: Sheet = None,
    con: object = None,
    threads: int | None = None,
    memory_limit: str | None = None,
    progress: bool = True,
    trace: Trace | None = None,
    **misspelt: Any,
) -> Ensemble:
    """Learns gradient-boosted trees for `target` inside the database. No training row enters Python.

    The limits hold for each tree.

    Args:
        data: A path, glob, folder or list of paths; a pandas, Polars or Arrow table; a DuckDB relation;
            a `Table`, `Query`, `Csv` or `Excel`.
        target: The column to predict.
    """
    return Ensemble(trained("boosted", locals()))
