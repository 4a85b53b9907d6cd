"""A statement that is built from named steps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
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
    n_bytes: float = 0.0
    """About what the shared steps hold, where that can be much."""

    def then(self, name: str, template: str, /, *, shared: object = False, **values: Any) -> Self:
        select = render(template, self.dialect, **self.values | values)
        return replace(self, steps=(*self.steps, Step(name, template, select, bool(shared))))

    def given(self, **values: Any) -> Self:
        """The same query, with more values for the steps that follow."""
        return replace(self, values=self.values | values)

    def holding(self, n_bytes: float) -> Self:
        return replace(self, n_bytes=n_bytes)

    def beyond(self, start: "Query") -> str:
        """The text of the steps that were added to `start`, as one query."""
        return as_sql(self.steps[len(start.steps) :], "", "")

    @property
    def last(self) -> str:
        return self.steps[-1].name


def as_sql(steps: Sequence[Step], if_shared: str, otherwise: str) -> str:
    """The two texts stand between a step's name and its query."""
    *earlier, last = steps
    named = [
        f"-- {step.template}\n{step.name} AS {if_shared if step.is_shared else otherwise}(\n{step.select}\n)"
        for step in earlier
    ]
    return ("WITH\n" + ",\n".join(named) + f"\n-- {last.template}\n" if named else "") + last.select


def needed(steps: Sequence[Step]) -> list[Step]:
    """Without the steps whose names no later one holds. To keep one too many does no harm."""
    kept = [steps[-1]]
    for step in reversed(steps[:-1]):
        if any(step.name in later.select for later in kept):
            kept.append(step)
    return kept[::-1]
