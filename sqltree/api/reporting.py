"""Measures a model on data, if there is any, and writes its report."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from sqltree import present, score
from sqltree.api.inputs import Columns, Sheet, opened
from sqltree.data import Data
from sqltree.errors import SqlTreeError
from sqltree.model import Model
from sqltree.score.compile.conditions import where_sql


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
    with opened(data, con, sheet, columns, model) as (engine, data):
        drift = None if model.ensemble else score.drift(engine, model, data)
        has_target = drift is None or drift["outcome"].notna().any()
        evaluation = score.evaluate(engine, model, data) if has_target else None
        gains = score.gains(engine, model, data) if _has_positives(model, evaluation) else None
    return present.to_html(model, where_sql, title=title, evaluation=evaluation, gains=gains, drift=drift)


def _has_positives(model: Model, evaluation: score.Evaluation | None) -> bool:
    if model.positive is None or evaluation is None or evaluation.per_class is None:
        return False
    return bool(evaluation.per_class["support"].iloc[model.positive])
