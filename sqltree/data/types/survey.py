"""What the cells of untyped text look like, counted by shape in one pass."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from sqltree.data.types.shapes import N_COMMON, SHAPES
from sqltree.engines.base import Engine


@dataclass(frozen=True, slots=True)
class ShapeCount:
    """The cells of one shape in one column."""

    count: int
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
    origin: Literal["file", "folder", "table"] = "file"
    """Where the text is from: a file of text, the names of Hive folders, or a column whose type is text."""
    quoted: frozenset[str] = frozenset()
    """The usual words for missing that a CSV file is known to hold here in quotes."""
    quoted_and_bare: str | None = None
    """One of those that it holds bare as well. The bare ones are NULL in the relation."""

    @property
    def n_cells(self) -> int:
        return sum(each.count for each in self.shapes.values()) + sum(self.absent.values())

    @property
    def may_be_text(self) -> bool:
        return not self.shapes or not self.shapes.keys().isdisjoint({"word", "code", "amount", "total"})


def survey(engine: Engine, relation: str, names: Sequence[str], missing: Sequence[str]) -> dict[str, Survey]:
    if not names:
        return {}
    query = engine.render(
        "data/survey.sql", relation=relation, names=names, missing=missing, shapes=SHAPES, n_common=N_COMMON
    )
    shapes: list[dict[str, ShapeCount]] = [{} for _ in names]
    absent: list[dict[str, int]] = [{} for _ in names]
    unclean, padded = set(), set()
    for position, shape, word, count, example, longest, is_clean, is_padded in engine.rows(query):
        if shape is None:
            absent[position][word] = count
        else:
            shapes[position][shape] = ShapeCount(count, example, longest)
        if not is_clean:
            unclean.add(position)
        if is_padded:
            padded.add(position)
    return {
        name: Survey(shapes[at], tuple(missing), absent[at], at not in unclean, at in padded)
        for at, name in enumerate(names)
    }


def surveyed_with(
    engine: Engine, relation: str, surveys: Mapping[str, Survey], missing: Mapping[str, Collection[str]]
) -> dict[str, Survey]:
    """The surveys, with other words for `missing` in some columns. Few of those need another look."""
    found, pending = dict(surveys), defaultdict(list)
    for name, words in missing.items():
        old = surveys[name]
        if old.absent.keys() <= set(words) <= set(old.missing):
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
