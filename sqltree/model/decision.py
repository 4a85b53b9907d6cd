"""How probabilities become a predicted class: the most probable, by a threshold, or at the least cost.

Every decision has one form. The positive class is predicted where its probability reaches the `cutoff`, if
there is one. Otherwise it is the Bayes decision: the first of the `eligible_classes` whose expected
`utility` is within TIE of the highest. That is the class's probability, or minus its expected cost. It is
linear in the probabilities, so a fractional tree can blend utilities as it blends probabilities.
"""

import math
import numbers
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from typing import Any

from sqltree.errors import SqlTreeError, unknown
from sqltree.model.log_odds import negated
from sqltree.model.tree import TIE, Model
from sqltree.model.values import python_value

OPTIONS = ("positive", "threshold", "costs")
IS_AUTOMATIC = "threshold_is_rate"
"""The option that marks a threshold which training chose: the rate of a rare positive class."""

_ROUNDING = 1e-12
"""A probability that falls short of the threshold by this share of it, as a blend's sum may, reaches it."""


def cutoff(model: Model) -> float | None:
    return None if model.threshold is None else model.threshold * (1 - _ROUNDING)


def eligible_classes(model: Model) -> list[int]:
    """The classes that a row below the cutoff can get."""
    positions = range(len(model.classes))
    return [each for each in positions if model.threshold is None or each != model.positive] or [0]


def factors(model: Model, predicted: int) -> dict[int, float]:
    """The utility of predicting a class, as what each actual class's probability is multiplied by."""
    if model.costs is None:
        return {predicted: 1.0}
    return {at: -row[predicted] / model.cost_unit for at, row in enumerate(model.costs) if row[predicted]}


def utility(model: Model, predicted: int, probabilities: Sequence[float]) -> float:
    return sum((factor * probabilities[at] for at, factor in factors(model, predicted).items()), 0.0)


def decide(model: Model, probabilities: Sequence[float]) -> int:
    least = cutoff(model)
    if least is not None and model.positive is not None and probabilities[model.positive] >= least:
        return model.positive
    utilities = {each: utility(model, each, probabilities) for each in eligible_classes(model)}
    floor = max(utilities.values()) - TIE
    return next(each for each in utilities if utilities[each] >= floor)


def relabelled(model: Model) -> Model:
    """The model with each node's label as its probabilities and the decision have it."""
    if not model.classes or model.ensemble is not None:  # No member decides alone.
        return model
    trees = (
        replace(tree, nodes=tuple(replace(n, label=decide(model, n.probabilities)) for n in tree.nodes))
        for tree in model.trees
    )
    return replace(model, trees=tuple(trees))


def decided(model: Model, positive: object = None, threshold: object = None, costs: object = None) -> Model:
    """The model under the decision that a user asks for. Without `positive`, it keeps its own."""
    before, model = model, with_options(model, positive, threshold, costs)
    is_same_rule = (before.threshold, before.costs) == (model.threshold, model.costs)
    if is_same_rule and before.positive == model.positive:
        return model
    if before.positive != model.positive and model.ensemble and model.ensemble.link == "logistic":
        model = negated(model)

    # Held-out figures that hold only for the old decision go.
    outdated = {"recall", "precision"} | (set() if is_same_rule and model.threshold is None else {"accuracy"})
    if before.positive != model.positive and len(model.classes) > 2:
        outdated.add("auc")
    held_out = model.held_out
    if held_out:
        held_out = {name: each for name, each in held_out.items() if name not in outdated}
    options = {name: value for name, value in model.options.items() if name != IS_AUTOMATIC}
    return relabelled(replace(model, held_out=held_out, options=options))


