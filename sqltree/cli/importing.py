"""The `import` command."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer

import sqltree
from sqltree.cli.console import print_model, say, working
from sqltree.cli.options import DEFAULT_DB, Db, Paths, Source, assignments, given, items, option
from sqltree.errors import SqlTreeError


def import_model(
    *,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="From LightGBM's or XGBoost's save_model.")],
    data: Paths = None,
    name: Annotated[str, option(None, "NAME", "Save the model under this name.", "--name")],
    target: Annotated[str | None, option(None, "COL", "The column that it predicts.", "--target")] = None,
    features: Annotated[
        list[str] | None, option(None, "LIST", "Names for all its columns, in order.")
    ] = None,
    classes: Annotated[list[str] | None, option(None, "LIST", "Labels for its classes, in order.")] = None,
    categories: Annotated[
        list[str] | None, option(None, "COL=LIST", "What a column's codes stand for, as in size=S,M,L.")
    ] = None,
    missing: Annotated[float | None, option(None, "X", "XGBoost: the number that stood for missing.")] = None,
    rounds: Annotated[int | None, option(None, "N", "XGBoost: keep only so many rounds.")] = None,
    replace: Annotated[bool, option(None, None, "Overwrite a model of that name.", "--replace")] = False,
    db: Db = DEFAULT_DB,
    source: Source,
) -> None:
    """Save a LightGBM or XGBoost model as one of sqltree's own. With DATA, it can tell drift."""
    from sqltree import store
    from sqltree.importing.files import read_file

    library, _ = read_file(file)
    if library == "LightGBM" and (missing, rounds) != (None, None):
        raise SqlTreeError(f"--missing and --rounds are for XGBoost, and {file} is a model of LightGBM.")
    store.check_can_save(db, name, replace=replace)
    named = assignments(categories, "--categories", "size=S,M,L")
    options = given(
        target=target,
        features=items(features),
        classes=_labels(classes) if classes else classes,
        categories={column: _labels([listed]) for column, listed in named.items()} if named else named,
        missing=missing,
        rounds=rounds,
    )
    if data or source.in_database:
        options |= {"data": source.data(data), "con": source.con(db)}
    with working("Importing"):
        model = (sqltree.from_lightgbm if library == "LightGBM" else sqltree.from_xgboost)(file, **options)
    model.save(db, name, replace)
    say(f"Saved as {name!r} in {db}.")
    print_model(model)


def _labels(lists: list[str]) -> list[Any]:
    """Whole numbers, and true and false, in their own types."""
    texts = items(lists) or []
    if all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", text) for text in texts):
        return list(map(int, texts))
    if {text.lower() for text in texts} == {"true", "false"}:
        return [text.lower() == "true" for text in texts]
    return texts
