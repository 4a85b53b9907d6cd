"""Data to score, with each of a model's columns as an expression over it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from sqltree.data.date_parts import part_of
from sqltree.data.sources.opening import open_source
from sqltree.data.sources.source import Source, Wanted
from sqltree.data.specs import Data, Renamed
from sqltree.data.types.conform import conformed, require_columns
from sqltree.data.types.expressions import NO_TYPE, spell
from sqltree.data.types.text import read_column
from sqltree.model import Column
from sqltree.sql.engine import Engine


@dataclass(frozen=True, slots=True)
class Scoring:
    source: Source
    typed: Mapping[str, str]
    """By the model's name for it, each column that was asked for and is there. A categorical one is its text.
    An ordered one has the model's type, or another type of number where a cast would round. NaN is NULL."""

    @property
    def relation(self) -> str:
        """Can follow FROM, and gives the input's own columns in input order."""
        return self.source.relation

    @property
    def inputs(self) -> tuple[str, ...]:
        return tuple(self.source.types)

    @property
    def index(self) -> "pd.Index[Any] | None":
        return self.source.index

    @property
    def paths(self) -> tuple[Path, ...]:
        return self.source.paths

    def copies(self, engine: Engine, *, as_text: bool) -> dict[str, str]:
        """The expression that carries each input column into an output.

        The cells of a CSV file go into text as they were written, and elsewhere as the type that they have.
        """
        copies = {name: spell(engine, "column", name, None) for name in self.inputs}
        for name in () if as_text else self.source.surveys:
            value = read_column(engine, self.source, name, lenient=True)
            is_empty = value.sql_type == NO_TYPE
            copies[name] = spell(engine, "converted", "NULL", NO_TYPE, "VARCHAR") if is_empty else value.sql
        return copies


def read_scoring(
    engine: Engine,
    data: Data,
    columns: Sequence[Column],
    optional: Sequence[Column] = (),
    known: Mapping[str, Collection[str]] | None = None,
) -> Scoring:
    """`columns` must be there and `optional` may be. `known` gives a column's categories or classes."""
    data, names = (data.data, data.names) if isinstance(data, Renamed) else (data, {})
    here = {c: replace(c.input, name=names.get(c.input.name, c.input.name)) for c in (*columns, *optional)}
    source = open_source(engine, data, Wanted([column.name for column in here.values()], empty_rows=True))
    needed = dict.fromkeys(here[c].name for c in here if c in columns or c.name in names)
    require_columns(source, list(needed), "the model needs it")
    typed = {}
    for column, given in here.items():
        if source.find(given.name) is not None:
            sql = conformed(engine, source, given, (known or {}).get(column.name, ()))
            typed[column.name] = part_of(engine, column, sql) if column.part else sql
    return Scoring(source, typed)
