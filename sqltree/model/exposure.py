"""A model with an exposure holds rates. Its prediction is the rate times the row's time at risk."""

import sys
from dataclasses import replace

from sqltree.errors import SqlTreeError
from sqltree.model.columns import Column
from sqltree.model.rules import Constraint, plain
from sqltree.model.tree import Model


def as_rates(model: Model) -> Model:
    """The model that predicts the rate itself, and so needs no exposure."""
    return model if model.exposure is None else replace(model, exposure=None)


def outcome_name(model: Model) -> str:
    """What a regression's nodes hold: `price`, or `claims per unit of years`."""
    per = f" per unit of {plain(model.exposure.name)}" if model.exposure else ""
    return plain(model.target.name) + per


def usable(exposure: Column) -> Constraint:
    return Constraint(exposure, lower=0.0, upper=sys.float_info.max)


def unusable(exposure: Column, count: int, label: str) -> SqlTreeError:
    return SqlTreeError(
        f"The exposure {exposure.name!r} is missing, infinite or not positive in {count:,} of the rows of "
        f"{label}. The model predicts a rate times that, so it must be a finite number above 0."
    )
