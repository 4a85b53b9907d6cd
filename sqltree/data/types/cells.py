"""A column of untyped text, and the questions that reading it as numbers or dates asks of its cells."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from sqltree.data.sources.source import Source
from sqltree.data.types.expressions import Typed, expression
from sqltree.data.types.shapes import pattern_of
from sqltree.data.types.survey import ShapeCount
from sqltree.engines.base import Engine, Row
from sqltree.errors import SqlTreeError
from sqltree.model.notation import Notation


class ParseError(SqlTreeError):
    """A column's cells do not all have the type that was asked for."""


class AmbiguityError(SqlTreeError):
    """A column's cells have two readings. `fault` says so, and the rest names the option that says which."""

    def __init__(self, fault: str, advice: str = "") -> None:
        super().__init__(f"{fault} {advice}".strip())
        self.fault = fault


class Reading(NamedTuple):
    """A reading that holds for every cell."""

    value: Typed
    digest: int
    """Equal for readings that give the same values."""
    least: str | None
    greatest: str | None


@dataclass(frozen=True)
class Cells:
    engine: Engine
    source: Source
    name: str
    trained: Notation
    """How training's column was written, which settles what these cells leave open."""
    sql: str
    """A cell without outer spaces, and NULL where it is missing."""
    by_shape: dict[str, ShapeCount]

    @classmethod
    def of(cls, engine: Engine, source: Source, name: str, trained: Notation | None = None) -> "Cells":
        found = source.surveys[name]
        sql = expression(engine, "cell", name, [] if found.is_clean else found.missing)
        return cls(engine, source, name, trained or Notation(), sql, dict(found.shapes))

    @property
    def shapes(self) -> frozenset[str]:
        return frozenset(self.by_shape)

    @property
    def where(self) -> str:
        return f"column {self.name!r} of {self.source.label}"

    @property
    def takes_options(self) -> bool:
        """Whether they are those of a file that `Csv` can be given for."""
        return self.source.options.delimiter is not None

    def only(self, shapes: Collection[str]) -> "Cells":
        """With the cells of any other shape as missing."""
        by_shape = {shape: each for shape, each in self.by_shape.items() if shape in shapes}
        return replace(self, sql=self.expression("matching", pattern_of(shapes)), by_shape=by_shape)

    def expression(self, macro: str, *arguments: Any) -> str:
        return expression(self.engine, macro, self.sql, *arguments)

    def rows(self, template: str, **values: Any) -> list[Row]:
        return self.engine.run(template, relation=self.source.relation, cell=self.sql, **values)

    def as_written(self) -> Typed:
        return Typed(
            self.sql if self.source.surveys[self.name].is_clean else self.expression("words"), "VARCHAR"
        )

    def attempted(self, sql_type: str) -> Typed:
        return Typed(self.expression("attempted", sql_type), sql_type)

    def fits(self, readings: Sequence[Typed], what: str) -> list[Reading]:
        """Those of the readings, each NULL where it fails, that hold for every cell. There must be one."""
        [row] = self.rows("data/readings.sql", readings=[reading.sql for reading in readings])
        results = [row[at : at + 5] for at in range(0, len(row), 5)]
        found = [
            Reading(value, *each[2:]) for value, each in zip(readings, results, strict=True) if not each[0]
        ]
        if not found:
            raise self.parse_error(min(results, key=lambda each: each[0])[1], what)
        return found

    def all_match(self, pattern: str) -> bool:
        return not self.rows("data/any_other.sql", pattern=pattern)

    def n_distinct(self, shapes: Collection[str], most: int) -> int:
        return int(self.rows("data/some_distinct.sql", pattern=pattern_of(shapes), most=most)[0][0])

    def count(self, shapes: Iterable[str]) -> int:
        return sum(self.by_shape[shape].count for shape in shapes if shape in self.by_shape)

    def longest(self, *shapes: str) -> int:
        return max((self.by_shape[shape].longest for shape in shapes if shape in self.by_shape), default=0)

    def example(self, shapes: Iterable[str]) -> str:
        return min(self.by_shape[shape].example for shape in shapes)

    def require(self, shapes: Collection[str], what: str) -> None:
        if others := self.shapes.difference(shapes):
            raise self.parse_error(self.example(others), what)

    def parse_error(self, example: str, what: str) -> ParseError:
        return ParseError(
            f"Column {self.name!r} of {self.source.label} holds {example!r}, which is not {what}."
        )
