"""A model's pickle: the rows of its stored tables, so that it names no class and opens as a file does."""

from collections.abc import Mapping
from typing import Any

from sqltree.engines.base import Row
from sqltree.errors import SqlTreeError
from sqltree.model import Model
from sqltree.store import schema
from sqltree.store.rebuild import rebuild
from sqltree.store.rows import table_rows

Tables = Mapping[str, Mapping[str, list[Any]]]
"""By table and column."""


def as_tables(model: Model) -> Tables:
    tables = {}
    for table in schema.TABLES:
        if table is not schema.RULES and (rows := table_rows(model, table)):
            tables[table.name] = dict(zip(table.types, map(list, zip(*rows, strict=True)), strict=True))
    return tables


def from_tables(tables: Tables) -> Model:
    (version,) = tables[schema.MODELS.name]["format_version"]
    if version > schema.FORMAT_VERSION:
        raise SqlTreeError(
            f"This pickle has format_version {version}, and this sqltree knows only up to "
            f"{schema.FORMAT_VERSION}. Upgrade sqltree."
        )

    def rows(table: schema.StoredTable) -> list[Row]:
        columns = tables.get(table.name, {})
        absent = [None] * max(map(len, columns.values()), default=0)
        return list(zip(*(columns.get(name, absent) for name in table.types), strict=True))

    return rebuild(rows)
