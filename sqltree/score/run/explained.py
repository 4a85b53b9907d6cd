"""Adds to a scoring query why each row has its score."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from sqltree.model.rules import plain
from sqltree.score.compile.bindings import Bindings, case_when
from sqltree.score.compile.raw_score import raw_score, score_name
from sqltree.score.explain import reason_codes
from sqltree.score.explain.attribution import Attribution, all_columns, tested_contributors
from sqltree.score.explain.top_features import explanation, reason_choices, reason_groups
from sqltree.score.run.paths import with_path
from sqltree.score.run.scorer import Scorer
from sqltree.score.run.shap import with_shap


class Request(NamedTuple):
    explain: bool = False
    reasons: int = 0
    contributions: bool = False
    attribution: Attribution = Attribution()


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
    method, codes = request.attribution
    # A single tree's path says why by itself, in its own conditions.
    ranks_parts = request.reasons and (model.ensemble or method != "path" or codes)
    has_parts = request.contributions or ranks_parts or (request.explain and model.ensemble)
    scored = query(prediction=True) if is_by_row and has_parts else query()
    classes = range(len(model.classes)) if is_by_row else [about]
    score, bindings = raw_score(model, classes[0]), Bindings(dialect, in_query=True, prefix="sqltree_why")

    def by_class(answers: Sequence[str]) -> str:
        return case_when([f"label = {at}" for at in range(len(answers) - 1)], answers)

    reason, reasons, contributions = None, {}, []
    if has_parts:
        if method == "shap":
            scored, parts, bases = with_shap(scorer, scored, classes)
        else:
            parts = scorer.contributions(bindings, classes) if tested_contributors(model) else []
            bases = [raw_score(model, each).base for each in classes]
        base = by_class(list(map(dialect.factor, bases)))
        scored, contributions = bindings.query(scored), all_columns(model, dialect, parts, base)
    if request.explain and model.ensemble:
        bindings = Bindings(dialect, in_query=True, prefix="sqltree_explained")
        heading = by_class([dialect.text(f"{plain(score_name(model, each))}: ") for each in classes])
        reason = f"{heading} || {explanation(model, scorer.conditions, bindings, score, parts, base)}"
        scored = bindings.query(scored)
    elif request.explain:
        scored, reason = with_path(scorer, scored), "reason"
    if ranks_parts:
        bindings = Bindings(dialect, in_query=True, prefix="sqltree_reasons")
        groups = reason_groups(model, scorer.conditions, codes, model)
        words = [case_when(*each) for each in reason_choices(bindings, score, parts, groups, request.reasons)]
        words += [dialect.null_text()] * (request.reasons - len(words))
        scored, reasons = bindings.query(scored), {f"reason_{at}": each for at, each in enumerate(words, 1)}
    elif request.reasons:
        reasons = reason_codes.expressions(model, scorer.conditions, request.reasons)
    return Explained(scored, reason, reasons, contributions)
