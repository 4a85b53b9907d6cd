"""An ensemble that is too long for one statement, as several that each add a part of its sums to a table."""

from collections.abc import Iterable, Mapping, Sequence

from sqltree.model import Model
from sqltree.score.compile.conditions import Conditions
from sqltree.score.compile.inlined_ensemble import InlinedEnsemble
from sqltree.score.compile.raw_score import RawScore
from sqltree.score.export.selects import named, source, table_name
from sqltree.sql.render import added


class StagedEnsemble(InlinedEnsemble):
    """Its totals name columns, which the `statements` first fill."""

    def __init__(self, model: Model, conditions: Conditions) -> None:
        super().__init__(model, conditions)
        self._dialect = conditions.dialect
        self._parts: dict[str, str] = {}
        """The name of each part, by its SQL."""

    def total(self, score: RawScore, terms: Sequence[str]) -> str:
        parts = [added(run, "\n+ ") for run in self._runs(terms)]
        for part in parts:
            self._parts.setdefault(part, f"sqltree_part_{len(self._parts) + 1}")
        return super().total(score, [self._parts[part] for part in parts])

    def statements(self, columns: Mapping[str, str], table: str, into: str) -> list[str]:
        """They make the table `into`, of the rows of `table` and the `columns`, and leave no other."""
        model, dialect = self._model, self._dialect
        found, rows, work = [], source(model, dialect, table), None
        for number, run in enumerate([*self._runs(self._parts), None], 1):
            if run is None:
                made, listed = table_name(dialect, into), named(model, dialect, columns)
            else:
                made = table_name(dialect, into, f"_sqltree_{number}")
                listed = ",\n".join(f"{part} AS {self._parts[part]}" for part in run)
            hidden = list(self._parts.values()) if run is None else []
            star = f"* {dialect.without} ({', '.join(hidden)})" if hidden and dialect.without else "*"
            found.append(dialect.create_table.format(table=made, columns=f"{star},\n{listed}", source=rows))
            found += [f"DROP TABLE {work}"] if work else []
            found += [f"ALTER TABLE {made} DROP COLUMN {name}" for name in hidden if not dialect.without]
            rows = work = made
        return found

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
