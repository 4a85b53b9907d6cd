"""Warnings about a trained model that is probably not what the user meant."""

from collections.abc import Sequence

from sqltree.errors import warn
from sqltree.learn.exact.c45 import warn_of_heavy_rows
from sqltree.model import Model, TreeData
from sqltree.model.dataset import Dataset

_LEAST_ROWS = 20
_NEARLY_ALL = 0.999
_THOUSANDS = 1_000
_NEARLY_NO_LOSS = 0.01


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
    n_rows = model.report.rows_read - model.report.rows_skipped
    if len(model.features) < 2 or n_rows < _LEAST_ROWS:
        return
    for tree in _telling_trees(model):
        feature = tree.nodes[0].feature  # One that is tested only further down may need those above it.
        if feature is None or (model.classes and tree.n_leaves > n_rows / 5):
            continue
        losses = [node.weight * node.impurity for node in tree.nodes]
        splits = [node for node in tree.nodes if node.children and node.feature == feature]
        fall = sum(losses[node.id] - sum(losses[child] for child in node.children) for node in splits)
        if fall >= _NEARLY_ALL * losses[0]:
            warn(
                f"{model.features[feature].name!r} alone gives {model.target.name!r}, so it is likely "
                "a leak. Exclude it, unless it is known before the target is."
            )
            return


def _telling_trees(model: Model) -> Sequence[TreeData]:
    if model.ensemble is None:
        return model.trees[:1]
    if model.ensemble.kind == "forest":
        return model.trees  # Only some are offered the feature at their root.
    # A boosted member's impurity is only what it removes, so the held-out loss must tell that none is left.
    losses = [point.held_out_loss for point in model.ensemble.curve]
    is_solved = bool(losses) and min(losses) <= _NEARLY_NO_LOSS * losses[0]
    return model.trees[:1] if is_solved else ()
