"""A threshold as the two columns that store it."""

from decimal import Decimal

import numpy as np

from sqltree.model import Column, Threshold
from sqltree.model.values import threshold_text

_SECONDS = {"D": Decimal(86400), "us": Decimal("1e-6"), "ns": Decimal("1e-9")}


def as_double(column: Column, threshold: Threshold) -> float:
    return float(threshold if column.kind == "numeric" else int(threshold) * _SECONDS[column.unit])


def stored(column: Column, threshold: Threshold | None) -> tuple[float | None, str | None]:
    if threshold is None:
        return None, None
    text = repr(threshold) if isinstance(threshold, float) else threshold_text(column, threshold)
    return as_double(column, threshold), text


def parsed(column: Column, text: str) -> Threshold:
    """The inverse of the text in `stored`."""
    if column.kind == "numeric":
        return float(text) if column.is_float else Decimal(text)
    moment = f"1970-01-01 {text}" if column.kind == "time" else text.removesuffix("+00:00")
    return int(np.datetime64(moment, column.unit).astype(np.int64))