def with_options(model: Model, positive: object, threshold: object, costs: object) -> Model:
    """Checks and sets the options, and leaves the nodes as they are."""
    check(threshold, costs)
    for name, value in zip(OPTIONS, (positive, threshold, costs), strict=True):
        if value is not None and model.task == "regression":
            raise SqlTreeError(
                f"`{name}` is for classes, and the task is regression. Leave it out, or pass "
                "task='classification' if the target holds classes."
            )
    position = model.positive if positive is None else class_position(model, positive, "positive class")
    if threshold is not None and position is None:
        raise SqlTreeError(
            f"`threshold` is for one class, and {model.target.name!r} has {len(model.classes)}. "
            "Name it with `positive`."
        )
    return replace(
        model,
        positive=position,
        threshold=float(threshold) if isinstance(threshold, numbers.Real) else None,
        costs=None if costs is None else _matrix(model, costs),
    )


def check(threshold: object, costs: object) -> None:
    """All that can be checked before the classes are known."""
    if threshold is not None and costs is not None:
        raise SqlTreeError("`threshold` and `costs` each decide the prediction, so give only one of them.")
    if threshold is not None and not 0 <= _number(threshold) <= 1:
        raise SqlTreeError(f"`threshold` must be a probability from 0 to 1, such as 0.2, not {threshold!r}.")
    if costs is not None:
        _entries(costs)


def as_options(model: Model) -> dict[str, Any]:
    """All the options in force as JSON values, with the three of the decision as `train` would take them."""
    positive: object = None
    if model.positive is not None:
        positive = python_value(model.target, model.classes[model.positive])
        if not (isinstance(positive, int | float) and math.isfinite(positive)):
            positive = model.classes[model.positive]
    costs = None
    if model.costs:
        rows = zip(model.classes, model.costs, strict=True)
        costs = {actual: dict(zip(model.classes, row, strict=True)) for actual, row in rows}
    return {**model.options, "positive": positive, "threshold": model.threshold, "costs": costs}


def _number(value: object) -> float:
    """NaN for what is no number."""
    return float(value) if isinstance(value, numbers.Real) and not isinstance(value, bool) else math.nan


def class_position(model: Model, label: object, what: str = "class") -> int:
    """A class is named by its value or by its text, as the command line must."""
    if isinstance(label, str) and label in model.classes:
        return model.classes.index(label)
    for position, text in enumerate(model.classes):
        value = python_value(model.target, text)
        # NA and arrays are neither equal nor unequal, and most text is no number.
        with suppress(TypeError, ValueError, ArithmeticError):
            if label == value or str(label) in (text, str(value)):
                return position
            if not isinstance(value, str) and (
                str(label).lower() == text or Decimal(str(label)) == Decimal(text)
            ):
                return position
    raise unknown(what, label, model.classes)


def _entries(costs: object) -> list[tuple[object, object, float]]:
    """Each actual class, predicted class and cost, from `{(a, p): cost}` or `{a: {p: cost}}`."""
    usage = "`costs` must map (actual, predicted) to a cost, such as {('yes', 'no'): 10}"
    if not isinstance(costs, Mapping) or not costs:
        raise SqlTreeError(f"{usage}, not {costs!r}.")
    entries = []
    for key, value in costs.items():
        if isinstance(value, Mapping):
            entries += [(key, predicted, cost) for predicted, cost in value.items()]
        elif isinstance(key, tuple) and len(key) == 2:
            entries.append((key[0], key[1], value))
        else:
            raise SqlTreeError(f"{usage}, but has the key {key!r}.")
    for actual, predicted, cost in entries:
        if not math.isfinite(_number(cost)):
            raise SqlTreeError(f"The cost of {(actual, predicted)!r} must be a finite number, not {cost!r}.")
    return [(actual, predicted, float(cost)) for actual, predicted, cost in entries]


def _matrix(model: Model, costs: object) -> tuple[tuple[float, ...], ...]:
    """Where none is given, a right prediction costs 0 and a wrong one 1."""
    given: dict[tuple[int, int], float] = {}
    for actual, predicted, cost in _entries(costs):
        pair = class_position(model, actual), class_position(model, predicted)
        if given.setdefault(pair, cost) != cost:
            raise SqlTreeError(f"`costs` gives {(actual, predicted)!r} two costs.")
    positions = range(len(model.classes))
    return tuple(tuple(given.get((a, p), float(a != p)) for p in positions) for a in positions)
