"""A model's distributions as stored rows, and back."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, get_args

from sqltree.engines.base import Row
from sqltree.model import Model
from sqltree.model.distributions import Bin, BinKind, Distribution, Subject
from sqltree.store.soundness import require
from sqltree.store.stored_table import table

DISTRIBUTIONS = table(
    "distributions",
    "A row for each bin of each feature, of the score and of the outcome, which drift compares with",
    "position",
    ("position", "INTEGER", "The order of these rows, from 0"),
    ("subject", "VARCHAR", "feature, score or outcome"),
    ("name", "VARCHAR?", "The feature, or the class whose probability is the score"),
    ("kind", "VARCHAR", "range, category, other (the rare categories) or missing"),
    ("share", "DOUBLE", "The bin's share of the weight"),
    ("row_share", "DOUBLE", "Its share of the rows"),
    (
        "up_to",
        "DOUBLE?",
        "Where a range ends, unless it is the last; for a date, in days or its unit since 1970",
    ),
    ("category", "VARCHAR?", "The category or class, as text"),
    ("fitted_share", "DOUBLE?", "Beside held-out scores, the share of the model's own, if it gives few"),
    ("outcome", "DOUBLE?", "In a bin of the score, its class's rate or the target's mean"),
    ("outcome_std", "DOUBLE?", "The standard deviation of that outcome"),
    ("n_rows", "DOUBLE", "The rows that the whole distribution stands for"),
    ("effective_rows", "DOUBLE", "How many independent rows of equal weight would tell it as precisely"),
    ("unseen_share", "DOUBLE", "The share of new rows that are expected to have an unseen category"),
    ("mean", "DOUBLE?", "The mean of a score or an outcome that is a number"),
    ("std", "DOUBLE?", "Its standard deviation"),
    ("is_held_out", "BOOLEAN", "Whether the scores are of rows that the model had not learnt from"),
    since=3,
)


def distribution_rows(model: Model) -> Iterator[Row]:
    bins = ((whole, each) for whole in model.distributions for each in whole.bins)
    for position, (whole, each) in enumerate(bins):
        figures = whole.n_rows, whole.effective_rows, whole.unseen_share, whole.mean, whole.std
        yield position, whole.subject, whole.name, *each, *figures, whole.is_held_out


def read_distributions(model: Model, records: Sequence[Any]) -> tuple[Distribution, ...]:
    found = []
    for (subject, name), own in groupby(records, lambda each: (each.subject, each.name)):
        first, *_ = rows = list(own)
        bins = tuple(Bin._make(row[3 : 3 + len(Bin._fields)]) for row in rows)
        figures = first.n_rows, first.effective_rows, first.unseen_share, first.mean, first.std
        found.append(Distribution(subject, name, bins, *figures, first.is_held_out))
        require(
            _is_sound(model, found[-1]),
            f"sqltree_distributions has no whole distribution of {name or subject!r}",
        )
    return tuple(found)


def _is_sound(model: Model, whole: Distribution) -> bool:
    names: dict[Subject, list[str | None]] = {
        "feature": [column.name for column in (*model.features, model.by) if column],
        "score": [None, *model.classes],
        "outcome": [None],
    }
    kinds = [each.kind for each in whole.bins]
    order = get_args(BinKind)
    return (
        whole.name in names.get(whole.subject, ())
        and set(kinds) <= set(order)
        and kinds == sorted(kinds, key=order.index)
        and whole.cuts == sorted(whole.cuts)
        and min(min(each.share, each.row_share) for each in whole.bins) >= 0
        and math.isclose(sum(each.share for each in whole.bins), 1, abs_tol=1e-4)
        and min(whole.n_rows, whole.effective_rows) > 0
    )
