"""A model as SQL for other people's queries."""

import warnings
from collections.abc import Callable
from functools import partial

from sqltree.errors import SqlTreeError, SqlTreeWarning, unknown
from sqltree.model import TIE, Model, Node, decision
from sqltree.model.rounding import rounded
from sqltree.model.spread import FIGURES, check_has_quantiles, spread
from sqltree.score import blends, reason_codes
from sqltree.score.cases import case
from sqltree.score.conditions import Conditions
from sqltree.score.routes import Stop
from sqltree.score.selects import named, select
from sqltree.score.sums import probability_of, value_of
from sqltree.score.walks import Walk, answers, is_large
from sqltree.sql.dialects import Dialect, dialect_named
from sqltree.sql.render import render

OUTPUTS = ("prediction", "probability", "node", "reasons", *FIGURES)


def to_sql(
    model: Model,
    dialect: str = "duckdb",
    output: str = "prediction",
    *,
    label: object = None,
    table: str | None = None,
    blend: bool = True,
    style: str = "exact",
    case_sensitive: bool | None = None,
    top: int | None = None,
    original: Model | None = None,
) -> str:
    """Where `model` has been renamed for a table, reasons keep the names of the `original`."""
    export = Export(model, dialect_named(dialect, style, case_sensitive), blend and output != "reasons")
    if output == "reasons" and label is None:
        columns = export.reasons(top, original or model)
        listed = named(model, export.dialect, columns)
        return export.within_limits(
            listed if table is None else select(model, export.dialect, columns, table)
        )
    if top is not None and output != "reasons":
        raise SqlTreeError(
            f"`top` is the number of reasons for output='reasons', and has no use with {output!r}."
        )
    name, sql = export.column(output, label)
    return export.within_limits(sql if table is None else select(model, export.dialect, {name: sql}, table))


class Export:
    """A model's answers as expressions of one dialect. Its `model` has the thresholds that are written."""

    def __init__(self, model: Model, dialect: Dialect, blend: bool) -> None:
        self.dialect = dialect
        self.model = rounded(model) if dialect.is_plain else model
        self.blend = blend and model.is_fractional and not dialect.is_plain
        self._conditions = Conditions(self.model, dialect)
        has_blended = model.is_fractional and any(
            node.n_missing for tree in model.trees for node in tree.nodes
        )
        if blend and has_blended and not self.blend:
            warnings.warn(
                "This tree blends its branches for a missing value, but with style='plain' such a row takes "
                "the heaviest branch, and may differ from predict. Accept that with blend=False, or use "
                "style='exact'.",
                SqlTreeWarning,
                stacklevel=4,
            )

    def column(self, output: str, label: object = None) -> tuple[str, str]:
        """The name and the expression of an output."""
        model, conditions = self.model, self._conditions
        if output not in OUTPUTS:
            raise unknown("output", output, OUTPUTS)
        if label is not None and output != "probability":
            raise SqlTreeError(
                f"`label` names the class for output='probability', and has no use with {output!r}."
            )
        if output == "reasons":
            raise SqlTreeError("output='reasons' has several columns, and only to_sql writes them.")
        if output == "node":
            return "node_id", case(model, conditions, lambda stop: str(stop.node.id))
        if output == "probability":
            position = _class_position(model, label)
            sql = _number(model, conditions, partial(probability_of, position), self.blend, position)
            return f"probability_{model.classes[position]}", sql
        if output in FIGURES:
            return output, _spread(model, conditions, output, self.blend)
        return "prediction", _prediction(model, conditions, self.blend)

    def reasons(self, top: int | None, original: Model) -> dict[str, str]:
        count = reason_codes.check(self.model, reason_codes.USUAL if top is None else top)
        return reason_codes.expressions(self.model, self._conditions, count, original)

    def within_limits(self, sql: str) -> str:
        if excess := self.dialect.check_size(sql):
            raise SqlTreeError(
                f"This tree's SQL is too long for {self.dialect.title}: {excess}. "
                + ("Use blend=False, train" if self.blend else "Train")
                + " a smaller tree with max_leaves, or score a Parquet export with score_into."
            )
        return sql


