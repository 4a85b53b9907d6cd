"""The steps from a user's options and data to a model, for one tree and for an ensemble."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, replace
from typing import Any

from sqltree.api.finishing import Finisher
from sqltree.api.inputs import opened
from sqltree.api.progress import Progress, progress_bar
from sqltree.data import Data, read_training, read_validation, with_extent, with_levels, with_ranks
from sqltree.engines.base import Engine
from sqltree.learn.ensemble.fit import fit_ensemble
from sqltree.learn.ensemble.options import check_task, resolve_ensemble
from sqltree.learn.first_splits import read_first_splits
from sqltree.learn.fit import fit_model
from sqltree.learn.levelling import levelled
from sqltree.learn.notices import warn_about
from sqltree.learn.options import Options, asks_for_regression, for_task, resolve
from sqltree.model import Model, Task, decision
from sqltree.model.dataset import Dataset
from sqltree.model.ensemble import EnsembleKind

_READING = ("features", "exclude", "categorical", "task", "classes", "weight", "by", "ordered", "date_parts")
_OPENING = ("con", "sheet", "threads", "memory_limit", "trace")


class Learner(ABC):
    """Made before the data is opened, so that a mistake in the options costs no work."""

    options: Options

    def __init__(self, asked: Mapping[str, Any]) -> None:
        decision.check(asked["threshold"], asked["costs"])
        self.asked = asked

    @contextmanager
    def opened(self, data: Data) -> Iterator[tuple[Engine, Data, Progress]]:
        with (
            opened(data, **{name: self.asked.get(name) for name in _OPENING}) as (engine, data),
            progress_bar(self.asked["progress"]) as progress,
        ):
            yield engine, data, progress

    def read(
        self, engine: Engine, data: Data, target: str, fold: str | None = None
    ) -> tuple[Dataset, Dataset | None]:
        """The training and the validation data. The options then suit the task."""
        reading: dict[str, Any] = {name: self.asked.get(name) for name in _READING}
        if reading["task"] == "auto" and self._is_for_numbers():
            reading["task"] = "regression"
        reading["without_ids"] = self.asked.get("prune") is None and self.options.ranks
        reading["is_multiway"] = self.options.categorical_splits == "multiway"
        of_classes = ("class_weight", "positive", "threshold", "costs", "criterion", "pruning_risk", "loss")
        reading["expects_classes"] = self.options.algorithm != "cart" or any(
            self.asked.get(name) is not None for name in of_classes
        )
        dataset = read_training(engine, data, target, fold=fold, **reading)
        self.options = self._for_task(dataset.task)
        if self.options.validation != "data":
            return dataset, None
        return dataset, read_validation(engine, self.asked["validation"], dataset)

    @abstractmethod
    def fit(
        self, engine: Engine, data: Dataset, held: Dataset | None, positive: int | None, progress: Progress
    ) -> Model: ...

    def _is_for_numbers(self) -> bool:
        return asks_for_regression(self.options)

    def _for_task(self, task: Task) -> Options:
        return for_task(self.options, task)


class TreeLearner(Learner):
    def __init__(self, asked: Mapping[str, Any]) -> None:
        super().__init__(asked)
        self.options = resolve({field.name: asked.get(field.name) for field in fields(Options)})

    def fit(
        self, engine: Engine, data: Dataset, held: Dataset | None, positive: int | None, progress: Progress
    ) -> Model:
        first_splits = read_first_splits(self.options, data)
        ranked, held = with_ranks(engine, data), held and with_ranks(engine, held)
        report = progress.of_levels(self.options.max_depth)
        model = fit_model(engine, ranked, held, self.options, first_splits, positive, report)
        return levelled(with_levels(model, data.features))


class EnsembleLearner(Learner):
    def __init__(self, kind: EnsembleKind, asked: Mapping[str, Any]) -> None:
        super().__init__(asked)
        self._whole = resolve_ensemble(kind, asked)
        self.options = self._whole.tree

    def fit(
        self, engine: Engine, data: Dataset, held: Dataset | None, positive: int | None, progress: Progress
    ) -> Model:
        ranked, held = with_ranks(engine, data), held and with_ranks(engine, held)
        options = replace(self._whole, tree=self.options)
        report = progress.of_rounds("Tree" if options.kind == "forest" else "Round")
        return with_levels(fit_ensemble(engine, ranked, held, options, positive, report), data.features)

    def _is_for_numbers(self) -> bool:
        return self._whole.is_for_numbers or super()._is_for_numbers()

    def _for_task(self, task: Task) -> Options:
        return check_task(self._whole, task)


def trained(learner: Learner, data: Data, target: str) -> Model:
    with learner.opened(data) as (engine, data, progress):
        dataset, held = learner.read(engine, data, target)
        finisher = Finisher(engine, dataset, learner.asked)
        model = finisher.finish(learner.fit(engine, dataset, held, finisher.positive, progress), dataset)
        model = with_extent(engine, model, dataset)
    warn_about(model, dataset)
    return model
