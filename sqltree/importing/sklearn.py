"""Reads scikit-learn's fitted trees, forests and boosted models."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from sqltree.errors import SqlTreeError
from sqltree.importing import float32
from sqltree.importing.foreign import Feature, Foreign, ForeignNode, Given, Test, check_size, refusal
from sqltree.model.ensemble import Link

_FAMILIES = {
    "DecisionTree": "tree",
    "ExtraTree": "tree",
    "RandomForest": "forest",
    "ExtraTrees": "forest",
    "GradientBoosting": "gradient",
    "HistGradientBoosting": "histogram",
}
_CRITERIA = {"entropy": "gain", "log_loss": "gain", "friedman_mse": "squared_error"}
_OWN_LOSSES = ("absolute_error", "quantile", "poisson")


def read(model: Any, given: Given) -> Foreign:
    name = type(model).__name__
    if hasattr(model, "steps"):
        *before, (_, last) = model.steps
        if steps := [label for label, step in before if step not in (None, "passthrough")]:
            raise refusal(
                f"a Pipeline's preprocessing ({', '.join(steps)})",
                "the trees test what it gives, and not your columns. Import pipeline[-1], and score rows "
                "that have been through the other steps.",
            )
        return read(last, given)
    family = _FAMILIES.get(name.removesuffix("Classifier").removesuffix("Regressor"))
    package = type(model).__module__.partition(".")[0]
    if family is None or package != "sklearn":
        advice = (
            "from_sklearn takes a tree, a random forest, extra trees or gradient boosting of scikit-learn."
        )
        if hasattr(model, "best_estimator_"):
            advice = "it is a search. Import its best_estimator_."
        elif package in ("lightgbm", "xgboost"):
            advice = f"use from_{package} for it."
        raise refusal(f"a {name}", advice)
    if not any(hasattr(model, each) for each in ("tree_", "estimators_", "_predictors")):
        raise SqlTreeError(f"This {name} has not been fitted yet.")
    if getattr(model, "n_outputs_", 1) > 1:
        raise refusal("a model of several targets", "sqltree predicts one column.")

    names = getattr(model, "feature_names_in_", [f"x{at}" for at in range(model.n_features_in_)])
    features = given.features(list(map(str, names)))
    found = Foreign("scikit-learn", "boosted", features, [], list(getattr(model, "classes_", ())))
    found.options = {"estimator": name}
    if family in ("tree", "forest"):
        return _averaged(model, found, is_forest=family == "forest")
    if not isinstance(model.loss, str):
        raise refusal("a model with a custom loss", "sqltree does not know its link.")
    found.link = _link(model.loss, len(found.classes))
    found.loss = model.loss if model.loss in _OWN_LOSSES else "squared_error"
    if model.loss == "quantile":
        found.options["quantile"] = float(model.alpha if family == "gradient" else model.quantile)
    return (_gradient_boosting if family == "gradient" else _histogram_boosting)(model, found)


def _link(loss: str, n_classes: int) -> Link:
    if n_classes:
        return "softmax" if n_classes > 2 else "logistic"
    return "exp" if loss in ("poisson", "gamma") else "identity"


def _averaged(model: Any, found: Foreign, is_forest: bool) -> Foreign:
    found.kind = "forest" if is_forest else "tree"
    found.trees = _trees(model.estimators_ if is_forest else [model], bool(found.classes))
    found.options["criterion"] = _CRITERIA.get(model.criterion, model.criterion)
    return found


def _trees(estimators: Sequence[Any], has_classes: bool, scale: float = 1.0) -> list[list[ForeignNode]]:
    check_size(sum(each.tree_.node_count for each in estimators))
    return [_tree(each, has_classes, scale) for each in estimators]


def _tree(estimator: Any, has_classes: bool, scale: float) -> list[ForeignNode]:
    tree, nodes = estimator.tree_, []
    losses = tree.weighted_n_node_samples * tree.impurity
    gains = losses - losses[tree.children_left] - losses[tree.children_right]
    arrays = (
        *(tree.weighted_n_node_samples, tree.n_node_samples, tree.value[:, 0], tree.impurity.clip(0), gains),
        *(tree.feature, tree.children_left, tree.children_right, tree.missing_go_to_left, tree.threshold),
    )
    for row in zip(*(each.tolist() for each in arrays), strict=True):
        weight, rows, values, impurity, gain, feature, left, right, missing_left, threshold = row
        test = None
        if left >= 0:
            test = Test(feature, left, right, bool(missing_left), float32.at_most(threshold), gain=gain)
        if has_classes:
            nodes.append(ForeignNode(weight, rows, 0.0, test, tuple(values), impurity))
        else:
            deviation = _deviation(estimator.criterion, values[0], impurity)
            nodes.append(ForeignNode(weight, rows, scale * values[0], test, (), impurity, deviation))
    return nodes


def _deviation(criterion: str, mean: float, impurity: float) -> float | None:
    """Where the impurity is no variance, that of the criterion's own distribution: Poisson's or Laplace's."""
    if criterion == "poisson":
        return math.sqrt(2 * impurity * mean)
    return math.sqrt(2) * impurity if criterion == "absolute_error" else None


