"""A column of untyped text, and the questions that reading it as numbers or dates asks of its cells."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqltree.data.sources.source import Source
from sqltree.data.types.expressions import Typed, expression
from sqltree.data.types.shapes import AMOUNT, pattern_of
from sqltree.data.types.survey import ShapeCount
from sqltree.engines.base import Engine, Row
from sqltree.errors import SqlTreeError
from sqltree.model.notation import Notation

FEW = 20
"""Up to so many different numbers may well be categories, as in `2, 4, more`."""


class ParseError(SqlTreeError):
    """A column's cells do not all have the type that was asked for."""


class AmbiguityError(SqlTreeError):
    """A column's cells have two readings."""


@dataclass(frozen=True)
class Cells:
    engine: Engine
    source: Source
    name: str
    trained: Notation
    """How training's column was written, which settles what these cells leave open."""
    sql: str
    """A cell without outer spaces, and NULL where it is missing."""
    by_shape: Mapping[str, ShapeCount]
    units: Mapping[str, str]

    @classmethod
    def of(cls, engine: Engine, source: Source, name: str, trained: Notation | None = None) -> "Cells":
        found = source.surveys[name]
        sql = expression(engine, "cell", name, [] if found.is_clean else sorted({"", *found.absent}))
        return cls(engine, source, name, trained or Notation(), sql, found.shapes, found.units)

    @property
    def shapes(self) -> frozenset[str]:
        return frozenset(self.by_shape)

    @property
    def where(self) -> str:
        return f"column {self.name!r} of {self.source.label}"

    def ambiguity(self, fault: str, advice: str) -> AmbiguityError:
        """`advice` names an option of `Csv`, which users of other data do not expect to need."""
        if self.source.options.delimiter is None:
            advice += " In Python, any data takes that option inside sqltree.Csv(data, ...)."
        return AmbiguityError(f"{fault} {advice}")

    def only(self, shapes: Collection[str]) -> "Cells":
        """With the cells of any other shape as missing."""
        by_shape = {shape: each for shape, each in self.by_shape.items() if shape in shapes}
        return replace(self, sql=self.expression("matching", pattern_of(shapes)), by_shape=by_shape, units={})

    def expression(self, macro: str, *arguments: Any) -> str:
        return expression(self.engine, macro, self.sql, *arguments)

    def rows(self, template: str, **values: Any) -> list[Row]:
        return self.engine.run(template, relation=self.source.relation, cell=self.sql, **values)

    def as_written(self) -> Typed:
        is_clean = self.source.surveys[self.name].is_clean
        return Typed(self.sql if is_clean else self.expression("words"), "VARCHAR")

    def attempted(self, sql_type: str) -> Typed:
        return Typed(self.expression("attempted", sql_type), sql_type)

    def fits(self, readings: Sequence[Typed], what: str) -> dict[Typed, int]:
        """The readings that fail on no cell, of which there must be one, each with a digest of its values."""
        [row] = self.rows("data/readings.sql", readings=[reading.sql for reading in readings])
        results = {value: row[3 * at : 3 * at + 3] for at, value in enumerate(readings)}
        n_failed, example, _ = min(results.values(), key=lambda each: each[0])
        if n_failed:
            raise self.parse_error(example, what)
        return {value: digest for value, (n_failed, _, digest) in results.items() if not n_failed}

    def checked(self, value: Typed, what: str) -> Typed:
        return next(iter(self.fits([value], what)))

    def all_match(self, pattern: str) -> bool:
        return not self.rows("data/any_other.sql", pattern=pattern)

    def distinct(self, shapes: Collection[str]) -> list[str]:
        """The different cells that have those shapes: all, or else more than `FEW`."""
        pattern = pattern_of(shapes) + (f"|{AMOUNT}" if any(self.units) else "")
        rows = self.rows("data/some_distinct.sql", pattern=pattern, most=FEW + 1)
        return sorted(text for (text,) in rows)

    def count(self, shapes: Iterable[str]) -> int:
        return sum(self.by_shape[shape].n_cells for shape in shapes if shape in self.by_shape)

    def longest(self, *shapes: str) -> int:
        return max((self.by_shape[shape].longest for shape in shapes if shape in self.by_shape), default=0)

    def example(self, shapes: Iterable[str]) -> str:
        return min(self.by_shape[shape].example for shape in shapes)

    def require(self, shapes: Collection[str], what: str) -> None:
        if others := self.shapes.difference(shapes):
            raise self.parse_error(self.example(others), what)

    def require_parser(self, what: str) -> None:
        if not self.engine.can_parse_times:
            raise AmbiguityError(
                f"On {self.engine.title}, {what} are not read from text, as {self.where} would need. "
                "Convert the column, or list it in `categorical` or `exclude`."
            )

    def parse_error(self, example: str, what: str) -> ParseError:
        return ParseError(
            f"Column {self.name!r} of {self.source.label} holds {example!r}, which is not {what}."
        )
