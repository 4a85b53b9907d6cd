"""The models that a database holds."""

import pandas as pd

from sqltree import store
from sqltree.api.ensemble import Ensemble, wrap
from sqltree.api.tree import Tree
from sqltree.store import Database


def load(db: Database, name: str) -> Tree | Ensemble:
    """Reads the model `name` from `db`, a DuckDB file's path or a connection. Names ignore case."""
    return wrap(store.load(db, name))


def models(db: Database) -> pd.DataFrame:
    """A row for each model in `db`: its target, task, size, source and time of training."""
    return store.models(db)


def drop(db: Database, name: str) -> None:
    """Removes the model's rows and its scoring macro from `db`, all or nothing."""
    store.drop(db, name)
