"""From a data set to an ensemble."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from sqltree.engines.base import Engine
from sqltree.errors import warn
from sqltree.learn.criteria import check_least
from sqltree.learn.ensemble.boosting import Boosting
from sqltree.learn.ensemble.forest import Forest
from sqltree.learn.ensemble.losses import loss_for
from sqltree.learn.ensemble.options import EnsembleOptions
from sqltree.learn.ensemble.rows import make_rows
from sqltree.learn.ensemble.settings import Settings, settled
from sqltree.learn.ensemble.target import Target, survey_target
from sqltree.learn.fit import with_weight
from sqltree.learn.matrix.census import check_validation, take_census
from sqltree.learn.monotonic import directions, recorded_class, recorded_monotonic
from sqltree.learn.options import Options
from sqltree.model import Model, TreeData
from sqltree.model.dataset import Dataset

RoundReport = Callable[[int, int, float | None], None]
"""Takes the rounds that are done, the most that there can be, and the held-out loss if there is one."""

_SHARED = "max_depth max_leaves min_gain min_samples_split min_samples_leaf max_bins class_weight seed"


def fit_ensemble(
    engine: Engine,
    data: Dataset,
    validation: Dataset | None,
    options: EnsembleOptions,
    positive: int | None,
    report: RoundReport,
) -> Model:
    signs = directions(options.tree.monotonic, data, positive)
    data, validation = with_weight(engine, data), validation and with_weight(engine, validation)
    (census,) = take_census(engine, data, options.tree)
    target = survey_target(engine, data, options.tree, census)
    settings = settled(options, target, len(data.features), signs)

    learner: Forest | Boosting
    if options.kind == "forest":
        # A node that is offered only noise tends to cut off a thin tail, and equal widths leave many.
        rows = make_rows(
            engine, data, None, settings.tree, census, target, settings.max_features, by_rank=True
        )
        learner = Forest(rows, target, settings)
    else:
        loss = loss_for(settings.loss, len(data.classes))
        asker = f"loss={settings.loss!r}"
        check_least(asker, loss.least_target, repr(data.target.name), target.low)
        check_validation(engine, validation, asker, loss.least_target)
        census.n_parts, parts, share = settings.dealing()
        census.has_holdout = len(parts) <= 2
        tree = replace(settings.tree, validation=share or settings.tree.validation)
        n_scores = len(loss.start(target)) if settings.samples_table else 0
        rows = make_rows(
            engine, data, validation, tree, census, target, settings.max_features, n_scores=n_scores
        )
        learner = Boosting(rows, target, settings, loss, parts)
    trees, ensemble = learner.grow(lambda done, loss: report(done, settings.n_trees, loss))
    _warn_of_no_split(trees, settings.tree)
    monotonic = {"monotonic": recorded_monotonic(signs, data, positive)} | recorded_class(
        signs, data, positive
    )
    return Model(
        target=data.target,
        task=data.task,
        classes=data.classes,
        features=data.features,
        trees=tuple(trees),
        options=_recorded(options, settings, data, target) | monotonic,
        source=data.source,
        report=data.report,
        trained_at=datetime.now(UTC),
        ensemble=ensemble,
    )


def _warn_of_no_split(trees: Sequence[TreeData], options: Options) -> None:
    """Where the directions may be the cause."""
    if options.monotonic and options.max_depth != 0 and all(len(tree.nodes) == 1 for tree in trees):
        warn(
            "No tree has a split, so every row gets the same answer. Check the directions of `monotonic`: "
            "of two classes, they are for the probability of `positive`, by default the rarer one."
        )


def _recorded(options: EnsembleOptions, settings: Settings, data: Dataset, target: Target) -> dict[str, Any]:
    """The options in force as JSON values, with those of a single tree that hold for every member."""
    tree = settings.tree
    recorded = {
        "ensemble": options.kind,
        "algorithm": "cart",
        "categorical_splits": "binary",
        "missing": "learn",
    }
    found: dict[str, Any] = recorded | {"prune": "none", "weight": data.weight, "by": None}
    found |= {name: getattr(tree, name) for name in _SHARED.split()}
    found |= {name: getattr(settings, name) for name in ("n_trees", "max_features", "subsample")}
    if tree.class_weight is not None:
        found["class_factors"] = list(target.factors)
        if not isinstance(tree.class_weight, str):
            found["class_weight"] = dict(zip(data.classes, target.factors, strict=True))
    if options.kind == "forest":
        return found | {"criterion": tree.criterion, "bootstrap": settings.bootstrap}
    found |= {name: getattr(settings, name) for name in ("learning_rate", "l2", "loss", "quantile")}
    return found | {
        "criterion": None,
        "early_stopping": settings.patience or False,
        "validation": tree.validation,
    }
