"""Reads LightGBM's model text."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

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

ZERO = 1.0000000180025095e-35
"""LightGBM takes any number that is no further than this from 0 for 0."""

_CATEGORICAL, _MISSING_LEFT = 1, 2
"""The flags of a `decision_type`. Its next two bits say what is missing."""
_NOTHING, _ZEROS, _NAN = range(3)

_OBJECTIVES: dict[str, tuple[Link, str]] = {
    "regression": ("identity", "squared_error"),
    "regression_l1": ("identity", "absolute_error"),
    "quantile": ("identity", "quantile"),
    "poisson": ("exp", "poisson"),
    "binary": ("logistic", "log_loss"),
    "multiclass": ("softmax", "log_loss"),
    "cross_entropy": ("expit", "squared_error"),
    **dict.fromkeys(("huber", "fair", "mape", "custom"), ("identity", "squared_error")),
    **dict.fromkeys(("gamma", "tweedie"), ("exp", "squared_error")),
}
_REFUSED = {
    **dict.fromkeys(("lambdarank", "rank_xendcg"), "ranking orders rows, and predicts no class or number."),
    "multiclassova": "its probabilities do not sum to 1. Train it with objective='multiclass'.",
}

Fields = Mapping[str, str]


def read(text: str, given: Given, is_classifier: bool | None = None) -> Foreign:
    """`is_classifier` is known of the scikit-learn wrappers."""
    body, _, tail = text.replace("\r\n", "\n").partition("\nend of trees\n")
    require("\nend of parameters" in tail, "it ends too early")
    header, *blocks = map(_fields, body.split("\nTree="))
    require(len(blocks) == len(header["tree_sizes"].split()), "it lacks some of its trees")
    check_size(sum(2 * int(block["num_leaves"]) - 1 for block in blocks))
    parameters = dict(re.findall(r"^\[(\w+): (.*)\]$", tail, re.MULTILINE))
    if any(block.get("is_linear", "0") != "0" for block in blocks):
        raise refusal("linear trees (linear_tree)", "their leaves hold a regression, and not one value.")

    objective, *settings = header.get("objective", "custom").split()
    if objective not in _OBJECTIVES:
        reason = _REFUSED.get(objective, "sqltree has no link that gives its predictions.")
        raise refusal(f"LightGBM's objective {objective!r}", reason)
    link, loss = _OBJECTIVES[objective]
    n_scores = int(header["num_tree_per_iteration"])
    require(0 < n_scores <= max(len(blocks), 1), "its rounds are not whole")
    if objective == "custom" and (is_classifier or n_scores > 1):
        raise refusal("a classifier with a custom objective", "the model does not say what its scores mean.")
    if "sqrt" in settings:
        link = "square"
    scale = next((float(each.partition(":")[2]) for each in settings if each.startswith("sigmoid:")), 1.0)
    if "average_output" in header and blocks:
        scale /= len(blocks) / n_scores

    features = given.features(header["feature_names"].split(" "))
    trees = [_tree(block, scale) for block in blocks]
    _mark_zeros(features, blocks)
    _name_categories(features, header["feature_infos"].split(" "), parameters, tail)
    options: dict[str, Any] = {"objective": objective}
    if objective == "quantile":
        options["quantile"] = float(parameters["alpha"])
    return Foreign("LightGBM", "boosted", features, trees, (), link, (0.0,) * n_scores, loss, options)


def _fields(block: str) -> Fields:
    return {name: value for name, _, value in (line.partition("=") for line in block.split("\n"))}


def _tree(block: Fields, scale: float) -> list[ForeignNode]:
    """The splits come first. A negative child c is the leaf ~c."""
    n_splits = int(block["num_leaves"]) - 1
    values, counts = (block[name].split() for name in ("leaf_value", "leaf_count"))
    leaves = [
        ForeignNode(float(count), int(count), scale * float(value))
        for value, count in zip(values, counts or ["0"], strict=True)
    ]
    require(len(leaves) == n_splits + 1, "a tree lacks some of its leaves")
    names = "split_feature left_child right_child decision_type threshold split_gain internal_count"
    bounds, words = (
        list(map(int, block.get(name, "").split())) for name in ("cat_boundaries", "cat_threshold")
    )
    nodes = []
    for feature, *children, flags, threshold, gain, count in zip(
        *(block[name].split() for name in names.split()), strict=True
    ):
        left, right = (child if child >= 0 else n_splits + ~child for child in map(int, children))
        test = Test(int(feature), left, right, False, gain=float(gain))
        if int(flags) & _CATEGORICAL:
            start, end = bounds[int(threshold) : int(threshold) + 2]
            require(0 <= start < end <= len(words), "a split lacks its categories")
            test = test._replace(codes=_codes(words[start:end]))
        else:
            cut = _cut(float(threshold))
            # Where training had no missing value, one is scored as 0.
            missing_left = cut >= 0 if _missing(flags) == _NOTHING else bool(int(flags) & _MISSING_LEFT)
            test = test._replace(cut=cut, missing_left=missing_left)
        nodes.append(ForeignNode(float(count), int(count), test=test))
    require(len(nodes) == n_splits, "a tree lacks some of its splits")
    return nodes + leaves


def _missing(flags: str) -> int:
    return int(flags) >> 2 & 3


def _cut(threshold: float) -> float:
    """All that counts as 0 goes the way of 0."""
    if 0 <= threshold <= ZERO:
        return ZERO
    return math.nextafter(-ZERO, -math.inf) if -ZERO <= threshold < 0 else threshold


def _codes(words: Sequence[int]) -> frozenset[int]:
    return frozenset(
        32 * at + bit for at, word in enumerate(words) if word for bit in range(32) if word >> bit & 1
    )


def _mark_zeros(features: Sequence[Feature], blocks: Sequence[Fields]) -> None:
    """Under zero_as_missing. Where nothing is missing, 0 and NaN go one way as well."""
    kinds: dict[int, set[int]] = {}
    for block in blocks:
        for feature, flags in zip(
            block["split_feature"].split(), block["decision_type"].split(), strict=True
        ):
            if not int(flags) & _CATEGORICAL:
                kinds.setdefault(int(feature), set()).add(_missing(flags))
    for at, found in kinds.items():
        if {_ZEROS, _NAN} <= found:
            reason = f"only some of its trees take a 0 in {features[at].name!r} for missing."
            raise refusal("a model that was trained both with and without zero_as_missing", reason)
        if _ZEROS in found:
            features[at].missing_range = (-ZERO, ZERO)


def _name_categories(
    features: Sequence[Feature], infos: Sequence[str], parameters: Fields, tail: str
) -> None:
    """The text has a list for each of pandas' category columns, in order, but not the columns' names."""
    declared = re.findall(r"\d+", parameters.get("categorical_feature", ""))
    for feature, info in zip(features, infos, strict=True):
        if info != "none" and not info.startswith("["):
            feature.known_codes = sorted(code for code in map(int, info.split(":")) if code >= 0)
    ending = tail.rpartition("\nend of parameters")[2].strip()
    require(not ending or ending.startswith("pandas_categorical:"), "it ends too early")
    lists = json.loads(ending.partition(":")[2]) or [] if ending else []
    owners = [at for at, feature in enumerate(features) if feature.in_data is not None]
    if len(owners) == len(lists):
        placed = dict(zip(owners, lists, strict=True))
    else:
        placed = _placed(features, infos, set(map(int, declared)), lists)
    for at, categories in placed.items():
        if features[at].categories is None:
            features[at].categories = categories


def _placed(
    features: Sequence[Feature], infos: Sequence[str], declared: set[int], lists: Sequence[Sequence[Any]]
) -> dict[int, Sequence[Any]]:
    """Aligns the lists with the features, in order, and with the fewest surprises.

    A surprise is a categorical feature without a list, as a column of codes is, or a list for a numeric one,
    as an ordered category has. Two best alignments that differ in a feature that matters are refused.
    """
    Way = tuple[tuple[int, int], ...]
    best: dict[int, tuple[int, set[Way]]] = {0: (0, {()})}
    """By the number of lists placed so far, the fewest surprises, and up to two ways to have so few."""
    for at, (feature, info) in enumerate(zip(features, infos, strict=True)):
        is_categorical = bool(feature.known_codes) or at in declared
        is_named = feature.categories is not None and list(feature.categories) in lists
        steps: list[tuple[int, int, set[Way]]] = []
        for count, (surprises, ways) in best.items():
            if not is_named:
                steps.append((count, surprises + is_categorical, ways))
            if count < len(lists) and _fits(feature, info, lists[count]):
                pair = () if info == "none" else ((at, lists.index(lists[count])),)
                steps.append((count + 1, surprises + (not is_categorical), {way + pair for way in ways}))
        best = {}
        for count, surprises, ways in sorted(steps, key=lambda step: step[1]):
            fewest, found = best.setdefault(count, (surprises, set()))
            if surprises == fewest:
                found.update(sorted(ways - found)[: 2 - len(found)])
    require(len(lists) in best, "pandas_categorical does not fit its features, or `categories`")
    first, *others = sorted(best[len(lists)][1])
    if others:
        names = list(dict.fromkeys(features[at].name for at, _ in sorted({*first} ^ {*others[0]})))
        raise lost_categories(
            names[0],
            f"LightGBM does not record which columns had pandas' categories, and it could be "
            f"{' or '.join(map(repr, names))}.",
        )
    return {at: lists[number] for at, number in first}


def _fits(feature: Feature, info: str, categories: Sequence[Any]) -> bool:
    """Whether the values that the feature had could be codes of these categories."""
    if feature.categories is not None and list(feature.categories) == categories:
        return True
    values = map(float, info.strip("[]").split(":")) if info.startswith("[") else feature.known_codes
    return all(float(value).is_integer() and 0 <= value < len(categories) for value in values)
