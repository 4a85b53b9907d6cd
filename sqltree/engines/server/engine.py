"""DuckDB, with a server's tables as its sources and destinations."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import duckdb
import pyarrow as pa

from sqltree.data import Data, Output, Query, Table
from sqltree.data.sources.source import Request, Source, refuse_repeated
from sqltree.data.specs import label_of, select_of
from sqltree.engines.base import Trace
from sqltree.engines.duckdb.engine import DuckDBEngine
from sqltree.engines.duckdb.failures import translated
from sqltree.engines.duckdb.read.frames import arrow_table
from sqltree.engines.remote import Remote
from sqltree.engines.server.session import Field, Session
from sqltree.errors import SqlTreeError, StatementError

_BATCH_BYTES = 2**24
"""Smaller batches are gathered, as each INSERT costs a statement."""


class ServerEngine(DuckDBEngine):
    """A `Table` or `Query` is the server's. Files and DataFrames are read and written as ever."""

    def __init__(self, session: Session, connection: duckdb.DuckDBPyConnection, trace: Trace | None) -> None:
        super().__init__(connection, trace)
        self._session = session
        session.trace = self.announce
        self._copies: dict[Table | Query, tuple[set[str], Source]] = {}
        """So that the parts of a report are about the same rows."""

    def open(self, data: Data, request: Request) -> Source:
        if not isinstance(data, Table | Query):
            return super().open(data, request)
        with self._reading(data), self._session.reading():
            padded = sorted(label for label in request.labels if label.endswith(" "))
            header, fields = self._header(data, padded)
            needed = set(request.columns(header)) if request.columns else set(fields)
            copied, source = self._copies.get(data, (set(), None))
            if source is None or not needed <= copied:
                # With no column at all, there would be no rows.
                names = [name for name in fields if name in needed] or list(fields)[:1]
                table = self._copy(header.relation, {name: fields[name] for name in names})
                types = {**header.types, **self.describe(f"SELECT * FROM {table}")}
                source = replace(header, relation=table, types=types)
                self._copies[data] = needed, source
        return source

    @contextmanager
    def _reading(self, data: Table | Query) -> Iterator[None]:
        if isinstance(data, Query):
            self.hide_literals(select_of(data))
        try:
            yield
        except StatementError as error:
            raise SqlTreeError(
                f"Cannot read {label_of(data)} from {self._session.vendor}. {error}"
            ) from error

    def _header(self, data: Table | Query, padded: list[str]) -> tuple[Source, dict[str, Field]]:
        """The data as it stands in the server, with the types that DuckDB would give its columns."""
        relation = self._session.relation(data)
        refuse_repeated(self._session.schema(relation).names, label_of(data))
        fields = self._session.fields(relation, padded)
        with self._received(fields, []) as select:
            types = self.describe(select)
        types |= {name: "DOUBLE" for name, field in fields.items() if field.is_decimal_text}
        stored_name = self._session.dialect.stored_name if self._session.dialect else str
        return Source(relation, types, label_of(data), stored_name=stored_name), fields

    @contextmanager
    def _received(self, fields: Mapping[str, Field], batches: list[Any]) -> Iterator[str]:
        """A query of the batches' rows, in DuckDB's types."""
        empty = pa.schema([(name, field.arrow_type) for name, field in fields.items()]).empty_table()
        rows = pa.Table.from_batches(batches) if batches else empty
        name = self.register(
            "batch", arrow_table(rows.rename_columns([f"c{at}" for at in range(len(fields))]))
        )
        try:
            yield self.render("server/received.sql", fields=fields, batch=name)
        finally:
            self.drop(name)

    def _copy(self, relation: str, fields: Mapping[str, Field]) -> str:
        """One statement in the server, and so one snapshot. Python holds a batch at a time."""
        # So many INSERTs would set off a checkpoint, which compresses a table that is about to be dropped.
        self.run("duckdb/settings.sql", settings={"checkpoint_threshold": "1000TB"})
        with self._session.copy(relation, fields) as batches:
            stream = _gathered(batches)
            # Some drivers know a column's type only from its rows.
            with self._received(fields, next(stream, [])) as select:
                table = self.create("copy", select)
            for gathered in stream:
                with self._received(fields, gathered) as select:
                    self.rows(f"INSERT INTO {table}\n{select}")
        for name, field in fields.items():
            if field.is_decimal_text:
                [(before, after)] = self.run("server/decimal_size.sql", table=table, name=name)
                sql_type = f"DECIMAL({before + after},{after})" if before + after <= 38 else "DOUBLE"
                self.run("server/retype.sql", table=table, name=name, sql_type=sql_type)
        return table

    def check_output(self, output: Output, replace: bool, source: Source | None = None) -> None:
        if not isinstance(output, Table):
            return super().check_output(output, replace, source)
        with _writing(output):
            self._checked_output(output, replace, *self._copies)
        return None

    def _checked_output(self, table: Table, replace: bool, *inputs: Table | Query) -> list[str]:
        session = self._session
        parts = session.output_parts(table)
        if not session.exists(parts):
            return parts
        with session.reading():
            is_input = any(session.reads(data, parts) for data in inputs)
        if is_input:
            raise SqlTreeError(
                f"The table {table.name} is also an input, and inputs are never changed. Use another."
            )
        if not replace:
            raise SqlTreeError(
                f"The table {table.name} already exists. Use replace=True to overwrite it, or use another."
            )
        return parts

    def write(self, select: str, output: Output, *, replace: bool, spreadsheet_safe: bool) -> int:
        if not isinstance(output, Table):
            return super().write(select, output, replace=replace, spreadsheet_safe=spreadsheet_safe)
        session = self._session
        scored = self.create("scored", select)  # So that nothing but the sending can fail on the way.
        [(n_rows,)] = self.run("data/count.sql", relation=scored)
        with _writing(output), session.writing():
            parts = session.output_parts(output)
            if replace:
                session.execute(f"DROP TABLE IF EXISTS {session.name_of(parts)}")
            with translated():
                session.ingest(parts, self.connection.table(scored).to_arrow_reader())
        return int(n_rows)

    @contextmanager
    def in_server(self, data: object, output: Output, replace: bool) -> Iterator[Remote | None]:
        session = self._session
        if not (isinstance(data, Table | Query) and isinstance(output, Table) and session.dialect):
            yield None
            return
        with self._reading(data), session.reading():
            header, _ = self._header(data, [])
        with _writing(output):
            parts = self._checked_output(output, replace, data)
            with session.writing():
                yield Remote(
                    session.dialect,
                    header,
                    session.run,
                    session.typed,
                    lambda select: session.create_table(parts, select, replace),
                )


@contextmanager
def _writing(table: Table) -> Iterator[None]:
    try:
        yield
    except StatementError as error:
        raise SqlTreeError(f"Cannot write the table {table.name}. {error}") from error


def _gathered(batches: Iterator[Any]) -> Iterator[list[Any]]:
    gathered, n_bytes = [], 0
    for batch in batches:
        gathered.append(batch)
        n_bytes += batch.nbytes
        if n_bytes >= _BATCH_BYTES:
            yield gathered
            gathered, n_bytes = [], 0
    if gathered:
        yield gathered
