"""What a tree and an ensemble both remember of their training rows."""

from sqltree.model import Model
from sqltree.present import words


def n_rows(model: Model) -> int:
    return model.report.rows_read - model.report.rows_skipped


def class_weights(model: Model) -> tuple[float, ...]:
    """Without `class_weight`."""
    if model.ensemble:
        return model.ensemble.class_weights
    return model.real_weights(model.trees[0], model.trees[0].nodes[0])


def class_shares(model: Model) -> list[float]:
    weights = class_weights(model)
    return [weight / sum(weights) for weight in weights]


def mean(model: Model) -> float:
    return (model.ensemble.mean if model.ensemble else model.trees[0].nodes[0].value) or 0.0


def amount(model: Model, value: float) -> str:
    """A value of a regression's target."""
    return words.figure(value) if model.ensemble else words.mean(model, value)
