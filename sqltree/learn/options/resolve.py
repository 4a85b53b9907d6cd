"""From the options as a user gives them to those in force: presets, and combinations without a meaning."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sqltree.errors import SqlTreeError, unknown
from sqltree.learn.core import sizes
from sqltree.learn.core.criteria import CRITERIA
from sqltree.learn.core.losses import LOSSES
from sqltree.learn.options.table import SPECS, ModelKind, Options
from sqltree.model import Task

DEFAULT_VALIDATION = 0.3
MAX_BINS = 4096
MODEL_NAMES: dict[ModelKind, str] = {"tree": "a single tree", "forest": "a forest", "boosted": "boosting"}

_PRESETS: dict[str, dict[str, Any]] = {
    "cart": {"prune": "cost_complexity"},
    "c45": {
        "criterion": "gain_ratio",
        "categorical_splits": "multiway",
        "missing": "fractional",
        "prune": "error",
    },
    "id3": {"criterion": "gain", "categorical_splits": "multiway", "missing": "fractional", "prune": "none"},
}


def resolve(model: ModelKind, asked: Mapping[str, Any]) -> Options:
    """Checks all that can be checked before the data is read. None leaves an option at its default."""
    for name in asked:
        _check_belongs(name, model)
    given = {name: SPECS[name].kind.check(name, value) for name, value in asked.items() if value is not None}
    if "max_bins" in given:
        given["max_bins"] = min(given["max_bins"], MAX_BINS)
    if given.get("threshold") is False:  # It still counts as given, so none is chosen for a rare class.
        given["threshold"] = None
    if "gap" in given and "time" not in given:
        raise SqlTreeError("`gap` is a span of the column `time`, so name that column too.")
    if "exposure" in given:
        _select(given, "exposure", "criterion" if model == "tree" else "loss", "poisson")
    if "quantile" in given:
        _select(given, "quantile", "loss", "quantile")
    options = Options(model, frozenset(given), sizes.SIZES, **given)
    return _for_tree(options) if model == "tree" else _for_ensemble(options)


def _check_belongs(name: str, model: ModelKind) -> None:
    if name not in SPECS:
        raise unknown("option", name, [each for each, spec in SPECS.items() if model in spec.models])
    if model not in SPECS[name].models:
        owners = " and ".join(MODEL_NAMES[each] for each in SPECS[name].models)
        raise SqlTreeError(f"`{name}` is an option of {owners}, and has no meaning for {MODEL_NAMES[model]}.")


def _select(given: dict[str, Any], name: str, owner: str, value: str) -> None:
    """The option `name` belongs to one value of another option, and selects it."""
    if given.setdefault(owner, value) != value:
        subject = name if "_" in name else f"`{name}`"
        raise SqlTreeError(f"{subject} belongs to {owner}={value!r}, not to {owner}={given[owner]!r}.")


def _for_tree(options: Options) -> Options:
    given = {name: getattr(options, name) for name in SPECS if name in options.given}
    for name in list(given):
        if way := SPECS[name].prune:
            _select(given, name, "prune", way)
    options = replace(options, **_PRESETS[options.algorithm] | given)
    if options.pruning_risk and not options.chooses_alpha:
        raise SqlTreeError(
            "pruning_risk judges the choice of a strength, and ccp_alpha has made that choice."
        )
    if options.chooses_alpha and options.algorithm != "cart":
        options = replace(options, pruning_risk=options.pruning_risk or "error")
    if options.validation is None:
        if options.prune in ("pre", "post"):
            options = replace(options, validation=DEFAULT_VALIDATION)
    elif options.prune not in ("pre", "post") and not options.chooses_alpha:
        reason = "a given ccp_alpha" if options.ccp_alpha is not None else f"prune={options.prune!r}"
        raise SqlTreeError(
            f"validation would go unused with {reason}. Use prune='pre', 'post', or 'cost_complexity' "
            "without ccp_alpha."
        )
    return _for_c45(options) if options.algorithm == "c45" else options


def _for_c45(options: Options) -> Options:
    if options.criterion != "gain_ratio":
        raise SqlTreeError(
            f"algorithm='c45' chooses by gain ratio, not by criterion={options.criterion!r}. "
            "For multiway trees by another criterion, use algorithm='id3'."
        )
    if options.max_bins is not None:
        raise SqlTreeError(
            "algorithm='c45' cannot take max_bins, since its rules count every threshold. "
            "Use algorithm='id3' with criterion='gain_ratio' and prune='error'."
        )
    if "min_samples_leaf" not in options.given:
        options = replace(options, min_samples_leaf=2.0)
    if "min_samples_split" not in options.given and not isinstance(options.min_samples_leaf, str):
        options = replace(options, min_samples_split=2 * options.min_samples_leaf)
    return options


def _for_ensemble(options: Options) -> Options:
    if options.criterion not in ("gini", "gain", "squared_error"):
        raise SqlTreeError(
            f"A forest cannot take criterion={options.criterion!r}. Use 'gini', 'gain' or 'squared_error'."
        )
    if options.loss == "quantile" and options.quantile is None:
        raise SqlTreeError("loss='quantile' needs `quantile`, such as quantile=0.9.")
    return options


def _task_of_each(options: Options) -> dict[str, Task]:
    """The options in force that suit one task only, as a message names them."""
    found: dict[str, Task] = {}
    if "criterion" in options.given:
        found[f"criterion={options.criterion!r}"] = CRITERIA[options.criterion].task
    elif options.algorithm != "cart":
        found[f"algorithm={options.algorithm!r}"] = "classification"
    if options.loss:
        found[f"loss={options.loss!r}"] = LOSSES[options.loss].task
    if options.pruning_risk not in (None, "error"):
        is_squared = options.pruning_risk == "squared_error"
        found[f"pruning_risk={options.pruning_risk!r}"] = "regression" if is_squared else "classification"
    if options.prune == "error":
        found["prune='error'"] = "classification"
    if options.class_weight is not None:
        found["class_weight"] = "classification"
    return found


def implied_tasks(options: Options) -> set[Task]:
    """The tasks that the options speak for, beside `task` itself."""
    has_decision = not options.given.isdisjoint({"positive", "threshold", "costs"})
    return set(_task_of_each(options).values()) | ({"classification"} if has_decision else set())


def for_task(options: Options, task: Task) -> Options:
    """Finishes what `resolve` began, once the target is known."""
    for name, suited in _task_of_each(options).items():
        if suited == task:
            continue
        if suited == "regression":
            raise SqlTreeError(f"{name} needs a target of numbers and task='regression'.")
        raise SqlTreeError(
            f"{name} is for classes, and the task is regression. Leave it out, or pass "
            "task='classification' if the target holds classes."
        )
    if task == "regression" and "criterion" not in options.given:
        return replace(options, criterion="squared_error")
    return options
