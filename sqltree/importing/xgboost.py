"""Reads XGBoost's model document, from JSON or UBJSON."""

import json
import math
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from sqltree.errors import SqlTreeError, warn
from sqltree.importing import float32, ubjson
from sqltree.importing.files import require
from sqltree.importing.foreign import (
    Feature,
    Foreign,
    ForeignNode,
    Given,
    Test,
    check_size,
    lost_categories,
    refusal,
)
from sqltree.model.ensemble import Link
from sqltree.model.rounding import as_float32

_OBJECTIVES: dict[str, tuple[Link, str]] = {
    "reg:absoluteerror": ("identity", "absolute_error"),
    "reg:quantileerror": ("identity", "quantile"),
    "count:poisson": ("exp", "poisson"),
    "reg:logistic": ("expit", "squared_error"),
    **dict.fromkeys(
        ("reg:squarederror", "reg:linear", "reg:squaredlogerror", "reg:pseudohubererror"),
        ("identity", "squared_error"),
    ),
    **dict.fromkeys(("reg:gamma", "reg:tweedie"), ("exp", "squared_error")),
    **dict.fromkeys(("binary:logistic", "binary:logitraw"), ("logistic", "log_loss")),
    **dict.fromkeys(("multi:softprob", "multi:softmax"), ("softmax", "log_loss")),
}
_REFUSED = {
    "rank": "ranking orders rows, and predicts no class or number.",
    "survival": "sqltree has no survival models.",
}

Document = Mapping[str, Any]


def learner_of(content: bytes) -> Document:
    """In UBJSON a key starts with its length, and not with a quote."""
    is_text = content[1:100].lstrip().startswith(b'"')
    learner: Document = (json.loads(content) if is_text else ubjson.loads(content))["learner"]
    return learner


def saved_by_wrapper(learner: Document) -> bool | None:
    """Whether a scikit-learn wrapper that saved the model was a classifier. None if a Booster saved it."""
    about = learner["attributes"].get("scikit_learn")
    return None if about is None else json.loads(about).get("_estimator_type") == "classifier"


