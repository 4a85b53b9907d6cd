"""Puts a row's contributions in order without a list or a sort, so that any engine can name the largest."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqltree.model import TIE, Model
from sqltree.model.rules import plain
from sqltree.score.compile.bindings import Bindings
from sqltree.score.compile.conditions import Conditions
from sqltree.score.compile.raw_score import RawScore
from sqltree.score.explain.attribution import contributor_columns, tested_contributors
from sqltree.score.explain.row_values import value_in_words
from sqltree.sql.render import added, render

N_EXPLAINED = 3
"""How many contributions `explain` names."""


class Reason(NamedTuple):
    parts: list[int]
    """The positions of the contributions that it adds up."""
    text: str


def _ranked(bindings: Bindings, sizes: Sequence[str], unit: float, top: int) -> tuple[list[str], list[str]]:
    """The names of a key for each of the `sizes`, and of the `top` highest keys.

    A key is the size in whole units, times the number of sizes, plus a remainder that puts the earlier of
    two equal sizes first. So no two are alike, and one below that number has no positive size.
    """
    factor, count = bindings.dialect.factor, len(sizes)
    whole = (f"floor({size} / {factor(unit)} + {factor(0.5)})" for size in sizes)
    keys = bindings.bind("key", [f"{each} * {count} + {count - at}" for at, each in enumerate(whole, 1)])
    highest: list[str] = []
    for rank in range(1, top + 1):
        lower = [f"CASE WHEN {key} < {highest[-1]} THEN {key} ELSE 0 END" if highest else key for key in keys]
        highest.append(bindings.bind_greatest(f"rank{rank}", lower))
    return keys, highest


def reason_groups(
    model: Model, conditions: Conditions, codes: Mapping[str, str], original: Model
) -> list[Reason]:
    """A reason for each code, and one for each tested feature without a code, named as in the `original`."""
    reasons: dict[str | int, Reason] = {}
    here, own = contributor_columns(model), contributor_columns(original)
    for part, at in enumerate(tested_contributors(model)):
        code = codes.get(own[at].name, codes.get(own[at].input.name))
        text = (
            conditions.dialect.text(code)
            if code
            else value_in_words(model, conditions, here[at], own[at].name)
        )
        reasons.setdefault(code or at, Reason([], text)).parts.append(part)
    return list(reasons.values())


def reason_choices(
    bindings: Bindings, score: RawScore, parts: Sequence[str], reasons: Sequence[Reason], top: int
) -> list[tuple[list[str], list[str]]]:
    """For each rank, the tests and answers of a `case_when` for the reason that raised the score so far up.

    `parts` are the contributions of the `tested_contributors`. There are no more ranks than reasons.
    """
    sizes = [f"({added([parts[at] for at in each.parts])})" for each in reasons]
    keys, highest = _ranked(bindings, sizes, TIE * score.scale, min(top, len(reasons)))
    return [
        (
            [f"{key} = {best} AND {key} >= {len(keys)}" for key in keys],
            [*(each.text for each in reasons), "NULL"],
        )
        for best in highest
    ]


def explanation(
    model: Model, conditions: Conditions, bindings: Bindings, score: RawScore, parts: Sequence[str], base: str
) -> str:
    """An expression for `base -1.203, income +0.830, debt (missing) -0.410`."""
    assert model.ensemble is not None
    is_in_own_units = not model.classes and model.ensemble.link == "identity"
    places = max(0, 3 - math.floor(math.log10(score.scale if is_in_own_units else min(score.scale, 1))))
    keys: list[str] = []
    highest: list[str] = []
    if parts:
        unit = max(10.0**-places, TIE * score.scale)
        keys, highest = _ranked(
            bindings, [f"abs({each})" for each in parts], unit, min(N_EXPLAINED, len(parts))
        )
    columns = [model.features[at] for at in model.tested_features]
    features = [
        {"name": plain(column.name), "missing": conditions.missing(column), "key": key, "part": part}
        for column, key, part in zip(columns, keys, parts, strict=True)
    ]
    values = {"features": features, "highest": highest, "base": base, "places": places}
    return render("score/explain/explanation.sql", conditions.dialect.name, **values)
