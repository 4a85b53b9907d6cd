"""A model as SQL for other people's queries."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sqltree.errors import SqlTreeError, unknown
from sqltree.model import Model
from sqltree.model.spread import FIGURES
from sqltree.score.compile.bindings import Bindings, case_when
from sqltree.score.compile.conditions import Conditions
from sqltree.score.compile.inlined_ensemble import InlinedEnsemble
from sqltree.score.compile.names import added_name, check_distinct_inputs
from sqltree.score.compile.raw_score import class_of, raw_score
from sqltree.score.compile.refusals import check_is_tree
from sqltree.score.explain import reason_codes, shap
from sqltree.score.explain.attribution import Attribution, all_columns, column_names
from sqltree.score.explain.top_features import reason_choices, reason_groups
from sqltree.score.export.ensemble import EnsembleExport, inlined_if_small
from sqltree.score.export.selects import is_template, jinja_text, named, source, table_name
from sqltree.score.export.statements import StagedEnsemble, check_tables
from sqltree.score.export.tree import TreeExport
from sqltree.score.run.scorer import needed_columns
from sqltree.sql.dialects import Dialect, Tuning, dialect_named, exact_style

OUTPUTS = ("prediction", "probability", "node", "reasons", "score", "contributions", *FIGURES)
MAX_RANKED_REASONS = 6
"""Each rank nests a subquery in the last, and SQLite's parser holds few."""

_USES = {
    "label": ("probability", "score", "contributions"),
    "top": ("reasons",),
    "codes": ("reasons",),
    "method": ("reasons", "contributions"),
}


@dataclass(frozen=True)
class Outputs:
    """What to export. Where the model has been renamed for a table, words keep the `original`'s names."""

    original: Model
    names: Sequence[str]
    label: object
    top: int | None
    attribution: Attribution

    @classmethod
    def checked(
        cls,
        original: Model,
        output: str | Sequence[str],
        label: object = None,
        top: int | None = None,
        method: str = "path",
        codes: object = None,
    ) -> "Outputs":
        names = list(output) if isinstance(output, list | tuple) and output else [output]
        for name in names:
            if name not in OUTPUTS:
                raise unknown("output", name, OUTPUTS)
        given = {"label": label, "top": top, "codes": codes, "method": None if method == "path" else method}
        for option, outputs in _USES.items():
            if given[option] is not None and not set(outputs) & set(names):
                uses = " or ".join(map(repr, outputs))
                raise SqlTreeError(f"`{option}` is for output={uses}, and has no use with {output!r}.")
        if output == "probability" and label is None and original.classes:
            example = original.classes[-1 if original.positive is None else original.positive]
            raise SqlTreeError(f"output='probability' needs the class as `label`, such as {example!r}.")
        attribution = Attribution.checked(original, method, codes)
        return cls(original, list(dict.fromkeys(map(str, names))), label, top, attribution)


def to_sql(
    model: Model,
    dialect: str = "duckdb",
    output: str | Sequence[str] = "prediction",
    *,
    table: str | None = None,
    blend: bool = True,
    style: str = "exact",
    case_sensitive: bool | None = None,
    original: Model | None = None,
    tuning: Tuning | None = None,
    **options: Any,
) -> str:
    """`options` are those of `Outputs.checked`. Without a `table`, one column is given no name."""
    outputs = Outputs.checked(original or model, output, **options)
    export = Export(model, dialect_named(dialect, style, case_sensitive, tuning), blend)
    if table is None and isinstance(output, str) and output not in ("reasons", "contributions"):
        return export.within_limits(export.column(output, outputs.label)[1])
    if table is None:
        return export.within_limits(",\n".join(export.items(outputs)))
    columns, joined = export.select_parts(outputs)
    if is_template(table):
        columns, joined = jinja_text(columns), jinja_text(joined)
    return export.within_limits(f"SELECT {columns}\nFROM {source(model, export.dialect, table)}{joined}")


def to_statements(
    model: Model,
    dialect: str = "duckdb",
    output: str | Sequence[str] = "prediction",
    *,
    table: str,
    into: str,
    case_sensitive: bool | None = None,
    original: Model | None = None,
    tuning: Tuning | None = None,
    **options: Any,
) -> list[str]:
    """An ensemble's SQL in as many statements as keep each within the engine's limits."""
    if model.ensemble is None:
        raise SqlTreeError("Only an ensemble can be divided among statements. For one tree, use to_sql.")
    if is_template(table) or is_template(into):
        raise SqlTreeError("`table` and `into` must be the names of tables here, and cannot be templates.")
    outputs = Outputs.checked(original or model, output, **options)
    spelling = dialect_named(dialect, "exact", case_sensitive, tuning)
    check_tables(spelling, table, into)
    columns, joined = Export(model, spelling, False).select_parts(outputs)
    rows = source(model, spelling, table) + joined
    whole = spelling.create_table.format(table=table_name(spelling, into), columns=columns, source=rows)
    if spelling.share_of_statement(whole) <= spelling.tuning.statement_fill:
        return [whole]
    staged = StagedEnsemble(model, Conditions(model, spelling))
    statements = staged.statements(Export(model, spelling, False, staged).items(outputs), table, into)
    if excess := next(filter(None, map(spelling.check_size, statements)), None):
        raise SqlTreeError(
            f"A part of this ensemble is by itself too long for {spelling.title}: {excess}. "
            "Train smaller trees with max_leaves, or score a Parquet export with score_into."
        )
    return statements


