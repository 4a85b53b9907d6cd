"""The decision rule of model/decision.py in SQL: from a row's probabilities to its class."""

from collections.abc import Callable, Sequence
from statistics import mode

from sqltree.model import TIE, Model, decision
from sqltree.score.compile.bindings import Bindings
from sqltree.sql.render import added

_DENSE_CLASSES = 10


def decide(
    model: Model,
    bindings: Bindings,
    probabilities: Sequence[str],
    labels: Sequence[object],
    margin: Callable[[int, int], str] | None = None,
) -> tuple[list[str], list[str]]:
    """The tests and answers of a `case_when` for the one of `labels` that is predicted.

    `margin` spells how far one class's utility exceeds another's. Classes are then compared in pairs, and
    only a threshold reads the `probabilities`.
    """
    factor, classes = bindings.dialect.factor, decision.eligible_classes(model)
    if margin:
        tests = [
            " AND ".join(f"{margin(first, later)} >= -{factor(TIE)}" for later in classes[at:])
            for at, first in enumerate(classes[:-1], 1)
        ]
    else:
        utilities = [
            added([probabilities[at] + ("" if by == 1 else f" * {factor(by)}") for at, by in row.items()])
            or factor(0.0)
            for row in _utility_factors(model, classes)
        ]
        best = utilities[-1] if len(utilities) <= 2 else bindings.bind_greatest("best", utilities)
        tests = [f"{utility} >= {best} - {factor(TIE)}" for utility in utilities[:-1]]
    if (cutoff := decision.cutoff(model)) is not None and model.positive is not None:
        tests.insert(0, f"{probabilities[model.positive]} >= {factor(cutoff)}")
        classes.insert(0, model.positive)
    return tests, [str(labels[at]) for at in classes]


def _utility_factors(model: Model, classes: Sequence[int]) -> list[dict[int, float]]:
    """Costs take a term for each pair of classes. So of many, each actual class's usual cost is taken off
    every utility, which leaves their order as it is."""
    rows = [decision.factors(model, each) for each in classes]
    if model.costs is None or len(classes) <= _DENSE_CLASSES:
        return rows
    usual = {at: mode(row.get(at, 0.0) for row in rows) for at in classes}
    return [{at: row.get(at, 0.0) - by for at, by in usual.items() if row.get(at, 0.0) != by} for row in rows]
