"""How a table of the stored format is described."""

from typing import NamedTuple


class StoredColumn(NamedTuple):
    name: str
    sql_type: str
    comment: str
    required: bool = True
    since: int = 1
    """The format that brought it."""


class StoredTable(NamedTuple):
    name: str
    comment: str
    key: tuple[str, ...]
    """The columns that tell one model's rows apart."""
    columns: tuple[StoredColumn, ...]

    def adding(self, since: int, *columns: tuple[str, str, str]) -> "StoredTable":
        """With further columns, which allow NULL, since the rows of earlier models may have no value."""
        added = (StoredColumn(*column, required=False, since=since) for column in columns)
        return self._replace(columns=(*self.columns, *added))

    def as_of(self, version: int) -> "StoredTable":
        """With only the columns that it had in that format."""
        return self._replace(columns=tuple(column for column in self.columns if column.since <= version))

    @property
    def since(self) -> int:
        return self.columns[0].since

    @property
    def types(self) -> dict[str, str]:
        """The columns after `model`, which are those of a row in Python."""
        return {column.name: column.sql_type for column in self.columns[1:]}


def table(name: str, comment: str, key: str, *columns: tuple[str, str, str], since: int = 1) -> StoredTable:
    """A type that ends in `?` allows NULL."""
    stored = [
        StoredColumn(column, sql_type.removesuffix("?"), meaning, not sql_type.endswith("?"), since)
        for column, sql_type, meaning in (("model", "VARCHAR", "The model's name, as it was saved"), *columns)
    ]
    return StoredTable(f"sqltree_{name}", comment, tuple(key.split()), tuple(stored))
