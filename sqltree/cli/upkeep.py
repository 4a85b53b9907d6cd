"""The commands that look after a model in use: `drift`, `compare` and `refit`."""

import math
import warnings
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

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
"""The exit status for an index above --fail-above. A mistake has another."""


def drift(
    *,
    name: Name,
    data: Paths = None,
    fail_above: Annotated[
        float | None,
        option(None, "X", "Exit with status 1 if the stability index is above this, such as 0.25."),
    ] = None,
    as_json: Json = False,
    columns: Columns = None,
    db: Db = DEFAULT_DB,
    source: Source,
) -> None:
    """Compare each node's share of rows, and its outcome, with training. Worst first."""
    if fail_above is not None and not 0 <= fail_above < math.inf:
        raise SqlTreeError(f"--fail-above must be a number of at least 0, such as 0.25, not {fail_above}.")
    rows = source.data(data)
    tree = _single_tree(
        db, name, "drift", "Run `sqltree evaluate` on the new rows, or drift of a single tree."
    )
    with working("Comparing"):
        shifts = tree.drift(rows, columns=renames(columns), con=source.con(db))
    print_frame(shifts[[*shifts.columns.drop("rule"), "rule"]], as_json)  # The one column of any width.
    for line in _summary(tree, shifts):
        say(line)
    if fail_above is not None and shifts.attrs["psi"] > fail_above:
        say(f"The stability index is above --fail-above {fail_above:g}.")
        raise typer.Exit(DRIFTED)


def _single_tree(db: str, name: str, command: str, advice: str) -> "sqltree.Tree":
    model = sqltree.load(db, name)
    if isinstance(model, sqltree.Ensemble):
        raise SqlTreeError(
            f"{command} counts the nodes of a single tree, and {name!r} is an ensemble. {advice}"
        )
    return model


def _summary(tree: "sqltree.Tree", shifts: "pd.DataFrame") -> list[str]:
    (root,) = shifts[(shifts["tree_id"] == 0) & (shifts["node_id"] == 0)].to_dict("records")
    lines = [f"Stability index: {shifts.attrs['psi']:.4f}."]
    if root["outcome_moved"] is not None:
        figure = "outcome" if tree.positive is None else "positive_rate"
        form, what = ".6g", f"mean of {tree.target!r}"
        if tree.classes:
            form, what = ".2%", f"rate of {root['prediction'] if tree.positive is None else tree.positive}"
        verdict = "has moved" if root["outcome_moved"] else "has not moved beyond chance"
        lines.append(
            f"The {what} {verdict}: {root[f'train_{figure}']:{form}} in training, {root[figure]:{form}} here."
        )
    if "n_unseen_groups" in root:
        lines.append(
            f"Unseen groups of {tree.options['by']!r}: {root['n_unseen_groups']:,}, "
            f"with {root['n_unseen_rows']:,} of the rows."
        )
    return lines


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
    name: Annotated[
        str | None, option(None, "NEW", "Save under this name; default: the model's own.", "--name")
    ] = None,
    replace: Annotated[bool, option(None, None, "Overwrite a model of that name.", "--replace")] = False,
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
        tree = _single_tree(db, model, "refit", "Train it again on the new rows.")
    store.check_can_save(db, name, replace=replace)
    with working("Counting"):
        tree = tree.refit(rows, columns=renames(columns), con=source.con(db), **asdict(limits))
    say(str(tree.load_report))
    tree.save(db, name, replace)
    say(f"Saved as {name!r} in {db}.")
    print_model(tree)
