"""A statement that is built from named steps."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from sqltree.sql.render import render


class Step(NamedTuple):
    name: str
    select: str
    is_shared: bool
    """Whether several later steps read it, so that it must be computed once and kept."""


@dataclass(frozen=True, slots=True)
class Query:
    """Each step is one template, which reads earlier steps by their names. The last gives the result.

    A step that is not shared must be read before the next shared one ends: Spark runs a query in parts, and
    carries only the shared steps from one part to the next.
    """

    dialect: str
    values: dict[str, Any]
    """What every template is given."""
    steps: tuple[Step, ...] = ()

    def then(self, name: str, template: str, /, *, shared: object = False, **values: Any) -> Self:
        select = render(template, self.dialect, **self.values | values)
        return type(self)(self.dialect, self.values, (*self.steps, Step(name, select, bool(shared))))

    def given(self, **values: Any) -> Self:
        """The same query, with more values for the steps that follow."""
        return type(self)(self.dialect, self.values | values, self.steps)

    @property
    def last(self) -> str:
        return self.steps[-1].name


def as_sql(steps: tuple[Step, ...] | list[Step], shared_keyword: str = "") -> str:
    *earlier, last = steps
    named = [f"{step.name} AS {shared_keyword * step.is_shared}(\n{step.select}\n)" for step in earlier]
    return ("WITH " + ",\n".join(named) + "\n" if named else "") + last.select
