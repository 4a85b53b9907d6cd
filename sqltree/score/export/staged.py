"""An ensemble that is too long for one statement, as several that each add a part of its sums to a table."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from sqltree.model import Model
from sqltree.score.compile.conditions import Conditions
from sqltree.score.compile.sums import Sum
from sqltree.score.compile.written import Written
from sqltree.score.export.selects import named, source, table_name
from sqltree.sql.render import added, render

_FULL = 0.9
"""The share of a statement that members may fill. The rest is for what stands around them."""


class Staged(Written):
    """Its totals name columns, which the `statements` first fill."""

    def __init__(self, model: Model, conditions: Conditions) -> None:
        super().__init__(model, conditions)
        self._dialect = conditions.dialect
        self._parts: dict[str, str] = {}
        """The name of each part, by its SQL."""

    def total(self, score: Sum, terms: Sequence[str]) -> str:
        parts = [added(run, "\n+ ") for run in self._runs(terms)]
        for part in parts:
            self._parts.setdefault(part, f"sqltree_part_{len(self._parts) + 1}")
        return super().total(score, [self._parts[part] for part in parts])

    def statements(self, columns: Mapping[str, str], table: str, into: str) -> list[str]:
        """They make the table `into`, of the rows of `table` and the `columns`, and leave no other."""
        model, dialect = self._model, self._dialect
        create = partial(render, "score/export/stage.sql", engine=dialect.name)
        found, rows, work = [], source(model, dialect, table), None
        for number, run in enumerate([*self._runs(self._parts), None], 1):
            if run is None:
                made, listed = table_name(dialect, into), named(model, dialect, columns)
            else:
                made = table_name(dialect, into, f"_sqltree_{number}")
                listed = ",\n".join(f"{part} AS {self._parts[part]}" for part in run)
            hidden = list(self._parts.values()) if run is None else []
            without = hidden if dialect.without else []
            found.append(
                create(table=made, source=rows, columns=listed, word=dialect.without, without=without)
            )
            found += [f"DROP TABLE {work}"] if work else []
            found += [f"ALTER TABLE {made} DROP COLUMN {name}" for name in hidden if not dialect.without]
            rows = work = made
        return found

    def _runs(self, terms: Iterable[str]) -> list[list[str]]:
        runs: list[list[str]] = []
        filled = 0.0
        for term in terms:
            share = self._dialect.share_of_statement(f"{term}\n+ ")
            if not runs or filled + share > _FULL:
                runs.append([])
                filled = 0.0
            runs[-1].append(term)
            filled += share
        return runs
