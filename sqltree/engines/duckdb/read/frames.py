"""Opens pandas, Polars and Arrow tables, which DuckDB reads where they are."""

from decimal import Decimal
from typing import Any

import pandas as pd

from sqltree.data.sources.source import Source, refuse_repeated
from sqltree.engines.base import Engine
from sqltree.errors import SqlTreeError


def open_frame(engine: Engine, data: Any) -> Source:
    is_pandas = isinstance(data, pd.DataFrame)
    is_lazy = hasattr(data, "collect_schema") and not hasattr(data, "__len__")
    is_table = is_pandas or is_lazy or (hasattr(data, "__arrow_c_stream__") and not hasattr(data, "dtype"))
    if not is_table:
        raise SqlTreeError(
            f"Cannot read data from a {type(data).__name__}. Pass a path, a pandas, Polars or Arrow table, "
            "or a sqltree.Table, Query or Csv."
        )
    label = "the DataFrame" if "Frame" in type(data).__name__ else "the table"
    names = [str(name) for name in _names(data)]
    refuse_repeated(names, label)
    if is_pandas and not names:
        raise SqlTreeError("The DataFrame has no columns.")
    try:
        relation = engine.register("frame", _with_exact_types(data, names) if is_pandas else data)
    except ImportError as error:
        raise SqlTreeError(f"Reading {label} needs {error.name}. Install it with pip.") from error
    if not (is_pandas or hasattr(data, "num_rows") or hasattr(data, "height")):
        relation = engine.create("frame", f"SELECT * FROM {relation}")  # A stream can be read only once.
    types = engine.describe(f"SELECT * FROM {relation}")
    return Source(relation, types, label, index=data.index if is_pandas else None)


def _names(data: Any) -> Any:
    if hasattr(data, "collect_schema"):
        return data.collect_schema().names()
    return (
        data.columns
        if isinstance(data, pd.DataFrame)
        else getattr(getattr(data, "schema", None), "names", [])
    )


def _with_exact_types(frame: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """A view of the frame in which every column has a type that DuckDB reads faithfully."""
    frame = frame.set_axis(names, axis="columns").reset_index(drop=True)
    for name, dtype in frame.dtypes.items():
        if isinstance(dtype, pd.SparseDtype):
            frame[name] = frame[name].to_numpy()
        elif isinstance(dtype, pd.PeriodDtype | pd.IntervalDtype):
            frame[name] = _as_text(frame[name])
        elif isinstance(dtype, pd.CategoricalDtype) and dtype.categories.inferred_type != "string":
            frame[name] = _typed(frame[name].astype(object))
        elif pd.api.types.is_object_dtype(dtype):
            frame[name] = _typed(frame[name])
        elif dtype == "float16":
            frame[name] = frame[name].astype("float32")
    return frame


def _typed(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """DuckDB would take the type of Python objects from a sample, and round or refuse the others."""
    column = column.where(column.notna(), None)
    kind = pd.api.types.infer_dtype(column)
    if kind == "boolean":
        return column.astype("boolean")
    if kind == "integer":
        if all(-(2**63) <= value < 2**63 for value in column.dropna()):
            return column.astype("Int64")
        return pd.Series([None if value is None else Decimal(int(value)) for value in column], dtype=object)
    if kind in ("floating", "mixed-integer-float"):
        return column.astype("float64")
    if kind == "decimal":
        step = Decimal(1).scaleb(min(value.as_tuple().exponent for value in column.dropna()))
        return column.map(lambda value: Decimal(f"{value:.{max(0, -step.adjusted())}f}"), na_action="ignore")
    if kind in ("interval", "period") or (
        kind.startswith("mixed") and column.map(pd.api.types.is_scalar).all()
    ):
        return _as_text(column)
    return column


def _as_text(column: "pd.Series[Any]") -> "pd.Series[Any]":
    return column.astype(object).map(str).where(column.notna(), None)
