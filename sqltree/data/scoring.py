"""Data to score, with each of a model's columns as an expression over it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from sqltree.data.date_parts import part_of
from sqltree.data.sources.opening import open_source
from sqltree.data.sources.source import Request, Source, folded, require_columns, those_of
from sqltree.data.specs import Data, Renamed
from sqltree.data.types.conform import conformed, read_as, surveyed_for
from sqltree.data.types.copies import faithful_copies
from sqltree.data.types.expressions import INSTANT, Typed, expression
from sqltree.engines.base import Engine
from sqltree.model import Column


@dataclass(frozen=True, slots=True)
class Scoring:
    source: Source
    typed: Mapping[str, str]
    """By the model's name for it, each column that was asked for and is there. A categorical one is its text.
    An ordered one has the model's type, or another type of number where a cast would round. NaN is NULL."""
    parsed: Mapping[str, str]
    """By the input's name for it, the numbers or dates that the model reads from a column of a text file."""
    typed_in_training: Collection[str]
    """The input's columns in which training had anything but text, whether or not the model needs them."""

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

        The cells of a text file go into text as they were written. Elsewhere they get a type that changes
        none of them, or else the one that the model reads them in.
        """
        copies = {name: expression(engine, "column", name, None) for name in self.inputs}
        untyped = [name for name, found in self.source.surveys.items() if found.origin != "table"]
        if not as_text:
            copies |= {name: self.parsed[name] for name in untyped if name in self.parsed}
            copies |= faithful_copies(engine, self.source, untyped, self.typed_in_training)
        return copies


@dataclass(frozen=True, slots=True)
class Opened:
    """Data that several models can read, with its `names` for the columns that they call otherwise."""

    source: Source
    names: Mapping[str, str]


def open_scoring(
    engine: Engine, data: Data, columns: Sequence[Column], others: Sequence[str] = (), is_copied: bool = False
) -> Opened:
    """A server sends only the `columns` and the `others`, unless the data `is_copied` into an output."""
    data, names = (data.data, data.names) if isinstance(data, Renamed) else (data, {})
    requested = [names.get(column.input.name, column.input.name) for column in columns]
    labels = {each for column in columns for each in column.categories}
    sent = None if is_copied else those_of([*requested, *others, *map(names.get, others)])
    request = Request(requested, empty_rows=True, labels=labels, columns=sent)
    return Opened(open_source(engine, data, request), names)


def read_scoring(
    engine: Engine,
    data: Data | Opened,
    columns: Sequence[Column],
    optional: Sequence[Column] = (),
    known: Mapping[str, Collection[str]] | None = None,
    trained: Sequence[Column] = (),
    others: Sequence[str] = (),
) -> Scoring:
    """`columns` must be there and `optional` may be. `known` gives a column's categories or classes.

    `trained` are all the columns of training, which are not read for being so. The caller reads the
    `others` from the source itself.
    """
    opened = data if isinstance(data, Opened) else open_scoring(engine, data, [*columns, *optional], others)
    source, names = opened.source, opened.names
    here = {c: replace(c.input, name=names.get(c.input.name, c.input.name)) for c in (*columns, *optional)}
    needed = dict.fromkeys(here[c].name for c in here if c in columns or c.name in names)
    require_columns(source, list(needed), "the model needs it")
    here = {column: given for column, given in here.items() if source.find(given.name) is not None}
    labels = {given.name: (known or {}).get(column.name, ()) for column, given in here.items()}
    inputs = list(dict.fromkeys(here.values()))
    source = surveyed_for(engine, source, inputs, labels)
    values = {given: read_as(engine, source, given) for given in inputs}
    sql = {given: conformed(engine, source, given, labels[given.name], values[given]) for given in inputs}
    typed = {c.name: part_of(engine, c, sql[given]) if c.part else sql[given] for c, given in here.items()}
    parsed = {source.require(c.name): value.sql for c, value in values.items() if _is_lossless(c, value)}
    had_types = {folded(names.get(c.input.name, c.input.name)) for c in trained if c.sql_type != "VARCHAR"}
    return Scoring(source, typed, parsed, {name for name in source.types if folded(name) in had_types})


def _is_lossless(column: Column, value: Typed) -> bool:
    """Whether the value says all that its text did."""
    may_drop = column.notation.held_as is not None or column.sql_type == "FLOAT"
    is_rezoned = column.sql_type == "DATE" and value.sql_type == INSTANT
    return column.is_ordered and value.kind is not None and not (may_drop or is_rezoned)
