"""Data that has been opened, before any column has a role."""

import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from sqltree.data.specs import Csv
from sqltree.data.types.shapes import NUMBERS, decimal_marks
from sqltree.data.types.survey import Survey
from sqltree.errors import SqlTreeError, unknown


@dataclass(frozen=True)
class Source:
    relation: str
    """Can follow FROM, and gives the rows in input order under the user's column names."""
    types: Mapping[str, str]
    label: str
    """What this is, in words that fit into a sentence."""
    surveys: Mapping[str, Survey] = field(default_factory=dict)
    """The columns of text with no type of its own, as in a CSV file, and what their cells look like."""
    options: Csv = field(default_factory=lambda: Csv(()))
    """How such text is read."""
    unnamed: frozenset[str] = frozenset()
    """Columns whose name we made up."""
    is_cheap: bool = True
    """Whether reading it again costs little and gives the same rows."""
    paths: tuple[Path, ...] = ()
    tables: tuple[str, ...] = ()
    """The tables that it is known to read, as the user named them."""
    index: "pd.Index[Any] | None" = None
    quotes_text: bool = False
    """Whether it is a CSV file that puts all its text, and nothing else, in quotes."""
    stored_name: Callable[[str], str] = str
    """A column's name as its database keeps it. PostgreSQL cuts a long one."""

    @cached_property
    def marks_of_numbers(self) -> set[str]:
        """The decimal marks that its columns of numbers leave no doubt about."""
        columns = (found.shapes for found in self.surveys.values() if found.shapes.keys() <= NUMBERS)
        return decimal_marks(shape for shapes in columns for shape in shapes)

    @cached_property
    def marks_anywhere(self) -> set[str]:
        """The same for all its cells, and so for any part of its rows."""
        return decimal_marks(shape for found in self.surveys.values() for shape in found.shapes)

    def find(self, name: object) -> str | None:
        """The column of this name, or else the one that differs only in letter case or outer spaces."""
        if str(name) in self.types:
            return str(name)
        key = folded(self.stored_name(str(name)))
        return next((column for column in self.types if folded(column) == key), None)

    def require(self, name: object, role: str = "column") -> str:
        found = self.find(name)
        if found is None:
            raise unknown(role, name, self.types)
        return found


@dataclass(frozen=True, slots=True)
class Request:
    """What the caller needs of the data."""

    names: Sequence[str]
    """Columns that it expects, which tell the header from a title."""
    empty_rows: bool = False
    """Whether a row of empty cells is a row, unless it is padding at the end."""
    labels: Collection[str] = ()
    """Categories that it knows, which therefore mark no row of totals."""
    columns: Callable[[Source], Iterable[str]] | None = None
    """Sees the header before any row is read, so that a refusal comes at once. It returns the columns that
    are needed, and the source's relation may lack the others."""


def require_columns(source: Source, names: Sequence[str], reason: str) -> None:
    absent = [name for name in names if source.find(name) is None]
    if absent:
        spaced = {name.replace(" ", "_"): name for name in source.types}  # As LightGBM spells names.
        meant = {name: spaced[name] for name in absent if name in spaced}
        raise SqlTreeError(
            f"There is no column {listed(absent)} in {source.label}, and {reason}. "
            + (
                f"Perhaps give columns={meant!r}."
                if meant
                else f"Its columns are {listed(source.types, 12)}."
            )
        )
    first_of: dict[str, str] = {}
    for name in names:
        if (first := first_of.setdefault(source.stored_name(name), name)) != name:
            raise SqlTreeError(
                f"{first!r} and {name!r} are one name in {source.label}. Give its names with `columns`."
            )


def those_of(names: Iterable[str | None]) -> Callable[[Source], list[str]]:
    """For `Request.columns`: those of the names that the data has."""
    return lambda header: [found for name in names if name and (found := header.find(name))]


def folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def refuse_repeated(names: Iterable[str], label: str) -> None:
    """SQL cannot tell `a` from `A`, and DuckDB would quietly rename the second."""
    seen: dict[bytes, str] = {}
    for name in names:
        key = name.encode(errors="replace").lower()
        if key in seen:
            both = repr(name) if seen[key] == name else f"{seen[key]!r} and {name!r}"
            raise SqlTreeError(f"There are two columns named {both} in {label}. Rename or remove one.")
        seen[key] = name


def listed(names: Iterable[object], most: int = 8) -> str:
    shown = [repr(name if len(str(name)) <= 60 else f"{str(name)[:57]}...") for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" if len(shown) > most else "")
