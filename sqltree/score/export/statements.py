"""An ensemble that is too long for one statement, as several that each add a part of its sums to a table."""

from collections.abc import Iterable, Sequence

from sqltree.data import Table
from sqltree.errors import SqlTreeError
from sqltree.model import Model
from sqltree.score.compile.conditions import Conditions
from sqltree.score.compile.inlined_ensemble import InlinedEnsemble
from sqltree.score.compile.raw_score import RawScore
from sqltree.score.export.selects import source, table_name
from sqltree.sql.dialects import Dialect
from sqltree.sql.render import added


class StagedEnsemble(InlinedEnsemble):
    """Its totals name columns, which the `statements` first fill."""

    def __init__(self, model: Model, conditions: Conditions) -> None:
        super().__init__(model, conditions)
        self._dialect = conditions.dialect
        self._parts: dict[str, str] = {}
        """The name of each part, by its SQL."""

    def total(self, score: RawScore, terms: Sequence[str], is_output: bool = False) -> str:
        """An output that fits a statement takes no further column, since a table holds only so many."""
        parts = [added(run, "\n+ ") for run in self._runs(terms)]
        if is_output and len(parts) <= 1:
            return super().total(score, terms)
        for part in parts:
            self._parts.setdefault(part, f"sqltree_part_{len(self._parts) + 1}")
        return super().total(score, [self._parts[part] for part in parts])

    def statements(self, items: Sequence[str], table: str, into: str) -> list[str]:
        """They make the table `into`, of the rows of `table` and the named `items`, and leave no other."""
        dialect, hidden = self._dialect, list(self._parts.values())
        runs = [[f"{part} AS {self._parts[part]}" for part in run] for run in self._runs(self._parts)]
        runs += self._runs(items)
        found, rows = [], source(self._model, dialect, table)
        for number, run in enumerate(runs, 1):
            is_last, star = number == len(runs), "*"
            made = table_name(dialect, into, "" if is_last else f"_sqltree_{number}")
            if is_last and hidden and dialect.without:
                star = f"* {dialect.without} ({', '.join(hidden)})"
            found.append(
                dialect.create_table.format(table=made, columns=",\n".join([star, *run]), source=rows)
            )
            found += [f"DROP TABLE {rows}"] if number > 1 else []
            rows = made
        return found + [f"ALTER TABLE {rows} DROP COLUMN {name}" for name in hidden if not dialect.without]

    def _runs(self, terms: Iterable[str]) -> list[list[str]]:
        runs: list[list[str]] = []
        filled = 0.0
        for term in terms:
            share = self._dialect.share_of_statement(f"{term}\n+ ")
            if not runs or filled + share > self._dialect.tuning.statement_fill:
                runs.append([])
                filled = 0.0
            runs[-1].append(term)
            filled += share
        return runs


def check_tables(dialect: Dialect, table: str, into: str) -> None:
    if not dialect.fits(Table(into).parts[-1]):
        raise SqlTreeError(f"`into` is {into!r}, which is too long for a table's name in {dialect.title}.")
    if table_name(dialect, table).casefold() == table_name(dialect, into).casefold():
        raise SqlTreeError(
            f"`into` is the table to create, so it cannot be {table!r}, which is to be scored."
        )
