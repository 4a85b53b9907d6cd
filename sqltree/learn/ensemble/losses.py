"""The losses of boosting. A new one is an entry here and a template in sql_templates/ensemble/losses/."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from sqltree.learn.ensemble.target import Target
from sqltree.model import Task
from sqltree.model.ensemble import Link

_LEAST_SHARE = 1e-15


@dataclass(frozen=True, slots=True)
class Loss:
    task: Task
    template: str
    link: Link
    start: Callable[[Target], tuple[float, ...]]
    """The best constant scores."""
    scale: Callable[[Target], float] = lambda target: 1.0
    """The unit in which the template measures the target."""
    power: int = 1
    """The template's loss is in units of `scale` to this power."""
    factor: float = 1.0
    """What is reported, as a multiple of the template's loss."""
    has_curvature: bool = True
    """False where it is the same for every row."""
    longest_step: float = math.inf
    """Where the curvature is nearly 0, a Newton step would overshoot."""
    takes_quantile: bool = False
    """Whether leaves, and the start, take a quantile of their residuals in place of a Newton step."""
    least_target: float = -math.inf


def _log_shares(target: Target) -> tuple[float, ...]:
    return tuple(math.log(max(share, _LEAST_SHARE)) for share in target.shares)


def _log_odds(target: Target) -> tuple[float, ...]:
    first, second = _log_shares(target)
    return (second - first,)


def _mean(target: Target) -> tuple[float, ...]:
    return (target.mean,)


def _spread(target: Target) -> float:
    return target.deviation or 1.0


def _pinball(factor: float) -> Loss:
    values = {"factor": factor, "has_curvature": False, "takes_quantile": True}
    return Loss("regression", "ensemble/losses/quantile.sql", "identity", _mean, _spread, **values)  # type: ignore[arg-type]


_TWO_CLASSES = Loss("classification", "ensemble/losses/logistic.sql", "logistic", _log_odds, longest_step=5)

LOSSES = {
    "log_loss": Loss("classification", "ensemble/losses/softmax.sql", "softmax", _log_shares, longest_step=5),
    "squared_error": Loss(
        "regression",
        "ensemble/losses/squared_error.sql",
        "identity",
        _mean,
        _spread,
        power=2,
        has_curvature=False,
    ),
    "absolute_error": _pinball(factor=2),
    "quantile": _pinball(factor=1),
    "poisson": Loss(
        "regression",
        "ensemble/losses/poisson.sql",
        "exp",
        lambda target: (math.log(target.mean or _LEAST_SHARE),),
        lambda target: target.mean or 1.0,
        longest_step=2,
        least_target=0,
    ),
}


def loss_for(name: str, n_classes: int) -> Loss:
    """Two classes need only one score."""
    return _TWO_CLASSES if n_classes == 2 else LOSSES[name]
