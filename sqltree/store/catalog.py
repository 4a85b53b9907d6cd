"""Reads and writes the stored tables. Each engine adds its own transactions and scoring functions."""

import re
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal, Protocol

import pandas as pd

from sqltree.engines.base import Row
from sqltree.errors import SqlTreeError, unknown, warn
from sqltree.model import Model
from sqltree.model.rules import rules
from sqltree.score.compile.conditions import Conditions
from sqltree.sql.dialects import dialect_named
from sqltree.store import schema
from sqltree.store.rebuild import rebuild
from sqltree.store.rows import table_rows, typed_frame
from sqltree.store.schema import FORMAT_VERSION, StoredColumn, StoredTable
from sqltree.store.soundness import DamageError, require

Staged = dict[StoredTable, str]
"""The work table that holds a model's rows of each table, where it has any."""

Access = Literal["read", "check", "drop", "save"]
"""What a catalog is opened for. "check" makes the checks of "save", and creates nothing."""

WRITE_LOCK = threading.Lock()
"""Keeps this program's threads from writing at once, where the database would abort one of them."""

FUNCTIONS = ("predict", "probability")
"""A saved model has a scoring function sqltree_<kind>_<name> of each kind, where the engine has such."""

_LISTED = "model target task algorithm n_leaves depth n_rows trained_at source n_trees"


class Connection(Protocol):
    """What a catalog needs of an `Engine`."""

    def run(self, template: str, /, **values: Any) -> list[Row]: ...

    def values(self, purpose: str, types: Mapping[str, str], rows: Sequence[Row]) -> str: ...


class DamagedModelError(SqlTreeError):
    """A model's stored rows make no model."""


class Catalog(ABC):
    """The models in an engine's current schema."""

    dialect = "duckdb"
    """That of each rule's `where_sql`."""

    def __init__(self, engine: Connection) -> None:
        self._engine = engine
        self._columns = self._existing_columns()
        existing = {table for table, *_ in self._columns}
        self._tables = [table for table in schema.TABLES if table.name in existing]
        self._versions: dict[str, int] = {}
        if schema.MODELS in self._tables:
            self._refuse_foreign([schema.MODELS._replace(columns=schema.MODELS.columns[:2])])
            self._versions.update(engine.run("store/versions.sql"))

    @abstractmethod
    def _existing_columns(self) -> set[Row]:
        """The table, name and type of each column of the stored tables that exist."""

    @abstractmethod
    def save(self, name: str, model: Model, replace: bool) -> None: ...

    @abstractmethod
    def drop(self, name: str) -> None: ...

    def _mismatch(self, tables: Sequence[StoredTable]) -> str | None:
        for table in tables:
            for column in table.columns:
                if (table.name, column.name, column.sql_type) not in self._columns:
                    return f"the table {table.name} lacks the column {column.name} of type {column.sql_type}"
        return None

    def _refuse_foreign(self, tables: Sequence[StoredTable]) -> None:
        if mismatch := self._mismatch(tables):
            raise SqlTreeError(
                f"This database cannot hold models as it is: {mismatch}. Rename or mend that table, "
                "or use another database."
            )

    def find(self, name: str) -> str | None:
        """The name as it was saved, in whatever case."""
        return next((saved for saved in self._versions if saved.casefold() == str(name).casefold()), None)

    def resolve(self, name: str) -> str:
        if saved := self.find(name):
            return saved
        if not self._versions:
            raise SqlTreeError(f"There is no model {name!r}: the database holds no models.")
        raise unknown("model", name, self._versions)

    def check_versions(self, *names: str) -> None:
        """Of the models named, or else of all: a newer one may have changed the tables that they share."""
        for name in names or self._versions:
            if self._versions[name] > FORMAT_VERSION:
                raise SqlTreeError(
                    f"The model {name!r} has format_version {self._versions[name]}, and this sqltree knows "
                    f"only up to {FORMAT_VERSION}. Upgrade sqltree."
                )

    def check_writable(self) -> None:
        self.check_versions()
        missing = self._missing_columns()
        self._refuse_foreign(
            [
                table._replace(columns=tuple(each for each in table.columns if each not in missing[table]))
                for table in self._tables
            ]
        )

    def _missing_columns(self) -> dict[StoredTable, list[StoredColumn]]:
        """The columns that each existing table lacks for having been made by an earlier release."""
        present = {(table, column) for table, column, _ in self._columns}
        return {
            table: [c for c in table.columns if c.since > table.since and (table.name, c.name) not in present]
            for table in self._tables
        }

    def stage(self, model: Model, version: int = FORMAT_VERSION) -> Staged:
        """Puts the model's rows in work tables, for `add`."""
        tables = {table: table_rows(model, table) for table in schema.TABLES}
        tables[schema.MODELS] = [(version, *row[1:]) for row in tables[schema.MODELS]]
        if self.dialect != "duckdb":
            tables[schema.RULES] = _in_dialect(model, tables[schema.RULES], self.dialect)
        return {
            table: self._engine.values("stored", table.types, rows) for table, rows in tables.items() if rows
        }

    def stage_upgrade(self) -> dict[str, Staged]:
        """The rows of the earlier formats' models, if the tables are of such a format, for `upgrade`."""
        staged: dict[str, Staged] = {}
        if not any(self._missing_columns().values()):
            return staged
        for name, version in self._versions.items():
            if version < FORMAT_VERSION:
                with suppress(DamagedModelError):  # It must not keep a sound model from being saved.
                    staged[name] = self.stage(self.read(name), version)
        return staged

    def upgrade(self, earlier: dict[str, Staged]) -> None:
        """Adds the columns that the tables lack, and fills them for the `earlier` models."""
        engine = self._engine
        missing = self._missing_columns()
        if not any(missing.values()):
            return
        for table, columns in missing.items():
            for column in columns:
                engine.run("store/add_column.sql", table=table, column=column)
            engine.run("store/comments.sql", table=table)
            names = [column.name for column in columns]
            for name, staged in earlier.items():
                if names and table in staged:
                    values = {"table": table, "columns": names, "model": name, "source": staged[table]}
                    engine.run("store/fill.sql", **values)

    def check_free(self, name: str, replace: bool) -> None:
        self.check_writable()
        if (saved := self.find(name)) and not replace:
            raise SqlTreeError(
                f"There is already a model named {saved!r}. Choose another name, "
                "or pass replace=True to overwrite it."
            )

    def listing(self) -> pd.DataFrame:
        self.check_versions()
        types = {"model": "VARCHAR", "n_trees": "BIGINT"} | schema.MODELS.types | schema.TREES.types
        rows = self._engine.run("store/listing.sql", columns=_LISTED.split()) if self._versions else []
        return typed_frame({name: types[name] for name in _LISTED.split()}, rows)

    def read(self, name: str) -> Model:
        saved = self.resolve(name)
        self.check_versions(saved)
        engine, version = self._engine, max(self._versions[saved], 1)

        def rows(table: StoredTable) -> list[Row]:
            if table.since > version:
                return []
            require(table in self._tables, f"the table {table.name} is missing")
            if mismatch := self._mismatch([table.as_of(version)]):
                raise DamageError(mismatch)
            return engine.run("store/select.sql", table=table, model=saved, version=version)

        try:
            return rebuild(rows)
        except DamageError as error:
            raise DamagedModelError(
                f"The stored model {saved!r} is damaged: {error}. Undo the edit, or train and save it again."
            ) from None

    def remove(self, saved: str) -> None:
        for table in self._tables:
            self._engine.run("store/delete.sql", table=table, model=saved)

    def add(self, name: str, staged: Staged) -> None:
        for table in schema.TABLES:
            if table not in self._tables:
                self._engine.run("store/create_table.sql", table=table)
            if table in staged:
                self._engine.run("store/insert.sql", table=table, model=name, source=staged[table])


