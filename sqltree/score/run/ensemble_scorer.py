"""The query that runs an ensemble on a relation."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from sqltree.engines.base import Engine
from sqltree.model import Column, Model
from sqltree.score.compile.answers import answers, decided
from sqltree.score.compile.conditions import TypedConditions
from sqltree.score.compile.packed import Packed
from sqltree.score.compile.steps import Steps, first_of
from sqltree.score.compile.sums import Sum, score_of, scored_classes
from sqltree.score.compile.written import Written, n_splits
from sqltree.score.run.scorer import Scorer

_MOST_BITS = 62


class EnsembleScorer(Scorer):
    """Members are walked, unless the engine is quicker to run them written out, as on many rows."""

    @cached_property
    def packed(self) -> Packed:
        return Packed(self.model, self.conditions)

    def query(
        self,
        carry: Mapping[str, str] | None = None,
        *,
        route: bool = True,
        prediction: bool = False,
        probabilities: bool = False,
    ) -> str:
        """As for a tree. There is no one node where a row stops, so `stop` is NULL."""
        model, rows = self.model, self._typed_rows(carry)
        if not (prediction or probabilities):
            return rows
        steps = Steps(self.dialect, in_query=True)
        found = answers(model, steps, self._scores(steps))
        if model.task == "regression":
            return steps.query(rows, {"value": found[0]})
        found = steps.name("p", found)
        columns = dict(zip(self.probabilities, found, strict=True))
        if prediction:
            tests, classes = decided(model, steps, found)
            columns["label"] = first_of(tests, [str(each) for each in classes])
        return steps.query(rows, columns)

    def _typed_rows(self, carry: Mapping[str, str] | None) -> str:
        typed = {**self.typed, **(carry or {})}
        values: dict[str, Any] = {
            "stop": "CAST(NULL AS INTEGER)",
            "walked": None,
            "figures": {},
            "labels": [],
        }
        return self.engine.render("score/run/scored.sql", relation=self._relation, typed=typed, **values)

    def _scores(self, steps: Steps) -> list[str]:
        model, classes = self.model, scored_classes(self.model)
        if not self._is_written:
            return steps.name_list("scores", self.packed.scores(classes), len(classes))
        sums, written = [score_of(model, each) for each in classes], self._written(steps)
        return _totals(steps, written, sums, written.terms(sums))

    def contributions(self, steps: Steps, about: int | None, chosen: str | None) -> list[str]:
        """The names of the tested features' contributions, with arguments as for `Packed.contributions`."""
        tested = self.model.tested_features
        if not tested:
            return []
        if chosen or not self._is_written:
            return steps.name_list("parts", self.packed.contributions(about, chosen), len(tested))
        score, written = score_of(self.model, about)._replace(start=0.0), self._written(steps)
        return _totals(steps, written, [score] * len(tested), written.moves(score, tested))

    def _written(self, steps: Steps) -> Written:
        return Written(self.model, _BitConditions(self, steps))

    @cached_property
    def _is_written(self) -> bool:
        tuning, count = self.engine.tuning, n_splits(self.model)
        each = count / len(self.model.trees)
        if count >= tuning.written_splits or each > tuning.written_splits_a_tree:
            return False
        enough = round(tuning.rows_a_split * each)
        ((n_rows,),) = self.engine.rows(
            self.engine.render("score/run/few_rows.sql", relation=self._relation, most=enough)
        )
        return bool(n_rows == enough)


def _totals(
    steps: Steps, written: Written, sums: Sequence[Sum], by_sum: Sequence[Sequence[str]]
) -> list[str]:
    # As columns of their own, the members take DuckDB a fifth of the time to plan.
    names = iter(steps.name("member", [term for terms in by_sum for term in terms]))
    totals = [
        written.total(each, [next(names) for _ in terms]) for each, terms in zip(sums, by_sum, strict=True)
    ]
    return steps.name("scores", totals)


class _BitConditions(TypedConditions):
    """Gives a row's category a bit, once, so that a subset is a mask and no split compares text."""

    def __init__(self, scorer: Scorer, steps: Steps) -> None:
        super().__init__(scorer.model, scorer.dialect, scorer.conditions.refer)
        self._bits = {
            column: {category: 2 << at for at, category in enumerate(categories)}
            for column, categories in scorer.model.named_categories.items()
            if len(categories) <= _MOST_BITS
        }
        cases = []
        for column, bits in self._bits.items():
            value = self.refer(column)
            tests = [f"{value} IS NULL", *(f"{value} = {self.dialect.text(each)}" for each in bits)]
            cases.append(f"CAST({first_of(tests, ['NULL', *map(str, bits.values()), '1'])} AS BIGINT)")
        self._names = dict(zip(self._bits, steps.name("bit", cases), strict=True))

    def _among(self, column: Column, operand: str, texts: list[str], is_negated: bool) -> str:
        if column not in self._bits:
            return super()._among(column, operand, texts, is_negated)
        mask = sum(self._bits[column][text] for text in texts)
        return f"({self._names[column]} & {mask}) {'=' if is_negated else '<>'} 0"


def scorer_for(engine: Engine, model: Model, relation: str, typed: Mapping[str, str]) -> Scorer:
    return (EnsembleScorer if model.ensemble else Scorer)(engine, model, relation, typed)
