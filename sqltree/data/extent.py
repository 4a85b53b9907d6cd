"""How far training's values reached, so that scoring can tell which of its own are new."""

from dataclasses import replace

from sqltree.data.types.expressions import Typed, as_text
from sqltree.engines.base import Engine
from sqltree.model import Column, Model
from sqltree.model.dataset import Dataset


def with_extent(engine: Engine, model: Model, data: Dataset) -> Model:
    """Gives each feature that the model tests its categories, or its earliest and latest date."""
    features = list(model.features)
    for at in model.tested_features:
        if not features[at].is_ordered:
            features[at] = replace(features[at], categories=data.categories[at])
    return with_spans(engine, _with_features(model, features), data)


def with_spans(engine: Engine, model: Model, data: Dataset) -> Model:
    features = list(model.features)
    for at in model.tested_features:
        if (column := features[at]).kind in ("date", "timestamp"):
            ends = [as_text(engine, Typed(end, column.sql_type)) for end in ("earliest", "latest")]
            [(earliest, latest)] = engine.run(
                "data/span.sql", relation=data.relation, name=f"x{at}", ends=ends
            )
            features[at] = replace(column, span=(earliest, latest) if earliest else None)
    return _with_features(model, features)


def _with_features(model: Model, features: list[Column]) -> Model:
    by_name = {column.name: column for column in features}
    read = tuple(by_name[column.name] for column in model.report.columns)
    return replace(model, features=tuple(features), report=replace(model.report, columns=read))
