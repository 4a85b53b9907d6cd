"""One member of an ensemble as a model of its own, and the names of the scores that members add to."""

from dataclasses import replace
from numbers import Integral

from sqltree.errors import SqlTreeError
from sqltree.model import decision
from sqltree.model.columns import Column
from sqltree.model.tree import Model

_ADDS_TO = "adds_to"
"""The option that marks a boosted member on its own, so that the mark is saved with it."""


def score_classes(model: Model) -> tuple[str | None, ...]:
    """The class of each of a boosted model's scores; None for the score of a number."""
    assert model.ensemble is not None
    if model.ensemble.kind == "forest":
        return ()
    if model.ensemble.link == "logistic":
        return (model.classes[model.positive or 0],)
    return model.classes or (None,)


def score_name(model: Model, output: int) -> str:
    """`the log odds of churn = yes`."""
    assert model.ensemble is not None
    target, label = model.target.name, score_classes(model)[output]
    return {
        "identity": f"the predicted {target}",
        "exp": f"the logarithm of {target}",
        "expit": f"the log odds of {target}",
        "square": f"the square root of {target}",
        "logistic": f"the log odds of {target} = {label}",
        "softmax": f"the score of {target} = {label}",
    }[model.ensemble.link]


def member(model: Model, position: int) -> Model:
    """A forest's member predicts the target. A boosted one is a regression tree of what it adds."""
    count = len(model.trees)
    if isinstance(position, bool) or not isinstance(position, Integral) or not -count <= position < count:
        raise SqlTreeError(
            f"The ensemble's trees are numbered 0 to {count - 1}, so there is no {position!r}."
        )
    tree = model.trees[position]
    alone = replace(model, trees=(replace(tree, round=None, output=None),), ensemble=None)
    of_features = tuple(each for each in model.distributions if each.subject == "feature")
    alone = replace(alone, held_out=None, importances=None, calibration=None, distributions=of_features)
    if tree.output is None:
        return decision.relabelled(alone)
    name = score_name(model, tree.output)
    of_classes = ("class_factors", "class_weight", "classes", "exposure", decision.IS_AUTOMATIC)
    options = {option: value for option, value in model.options.items() if option not in of_classes}
    return replace(
        alone,
        target=Column(f"addition to {name}", "numeric", "DOUBLE", 0),
        task="regression",
        classes=(),
        exposure=None,
        options={**options, "task": "regression", _ADDS_TO: name},
        positive=None,
        threshold=None,
        costs=None,
    )


def adds_to(model: Model) -> str | None:
    """The score's name, if the model is a boosted `member`."""
    return model.options.get(_ADDS_TO)
