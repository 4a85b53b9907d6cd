"""A session in any database that has an ADBC driver. Subclasses add what is known of particular ones."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import Any, NamedTuple, TypeVar

import adbc_driver_manager as adbc
import pyarrow as pa

from sqltree.data.specs import Query, Table, select_of, tables_in
from sqltree.engines.base import Row, Trace
from sqltree.engines.server.waiting import awaited, cancel, in_thread
from sqltree.errors import SqlTreeError, StatementError
from sqltree.secrets import without_literals
from sqltree.sql.dialects import Dialect, dialect_named
from sqltree.sql.render import render

_Result = TypeVar("_Result")

_DIALECTS = {
    **{name: name for name in ("postgres", "sqlite", "duckdb", "snowflake", "bigquery", "clickhouse")},
    **{"mysql": "mysql", "mariadb": "mysql", "sql server": "tsql", "spark": "spark", "databricks": "spark"},
}
"""By a word in the name that a driver gives its database."""


class Field(NamedTuple):
    """How a column travels: as `sent` by the server, and `received` by DuckDB from the Arrow column `{}`."""

    sent: str
    arrow_type: Any
    received: str = "{}"
    is_decimal_text: bool = False
    """Whether it is a decimal of no declared size, which the values must show."""


class Session:
    begin: str | None = None
    """What starts a transaction, where one can hold the creation of a table."""

    def __init__(self, connection: Any, vendor: str) -> None:
        self.connection, self.vendor = connection, vendor
        self.trace: Trace = lambda sql: None
        name = next((name for word, name in _DIALECTS.items() if word in vendor.lower()), None)
        self.dialect: Dialect | None = dialect_named(name) if name else None
        """None for a database in whose SQL no model can be written."""
        self.quoted = (self.dialect or dialect_named("postgres")).quoted

    @staticmethod
    def vendor_of(connection: Any) -> str:
        with translated():
            return str(connection.adbc_get_info().get("vendor_name"))

    def close(self) -> None:
        with suppress(adbc.Error, RuntimeError):  # A call that would not be cancelled may still hold it.
            self.connection.close()

    # Statements

    def call(self, work: Callable[[], _Result], cursor: Any = None) -> _Result:
        """Runs a call to the driver so that Ctrl-C cancels its statement in the server."""
        with translated():
            return awaited(in_thread(work), (cursor or self.connection).adbc_cancel)

    @contextmanager
    def cursor(self, sql: str) -> Iterator[Any]:
        self.trace(sql)
        with translated(), self.connection.cursor() as cursor:
            yield cursor

    def execute(self, sql: str) -> int:
        """Returns the number of rows that were written, or -1."""
        with self.cursor(sql) as cursor:
            cursor.adbc_statement.set_sql_query(sql)
            return int(self.call(cursor.adbc_statement.execute_update, cursor))

    def rows(self, sql: str) -> list[Row]:
        with self.batches(sql) as batches:
            return [
                row for batch in batches for row in zip(*(each.to_pylist() for each in batch), strict=True)
            ]

    def run(self, template: str, /, **values: Any) -> list[Row]:
        sql = render(template, self.dialect.name if self.dialect else "postgres", **values)
        if sql.startswith(("SELECT", "WITH")):
            return self.rows(sql)
        self.execute(sql)
        return []

    @contextmanager
    def batches(self, sql: str) -> Iterator[Iterator[Any]]:
        """A query's rows as Arrow batches. The server stops sending them when the block is left."""
        with self.cursor(sql) as cursor:
            reader = self.call(lambda: cursor.execute(sql).fetch_record_batch(), cursor)
            pending = in_thread(lambda: next(reader, None))

            def prefetched() -> Iterator[Any]:
                nonlocal pending
                while (batch := awaited(pending, cursor.adbc_cancel)) is not None:
                    pending = in_thread(lambda: next(reader, None))
                    yield batch

            try:
                yield prefetched()
            except BaseException:
                cancel(pending, cursor.adbc_cancel)
                if pending.done():  # What is still on its way must be read before another statement.
                    cancel(in_thread(lambda: sum(1 for _ in reader)), cursor.adbc_cancel)
                raise

    def ingest(self, parts: Sequence[str], rows: Any, temporary: bool = False) -> int:
        """Makes a new table of Arrow rows."""
        place = dict(zip(("db_schema_name", "catalog_name"), reversed(parts[:-1]), strict=False))
        with self.cursor(f"-- Sending rows to {self.name_of(parts)}") as cursor:
            return int(
                self.call(lambda: cursor.adbc_ingest(parts[-1], rows, temporary=temporary, **place), cursor)
            )

    # Transactions

    @property
    def is_autocommit(self) -> bool:
        with suppress(adbc.Error):
            return bool(self.connection.adbc_connection.get_option("adbc.connection.autocommit") == "true")
        return True

    def reading(self) -> AbstractContextManager[None]:
        """Surrounds every read, for a server that needs a transaction or settings for it."""
        return nullcontext()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction of its own. As pandas does, it commits any that the caller has open."""
        was_autocommit = self.is_autocommit
        if not was_autocommit:
            self.call(lambda: self.connection.adbc_connection.set_autocommit(True))
        try:
            with self.between(self.begin, "COMMIT", "ROLLBACK") if self.begin else nullcontext():
                yield
        finally:
            if not was_autocommit:
                with suppress(adbc.Error):
                    self.connection.adbc_connection.set_autocommit(False)

    @contextmanager
    def between(self, start: str, end: str, undo: str) -> Iterator[None]:
        """Runs `start` before the block and `end` after it, or `undo` if anything fails."""
        try:
            self.execute(start)
            yield
            self.execute(end)
        except BaseException:
            with suppress(SqlTreeError):  # A server that has gone has rolled back.
                self.execute(undo)
            raise

    # Tables

    def name_of(self, parts: Sequence[str]) -> str:
        return ".".join(map(self.quoted, parts))

    def resolve(self, table: Table) -> list[str]:
        """The name as it is written if such a table exists, and else as SQL would fold it without quotes."""
        if self.dialect is None:
            return table.parts
        folding = dialect_named(self.dialect.name, case_sensitive=False)
        folded = [part if f'"{part}"' in table.name else folding.stored_name(part) for part in table.parts]
        return table.parts if folded != table.parts and self.exists(table.parts) else folded

    def relation(self, data: Table | Query) -> str:
        """What can follow FROM. Only a SELECT can stand in brackets, so nothing else is ever run."""
        if isinstance(data, Table):
            return self.name_of(self.resolve(data))
        if ";" in without_literals(select_of(data)):
            raise StatementError("It holds several statements.")
        return f"(\n{select_of(data)}\n) AS sqltree_input"

    def output_parts(self, table: Table) -> list[str]:
        return self.resolve(table)

    def exists(self, parts: Sequence[str]) -> bool:
        with suppress(StatementError):
            self.schema(self.name_of(parts))
            return True
        return False

    def schema(self, relation: str) -> Any:
        sql = f"SELECT * FROM {relation} WHERE 1 = 0"
        with self.cursor(sql) as cursor:
            return self.call(lambda: cursor.execute(sql).fetch_arrow_table().schema, cursor)

    def fields(self, relation: str, padded: Sequence[str] = ()) -> dict[str, Field]:
        """How each column is fetched. `padded` are a model's categories that end in spaces."""
        return {field.name: Field(self.quoted(field.name), field.type) for field in self.schema(relation)}

    def copy(self, relation: str, fields: Mapping[str, Field]) -> AbstractContextManager[Iterator[Any]]:
        return self.batches(f"SELECT {', '.join(field.sent for field in fields.values())} FROM {relation}")

    def reads(self, data: Table | Query, output: Sequence[str]) -> bool:
        """Whether `data` may read the table `output`. Names are compared from their last part."""
        names = [data.name] if isinstance(data, Table) else tables_in(data.sql)
        return any(
            all(
                a.casefold() == b.casefold()
                for a, b in zip(Table(name).parts[::-1], output[::-1], strict=False)
            )
            for name in names
        )

    def create_table(self, parts: Sequence[str], select: str, replace: bool) -> int:
        """Call it while `writing`. Without a transaction, only one statement can replace a table safely."""
        name = self.name_of(parts)
        if replace and self.begin:
            self.execute(f"DROP TABLE IF EXISTS {name}")
        self.execute(f"CREATE {'OR REPLACE ' if replace and not self.begin else ''}TABLE {name} AS\n{select}")
        return int(self.rows(f"SELECT count(*) FROM {name}")[0][0])

    def typed(self, sql: str, sql_type: str) -> str:
        """An expression as the server's nearest type to one of DuckDB's."""
        return sql


def message_of(error: Exception) -> str:
    """The server's own words, without the driver's prefixes and the statement that it repeats."""
    text = re.sub(r"(?s)\s*Query was:.*", "", str(error))
    text = re.split(r"(?:ERROR|FATAL): +|Failed to connect: ", text)[-1]
    text = re.sub(r"(?s)^.*Failed to execute query '.*': ", "", text)
    text = re.sub(r"^[A-Z_]+: (\[\w+\] )?|\nLINE \d+:.*\n.*|\.? SQLSTATE: .*", "", text)
    return " ".join(text.split()).rstrip(".") + "."


@contextmanager
def translated() -> Iterator[None]:
    """Lets only SqlTreeError out of a call to a driver, whose own error would show the whole statement."""
    try:
        yield
    except (adbc.Error, pa.ArrowException, OSError) as error:
        message = message_of(error)
        if re.search(
            r"closed the connection|no connection to|terminating connection|connection has been", message
        ):
            raise SqlTreeError(
                f"The connection to the server was lost, and nothing was changed. {message}"
            ) from None
        raise StatementError(message[0].upper() + message[1:]) from None
