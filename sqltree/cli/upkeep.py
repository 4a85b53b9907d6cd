"""The commands for a model in use: `drift`, `feature-drift`, `reference`, `compare` and `refit`."""

import math
import warnings
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

import sqltree
from sqltree.cli.console import print_frame, print_json, print_model, say, working
from sqltree.cli.options import (
    DEFAULT_DB,
    Columns,
    Db,
    Json,
    Limits,
    Name,
    Paths,
    Source,
    Weighting,
    option,
    renames,
)
from sqltree.errors import SqlTreeError

if TYPE_CHECKING:
    import pandas as pd

DRIFTED = 1
"""The exit status where something has moved, under --fail-above. A mistake has another."""

FailAbove = Annotated[
    float | None,
    option(None, "X", "Exit with status 1 if anything has moved by more than chance and this, such as 0.1."),
]


def drift(
    *,
    name: Name,
    data: Paths = None,
    fail_above: FailAbove = None,
    weighting: Weighting,
    as_json: Json = False,
    columns: Columns = None,
    db: Db = DEFAULT_DB,
    source: Source,
) -> None:
    """Tell whether the features, the score, the segments or the outcome differ from training."""
    tolerance, rows, model = _tolerance(fail_above), source.data(data), sqltree.load(db, name)
    with working("Comparing"), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The features and the score")  # The summary says it.
        shifts = model.drift(
            rows, **tolerance, weight=weighting.chosen(), columns=renames(columns), con=source.con(db)
        )
    print_frame(shifts[[*shifts.columns.drop("rule"), "rule"]], as_json)  # The one column of any width.
    for line in _summary(model, shifts):
        say(line)
    if fail_above is not None and shifts.attrs["verdict"] == "moved":
        say(f"The drift is above --fail-above {fail_above:g}.")
        raise typer.Exit(DRIFTED)


def feature_drift(
    *,
    name: Name,
    data: Paths = None,
    by: Annotated[str | None, option(None, "COL", "Compare each value or month of this column.")] = None,
    fail_above: FailAbove = None,
    weighting: Weighting,
    as_json: Json = False,
    columns: Columns = None,
    db: Db = DEFAULT_DB,
    source: Source,
) -> None:
    """Compare each feature's distribution, and the score's, with training."""
    tolerance, rows, model = _tolerance(fail_above), source.data(data), sqltree.load(db, name)
    with working("Comparing"):
        shifts = model.feature_drift(
            rows, by, **tolerance, weight=weighting.chosen(), columns=renames(columns), con=source.con(db)
        )
    print_frame(shifts, as_json)
    if fail_above is not None and shifts["moved"].any():
        say(f"The drift is above --fail-above {fail_above:g}.")
        raise typer.Exit(DRIFTED)


def _tolerance(fail_above: float | None) -> dict[str, Any]:
    if fail_above is None:
        return {}
    if not 0 <= fail_above < math.inf:
        raise SqlTreeError(f"--fail-above must be a number of at least 0, such as 0.1, not {fail_above}.")
    return {"tolerance": fail_above}


def _summary(model: "sqltree.Tree | sqltree.Ensemble", shifts: "pd.DataFrame") -> list[str]:
    found = shifts.attrs
    verdicts = {
        "moved": "The data has moved.",
        "steady": "The data has not moved beyond chance and the tolerance.",
        "unchecked": "Nothing was found, but the data could not be checked in full.",
    }
    lines = [f"Stability index: {found['psi']:.4f}.", verdicts[found["verdict"]], *found["reasons"]]
    if found["outcome"] and not found["outcome"]["moved"]:
        lines.append(found["outcome"]["change"])
    if "n_unseen_groups" in shifts:
        n_groups, n_rows = shifts[["n_unseen_groups", "n_unseen_rows"]].max()
        lines.append(f"Unseen groups of {model.options['by']!r}: {n_groups:,}, with {n_rows:,} of the rows.")
    return [*lines, *found["unchecked"]]


NewName = Annotated[
    str | None, option(None, "NEW", "Save under this name; default: the model's own.", "--name")
]
Replace = Annotated[bool, option(None, None, "Overwrite a model of that name.", "--replace")]


def reference(
    *,
    model: Name,
    data: Paths = None,
    name: NewName = None,
    replace: Replace = False,
    weighting: Weighting,
    columns: Columns = None,
    db: Db = DEFAULT_DB,
    source: Source,
) -> None:
    """Save a model with the distributions of this data, for drift to compare with."""
    from sqltree import store

    name, rows, loaded = model if name is None else name, source.data(data), sqltree.load(db, model)
    store.check_can_save(db, name, replace=replace)
    with working("Counting"):
        loaded = loaded.with_reference(
            rows, weight=weighting.chosen(), columns=renames(columns), con=source.con(db)
        )
    loaded.save(db, name, replace)
    say(f"Saved as {name!r} in {db}.")


def compare(
    *,
    a: Annotated[str, typer.Argument(metavar="A", help="The model in use.")],
    b: Annotated[str, typer.Argument(metavar="B", help="The model that might replace it.")],
    data: Paths = None,
    weighting: Weighting,
    as_json: Json = False,
    columns: Columns = None,
    db: Db = DEFAULT_DB,
    source: Source,
) -> None:
    """Two models' figures on the same rows, how many predictions change, and in which segments."""
    rows, first, second = source.data(data), sqltree.load(db, a), sqltree.load(db, b)
    with working("Comparing"):
        found = sqltree.compare(
            first, second, rows, weight=weighting.chosen(), columns=renames(columns), con=source.con(db)
        )
    if as_json:
        print_json(found.to_dict())
    else:
        print(f"A is {a}, and B is {b}. {found}")


def refit(
    *,
    model: Name,
    data: Paths = None,
    name: NewName = None,
    replace: Replace = False,
    columns: Columns = None,
    db: Db = DEFAULT_DB,
    source: Source,
    limits: Limits,
) -> None:
    """Keep a model's splits, count every node anew on this data, save it and print it."""
    from sqltree import store

    name = model if name is None else name
    rows = source.data(data)
    with warnings.catch_warnings(action="ignore"):  # Edited splits call for this very command.
        tree = sqltree.load(db, model)
    if isinstance(tree, sqltree.Ensemble):
        raise SqlTreeError(
            f"refit counts the nodes of a single tree, and {model!r} is an ensemble. "
            "Train it again on the new rows."
        )
    store.check_can_save(db, name, replace=replace)
    with working("Counting"):
        tree = tree.refit(rows, columns=renames(columns), con=source.con(db), **asdict(limits))
    say(str(tree.load_report))
    tree.save(db, name, replace)
    say(f"Saved as {name!r} in {db}.")
    print_model(tree)
