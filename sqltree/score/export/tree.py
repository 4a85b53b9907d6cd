"""A model as SQL for other people's queries."""

import warnings
from collections.abc import Callable
from functools import partial

from sqltree.errors import SqlTreeError, SqlTreeWarning, unknown
from sqltree.model import TIE, Model, Node, decision
from sqltree.model.rounding import rounded
from sqltree.model.spread import FIGURES, check_has_quantiles, spread
from sqltree.score.compile import blends
from sqltree.score.compile.cases import case
from sqltree.score.compile.conditions import Conditions
from sqltree.score.compile.refusals import check_is_tree
from sqltree.score.compile.routes import Stop
from sqltree.score.compile.sums import class_of, probability_of, score_of, value_of
from sqltree.score.compile.walks import Walk, answers, is_large
from sqltree.score.compile.written import Written
from sqltree.score.explain import attribution, reason_codes
from sqltree.score.export.ensemble import EnsembleExport, written_if_small
from sqltree.score.export.selects import added_name, is_template, named, select, table_name
from sqltree.score.export.staged import Staged
from sqltree.sql.dialects import Dialect, dialect_named
from sqltree.sql.render import render

OUTPUTS = ("prediction", "probability", "node", "reasons", "score", "contributions", *FIGURES)
_OF_A_CLASS = ("probability", "score", "contributions")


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
    listed = export.listed(output, label, top, original or model, is_bare=table is None)
    return export.within_limits(listed if table is None else select(model, export.dialect, listed, table))


def to_statements(
    model: Model,
    dialect: str = "duckdb",
    output: str = "prediction",
    *,
    table: str,
    into: str,
    label: object = None,
    case_sensitive: bool | None = None,
    top: int | None = None,
    original: Model | None = None,
) -> list[str]:
    """An ensemble's SQL in as many statements as keep each within the engine's limits."""
    if model.ensemble is None:
        raise SqlTreeError("Only an ensemble can be divided among statements. For one tree, use to_sql.")
    if is_template(table) or is_template(into):
        raise SqlTreeError("`table` and `into` must be the names of tables here, and cannot be templates.")
    spelling = dialect_named(dialect, "exact", case_sensitive)
    if table_name(spelling, table).casefold() == table_name(spelling, into).casefold():
        raise SqlTreeError(
            f"`into` is the table to create, so it cannot be {table!r}, which is to be scored."
        )
    staged = Staged(model, Conditions(model, spelling))
    columns = Export(model, spelling, False, staged).columns(output, label, top, original or model)
    statements = staged.statements(columns, table, into)
    if excess := next(filter(None, map(spelling.check_size, statements)), None):
        raise SqlTreeError(
            f"A part of this ensemble is by itself too long for {spelling.title}: {excess}. "
            "Train smaller trees with max_leaves, or score a Parquet export with score_into."
        )
    return statements


