"""What drives a model: each feature's importance and, by partial dependence, which way it pushes."""

import math
from collections.abc import Callable
from decimal import Decimal
from itertools import pairwise
from typing import Any, NamedTuple

import pandas as pd

from sqltree.model import Column, Model
from sqltree.model.columns import Threshold
from sqltree.model.dependence import Dependence, partial_dependence
from sqltree.model.exposure import outcome_name
from sqltree.model.importance import importance
from sqltree.model.rules import category_text, listing, plain
from sqltree.model.values import threshold_text
from sqltree.present import words
from sqltree.present.report import chart
from sqltree.present.report.given import Given
from sqltree.present.report.tables import label, percent

PLOTTED, _AT_THE_TOP = 9, 5
_MAX_BARS, _MAX_UNUSED = 10, 50
_MIN_LINE_POINTS = 4
_MONOTONE = 0.7
"""An effect rises, or falls, if its net change is this share of its total variation."""


class Bar(NamedTuple):
    name: str
    length: float
    """In percent of the room."""
    value: str
    direction: str = ""


class EffectPlot(NamedTuple):
    """It is a line or else bars."""

    name: str
    direction: str
    line: chart.Chart | None
    bars: list[Bar]
    note: str


class Drivers(NamedTuple):
    top: list[Bar]
    subject: str
    """What the directions are about."""
    importance: list[Bar]
    importance_note: str
    unused: str
    plots: list[EffectPlot]
    plots_note: str


class _Point(NamedTuple):
    name: str
    """A value, a range or a category."""
    answers: list[float]
    """For each class, or just the one that matters."""
    place: str
    """The name as part of a sentence: `at 3`, `above 5`, `for 'Oslo'`."""
    tick: str = ""
    is_missing: bool = False


class _Effect(NamedTuple):
    column: Column
    points: list[_Point]
    values: list[float]
    subject: str
    """Of several classes, the one whose probability moves most."""


def plotted_features(model: Model) -> list[int]:
    return _by_importance(model)[:PLOTTED]


def _by_importance(model: Model) -> list[int]:
    shares = importance(model)
    return sorted(model.tested_features, key=lambda feature: -shares[feature])


def drivers(model: Model, given: Given) -> Drivers:
    shares, ranked = importance(model), _by_importance(model)
    effects = _effects(model, given)
    every_value = [value for effect in effects.values() for value in effect.values]
    show = _format(model, every_value)
    directions = {feature: _direction(effect, show) for feature, effect in effects.items()}
    bars = [
        Bar(
            plain(model.features[feature].name),
            round(100 * shares[feature] / (max(shares) or 1.0), 1),
            percent(shares[feature]),
            directions.get(feature, ""),
        )
        for feature in ranked
    ]
    unused = [plain(column.name) for at, column in enumerate(model.features) if at not in ranked]
    return Drivers(
        top=bars[:_AT_THE_TOP],
        subject=_subject(model),
        importance=bars,
        importance_note=_importance_note(model),
        unused=listing(unused[:_MAX_UNUSED], len(unused)),
        plots=[_plot(model, each, directions[at], show, every_value) for at, each in effects.items()],
        plots_note=_plots_note(model, given),
    )


def _subject(model: Model) -> str:
    if model.exposure:
        return f"{plain(model.target.name)} per unit of {plain(model.exposure.name)}"
    if not model.classes:
        return f"the predicted {outcome_name(model)}"
    if model.positive is None:
        return "the probability of the class that the feature moves most"
    return f"the probability of {words.outcome(model)}"


def _importance_note(model: Model) -> str:
    note = (
        f"The model uses {len(model.tested_features):,} of {words.counted(len(model.features), 'feature')}."
    )
    if model.importances is None:
        note += " Each has its share of what the splits gained on the training rows, which favours features"
        note += " of many values."
    else:
        note += " Each has its share of what the splits gained on held-out rows, so noise gets little."
    if model.by:
        note += " Only the groups' own trees count, and not the tree for other groups."
    return note


def _plots_note(model: Model, given: Given) -> str:
    note = f"Partial dependence: {_subject(model)} as one feature changes and the others stay as they are"
    note += " in training." if given.effects is None else f" in {given.name}."
    if given.effects is None and model.ensemble and model.ensemble.link != "identity":
        note += " It is that of a row with the average score."
    note += " The plots share one scale for that, and space a feature's values evenly. "
    return note + "They show what the model does, and not what causes the outcome."


def _effects(model: Model, given: Given) -> dict[int, _Effect]:
    features = plotted_features(model)
    if given.effects is None:
        points = {
            feature: [_from_trees(model, each) for each in found]
            for feature, found in partial_dependence(model, features).items()
        }
    else:
        points = {feature: _from_data(model, model.features[feature], given.effects) for feature in features}
    effects = {}
    for feature, own in points.items():
        columns = list(zip(*(point.answers for point in own), strict=True))
        at = max(range(len(columns)), key=lambda at: max(columns[at]) - min(columns[at]))
        subject = plain(model.classes[at]) if len(columns) > 1 else ""
        if all(map(math.isfinite, columns[at])):
            effects[feature] = _Effect(model.features[feature], own, list(columns[at]), subject)
    return effects


