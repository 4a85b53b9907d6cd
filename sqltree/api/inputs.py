"""The options that go with `data` wherever it is taken: `con`, `sheet` and `columns`."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from sqltree.data import Csv, Data, Excel, Renamed
from sqltree.data.specs import without_options
from sqltree.engines.base import Engine
from sqltree.engines.connect import connect
from sqltree.errors import SqlTreeError
from sqltree.model import Model
from sqltree.model.naming import checked_names

Columns = Mapping[str, str] | None
Sheet = str | int | None


@contextmanager
def opened(
    data: Data,
    con: object,
    sheet: Sheet = None,
    columns: Columns = None,
    model: Model | None = None,
    **running: Any,
) -> Iterator[tuple[Engine, Data]]:
    """The engine, and the data to hand to it. `columns` gives the data's names for those of `model`."""
    rows = data if sheet is None else _on_sheet(data, sheet)
    if model is not None and columns is not None:
        rows = Renamed(rows, checked_names(model, columns))
    with connect(con, data=without_options(data), **running) as engine:
        yield engine, rows


def _on_sheet(data: Data, sheet: Sheet) -> Excel:
    if isinstance(data, Csv):
        return data.on_sheet(sheet)
    if not isinstance(data, str | os.PathLike | list | tuple):
        raise SqlTreeError(f"`sheet` is for the path of an Excel workbook, not for a {type(data).__name__}.")
    return Excel(data, sheet=sheet)
