"""Runs statements in Spark."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
import pyarrow as pa

from sqltree.errors import SqlTreeError
from sqltree.sql.engine import Engine, Row, Trace
from sqltree.sql.spark import sessions, settings
from sqltree.sql.spark.failures import translated
from sqltree.sql.spark.steps import share_steps
from sqltree.sql.spark.types import duckdb_type

MAX_DEFERRED = 4
"""Levels in a row whose routing is redone at each scan, which costs less than a copy of all the columns."""

_ALL_PARTITIONS = 2**31 - 1
_ARROW_TYPES = {
    "BOOLEAN": pa.bool_(),
    "INTEGER": pa.int32(),
    "BIGINT": pa.int64(),
    "DOUBLE": pa.float64(),
    "VARCHAR": pa.string(),
    "TIMESTAMP": pa.timestamp("us"),
}


@dataclass(frozen=True, eq=False, slots=True)
class _Table:
    checkpoint: Any
    n_rows: int
    n_deferred: int = 0
    """The queries that lie between the checkpoint and this table."""


class SparkEngine(Engine):
    """Works in a copy of the caller's session. Work tables are local checkpoints, which have no lineage.

    What the user wrote is resolved in the `caller`'s own session, under its settings, and then registered.
    """

    dialect = "spark"

    def __init__(self, caller: Any, trace: Trace | None = None) -> None:
        super().__init__(trace)
        self.caller = caller
        self._tables: dict[str, _Table] = {}
        self._registered: dict[str, bool] = {}
        """Whether each global view holds the user's data, and not the driver's."""
        self._in_order: dict[str, Any] = {}
        with translated(), sessions.quietly():
            sessions.check_versions(caller)
            self._shared = caller.conf.get("spark.sql.globalTempDatabase", "global_temp")
            self.session = sessions.copy_of(caller)
            self._settings = settings.Settings(self.session)

    def rows(self, sql: str) -> list[Row]:
        with self.query(sql) as result:
            return [tuple(row) for row in result.collect()]

    def frame(self, sql: str) -> pd.DataFrame:
        with translated():
            for name, ordered in self._in_order.items():
                ordered.createOrReplaceGlobalTempView(name)
        with self.query(sql) as result:
            frame: pd.DataFrame = result.toArrow().to_pandas()
        return frame

    def describe(self, select: str) -> dict[str, str]:
        with translated():
            return {name: duckdb_type(sql_type) for name, sql_type in self.session.sql(select).dtypes}

    def create(self, purpose: str, select: str) -> str:
        name = self.new_name(purpose)
        with self.query(select) as result:
            checkpoint = sessions.checkpoint(result)
            self._tables[name] = _Table(checkpoint, 0)
            self._publish(name, checkpoint, _Table(checkpoint, sessions.compute(checkpoint)))
        return name

    def derive(self, purpose: str, select: str, source: str) -> str:
        table = self._tables[source]
        if table.n_rows <= settings.SMALL_ROWS or table.n_deferred == MAX_DEFERRED:
            return self.create(purpose, select)
        name = self.new_name(purpose)
        with self.query(select) as result:
            self._publish(name, result, replace(table, n_deferred=table.n_deferred + 1))
        return name

    def _publish(self, name: str, rows: Any, table: _Table) -> None:
        """A large table keeps its partitions. There `coalesce` only divides the code that finds a level's
        rows from the code that counts them, which is the same at every level and so is optimised once.
        """
        self._tables[name] = table
        rows.coalesce(1 if table.n_rows <= settings.SMALL_ROWS else _ALL_PARTITIONS).createTempView(name)

    def register(self, purpose: str, frame: Any, in_order: Any = None) -> str:
        """Gives the user's DataFrame a name that queries can read. `frame` reads `in_order` in its place."""
        name = self.new_name(purpose)
        if in_order is not None:
            self._in_order[name] = in_order
        # Dropping a view of the very same plan would also drop the caller's cache of it.
        return self._share(name, frame.where("true"), is_users=True)

    def _share(self, name: str, frame: Any, is_users: bool) -> str:
        self._registered[name] = is_users
        with translated():
            frame.createGlobalTempView(name)
        return f"{self._shared}.{name}"

    def values(self, purpose: str, types: Mapping[str, str], rows: Sequence[Row]) -> str:
        cells = zip(*rows, strict=True) if rows else [()] * len(types)
        columns = {
            name: pa.array(each, _ARROW_TYPES[types[name]]) for name, each in zip(types, cells, strict=True)
        }
        with translated(), sessions.quietly():
            frame = self.caller.createDataFrame(pa.table(columns)).hint("broadcast")
        return self._share(self.new_name(purpose), frame, is_users=False)

    @contextmanager
    def query(self, sql: str) -> Iterator[Any]:
        """A statement as a DataFrame, which must be used up within the block."""
        steps: list[str] = []

        def store(name: str, select: str) -> str:
            steps.append(self.create(name, select))
            return steps[-1]

        sql = share_steps(sql, store)
        self.announce(sql)
        with translated():
            self._settings.suit(sql, self._size(sql))
            yield self.session.sql(sql)
        self.drop(*steps)

    def _size(self, sql: str) -> int | None:
        names = re.findall(rf"{self._prefix}\w+", sql)
        if any(self._registered.get(name) for name in names):
            return None
        return max((self._tables[name].n_rows for name in names if name in self._tables), default=0)

    def drop(self, *names: str) -> None:
        with translated():
            for name in (name.rpartition(".")[2] for name in names):
                if name in self._registered:
                    self.session.catalog.dropGlobalTempView(name)
                    del self._registered[name]
                    self._in_order.pop(name, None)
                elif name in self._tables:
                    self.session.catalog.dropTempView(name)
                    checkpoint = self._tables[name].checkpoint
                    if sum(table.checkpoint is checkpoint for table in self._tables.values()) == 1:
                        sessions.release(checkpoint)
                    del self._tables[name]

    def close(self) -> None:
        with suppress(SqlTreeError), translated():  # A session that has stopped holds nothing.
            self.session.interruptAll()
            self.drop(*self._tables, *self._registered)
            sessions.discard(self.session)
