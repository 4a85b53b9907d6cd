"""Warnings about a trained model that is probably not what the user meant."""

from sqltree.errors import warn
from sqltree.learn.tree.c45 import warn_of_heavy_rows
from sqltree.model import Model
from sqltree.model.dataset import Dataset

_LEAST_ROWS = 20
_NEARLY_ALL = 0.999
_THOUSANDS = 1_000


def warn_about(model: Model, data: Dataset) -> None:
    _warn_of_leak(model)
    if model.ensemble:
        return
    _warn_of_root(model)
    _warn_of_memorising(model, data)
    if model.options["algorithm"] == "c45":
        warn_of_heavy_rows(model)


def _warn_of_root(model: Model) -> None:
    options, risk = model.options, model.options["pruning_risk"]
    is_asked_for = options["max_depth"] == 0 or options["max_leaves"] == 1
    if not risk or is_asked_for or any(len(tree.nodes) > 1 for tree in model.trees):
        return
    if model.trees[0].nodes[0].impurity > 0:
        by_error = (
            "pruning_risk='log_loss' if the outcome is rare, " if risk == "error" and model.classes else ""
        )
        warn(
            f"The tree is only its root, which gives every row the same answer: no split predicted "
            f"{model.target.name!r} on held-out rows better than chance would. Try {by_error}more rows "
            "or other features. To see the best splits all the same, use prune='none' with max_depth=3."
        )


def _warn_of_memorising(model: Model, data: Dataset) -> None:
    if model.options["prune"] != "none":
        return
    in_subsets = {node.feature for tree in model.trees for node in tree.nodes if node.split == "subset"}
    for f, categories in enumerate(data.categories):
        if f in in_subsets and len(categories) >= _THOUSANDS:
            warn(
                f"{model.features[f].name!r} has {len(categories):,} categories, and with prune='none' "
                "subsets of so many memorise the training rows. Exclude it, or let the tree be pruned."
            )


def _warn_of_leak(model: Model) -> None:
    """Warns where one of several features removes all the impurity, without a leaf for every few rows."""
    tree = model.trees[0]
    n_rows = model.report.rows_read - model.report.rows_skipped
    if len(model.features) < 2 or n_rows < _LEAST_ROWS or (model.classes and tree.n_leaves > n_rows / 5):
        return
    losses = [node.weight * node.impurity for node in tree.nodes]
    feature = tree.nodes[0].feature  # One that is tested only further down may need those above it.
    splits = [node for node in tree.nodes if node.children and node.feature == feature]
    fall = sum(losses[node.id] - sum(losses[child] for child in node.children) for node in splits)
    if feature is not None and fall >= _NEARLY_ALL * losses[0]:
        warn(
            f"{model.features[feature].name!r} alone gives {model.target.name!r}, so it is likely "
            "a leak. Exclude it, unless it is known before the target is."
        )
