"""Measures a model on data, if there is any, and writes its report."""

import dataclasses
import os
import shutil
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pandas as pd

from sqltree import present, score
from sqltree.api.inputs import Columns, Sheet, opened
from sqltree.data import Data
from sqltree.engines.base import Engine
from sqltree.errors import SqlTreeError, SqlTreeWarning
from sqltree.model import Model
from sqltree.score.compile.conditions import where_sql
from sqltree.score.evaluate.by_segment import evaluate_by
from sqltree.score.evaluate.effects import effects
from sqltree.score.evaluate.feature_drift import LACKS_DISTRIBUTIONS
from sqltree.score.evaluate.labelled import has_outcomes
from sqltree.score.evaluate.segments import MAX_SEGMENTS

_MAX_EFFECT_NODES, _MAX_EFFECT_ROWS = 5_000, 250_000


def write_report(
    model: Model,
    path: str | os.PathLike[str],
    data: Data | None,
    title: str | None,
    replace: bool,
    con: object,
    sheet: Sheet,
    columns: Columns,
) -> None:
    """The page is written beside its place and then renamed into it."""
    if not isinstance(path, str | os.PathLike):
        raise SqlTreeError(f"The report's path must be a path, not a {type(path).__name__}.")
    place = Path(path).expanduser()
    try:
        _check(place, replace)
        place = place.resolve()
        with tempfile.TemporaryDirectory(prefix=".sqltree-", dir=place.parent) as scratch:
            draft = Path(scratch, place.name)
            draft.write_text(_page(model, data, title, con, sheet, columns), "utf-8")
            with suppress(FileNotFoundError):
                shutil.copymode(place, draft)
            draft.replace(place)
    except OSError as error:
        raise SqlTreeError(f"Cannot write {path}: {error.strerror}.") from error


def _check(path: Path, replace: bool) -> None:
    """Only an earlier report is overwritten, so no input or page of the user's can be lost."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise SqlTreeError(f"{path} is not an HTML file's name. End the report's name in .html.")
    if not path.parent.is_dir():
        raise SqlTreeError(f"Cannot write {path}: there is no folder {path.parent}.")
    with suppress(FileNotFoundError), path.open("rb+") as file:
        start = file.read(500)
        if start and present.REPORT_MARK.encode() not in start:
            raise SqlTreeError(f"{path} already exists and is not a sqltree report. Write to another file.")
        if start and not replace:
            raise SqlTreeError(f"{path} already exists. Use replace=True to overwrite it.")


def _page(
    model: Model, data: Data | None, title: str | None, con: object, sheet: Sheet, columns: Columns
) -> str:
    if data is None:
        return present.to_html(model, where_sql, title=title)
    with opened(data, con, sheet, columns, model) as (engine, data), _each_warning_once():
        given = _measured(engine, model, data)
    return present.to_html(model, where_sql, given, title=title)


@contextmanager
def _each_warning_once() -> Iterator[None]:
    """Each measurement reads the data anew, and would repeat what it notices."""
    with warnings.catch_warnings(record=True, action="always", category=SqlTreeWarning) as caught:
        yield
    for each in {str(each.message): each for each in caught}.values():
        warnings.warn_explicit(each.message, each.category, each.filename, each.lineno)


def _measured(engine: Engine, model: Model, data: Data) -> present.Given:
    drift = None if model.ensemble and not model.distributions else score.drift(engine, model, data)
    given = present.Given(
        model, drift=drift, effects=_effects(engine, model, data, drift), why_no_drift=LACKS_DISTRIBUTIONS
    )
    if not ((drift is not None and drift.attrs["outcome"]) or has_outcomes(engine, model, data)):
        return given
    evaluation = score.evaluate(engine, model, data)
    gains = score.gains(engine, model, data) if _has_positives(model, evaluation) else None
    by_group = None
    if model.by and drift is not None and len(model.trees) + drift["n_unseen_groups"].max() <= MAX_SEGMENTS:
        by_group = evaluate_by(engine, model, data, model.by.name)
    return dataclasses.replace(given, evaluation=evaluation, gains=gains, by_group=by_group)


def _effects(engine: Engine, model: Model, data: Data, drift: pd.DataFrame | None) -> pd.DataFrame | None:
    """None where the report is to take them from the trees' own weights instead.

    That is where scoring each row for each value would be slow, and where the data would hide what the model
    has learnt, since a feature has moved or has one value.
    """
    if model.ensemble and sum(len(tree.nodes) for tree in model.trees) > _MAX_EFFECT_NODES:
        return None
    names = [model.features[feature].name for feature in present.plotted_features(model)]
    records = [] if drift is None else drift.attrs["features"]
    if not names or any(each["moved"] and each["feature"] in names for each in records):
        return None
    found = effects(engine, model, data, names, max_scored=_MAX_EFFECT_ROWS)
    return found if found["value"].groupby(found["feature"]).nunique(dropna=False).min() > 1 else None


def _has_positives(model: Model, evaluation: score.Evaluation) -> bool:
    if model.positive is None or evaluation.per_class is None:
        return False
    return bool(evaluation.per_class["support"].iloc[model.positive])
