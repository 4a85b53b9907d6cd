"""Opens data for scoring, and warns of values that the model has never seen."""

from collections.abc import Sequence
from dataclasses import replace

from sqltree.data import Data, Scoring, read_scoring
from sqltree.data.scoring import Opened
from sqltree.engines.base import Engine
from sqltree.model import Column, Model
from sqltree.model.exposure import unusable, usable
from sqltree.score.compile.conditions import TypedConditions
from sqltree.score.run.ensemble_scorer import scorer_for
from sqltree.score.run.novelty import warn_of_novelty
from sqltree.score.run.scorer import Scorer, needed_columns


def open_data(
    engine: Engine,
    model: Model,
    data: Data | Opened,
    needed: Sequence[Column] = (),
    optional: Sequence[Column] = (),
    others: Sequence[str] = (),
) -> tuple[Scorer, Scoring]:
    known = {column.name: categories for column, categories in model.named_categories.items()}
    known[model.target.name] = model.classes
    trained = [*model.features, model.target, *filter(None, [model.by, model.exposure])]
    scoring = read_scoring(engine, data, [*needed_columns(model), *needed], optional, known, trained, others)
    scorer = scorer_for(engine, model, scoring.relation, scoring.typed)
    if model.exposure:
        # A row without a target is skipped by those who need one.
        target = scoring.typed[model.target.name] if target_column(model) in needed else None
        _check_exposure(scorer, model.exposure, scoring.source.label, target)
    warn_of_novelty(scorer)
    return scorer, scoring


def _check_exposure(scorer: Scorer, exposure: Column, label: str, target: str | None) -> None:
    conditions = TypedConditions(scorer.model, scorer.dialect, lambda _: scorer.typed["exposure"])
    values = {"relation": scorer.relation, "is_usable": conditions.passes(usable(exposure)), "target": target}
    ((count,),) = scorer.engine.run("score/run/unusable.sql", **values)
    if count:
        raise unusable(exposure, count, label)


def target_column(model: Model) -> Column:
    """The target as it is read from new data: a number need not be whole because training's were."""
    return replace(model.target, sql_type="DOUBLE") if model.task == "regression" else model.target
