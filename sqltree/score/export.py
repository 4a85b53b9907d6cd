"""A model as SQL for other people's queries."""

from collections.abc import Callable
from functools import partial

from sqltree.data import Table
from sqltree.errors import SqlTreeError, unknown
from sqltree.model import TIE, Model, Node
from sqltree.model.values import python_value
from sqltree.score import blends
from sqltree.score.cases import case
from sqltree.score.conditions import Conditions
from sqltree.sql.dialects import Dialect, dialect_named
from sqltree.sql.render import render

OUTPUTS = ("prediction", "probability", "node")


def to_sql(
    model: Model,
    dialect: str = "duckdb",
    output: str = "prediction",
    *,
    label: object = None,
    table: str | None = None,
    blend: bool = True,
) -> str:
    spelling = dialect_named(dialect)
    conditions = Conditions(model, spelling)
    if output not in OUTPUTS:
        raise unknown("output", output, OUTPUTS)
    if label is not None and output != "probability":
        raise SqlTreeError(
            f"`label` names the class for output='probability', and has no use with {output!r}."
        )
    blend = blend and model.is_fractional and output != "node"
    if output == "node":
        name, sql = "node_id", case(model, conditions, lambda stop: str(stop.node.id))
    elif output == "probability":
        position = _class_position(model, label)
        name = f"probability_{model.classes[position]}"
        sql = _number(model, conditions, lambda node: node.probabilities[position], blend)
    else:
        name, sql = "prediction", _prediction(model, conditions, blend)
    if table is not None:
        sql = _select(model, spelling, sql, name, table)
    if excess := spelling.check_size(sql):
        raise SqlTreeError(
            f"This tree's SQL is too long for {spelling.title}: {excess}. "
            + ("Use blend=False, train" if blend else "Train")
            + " a smaller tree with max_leaves, or score a Parquet export with score_into."
        )
    return sql


def macro_body(model: Model, parameter: str) -> str:
    """The prediction in the target's own type, over a row that is passed to a DuckDB macro as a struct."""
    duckdb = dialect_named("duckdb")
    conditions = Conditions(model, duckdb, lambda column: f"{parameter}[{duckdb.text(column.name)}]")
    sql = _prediction(model, conditions, model.is_fractional)
    return f"CAST({sql} AS {'DOUBLE' if model.task == 'regression' else model.target.sql_type})"


def value_of(node: Node) -> float:
    assert node.value is not None
    return node.value


def probability_of(position: int, node: Node) -> float:
    return node.probabilities[position]


def _lead(first: int, second: int, node: Node) -> float:
    return node.probabilities[first] - node.probabilities[second]


def _number(model: Model, conditions: Conditions, worth: Callable[[Node], float], blend: bool) -> str:
    if blend:
        return blends.blend(model, conditions, worth)
    return case(model, conditions, lambda stop: conditions.dialect.double(worth(stop.node)))


def _prediction(model: Model, conditions: Conditions, blend: bool) -> str:
    if model.task == "regression":
        return _number(model, conditions, value_of, blend)
    dialect = conditions.dialect
    labels = [dialect.value(model.target, label) for label in model.classes]
    if not blend or len(labels) == 1 or (len(model.trees) == 1 and model.trees[0].depth == 0):
        return case(model, conditions, lambda stop: labels[stop.node.label or 0])
    positions, tie = range(len(labels)), dialect.factor(TIE)
    if len(labels) > 3:
        each = [blends.blend(model, conditions, partial(probability_of, position)) for position in positions]
        return render("score/likeliest.sql", engine=dialect.name, labels=labels, blends=each, tie=tie)
    # Up to three classes there are no more pairs than classes, so plain comparisons are as short.
    lines = ["CASE"]
    for first in positions[:-1]:
        leads = (
            blends.blend(model, conditions, partial(_lead, first, later)) for later in positions[first + 1 :]
        )
        lines.append(f"WHEN {' AND '.join(f'{lead} >= -{tie}' for lead in leads)} THEN {labels[first]}")
    return "\n".join([*lines, f"ELSE {labels[-1]}", "END"])


def _class_position(model: Model, label: object) -> int:
    """A class is named by its value or by its text, as the command line must."""
    if model.task == "regression":
        raise SqlTreeError("A regression tree has no probabilities. Use output='prediction'.")
    if label is None:
        raise SqlTreeError(f"output='probability' needs the class as `label`, such as {model.classes[-1]!r}.")
    for position, text in enumerate(model.classes):
        value = python_value(model.target, text)
        if label in (value, text, str(value)) or str(label) == text:
            return position
    raise unknown("class", label, model.classes)


def _select(model: Model, dialect: Dialect, sql: str, name: str, table: str) -> str:
    columns = (model.target, *model.features, *([model.by] if model.by else []))
    while name.casefold() in {column.name.casefold() for column in columns}:
        name = f"sqltree_{name}"
    source = ".".join(dialect.identifier(part) for part in Table(table).parts)
    return f"SELECT *,\n{sql} AS {dialect.identifier(name)}\nFROM {source}"
