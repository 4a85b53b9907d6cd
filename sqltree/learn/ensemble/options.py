"""The options of ensembles as users give them, and the combinations that have no meaning."""

import math
import numbers
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from sqltree.errors import SqlTreeError, unknown
from sqltree.learn.ensemble.losses import LOSSES
from sqltree.learn.options import Options, checked_number, for_task, resolve
from sqltree.model import Task
from sqltree.model.ensemble import EnsembleKind

FEATURE_RULES = {"sqrt": math.sqrt, "log2": math.log2, "all": float}
_CRITERIA = ("gini", "gain", "squared_error")


@dataclass(frozen=True, slots=True)
class EnsembleOptions:
    """None is left to be chosen once the data is known."""

    kind: EnsembleKind
    tree: Options
    """Those that it shares with a single tree."""
    sizes: frozenset[str]
    """Those of `min_samples_leaf` and `min_samples_split` that were given."""
    n_trees: int | None = None
    max_features: int | float | str | None = None
    subsample: float | None = None
    bootstrap: bool | None = None
    learning_rate: float | None = None
    l2: float | None = None
    early_stopping: bool | int | None = None
    loss: str | None = None
    quantile: float | None = None

    @property
    def is_for_numbers(self) -> bool:
        return self.loss is not None and LOSSES[self.loss].task == "regression"


def resolve_ensemble(kind: EnsembleKind, asked: Mapping[str, Any]) -> EnsembleOptions:
    """Checks all that can be checked before the data is read."""
    tree = resolve({field.name: asked.get(field.name) for field in fields(Options)})
    if tree.criterion not in _CRITERIA:
        raise SqlTreeError(
            f"A forest cannot take criterion={tree.criterion!r}. Use 'gini', 'gain' or 'squared_error'."
        )
    names = [field.name for field in fields(EnsembleOptions)][3:]
    given = {name: _checked(name, asked[name]) for name in names if asked.get(name) is not None}
    if "quantile" in given and given.setdefault("loss", "quantile") != "quantile":
        raise SqlTreeError(f"`quantile` belongs to loss='quantile', not to loss={given['loss']!r}.")
    if given.get("loss") == "quantile" and "quantile" not in given:
        raise SqlTreeError("loss='quantile' needs `quantile`, such as quantile=0.9.")
    sizes = frozenset(
        name for name in ("min_samples_leaf", "min_samples_split") if asked.get(name) is not None
    )
    return EnsembleOptions(kind, tree, sizes, **given)


def check_task(options: EnsembleOptions, task: Task) -> Options:
    """Returns the options of its trees for the task."""
    if options.loss is not None and LOSSES[options.loss].task != task:
        needed = (
            "numbers and task='regression'" if options.is_for_numbers else "classes and task='classification'"
        )
        raise SqlTreeError(f"loss={options.loss!r} needs a target of {needed}.")
    return for_task(options.tree, task)


def _checked(name: str, value: Any) -> Any:
    if name == "n_trees":
        return checked_number(name, value, True, 1, math.inf)
    if name == "l2":
        return checked_number(name, value, False, 0, math.inf)
    if name == "loss":
        if str(value).lower() not in LOSSES:
            raise unknown(name, value, LOSSES)
        return str(value).lower()
    if name == "max_features":
        return _checked_features(value)
    is_whole = isinstance(value, numbers.Integral) and not isinstance(value, bool)
    if name == "early_stopping" and is_whole and value > 0:
        return int(value)
    if name in ("bootstrap", "early_stopping"):
        if value not in (True, False):
            allowed = "True or False" if name == "bootstrap" else "True, False or a number of rounds"
            raise SqlTreeError(f"`{name}` must be {allowed}, not {value!r}.")
        return bool(value)
    if not _is_share(value) or (name == "quantile" and value == 1):
        end = "below 1" if name == "quantile" else "at most 1"
        raise SqlTreeError(f"`{name}` must be a number above 0 and {end}, not {value!r}.")
    return float(value)


def _is_share(value: object) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool) and 0 < float(value) <= 1


def _checked_features(value: Any) -> int | float | str:
    if isinstance(value, str) and value.lower() in FEATURE_RULES:
        return value.lower()
    if isinstance(value, numbers.Integral) and not isinstance(value, bool) and int(value) > 0:
        return int(value)
    if _is_share(value):
        return float(value)
    raise SqlTreeError(
        f"max_features must be a count, a share of at most 1.0, 'sqrt', 'log2' or 'all', not {value!r}."
    )
