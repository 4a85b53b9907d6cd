"""Runs statements in Spark."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from sqltree.data import Data, Output
from sqltree.data.sources.source import Request, Source
from sqltree.data.specs import without_options
from sqltree.engines.base import Columns, Engine, Row, Statement, Trace, Tuning, by_column
from sqltree.engines.spark import reading, sessions, settings, writing
from sqltree.engines.spark.failures import translated
from sqltree.engines.spark.types import duckdb_type
from sqltree.errors import SqlTreeError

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


@dataclass(frozen=True, slots=True)
class SparkTuning(Tuning):
    small_rows: int = 100_000
    """A work table of no more rows is kept in one partition, where joins and windows need no shuffle."""
    max_deferred: int = 4
    """Levels in a row whose routing is redone at each scan, which costs less than a copy of all columns."""


class SparkEngine(Engine):
    """Works in a copy of the caller's session. Work tables are local checkpoints, which have no lineage.

    What the user wrote is resolved in the `caller`'s own session, under its settings, and then registered.
    """

    dialect, title = "spark", "Spark"
    tuning: SparkTuning = SparkTuning(
        block=32,
        bins=254,
        histogram_rows=20_000,
        rows_per_bin=0,  # To sort the small nodes would take a scan of its own.
        subtract_rows_per_bin=16,
        cells=2**62,  # A cluster has the memory, and each further statement is another scan.
        values=2**62,
        recount_rows=2**62,
        scans_by_column=False,
    )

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
            self._settings = settings.Settings(self.session, self.tuning.small_rows)

    def open(self, data: Data, request: Request) -> Source:
        return reading.open_source(self, without_options(data))

    def check_output(self, output: Output, replace: bool, source: Source | None = None) -> None:
        writing.check_output(self, output, replace, source)

    def write(self, select: str, output: Output, *, replace: bool, spreadsheet_safe: bool) -> int:
        return writing.write_output(self, select, output, replace)

    def rows(self, sql: Statement) -> list[Row]:
        with self.query(sql) as result:
            return [tuple(row) for row in result.collect()]

    def columns(self, select: Statement) -> Columns:
        with self.query(select) as result:
            table = result.toArrow()
        return {name: _array(table[name]) for name in table.column_names}

    def _read_in_order(self) -> None:
        with translated():
            for name, ordered in self._in_order.items():
                ordered.createOrReplaceGlobalTempView(name)

    def create_in_order(self, purpose: str, select: str) -> str:
        self._read_in_order()
        return self.create(purpose, select)

    def frame(self, sql: str) -> pd.DataFrame:
        self._read_in_order()
        with self.query(sql) as result:
            frame: pd.DataFrame = result.toArrow().to_pandas()
        return frame

    def describe(self, select: str) -> dict[str, str]:
        with translated():
            return {name: duckdb_type(sql_type) for name, sql_type in self.session.sql(select).dtypes}

    def create(self, purpose: str, select: Statement) -> str:
        name = self.new_name(purpose)
        with self.query(select) as result:
            checkpoint = sessions.checkpoint(result)
            self._tables[name] = _Table(checkpoint, 0)
            self._publish(name, checkpoint, _Table(checkpoint, sessions.compute(checkpoint)))
        return name

    def derive(self, purpose: str, select: Statement, source: str) -> str:
        table = self._tables[source]
        if table.n_rows <= self.tuning.small_rows or table.n_deferred == self.tuning.max_deferred:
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
        rows.coalesce(1 if table.n_rows <= self.tuning.small_rows else _ALL_PARTITIONS).createTempView(name)

    def register(self, purpose: str, table: Any, in_order: Any = None) -> str:
        """The method `frame` reads `in_order` in the table's place."""
        name = self.new_name(purpose)
        if in_order is not None:
            self._in_order[name] = in_order
        # Dropping a view of the very same plan would also drop the caller's cache of it.
        return self._share(name, table.where("true"), is_users=True)

    def _share(self, name: str, frame: Any, is_users: bool) -> str:
        self._registered[name] = is_users
        with translated():
            frame.createGlobalTempView(name)
        return f"{self._shared}.{name}"

    def values(self, purpose: str, types: Mapping[str, str], rows: Sequence[Row] | Columns) -> str:
        cells = by_column(types, rows)
        columns = {
            name: pa.array(cells[name], _ARROW_TYPES[sql_type], from_pandas=True)
            for name, sql_type in types.items()
        }
        with translated(), sessions.quietly():
            frame = self.caller.createDataFrame(pa.table(columns)).hint("broadcast")
        return self._share(self.new_name(purpose), frame, is_users=False)

    @contextmanager
    def query(self, sql: Statement) -> Iterator[Any]:
        """A statement as a DataFrame, which must be used up within the block."""
        # Spark would copy a shared step to each place that reads it, and plan every copy.
        with self.rendered(sql) as text:
            self.announce(text)
            with translated():
                self._settings.adapt_to(text, self._size(text))
                yield self.session.sql(text)

    def _size(self, sql: str) -> int | None:
        """The rows of the largest work table that a statement names; None if it names the user's data."""
        if any(is_users and name in sql for name, is_users in self._registered.items()):
            return None
        return max((table.n_rows for name, table in self._tables.items() if name in sql), default=0)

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


def _array(column: Any) -> Any:
    if not column.null_count:
        return column.to_numpy()
    return np.ma.masked_array(column.to_numpy(), column.is_null().to_numpy())
