"""The query that runs an ensemble on a relation."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from sqltree.engines.base import Engine
from sqltree.model import Column, Model
from sqltree.score.compile.bindings import Bindings, case_when
from sqltree.score.compile.conditions import TypedConditions
from sqltree.score.compile.decision import decide
from sqltree.score.compile.inlined_ensemble import InlinedEnsemble, n_inlined_splits
from sqltree.score.compile.link import inverse_link
from sqltree.score.compile.packed_ensemble import PackedEnsemble
from sqltree.score.compile.raw_score import RawScore, raw_score, scored_classes
from sqltree.score.run.scorer import Scorer
from sqltree.score.run.unrolled import bind_scores, unrolled_depth

_MAX_BITS = 62
_CONTRIBUTIONS_SAVING = 10
"""Inlining pays for contributions on so many times fewer rows than it does for scores."""


class EnsembleScorer(Scorer):
    """The trees are packed, unless the engine is quicker to run them inlined, as on many rows."""

    @cached_property
    def packed(self) -> PackedEnsemble:
        return PackedEnsemble(self.model, self.conditions)

    def _query(
        self, carry: Mapping[str, str] | None, route: bool, prediction: bool, probabilities: bool
    ) -> str:
        """As for a tree. There is no one node where a row stops, so `stop` is NULL."""
        model, rows = self.model, self._typed_rows(carry)
        if not (prediction or probabilities):
            return rows
        bindings = Bindings(self.dialect, in_query=True)
        outputs = inverse_link(model, bindings, self._scores(bindings))
        if model.task == "regression":
            return bindings.query(rows, {self._rate: outputs[0]})
        outputs = bindings.bind("p", outputs)
        columns = dict(zip(self.probabilities, outputs, strict=True))
        if prediction:
            columns["label"] = case_when(*decide(model, bindings, outputs, range(len(outputs))))
        return bindings.query(rows, columns)

    def _typed_rows(self, carry: Mapping[str, str] | None) -> str:
        typed = {**self.typed, **(carry or {})}
        values: dict[str, Any] = {
            "stop": "CAST(NULL AS INTEGER)",
            "walked": None,
            "figures": {},
            "labels": [],
        }
        return self.engine.render("score/run/scored.sql", relation=self.relation, typed=typed, **values)

    def _scores(self, bindings: Bindings) -> list[str]:
        model, classes = self.model, scored_classes(self.model)
        if not self._is_inlined():
            if self._is_unrolled:
                return bind_scores(model, self.packed, classes, _BitConditions(self, bindings), bindings)
            return bindings.bind_list("scores", self.packed.scores(classes), len(classes))
        scores, inlined = [raw_score(model, each) for each in classes], self._inlined(bindings)
        return _totals(bindings, inlined, scores, list(map(inlined.terms, scores)))

    def contributions(self, bindings: Bindings, classes: Sequence[int | None]) -> list[str]:
        count = len(self.model.tested_features)
        if len(classes) > 1 or not self._is_inlined(_CONTRIBUTIONS_SAVING):
            listed = self.packed.contributions(classes[0], "label" if len(classes) > 1 else None)
            return bindings.bind_list("parts", listed, count)
        score, inlined = raw_score(self.model, classes[0])._replace(intercept=0.0), self._inlined(bindings)
        return _totals(bindings, inlined, [score] * count, inlined.contribution_terms(score))

    def _inlined(self, bindings: Bindings) -> InlinedEnsemble:
        return InlinedEnsemble(self.model, _BitConditions(self, bindings))

    def _is_inlined(self, saving: float = 1) -> bool:
        tuning, count = self.engine.tuning, n_inlined_splits(self.model)
        per_tree = count / len(self.model.trees)
        if count >= tuning.inlined_splits or per_tree > tuning.inlined_splits_per_tree:
            return False
        return self._has_rows(tuning.rows_per_inlined_split * per_tree / saving)

    @cached_property
    def _is_unrolled(self) -> bool:
        tuning, depths = self.engine.tuning, list(map(unrolled_depth, self.model.trees))
        return (
            sum(depths) < tuning.unrolled_levels
            and max(depths) <= 100
            and self._has_rows(tuning.unrolled_rows)
        )

    def _has_rows(self, count: float) -> bool:
        ((n_rows,),) = self.engine.run("score/run/few_rows.sql", relation=self.relation, most=round(count))
        return bool(n_rows == round(count))


def _totals(
    bindings: Bindings,
    inlined: InlinedEnsemble,
    scores: Sequence[RawScore],
    by_score: Sequence[Sequence[str]],
) -> list[str]:
    # As columns of their own, the members take DuckDB a fifth of the time to plan.
    names = iter(bindings.bind("member", [term for terms in by_score for term in terms]))
    totals = [
        inlined.total(each, [next(names) for _ in terms])
        for each, terms in zip(scores, by_score, strict=True)
    ]
    return bindings.bind("scores", totals)


class _BitConditions(TypedConditions):
    """Gives a row's category a bit, once, so that a subset is a mask and no split compares text."""

    def __init__(self, scorer: Scorer, bindings: Bindings) -> None:
        super().__init__(scorer.model, scorer.dialect, scorer.conditions.refer)
        self._bits = {
            column: {category: 2 << at for at, category in enumerate(categories)}
            for column, categories in scorer.model.named_categories.items()
            if len(categories) <= _MAX_BITS
        }
        cases = []
        for column, bits in self._bits.items():
            value = self.refer(column)
            tests = [f"{value} IS NULL", *(f"{value} = {self.dialect.text(each)}" for each in bits)]
            cases.append(f"CAST({case_when(tests, ['NULL', *map(str, bits.values()), '1'])} AS BIGINT)")
        self._names = dict(zip(self._bits, bindings.bind("bit", cases), strict=True))

    def _among(self, column: Column, operand: str, texts: list[str], is_negated: bool) -> str:
        if column not in self._bits:
            return super()._among(column, operand, texts, is_negated)
        mask = sum(self._bits[column][text] for text in texts)
        return f"({self._names[column]} & {mask}) {'=' if is_negated else '<>'} 0"


def scorer_for(engine: Engine, model: Model, relation: str, typed: Mapping[str, str]) -> Scorer:
    return (EnsembleScorer if model.ensemble else Scorer)(engine, model, relation, typed)
