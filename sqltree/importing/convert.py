"""A foreign model as a `Model`."""

import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from statistics import fmean
from typing import Any

from sqltree.data.sources.source import refuse_repeated
from sqltree.errors import SqlTreeError
from sqltree.importing.columns import feature_column, labelled
from sqltree.importing.files import require
from sqltree.importing.foreign import Foreign, Test, refusal
from sqltree.importing.nodes import Coded, converted
from sqltree.model import Column, LoadReport, Model, TreeData
from sqltree.model.ensemble import EnsembleData


def convert(foreign: Foreign, target: str, classes: Sequence[Any] | None, source: str) -> Model:
    """Of two classes the second is the positive one, as in every library."""
    _check_rounds(foreign)
    names = [feature.name for feature in foreign.features]
    refuse_repeated(names, "the model")
    if target.casefold() in map(str.casefold, names):
        raise SqlTreeError(
            f"The model has a feature {target!r}, so give the target another name with `target`."
        )
    target_column, labels = _target(foreign, target, classes)
    features, trees = _features(foreign), []
    for at, tree in enumerate(foreign.trees):
        member = TreeData(converted(tree, features, foreign.kind == "boosted"))
        if foreign.kind != "tree":
            number, output = divmod(at, len(foreign.base) or 1)
            member = replace(member, round=number + 1, output=output if foreign.base else None)
        trees.append(member)

    columns, positive = tuple(each.column for each in features), 1 if len(labels) == 2 else None
    options = {"algorithm": "cart", "criterion": "squared_error", "missing": "learn"}
    return Model(
        target=target_column,
        task="classification" if labels else "regression",
        classes=labels,
        features=columns,
        trees=tuple(trees),
        options={**options, **foreign.options, "imported_from": foreign.library},
        source=source,
        report=LoadReport(trees[0].nodes[0].rows or 0 if foreign.kind == "tree" else 0, 0, columns),
        trained_at=datetime.now(UTC),
        positive=positive,
        ensemble=_ensemble(foreign, trees, positive),
    )


def _check_rounds(foreign: Foreign) -> None:
    if not foreign.trees:
        raise refusal("a model without trees", "train it for at least one round.")
    if foreign.kind == "boosted":
        n_scores = len(foreign.base)
        is_whole = len(foreign.trees) % n_scores == 0 and (n_scores > 1) == (foreign.link == "softmax")
        require(is_whole, "its trees do not make whole rounds")
        require(all(map(math.isfinite, foreign.base)), "its base score is not finite")


def _target(foreign: Foreign, name: str, classes: Sequence[Any] | None) -> tuple[Column, tuple[str, ...]]:
    count = len(foreign.classes) or {"logistic": 2, "softmax": len(foreign.base)}.get(foreign.link, 0)
    if classes is not None and len(classes) != count:
        has = f"has {count:,} classes" if count else "predicts a number"
        raise SqlTreeError(f"The model {has}, and `classes` names {len(classes):,}.")
    if not count:
        return Column(name, "numeric", "DOUBLE"), ()
    return labelled(name, classes or foreign.classes or range(count), "classes")


def _features(foreign: Foreign) -> list[Coded]:
    tests: list[list[Test]] = [[] for _ in foreign.features]
    for tree in foreign.trees:
        for node in tree:
            if node.test:
                require(0 <= node.test.feature < len(tests), "a split tests a feature that it does not have")
                tests[node.test.feature].append(node.test)
    pairs = zip(foreign.features, tests, strict=True)
    return [Coded(feature, *feature_column(feature, its_tests)) for feature, its_tests in pairs]


def _ensemble(foreign: Foreign, trees: Sequence[TreeData], positive: int | None) -> EnsembleData | None:
    """The libraries keep no totals of training. The roots' answer stands in, with a weight of 1."""
    if foreign.kind == "tree":
        return None
    roots, n_scores = [tree.nodes[0] for tree in trees], len(foreign.base)
    whole = EnsembleData(foreign.kind, foreign.link, foreign.base, 1.0, loss=foreign.loss)
    if foreign.kind == "forest":
        scores = list(
            map(fmean, zip(*(root.probabilities or (root.value or 0.0,) for root in roots), strict=True))
        )
    else:
        scores = [
            start + sum(root.value or 0.0 for root in roots[at::n_scores])
            for at, start in enumerate(foreign.base)
        ]
    answers = whole.answers(scores, positive)
    if foreign.classes or foreign.link in ("logistic", "softmax"):
        return replace(whole, class_weights=answers, loss="log_loss")
    return replace(whole, mean=answers[0])
