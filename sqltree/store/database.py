"""Saving, loading and dropping models, in the catalog of whichever engine `db` belongs to."""

from contextlib import AbstractContextManager
from typing import cast

import pandas as pd

from sqltree.engines.connect import backend_for
from sqltree.errors import SqlTreeError, warn
from sqltree.model import Model
from sqltree.store.catalog import Access, Catalog, check_name

Database = object
"""Anything but None that `con` can be."""


def save(db: Database, name: str, model: Model, *, replace: bool = False) -> None:
    check_name(name)
    with _catalog(db, "save") as catalog:
        catalog.save(name, model, replace)


def check_can_save(db: Database, name: str, *, replace: bool = False) -> None:
    """Raises what `save` would, before there is a model to lose. It writes nothing and keeps no lock."""
    check_name(name)
    with _catalog(db, "check") as catalog:
        catalog.check_free(name, replace)


def drop(db: Database, name: str) -> None:
    with _catalog(db, "drop") as catalog:
        catalog.check_writable()
        catalog.drop(catalog.resolve(name))


def load(db: Database, name: str) -> Model:
    with _catalog(db, "read") as catalog:
        model = catalog.read(name)
    if any(tree.is_stale for tree in model.trees):
        advice = "Train it again" if model.ensemble else "Run refit"
        warn(
            f"The splits of {name!r} were edited after its rows were counted, so its counts, predictions and "
            f"macros are those of the old splits. {advice} to count them anew, and save the result."
        )
    return model


def models(db: Database) -> pd.DataFrame:
    with _catalog(db, "read") as catalog:
        return catalog.listing()


def _catalog(db: Database, access: Access) -> AbstractContextManager[Catalog]:
    if db is None:
        raise SqlTreeError("db must be the path of a DuckDB file or a connection, not None.")
    return cast(AbstractContextManager[Catalog], backend_for(db).catalog(db, access))
