"""The steps from a user's options and data to a model, which all kinds of model share."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from sqltree.api.inputs import opened
from sqltree.api.progress import Progress, progress_bar
from sqltree.data import Data, read_training, read_validation, with_extent
from sqltree.engines.base import Engine
from sqltree.learn.fit import fit_model
from sqltree.learn.notices import warn_about
from sqltree.learn.options import SPECS, ModelKind, Options
from sqltree.learn.options.resolve import for_task, implied_tasks, resolve
from sqltree.model import Model, decision
from sqltree.model.dataset import Dataset

Trainer = TypeVar("Trainer", bound=Callable[..., object])


@dataclass(frozen=True, slots=True)
class Session:
    """Data that has been read for training. The options suit its task."""

    engine: Engine
    data: Dataset
    validation: Dataset | None
    options: Options
    progress: Progress


def checked_options(model: ModelKind, asked: Mapping[str, Any]) -> Options:
    """Called before the data is opened, so that a mistake in the options costs no work."""
    options = resolve(model, asked)
    decision.check(options.threshold, options.costs)
    return options


@contextmanager
def training_session(data: Data, target: str, options: Options, fold: str | None = None) -> Iterator[Session]:
    running = {"threads": options.threads, "memory_limit": options.memory_limit, "trace": options.trace}
    with (
        opened(data, options.con, options.sheet, **running) as (engine, rows),
        progress_bar(options.progress) as progress,
    ):
        dataset = _read(engine, rows, target, options, fold)
        validation = (
            read_validation(engine, options.validation, dataset) if options.has_validation_data else None
        )
        yield Session(engine, dataset, validation, for_task(options, dataset.task), progress)


def _read(engine: Engine, data: Data, target: str, options: Options, fold: str | None) -> Dataset:
    task, implied = options.task or "auto", implied_tasks(options)
    return read_training(
        engine,
        data,
        target,
        features=options.features,
        exclude=options.exclude,
        categorical=options.categorical,
        task="regression" if task == "auto" and "regression" in implied else task,
        classes=options.classes,
        weight=options.weight,
        by=options.by,
        fold=fold,
        entity=options.entity,
        time=options.time,
        exposure=options.exposure,
        ordered=options.ordered,
        date_parts=options.date_parts,
        is_multiway=options.categorical_splits == "multiway",
        expects_classes="classification" in implied,
    )


def trained(model: ModelKind, arguments: Mapping[str, Any]) -> Model:
    """`arguments` are those of a public function: `data`, `target`, its options and `misspelt`."""
    asked = {name: value for name, value in arguments.items() if name in SPECS}
    options = checked_options(model, asked | arguments["misspelt"])
    with training_session(arguments["data"], arguments["target"], options) as session:
        engine, data = session.engine, session.data
        fitted = fit_model(engine, data, session.validation, session.options, session.progress)
        fitted = with_extent(engine, fitted, data)
        warn_about(engine, fitted, data)
    return fitted


def with_options_help(trainer: Trainer) -> Trainer:
    """Adds a line for each option to the function's docstring."""
    names = [name for name in inspect.signature(trainer).parameters if name in SPECS]
    trainer.__doc__ = (trainer.__doc__ or "").rstrip() + "".join(
        f"\n        {name}: {SPECS[name].help}" for name in names
    )
    return trainer
