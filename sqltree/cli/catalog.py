"""The commands that need only the model database: `show`, `list` and `drop`."""

from typing import Annotated

import typer

import sqltree
from sqltree.cli.console import print_frame, print_tree, say
from sqltree.cli.options import DEFAULT_DB, Db, Json, Name, option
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


def list_models(as_json: Json = False, db: Db = DEFAULT_DB) -> None:
    """List the saved models."""
    listing = sqltree.models(db)
    print_frame(listing.assign(trained_at=listing["trained_at"].dt.floor("s")), as_json)


def drop(name: Name, db: Db = DEFAULT_DB) -> None:
    """Remove a model and its scoring macros."""
    sqltree.drop(db, name)
    say(f"Dropped {name!r} from {db}.")
