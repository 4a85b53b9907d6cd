"""Measuring how well training does."""

import numbers
from dataclasses import replace
from typing import Any

import pandas as pd

from sqltree.api.fitting import checked_options, training_session
from sqltree.data import Data
from sqltree.errors import SqlTreeError, unknown
from sqltree.learn.fit import fit_model, positive_class
from sqltree.learn.folds.outer import MAX_FOLDS, drawn_folds, given_folds
from sqltree.learn.options import ModelKind
from sqltree.learn.target import summarise_target
from sqltree.model import Model
from sqltree.score import evaluate_relation

_FIGURES = {
    "classification": ("accuracy", "auc", "log_loss", "average_precision", "brier", "ks"),
    "regression": ("rmse", "mae", "r2", "coverage"),
}
_ENSEMBLES: dict[str, ModelKind] = {"forest": "forest", "boosted": "boosted"}


def cross_validate(
    data: Data, target: str, folds: int | str = 10, *, ensemble: str | None = None, **options: Any
) -> pd.DataFrame:
    """Trains on all folds but one and evaluates on that one, for each fold in turn.

    An entity's rows share a fold. With `time`, each fold is a period, and only earlier rows train its model.

    Args:
        folds: How many to draw, with the classes spread evenly; or the column that names each row's fold.
        ensemble: "forest" or "boosted"; by default one tree is trained.
        options: Any of `train`'s, or of `train_forest`'s or `train_boosted`'s.

    Returns:
        A row for each fold: `fold`, `n_rows`, `n_leaves`, `depth`, `baseline`, and `accuracy`, `auc`,
        `log_loss`, `average_precision`, `brier` and `ks`, or `rmse`, `mae`, `r2` and `coverage`. An ensemble
        also has `n_trees`; its leaves are those of all members, and its depth the greatest.
    """
    if ensemble is not None and str(ensemble).lower() not in _ENSEMBLES:
        raise unknown("ensemble", ensemble, _ENSEMBLES)
    checked = checked_options(_ENSEMBLES.get(str(ensemble).lower(), "tree"), options)
    column = folds if isinstance(folds, str) else None
    if not column and not (isinstance(folds, numbers.Integral) and 2 <= int(folds) <= MAX_FOLDS):
        raise SqlTreeError(
            f"folds must be a column's name or a number from 2 to {MAX_FOLDS:,}, not {folds!r}."
        )

    results: list[dict[str, Any]] = []
    with training_session(data, target, checked, column) as session:
        engine, dataset, settled = session.engine, session.data, session.options
        summary = summarise_target(engine, dataset, settled)
        # The positive class is settled on all rows, so that every fold has the same.
        if (positive := positive_class(dataset, summary, settled)) is not None:
            settled = replace(settled, positive=dataset.classes[positive])
        if column:
            outer = given_folds(engine, dataset, summary, column)
        else:
            outer = drawn_folds(engine, dataset, summary, settled, int(folds))
        features = [f"x{f}" for f in range(len(dataset.features))]
        figures = _FIGURES[dataset.task]
        for number, fold in enumerate(outer, 1):
            progress = session.progress.within(f"Fold {number} of {len(outer)}. ")
            model = fit_model(engine, fold.train, session.validation, settled, progress, is_kept=False)
            evaluation = evaluate_relation(engine, model, fold.test.relation, features, "y")
            results.append(
                {"fold": fold.name, "n_rows": evaluation.n_rows}
                | _size(model)
                | {name: getattr(evaluation, name) for name in ("baseline", *figures)}
            )
    table = pd.DataFrame(results).astype(dict.fromkeys(figures, float))
    names = [fold.name for fold in outer]
    is_whole = all(name.removeprefix("-").isdecimal() and str(int(name)) == name for name in names)
    return table.astype({"fold": int}) if is_whole else table


def _size(model: Model) -> dict[str, int]:
    size = {
        "n_leaves": sum(tree.n_leaves for tree in model.trees),
        "depth": max(tree.depth for tree in model.trees),
    }
    return {"n_trees": len(model.trees)} | size if model.ensemble else size
