"""From a rate to a prediction, in exported SQL."""

from sqltree.model import Model
from sqltree.model.exposure import usable
from sqltree.score.compile.conditions import Conditions


def times_exposure(model: Model, conditions: Conditions, rate: str) -> str:
    """NULL for a row whose exposure `predict` would refuse."""
    if model.exposure is None:
        return rate
    test, exposure = conditions.passes(usable(model.exposure)), conditions.refer(model.exposure)
    return f"(({rate}) * CASE WHEN {test} THEN {exposure} END)"
