"""`sqltree train` and `sqltree cv`."""

import tempfile
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import sqltree
from sqltree.cli.console import print_frame, print_model, say
from sqltree.cli.deciding import Decision
from sqltree.cli.learning import Learning
from sqltree.cli.options import DEFAULT_DB, Db, Json, Limits, Paths, Source, given, option
from sqltree.errors import SqlTreeError

if TYPE_CHECKING:
    from sqltree import Ensemble, Tree

Target = Annotated[str, option(None, "COL", "The column to predict.")]


def train(
    *,
    data: Paths = None,
    target: Target,
    name: Annotated[
        str | None, option(None, "NAME", "The model's name; default: the target's.", "--name")
    ] = None,
    db: Db = DEFAULT_DB,
    replace: Annotated[bool, option(None, None, "Overwrite a model of that name.", "--replace")] = False,
    learning: Learning,
    decision: Decision,
    source: Source,
    limits: Limits,
) -> None:
    """Train a tree or an ensemble, save it and print it."""
    from sqltree import store

    name = store.default_name(target) if name is None else name
    trainers: dict[str, Callable[..., Tree | Ensemble]] = {
        "tree": sqltree.train,
        "forest": sqltree.train_forest,
        "boosted": sqltree.train_boosted,
    }
    rows, trainer = source.data(data), trainers[learning.kind()]
    keywords = learning.keywords(source, db) | decision.keywords()
    store.check_can_save(db, name, replace=replace)
    model = trainer(rows, target, **keywords, **asdict(limits))
    say(str(model.load_report))
    say(_task_choice(model, is_automatic=keywords.get("task", "auto") == "auto"))
    try:
        model.save(db, name, replace)
    except SqlTreeError as error:
        raise SqlTreeError(f"{error}{_rescue(model, name)}") from error
    say(f"Saved as {name!r} in {db}.")
    print_model(model)


def cv(
    *,
    data: Paths = None,
    target: Target,
    folds: Annotated[str, typer.Option(metavar="N|COL", help="A number of folds, or their column.")] = "10",
    as_json: Json = False,
    db: Db = DEFAULT_DB,
    learning: Learning,
    decision: Decision,
    source: Source,
    limits: Limits,
) -> None:
    """Cross-validate: train on all folds but one, test on that one, and print a row for each."""
    split = int(folds) if folds.removeprefix("-").isdecimal() else folds
    learning.kind()
    keywords = learning.keywords(source, db) | decision.keywords() | asdict(limits)
    keywords |= given(ensemble=learning.ensemble)
    results = sqltree.cross_validate(source.data(data), target, folds=split, **keywords)
    print_frame(results, as_json)
    if not as_json:
        figures = results.select_dtypes("float").dropna(axis="columns", how="all").agg(["mean", "std"])
        print()
        print_frame(figures.reset_index(names=""), as_json=False)


def _task_choice(model: "Tree | Ensemble", is_automatic: bool) -> str:
    if model.task == "regression":
        line, other = f"Task: regression of {model.target!r}.", "classification"
    else:
        count = len(model.classes)
        line, other = (
            f"Task: classification of {model.target!r}, {count:,} class{'' if count == 1 else 'es'}.",
            "regression",
        )
    holds_numbers = not any(isinstance(label, str | bool) for label in model.classes)
    return f"{line} For {other}, pass --task {other}." if is_automatic and holds_numbers else line


def _rescue(model: "Tree | Ensemble", name: str) -> str:
    """The database was fine when training began. What has happened to it since must not cost the model."""
    for folder in (Path.cwd(), Path(tempfile.gettempdir())):
        spare = folder / f"rescued_{uuid.uuid4().hex[:8]}.duckdb"
        with suppress(SqlTreeError):
            model.save(spare, name)
            return f" The model was saved in {spare} instead."
        spare.unlink(missing_ok=True)
    return ""
