"""Numbers that are computed once and then named, in a query or inside one expression."""

from collections.abc import Sequence
from typing import NamedTuple

from sqltree.sql.dialects import Dialect
from sqltree.sql.render import render

_GREATEST_OF = 100
"""SQLite's functions take 127 arguments."""


class _Step(NamedTuple):
    name: str
    names: list[str]
    values: Sequence[str]
    listed: str | None
    """In place of the `values`, one expression for the list of them."""


class Steps:
    """Each step's numbers are expressions over the names of those before it, and the first's over the row."""

    def __init__(self, dialect: Dialect, *, in_query: bool = False, prefix: str = "sqltree") -> None:
        self.dialect = dialect
        self._in_query, self._prefix = in_query, prefix
        self._steps: list[_Step] = []

    def name(self, purpose: str, values: Sequence[str]) -> list[str]:
        return self._add(purpose, len(values), values, None) if values else []

    def name_list(self, purpose: str, listed: str, count: int) -> list[str]:
        """Only DuckDB and Spark take a list."""
        return self._add(purpose, count, (), listed)

    def _add(self, purpose: str, count: int, values: Sequence[str], listed: str | None) -> list[str]:
        name = f"{self._prefix}_{purpose}"
        form = "{0}_{2}" if self._in_query and not listed else self.dialect.list_item or "{0}_{2}"
        self._steps.append(
            _Step(name, [form.format(name, at, at + 1) for at in range(count)], values, listed)
        )
        return self._steps[-1].names

    def greatest(self, values: Sequence[str]) -> str:
        if len(values) == 1:
            return values[0]
        if self.dialect.name == "tsql":
            rows = ", ".join(f"({each})" for each in values)
            return f"(SELECT MAX(sqltree_each) FROM (VALUES {rows}) AS sqltree_all (sqltree_each))"
        if len(values) > _GREATEST_OF:
            return self.greatest([self.greatest(values[:_GREATEST_OF]), *values[_GREATEST_OF:]])
        return f"{'max' if self.dialect.name == 'sqlite' else 'greatest'}({', '.join(values)})"

    def query(self, source: str, columns: dict[str, str]) -> str:
        """The rows of a query, with further `columns` over the names."""
        last = [_Step("", list(columns), list(columns.values()), None)] if columns else []
        return render(
            "score/compile/steps.sql", self.dialect.name, source=source, steps=[*self._steps, *last]
        )

    def number(self, body: str) -> str:
        """The `body`, a number over the names, as one expression over the row."""
        return self._around(body, "FLOAT")

    def choice(self, tests: Sequence[str], answers: Sequence[str]) -> str:
        """As one expression over the row, the answer of the first test that holds, or else the last."""
        if self.dialect.name != "snowflake" or not tests:
            return self._around(first_of(tests, answers), None) if tests else answers[0]
        # Snowflake's lambda gives a VARIANT, so there it picks a position, and a CASE around it the answer.
        position = self._around(first_of(tests, [str(at) for at in range(len(answers))]), "INT")
        return "\n".join(
            [f"CASE {position}", *(f"  WHEN {at} THEN {each}" for at, each in enumerate(answers)), "END"]
        )

    def _around(self, body: str, sql_type: str | None) -> str:
        for step in reversed(self._steps):
            body = render(
                "score/compile/let.sql", engine=self.dialect.name, step=step, body=body, type=sql_type
            )
        return body


def first_of(tests: Sequence[str], answers: Sequence[str]) -> str:
    """There is one more of the `answers`, for where no test holds."""
    if not tests:
        return answers[0]
    arms = [f"  WHEN {test} THEN {answer}" for test, answer in zip(tests, answers, strict=False)]
    return "\n".join(["CASE", *arms, f"  ELSE {answers[-1]}", "END"])
