"""SQLite, in which a value has a type and a column does not."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import pyarrow as pa

from sqltree.engines.server.session import Field, Session

_TYPES = [(pa.int64(), "0"), (pa.float64(), "0.0"), (pa.string(), "''"), (pa.binary(), "x'00'")]
"""Each holds the values of those before it. Beside it is a constant of that type."""


class SQLiteSession(Session):
    begin = "BEGIN IMMEDIATE"

    def fields(self, relation: str, padded: Sequence[str] = ()) -> dict[str, Field]:
        names = self.schema(relation).names
        [widest] = self.run("server/sqlite_types.sql", relation=relation, names=names)
        return {name: Field(self.quoted(name), _TYPES[at][0]) for name, at in zip(names, widest, strict=True)}

    @contextmanager
    def copy(self, relation: str, fields: Mapping[str, Field]) -> Iterator[Iterator[Any]]:
        """The driver takes its types from the first rows, so a row of constants goes before them."""
        constants = ", ".join(dict(_TYPES)[field.arrow_type] for field in fields.values())
        columns = ", ".join(field.sent for field in fields.values())
        with self.batches(f"SELECT {constants} UNION ALL SELECT {columns} FROM {relation}") as batches:
            yield (batch if at else batch.slice(1) for at, batch in enumerate(batches))