def macro_body(model: Model, parameter: str, probability: int | None = None) -> str:
    """The prediction in the target's own type, over a row that is passed to a DuckDB macro as a struct.

    Given a class's position as `probability`, it is the probability of that class.
    """
    duckdb = dialect_named("duckdb")
    conditions = Conditions(model, duckdb, lambda column: f"{parameter}[{duckdb.text(column.name)}]")
    if is_large(model):
        return _walked(model, Walk(model, conditions), probability)
    if probability is not None:
        sql = _number(model, conditions, partial(probability_of, probability), model.is_fractional)
        return f"CAST({sql} AS DOUBLE)"
    sql = _prediction(model, conditions, model.is_fractional)
    return f"CAST({sql} AS {'DOUBLE' if model.task == 'regression' else model.target.sql_type})"


def _walked(model: Model, walk: Walk, probability: int | None) -> str:
    """DuckDB reads all of a file's macros whenever it is opened, and a walk is quick to read."""
    if probability is not None or model.task == "regression":
        return f"{walk.blend(lambda node: (answers(node)[probability or 0],))}[1]"
    if model.is_fractional:
        label = walk.decided(walk.blend(answers))
    else:
        label = f"CAST({walk.blend(lambda node: (node.label or 0,))}[1] AS INTEGER)"
    return render("score/label.sql", classes=model.classes, sql_type=model.target.sql_type, label=label)


def _merit(model: Model, position: int, node: Node) -> float:
    return decision.merit(model, position, node.probabilities)


def _lead(model: Model, first: int, second: int, node: Node) -> float:
    return _merit(model, first, node) - _merit(model, second, node)


def _spread(model: Model, conditions: Conditions, name: str, halt: bool) -> str:
    """Quantiles cannot be blended, so a row that would be takes those of the split where it divides."""
    if name != "std" or model.task != "regression":
        check_has_quantiles(model)

    def answer(stop: Stop) -> str:
        return conditions.dialect.double(spread(model.trees[stop.tree], stop.node)[name])

    return case(model, conditions, answer, halt=halt)


def _number(
    model: Model,
    conditions: Conditions,
    worth: Callable[[Node], float],
    blend: bool,
    about: int | None = None,
) -> str:
    if blend:
        return blends.blend(model, conditions, worth)
    return case(model, conditions, lambda stop: conditions.dialect.double(worth(stop.node)), about=about)


def _prediction(model: Model, conditions: Conditions, blend: bool) -> str:
    if model.task == "regression":
        return _number(model, conditions, value_of, blend)
    dialect = conditions.dialect
    labels = [dialect.value(model.target, label) for label in model.classes]
    if not blend or len(labels) == 1 or (len(model.trees) == 1 and model.trees[0].depth == 0):
        return case(model, conditions, lambda stop: labels[stop.node.label or 0])
    best = _best(model, conditions, {each: labels[each] for each in decision.contenders(model)})
    least = decision.cutoff(model)
    if least is None or model.positive is None:
        return best
    chance = blends.blend(model, conditions, partial(probability_of, model.positive))
    return f"CASE\nWHEN {chance} >= {dialect.factor(least)} THEN {labels[model.positive]}\nELSE {best}\nEND"


def _best(model: Model, conditions: Conditions, labels: dict[int, str]) -> str:
    """The label of the class whose blended merit is highest."""
    dialect, positions = conditions.dialect, list(labels)
    tie = dialect.factor(TIE)
    if len(labels) == 1:
        return labels[positions[0]]
    if len(labels) > 3:
        each = [blends.blend(model, conditions, partial(_merit, model, position)) for position in positions]
        return render(
            "score/argmax.sql", engine=dialect.name, labels=[*labels.values()], blends=each, tie=tie
        )
    # Up to three classes there are no more pairs than classes, so plain comparisons are as short.
    lines = ["CASE"]
    for at, first in enumerate(positions[:-1], 1):
        leads = (
            blends.blend(model, conditions, partial(_lead, model, first, later)) for later in positions[at:]
        )
        lines.append(f"WHEN {' AND '.join(f'{lead} >= -{tie}' for lead in leads)} THEN {labels[first]}")
    return "\n".join([*lines, f"ELSE {labels[positions[-1]]}", "END"])


def _class_position(model: Model, label: object) -> int:
    if model.task == "regression":
        raise SqlTreeError("A regression tree has no probabilities. Use output='prediction'.")
    if label is None:
        example = model.classes[-1 if model.positive is None else model.positive]
        raise SqlTreeError(f"output='probability' needs the class as `label`, such as {example!r}.")
    return decision.class_position(model, label)
