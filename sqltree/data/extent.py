"""How far training's values reached, so that scoring can tell which of its own are new."""

from dataclasses import replace

from sqltree.data.types.expressions import Typed, as_text
from sqltree.model import Model
from sqltree.model.dataset import Dataset
from sqltree.sql.engine import Engine


def with_extent(engine: Engine, model: Model, data: Dataset) -> Model:
    """Gives each feature that the model tests its categories, or its earliest and latest date."""
    features = list(model.features)
    for at in model.tested_features:
        column = features[at]
        if column.kind in ("date", "timestamp"):
            ends = [as_text(engine, Typed(end, column.sql_type)) for end in ("earliest", "latest")]
            query = engine.render("data/span.sql", relation=data.relation, name=f"x{at}", ends=ends)
            [(earliest, latest)] = engine.rows(query)
            features[at] = replace(column, span=(earliest, latest))
        elif not column.is_ordered:
            features[at] = replace(column, categories=data.categories[at])
    report = replace(model.report, columns=tuple(features))
    return replace(model, features=report.columns, report=report)
