"""Two models on the same rows, in one query."""

from collections.abc import Mapping, Sequence

from sqltree.score.run.ensemble_scorer import scorer_for
from sqltree.score.run.scorer import Scorer


def paired(
    first: Scorer,
    second: Scorer,
    kept: Sequence[str],
    carry: Mapping[str, str] | None = None,
    **request: bool,
) -> str:
    """The second's `Scorer.query`, with the first's `stop` and `kept` columns as `stop_a` and so on.

    Both are over one relation, and `carry` holds expressions over it.
    """
    carry = dict(carry or {})
    handed = {name: f"b{at}" for at, name in enumerate(second.aliases)}
    inputs = {handed[name]: second.typed[alias] for name, alias in second.aliases.items()}
    scored = first.query(inputs | carry, **request)
    after = scorer_for(second.engine, second.model, f"({scored}) AS first_model", handed)
    return after.query(
        {f"{name}_a": name for name in ("stop", *kept)} | {name: name for name in carry}, **request
    )
