"""Adds to a scoring query why each row has its score."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from sqltree.model.rules import plain
from sqltree.score.compile.bindings import Bindings, case_when
from sqltree.score.compile.raw_score import raw_score, score_name
from sqltree.score.explain import reason_codes
from sqltree.score.explain.attribution import all_columns, tested_contributors
from sqltree.score.explain.top_features import explanation, reason_choices
from sqltree.score.run.paths import with_path
from sqltree.score.run.scorer import Scorer


class Request(NamedTuple):
    explain: bool = False
    reasons: int = 0
    contributions: bool = False


class Explained(NamedTuple):
    """A query, and expressions over it for what was requested."""

    scored: str
    reason: str | None
    reasons: dict[str, str]
    contributions: list[str]
    """One for each of the `frame_names`."""


def explained(
    scorer: Scorer, request: Request, about: int | None, query: Callable[..., str] | None = None
) -> Explained:
    """Explains the score of the class `about`, or where there is none, of the class that the row is given.

    `query` stands for `Scorer.query`, where the caller needs more columns of it.
    """
    model, dialect, query = scorer.model, scorer.dialect, query or scorer.query
    is_by_row = bool(model.classes) and about is None
    has_parts = request.contributions or (model.ensemble is not None and any(request))
    scored = query(prediction=True) if is_by_row and has_parts else query()
    classes = range(len(model.classes)) if is_by_row else [about]
    bindings = Bindings(dialect, in_query=True, prefix="sqltree_why")

    def by_class(answers: Sequence[str]) -> str:
        return case_when([f"label = {at}" for at in range(len(answers) - 1)], answers)

    reason, reasons, contributions = None, {}, []
    if has_parts:
        base = by_class([dialect.factor(raw_score(model, each).base) for each in classes])
        parts = scorer.contributions(bindings, classes) if tested_contributors(model) else []
        contributions = all_columns(model, dialect, parts, base)
        scored = bindings.query(scored)
    if model.ensemble is None:
        if request.explain:
            scored, reason = with_path(scorer, scored), "reason"
        if request.reasons:
            reasons = reason_codes.expressions(model, scorer.conditions, request.reasons)
        return Explained(scored, reason, reasons, contributions)

    score = raw_score(model, classes[0])
    if request.explain:
        bindings = Bindings(dialect, in_query=True, prefix="sqltree_explained")
        heading = by_class([dialect.text(f"{plain(score_name(model, each))}: ") for each in classes])
        reason = f"{heading} || {explanation(model, scorer.conditions, bindings, score, parts, base)}"
        scored = bindings.query(scored)
    if request.reasons:
        bindings = Bindings(dialect, in_query=True, prefix="sqltree_reasons")
        count = min(request.reasons, len(parts))
        choices = reason_choices(model, scorer.conditions, bindings, score, parts, count, model)
        words = [case_when(*each) for each in choices] + [dialect.null_text()] * (request.reasons - count)
        reasons = {f"reason_{rank}": each for rank, each in enumerate(words, 1)}
        scored = bindings.query(scored)
    return Explained(scored, reason, reasons, contributions)
