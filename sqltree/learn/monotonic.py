"""Reads `monotonic`: the features along which the prediction may only rise, or only fall."""

import numbers
from collections.abc import Mapping

from sqltree.errors import SqlTreeError, unknown
from sqltree.model import Column
from sqltree.model.dataset import Dataset


def checked_monotonic(monotonic: object) -> dict[str, int]:
    """All that can be checked before the data is read. 0 leaves a feature free, as in scikit-learn."""
    if not isinstance(monotonic, Mapping):
        raise SqlTreeError(
            "`monotonic` must map features to 1 (the prediction rises) or -1 (it falls), such as "
            f"monotonic={{'income': 1, 'debt': -1}}, not {monotonic!r:.80}."
        )
    for name, sign in monotonic.items():
        if isinstance(sign, bool) or not isinstance(sign, numbers.Real) or sign not in (1, 0, -1):
            raise SqlTreeError(
                f"`monotonic` must give {name!r} 1 (the prediction rises) or -1 (it falls), not {sign!r}."
            )
    return {str(name): int(sign) for name, sign in monotonic.items()}


def directions(monotonic: object, data: Dataset, positive: int | None) -> dict[int, int]:
    """By feature position, 1 or -1 as the target number, or the probability of the second class, must move.

    The user's signs are for the probability of the class `positive`.
    """
    signs: dict[int, int] = {}
    for name, sign in checked_monotonic({} if monotonic is None else monotonic).items():
        at = _position(name, data)
        if signs.setdefault(at, sign) != sign:
            raise SqlTreeError(f"`monotonic` gives {data.features[at].name!r} two directions.")
        if sign and not (data.features[at].is_ordered or data.features[at].is_ordinal):
            raise SqlTreeError(
                f"`monotonic` needs features that have an order, and {data.features[at].name!r} is "
                "categorical. If its categories have one, list them with `ordered`."
            )
        if sign and (parts := [each.name for each in data.features if _is_part(each, data.features[at])]):
            raise SqlTreeError(
                f"`monotonic` cannot hold for {data.features[at].name!r} while {parts[0]!r}, which rises and "
                "falls with it, is a feature too. Leave that column out of date_parts."
            )
    if any(signs.values()) and len(data.classes) > 2:
        raise SqlTreeError(
            f"`monotonic` is for two classes or a number, and {data.target.name!r} has "
            f"{len(data.classes)} classes. If they are numbers, pass task='regression'."
        )
    return {at: -sign if positive == 0 else sign for at, sign in sorted(signs.items()) if sign}


def recorded_monotonic(
    found: Mapping[int, int], data: Dataset, positive: int | None
) -> dict[str, int] | None:
    """What `directions` found, as `monotonic` takes it: for `Model.options`."""
    return {data.features[at].name: -sign if positive == 0 else sign for at, sign in found.items()} or None


def recorded_class(found: Mapping[int, int], data: Dataset, positive: int | None) -> dict[str, str]:
    """The class that those are for. The positive class can be changed later, and the directions cannot."""
    if not found or len(data.classes) != 2:
        return {}
    return {"monotonic_class": data.classes[1 if positive is None else positive]}


def _is_part(column: Column, date: Column) -> bool:
    return column.origin is not None and column.origin.name == date.name


def _position(name: str, data: Dataset) -> int:
    names = [column.name for column in data.features]
    for spell in (str, str.casefold):
        if spell(name) in (spelt := [spell(each) for each in names]):
            return spelt.index(spell(name))
    if name in data.report.left_out:
        raise SqlTreeError(
            f"`monotonic` must name features, and {name!r} is left out: {data.report.left_out[name]}."
        )
    raise SqlTreeError(f"`monotonic` must name features. {unknown('feature', name, names)}")
