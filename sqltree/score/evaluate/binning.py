"""What drift compares, as SQL: each subject's value, and the bin of a distribution that it falls in."""

import math
from collections.abc import Mapping, Sequence
from types import SimpleNamespace
from typing import NamedTuple

from sqltree.engines.base import Engine
from sqltree.model import Column, Model
from sqltree.model.distributions import Distribution
from sqltree.score.compile.bindings import case_when
from sqltree.sql.dialects import dialect_named
from sqltree.sql.render import literal, macros

MISSING, UNSEEN = -1, -2
NO_SEGMENT = "CAST(NULL AS STRING)"
_TINY = 1e-100


class Score(NamedTuple):
    """Expressions over a scored query's `p0`, `p1`, ... or `value`, and the position or number `actual`."""

    value: str
    """A number, or a class as text."""
    is_number: bool
    sums: dict[str, str]
    """Terms by weight: the score and the outcome less `centre_of`, their `squared`, and `known`."""


def score_of(engine: Engine, model: Model, label: str | None) -> Score:
    """`label` is the class whose probability is the score, if there is one."""
    offset, count = literal(centre_of(model)), len(model.classes)
    if not model.classes:
        value, deviation, outcome = "value", f"(value - {offset})", f"(actual - {offset})"
    elif label is not None:
        position = model.classes.index(label)
        value = deviation = f"p{position}"
        outcome = f"CAST(actual = {position} AS INTEGER)"
    else:
        best = dialect_named(engine.dialect).greatest([f"p{at}" for at in range(count)])
        chosen = case_when(
            [f"p{at} >= {best} - 1e-9" for at in range(count - 1)], list(map(str, range(count)))
        )
        value = engine.render(
            "score/compile/label.sql", classes=model.classes, sql_type="VARCHAR", label=chosen
        )
        deviation, outcome = "0e0", f"CAST(actual = {chosen} AS INTEGER)"
    terms = {"scores": deviation, "score_squares": squared(model, deviation), "outcomes": outcome}
    terms |= {"outcome_squares": squared(model, outcome), "known": "CAST(actual IS NOT NULL AS INTEGER)"}
    sums = {name: f"w * coalesce({term}, 0)" for name, term in terms.items()}
    return Score(value, label is not None or not model.classes, sums)


def outcome_sums(model: Model) -> dict[str, str]:
    """Terms by weight of a number `actual`."""
    deviation = f"coalesce(actual - {literal(centre_of(model))}, 0)"
    return {"outcomes": f"w * {deviation}", "outcome_squares": f"w * {squared(model, deviation)}"}


def squared(model: Model, deviation: str) -> str:
    """In the model's `unit_of`."""
    scaled = f"({deviation} / {literal(unit_of(model))})"
    return f"{scaled} * {scaled}"


def moments(total: float, squares: float, weight: float, model: Model) -> tuple[float, float]:
    """The mean and the standard deviation, from sums about `centre_of`."""
    shift, unit = total / weight, unit_of(model)
    return centre_of(model) + shift, unit * math.sqrt(
        max(0.0, squares / weight - shift / unit * shift / unit)
    )


def unit_of(model: Model) -> float:
    """1, or the size of a target so tiny that its squares would vanish."""
    size = 0.0 if model.classes else abs(centre_of(model))
    if model.classes or size >= _TINY:
        return 1.0
    size = max(size, *(abs(node.value or 0.0) for node in model.trees[0].nodes))
    return size if 0 < size < _TINY else 1.0


def centre_of(model: Model) -> float:
    """A number near the target's mean. Sums are taken about it, so that a large mean costs no precision."""
    if model.classes:
        return 0.0
    return (model.ensemble.mean if model.ensemble else model.trees[0].nodes[0].value) or 0.0


def feature_value(engine: Engine, column: Column, sql: str) -> str:
    """A DOUBLE, or the text of a category."""
    if not column.is_ordered:
        return dialect_named(engine.dialect).verbatim(f"({sql})")
    if column.kind != "numeric":
        sql = macros("engine.sql", engine.dialect).units(sql, column)
    return f"CAST({sql} AS DOUBLE)"


def bin_position(engine: Engine, distribution: Distribution, value: str, is_number: bool) -> str:
    """Among the distribution's bins; or MISSING; or UNSEEN for a category that has none of its own."""
    bins = list(enumerate(distribution.bins))
    if is_number:
        tests = [(f"{value} <= {literal(each.upper)}", at) for at, each in bins if each.upper is not None]
        last = max((at for at, each in bins if each.kind == "range"), default=UNSEEN)
    else:
        text = dialect_named(engine.dialect).text
        tests = [(f"{value} = {text(each.category)}", at) for at, each in bins if each.category is not None]
        last = UNSEEN
    arms = [(f"{value} IS NULL", MISSING), *tests]
    return case_when([test for test, _ in arms], [*(str(at) for _, at in arms), str(last)])


Counts = dict[int, SimpleNamespace]
"""The sums of score/evaluate/bin_counts.sql, by bin."""


def bin_counts(
    engine: Engine, rows: str, bins: Sequence[str], sums: Mapping[str, str]
) -> dict[str | None, list[Counts]]:
    """For each segment, the counts of each of the expressions `bins`."""
    found: dict[str | None, list[Counts]] = {}
    sql = engine.render("score/evaluate/bin_counts.sql", rows=rows, bins=dict(enumerate(bins)), sums=sums)
    for record in engine.records(sql):
        found.setdefault(record.segment, [{} for _ in bins])[record.f][record.bin] = record
    return found


def cluster_sizes(
    engine: Engine, relation: str, entity: Sequence[str], segment: str = NO_SEGMENT, stride: int = 1
) -> dict[str | None, float]:
    """The rows of one customer are not so many pieces of evidence, so counts are divided by this."""
    if not entity:
        return {}
    values = {"relation": relation, "entity": entity, "segment": segment, "stride": stride}
    return dict(engine.run("score/evaluate/cluster_sizes.sql", **values))
