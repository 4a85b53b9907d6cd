"""Validation data, read as the training data was."""

from dataclasses import replace

from sqltree.data.date_parts import feature_value
from sqltree.data.profile import check_exposure, check_rows, profile, work_relation
from sqltree.data.sources.opening import open_source
from sqltree.data.sources.source import Request, listed, require_columns, those_of
from sqltree.data.specs import Data
from sqltree.data.types.conform import conformed, surveyed_for
from sqltree.data.types.expressions import Typed, cast, expression
from sqltree.engines.base import Engine
from sqltree.errors import SqlTreeError, warn
from sqltree.model import Column, LoadReport
from sqltree.model.dataset import Dataset


def read_validation(engine: Engine, data: Data, training: Dataset) -> Dataset:
    """The result keeps training's features, categories, classes and groups, though its rows may hold others.

    A feature that was whole in training and has fractions here is not rounded, and so has a wider type. Where
    the column of weights is absent, every row weighs 1.
    """
    is_regression = training.task == "regression"
    target = replace(training.target, kind="numeric" if is_regression else "categorical")
    needed = [target, *training.features, *filter(None, [training.by, training.exposure])]
    names = list(dict.fromkeys(column.input.name for column in needed))
    source = open_source(engine, data, Request(names, columns=those_of([*names, training.weight])))
    require_columns(source, names, "validation data needs every training column")

    has_weights = training.weight is not None and source.find(training.weight) is not None
    weights = [Column(str(training.weight), "numeric", "DOUBLE")] if has_weights else []
    known = {column.name: each for column, each in zip(training.features, training.categories, strict=True)}
    known |= {target.name: training.classes} | ({training.by.name: training.groups} if training.by else {})
    source = surveyed_for(engine, source, [*(column.input for column in needed), *weights], known)

    def as_double(column: Column) -> str:
        value = conformed(engine, source, replace(column, sql_type="DOUBLE"))
        return cast(engine, Typed(value, "DOUBLE"), "DOUBLE").sql

    columns = {
        f"x{position}": feature_value(engine, source, feature, categories)
        for position, (feature, categories) in enumerate(
            zip(training.features, training.categories, strict=True)
        )
    }
    columns["y"] = as_double(target) if is_regression else conformed(engine, source, target, training.classes)
    if training.weight is not None:
        columns["w"] = as_double(*weights) if has_weights else expression(engine, "constant", 1.0)
    if training.exposure:
        columns["exposure"] = as_double(training.exposure)
    if training.by:
        columns["g"] = conformed(engine, source, training.by, training.groups)

    everything = work_relation(engine, source.relation, columns, materialise=not source.is_cheap)
    found = profile(engine, everything, list(columns), numeric_target=is_regression)
    check_rows(found, source.label, target.name, training.weight, is_regression)
    if training.exposure:
        check_exposure(found, source.label, training.exposure.name)
    relation = work_relation(engine, everything, {name: name for name in columns}, with_target=True)
    if not is_regression:
        _check_classes(engine, relation, training, source.label)
    features = tuple(
        replace(feature, n_missing=found.n_missing(f"x{position}"))
        for position, feature in enumerate(training.features)
    )
    report = LoadReport(found.n_read, found.n_read - found.n_rows, features)
    return replace(training, relation=relation, n_rows=found.n_rows, source=source.label, report=report)


def _check_classes(engine: Engine, relation: str, training: Dataset, label: str) -> None:
    [(n_rows, n_other, example)] = engine.run(
        "data/other_classes.sql", relation=relation, classes=training.classes
    )
    message = (
        f"{n_other:,} of {n_rows:,} rows of {label} have a class that training did not see, "
        f"such as {example!r}. The classes of {training.target.name!r} are {listed(training.classes)}."
    )
    if n_other == n_rows:
        raise SqlTreeError(message)
    if n_other:
        warn(message)
