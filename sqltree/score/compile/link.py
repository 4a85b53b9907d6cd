"""The inverse link function: from an ensemble's raw scores to its probabilities or its number."""

from collections.abc import Sequence

from sqltree.model import Model
from sqltree.model.ensemble import LARGEST_LOG
from sqltree.score.compile.bindings import Bindings, case_when
from sqltree.sql.render import added


def inverse_link(model: Model, bindings: Bindings, scores: Sequence[str]) -> list[str]:
    """As `EnsembleData.answers`, over the names of the `scored_classes`' scores. No exponential overflows."""
    assert model.ensemble is not None
    link, exp, factor = model.ensemble.link, bindings.dialect.exp.format, bindings.dialect.factor
    zero, one, largest = factor(0.0), factor(1.0), f"{LARGEST_LOG:g}"
    score = scores[0]
    if link == "identity":
        return [f"({one} - {score})", score] if len(model.classes) == 2 else list(scores)

    def clipped(power: str, low: str, high: str, between: str) -> str:
        return case_when([f"{power} < -{largest}", f"{power} > {largest}"], [low, high, between])

    if link == "exp":
        return [clipped(score, zero, exp(factor(LARGEST_LOG)), exp(score))]
    if link == "square":
        return [f"({score} * ABS({score}))"]
    if link in ("logistic", "expit"):
        positive = clipped(score, zero, one, f"{one} / (1 + {exp('-' + score)})")
        if link == "expit":
            return [positive]
        negative = clipped(score, one, zero, f"{one} / (1 + {exp(score)})")
        return [negative, positive] if model.positive else [positive, negative]
    top = bindings.bind_greatest("top", scores)
    # Softmax, less the greatest score so that nothing overflows.
    logs = [f"{each} - {top}" for each in scores]
    odds = bindings.bind(
        "odds", [f"CASE WHEN {log} < -{largest} THEN {zero} ELSE {exp(log)} END" for log in logs]
    )
    (total,) = bindings.bind("total", [added(odds)])
    return [f"({each} / {total})" for each in odds]
