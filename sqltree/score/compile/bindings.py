"""Let bindings: numbers that are computed once and then go by a name, in a query or inside one expression."""

from collections.abc import Sequence
from typing import NamedTuple

from sqltree.sql.dialects import Dialect
from sqltree.sql.render import render


class _Binding(NamedTuple):
    name: str
    values: dict[str, str] | str
    """Expressions by their names, or one expression for the list of them."""
    replace: bool = False


class Bindings:
    """Each binding is over the row, and over the names that were bound before it."""

    def __init__(self, dialect: Dialect, *, in_query: bool = False, prefix: str = "sqltree") -> None:
        self.dialect = dialect
        self._in_query, self._prefix = in_query, prefix
        self._bindings: list[_Binding] = []

    def __len__(self) -> int:
        return len(self._bindings)

    def copy(self) -> "Bindings":
        other = Bindings(self.dialect, in_query=self._in_query, prefix=self._prefix)
        other._bindings = list(self._bindings)
        return other

    def bind(self, purpose: str, values: Sequence[str]) -> list[str]:
        """Returns the SQL that stands for each of the `values`."""
        names = self._names(purpose, len(values), None if self._in_query else self.dialect.list_item)
        if values:
            self._bindings.append(
                _Binding(f"{self._prefix}_{purpose}", dict(zip(names, values, strict=True)))
            )
        return names

    def bind_list(self, purpose: str, listed: str, count: int) -> list[str]:
        """As `bind`, for the items of a list. Only DuckDB and Spark take one."""
        self._bindings.append(_Binding(f"{self._prefix}_{purpose}", listed))
        return self._names(purpose, count, self.dialect.list_item)

    def bind_columns(self, columns: dict[str, str], *, replace: bool = False) -> None:
        """In a query, adds columns of these very names. Only DuckDB can `replace` those that it has."""
        if columns:
            self._bindings.append(_Binding("", columns, replace))

    def _names(self, purpose: str, count: int, form: str | None) -> list[str]:
        return [(form or "{0}_{2}").format(f"{self._prefix}_{purpose}", at, at + 1) for at in range(count)]

    def bind_greatest(self, purpose: str, values: Sequence[str]) -> str:
        return self.bind(purpose, [values[0] if len(values) == 1 else self.dialect.greatest(values)])[0]

    def query(self, source: str, columns: dict[str, str] | None = None) -> str:
        """The rows of the query `source`, with all that is bound and further `columns` over it."""
        layers = [
            ({name: sql} if isinstance(sql, str) else sql, replace) for name, sql, replace in self._bindings
        ]
        layers += [(columns, False)] if columns else []
        return render("score/compile/bindings.sql", self.dialect.name, source=source, layers=layers)

    def lateral(self, items: str, inputs: Sequence[str]) -> str:
        """A join that adds the named `items`, which are over the bound names, and no other column."""
        return render("score/compile/lateral.sql", items=items, inputs=inputs, bindings=self._bindings)

    def expression(self, body: str, sql_type: str = "FLOAT") -> str:
        """The `body`, which is over the bound names, as one expression over the row."""
        for name, values, _ in reversed(self._bindings):
            body = self.dialect.let(name, values, body, sql_type)
        return body

    def choice(self, tests: Sequence[str], answers: Sequence[str]) -> str:
        """`case_when` as one expression over the row, with answers of any type."""
        if not tests:
            return answers[0]
        if self.dialect.let_gives_text or not self._bindings:
            return self.expression(case_when(tests, answers))
        position = self.expression(case_when(tests, [str(at) for at in range(len(answers))]), "INT")
        arms = [f"  WHEN {at} THEN {each}" for at, each in enumerate(answers)]
        return "\n".join([f"CASE {position}", *arms, "END"])


def case_when(tests: Sequence[str], answers: Sequence[str]) -> str:
    """The answer of the first test that holds. There is one more answer, for where none does."""
    if not tests:
        return answers[0]
    arms = [f"  WHEN {test} THEN {answer}" for test, answer in zip(tests, answers, strict=False)]
    return "\n".join(["CASE", *arms, f"  ELSE {answers[-1]}", "END"])
