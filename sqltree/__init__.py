"""Decision trees learnt inside the database and scored with plain SQL."""

import importlib
from typing import TYPE_CHECKING, Any

from sqltree.errors import SqlTreeError, SqlTreeWarning

if TYPE_CHECKING:
    from sqltree.api.catalog import drop, load, models
    from sqltree.api.comparing import compare
    from sqltree.api.cross_validation import cross_validate
    from sqltree.api.ensemble import Ensemble
    from sqltree.api.ensembles import train_boosted, train_forest
    from sqltree.api.importing import from_lightgbm, from_sklearn, from_xgboost
    from sqltree.api.training import train
    from sqltree.api.tree import Tree
    from sqltree.data import Csv, Excel, Query, Table
    from sqltree.score import Comparison, Evaluation

__version__ = "0.2.0"

__all__ = [
    "Comparison",
    "Csv",
    "Ensemble",
    "Evaluation",
    "Excel",
    "Query",
    "SqlTreeError",
    "SqlTreeWarning",
    "Table",
    "Tree",
    "compare",
    "cross_validate",
    "drop",
    "from_lightgbm",
    "from_sklearn",
    "from_xgboost",
    "load",
    "models",
    "train",
    "train_boosted",
    "train_forest",
]

# Imported on first use: pandas and DuckDB take most of a second, which `sqltree --help` should not pay.
_HOMES = {
    "sqltree.api.catalog": ("drop", "load", "models"),
    "sqltree.api.comparing": ("compare",),
    "sqltree.api.cross_validation": ("cross_validate",),
    "sqltree.api.ensemble": ("Ensemble",),
    "sqltree.api.ensembles": ("train_boosted", "train_forest"),
    "sqltree.api.importing": ("from_lightgbm", "from_sklearn", "from_xgboost"),
    "sqltree.api.training": ("train",),
    "sqltree.api.tree": ("Tree",),
    "sqltree.data": ("Csv", "Excel", "Query", "Table"),
    "sqltree.score": ("Comparison", "Evaluation"),
}


def _unpickle(tables: Any) -> Any:
    """Pickles name this function, so it stays here for good."""
    from sqltree.api.ensemble import wrap
    from sqltree.store.pickles import from_tables

    return wrap(from_tables(tables))


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


if not TYPE_CHECKING:  # Hidden from type checkers, which would otherwise accept any misspelt name.

    def __getattr__(name: str) -> Any:
        if name == "sklearn":
            return importlib.import_module("sqltree.sklearn")
        for home, names in _HOMES.items():
            if name in names:
                return getattr(importlib.import_module(home), name)
        raise AttributeError(f"module 'sqltree' has no attribute {name!r}")
