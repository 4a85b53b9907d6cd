"""The options of training: presets, allowed values, and combinations that have no meaning."""

import math
import numbers
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqltree.errors import SqlTreeError, unknown
from sqltree.learn.criteria import CRITERIA
from sqltree.learn.monotonic import checked_monotonic
from sqltree.learn.sizes import Size, checked_size, parse_size
from sqltree.model import Task

DEFAULT_VALIDATION = 0.3
MAX_BINS = 4096

RARE = 0.5
"""A class is rare if it has less than this share of the weight of another."""

_PRESETS: dict[str, dict[str, Any]] = {
    "cart": {
        "criterion": "gini",
        "categorical_splits": "binary",
        "missing": "learn",
        "prune": "cost_complexity",
    },
    "c45": {
        "criterion": "gain_ratio",
        "categorical_splits": "multiway",
        "missing": "fractional",
        "prune": "error",
    },
    "id3": {"criterion": "gain", "categorical_splits": "multiway", "missing": "fractional", "prune": "none"},
}
_CHOICES = {
    "algorithm": tuple(_PRESETS),
    "criterion": (*CRITERIA, "entropy"),
    "pruning_risk": ("error", "brier", "log_loss", "squared_error"),
    "categorical_splits": ("binary", "multiway"),
    "missing": ("learn", "fractional"),
    "prune": ("none", "pre", "post", "error", "cost_complexity"),
}
# Whether it is whole, and its least and greatest value.
_NUMBERS = {
    "max_depth": (True, 0, math.inf),
    "max_leaves": (True, 1, math.inf),
    "max_bins": (True, 2, math.inf),
    "seed": (True, 0, 2**63 - 1),
    "min_gain": (False, 0, math.inf),
    "smoothing": (False, 0, math.inf),
    "ccp_alpha": (False, 0, math.inf),
    "min_validation_gain": (False, -math.inf, math.inf),
    "confidence": (False, 1e-9, 0.5),
}
# An option that belongs to one way of pruning. Given alone, it selects that way.
_OWNERS = {
    "ccp_alpha": "cost_complexity",
    "pruning_risk": "cost_complexity",
    "confidence": "error",
    "prune_ties": "post",
    "min_validation_gain": "pre",
}
_DEFAULTS = {"confidence": 0.25, "prune_ties": True, "min_validation_gain": 0}


@dataclass(frozen=True, slots=True)
class Options:
    """What the learner is asked to do, with the preset resolved."""

    algorithm: str
    criterion: str
    categorical_splits: str
    missing: str
    prune: str
    max_depth: int | None = None
    max_leaves: int | None = None
    min_gain: float = 0.0
    min_samples_split: float | str = 0.0
    min_samples_leaf: float | str = 0.0
    first_splits: Any = None
    monotonic: Mapping[str, int] | None = None
    validation: float | str | None = None
    """The share of rows to hold out, or "data" where they are given."""
    ccp_alpha: float | None = None
    pruning_risk: str | None = None
    smoothing: float | None = None
    confidence: float = 0.25
    prune_ties: bool = True
    min_validation_gain: float = 0.0
    max_bins: int | None = None
    class_weight: Mapping[Any, float] | str | None = None
    seed: int = 0
    weight: str | None = None
    is_criterion_free: bool = False
    """Whether the criterion is the preset's, and may follow the risk."""

    @property
    def leaf_size(self) -> Size:
        return parse_size(self.min_samples_leaf, self.weight is not None)

    @property
    def split_size(self) -> Size:
        return parse_size(self.min_samples_split, self.weight is not None)

    @property
    def ranks(self) -> bool:
        """Whether held-out rows judge the tree's probabilities or numbers, and not just its errors."""
        return self.chooses_strength and self.pruning_risk != "error"

    @property
    def chooses_strength(self) -> bool:
        """Whether held-out rows decide how hard cost-complexity pruning cuts."""
        return self.prune == "cost_complexity" and self.ccp_alpha is None


def resolve(asked: Mapping[str, Any]) -> Options:
    """Checks all that can be checked before the data is read. None leaves an option to its preset."""
    given = {name: _checked(name, value) for name, value in asked.items() if value is not None}
    _drop_idle_defaults(given)
    owned = [name for name in _OWNERS if name in given]
    if owned:
        given.setdefault("prune", _OWNERS[owned[0]])
    algorithm = given.setdefault("algorithm", "cart")
    is_criterion_free = algorithm == "cart" and "criterion" not in given
    options = Options(**_PRESETS[algorithm] | given, is_criterion_free=is_criterion_free)

    for name in owned:
        if options.prune != _OWNERS[name]:
            raise SqlTreeError(f"{name} belongs to prune={_OWNERS[name]!r}, not to prune={options.prune!r}.")
    if options.pruning_risk and not options.chooses_strength:
        raise SqlTreeError(
            "pruning_risk judges the choice of a strength, and ccp_alpha has made that choice."
        )
    if options.chooses_strength and algorithm != "cart":
        options = replace(options, pruning_risk=options.pruning_risk or "error")
    if options.prune in ("pre", "post"):
        options = replace(options, validation=options.validation or DEFAULT_VALIDATION)
    elif options.validation is not None and not options.chooses_strength:
        reason = "a given ccp_alpha" if options.ccp_alpha is not None else f"prune={options.prune!r}"
        raise SqlTreeError(
            f"validation would go unused with {reason}. Use prune='pre', 'post', or 'cost_complexity' "
            "without ccp_alpha."
        )
    return _for_c45(options, given) if algorithm == "c45" else options


