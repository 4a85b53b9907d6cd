"""The text of a dbt macro, of a model that calls it, of their documentation and of a data test.

dbt reads all of them as Jinja templates, so whatever a user wrote passes through `jinja_text`.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from sqltree.data.specs import Query, Renamed
from sqltree.engines.base import Engine
from sqltree.errors import SqlTreeError
from sqltree.model import Model, decision
from sqltree.model.importance import importance
from sqltree.model.naming import renamed
from sqltree.model.rules import plain
from sqltree.model.segments import REWEIGHTED
from sqltree.model.spread import FIGURES
from sqltree.score.compile.names import added_name, probability_names
from sqltree.score.explain import reason_codes
from sqltree.score.export.dbt.probes import as_select, probes
from sqltree.score.export.exporter import Export, Outputs
from sqltree.score.export.selects import alias, jinja_text
from sqltree.score.run import predictions
from sqltree.sql.dialects import dialect_named, exact_style

TOLERANCE = "1e-9"
"""Engines add a blend's terms in different orders."""

MAX_VIEW_BYTES = 90_000
"""A longer model is built as a table, since BigQuery and Snowflake limit the text of a view."""

_WRAPPING = "\nSELECT x FROM y" * 60
"""It stands for what dbt puts around a model or a test, where their size is checked."""

_NAME = re.compile(r"\w[\w-]*")
_SPREADS = {
    "q05": "The 5th percentile",
    "q50": "The median",
    "q95": "The 95th percentile",
    "std": "The standard deviation",
}


@dataclass(frozen=True)
class Additions:
    """The columns that are wanted besides the prediction and the positive class's probability."""

    probabilities: bool = False
    node: bool = False
    interval: bool = False
    reasons: int | None = None
    method: str = "path"
    codes: Mapping[str, str] | None = None


class Reference(NamedTuple):
    call: str
    table: str


class _Added(NamedTuple):
    sql: str
    meaning: str
    expected: list[str]
    """The model's answer for each probe, as a constant."""
    is_float: bool = False


def reference(ref: object, source: object) -> Reference:
    """The dbt model or the source that holds the rows to score."""
    if (ref is None) == (source is None):
        raise SqlTreeError(
            "Name the rows to score with either `ref`, a dbt model or seed, or `source`, as in "
            "source='shop.customers'. Or write no model, with macro=True."
        )
    parts = given.split(".") if isinstance(given := source if ref is None else ref, str) else []
    if not all(map(_NAME.fullmatch, parts)) or len(parts) not in ((2,) if ref is None else (1, 2)):
        expected = (
            "source must be 'source.table'" if ref is None else "ref must be 'model' or 'package.model'"
        )
        raise SqlTreeError(f"{expected}, in letters, digits and underscores, not {given!r}.")
    return Reference(f"{'source' if ref is None else 'ref'}({', '.join(map(repr, parts))})", parts[-1])


