"""Scores a server's table into another by running the model's exported SQL there, so that no row leaves."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from sqltree.data import Data, Output, Renamed, check_not_reserved, read_scoring
from sqltree.data.scoring import open_scoring
from sqltree.data.sources.source import require_columns
from sqltree.engines.base import Engine
from sqltree.engines.remote import Remote
from sqltree.errors import SqlTreeError
from sqltree.model import Column, Model
from sqltree.model.exposure import unusable, usable
from sqltree.model.naming import renamed, with_inputs
from sqltree.model.notation import Notation
from sqltree.model.spread import FIGURES
from sqltree.score.compile.bindings import Bindings, case_when
from sqltree.score.compile.conditions import Conditions
from sqltree.score.compile.names import distinct_names, probability_names
from sqltree.score.explain.attribution import column_names
from sqltree.score.export.exporter import Export, Outputs
from sqltree.score.run.novelty import Tests, warn_of_new_dates, warn_of_unseen
from sqltree.score.run.output import Added, write_scores
from sqltree.score.run.scorer import needed_columns

_MAX_TEXT_FORMS = 1_000


def score_into(
    engine: Engine,
    model: Model,
    data: Data,
    output: Output,
    *,
    replace: bool = False,
    spreadsheet_safe: bool = True,
    **options: Any,
) -> int:
    """Returns the number of rows written. `options` are those of `Added.checked`."""
    request = Added.checked(model, **options)
    check_not_reserved(output)
    rows, names = (data.data, data.names) if isinstance(data, Renamed) else (data, {})
    with engine.in_server(rows, output, replace) as remote:
        if remote is not None:
            return _score(engine, remote, model, names, request)
    return write_scores(engine, model, data, output, request, replace, spreadsheet_safe)


def _score(engine: Engine, remote: Remote, original: Model, names: Mapping[str, str], request: Added) -> int:
    dialect, source = remote.dialect, remote.source
    if request.why.explain:
        raise SqlTreeError(
            f"`explain` has no SQL for {dialect.title}. Ask for `reasons` instead, or score into a file."
        )
    inputs = {
        each.input.name: names.get(each.input.name, each.input.name) for each in needed_columns(original)
    }
    require_columns(source, list(inputs.values()), "the model needs it")
    model = _as_held(
        renamed(original, {own: source.require(name) for own, name in inputs.items()}), source.types
    )

    conditions, held = Conditions(model, dialect), dict.fromkeys(each.input for each in needed_columns(model))
    texts = [column for column in held if column.is_ordered and column.notation.held_as == "text"]
    shared = Bindings(dialect, in_query=True) if dialect.has_lateral else None
    export = Export(
        model if shared is None else _parsed_once(model, conditions, texts, shared), dialect, blend=True
    )
    added = request.named(_answers(remote, export, shared, original, request), source.types)
    aliases = map(dialect.quoted, distinct_names(dialect, list(added)))
    items = ",\n".join(map("{} AS {}".format, added.values(), aliases))
    if shared:
        joined = shared.lateral(items, [dialect.identifier(column.name) for column in held])
        select = f"SELECT * FROM {source.relation}\n{joined}"
    else:
        select = f"SELECT *,\n{items}\nFROM {source.relation}"
    export.within_limits(select)

    for column in texts:
        _check_text(engine, remote, conditions, column)
    if model.exposure:
        values = {"relation": source.relation, "is_usable": conditions.passes(usable(model.exposure))}
        [(count,)] = remote.run("score/run/unusable.sql", target=None, **values)
        if count:
            raise unusable(model.exposure, count, source.label)
    _warn_of_novelty(remote, model, conditions)
    return remote.write(select)


def _as_held(model: Model, types: Mapping[str, str]) -> Model:
    """Exported SQL expects a column in the type that training had, and here its real type is known."""

    def held(column: Column) -> Column:
        if not column.is_ordered or column.name not in types:
            return column
        held_as: Any = {"VARCHAR": "text", "INTERVAL": "interval"}.get(types[column.name])
        return replace(column, notation=replace(column.notation, held_as=held_as))

    return with_inputs(model, held)


def _parsed_once(model: Model, conditions: Conditions, texts: Sequence[Column], shared: Bindings) -> Model:
    """The model over the values of the `texts`, which are bound, so that no split parses them again."""
    names = shared.bind("value", [conditions.refer(column) for column in texts])
    parsed = {
        column: replace(column, name=name, notation=Notation(is_duration=column.notation.is_duration))
        for column, name in zip(texts, names, strict=True)
    }
    return with_inputs(model, lambda column: parsed.get(column, column))


def _answers(
    remote: Remote, export: Export, shared: Bindings | None, original: Model, request: Added
) -> dict[str, str]:
    """The added columns, named and ordered as they are in any other output."""
    model, dialect, why = export.model, export.dialect, request.why
    prediction = export.column("prediction")[1]
    is_by_row = why.contributions and bool(model.classes) and model.positive is None
    if is_by_row and shared is not None:
        [prediction] = shared.bind("label", [prediction])
    found = {"prediction": remote.typed(prediction, model.target.sql_type if model.classes else "DOUBLE")}
    names = probability_names(model, dialect)
    found |= {names[at]: export.column("probability", model.classes[at])[1] for at in request.probabilities}
    if request.interval:
        found |= dict(map(export.column, FIGURES))
    if request.node:
        found |= dict([export.column("node")])
    if why.reasons:
        found |= export.reasons(Outputs(original, ["reasons"], None, why.reasons, why.attribution), shared)
    if why.contributions:
        classes = range(len(model.classes)) if is_by_row else [model.positive]
        by_class = [export.contributions(why.attribution.method, position) for position in classes]
        tests = [f"{prediction} = {dialect.value(model.target, label)}" for label in model.classes]
        for name, *parts in zip(column_names(original, dialect), *by_class, strict=True):
            found[name] = remote.typed(case_when(tests[: len(parts) - 1], parts), "DOUBLE")
    return found


def _check_text(engine: Engine, remote: Remote, conditions: Conditions, column: Column) -> None:
    """Exported SQL takes a stray word for missing, so `predict`'s reader checks each form of the text."""
    dialect, value = remote.dialect, conditions.refer(column)
    name, is_number = dialect.identifier(column.name), column.kind == "numeric"
    forms = remote.run(
        "score/export/text_forms.sql",
        relation=remote.source.relation,
        name=name,
        text=dialect.trimmed_text.format(name),
        value=value if is_number else f"CASE WHEN {value} IS NOT NULL THEN 1 END",
        most=_MAX_TEXT_FORMS,
    )
    examples = pd.DataFrame({column.name: [text for text, _ in forms]}, dtype="string")
    opened = open_scoring(engine, examples, [column])
    opened = replace(opened, source=replace(opened.source, label=remote.source.label))
    scoring = read_scoring(engine, opened, [column])
    read = engine.rows(f"SELECT {scoring.typed[column.name]} FROM {scoring.relation}")
    for (text, theirs), (ours,) in zip(forms, read, strict=True):
        if None in (ours, theirs):
            agrees = ours is theirs
        else:
            agrees = not is_number or math.isclose(ours, theirs, rel_tol=1e-6)
        if not agrees:
            raise SqlTreeError(
                f"Column {column.name!r} of {remote.source.label} holds text such as {text!r}, which is not "
                f"written as training's was, and SQL in {dialect.title} would misread it. "
                "Convert the column in a query, or score into a file."
            )


def _warn_of_novelty(remote: Remote, model: Model, conditions: Conditions) -> None:
    def count(tests: Tests, route: bool) -> list[tuple[int, str]]:
        if not tests:
            return []
        text = remote.dialect.trimmed_text
        checks = [{"text": text.format(conditions.refer(column)), "test": test} for column, test in tests]
        [row] = remote.run("score/export/unseen.sql", relation=remote.source.relation, checks=checks)
        return list(zip(row[::2], row[1::2], strict=True))

    warn_of_unseen(model, conditions, count, routes=None)
    warn_of_new_dates(model, conditions, count)
