"""What every learner is given, and what it gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from sqltree.engines.base import Engine
from sqltree.learn.folds import Fold, Splitter
from sqltree.learn.monotonic import recorded_monotonic
from sqltree.learn.options import Options
from sqltree.learn.target import Target, summarise_target
from sqltree.model import Model, TreeData
from sqltree.model.dataset import Dataset
from sqltree.model.ensemble import EnsembleData


def weighted_rows(engine: Engine, data: Dataset) -> Dataset:
    """Without the rows of weight 0, which are as good as absent; and with an exposure, as weighted rates."""
    if not (data.weighted or data.exposure):
        return data
    return replace(data, relation=engine.render("target/weighted_rows.sql", data=data), weighted=True)


@dataclass(frozen=True, slots=True)
class Problem:
    """The data has no row of weight 0, ranks for ordinal features, and rates where there is an exposure."""

    engine: Engine
    data: Dataset
    validation: Dataset | None
    options: Options
    target: Target
    positive: int | None
    signs: Mapping[int, int]
    """For each monotonic feature, 1 or -1 as the number or the second class's probability must move."""

    def splitter(self) -> Splitter:
        return Splitter(self.engine, self.data, self.validation, self.target, self.options)

    def target_of(self, fold: Fold, parted: str) -> Target:
        """Of a fold's training rows. Those of a random fold are like all rows, but earlier ones are not."""
        if not fold.is_later:
            return self.target
        values = {"data": self.data, "column": "part", "values": sorted(fold.train), "is_excluded": False}
        relation = self.engine.render("folds/subset.sql", relation=parted, **values)
        return summarise_target(self.engine, replace(self.data, relation=relation, by=None), self.options)

    def model(
        self, trees: Sequence[TreeData], chosen: Mapping[str, Any], ensemble: EnsembleData | None = None
    ) -> Model:
        """`chosen` is what the learner records beside the options."""
        data = self.data
        return Model(
            target=data.target,
            task=data.task,
            classes=data.classes,
            features=data.features,
            trees=tuple(trees),
            options=self._recorded() | dict(chosen),
            source=data.source,
            report=data.report,
            trained_at=datetime.now(UTC),
            by=data.by,
            exposure=data.exposure,
            positive=self.positive,
            ensemble=ensemble,
        )

    def _recorded(self) -> dict[str, Any]:
        """The options as JSON values, with the columns as the data spells them."""
        data, options, (whole, *groups) = self.data, self.options, self.target.sets
        recorded = options.recorded() | recorded_monotonic(self.signs, data, self.positive)
        recorded |= {
            "weight": data.weight,
            "by": data.by.name if data.by else None,
            "entity": list(data.entity) or options.entity,
            "time": data.time.name if data.time else None,
            "exposure": data.exposure.name if data.exposure else None,
        }
        if options.class_weight is not None:
            recorded["class_factors"] = list(whole.class_factors)
            if not isinstance(options.class_weight, str):
                recorded["class_weight"] = dict(zip(data.classes, whole.class_factors, strict=True))
            elif data.by:
                recorded["group_class_factors"] = {rows.group: list(rows.class_factors) for rows in groups}
        return recorded


@dataclass(frozen=True, slots=True)
class HeldOutPredictions:
    """What the models of the folds said of the rows that they had not seen.

    The work `table` has `fold`; the class's position or the number `y`; `w`; the probabilities `p0`, `p1`,
    ... or else the `value` and the `scale` of its error; and `exposure`, if the data has one.
    """

    table: str
    splitter: Splitter
    folds: Sequence[Fold]
    """By the number in `fold`."""
    targets: Sequence[Target]
    """Of each fold's training rows."""
    credits: Sequence[float]
    """For each feature, how far its splits moved predictions toward the held-out targets."""
    loss: float | None = None
    """An ensemble's own loss on those rows."""


@dataclass(frozen=True, slots=True)
class Fitted:
    model: Model
    held_out: HeldOutPredictions | None = None