class DbtFiles:
    """`export` writes the SQL, over the table's `names` for the columns. `original` answers the probes."""

    def __init__(
        self,
        engine: Engine,
        original: Model,
        names: Mapping[str, str],
        export: Export,
        name: str,
        additions: Additions,
    ) -> None:
        self._engine, self._original, self._names, self._export = engine, original, names, export
        self._model = model = renamed(original, names)
        self._dialect, self._name, self._macro = export.dialect, name, f"sqltree_{name}"
        self._noun = "model" if model.ensemble else "tree"
        self._probes = probes(model, self._dialect, with_missing=export.blend or not model.is_fractional)
        self._added = {
            added_name(model, self._dialect, wanted): each for wanted, each in self._columns(additions)
        }
        self._sql = ",\n".join(f"{each.sql} AS {name}" for name, each in self._added.items())
        export.within_limits(self._sql + _WRAPPING)

    def macro(self) -> str:
        lines = [self._heading(), f"{{% macro {self._macro}(column={_string(next(iter(self._added)))}) -%}}"]
        for at, (name, added) in enumerate(self._added.items()):
            lines += [f"{{%- {'elif' if at else 'if'} column == {_string(name)} -%}}", jinja_text(added.sql)]
        complaint = f'exceptions.raise_compiler_error("{self._macro} has no column " ~ column)'
        return "\n".join(
            [*lines, "{%- else -%}", f"{{{{ {complaint} }}}}", "{%- endif -%}", "{%- endmacro %}\n"]
        )

    def model(self, rows: Reference) -> str:
        source = f"{{{{ {rows.call} }}}}{alias(self._model, self._dialect, rows.table)}"
        config = "{{ config(materialized='table') }}\n" if len(self._sql.encode()) > MAX_VIEW_BYTES else ""
        return f"{self._heading()}\n{config}SELECT *,\n{self._calls()}\nFROM {source}\n"

    def test(self, depends_on: str | None) -> str:
        """It gives the probes on which the warehouse differs from the model, as many as fit a statement."""
        dialect = exact_style(self._dialect)
        wanted = {name: f"sqltree_expected_{at}" for at, name in enumerate(self._added, 1)}
        answers = [
            {wanted[name]: added.expected[at] for name, added in self._added.items()}
            for at in range(len(self._probes))
        ]
        differences = []
        for name, added in self._added.items():
            found, expected = self._dialect.identifier(name), dialect.identifier(wanted[name])
            if added.is_float:
                differences.append(
                    f"{found} IS NULL OR abs({found} - {expected}) > {TOLERANCE} * abs({expected}) + 1e-12"
                )
            else:
                same = f"{found} = {expected} OR coalesce({found}, {expected}) IS NULL"
                differences.append(f"CASE WHEN {same} THEN 0 ELSE 1 END = 1")
        count = len(self._probes)
        while True:
            rows = as_select(dialect, self._probes[:count], answers[:count])
            whole = "\n".join([self._sql, rows, *differences, _WRAPPING])
            if count == 1 or not dialect.check_size(whole):
                break
            count = count * 2 // 3
        self._export.within_limits(whole)
        lines = [
            self._heading(),
            f"-- Made-up rows on both sides of the {self._noun}'s splits, each with sqltree's own answers.",
            *([f"-- depends_on: {{{{ ref('{depends_on}') }}}}"] if depends_on else []),
            f"SELECT * FROM (\nSELECT *,\n{self._calls()}\nFROM (",
            jinja_text(rows),
            ") AS sqltree_probes\n) AS sqltree_scored",
            "WHERE " + jinja_text("\n  OR ".join(differences)),
        ]
        return "\n".join(lines) + "\n"

    def model_yaml(self, name: str) -> str:
        lines = [
            "version: 2",
            "",
            "models:",
            f"  - name: {_yaml(name)}",
            f"    description: {_yaml(self._about())}",
        ]
        lines.append("    columns:")
        plainly = dialect_named(self._dialect.name, "plain", self._dialect.case_sensitive)
        for column, meaning in self._meanings().items():
            stored = plainly.stored_name(column)
            if plainly.quoted(stored)[1:-1] != stored:  # dbt does not escape a name that it quotes.
                continue
            is_bare = plainly.identifier(column) == column
            lines += [f"      - name: {_yaml(stored)}", f"        description: {_yaml(meaning)}"]
            lines += [] if is_bare else ["        quote: true"]
        return "\n".join(lines) + "\n"

    def macro_yaml(self) -> str:
        listed = "".join(f"\n- `{plain(name)}`: {meaning}" for name, meaning in self._meanings().items())
        lines = ["version: 2", "", "macros:", f"  - name: {self._macro}"]
        lines += [f"    description: {_yaml(self._about() + chr(10) + listed)}", "    arguments:"]
        lines += [
            "      - name: column",
            "        type: string",
            "        description: The answer to compute.",
        ]
        return "\n".join(lines) + "\n"

    def _heading(self) -> str:
        return f"{{# Written by sqltree for {self._dialect.title}. Run `sqltree dbt` again to renew it. -#}}"

    def _calls(self) -> str:
        return ",\n".join(
            f"{{{{ {self._macro}({_string(name)}) }}}} AS {jinja_text(self._dialect.identifier(name))}"
            for name in self._added
        )

    def _about(self) -> str:
        model = self._model
        kind, size = "decision tree", f"{sum(tree.n_leaves for tree in model.trees):,} leaves"
        if model.ensemble is not None:
            kind = "random forest" if model.ensemble.kind == "forest" else "boosted model"
            size += f" in {len(model.trees):,} trees"
        origin = f"trained by sqltree on {model.report.rows_read - model.report.rows_skipped:,} rows"
        if model.imported_from:
            origin = f"imported from {plain(model.imported_from)}"
        return (
            f"Predicts {plain(model.target.name)} with the {kind} {self._name}, which has "
            f"{size} and was {origin} on {model.trained_at:%Y-%m-%d}."
        )

    def _meanings(self) -> dict[str, str]:
        model = self._model
        shares: dict[str, float] = {}
        for column, share in zip(model.features, importance(model), strict=True):
            shares[column.input.name] = shares.get(column.input.name, 0.0) + share
        roles = {
            model.by: "Chooses the group's tree.",
            model.exposure: "The time at risk, which multiplies the rate.",
        }
        inputs = {
            column.name: roles.get(column)
            or f"Input to the {self._noun} ({column.kind}), with {shares[column.name]:.1%} of its importance."
            for column in self._probes[0]
        }
        return {name: added.meaning for name, added in self._added.items()} | inputs

    def _rows(self) -> Renamed:
        numbers = [{"sqltree_probe": str(at)} for at in range(len(self._probes))]
        select = as_select(dialect_named("duckdb"), self._probes, numbers)
        held = {column.name for column in self._probes[0]}
        names = {own: here for own, here in self._names.items() if here in held}
        return Renamed(Query(f"SELECT * FROM ({select}) ORDER BY sqltree_probe ASC"), names)

    def _columns(self, additions: Additions) -> Iterator[tuple[str, _Added]]:
        engine, model, export, rows = self._engine, self._original, self._export, self._rows()
        dialect, target = dialect_named(self._dialect.name), plain(model.target.name)

        def number(output: str, meaning: str, answers: "pd.Series[float]", label: object = None) -> _Added:
            expected = [dialect.factor(float(each)) for each in answers]
            return _Added(export.column(output, label)[1], meaning, expected, is_float=True)

        if model.classes or additions.probabilities:
            chances = predictions.predict_proba(engine, model, rows)
            labels = [model.classes[decision.decide(model, each)] for each in chances.to_numpy().tolist()]
            name, sql = export.column("prediction")
            yield (
                name,
                _Added(
                    sql, f"The predicted {target}.", [dialect.value(model.target, each) for each in labels]
                ),
            )
            caution = f" {REWEIGHTED}" if model.options.get("class_weight") else ""
            names = probability_names(model, dialect)
            for at, label in enumerate(model.classes):
                if additions.probabilities or at == model.positive:
                    meaning = f"The probability that {target} is {plain(label)}.{caution}"
                    yield names[at], number("probability", meaning, chances.iloc[:, at], label)
        else:
            values = predictions.predict(engine, model, rows)
            yield "prediction", number("prediction", f"The predicted {target}.", values)
        if additions.interval:
            spreads = predictions.predict_interval(engine, model, rows)
            for figure in FIGURES:
                meaning = f"{_SPREADS[figure]} of {target} for such a row."
                yield figure, number(figure, meaning, spreads[figure])
        if additions.node:
            name, sql = export.column("node")
            nodes = [str(each) for each in predictions.apply(engine, model, rows)]
            yield name, _Added(sql, "The node of the tree where the row stops.", nodes)
        if additions.reasons is None and (additions.codes is not None or additions.method != "path"):
            raise SqlTreeError("`method` and `codes` are for reasons. Ask for those too, as with reasons=3.")
        if additions.reasons is not None:
            top = reason_codes.checked_top(model, additions.reasons, "reasons")
            words = predictions.top_reasons(engine, model, rows, top, additions.method, additions.codes)
            outputs = Outputs.checked(model, "reasons", None, top, additions.method, additions.codes)
            for rank, (name, sql) in enumerate(export.reasons(outputs).items(), 1):
                texts = [dialect.null_text() if pd.isna(each) else dialect.text(each) for each in words[name]]
                meaning = f"Number {rank} of what raised the row's score most; else NULL."
                yield name, _Added(sql, meaning, texts)


def _string(text: str, escaped: str = '"\\{}%') -> str:
    """In double quotes, with escapes that Jinja and YAML both read."""
    characters = (each if each.isprintable() and each not in escaped else _escape(each) for each in text)
    return f'"{"".join(characters)}"'


def _escape(character: str) -> str:
    code = ord(character)
    return {'"': '\\"', "\\": "\\\\", "\n": "\\n"}.get(character) or (
        f"\\u{code:04x}" if code < 2**16 else f"\\U{code:08x}"
    )


def _yaml(text: str) -> str:
    return _string(jinja_text(text), escaped='"\\')
