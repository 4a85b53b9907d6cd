"""How a model did on rows that were held out while it was trained, beside a baseline."""

import math
from typing import NamedTuple

from sqltree.model import Model, PruningStep, TreeData
from sqltree.model.ensemble import EnsembleData
from sqltree.present import words
from sqltree.present.held_out import held_out_rows
from sqltree.present.report import training
from sqltree.present.report.tables import Figure, capital, figure, percent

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

_JUDGES = {
    "validation": "the validation rows",
    "holdout": "a held-out part of the training data",
    "folds": "the held-out rows of cross-validation",
    "out_of_bag": "training rows, each scored by the trees that did not draw it",
}


class HeldOut(NamedTuple):
    figures: list[Figure]
    note: str


def held_out(model: Model) -> HeldOut | None:
    found = model.held_out or {}
    if "baseline" not in found:  # It was stored in format 1 or 2, or held no rows out.
        return _of_ensemble(model, model.ensemble) if model.ensemble else _of_trees(model)
    figures = [Figure("AUC", f"{found['auc']:.3f}", "baseline 0.5")] if "auc" in found else []
    if "accuracy" in found:
        figures += against("error", 1 - found["accuracy"], 1 - found["baseline"])
    if "rmse" in found:
        figures += against("RMSE", found["rmse"], found["baseline"])
    return HeldOut(figures, f"Measured on {held_out_rows(model)}. The baseline gives every row one answer.")


def against(name: str, loss: float, baseline: float) -> list[Figure]:
    """A loss beside its baseline and, for readers who do not know the measure, how far apart they are."""
    if name == "error":
        return [Figure("Accuracy", percent(1 - loss), f"baseline {percent(1 - baseline)}")]
    if name == "MSE":
        name, loss, baseline = "RMSE", math.sqrt(loss), math.sqrt(baseline)
    digits = 4 if name in ("RMSE", "MAE") else 3
    figures = [Figure(capital(name), figure(loss, digits), f"baseline {figure(baseline, digits)}")]
    if baseline > 0:
        gap = f"{percent(abs(1 - loss / baseline))} {'less' if loss <= baseline else 'more'}"
        figures.insert(0, Figure("Error", gap, "than the baseline"))
    return figures


def tree_loss(model: Model) -> str:
    """What cost-complexity pruning measured."""
    return LOSSES.get(model.options.get("pruning_risk") or "", "impurity") if model.classes else "MSE"


def _of_trees(model: Model) -> HeldOut | None:
    """With `by`, the mean over the groups whose trees were judged, by their weight."""
    trees = model.trees[1:] or model.trees
    judged = [(tree.nodes[0].weight, *risks) for tree in trees if (risks := _risks(model, tree))]
    if not judged:
        return None
    weight = sum(each[0] for each in judged)
    loss, baseline = (sum(each[0] * each[at] for each in judged) / weight for at in (1, 2))
    judge = str(model.options.get("pruning_judge") or "holdout").split()[-1]
    note = f"Measured when the tree was grown, on {_JUDGES[judge]}."
    note += " They also chose its size, so the figure is a little kind."
    if len(judged) < len(trees):
        note += f" It covers {len(judged):,} of the {len(trees):,} groups."
    return HeldOut(against(tree_loss(model), loss, baseline), f"{note} {_baseline_note(model)}")


def _risks(model: Model, tree: TreeData) -> tuple[float, float] | None:
    """The held-out risk of the tree as it was kept, and that of its root alone."""
    if not tree.pruning or tree.is_stale:
        return None
    applied: list[PruningStep] = [step for step in tree.pruning if step.applied]
    kept = applied[-1].validation_risk if applied else tree.pruning[0].validation_risk_before
    last, root = tree.pruning[-1], tree.nodes[0]
    if kept is None:
        return None
    if last.leaves_after == 1 and last.validation_risk is not None:
        return kept, last.validation_risk
    # Forced splits are never cut, so no held-out row judged the root alone.
    return kept, _constant_loss(tree_loss(model), root.class_weights) if model.classes else root.std**2


def _constant_loss(name: str, weights: tuple[float, ...]) -> float:
    """Of giving every row the classes' shares."""
    shares = [weight / sum(weights) for weight in weights if weight]
    if name == "log loss":
        return -sum(share * math.log(share) for share in shares)
    return 1 - (max(shares) if name == "error" else sum(share * share for share in shares))


def _of_ensemble(model: Model, whole: EnsembleData) -> HeldOut | None:
    found = model.held_out
    if not found or whole.judge is None:
        return None
    name, baseline = LOSSES[whole.loss], ensemble_baseline(model, whole)
    if baseline is None:
        figures = [Figure(capital(name), figure(found["loss"]))]
    else:
        figures = against(name, found["loss"], baseline)
    if "accuracy" in found:
        figures += against("error", 1 - found["accuracy"], _constant_loss("error", _weighed(model)))
    note = f"Measured on {_JUDGES[whole.judge]} ({words.counted(round(found['n_rows']), 'row')})."
    if model.options.get("early_stopping"):
        note += " They also chose the number of rounds, so the figure is a little kind."
    if "accuracy" in found and (model.threshold is not None or model.costs is not None):
        note += " Accuracy is that of the most probable class."
    return HeldOut(figures, f"{note} {_baseline_note(model)}")


def ensemble_baseline(model: Model, whole: EnsembleData) -> float | None:
    """The loss of one answer for every row, which is where boosting starts."""
    if whole.curve and whole.curve[0].round == 0:
        return whole.curve[0].held_out_loss
    if model.classes:
        return _constant_loss(LOSSES[whole.loss], _weighed(model))
    found = model.held_out or {}
    return found["loss"] / (1 - found["r2"]) if found.get("r2", 1) < 1 else None


def _weighed(model: Model) -> tuple[float, ...]:
    """Each class's weight as training saw it."""
    weights = training.class_weights(model)
    factors = model.options.get("class_factors") or [1.0] * len(weights)
    return tuple(weight * factor for weight, factor in zip(weights, factors, strict=True))


def _baseline_note(model: Model) -> str:
    note = (
        f"The baseline gives every row {'of a group ' * (len(model.trees) > 1 and bool(model.by))}one answer."
    )
    return note + " Rows are weighed as in training." * words.is_weighted(model)
