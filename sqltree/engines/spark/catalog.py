"""The stored tables in Spark's catalog, which has no transactions and cannot delete rows.

A model is one partition of each table. It is written as a draft, its row in `sqltree_models` last, and then
each draft is renamed into place. From that row on the model counts as saved: readers take the drafts that are
left, and the next writer finishes renaming them.
"""

from typing import Any

from sqltree.engines.base import Row
from sqltree.engines.spark.engine import SparkEngine
from sqltree.engines.spark.failures import translated
from sqltree.model import Model
from sqltree.store import schema
from sqltree.store.catalog import Catalog, Staged
from sqltree.store.schema import StoredTable

DRAFT = "~"
"""Ends the name of a draft, as it cannot end a model's."""

_MODELS_LAST = (*(table for table in schema.TABLES if table is not schema.MODELS), schema.MODELS)


class SparkCatalog(Catalog):
    dialect = "spark"
    _engine: SparkEngine

    def __init__(self, engine: SparkEngine) -> None:
        with translated():
            self._schema = engine.session.catalog.currentDatabase()
        super().__init__(engine)
        self._drafts = [name for name in self._versions if name.endswith(DRAFT)]
        if self._drafts:
            missing = self._missing_columns()
            for table in self._tables:
                drafts = [name for name in self._partitions(table) if name in self._drafts]
                present = tuple(column for column in table.columns if column not in missing[table])
                self._run("overlay", table._replace(columns=present), drafts=drafts, mark=DRAFT)
            self._versions = dict(engine.rows(engine.render("store/versions.sql")))

    def _existing_columns(self) -> set[Row]:
        found = {name for _, name, is_view in self._run("existing", schema.MODELS) if not is_view}
        return {
            (table.name, *column)
            for table in schema.TABLES
            if table.name in found
            for column in self._engine.describe(f"SELECT * FROM {table.name}").items()
        }

    def save(self, name: str, model: Model, replace: bool) -> None:
        self.check_free(name, replace)
        self.upgrade(self.stage_upgrade())
        self.add(name, self.stage(model))

    def upgrade(self, earlier: dict[str, Staged]) -> None:
        """Rows cannot be updated, so each earlier model is written again."""
        for table, columns in self._missing_columns().items():
            if columns:
                self._run("widen", table, added=columns)
                self._refresh(table)
        for name, staged in earlier.items():
            self.add(name, staged)

    def add(self, name: str, staged: Staged) -> None:
        """Replaces any model of that name."""
        self._finish_drafts()
        for table in _MODELS_LAST:
            if table not in self._tables:
                self._run("create", table)
                self._tables.append(table)
            self._remove(table, self._partitions(table), name + DRAFT)
            self._run("write", table, model=name + DRAFT, source=staged.get(table))
        self._drafts.append(name + DRAFT)
        self._finish_drafts()

    def drop(self, name: str) -> None:
        self._finish_drafts()
        for table in sorted(self._tables, key=_MODELS_LAST.index, reverse=True):
            self._remove(table, self._partitions(table), name, name + DRAFT)
            self._refresh(table)

    def _finish_drafts(self) -> None:
        while self._drafts:
            draft = self._drafts.pop()
            for table in sorted(self._tables, key=_MODELS_LAST.index):
                if draft in (partitions := self._partitions(table)):
                    self._remove(table, partitions, draft.removesuffix(DRAFT))
                    self._run("rename", table, model=draft, to=draft.removesuffix(DRAFT))
                    self._refresh(table)

    def _remove(self, table: StoredTable, partitions: list[str], *names: str) -> None:
        for partition in partitions:
            if partition.casefold() in map(str.casefold, names):
                self._run("remove", table, model=partition)

    def _partitions(self, table: StoredTable) -> list[str]:
        return [text.removeprefix("model=") for (text,) in self._run("partitions", table)]

    def _refresh(self, table: StoredTable) -> None:
        """The caller's session remembers a table's files."""
        with translated():
            self._engine.caller.catalog.refreshTable(table.name)

    def _run(self, action: str, table: StoredTable, **values: Any) -> list[Row]:
        name = self._engine.render("data/table_name.sql", parts=[self._schema, table.name])
        return self._engine.run("spark/catalog.sql", action=action, table=table, name=name, **values)
