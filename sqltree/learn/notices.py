"""Warnings about a trained model that is probably not what the user meant."""

from collections.abc import Sequence

import numpy as np

from sqltree.engines.base import Engine
from sqltree.errors import warn
from sqltree.learn.exact.c45 import warn_of_weights
from sqltree.model import Model, TreeData
from sqltree.model.dataset import Dataset

_LEAST_ROWS = 20
_NEARLY_ALL = 0.999
_THOUSANDS = 1_000
_NEARLY_NO_LOSS = 0.01
_OUTLIERS = 0.02
_SAMPLE_ROWS = 200
_MOST_TERMS = 200


def warn_about(engine: Engine, model: Model, data: Dataset) -> None:
    if len(model.features) > 1 and data.n_rows >= _LEAST_ROWS:
        _warn_of_leak(model, data.n_rows)
        _warn_of_sum(engine, data)
    if model.ensemble:
        _warn_of_no_split(model)
        return
    _warn_of_root(model)
    _warn_of_memorising(model, data)
    if model.options["algorithm"] == "c45":
        warn_of_weights(model)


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


def _warn_of_no_split(model: Model) -> None:
    """Where the directions may be the cause."""
    if model.options["monotonic"] and model.options["max_depth"] != 0 and not model.tested_features:
        warn(
            "No tree has a split, so every row gets the same answer. Check the directions of `monotonic`: "
            "of two classes, they are for the probability of `positive`, by default the rarer one."
        )


def _warn_of_leak(model: Model, n_rows: int) -> None:
    """Warns where one of several features removes all the impurity, without a leaf for every few rows."""
    for tree in _telling_trees(model):
        feature = tree.nodes[0].feature  # One that is tested only further down may need those above it.
        if feature is None or (model.classes and tree.n_leaves > n_rows / 5):
            continue
        losses = [node.weight * node.impurity for node in tree.nodes]
        splits = [node for node in tree.nodes if node.feature == feature]
        gains = [losses[node.id] - sum(losses[child] for child in node.children) for node in splits]
        # Any feature can cut off an extreme number, and with it nearly all the variance.
        least = 0.0 if model.classes else _OUTLIERS * tree.nodes[0].weight
        of_outliers = sum(
            gain
            for node, gain in zip(splits, gains, strict=True)
            if min(tree.nodes[child].weight for child in node.children) < least
        )
        if sum(gains) >= _NEARLY_ALL * losses[0] and of_outliers < losses[0] / 2:
            warn(
                f"{model.features[feature].name!r} alone gives {model.target.name!r}, so it is likely "
                "a leak. Exclude it, unless it is known before the target is."
            )
            return


def _warn_of_sum(engine: Engine, data: Dataset) -> None:
    """Warns where a number is the sum or the difference of two features. Their means point to the pair."""
    numeric = [f for f, column in enumerate(data.features) if column.kind == "numeric"][:_MOST_TERMS]
    if data.classes or len(numeric) < 2:
        return
    sql = engine.render("target/means.sql", relation=data.relation, features=numeric, n=_SAMPLE_ROWS)
    target, *others = np.array(engine.rows(sql)[0], dtype=float)
    means = np.array(others)
    for sign, word in ((1, "plus"), (-1, "minus")):
        with np.errstate(invalid="ignore", over="ignore"):
            is_match = np.abs(means[:, None] + sign * means - target) <= 1e-6 * np.abs(means[:, None])
        pairs = [(numeric[a], numeric[b]) for a, b in np.argwhere(is_match & (means != 0)).tolist() if a != b]
        for first, second in pairs[:3]:
            values = {"relation": data.relation, "first": first, "second": second, "sign": sign}
            if engine.run("target/is_sum.sql", **values)[0][0]:
                warn(
                    f"{data.target.name!r} is {data.features[first].name!r} {word} "
                    f"{data.features[second].name!r}, so they are likely a leak. "
                    "Exclude them, unless they are known before the target is."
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