def read(
    learner: Document, given: Given, is_classifier: bool | None, missing: float, rounds: int | None
) -> Foreign:
    """`is_classifier` is None for a Booster. Unlike the wrappers, it predicts with all its rounds."""
    booster, sizes = learner["gradient_booster"], learner["learner_model_param"]
    if booster["name"] not in ("gbtree", "dart"):
        raise refusal(f"XGBoost's booster {booster['name']!r}", "it has no trees.")
    objective = learner["objective"]["name"]
    if objective not in _OBJECTIVES:
        reason = _REFUSED.get(objective.partition(":")[0], "sqltree has no link that gives its predictions.")
        raise refusal(f"XGBoost's objective {objective!r}", reason)
    model = booster.get("gbtree", booster)["model"]
    has_vectors = any(int(tree["tree_param"].get("size_leaf_vector", 1)) > 1 for tree in model["trees"])
    if has_vectors or int(sizes.get("num_target", 1)) > 1:
        raise refusal("a model of several targets or of vector leaves", "sqltree predicts one column.")
    link, loss = _OBJECTIVES[objective]
    require(
        len(model["trees"]) == int(model["gbtree_model_param"]["num_trees"]), "it lacks some of its trees"
    )

    n_scores = max(int(sizes["num_class"]), 1)
    require(n_scores <= max(len(model["trees"]), 1), "its rounds are not whole")
    by_score: list[list[list[ForeignNode]]] = [[] for _ in range(n_scores)]
    weights = booster.get("weight_drop") or [1.0] * len(model["trees"])
    members = list(zip(model["trees"], model["tree_info"], weights, strict=True))
    per_round = n_scores * int(model["gbtree_model_param"].get("num_parallel_tree", 1))
    kept = _rounds(learner, len(members) // per_round, rounds, is_classifier is not None)
    del members[kept * per_round :]
    check_size(sum(len(tree["left_children"]) for tree, _, _ in members))
    for tree, output, weight in members:
        require(output >= 0, "a tree is for no class")
        by_score[output].append(_tree(tree, as_float32(weight)))
    trees = [tree for its_round in zip(*by_score, strict=True) for tree in its_round]

    n_features = int(sizes["num_feature"])
    require(n_features <= 10**6, f"it has {n_features:,} features")
    features = given.features(learner.get("feature_names") or [f"f{at}" for at in range(n_features)])
    _name_categories(features, learner, model)
    if not math.isnan(missing):
        for feature in features:
            feature.missing_range = float32.equal_to(missing)
    starts = [
        _margin(objective, as_float32(float(each))) for each in sizes["base_score"].strip("[]").split(",")
    ]
    base = tuple(starts * n_scores if len(starts) == 1 else starts)
    require(len(base) == n_scores, "its base_score does not fit its classes")
    options: dict[str, Any] = {"objective": objective}
    if loss == "quantile":
        options["quantile"] = float(
            learner["objective"]["quantile_loss_param"]["quantile_alpha"].strip("[]()")
        )
    return Foreign("XGBoost", "boosted", features, trees, (), link, base, loss, options)


def _rounds(learner: Document, saved: int, asked: int | None, is_wrapper: bool) -> int:
    if asked is not None:
        if asked > saved:
            raise SqlTreeError(f"`rounds` is {asked:,}, and the model has {saved:,}.")
        return asked
    best = int(learner["attributes"].get("best_iteration", saved - 1)) + 1
    if best < saved and not is_wrapper:
        warn(
            f"Early stopping found {best:,} of the {saved:,} rounds best. All are imported, as "
            f"Booster.predict uses them all. To stop at the best, give rounds={best}."
        )
    return best if is_wrapper else saved


def _margin(objective: str, start: float) -> float:
    link, _ = _OBJECTIVES[objective]
    if link in ("logistic", "expit") and objective != "binary:logitraw":
        return math.log(start / (1 - start))
    return math.log(start) if link == "exp" else start


def _tree(tree: Document, scale: float) -> list[ForeignNode]:
    """JSON has only the short digits of each float32. A node's weight is its sum of hessians."""
    spans = (tree.get(f"categories_{name}", ()) for name in ("nodes", "segments", "sizes"))
    codes = {at: tree["categories"][start : start + size] for at, start, size in zip(*spans, strict=True)}
    with np.errstate(over="ignore"):
        numbers = np.float32([tree[name] for name in ("split_conditions", "sum_hessian", "loss_changes")])  # type: ignore[arg-type]
    links = (tree[name] for name in ("left_children", "right_children", "split_indices", "default_left"))
    kinds = tree.get("split_type") or [0] * len(tree["left_children"])
    nodes = []
    for at, row in enumerate(zip(*numbers.tolist(), *links, kinds, strict=True)):  # type: ignore[misc]
        condition, weight, gain, left, right, feature, missing_left, is_categorical = row
        if left == -1:
            nodes.append(ForeignNode(weight, None, scale * condition))
            continue
        if is_categorical:  # The listed codes go right.
            test = Test(feature, right, left, not missing_left, codes=frozenset(codes[at]), gain=gain)
        else:
            test = Test(feature, left, right, bool(missing_left), float32.less_than(condition), gain=gain)
        nodes.append(ForeignNode(weight, None, test=test))
    return nodes


def _name_categories(features: Sequence[Feature], learner: Document, model: Document) -> None:
    types, stored = learner.get("feature_types") or (), model.get("cats", {}).get("enc")
    for at, (feature, kind) in enumerate(zip(features, types, strict=False)):
        if feature.categories is not None:
            continue
        if kind == "i":
            feature.categories = (False, True)
        elif kind == "c" and stored:
            feature.categories = _stored_names(feature, stored[at])
        elif kind == "c" and stored is None and learner.get("feature_names"):
            if feature.in_data is None:
                why = f"Before version 3.1, XGBoost did not save the categories of {feature.name!r}."
                raise lost_categories(feature.name, why)
            feature.categories = feature.in_data


def _stored_names(feature: Feature, stored: Document) -> Sequence[Any] | None:
    """XGBoost 3.2 counts characters where it should count bytes, and so cuts off text that is not ASCII."""
    if "offsets" not in stored:
        return list(stored["values"])
    text, offsets = bytes(each % 256 for each in stored["values"]), stored["offsets"]
    if text.isascii():
        return [text[start:end].decode() for start, end in pairwise(offsets)] or None
    names = list(map(str, feature.in_data or ()))
    lengths = (map(len, names), (len(name.encode()) for name in names))
    if "".join(names).encode().startswith(text) and offsets in ([0, *accumulate(each)] for each in lengths):
        return names
    why = f"XGBoost does not save categories that are not ASCII in full, and {feature.name!r} has some."
    raise lost_categories(feature.name, why)
