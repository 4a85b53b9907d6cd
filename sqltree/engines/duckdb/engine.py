"""Runs statements in DuckDB."""

import json
import math
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, cast

import duckdb
import numpy as np
import pandas as pd

from sqltree.data import Data, Output
from sqltree.data.sources.source import Request, Source
from sqltree.data.specs import without_options
from sqltree.engines.base import Columns, Engine, Row, Statement, Trace, Tuning, by_column
from sqltree.engines.duckdb import writing
from sqltree.engines.duckdb.failures import translated
from sqltree.engines.duckdb.read.opening import open_source
from sqltree.errors import SqlTreeError, StatementError

_ARRAY_TYPES: dict[str, Any] = {
    "BOOLEAN": np.bool_,
    "INTEGER": np.int32,
    "BIGINT": np.int64,
    "DOUBLE": np.float64,
}


@dataclass(frozen=True, slots=True)
class DuckDBTuning(Tuning):
    lane_cells: float = 15_000
    """As many cells as can be summed in the time that one more stream takes to plan."""
    negligible_bytes: int = 2**23
    """A table of this size fits under any memory limit."""
    write_megabytes: int = 250
    """The memory limit, for each thread, under which an output is first written."""


class DuckDBEngine(Engine):
    """Works through one connection, in temporary tables only, so that a read-only connection will do."""

    dialect, title = "duckdb", "DuckDB"
    can_update = has_cheap_joins = can_parse_times = True
    inline_hint = "NOT MATERIALIZED "
    tuning: DuckDBTuning = DuckDBTuning(
        block=32,
        bins=254,  # With one more, the arrays in which DuckDB counts would be twice the size.
        histogram_rows=20_000,
        rows_per_bin=2,
        subtract_rows_per_bin=16,
        cells=1_000_000,  # Those arrays last until the statement ends, and lie outside the memory limit.
        values=4_000_000,
        recount_rows=300_000,
        scans_by_column=True,
        rows_per_leaf=300,
        rows_per_inlined_split=400,
        inlined_splits=50_000,
        inlined_splits_per_tree=300,
        unrolled_levels=5_000,  # Each holds buffers that lie outside the memory limit.
    )

    def __init__(self, connection: duckdb.DuckDBPyConnection, trace: Trace | None = None) -> None:
        super().__init__(trace)
        self.connection = connection
        self._tables: set[str] = set()
        self._registered: set[str] = set()
        self._statement: object = None
        self.spill_folder: Path | None = None
        """Where the database is sqltree's own, the folder that it spills to."""
        self.may_limit_memory = False
        """Whether the database is sqltree's own, with a memory limit that the user did not choose."""
        self.inputs: list[object] = []
        self._files: dict[str, Path] = {}

    def open(self, data: Data, request: Request) -> Source:
        self.inputs.append(without_options(data))
        return open_source(self, data, request)

    def check_output(self, output: Output, replace: bool, source: Source | None = None) -> None:
        writing.check_output(self, output, replace, source)

    def write(self, select: str, output: Output, *, replace: bool, spreadsheet_safe: bool) -> int:
        """Lowers the memory limit, as DuckDB keeps rows in order by a backlog that grows to a share of it.

        Rows too wide for that fail early and leave nothing, and are then written under the usual limit.
        """
        if self.may_limit_memory:
            limit = f"{self.tuning.write_megabytes * max(2, self._threads)}MB"
            try:
                self.run("duckdb/settings.sql", settings={"memory_limit": limit})
                return writing.write_output(self, select, output, replace, spreadsheet_safe)
            except SqlTreeError as error:
                if not isinstance(error.__cause__, duckdb.OutOfMemoryException):
                    raise
            finally:
                self.rows("RESET memory_limit")
        return writing.write_output(self, select, output, replace, spreadsheet_safe)

    @cached_property
    def _memory(self) -> int:
        return int(self.run("duckdb/memory_bytes.sql")[0][0])

    def can_hold(self, n_bytes: float) -> bool:
        """DuckDB holds a materialised step outside its memory limit."""
        return n_bytes < self.tuning.negligible_bytes or 20 * n_bytes < self._memory

    @cached_property
    def _threads(self) -> int:
        return int(self.rows("SELECT current_setting('threads')")[0][0])

    def n_lanes(self, n_cells: float) -> int:
        return max(1, min(self._threads, int(math.sqrt(n_cells / self.tuning.lane_cells))))

    def keeps_order(self) -> bool:
        return bool(self.rows("SELECT current_setting('preserve_insertion_order')")[0][0])

    def expect_sparse_groups(self) -> None:
        """An array with a place for every key is slow to clear, and lies outside the memory limit."""
        if self.spill_folder:
            self.rows("RESET perfect_ht_threshold")

    def rows(self, sql: Statement) -> list[Row]:
        with self.rendered(sql) as text, self._running(text):
            return self.connection.execute(text).fetchall()

    def columns(self, select: Statement) -> Columns:
        with self.rendered(select) as text, self._running(text):
            return cast(Columns, self.connection.execute(text).fetchnumpy())

    def frame(self, sql: str) -> pd.DataFrame:
        with self._running(sql):
            return self.connection.execute(sql).df()

    @cached_property
    def _calendar(self) -> str:
        return str(self.rows("SELECT current_setting('Calendar')")[0][0])

    @contextmanager
    def _running(self, sql: str) -> Iterator[None]:
        if "timezone('UTC'" in sql and self._calendar.lower() != "gregorian":
            raise SqlTreeError(
                f"The connection's Calendar is {self._calendar!r}, under which DuckDB shifts timestamps that "
                "have a time zone. Run SET Calendar = 'gregorian' on it."
            )
        self.announce(sql)
        self._statement = object()
        try:
            with translated():
                yield
        except KeyboardInterrupt:
            self.connection.interrupt()  # Else DuckDB's other threads would finish their tasks.
            with suppress(duckdb.Error):
                self.connection.abort()  # A result that was not fetched would block the tidying up.
            raise
        finally:
            self._statement = None

    def interrupt(self) -> None:
        """From another thread: stops the statement that is running, but none that tidies up after it."""
        statement = self._statement
        time.sleep(0.1)
        if statement is not None and statement is self._statement:
            self.connection.interrupt()

    def describe(self, select: str) -> dict[str, str]:
        # A user's query can close our brackets and go on, and DuckDB would run every statement that follows.
        with translated():
            if ";" in select and len(self.connection.extract_statements(f"DESCRIBE {select}")) > 1:
                raise StatementError("It holds several statements.")
        return {name: sql_type for name, sql_type, *_ in self.rows(f"DESCRIBE {select}")}

    def create(self, purpose: str, select: Statement) -> str:
        name = self.new_name(purpose)
        self._tables.add(name)
        with self.rendered(select) as text:
            self.rows(f"CREATE TEMP TABLE {name} AS\n{text}")
        return name

    def create_large(self, purpose: str, select: Statement, n_bytes: int) -> str:
        """A temporary table is written out again each time that it leaves memory, and a file is only read."""
        if not self.spill_folder or n_bytes < self.tuning.negligible_bytes or 2 * n_bytes < self._memory:
            return self.create(purpose, select)
        database = self.new_name("file")
        name = f"{database}.{self.new_name(purpose)}"
        self._files[name] = path = self.spill_folder / f"{database}.duckdb"
        self.run("duckdb/work_file.sql", path=str(path), name=database)
        with self.rendered(select) as text:
            self.rows(f"CREATE TABLE {name} AS\n{text}")
        return name

    def register(self, purpose: str, table: object) -> str:
        name = self.new_name(purpose)
        self._registered.add(name)
        with translated():
            self.connection.register(name, table)
        return name

    def values(self, purpose: str, types: Mapping[str, str], rows: Sequence[Row] | Columns) -> str:
        cells = by_column(types, rows)
        columns = {name: _typed(cells[name], sql_type) for name, sql_type in types.items()}
        if all(
            isinstance(each, np.ndarray) and types[name] in _ARRAY_TYPES for name, each in columns.items()
        ):
            return self.register(purpose, columns)
        source = self.register(purpose, pd.DataFrame(columns, copy=False))
        table = self.create(purpose, self.render("duckdb/values.sql", types=types, source=source))
        self.drop(source)
        return table

    def drop(self, *names: str) -> None:
        # A name is forgotten only once it is gone, so that `close` finishes what an interrupt cut short.
        with translated():
            for name in names:
                if name in self._registered:
                    self.connection.unregister(name)
                    self._registered.remove(name)
                elif name in self._tables:
                    self.connection.execute(f"DROP TABLE IF EXISTS temp.{name}").fetchall()
                    self._tables.remove(name)
                elif name in self._files:
                    self.connection.execute(f"DETACH DATABASE IF EXISTS {self._files[name].stem}").fetchall()
                    self._files.pop(name).unlink(missing_ok=True)

    def close(self) -> None:
        for name in [*self._tables, *self._registered]:
            # In an aborted transaction nothing can be dropped; the caller's rollback removes it.
            with suppress(SqlTreeError):
                self.drop(name)


def _typed(cells: Sequence[Any], sql_type: str) -> Any:
    """Given Python objects, DuckDB would guess their type from a sample, and round the others to it."""
    if sql_type in ("DOUBLE", "FLOAT"):
        return np.array(cells, dtype=np.float64)  # None becomes NaN, which DuckDB reads as NULL.
    if sql_type in ("BOOLEAN", "TINYINT", "SMALLINT", "INTEGER", "BIGINT"):
        if not isinstance(cells, np.ndarray) and None in cells:
            return pd.array(list(cells), dtype="Int64")
        return np.array(cells, dtype=_ARRAY_TYPES.get(sql_type, np.int64))
    text = json.dumps if sql_type.endswith("]") else str
    return pd.Series([None if cell is None else text(cell) for cell in cells], dtype=object)
