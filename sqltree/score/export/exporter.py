"""A model as SQL for other people's queries."""

from sqltree.errors import SqlTreeError, unknown
from sqltree.model import Model, decision
from sqltree.model.spread import FIGURES
from sqltree.score.compile.conditions import Conditions
from sqltree.score.compile.inlined_ensemble import InlinedEnsemble
from sqltree.score.compile.names import added_name, check_distinct_inputs
from sqltree.score.compile.raw_score import class_of, raw_score
from sqltree.score.compile.refusals import check_is_tree
from sqltree.score.explain import attribution, reason_codes
from sqltree.score.export.ensemble import EnsembleExport, inlined_if_small
from sqltree.score.export.selects import is_template, named, select, table_name
from sqltree.score.export.statements import StagedEnsemble
from sqltree.score.export.tree import TreeExport
from sqltree.sql.dialects import Dialect, Tuning, dialect_named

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
    tuning: Tuning | None = None,
) -> str:
    """Where `model` has been renamed for a table, reasons keep the names of the `original`."""
    export = Export(
        model, dialect_named(dialect, style, case_sensitive, tuning), blend and output != "reasons"
    )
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
    tuning: Tuning | None = None,
) -> list[str]:
    """An ensemble's SQL in as many statements as keep each within the engine's limits."""
    if model.ensemble is None:
        raise SqlTreeError("Only an ensemble can be divided among statements. For one tree, use to_sql.")
    if is_template(table) or is_template(into):
        raise SqlTreeError("`table` and `into` must be the names of tables here, and cannot be templates.")
    spelling = dialect_named(dialect, "exact", case_sensitive, tuning)
    if table_name(spelling, table).casefold() == table_name(spelling, into).casefold():
        raise SqlTreeError(
            f"`into` is the table to create, so it cannot be {table!r}, which is to be scored."
        )
    staged = StagedEnsemble(model, Conditions(model, spelling))
    columns = Export(model, spelling, False, staged).columns(output, label, top, original or model)
    statements = staged.statements(columns, table, into)
    if excess := next(filter(None, map(spelling.check_size, statements)), None):
        raise SqlTreeError(
            f"A part of this ensemble is by itself too long for {spelling.title}: {excess}. "
            "Train smaller trees with max_leaves, or score a Parquet export with score_into."
        )
    return statements


class Export:
    """A model's answers as expressions of one dialect."""

    def __init__(
        self, model: Model, dialect: Dialect, blend: bool, inlined: InlinedEnsemble | None = None
    ) -> None:
        if dialect.is_plain:
            check_is_tree(model, "plain")
        check_distinct_inputs(model, dialect)
        self.model, self.dialect, self.blend = model, dialect, blend and model.is_fractional
        conditions = Conditions(model, dialect)
        self._answers: TreeExport | EnsembleExport = TreeExport(self.model, conditions, self.blend)
        if model.ensemble:
            self._answers = EnsembleExport(model, conditions, inlined or inlined_if_small(model, conditions))

    def listed(self, output: str, label: object, top: int | None, original: Model, is_bare: bool) -> str:
        """What follows SELECT. Where it `is_bare`, an output of one column is not given a name."""
        model, dialect = self.model, self.dialect
        if (
            output == "contributions"
            and isinstance(self._answers, EnsembleExport)
            and self._answers.is_packed
        ):
            _check(output, label, top)
            position = _scored_class(model, output, label)
            names = [added_name(model, dialect, each) for each in attribution.column_names(original, dialect)]
            base = dialect.factor(raw_score(model, position).base)
            fields = attribution.all_columns(model, dialect, model.tested_features, base)
            return self._answers.unnested(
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
        parts = self._answers.contributions(position)
        full = attribution.all_columns(model, dialect, parts, dialect.factor(raw_score(model, position).base))
        return dict(zip(attribution.column_names(original, dialect), full, strict=True))

    def column(self, output: str, label: object = None) -> tuple[str, str]:
        """The name and the expression of an output that is one column."""
        model, answers = self.model, self._answers
        if output == "node" or output in FIGURES:
            check_is_tree(model, "node" if output == "node" else "interval")
            assert isinstance(answers, TreeExport)
            return ("node_id", answers.node_id()) if output == "node" else (output, answers.spread(output))
        if output == "prediction":
            return output, answers.prediction()
        if output == "score":
            return output, answers.score(_scored_class(model, output, label))
        position = _class_position(model, label)
        return f"probability_{model.classes[position]}", answers.number(position)

    def reasons(self, top: int | None, original: Model) -> dict[str, str]:
        count = reason_codes.checked_top(self.model, reason_codes.DEFAULT_TOP if top is None else top)
        return self._answers.reasons(count, original)

    def within_limits(self, sql: str) -> str:
        excess = self.dialect.check_size(sql)
        if excess and self.model.ensemble:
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
