"""Thresholds, categories and labels as text for people and as values for programs."""

from datetime import date, datetime, time
from decimal import Decimal

import numpy as np
import pandas as pd

from sqltree.model.columns import Column, Threshold
from sqltree.model.rounding import float32_text


def threshold_text(column: Column, threshold: Threshold) -> str:
    """The shortest text that is exact for the column's type: `3.5`, `2024-03-01`, `2024-03-01 12:00:00.5`."""
    if isinstance(threshold, float) and column.notation.is_duration:
        return _duration_text(threshold)
    if isinstance(threshold, float):
        return float32_text(threshold) if column.sql_type == "FLOAT" else repr(threshold)
    if column.kind == "numeric":
        return _without_trailing_zeros(f"{Decimal(threshold):f}")
    text = _without_trailing_zeros(str(np.datetime64(int(threshold), column.unit)).replace("T", " "))
    if column.kind == "time":
        return text.split(" ")[1]
    return text + "+00:00" if column.sql_type == "TIMESTAMP WITH TIME ZONE" else text


def _duration_text(seconds: float) -> str:
    minutes, rest = divmod(abs(Decimal(repr(seconds))), 60)
    text = f"{minutes // 60:f}:{minutes % 60:02f}:{'0' if rest < 10 else ''}{rest:f}"
    return ("-" if seconds < 0 else "") + _without_trailing_zeros(text)


def _without_trailing_zeros(text: str) -> str:
    return text.rstrip("0").rstrip(".") if "." in text else text


def python_value(column: Column, text: str) -> object:
    """A category, class label or group value in the column's own type."""
    sql_type = column.sql_type
    if sql_type == "BOOLEAN":
        return text == "true"
    if sql_type.endswith(("INT", "INTEGER")):
        return int(text)
    if column.is_float:
        return float(np.float32(text)) if sql_type == "FLOAT" else float(text)
    if sql_type.startswith("DECIMAL"):
        return Decimal(text)
    if text.endswith("infinity") and sql_type.startswith(("DATE", "TIMESTAMP")):
        # As DuckDB's client gives it.
        calendar = date if sql_type == "DATE" else datetime
        return calendar.min if text.startswith("-") else calendar.max
    if sql_type == "DATE":
        return date.fromisoformat(text)
    if sql_type == "TIME":
        return time.fromisoformat(text)
    if sql_type.startswith("TIMESTAMP"):
        return pd.Timestamp(text) if sql_type == "TIMESTAMP_NS" else datetime.fromisoformat(text)
    return text
