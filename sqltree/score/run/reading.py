"""Opens data for scoring, and warns of values that the model has never seen."""

from collections.abc import Sequence
from dataclasses import replace

from sqltree.data import Data, Scoring, read_scoring
from sqltree.data.scoring import Opened
from sqltree.engines.base import Engine
from sqltree.model import Column, Model
from sqltree.score.run.ensemble_scorer import scorer_for
from sqltree.score.run.novelty import warn_of_novelty
from sqltree.score.run.scorer import Scorer, tested_columns


def open_data(
    engine: Engine,
    model: Model,
    data: Data | Opened,
    needed: Sequence[Column] = (),
    optional: Sequence[Column] = (),
) -> tuple[Scorer, Scoring]:
    known = {column.name: categories for column, categories in model.named_categories.items()}
    known[model.target.name] = model.classes
    trained = [*model.features, model.target, *filter(None, [model.by])]
    scoring = read_scoring(engine, data, [*tested_columns(model), *needed], optional, known, trained)
    scorer = scorer_for(engine, model, scoring.relation, scoring.typed)
    warn_of_novelty(scorer)
    return scorer, scoring


def target_column(model: Model) -> Column:
    """The target as it is read from new data: a number need not be whole because training's were."""
    return replace(model.target, sql_type="DOUBLE") if model.task == "regression" else model.target
