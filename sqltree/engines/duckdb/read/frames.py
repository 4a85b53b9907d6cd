"""Opens pandas, Polars and Arrow tables, which DuckDB reads where they are."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Any

import pandas as pd

from sqltree.data.sources.source import Source, refuse_repeated
from sqltree.engines.base import Engine
from sqltree.errors import SqlTreeError

Casts = dict[str, str]
"""The types of the columns that DuckDB is given as text."""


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
    casts: Casts = {}
    try:
        if is_pandas:
            table = _pandas_table(data, names, casts)
        else:
            table = _polars_table(data, casts) if hasattr(data, "collect_schema") else arrow_table(data)
        relation = engine.register("frame", table)
    except ImportError as error:
        raise SqlTreeError(f"Reading {label} needs {error.name}. Install it with pip.") from error
    if not (is_pandas or hasattr(data, "num_rows") or hasattr(data, "height")):
        relation = engine.create("frame", f"SELECT * FROM {relation}")  # A stream can be read only once.
    if casts:
        relation = f"({engine.render('duckdb/read/retyped.sql', relation=relation, casts=casts)})"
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


def _arrow_type(given: Any) -> Any:
    """The nearest type that DuckDB and pandas both read."""
    import pyarrow as pa

    if pa.types.is_decimal256(given):
        return pa.decimal128(given.precision, given.scale) if given.precision <= 38 else pa.float64()
    if hasattr(given, "value_field") and (inner := _arrow_type(given.value_type)) != given.value_type:
        return pa.large_list(inner)
    nearest = {"halffloat": pa.float32(), "string_view": pa.large_string(), "binary_view": pa.large_binary()}
    return nearest.get(str(given), given)


def arrow_table(table: Any) -> Any:
    if not type(table).__module__.startswith("pyarrow") or not hasattr(table, "cast"):
        return table
    import pyarrow as pa

    schema = pa.schema([field.with_type(_arrow_type(field.type)) for field in table.schema])
    return table if schema == table.schema else table.cast(schema)


def _polars_table(frame: Any, casts: Casts) -> Any:
    import polars as pl

    changed = []
    for at, (name, dtype) in enumerate(frame.collect_schema().items()):
        if str(dtype) in ("Int128", "UInt128"):
            casts[name] = "HUGEINT" if dtype.is_signed_integer() else "UHUGEINT"
            changed.append(pl.nth(at).cast(pl.String))
        elif "Float16" in (str(dtype), str(getattr(dtype, "inner", None))):
            changed.append(pl.nth(at).cast(pl.List(pl.Float32) if dtype.is_nested() else pl.Float32))
        elif dtype == pl.Object:
            changed.append(pl.nth(at).map_elements(_as_bytes, return_dtype=pl.Binary))
    return frame.with_columns(changed) if changed else frame


def _pandas_table(frame: pd.DataFrame, names: list[str], casts: Casts) -> pd.DataFrame:
    """A view of the frame in which every column has a type that DuckDB reads faithfully."""
    frame = frame.set_axis(names, axis="columns").reset_index(drop=True)
    for name, dtype in zip(names, frame.dtypes, strict=True):
        if isinstance(dtype, pd.SparseDtype):
            frame[name] = frame[name].to_numpy()
        elif isinstance(dtype, pd.PeriodDtype | pd.IntervalDtype):
            frame[name] = _as_text(frame[name])
        elif isinstance(dtype, pd.ArrowDtype):
            arrow = frame[name].array.__arrow_array__()
            frame[name] = pd.arrays.ArrowExtensionArray(arrow.cast(_arrow_type(arrow.type)))
        elif isinstance(dtype, pd.CategoricalDtype) and dtype.categories.inferred_type != "string":
            frame[name] = _typed(frame[name].astype(object), casts)
        elif pd.api.types.is_object_dtype(dtype):
            frame[name] = _typed(frame[name], casts)
        elif pd.api.types.is_complex_dtype(dtype):
            frame[name] = frame[name].map(_as_bytes)
        elif str(dtype) in ("float16", "float128"):
            frame[name] = frame[name].astype("float32" if dtype == "float16" else "float64")
    return frame


def _typed(column: "pd.Series[Any]", casts: Casts) -> "pd.Series[Any]":
    """DuckDB would take the type of Python objects from a sample, and round or refuse the others."""
    column = column.where(column.notna(), None)
    kind = pd.api.types.infer_dtype(column)
    if kind == "boolean":
        return column.astype("boolean")
    if kind == "integer" and all(-(2**63) <= value < 2**63 for value in column.dropna()):
        return column.astype("Int64")
    if kind in ("integer", "decimal") and (sql_type := _decimal_type(column.dropna())):
        casts[str(column.name)] = sql_type
        return column.map(lambda value: f"{Decimal(str(value)):f}", na_action="ignore")
    if kind in ("floating", "mixed-integer-float", "decimal"):
        return column.astype("float64")
    if kind in ("interval", "period", "integer") or (
        kind.startswith("mixed") and column.map(pd.api.types.is_scalar).all()
    ):
        return _as_text(column)
    return column


def _decimal_type(values: Iterable[object]) -> str | None:
    """The narrowest DECIMAL that holds them all, if any does."""
    before, after = 1, 0
    for value in map(Decimal, set(map(str, values))):
        if not value.is_finite():
            return None
        before, after = max(before, value.adjusted() + 1), max(after, -int(value.as_tuple().exponent))
    return f"DECIMAL({before + after},{after})" if before + after <= 38 else None


def _as_text(column: "pd.Series[Any]") -> "pd.Series[Any]":
    return column.astype(object).map(str).where(column.notna(), None)


def _as_bytes(value: object) -> bytes:
    """For what SQL has no type for. As a blob it passes through scoring, and can be no feature."""
    return str(value).encode()
