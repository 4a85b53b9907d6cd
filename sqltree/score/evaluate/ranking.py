"""How well the probabilities rank rows, and how true they are."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import pandas as pd

from sqltree.data import Data
from sqltree.engines.base import Engine
from sqltree.errors import SqlTreeError
from sqltree.model import Column, Model
from sqltree.score.run.predictions import check_has_probabilities
from sqltree.score.run.reading import open_data, target_column
from sqltree.score.run.scorer import Scorer

CALIBRATION_BINS = 10
MAX_CUTOFFS = 1_000
"""An ensemble has nearly as many cut-offs as rows, of which `gains` lists so many."""

_GAINS = ("threshold", "row_share", "positive_share", "precision", "lift", "n_rows", "n_positives")
_CALIBRATION = ("lowest", "highest", "n_rows", "predicted", "observed")


class Ranking(NamedTuple):
    by_class: pd.DataFrame
    """`auc`, `average_precision`, `ks` and `brier` of each class against the rest, by its position."""
    calibration: pd.DataFrame | None


def count_outcomes(scorer: Scorer, target: str) -> str:
    """Makes the table of score/evaluate/outcomes.sql, in the one pass over the data."""
    scored = scorer.query({"y": target}, prediction=True, probabilities=True)
    values = {"scored": scored, "actual": scorer.actual(), "probabilities": scorer.probabilities}
    return scorer.engine.create("outcomes", scorer.engine.render("score/evaluate/outcomes.sql", **values))


def rank(scorer: Scorer, outcomes: str) -> Ranking:
    engine, model = scorer.engine, scorer.model
    with _cutoffs(scorer, outcomes, range(len(model.classes))) as cutoffs:
        rows = engine.rows(engine.render("score/evaluate/ranking.sql", cutoffs=cutoffs))
        names = ["position", "auc", "average_precision", "ks", "brier"]
        by_class = pd.DataFrame(rows, columns=names).set_index("position").sort_index().astype(float)
        if model.positive is None:
            return Ranking(by_class, None)
        values = {"cutoffs": cutoffs, "position": model.positive, "n_bins": CALIBRATION_BINS}
        return Ranking(
            by_class, _frame(engine, engine.render("score/evaluate/calibration.sql", **values), _CALIBRATION)
        )


def gains(engine: Engine, model: Model, data: Data) -> pd.DataFrame:
    check_has_probabilities(model)
    if model.positive is None:
        raise SqlTreeError(
            f"Gains are for one class, and {model.target.name!r} has {len(model.classes)}. "
            "Name it with `positive`."
        )
    scorer, scoring = open_data(engine, model, data, [target_column(model)])
    outcomes = count_outcomes(scorer, scoring.typed[model.target.name])
    with _cutoffs(scorer, outcomes, [model.positive]) as cutoffs:
        most = MAX_CUTOFFS if model.ensemble else None
        table = _frame(engine, engine.render("score/evaluate/gains.sql", cutoffs=cutoffs, most=most), _GAINS)
    if table.empty:
        raise nothing_to_compare(model.target)
    if not table["n_positives"].any():
        raise SqlTreeError(
            f"No row has the positive class {model.classes[model.positive]!r} in {model.target.name!r}, "
            "so there are no gains to measure."
        )
    return table


def nothing_to_compare(target: Column) -> SqlTreeError:
    return SqlTreeError(
        f"No row has a value of {target.name!r}, so there is nothing to compare predictions with."
    )


@contextmanager
def _cutoffs(scorer: Scorer, outcomes: str, positions: Sequence[int]) -> Iterator[str]:
    engine = scorer.engine
    values = {"outcomes": outcomes, "probabilities": scorer.probabilities, "positions": positions}
    is_boosted = scorer.model.ensemble is not None and scorer.model.ensemble.kind == "boosted"
    table = engine.create(
        "cutoffs", engine.render("score/evaluate/cutoffs.sql", is_boosted=is_boosted, **values)
    )
    yield table
    engine.drop(table)


def _frame(engine: Engine, query: str, names: Sequence[str]) -> pd.DataFrame:
    types = {name: int if name.startswith("n_") else float for name in names}
    return pd.DataFrame(engine.rows(query), columns=list(names)).astype(types)
