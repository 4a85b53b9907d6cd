"""Reads `monotonic`: the features along which the prediction may only rise, or only fall."""

from collections.abc import Mapping

from sqltree.errors import SqlTreeError, unknown
from sqltree.model import Column
from sqltree.model.dataset import Dataset


def directions(monotonic: Mapping[str, int] | None, data: Dataset, positive: int | None) -> dict[int, int]:
    """By feature position, 1 or -1 as the target number, or the probability of the second class, must move.

    The user's signs are for the probability of the class `positive`.
    """
    signs: dict[int, int] = {}
    for name, sign in (monotonic or {}).items():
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


def recorded_monotonic(signs: Mapping[int, int], data: Dataset, positive: int | None) -> dict[str, object]:
    """For `Model.options`: what `directions` found, as `monotonic` takes it, and the class that it is for.

    The positive class can be changed later, and the directions cannot.
    """
    named = {data.features[at].name: -sign if positive == 0 else sign for at, sign in signs.items()}
    if not named or len(data.classes) != 2:
        return {"monotonic": named or None}
    return {"monotonic": named, "monotonic_class": data.classes[1 if positive is None else positive]}


def _is_part(column: Column, date: Column) -> bool:
    return column.origin is not None and column.origin.name == date.name


def _position(name: str, data: Dataset) -> int:
    names = [column.name for column in data.features]
    for spell in (str, str.casefold):
        if spell(name) in (spellings := [spell(each) for each in names]):
            return spellings.index(spell(name))
    if name in data.report.left_out:
        raise SqlTreeError(
            f"`monotonic` must name features, and {name!r} is left out: {data.report.left_out[name]}."
        )
    raise SqlTreeError(f"`monotonic` must name features. {unknown('feature', name, names)}")