def _from_trees(model: Model, found: Dependence) -> _Point:
    values, column = found.values, found.values.column
    answers = list(found.answers) if model.positive is None else [found.answers[model.positive]]
    if not values.known:
        return _Point("missing", answers, "where it is missing", is_missing=True)
    if values.allowed:
        name = category_text(column, values.allowed[0])
        return _Point(name, answers, f"for {name}", name)
    lower, upper = (
        None if each is None else _bound_text(column, each) for each in (values.lower, values.upper)
    )
    is_number = column.kind == "numeric"
    if upper is None:
        name = f"{'above' if is_number else 'after'} {lower}" if lower else "any value"
        return _Point(name, answers, name if lower else f"at {name}", f"> {lower}")
    if values.lower is not None and _is_whole(column):
        lower = _bound_text(column, values.lower + 1)
        if lower == upper:
            return _Point(upper, answers, f"at {upper}", upper)
    name = f"{lower} to {upper}" if lower else f"{upper} or {'less' if is_number else 'earlier'}"
    return _Point(name, answers, f"from {name}" if lower else f"at {name}", upper)


def _from_data(model: Model, column: Column, effects: pd.DataFrame) -> list[_Point]:
    """Without a positive class, `effects` has a row for each class of each value."""
    rows = effects[effects["feature"] == column.name]
    width = len(model.classes) if "label" in rows else 1
    points = []
    for value, answers in zip(
        rows["value"][::width], rows["effect"].to_numpy().reshape(-1, width), strict=True
    ):
        if value is None:
            points.append(_Point("missing", answers.tolist(), "where it is missing", is_missing=True))
        else:
            name = _value_text(column, value)
            points.append(
                _Point(name, answers.tolist(), f"{'at' if column.is_ordered else 'for'} {name}", name)
            )
    return points


def _bound_text(column: Column, bound: Threshold) -> str:
    if column.kind != "numeric":
        return threshold_text(column, bound)
    return _value_text(column, math.floor(bound) if _is_whole(column) else bound)


def _is_whole(column: Column) -> bool:
    return column.sql_type.endswith(("INT", "INTEGER"))


def _value_text(column: Column, value: Any) -> str:
    if isinstance(value, str):
        return category_text(column, value)
    if isinstance(value, bool) or not isinstance(value, int | float | Decimal):
        return label(value)
    if column.notation.is_duration and math.isfinite(value):
        return threshold_text(column, float(value))
    text = words.figure(float(value))
    return text.replace(",", "") if -1e4 < float(value) < 1e4 else text  # It may be a year.


def _format(model: Model, values: list[float]) -> Callable[[float], str]:
    """Numbers get the digits that tell the effects apart."""
    if model.classes or not values:
        return percent
    ratio = max(map(abs, values)) / (max(values) - min(values) or math.inf)
    digits = 3 + min(math.ceil(math.log10(max(ratio, 1))), 12)
    return lambda value: words.figure(value, digits)


def _direction(effect: _Effect, show: Callable[[float], str]) -> str:
    pairs = list(zip(effect.points, effect.values, strict=True))
    known = [(point, value) for point, value in pairs if not point.is_missing]
    start = f"Class {effect.subject}. " if effect.subject else ""
    if len({show(value) for _, value in pairs}) < 2:
        return f"{start}No effect on average."
    if (effect.column.is_ordered or effect.column.is_ordinal) and known:
        values = [value for _, value in known]
        change, variation = values[-1] - values[0], sum(abs(b - a) for a, b in pairwise(values))
        if show(values[0]) != show(values[-1]) and abs(change) >= _MONOTONE * variation:
            ends = [known[0], known[-1]]
            if not min(values) <= pairs[-1][1] <= max(values):  # Being missing does more than any value.
                ends.append(pairs[-1])
            values_at_ends = ", ".join(f"{show(value)} {point.place}" for point, value in ends)
            return f"{start}{'↗ Rises' if change > 0 else '↘ Falls'} with it: {values_at_ends}."
    high, low = (pick(pairs, key=lambda pair: pair[1]) for pick in (max, min))
    return f"{start}Highest {high[0].place} ({show(high[1])}), lowest {low[0].place} ({show(low[1])})."


def _plot(
    model: Model, effect: _Effect, direction: str, show: Callable[[float], str], every_value: list[float]
) -> EffectPlot:
    """Values are spaced by their rank, so that outliers do not squeeze the rest."""
    name, pairs = plain(effect.column.name), list(zip(effect.points, effect.values, strict=True))
    title = f"Probability of {effect.subject}" if effect.subject else "Probability"
    y = chart.linear_axis(
        title if model.classes else "Prediction", every_value, are_shares=bool(model.classes)
    )
    known = [pair for pair in pairs if not pair[0].is_missing]
    if effect.column.is_ordered and len(known) >= _MIN_LINE_POINTS:
        x = chart.ordinal_axis(name, [point.tick for point, _ in known])
        tips = [f"{point.name}: {show(value)}" for point, value in known]
        line = chart.Line("", list(enumerate(value for _, value in known)), tips=tips)
        note = f"Where it is missing: {show(pairs[-1][1])}." if len(known) < len(pairs) else ""
        return EffectPlot(name, direction, chart.chart("", x, y, [line]), [], note)
    note = ""
    if not (effect.column.is_ordered or effect.column.is_ordinal):
        pairs.sort(key=lambda pair: -pair[1])
        if len(pairs) > _MAX_BARS:
            note = f"The highest and lowest of {len(pairs):,} categories."
            del pairs[_MAX_BARS // 2 : -_MAX_BARS // 2]
    bars = [Bar(point.name, min(max(y.place(value, 0, 100), 0), 100), show(value)) for point, value in pairs]
    return EffectPlot(name, direction, None, bars, note)
