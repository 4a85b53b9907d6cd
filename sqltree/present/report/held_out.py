"""How a model did on the rows that training held out, and how those were chosen."""

import math
from typing import NamedTuple

from sqltree.model import Model, TreeData
from sqltree.present import words
from sqltree.present.report import training
from sqltree.present.report.measures import Scores

LOSSES = {
    "error": "error",
    "misclassification": "error",  # As models of stored format 1 call it.
    "brier": "Brier score",
    "log_loss": "log loss",
    "squared_error": "MSE",
    "absolute_error": "MAE",
    "quantile": "pinball loss",
    "poisson": "half deviance",
}
"""By a tree's `pruning_risk`, or an ensemble's loss."""

_METHODS = {
    "random rows": "The rows were held out at random, so the figures hold for new rows that are like them.",
    "new entities": "Whole entities were held out, so the figures hold for new entities.",
    "later periods": "Each model was tested on periods later than those that it learnt from.",
    "later periods of new entities": "Each model was tested on later periods, and on other entities.",
    "validation data": "They are the validation data that training was given.",
}


class HeldOut(NamedTuple):
    scores: Scores
    note: str
    """How they were measured."""


def held_out(model: Model) -> HeldOut | None:
    if not model.held_out:
        return None if model.ensemble else _from_pruning(model)
    found = dict(model.held_out)
    if model.ensemble and model.ensemble.loss in ("quantile", "log_loss"):
        found.setdefault("pinball_loss" if model.ensemble.loss == "quantile" else "log_loss", found["loss"])
    return HeldOut(Scores.of(model, found), _how_measured(model))


def _how_measured(model: Model) -> str:
    assert model.held_out is not None
    rows = words.counted(round(model.held_out["n_rows"]), "row")
    method = model.held_out.get("method", "random rows")
    judge = model.ensemble.judge if model.ensemble else str(model.options.get("pruning_judge"))
    note = f"Measured in training, on {rows} that were held out."
    if judge == "out_of_bag" and "later" not in method:
        note = f"Measured out of bag, on {rows}: each was scored by the trees that did not learn from it."
    elif judge and judge.endswith("folds") and "later" not in method:
        note = f"Measured by cross-validation, on {rows}: each was scored by a model trained without it."
    notes = [note, _METHODS.get(method, "")]
    if "baseline" not in model.held_out and model.options.get("early_stopping"):  # Stored in format 2.
        notes.append("They also chose the number of rounds, so the figure is a little optimistic.")
    if model.options.get("weight") or words.is_reweighted(model):
        notes.append("Rows are weighted as in training.")
    return " ".join(filter(None, notes))


def tree_loss(model: Model) -> str:
    """What cost-complexity pruning measured."""
    return LOSSES.get(model.options.get("pruning_risk") or "", "impurity") if model.classes else "MSE"


def _from_pruning(model: Model) -> HeldOut | None:
    """All that a tree of format 1 or 2 has. With `by`, it is the weighted mean over the groups' trees."""
    trees = model.trees[1:] or model.trees
    validated = [(tree.nodes[0].weight, *risks) for tree in trees if (risks := _risks(model, tree))]
    if not validated:
        return None
    weight = sum(each[0] for each in validated)
    loss, baseline = (sum(each[0] * each[at] for each in validated) / weight for at in (1, 2))
    name = tree_loss(model)
    if name == "error":
        key, loss, baseline = "accuracy", 1 - loss, 1 - baseline
    elif name == "MSE":
        key, loss, baseline = "rmse", math.sqrt(loss), math.sqrt(baseline)
    else:
        key = {"log loss": "log_loss", "Brier score": "summed_brier"}.get(name, "impurity")
    is_folds = str(model.options.get("pruning_judge")).endswith("folds")
    note = f"Measured in pruning, {'by cross-validation' if is_folds else 'on held-out rows'}."
    note += " The same rows chose the tree's size, so the figure is a little optimistic."
    if len(validated) < len(trees):
        note += f" It covers {len(validated):,} of the {len(trees):,} groups."
    return HeldOut(Scores({key: loss}, {key: baseline}), note)


def _risks(model: Model, tree: TreeData) -> tuple[float, float] | None:
    """The held-out risk of the tree as it was kept, and that of its root alone."""
    if not tree.pruning or tree.is_stale:
        return None
    applied = [step for step in tree.pruning if step.applied]
    kept = applied[-1].validation_risk if applied else tree.pruning[0].validation_risk_before
    last, root = tree.pruning[-1], tree.nodes[0]
    if kept is None:
        return None
    if last.leaves_after == 1 and last.validation_risk is not None:
        return kept, last.validation_risk
    # Forced splits are never cut, so the root alone has no held-out risk.
    return kept, _constant_loss(tree_loss(model), root.class_weights) if model.classes else root.std**2


def _constant_loss(name: str, weights: tuple[float, ...]) -> float:
    """The loss of giving every row the classes' prior probabilities."""
    shares = [weight / sum(weights) for weight in weights if weight]
    if name == "log loss":
        return -sum(share * math.log(share) for share in shares)
    return 1 - (max(shares) if name == "error" else sum(share * share for share in shares))


def baseline_loss(model: Model) -> float | None:
    """An ensemble's loss with one answer for every row, which is where boosting starts."""
    ensemble = model.ensemble
    assert ensemble is not None
    if ensemble.curve and ensemble.curve[0].round == 0:
        return ensemble.curve[0].held_out_loss
    if model.classes:
        weights = training.class_weights(model)
        factors = model.options.get("class_factors") or [1.0] * len(weights)
        reweighted = tuple(weight * factor for weight, factor in zip(weights, factors, strict=True))
        return _constant_loss(LOSSES[ensemble.loss], reweighted)
    found = model.held_out or {}
    return found["loss"] / (1 - found["r2"]) if found.get("r2", 1) < 1 else None
