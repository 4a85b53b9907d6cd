"""How well the probabilities rank rows, and how true they are."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import pandas as pd

from sqltree.data import Data
from sqltree.engines.base import Engine
from sqltree.errors import SqlTreeError
from sqltree.model import Model
from sqltree.score.evaluate.labelled import Labelled, Weight, nothing_to_compare, open_labelled
from sqltree.score.run.predictions import check_has_probabilities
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


def count_outcomes(rows: Labelled) -> str:
    """Makes the table of score/evaluate/outcomes.sql, in the one pass over the data."""
    scorer, scored = rows.scorer, rows.query(probabilities=True)
    values = {"scored": scored, "actual": scorer.actual(), "probabilities": scorer.probabilities}
    return scorer.engine.create("outcomes", scorer.engine.render("score/evaluate/outcomes.sql", **values))


def rank(labelled: Labelled, outcomes: str, positive: int | None) -> Ranking:
    scorer, engine, model = labelled.scorer, labelled.scorer.engine, labelled.scorer.model
    with _cutoffs(scorer, outcomes, range(len(model.classes))) as cutoffs:
        rows = engine.rows(engine.render("score/evaluate/ranking.sql", cutoffs=cutoffs))
        names = ["position", "auc", "average_precision", "ks", "brier"]
        by_class = pd.DataFrame(rows, columns=names).set_index("position").sort_index().astype(float)
        if positive is None:
            return Ranking(by_class, None)
        values = {"cutoffs": cutoffs, "position": positive, "n_bins": CALIBRATION_BINS}
        return Ranking(
            by_class,
            _frame(labelled, engine.render("score/evaluate/calibration.sql", **values), _CALIBRATION),
        )


def gains(engine: Engine, model: Model, data: Data, weight: Weight = None) -> pd.DataFrame:
    check_has_probabilities(model)
    if model.positive is None:
        raise SqlTreeError(
            f"Gains are for one class, and {model.target.name!r} has {len(model.classes)}. "
            "Name it with `positive`."
        )
    rows, _ = open_labelled(engine, model, data, weight)
    with _cutoffs(rows.scorer, count_outcomes(rows), [model.positive]) as cutoffs:
        most = MAX_CUTOFFS if model.ensemble else None
        table = _frame(rows, engine.render("score/evaluate/gains.sql", cutoffs=cutoffs, most=most), _GAINS)
    if table.empty:
        raise nothing_to_compare(model.target)
    if not table["n_positives"].any():
        raise SqlTreeError(
            f"No row has the positive class {model.classes[model.positive]!r} in {model.target.name!r}, "
            "so there are no gains to measure."
        )
    return table


def tie_key(model: Model, probability: str) -> str:
    """Means that are equal but for the order of their sums must tie. Boosting ranks rows below 1e-12 too."""
    is_boosted = model.ensemble is not None and model.ensemble.kind == "boosted"
    return probability if is_boosted else f"round({probability}, 12)"


@contextmanager
def _cutoffs(scorer: Scorer, outcomes: str, positions: Sequence[int]) -> Iterator[str]:
    engine = scorer.engine
    values = {"outcomes": outcomes, "probabilities": scorer.probabilities, "positions": positions}
    tied = tie_key(scorer.model, "one_against_rest.probability")
    table = engine.create("cutoffs", engine.render("score/evaluate/cutoffs.sql", tied=tied, **values))
    yield table
    engine.drop(table)


def _frame(rows: Labelled, query: str, names: Sequence[str]) -> pd.DataFrame:
    """Weighted rows are counted by their weight."""
    types = {name: int if name.startswith("n_") and not rows.weight else float for name in names}
    frame = pd.DataFrame(rows.scorer.engine.rows(query), columns=list(names)).astype(types)
    frame.attrs["weight"] = rows.weight_name
    return frame
