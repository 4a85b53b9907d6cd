"""From an ensemble's scores to its probabilities, its class or its number, in any dialect."""

from collections.abc import Sequence

from sqltree.model import TIE, Model, decision
from sqltree.model.ensemble import LARGEST_LOG
from sqltree.score.compile.steps import Steps, first_of
from sqltree.sql.render import added


def answers(model: Model, steps: Steps, scores: Sequence[str]) -> list[str]:
    """As `EnsembleData.answers`, over the names of the `scored_classes`' scores. No exponential overflows."""
    assert model.ensemble is not None
    link, exp, factor = model.ensemble.link, steps.dialect.exp.format, steps.dialect.factor
    zero, one, largest = factor(0.0), factor(1.0), f"{LARGEST_LOG:g}"
    score = scores[0]
    if link == "identity":
        return [f"({one} - {score})", score] if len(model.classes) == 2 else list(scores)

    def bounded(power: str, low: str, high: str, between: str) -> str:
        return first_of([f"{power} < -{largest}", f"{power} > {largest}"], [low, high, between])

    if link == "exp":
        return [bounded(score, zero, exp(factor(LARGEST_LOG)), exp(score))]
    if link == "logistic":
        return [
            bounded(score, one, zero, f"{one} / (1 + {exp(score)})"),
            bounded(score, zero, one, f"{one} / (1 + {exp('-' + score)})"),
        ]
    (top,) = steps.name("top", [steps.greatest(scores)])
    logs = [f"{each} - {top}" for each in scores]
    odds = steps.name(
        "odds", [f"CASE WHEN {log} < -{largest} THEN {zero} ELSE {exp(log)} END" for log in logs]
    )
    (total,) = steps.name("total", [added(odds)])
    return [f"({each} / {total})" for each in odds]


def decided(model: Model, steps: Steps, probabilities: Sequence[str]) -> tuple[list[str], list[int]]:
    """Tests, and for each the class of a row that first passes it; then the class of all other rows."""
    factor = steps.dialect.factor
    tests, classes = [], decision.contenders(model)
    merits = [
        added(
            [
                probabilities[at] + ("" if times == 1 else f" * {factor(times)}")
                for at, times in decision.factors(model, each).items()
            ]
            or [factor(0.0)]
        )
        for each in classes
    ]
    if len(merits) == 2:
        tests = [f"{merits[0]} >= {merits[1]} - {factor(TIE)}"]
    elif len(merits) > 2:
        (best,) = steps.name("best", [steps.greatest(merits)])
        tests = [f"{merit} >= {best} - {factor(TIE)}" for merit in merits[:-1]]
    least = decision.cutoff(model)
    if least is None or model.positive is None:
        return tests, classes
    return [f"{probabilities[model.positive]} >= {factor(least)}", *tests], [model.positive, *classes]
