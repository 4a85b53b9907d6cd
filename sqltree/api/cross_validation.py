"""Measuring how well training does."""

import numbers
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from sqltree.api.ensembles import TRAINERS, refuse_foreign
from sqltree.api.finishing import Finisher
from sqltree.api.fitting import EnsembleLearner, Learner, TreeLearner
from sqltree.api.options import defaults
from sqltree.api.training import train
from sqltree.api.tree import Tree
from sqltree.data import Data
from sqltree.errors import SqlTreeError, unknown
from sqltree.learn.matrix.folds import MAX_FOLDS, make_folds
from sqltree.model import Model
from sqltree.score import evaluate_relation

_FIGURES = {
    "classification": ("accuracy", "auc", "log_loss", "average_precision", "brier", "ks"),
    "regression": ("rmse", "mae", "r2", "coverage"),
}


def cross_validate(
    data: Data, target: str, folds: int | str = 10, *, ensemble: str | None = None, **options: Any
) -> pd.DataFrame:
    """Trains on all folds but one and evaluates on that one, for each fold in turn.

    Args:
        folds: How many to draw, with the classes spread evenly; or the column that names each row's fold.
        ensemble: "forest" or "boosted"; by default one tree is trained.
        options: Any of `train`'s, or of `train_forest`'s or `train_boosted`'s.

    Returns:
        A row for each fold: `fold`, `n_rows`, `n_leaves`, `depth`, `baseline`, and `accuracy`, `auc`,
        `log_loss`, `average_precision`, `brier` and `ks`, or `rmse`, `mae`, `r2` and `coverage`. An ensemble
        also has `n_trees`; its leaves are those of all members, and its depth the greatest.
    """
    learner = _learner(ensemble, options)
    column = folds if isinstance(folds, str) else None
    if not column and not (isinstance(folds, numbers.Integral) and 2 <= int(folds) <= MAX_FOLDS):
        raise SqlTreeError(
            f"folds must be a column's name or a number from 2 to {MAX_FOLDS:,}, not {folds!r}."
        )
    results: list[dict[str, Any]] = []
    with learner.opened(data) as (engine, data, progress):
        dataset, held = learner.read(engine, data, target, column)
        finisher = Finisher(engine, dataset, learner.asked)
        features = [f"x{f}" for f in range(len(dataset.features))]
        figures = _FIGURES[dataset.task]
        relation, sizes = make_folds(engine, dataset, folds, learner.options)
        for fold, size in sizes.items():
            rest, inside = (
                engine.render("prepare/subset.sql", relation=relation, fold=fold, inside=side)
                for side in (False, True)
            )
            part = replace(dataset, relation=rest, n_rows=dataset.n_rows - size)
            stage = progress.within(f"Fold {len(results) + 1} of {len(sizes)}. ")
            model = finisher.finish(learner.fit(engine, part, held, finisher.positive, stage), part)
            evaluation = evaluate_relation(engine, model, inside, features, "y")
            results.append(
                {"fold": fold, "n_rows": evaluation.n_rows}
                | _size(model)
                | {name: getattr(evaluation, name) for name in ("baseline", *figures)}
            )
    table = pd.DataFrame(results).astype(dict.fromkeys(figures, float))
    is_whole = all(fold.removeprefix("-").isdecimal() and str(int(fold)) == fold for fold in sizes)
    return table.astype({"fold": int}) if is_whole else table


def _learner(ensemble: str | None, options: Mapping[str, Any]) -> Learner:
    if ensemble is None:
        refuse_foreign(None, options)
        return TreeLearner(defaults(train) | dict(options))
    for kind, trainer in TRAINERS.items():
        if kind == str(ensemble).lower():
            refuse_foreign(kind, options)
            return EnsembleLearner(kind, defaults(trainer) | dict(options))
    raise unknown("ensemble", ensemble, TRAINERS)


def _size(model: Model) -> dict[str, int]:
    if model.ensemble is None:
        return {"n_leaves": Tree(model).n_leaves, "depth": Tree(model).depth}
    return {
        "n_trees": len(model.trees),
        "n_leaves": sum(tree.n_leaves for tree in model.trees),
        "depth": max(tree.depth for tree in model.trees),
    }