class Export:
    """A model's answers as expressions of one dialect. Its `model` has the thresholds that are written."""

    def __init__(self, model: Model, dialect: Dialect, blend: bool, written: Written | None = None) -> None:
        if dialect.is_plain:
            check_is_tree(model, "plain")
        self.dialect = dialect
        self.model = rounded(model) if dialect.is_plain else model
        self.blend = blend and model.is_fractional and not dialect.is_plain
        self._conditions = Conditions(self.model, dialect)
        self._ensemble = model.ensemble and EnsembleExport(
            model, self._conditions, written or written_if_small(model, self._conditions)
        )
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

    def listed(self, output: str, label: object, top: int | None, original: Model, is_bare: bool) -> str:
        """What follows SELECT. Where it `is_bare`, an output of one column is not given a name."""
        model, dialect = self.model, self.dialect
        if output == "contributions" and self._ensemble and self._ensemble.is_walked:
            _check(output, label, top)
            position = _scored_class(model, output, label)
            names = [added_name(model, dialect, each) for each in attribution.column_names(original, dialect)]
            base = dialect.factor(score_of(model, position).base)
            fields = attribution.in_full(model, dialect, model.tested_features, base)
            return self._ensemble.unnested(
                position, dict(zip(map(dialect.identifier, names), fields, strict=True))
            )
        columns = self.columns(output, label, top, original)
        if is_bare and output not in ("reasons", "contributions"):
            return next(iter(columns.values()))
        return named(model, dialect, columns)

    def columns(self, output: str, label: object, top: int | None, original: Model) -> dict[str, str]:
        """The expressions of any output, by their names."""
        _check(output, label, top)
        if output == "reasons":
            return self.reasons(top, original)
        if output != "contributions":
            return dict([self.column(output, label)])
        model, dialect = self.model, self.dialect
        position = _scored_class(model, output, label)
        if self._ensemble:
            parts = self._ensemble.contributions(position)
        else:
            parts = attribution.of_tree(model, self._conditions, position, self.blend)
        full = attribution.in_full(model, dialect, parts, dialect.factor(score_of(model, position).base))
        return dict(zip(attribution.column_names(original, dialect), full, strict=True))

    def column(self, output: str, label: object = None) -> tuple[str, str]:
        """The name and the expression of an output that is one column."""
        model, conditions, ensemble = self.model, self._conditions, self._ensemble
        if output == "node":
            check_is_tree(model, "node")
            return "node_id", case(model, conditions, lambda stop: str(stop.node.id))
        if output in FIGURES:
            check_is_tree(model, "interval")
            return output, _spread(model, conditions, output, self.blend)
        if output == "prediction":
            return output, ensemble.prediction() if ensemble else _prediction(model, conditions, self.blend)
        position = _scored_class(model, output, label) if output == "score" else _class_position(model, label)
        if ensemble:
            sql = ensemble.score(position) if output == "score" else ensemble.number(position)
        else:
            sql = _number(model, conditions, score_of(model, position).worth, self.blend, position)
        return output if output == "score" else f"probability_{model.classes[position or 0]}", sql

    def reasons(self, top: int | None, original: Model) -> dict[str, str]:
        count = reason_codes.check(self.model, reason_codes.USUAL if top is None else top)
        if self._ensemble:
            return self._ensemble.reasons(count, original)
        return reason_codes.expressions(self.model, self._conditions, count, original)

    def within_limits(self, sql: str) -> str:
        excess = self.dialect.check_size(sql)
        if excess and self._ensemble:
            raise SqlTreeError(
                f"This ensemble's SQL is too long for {self.dialect.title}: {excess}. Use to_statements with "
                "`table` and `into` for several statements that each fit, or score a Parquet export with "
                "score_into."
            )
        if excess:
            raise SqlTreeError(
                f"This tree's SQL is too long for {self.dialect.title}: {excess}. "
                + ("Use blend=False, train" if self.blend else "Train")
                + " a smaller tree with max_leaves, or score a Parquet export with score_into."
            )
        return sql


def _check(output: str, label: object, top: object) -> None:
    if output not in OUTPUTS:
        raise unknown("output", output, OUTPUTS)
    if top is not None and output != "reasons":
        raise SqlTreeError(
            f"`top` is the number of reasons for output='reasons', and has no use with {output!r}."
        )
    if label is not None and output not in _OF_A_CLASS:
        raise SqlTreeError(
            "`label` names the class for output='probability', 'score' or 'contributions', "
            f"and has no use with {output!r}."
        )


def _scored_class(model: Model, output: str, label: object) -> int | None:
    position = class_of(model, label)
    if model.classes and position is None:
        raise SqlTreeError(f"output={output!r} needs the class as `label`, such as {model.classes[-1]!r}.")
    return position


def macro_body(model: Model, parameter: str, probability: int | None = None) -> str:
    """The prediction in the target's own type, over a row that is passed to a DuckDB macro as a struct.

    Given a class's position as `probability`, it is the probability of that class.
    """
    duckdb = dialect_named("duckdb")
    conditions = Conditions(model, duckdb, lambda column: f"{parameter}[{duckdb.text(column.name)}]")
    if model.ensemble is not None:
        walked = EnsembleExport(model, conditions, None)
        sql = walked.prediction() if probability is None else walked.number(probability)
    elif is_large(model):
        return _walked(model, Walk(model, conditions), probability)
    elif probability is not None:
        sql = _number(model, conditions, partial(probability_of, probability), model.is_fractional)
    else:
        sql = _prediction(model, conditions, model.is_fractional)
    is_number = probability is not None or model.task == "regression"
    return f"CAST({sql} AS {'DOUBLE' if is_number else model.target.sql_type})"


def _walked(model: Model, walk: Walk, probability: int | None) -> str:
    """DuckDB reads all of a file's macros whenever it is opened, and a walk is quick to read."""
    if probability is not None or model.task == "regression":
        return f"{walk.blend(lambda node: (answers(node)[probability or 0],))}[1]"
    if model.is_fractional:
        label = walk.decided(walk.blend(answers))
    else:
        label = f"CAST({walk.blend(lambda node: (node.label or 0,))}[1] AS INTEGER)"
    return render(
        "score/compile/label.sql", classes=model.classes, sql_type=model.target.sql_type, label=label
    )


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
            "score/compile/argmax.sql", engine=dialect.name, labels=[*labels.values()], blends=each, tie=tie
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
        raise SqlTreeError(
            f"A regression {'model' if model.ensemble else 'tree'} has no probabilities. "
            "Use output='prediction'."
        )
    if label is None:
        example = model.classes[-1 if model.positive is None else model.positive]
        raise SqlTreeError(f"output='probability' needs the class as `label`, such as {example!r}.")
    return decision.class_position(model, label)
