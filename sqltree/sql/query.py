"""A statement that is built from named steps."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from sqltree.sql.render import render


class Step(NamedTuple):
    name: str
    template: str
    select: str
    is_shared: bool
    """Whether several later steps read it, so that it must be computed once and kept."""


@dataclass(frozen=True, slots=True)
class Query:
    """Each step is one template, which reads earlier steps by their names. The last gives the result."""

    dialect: str
    values: dict[str, Any]
    """What every template is given."""
    steps: tuple[Step, ...] = ()

    def then(self, name: str, template: str, /, *, shared: object = False, **values: Any) -> Self:
        select = render(template, self.dialect, **self.values | values)
        return type(self)(
            self.dialect, self.values, (*self.steps, Step(name, template, select, bool(shared)))
        )

    def given(self, **values: Any) -> Self:
        """The same query, with more values for the steps that follow."""
        return type(self)(self.dialect, self.values | values, self.steps)

    @property
    def last(self) -> str:
        return self.steps[-1].name


def as_sql(steps: Sequence[Step], shared_keyword: str = "") -> str:
    *earlier, last = steps
    named = [f"-- {s.template}\n{s.name} AS {shared_keyword * s.is_shared}(\n{s.select}\n)" for s in earlier]
    return ("WITH\n" + ",\n".join(named) + f"\n-- {last.template}\n" if named else "") + last.select


def needed(steps: Sequence[Step]) -> list[Step]:
    """Without the steps whose names no later one holds. To keep one too many does no harm."""
    kept = [steps[-1]]
    for step in reversed(steps[:-1]):
        if any(step.name in later.select for later in kept):
            kept.append(step)
    return kept[::-1]