def _in_dialect(model: Model, rows: list[Row], dialect: str) -> list[Row]:
    """The rows of the rules. A condition that the dialect cannot express is a comment that says why."""
    conditions, at = Conditions(model, dialect_named(dialect)), list(schema.RULES.types).index("where_sql")
    paths = [rules(model, tree) for tree in model.trees] if rows else []

    def where_sql(tree_id: int, node_id: int) -> str:
        try:
            return " AND ".join(map(conditions.passes, paths[tree_id][node_id].constraints)) or "TRUE"
        except SqlTreeError as error:
            return f"/* {str(error).replace('*', '')} */"

    return [(*row[:at], where_sql(*row[:2]), *row[at + 1 :]) for row in rows]


def check_name(name: object) -> None:
    if not (isinstance(name, str) and re.fullmatch(r"\w+", name)):
        raise SqlTreeError(
            f"A model's name is made of letters, digits and underscores, so {name!r} will not do. "
            f"Try {default_name(str(name))!r}."
        )


def default_name(text: str) -> str:
    return re.sub(r"\W", "_", text) or "model"


def function_bodies(model: Model, name: str, body: Callable[[Model, int | None], str]) -> dict[str, str]:
    """For each of the `FUNCTIONS` that the model can have, the `body` of its prediction or probability."""
    positions: dict[str, int | None] = {"predict": None}
    if model.positive is not None:
        positions["probability"] = model.positive
    bodies, failures = {}, {}
    for kind, position in positions.items():
        try:
            bodies[kind] = body(model, position)
        except SqlTreeError as error:
            failures[f"sqltree_{kind}_{name}"] = error
    if failures:
        warn(f"The model is saved without {' or '.join(failures)}. {next(iter(failures.values()))}")
    return bodies
