"""Answers in the caller's own kind of table: pandas, Polars or Arrow."""

import importlib
from collections.abc import Callable
from typing import Any

import pandas as pd

from sqltree.errors import SqlTreeError, unknown

_PACKAGES = {"pandas": (), "polars": ("polars", "pyarrow"), "arrow": ("pyarrow",)}


def converter(backend: str) -> Callable[[Any], Any]:
    """Turns a pandas Series or DataFrame into the backend's own. It is asked for before any work is done."""
    name = "arrow" if backend == "pyarrow" else str(backend).lower()
    if name not in _PACKAGES:
        raise unknown("backend", backend, _PACKAGES)
    for package in _PACKAGES[name]:
        try:
            importlib.import_module(package)
        except ImportError as error:
            raise SqlTreeError(f"backend={backend!r} needs {package}. Install it with pip.") from error
    return {"polars": _to_polars, "arrow": _to_arrow}.get(name, lambda answer: answer)


def _to_arrow(answer: Any) -> Any:
    import pyarrow as pa

    if isinstance(answer, pd.Series):
        return pa.table({"answer": answer.reset_index(drop=True)}).column(0)
    arrays = {str(name): pa.array(_uniform(values)) for name, values in answer.items()}
    # Only text, such as a third reason that no row has, can be missing throughout and so lack a type.
    return pa.table(
        {name: each.cast(pa.string()) if each.type == pa.null() else each for name, each in arrays.items()}
    )


def _uniform(values: "pd.Series[Any]") -> "pd.Series[Any]":
    """A column of several types, as the values of `effects` are, becomes text."""
    is_mixed = values.dtype == object and len(set(map(type, values.dropna()))) > 1
    return values.map(str, na_action="ignore") if is_mixed else values


def _to_polars(answer: Any) -> Any:
    import polars as pl

    arrow = _to_arrow(answer)
    return pl.Series(str(answer.name), arrow) if isinstance(answer, pd.Series) else pl.DataFrame(arrow)
