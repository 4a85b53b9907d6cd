"""Reads `first_splits`: a feature for each top level, perhaps with its threshold or its categories."""

import math
import numbers
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from sqltree.errors import SqlTreeError, unknown
from sqltree.learn.options import Options
from sqltree.model import Column, Threshold
from sqltree.model.dataset import Dataset
from sqltree.model.values import python_value, threshold_text


@dataclass(frozen=True, slots=True)
class FirstSplit:
    """With neither a threshold nor codes, the feature's best split is searched for."""

    feature: int
    recorded: Any
    """As a JSON value that `first_splits` takes."""
    threshold: Threshold | None = None
    codes: tuple[int, ...] = ()
    """The categories of one branch."""

    @property
    def is_given(self) -> bool:
        return self.threshold is not None or bool(self.codes)


def read_first_splits(options: Options, data: Dataset) -> list[FirstSplit]:
    """An ordinal feature's threshold is a rank, as the learner will see it."""
    names = [column.name for column in data.features]
    found = [
        _first_split(data, _position(name, names), value)
        for name, value in _items(options.first_splits, names)
    ]
    if options.max_depth is not None and len(found) > options.max_depth:
        raise SqlTreeError(
            f"first_splits makes {len(found)} levels, more than max_depth={options.max_depth}."
        )
    if found and options.max_leaves == 1:
        raise SqlTreeError("first_splits makes more leaves than max_leaves=1. Raise max_leaves.")
    return found


def _items(given: object, names: Sequence[str]) -> list[tuple[object, object]]:
    """Each level's feature, and its value or None."""
    if given is None:
        return []
    if isinstance(given, Mapping):
        return list(given.items())
    is_pair = isinstance(given, tuple | list) and len(given) == 2 and isinstance(given[0], str)
    if isinstance(given, str) or (is_pair and _is_value(given[1], names, isinstance(given, tuple))):  # type: ignore[index]
        given = [given]
    levels = given if isinstance(given, tuple | list) else [given]
    items: list[tuple[object, object]] = []
    for item in levels:
        if isinstance(item, str):
            items.append((item, None))
        elif isinstance(item, Mapping):
            items += item.items()
        elif isinstance(item, tuple | list) and len(item) == 2:
            items.append((item[0], item[1]))
        else:
            raise SqlTreeError(
                "first_splits must list a feature, or a feature and its threshold, for each level, such as "
                f"first_splits=['region', ('income', 50000)], and {item!r} is neither."
            )
    return items


def _is_value(second: object, names: Sequence[str], in_tuple: bool) -> bool:
    """Whether the second of two items belongs to the first, and is not a level of its own."""
    if isinstance(second, str):
        return in_tuple and second.casefold() not in map(str.casefold, names)
    return not isinstance(second, Mapping | tuple | list) or (in_tuple and isinstance(second, list))


def _position(name: object, names: Sequence[str]) -> int:
    for spell in (str, str.casefold):
        with suppress(ValueError):
            return [spell(each) for each in names].index(spell(str(name)))
    raise SqlTreeError(f"first_splits must name features. {unknown('feature', name, names)}")


def _first_split(data: Dataset, feature: int, value: object) -> FirstSplit:
    column = data.features[feature]
    if value is None:
        return FirstSplit(feature, column.name)
    if column.is_ordinal:
        rank = _code(column, column.categories, value)
        return FirstSplit(feature, [column.name, column.categories[rank]], rank + Decimal("0.5"))
    if column.is_ordered:
        threshold = _threshold(column, value)
        return FirstSplit(feature, [column.name, threshold_text(column, threshold)], threshold)
    categories = data.categories[feature]
    listed = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    codes = tuple(sorted({_code(column, categories, each) for each in listed}))
    if not codes:
        raise SqlTreeError(f"first_splits lists no category of {column.name!r}.")
    return FirstSplit(feature, [column.name, [categories[code] for code in codes]], codes=codes)


def _code(column: Column, categories: Sequence[str], value: object) -> int:
    for code, text in enumerate(categories):
        if str(value) == text or (not isinstance(value, str) and python_value(column, text) == value):
            return code
    raise SqlTreeError(
        f"first_splits must name categories of {column.name!r}. {unknown('category', value, categories)}"
    )


def _threshold(column: Column, value: Any) -> Threshold:
    with suppress(ArithmeticError, TypeError, ValueError):
        if column.kind == "numeric":
            if not isinstance(value, bool) and math.isfinite(number := Decimal(str(value))):
                # A FLOAT that is written as 0.1 must be within the threshold 0.1.
                single = float(np.float32(number)) if column.sql_type == "FLOAT" else -math.inf
                return max(float(number), single) if column.is_float else number
        elif not isinstance(value, numbers.Number):
            # Only ISO text is read, since 01/02/2024 has two readings.
            moment = pd.to_datetime(
                f"1970-01-01 {value}" if column.kind == "time" else str(value), format="ISO8601"
            )
            return int(moment.to_datetime64().astype(f"datetime64[{column.unit}]").astype(np.int64))
    example = {"numeric": "50000", "time": "'17:30'"}.get(column.kind, "'2024-03-31'")
    raise SqlTreeError(
        f"first_splits needs a threshold such as {example} for {column.name!r}, not {value!r}."
    )
