"""Rows to count distributions on: those of training, or a batch of new ones."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqltree.data import Data, Scoring
from sqltree.data.types.expressions import as_text, stored
from sqltree.engines.base import Engine
from sqltree.errors import SqlTreeError
from sqltree.model import Column, Model
from sqltree.model.dataset import Dataset
from sqltree.model.exposure import as_rates
from sqltree.score.evaluate.labelled import Weight, check_weights, weight_columns, weight_in
from sqltree.score.explain.attribution import contributor_columns
from sqltree.score.run.reading import open_data, target_column


class Batch(NamedTuple):
    """A relation, and expressions over it."""

    relation: str
    n_rows: int
    typed: Mapping[str, str]
    """By the model's name for it, each of its columns that is there."""
    weight: str | None
    entity: Sequence[str]

    @property
    def row_weight(self) -> str:
        return f"CAST({self.weight or 1} AS DOUBLE)"


def training_batch(model: Model, data: Dataset) -> Batch:
    typed = {column.name: f"x{at}" for at, column in enumerate(model.features)} | {model.target.name: "y"}
    typed |= {model.by.name: "g"} if model.by else {}
    return Batch(
        data.relation, data.n_rows, typed, "w" if data.weighted else None, ["entity"] if data.entity else []
    )


def batch_columns(model: Model) -> list[Column]:
    """What a batch may have besides the tested features."""
    return [*contributor_columns(model), target_column(model), *filter(None, [model.exposure])]


def open_batch(
    engine: Engine, model: Model, data: Data, weight: Weight = None, others: Sequence[str] = ()
) -> tuple[Batch, Scoring]:
    """The target, and features that no split tests, may be absent."""
    needed, optional = weight_columns(weight, model)
    others = [*others, *(model.options.get("entity") or ())]
    scoring = open_data(engine, as_rates(model), data, needed, [*optional, *batch_columns(model)], others)[1]
    if name := weight_in(scoring, [*needed, *optional]):
        check_weights(engine, scoring.relation, "1", scoring.typed[name], name)
    return batch_of(engine, model, scoring, name), scoring


def batch_of(engine: Engine, model: Model, scoring: Scoring, weight_name: str | None) -> Batch:
    ((n_rows,),) = engine.run("data/count.sql", relation=scoring.relation)
    if not n_rows:
        raise SqlTreeError("The data has no rows to compare with training.")
    typed, weight = dict(scoring.typed), scoring.typed[weight_name] if weight_name else None
    if model.exposure:  # Such a model is watched as it was trained: on rates, weighted by the exposure.
        target = typed.pop(model.target.name, None)
        if exposure := typed.pop(model.exposure.name, None):
            at_risk = f"CASE WHEN {exposure} > 0 THEN CAST({exposure} AS DOUBLE) END"
            typed |= {model.target.name: f"({target}) / {at_risk}"} if target else {}
            weight = f"({weight or 1}) * coalesce({at_risk}, 0)"
    keys = [scoring.source.find(each) for each in model.options.get("entity") or ()]
    types = scoring.source.types
    entity = [as_text(engine, stored(engine, each, types[each])) for each in keys if each and all(keys)]
    return Batch(scoring.relation, n_rows, typed, weight, entity)
