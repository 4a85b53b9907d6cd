"""What a model gains once its trees are grown: its decision, or its quantiles."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from sqltree.engines.base import Engine
from sqltree.model import Model, decision
from sqltree.model.dataset import Dataset
from sqltree.model.tree import rarer
from sqltree.score import with_quantiles


class Finisher:
    """Made before training, so that a mistake in `positive`, `threshold` or `costs` costs no work.

    The positive class is settled on all of `data`, so every fold has the same.
    """

    def __init__(self, engine: Engine, data: Dataset, asked: Mapping[str, Any]) -> None:
        self._engine = engine
        self._asked = [asked[name] for name in decision.OPTIONS]
        blank = Model(data.target, data.task, data.classes, (), (), {}, "", data.report, datetime.now(UTC))
        if len(data.classes) == 2 and asked["positive"] is None:
            sql = engine.render("score/class_totals.sql", relation=data.relation, weighted=data.weighted)
            totals: dict[str, float] = dict(engine.rows(sql))
            blank = replace(blank, positive=rarer([totals.get(label, 0.0) for label in data.classes]))
        self.positive = decision.with_options(blank, *self._asked).positive

    def finish(self, model: Model, data: Dataset) -> Model:
        """`data` is what the model was trained on."""
        if model.task == "regression":
            return model if model.ensemble else with_quantiles(self._engine, model, data)
        return decision.decided(replace(model, positive=self.positive), *self._asked)