def _gradient_boosting(model: Any, found: Foreign) -> Foreign:
    if model.init not in (None, "zero"):
        raise refusal("a model that starts from another estimator (init)", "that one is no tree.")
    # The exponential loss's scores are half the log odds.
    doubling = 2 if model.loss == "exponential" else 1
    found.trees = _trees(model.estimators_.ravel(), False, doubling * model.learning_rate)
    if model.init == "zero":
        found.base = (0.0,) * model.estimators_.shape[1]
    elif found.classes:
        least = np.finfo(np.float64).eps
        logs = np.log(model.init_.class_prior_.clip(least, 1 - least))
        found.base = tuple((logs - logs.mean()).tolist()) if len(logs) > 2 else (float(logs[1] - logs[0]),)
    else:
        found.base = (float(model.init_.constant_.item()),)
    return found


def _histogram_boosting(model: Any, found: Foreign) -> Foreign:
    """Its categorical columns come first, and their codes are places among an encoder's categories."""
    order, sizes = list(range(len(found.features))), []
    if model.is_categorical_ is not None:
        order.sort(key=lambda at: not model.is_categorical_[at])
        encoder = model._preprocessor.named_transformers_["encoder"]
        for at, categories in zip(order, encoder.categories_, strict=False):
            known = [each for each in categories.tolist() if each == each]
            sizes.append(len(known))
            _name(found.features[at], known)
    predictors = [each for its_round in model._predictors for each in its_round]
    check_size(sum(len(each.nodes) for each in predictors))
    found.trees = [_predictor(each, order, sizes) for each in predictors]
    found.base = tuple(model._baseline_prediction.ravel().tolist())
    return found


def _name(feature: Feature, known: Sequence[Any]) -> None:
    """Where the user has named categories, the encoder was given their codes."""
    named = feature.categories
    if named is not None and all(isinstance(each, int | float) and 0 <= each < len(named) for each in known):
        known = [named[int(each)] for each in known]
    feature.categories = known


def _predictor(predictor: Any, order: Sequence[int], sizes: Sequence[int]) -> list[ForeignNode]:
    nodes = []
    for row in predictor.nodes.tolist():
        node = dict(zip(predictor.nodes.dtype.names, row, strict=True))
        if node["is_leaf"]:
            nodes.append(ForeignNode(float(node["count"]), node["count"], node["value"]))
            continue
        at, missing_left = node["feature_idx"], bool(node["missing_go_to_left"])
        test = Test(order[at], node["left"], node["right"], missing_left, gain=node["gain"])
        if node["is_categorical"]:
            words = predictor.raw_left_cat_bitsets[node["bitset_idx"]].tolist()
            # An unknown category goes as a missing one does, so it is the other side that is listed.
            codes = (
                code for code in range(sizes[at]) if (words[code // 32] >> code % 32 & 1) != missing_left
            )
            left, right = (test.right, test.left) if missing_left else (test.left, test.right)
            test = test._replace(left=left, right=right, missing_left=False, codes=frozenset(codes))
        else:
            test = test._replace(cut=node["num_threshold"])
        nodes.append(ForeignNode(float(node["count"]), node["count"], test=test))
    return nodes
