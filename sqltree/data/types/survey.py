"""What the cells of untyped text look like, counted by shape in one pass."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Literal, NamedTuple

from sqltree.data.types.shapes import AMOUNT, N_COMMON, NO_AMOUNT, NUMBERS, SHAPES
from sqltree.engines.base import Engine


class ShapeCount(NamedTuple):
    n_cells: int
    example: str
    longest: int


@dataclass(frozen=True, slots=True)
class Survey:
    shapes: Mapping[str, ShapeCount]
    """Missing cells are not counted, so this is empty for a column with no values."""
    missing: tuple[str, ...]
    """The words that the column is read with as missing."""
    absent: Mapping[str, int]
    """How many cells hold each word for missing that occurs, with "" for the empty ones."""
    is_clean: bool
    """Whether no cell needs trimming, or is a word for missing."""
    has_padded_quote: bool
    """Whether a cell has a quote after several spaces, which DuckDB takes for part of the text."""
    units: Mapping[str, str]
    """An example of each unit that its numbers have. The unit of a bare number other than 0 is empty."""
    has_trailing_zeros: bool
    """Whether a fraction that ends in 0 is longer than another, as 3.10 is than 3.9."""
    n_words: int
    """The different texts of no shape."""
    origin: Literal["file", "folder", "table"] = "file"
    """Where the text is from: a file of text, the names of Hive folders, or a column whose type is text."""
    quoted: frozenset[str] = frozenset()
    """The usual words for missing that a CSV file is known to hold here in quotes."""
    quoted_and_bare: str | None = None
    """One of those that it holds bare as well. The bare ones are NULL in the relation."""

    @property
    def n_cells(self) -> int:
        return sum(each.n_cells for each in self.shapes.values()) + sum(self.absent.values())

    @property
    def may_be_text(self) -> bool:
        return (
            not self.shapes or any(self.units) or not self.shapes.keys().isdisjoint({"word", "code", "total"})
        )


def survey(engine: Engine, relation: str, names: Sequence[str], missing: Sequence[str]) -> dict[str, Survey]:
    if not names:
        return {}
    patterns = {"shapes": SHAPES, "n_common": N_COMMON, "amount": AMOUNT, "no_amount": NO_AMOUNT}
    query = engine.render("data/survey.sql", relation=relation, names=names, missing=missing, **patterns)
    by_column = defaultdict(list)
    for group in engine.records(query):
        by_column[group.position].append(group)
    return {name: _survey(by_column[at], tuple(missing)) for at, name in enumerate(names)}


def _survey(groups: Sequence[SimpleNamespace], missing: tuple[str, ...]) -> Survey:
    shapes: dict[str, ShapeCount] = {}
    for each in sorted((each for each in groups if each.shape), key=lambda each: each.example):
        count, example, longest = shapes.get(each.shape, (0, each.example, 0))
        shapes[each.shape] = ShapeCount(count + each.n_cells, example, max(longest, each.longest))
    numbers = [each for each in groups if each.shape in NUMBERS]
    narrowest = min((each.narrowest for each in numbers if each.narrowest), default=math.inf)
    return Survey(
        shapes,
        missing,
        absent={each.word: each.n_cells for each in groups if not each.shape},
        is_clean=all(each.is_clean for each in groups),
        has_padded_quote=any(each.is_padded for each in groups),
        units={each.unit: each.example for each in sorted(numbers, key=str) if each.unit is not None},
        n_words=sum(each.n_texts for each in groups if each.shape == "word"),
        has_trailing_zeros=any((each.widest_padded or 0) > narrowest for each in numbers),
    )


def surveyed_with(
    engine: Engine,
    relation: str,
    surveys: Mapping[str, Survey],
    missing: Mapping[str, Collection[str]],
    afresh: bool = False,
) -> dict[str, Survey]:
    """The surveys, with other words for `missing` in some columns. Few of those need another look."""
    found, pending = dict(surveys), defaultdict(list)
    for name, words in missing.items():
        old = surveys[name]
        if not afresh and old.absent.keys() <= set(words) <= set(old.missing):
            found[name] = replace(old, missing=tuple(words))
        else:
            pending[tuple(words)].append(name)
    for words, names in pending.items():
        for name, new in survey(engine, relation, names, words).items():
            old = surveys[name]
            found[name] = replace(
                new, origin=old.origin, quoted=old.quoted, quoted_and_bare=old.quoted_and_bare
            )
    return found