def _drop_idle_defaults(given: dict[str, Any]) -> None:
    """An option at its default value selects its way of pruning only where nothing else speaks against it."""
    at_default = [name for name, value in _DEFAULTS.items() if given.get(name) == value]
    others = [name for name in ("prune", *_OWNERS) if name in given and name not in at_default]
    if others or len(at_default) > 1 or (at_default == ["confidence"] and "validation" in given):
        for name in at_default:
            del given[name]


def asks_for_regression(options: Options) -> bool:
    return CRITERIA[options.criterion].task == "regression" or options.pruning_risk == "squared_error"


def for_task(options: Options, task: Task) -> Options:
    """Finishes what `resolve` began, once the target is known."""
    if task == "classification":
        if asks_for_regression(options):
            name = "pruning_risk" if options.pruning_risk == "squared_error" else "criterion"
            raise SqlTreeError(
                f"{name}={getattr(options, name)!r} needs a target of numbers and task='regression'."
            )
        return options
    if options.is_criterion_free:
        options = replace(options, criterion="squared_error", is_criterion_free=False)
    is_for_classes = CRITERIA[options.criterion].task != task
    is_presets = options.algorithm != "cart" and options.criterion == _PRESETS[options.algorithm]["criterion"]
    clashes = {
        f"algorithm={options.algorithm!r}": is_presets,
        f"criterion={options.criterion!r}": is_for_classes,
        f"pruning_risk={options.pruning_risk!r}": options.pruning_risk in ("brier", "log_loss"),
        "prune='error'": options.prune == "error",
        "class_weight": options.class_weight is not None,
    }
    for name, clashes_here in clashes.items():
        if clashes_here:
            raise SqlTreeError(
                f"{name} is for classes, and the task is regression. Leave it out, or pass "
                "task='classification' if the target holds classes."
            )
    return options


def with_risk(options: Options, class_weights: Sequence[float]) -> Options:
    """Settles the risk of the automatic default: log loss where a class is rare, and else the Brier score.

    Each is the held-out form of one impurity, by which the tree is then grown: entropy, or the Gini index.
    """
    if not options.ranks:
        return options
    if not class_weights:
        return replace(options, pruning_risk=options.pruning_risk or "squared_error")
    risk = options.pruning_risk or ("log_loss" if min(class_weights) < RARE * max(class_weights) else "brier")
    by_entropy = risk == "log_loss" and options.is_criterion_free
    return replace(options, pruning_risk=risk, criterion="gain" if by_entropy else options.criterion)


def _for_c45(options: Options, given: Mapping[str, Any]) -> Options:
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
    least = given.get("min_samples_leaf", 2.0)
    least_split = given.get("min_samples_split", 0.0 if isinstance(least, str) else 2 * least)
    return replace(options, min_samples_leaf=least, min_samples_split=least_split)


def _checked(name: str, value: Any) -> Any:
    if name in _CHOICES:
        choice = str(value).lower()
        if choice not in _CHOICES[name]:
            raise unknown(name, value, _CHOICES[name])
        return "gain" if choice == "entropy" else choice
    if name in _NUMBERS:
        number = checked_number(name, value, *_NUMBERS[name])
        return min(number, MAX_BINS) if name == "max_bins" else number
    if name in ("min_samples_split", "min_samples_leaf"):
        return checked_size(name, value)
    if name in ("first_splits", "weight"):  # Checked against the data.
        return value
    if name == "monotonic":
        return checked_monotonic(value)
    if name == "prune_ties":
        if value not in (True, False):
            raise SqlTreeError(f"prune_ties must be True or False, not {value!r}.")
        return bool(value)
    if name == "validation":
        if not isinstance(value, numbers.Real):
            return "data"
        if not 0 < float(value) < 1:
            raise SqlTreeError(f"validation must be data, or a fraction between 0 and 1, not {value!r}.")
        return float(value)
    if isinstance(value, Mapping):
        return {
            label: checked_number(f"class_weight of {label!r}", w, False, 0, math.inf)
            for label, w in value.items()
        }
    if not isinstance(value, str) or value != "balanced":
        raise SqlTreeError(f"class_weight must be 'balanced' or a mapping of class to weight, not {value!r}.")
    return value


def checked_number(name: str, value: object, is_whole: bool, least: float, greatest: float) -> float:
    kind = numbers.Integral if is_whole else numbers.Real
    if isinstance(value, kind) and not isinstance(value, bool) and math.isfinite(value):
        number = int(value) if isinstance(value, numbers.Integral) and is_whole else float(value)
        if least <= number <= greatest:
            return number
    limits = f" of at least {least}" if greatest == math.inf else f" from {least} to {greatest}"
    what = "a whole number" if is_whole else "a number"
    raise SqlTreeError(f"{name} must be {what}{limits if least > -math.inf else ''}, not {value!r}.")
