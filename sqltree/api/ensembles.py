"""Training forests and boosted trees."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from sqltree.api.ensemble import Ensemble
from sqltree.api.fitting import EnsembleLearner, trained
from sqltree.api.inputs import Sheet
from sqltree.api.options import defaults, refuse_unknown
from sqltree.api.training import train
from sqltree.data import Data, DateParts, Ordered
from sqltree.engines.base import Trace
from sqltree.errors import SqlTreeError
from sqltree.model.ensemble import EnsembleKind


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

    The options that are not listed here are `train`'s. Its limits hold for each tree.

    Args:
        n_trees: How many trees; by default 100.
        max_features: How many features, drawn anew at each node, may split it: a count, a share such as 0.5,
            "sqrt", "log2" or "all". By default "sqrt" for classes, and half for numbers.
        subsample: How many rows a tree draws, as a share of the table; by default all, up to 200,000.
        bootstrap: Whether a row can be drawn more than once. Those not drawn give the out-of-bag score.
        criterion: "gini", "gain" (or "entropy") or "squared_error".
        max_bins: The most bins of a feature, at whose edges it is split; by default up to 255.
        seed: Decides every draw.
    """
    asked = dict(locals())
    refuse_foreign("forest", misspelt)
    return Ensemble(trained(EnsembleLearner("forest", asked), data, target))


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

    The options that are not listed here are `train`'s. Its limits hold for each tree.

    Args:
        n_trees: The most rounds; by default 500, or 100 without early stopping. A round adds one tree, or
            one for each of more than two classes.
        max_features: How many features, drawn anew at each node, may split it: a count, a share such as 0.5,
            "sqrt", "log2" or "all", the default.
        subsample: The share of rows that each round draws evenly; 1 takes all. By default a large table's
            rows are drawn by the size of their gradients, and a small regression draws 0.7.
        learning_rate: The part of each tree's step that is taken.
        l2: The penalty on the leaves' values, in units of weight; by default the weight of one average row.
        early_stopping: Whether to keep only the rounds up to the least held-out loss. A number says how many
            rounds without progress end training.
        validation: Data, or the fraction of rows to hold out, on which that loss is measured.
        loss: "log_loss", "squared_error", "absolute_error", "quantile" or "poisson".
        quantile: The quantile to predict, such as 0.9.
        max_bins: The most bins of a feature, at whose edges it is split; by default up to 255.
        seed: Decides the holdout and every draw.
    """
    asked = dict(locals())
    refuse_foreign("boosted", misspelt)
    return Ensemble(trained(EnsembleLearner("boosted", asked), data, target))


TRAINERS: dict[EnsembleKind, Callable[..., Ensemble]] = {"forest": train_forest, "boosted": train_boosted}
_NAMES: dict[str, str] = {"tree": "a single tree", "forest": "a forest", "boosted": "boosting"}


def refuse_foreign(kind: EnsembleKind | None, names: Iterable[str]) -> None:
    """Refuses each option that this kind of model lacks, and says which kind has it. None is one tree."""
    trainers: dict[str, Callable[..., object]] = {"tree": train, **{str(k): f for k, f in TRAINERS.items()}}
    own = kind or "tree"
    for name in names:
        owners = [other for other, trainer in trainers.items() if name in defaults(trainer)]
        if owners and own not in owners:
            raise SqlTreeError(
                f"`{name}` is an option of {' and '.join(_NAMES[owner] for owner in owners)}, "
                f"and has no meaning for {_NAMES[own]}."
            )
    refuse_unknown(names, trainers[own])
