"""The commands that need only the model database: `show`, `list` and `drop`."""

from typing import TYPE_CHECKING, Annotated

import typer

import sqltree
from sqltree.cli.console import print_frame, print_model, say
from sqltree.cli.options import DEFAULT_DB, Db, Json, Name, option
from sqltree.errors import SqlTreeError, unknown

if TYPE_CHECKING:
    from sqltree.model import Model


def show(
    name: Name,
    form: Annotated[
        str, typer.Option("--format", metavar="FORMAT", help="text, rules, json, dot, mermaid or svg.")
    ] = "text",
    tree: Annotated[int | None, option(None, "K", "Show this member of an ensemble, from 0.")] = None,
    max_nodes: Annotated[int | None, option(None, "N", "Show only so many nodes, the heaviest.")] = None,
    max_depth: Annotated[int | None, option(None, "N", "Show only down to this depth.")] = None,
    db: Db = DEFAULT_DB,
) -> None:
    """Print a tree, its rules or a drawing of it; or an ensemble's summary, or one of its members."""
    from sqltree import present

    texts = {"rules": present.rules_text, "json": present.to_json}
    drawings = {"dot": present.to_dot, "mermaid": present.to_mermaid, "svg": present.to_svg}
    if form not in ("text", *texts, *drawings):
        raise unknown("format", form, ["text", *texts, *drawings])
    if form in texts and (max_nodes, max_depth) != (None, None):
        raise SqlTreeError("--max-nodes and --max-depth are for --format text, dot, mermaid or svg.")
    model = _chosen(db, name, tree)
    if form == "text":
        print_model(present.to_rich(model, max_nodes, max_depth))
    elif model.ensemble is not None:
        raise SqlTreeError(
            f"--format {form} shows one tree, and {name!r} is an ensemble. "
            f"Choose a member with --tree, from 0 to {len(model.trees) - 1}."
        )
    elif form in texts:
        print(texts[form](model).rstrip("\n"))
    else:
        print(drawings[form](model, max_nodes=max_nodes, max_depth=max_depth).rstrip("\n"))


def _chosen(db: str, name: str, tree: int | None) -> "Model":
    from sqltree import store
    from sqltree.model.members import member

    model = store.load(db, name)
    if tree is not None and model.ensemble is None:
        raise SqlTreeError(f"--tree chooses a member of an ensemble, and {name!r} is not one. Leave it out.")
    return model if tree is None else member(model, tree)


def list_models(as_json: Json = False, db: Db = DEFAULT_DB) -> None:
    """List the saved models."""
    listing = sqltree.models(db)
    print_frame(listing.assign(trained_at=listing["trained_at"].dt.floor("s")), as_json)


def drop(name: Name, db: Db = DEFAULT_DB) -> None:
    """Remove a model and its scoring macros."""
    sqltree.drop(db, name)
    say(f"Dropped {name!r} from {db}.")
