"""The commands that run a saved model on data: `predict`, `evaluate` and `report`."""

from contextlib import nullcontext
from dataclasses import asdict
from typing import Annotated

import sqltree
from sqltree.cli.console import print_json, say, working
from sqltree.cli.explaining import Attribution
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

_OUTPUT = "Output"


def predict(
    *,
    name: Name,
    data: Paths = None,
    output: Annotated[
        str | None,
        option(_OUTPUT, "FILE", "Parquet or CSV; default: CSV on standard output.", "-o", "--output"),
    ] = None,
    output_table: Annotated[
        str | None, option(_OUTPUT, "NAME", "Write a table in --source-db, or else in --db.")
    ] = None,
    probabilities: Annotated[
        bool | None,
        option(
            _OUTPUT,
            None,
            "Add probability_<class> for all classes, or none; default: the positive one.",
            "--probabilities/--no-probabilities",
        ),
    ] = None,
    node: Annotated[bool, option(_OUTPUT, None, "Add node_id, where the row stops.", "--node")] = False,
    explain: Annotated[
        bool, option(_OUTPUT, None, "Add reason, the row's path in words.", "--explain")
    ] = False,
    reasons: Annotated[
        int | None, option(_OUTPUT, "N", "Add reason_1 to reason_N: what raised the row's score most.")
    ] = None,
    interval: Annotated[
        bool, option(_OUTPUT, None, "For regression, add q05, q50, q95 and std.", "--interval")
    ] = False,
    contributions: Annotated[
        bool,
        option(_OUTPUT, None, "Add contribution_<feature>: what each adds to the score.", "--contributions"),
    ] = False,
    attribution: Attribution,
    prefix: Annotated[str, option(_OUTPUT, "TEXT", "Put this before the added columns' names.")] = "",
    replace: Annotated[bool, option(_OUTPUT, None, "Overwrite an existing output.", "--replace")] = False,
    spreadsheet_safe: Annotated[
        bool,
        option(
            _OUTPUT, None, "Escape formulas in CSV; default: yes.", "--spreadsheet-safe/--no-spreadsheet-safe"
        ),
    ] = True,
    columns: Columns = None,
    db: Db = DEFAULT_DB,
    source: Source,
    limits: Limits,
) -> None:
    """Write the data's columns with a prediction for each row."""
    if output is not None and output_table is not None:
        raise SqlTreeError("--output and --output-table cannot be given together. Choose one.")
    rows, tree = source.data(data), sqltree.load(db, name)
    destination = output_table or output or "-"
    with nullcontext() if destination == "-" else working("Scoring"):
        count = tree.score_into(
            rows,
            sqltree.Table(output_table) if output_table else destination,
            probabilities="positive" if probabilities is None else probabilities,
            node=node,
            explain=explain,
            reasons=reasons,
            interval=interval,
            contributions=contributions,
            **attribution.keywords(),
            prefix=prefix,
            replace=replace,
            spreadsheet_safe=spreadsheet_safe,
            columns=renames(columns),
            con=source.con(db, needed=bool(output_table)),
            **asdict(limits),
        )
    if destination != "-":
        say(f"Wrote {count:,} row{'' if count == 1 else 's'} to {destination}.")


def evaluate(
    *,
    name: Name,
    data: Paths = None,
    weighting: Weighting,
    as_json: Json = False,
    columns: Columns = None,
    db: Db = DEFAULT_DB,
    source: Source,
) -> None:
    """Measure a model on data that holds the target."""
    rows, tree = source.data(data), sqltree.load(db, name)
    with working("Evaluating"):
        evaluation = tree.evaluate(
            rows, weight=weighting.chosen(), columns=renames(columns), con=source.con(db)
        )
    if as_json:
        print_json(evaluation.to_dict())
    else:
        print(evaluation)


def report(
    *,
    name: Name,
    output: Annotated[str, option(None, "FILE.html", "The page to write.", "-o", "--output")],
    data: Annotated[
        list[str] | None, option(None, "DATA", "Add the evaluation and drift on this data.", "--data")
    ] = None,
    replace: Annotated[bool, option(None, None, "Overwrite an earlier report.", "--replace")] = False,
    columns: Columns = None,
    db: Db = DEFAULT_DB,
    source: Source,
) -> None:
    """Write one self-contained HTML page about a model."""
    rows = source.data(data) if data or source.in_database else None
    tree = sqltree.load(db, name)
    with working("Writing the report"):
        tree.report(output, rows, title=name, replace=replace, columns=renames(columns), con=source.con(db))
    say(f"Wrote {output}.")
