"""PostgreSQL: its transactions, its catalog, and its types as DuckDB's."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import pyarrow as pa

from sqltree.data.specs import Query, Table
from sqltree.engines.base import Row
from sqltree.engines.server.session import Field, Session, translated
from sqltree.errors import SqlTreeError, StatementError
from sqltree.sql.render import render

_NATIVE = {"bool", "int2", "int4", "int8", "float4", "float8", "time", "interval", "bytea"}
_CALENDAR = {"date", "timestamp", "timestamptz"}
_TYPE_NAMES = {
    **{"VARCHAR": "text", "DOUBLE": "float8", "FLOAT": "real", "TIMESTAMP_NS": "timestamp"},
    **{"TINYINT": "smallint", "UTINYINT": "smallint", "USMALLINT": "integer", "UINTEGER": "bigint"},
    **dict.fromkeys(("UBIGINT", "HUGEINT", "UHUGEINT"), "numeric"),
}
_ARROW_TYPES = {
    **{"VARCHAR": pa.string(), "BOOLEAN": pa.bool_(), "TIMESTAMP": pa.timestamp("us")},
    **{"INTEGER": pa.int32(), "BIGINT": pa.int64(), "DOUBLE": pa.float64()},
}


def type_name(sql_type: str) -> str:
    return _TYPE_NAMES.get(sql_type, sql_type)


class PostgresSession(Session):
    begin = "BEGIN ISOLATION LEVEL READ COMMITTED"
    """So that whoever waits for a lock sees what its holder did."""

    _numbers = itertools.count()

    @property
    def _is_in_transaction(self) -> bool:
        with translated():
            status = self.connection.adbc_connection.get_option("adbc.postgresql.transaction_status")
        return bool(status != "idle")

    def _has_changes(self) -> bool:
        return self._is_in_transaction and self.rows("SELECT txid_current_if_assigned()")[0][0] is not None

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Read-only. In the caller's transaction it is a savepoint, which undoes the settings."""
        if self.is_autocommit and not self._is_in_transaction:
            start, end = "BEGIN", "ROLLBACK"
        else:
            start, end = "SAVEPOINT sqltree", "ROLLBACK TO sqltree; RELEASE sqltree"
        may_roll_back = not (self.is_autocommit or self._has_changes())
        try:
            with self.between(f"{start}; SET TRANSACTION READ ONLY", end, end):
                self.run("server/postgres/local_settings.sql")
                yield
        except BaseException:
            if may_roll_back:  # After a failed statement, the driver allows no return to a savepoint.
                with suppress(SqlTreeError):
                    self.call(self.connection.rollback)
            raise

    @contextmanager
    def writing(self) -> Iterator[None]:
        if self._is_in_transaction and (self.is_autocommit or self._has_changes()):
            raise SqlTreeError(
                "The connection is inside a transaction, and sqltree writes in one of its own. "
                "Commit or roll back first."
            )
        with super().writing():
            self.run("server/postgres/local_settings.sql")
            yield

    def current_schema(self) -> str:
        [(schema,)] = self.rows("SELECT current_schema()::text")
        if schema is None:
            raise SqlTreeError("No schema of the search_path exists, or this role may use none of them.")
        return str(schema)

    def check_can_create(self, schema: str, what: str) -> None:
        [(exists, may_create, is_read_only)] = self.run("server/postgres/may_create.sql", schema=schema)
        if not exists:
            raise SqlTreeError(f"Cannot write {what}: there is no schema {schema!r}.")
        if not may_create:
            raise SqlTreeError(f"Cannot write {what}: this role lacks the right CREATE on schema {schema!r}.")
        if is_read_only:
            raise SqlTreeError(f"Cannot write {what}: the server or this role is read-only.")

    def output_parts(self, table: Table) -> list[str]:
        """With its schema, or a table of that name further along the search path would be replaced."""
        if len(table.parts) == 1:
            table = Table(f"{self.quoted(self.current_schema())}.{table.name}")
        parts = self.resolve(table)
        self.check_can_create(parts[-2], f"the table {table.parts[-1]}")
        return parts

    def relation(self, data: Table | Query) -> str:
        """A missing table is the usual mistake. To ask first keeps it from aborting a transaction."""
        if isinstance(data, Table) and not self.exists(self.resolve(data)):
            raise StatementError("It does not exist. If it is outside the search_path, name its schema too.")
        return super().relation(data)

    def exists(self, parts: Sequence[str]) -> bool:
        return bool(self.run("server/postgres/exists.sql", name=self.name_of(parts))[0][0])

    def schema(self, relation: str) -> Any:
        """Nothing is run, so a right to some of the columns is enough."""
        sql = f"SELECT * FROM {relation}"
        with self.cursor(f"-- The columns of\n{sql}") as cursor:
            return self.call(lambda: cursor.adbc_execute_schema(sql), cursor)

    def fields(self, relation: str, padded: Sequence[str] = ()) -> dict[str, Field]:
        return {field.name: self._field(field, padded) for field in self.schema(relation)}

    def _field(self, field: Any, padded: Sequence[str]) -> Field:
        """The server reports a domain as its base type. A type that a tree has no test for is its text."""
        column, name = self.quoted(field.name), field.metadata[b"POSTGRESQL:type"].decode()
        modifier = int(field.metadata.get(b"POSTGRESQL:typmod", -1)) - 4
        if name in _NATIVE:
            return Field(column, field.type)
        if name in _CALENDAR:
            sent = render("server/postgres/sent_date.sql", column=column, type=name)
            return Field(sent, field.type, render("server/postgres/received_date.sql", type=name))
        if name == "numeric":
            text, (precision, scale) = f"nullif({column}, 'NaN')::text", divmod(modifier, 2**16)
            if scale <= precision <= 38 and modifier > 0:
                return Field(text, pa.string(), f"CAST({{}} AS DECIMAL({precision},{scale}))")
            return Field(text, pa.string(), is_decimal_text=True)
        if name in ("json", "jsonb") or pa.types.is_nested(field.type):
            return Field(f"to_jsonb({column})::text", pa.string(), "CAST({} AS JSON)")
        if name == "bpchar" and padded:  # A model from an export of this table has the padding.
            is_known = f"concat({column}) IN ({', '.join(map(self._literal, padded))})"
            return Field(f"CASE WHEN {is_known} THEN concat({column}) ELSE {column}::text END", pa.string())
        return Field(f"{column}::text", pa.string())

    def _literal(self, text: str) -> str:
        assert self.dialect is not None
        return self.dialect.text(text)

    def reads(self, data: Table | Query, output: Sequence[str]) -> bool:
        """Planning a query locks all that it reads, through views and partitions too. Call it `reading`."""
        self.execute(f"EXPLAIN SELECT 1 FROM {self.relation(data)}")
        return bool(self.run("server/postgres/is_locked.sql", name=self.name_of(output)))

    def create_table(self, parts: Sequence[str], select: str, replace: bool) -> int:
        """The old table can be read until the new one is complete."""
        draft = self.name_of([*parts[:-1], f"sqltree_draft_{self.rows('SELECT pg_backend_pid()')[0][0]}"])
        n_rows = self.execute(f"CREATE TABLE {draft} AS\n{select}")
        if replace:
            self.execute(f"DROP TABLE IF EXISTS {self.name_of(parts)}")
        self.execute(f"ALTER TABLE {draft} RENAME TO {self.quoted(parts[-1])}")
        return n_rows

    def typed(self, sql: str, sql_type: str) -> str:
        return f"CAST({sql} AS {type_name(sql_type)})"

    def values(self, purpose: str, types: Mapping[str, str], rows: Sequence[Row]) -> str:
        """A temporary table of the rows, which the caller drops."""
        cells = zip(types.items(), zip(*rows, strict=True), strict=True)
        table = pa.table(
            {name: pa.array(each, _ARROW_TYPES[kind], from_pandas=True) for (name, kind), each in cells}
        )
        name = f"sqltree_{purpose}_{next(self._numbers)}"
        self.ingest([name], table, temporary=True)
        return f"pg_temp.{name}"
