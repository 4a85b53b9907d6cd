"""Data to score, with each of a model's columns as an expression over it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from sqltree.data.sources.opening import open_source
from sqltree.data.sources.source import Source
from sqltree.data.specs import Data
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
    source = open_source(engine, data, [column.name for column in (*columns, *optional)])
    require_columns(source, [column.name for column in columns], "the model needs it")
    present = [*columns, *(column for column in optional if source.find(column.name) is not None)]
    return Scoring(
        source,
        {c.name: conformed(engine, source, c, (known or {}).get(c.name, ())) for c in present},
    )