class Export:
    """A model's answers as expressions of one dialect."""

    def __init__(
        self, model: Model, dialect: Dialect, blend: bool, staged: StagedEnsemble | None = None
    ) -> None:
        if dialect.is_plain:
            check_is_tree(model, "plain")
        check_distinct_inputs(model, dialect)
        self.model, self.dialect, self.blend = model, dialect, blend and model.is_fractional
        self._conditions = Conditions(model, dialect)
        self._sums = staged or InlinedEnsemble(model, self._conditions)
        self._answers: TreeExport | EnsembleExport = TreeExport(model, self._conditions, self.blend)
        if model.ensemble:
            inlined = staged or inlined_if_small(model, self._conditions)
            self._answers = EnsembleExport(model, self._conditions, inlined)

    def select_parts(self, outputs: Outputs) -> tuple[str, str]:
        """What follows SELECT, and what follows the table. A lateral join finds all reasons at once."""
        shared = Bindings(self._exact.dialect, in_query=True) if self.dialect.has_lateral else None
        listed = ",\n".join(self.items(outputs, shared))
        if not shared:
            return f"*,\n{listed}", ""
        inputs = dict.fromkeys(
            self.dialect.identifier(each.input.name) for each in needed_columns(self.model)
        )
        return "*", "\n" + shared.lateral(listed, list(inputs))

    def items(self, outputs: Outputs, shared: Bindings | None = None) -> list[str]:
        """The named expressions that follow SELECT, over anything that they add to the `shared` bindings."""
        found = []
        for output in outputs.names:
            if output == "contributions":
                found += self._contributions(outputs)
            elif output == "reasons":
                found += named(self.model, self.dialect, self.reasons(outputs, shared))
            else:
                found += named(self.model, self.dialect, dict([self.column(output, outputs.label)]))
        return found

    def column(self, output: str, label: object = None) -> tuple[str, str]:
        """The name and the expression of an output that is one column."""
        model, answers = self.model, self._answers
        if output in FIGURES:
            return output, answers.spread(output)
        if output == "node":
            check_is_tree(model, "node")
            assert isinstance(answers, TreeExport)
            return "node_id", answers.node_id()
        if output == "prediction":
            return output, answers.prediction()
        if output == "score":
            return output, answers.score(_scored_class(model, output, label))
        if model.task == "regression":
            raise SqlTreeError(
                f"A regression {'model' if model.ensemble else 'tree'} has no probabilities. "
                "Use output='prediction'."
            )
        position = _scored_class(model, output, label) or 0
        return f"probability_{model.classes[position]}", answers.number(position)

    def _contributions(self, outputs: Outputs) -> list[str]:
        model, dialect, answers = self.model, self.dialect, self._answers
        position, method = _scored_class(model, "contributions", outputs.label), outputs.attribution.method
        names = column_names(outputs.original, dialect)
        if method != "shap" and isinstance(answers, EnsembleExport) and answers.is_packed:
            base = dialect.factor(raw_score(model, position).base)
            fields = all_columns(model, dialect, model.tested_features, base)
            quoted = [dialect.identifier(added_name(model, dialect, each)) for each in names]
            return [answers.unnested(position, dict(zip(quoted, fields, strict=True)))]
        return named(model, dialect, dict(zip(names, self.contributions(method, position), strict=True)))

    def contributions(self, method: str, position: int | None) -> list[str]:
        """An expression for each feature, and last the base."""
        score = raw_score(self.model, position)
        if method == "shap":
            base, parts = self._shap(position, is_output=True)
        elif isinstance(self._answers, TreeExport):
            base, parts = score.base, self._answers.contributions(position)
        else:
            base, parts = score.base, self._sums.contributions(score)
        return all_columns(self.model, self.dialect, parts, self.dialect.factor(base))

    def _shap(self, position: int | None, is_output: bool) -> tuple[float, list[str]]:
        base, paths = shap.game(self.model, position, self.blend)
        plain_sum = raw_score(self.model, position)._replace(intercept=0.0, divisor=1)
        by_feature = shap.inlined_terms(self.model, self._exact, paths)
        return base, [self._sums.total(plain_sum, terms, is_output) for terms in by_feature]

    @cached_property
    def _exact(self) -> Conditions:
        """Sums of the plain style's decimals would be rounded."""
        return Conditions(self.model, exact_style(self.dialect))

    def reasons(self, outputs: Outputs, shared: Bindings | None = None) -> dict[str, str]:
        model, (method, codes) = self.model, outputs.attribution
        top = reason_codes.checked_top(
            model, reason_codes.DEFAULT_TOP if outputs.top is None else outputs.top
        )
        if model.ensemble is None and method == "path" and not codes:
            return reason_codes.expressions(model, self._conditions, top, outputs.original)
        if top > MAX_RANKED_REASONS:
            raise SqlTreeError(
                f"SQL that ranks contributions gives at most {MAX_RANKED_REASONS} reasons, not {top}. "
                "For more, export output='contributions', and rank those."
            )
        groups, score = (
            reason_groups(model, self._exact, codes, outputs.original),
            raw_score(model, model.positive),
        )
        start = Bindings(self._exact.dialect) if shared is None else shared
        if method == "shap":
            parts = self._shap(model.positive, is_output=False)[1]
        else:
            parts = self._answers.bound_contributions(start, model.positive)
        found = {f"reason_{rank}": self.dialect.null_text() for rank in range(1, top + 1)}
        if shared is not None:
            choices = reason_choices(shared, score, parts, groups, top)
            return found | {name: case_when(*choice) for name, choice in zip(found, choices, strict=False)}
        for rank in range(1, min(top, len(groups)) + 1):
            bindings = start.copy()
            found[f"reason_{rank}"] = bindings.choice(
                *reason_choices(bindings, score, parts, groups, rank)[-1]
            )
        return found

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


def _scored_class(model: Model, output: str, label: object) -> int | None:
    position = class_of(model, label)
    if model.classes and position is None:
        raise SqlTreeError(f"output={output!r} needs the class as `label`, such as {model.classes[-1]!r}.")
    return position
