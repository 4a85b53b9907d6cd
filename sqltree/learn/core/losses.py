"""The losses of boosting. A new one is an entry here and a template in sql_templates/losses/."""

import math
from dataclasses import dataclass

from sqltree.model import Task
from sqltree.model.ensemble import Link


@dataclass(frozen=True, slots=True)
class Loss:
    task: Task
    template: str
    link: Link
    power: int = 1
    """The template's loss is in units of the target's scale to this power."""
    factor: float = 1.0
    """The loss that is reported, as a multiple of the template's."""
    has_hessian: bool = True
    """False where it is the same for every row."""
    max_step: float = math.inf
    """Where the hessian is nearly 0, a Newton step would overshoot."""
    is_quantile: bool = False
    """Whether leaves, and the base, take a quantile of their residuals in place of a Newton step."""
    least_target: float = -math.inf


def _pinball(factor: float) -> Loss:
    template = "losses/quantile.sql"
    return Loss("regression", template, "identity", factor=factor, has_hessian=False, is_quantile=True)


LOSSES = {
    "log_loss": Loss("classification", "losses/softmax.sql", "softmax", max_step=5),
    "squared_error": Loss("regression", "losses/squared_error.sql", "identity", power=2, has_hessian=False),
    "absolute_error": _pinball(factor=2),
    "quantile": _pinball(factor=1),
    "poisson": Loss("regression", "losses/poisson.sql", "exp", max_step=2, least_target=0),
}
_LOGISTIC = Loss("classification", "losses/logistic.sql", "logistic", max_step=5)


def loss_for(name: str, n_classes: int) -> Loss:
    """Two classes need only one score."""
    return _LOGISTIC if n_classes == 2 else LOSSES[name]
