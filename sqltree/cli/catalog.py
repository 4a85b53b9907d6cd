"""The commands that need only the model database: `show`, `sql`, `list` and `drop`."""

from typing import Annotated

import typer

import sqltree
from sqltree.cli.console import print_frame, print_tree, say
from sqltree.cli.options import DEFAULT_DB, Columns, Db, Json, Name, option, renames
from sqltree.errors import SqlTreeError, unknown


def show(
    name: Name,
    form: Annotated[
        str, typer.Option("--format", metavar="FORMAT", help="text, rules, json, dot, mermaid or svg.")
    ] = "text",
    max_nodes: Annotated[int | None, option(None, "N", "Draw only so many nodes, the heaviest.")] = None,
    max_depth: Annotated[int | None, option(None, "N", "Draw only down to this depth.")] = None,
    db: Db = DEFAULT_DB,
) -> None:
    """Print a model's tree, its rules or a drawing of it."""
    from sqltree import present, store

    texts = {"rules": present.rules_text, "json": present.to_json}
    drawings = {"dot": present.to_dot, "mermaid": present.to_mermaid, "svg": present.to_svg}
    if form in drawings:
        print(drawings[form](store.load(db, name), max_nodes=max_nodes, max_depth=max_depth).rstrip("\n"))
    elif form not in ("text", *texts):
        raise unknown("format", form, ["text", *texts, *drawings])
    elif (max_nodes, max_depth) != (None, None):
        raise SqlTreeError("--max-nodes and --max-depth are for drawings: --format dot, mermaid or svg.")
    elif form in texts:
        print(texts[form](store.load(db, name)).rstrip("\n"))
    else:
        print_tree(sqltree.load(db, name))


def sql(
    name: Name,
    dialect: Annotated[
        str,
        typer.Option(
            "--dialect",
            metavar="ENGINE",
            help="duckdb, sqlite, postgres, mysql, clickhouse, spark, bigquery, snowflake or tsql.",
        ),
    ] = "duckdb",
    table: Annotated[str | None, option(None, "NAME", "Print a whole SELECT from this table.")] = None,
    output: Annotated[
        str,
        typer.Option(
            metavar="WHAT", help="prediction, node, probability (of --label), q05, q50, q95 or std."
        ),
    ] = "prediction",
    label: Annotated[str | None, option(None, "CLASS", "The class, with --output probability.")] = None,
    blend: Annotated[
        bool, typer.Option(help="Blend a fractional tree's branches for a missing value, as predict does.")
    ] = True,
    columns: Columns = None,
    db: Db = DEFAULT_DB,
) -> None:
    """Print a model as one SQL expression, or as a whole SELECT."""
    print(
        sqltree.load(db, name).to_sql(
            dialect, output, label=label, table=table, blend=blend, columns=renames(columns)
        )
    )


def list_models(as_json: Json = False, db: Db = DEFAULT_DB) -> None:
    """List the saved models."""
    listing = sqltree.models(db)
    print_frame(listing.assign(trained_at=listing["trained_at"].dt.floor("s")), as_json)


def drop(name: Name, db: Db = DEFAULT_DB) -> None:
    """Remove a model and its scoring macros."""
    sqltree.drop(db, name)
    say(f"Dropped {name!r} from {db}.")
