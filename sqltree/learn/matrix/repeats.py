"""Whether rows with the same features are copies of each other, or repeat by nature.

Copies must share a fold, or each would predict its twins. Rows that repeat by nature must not, or no fold
would ever have seen the categories that it is asked about.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import SimpleNamespace

from sqltree.engines.base import Engine
from sqltree.learn.matrix.census import Fit
from sqltree.sql.query import Query

FEW_KINDS = 20
"""A table with no more different rows than this repeats them by nature."""

DISAGREEMENT = 0.35
"""So does one whose equal rows differ in their targets this often, as a share of what chance would give."""

_SAMPLE_ROWS = 250_000


@dataclass(frozen=True, slots=True)
class Repeats:
    exist: bool = False
    are_natural: bool = False
    independence: float = 1.0
    """The share of its rows that a table with copies is worth."""
    across_folds: float = 0.0
    """The share of the rows that have a copy in another of the user's folds."""


def survey_repeats(
    engine: Engine, hashed: Query, fits: Sequence[Fit], has_folds: bool = False
) -> Mapping[Fit, Repeats]:
    """Of a large table only some hashes are read, but with all their rows."""
    buckets = math.ceil(fits[0].n_rows / _SAMPLE_ROWS)
    found = defaultdict(list)
    for by_fit in (False, True)[: len(fits)]:
        query = hashed.then(
            "repeats", "prepare/repeats.sql", by_fit=by_fit, buckets=buckets, has_folds=has_folds
        )
        for record in sorted(engine.records(query), key=repr):
            found[record.fit].append(record)
    return {fit: _judged(fit, found[fit.number], 1 if fit.number else buckets) for fit in fits}


def _judged(fit: Fit, sizes: Sequence[SimpleNamespace], buckets: int) -> Repeats:
    kinds, rows = sum(size.times for size in sizes), sum(size.times * size.n for size in sizes)
    if kinds and rows == kinds:
        return Repeats()
    # The chance that two rows have the same target, which for a number is nil.
    agreement = sum((total.rows / fit.n_rows) ** 2 for total in fit.class_totals)
    mixed = sum(size.times for size in sizes if size.is_mixed)
    by_chance = sum(size.times * (1 - agreement ** (size.n - 1)) for size in sizes)
    # Nobody copies each row more often than the square root of the number of rows that are copied.
    is_dense = kinds * buckets <= FEW_KINDS or fit.n_rows >= (kinds * buckets) ** 1.5
    if is_dense or mixed >= DISAGREEMENT * by_chance:
        return Repeats(exist=True, are_natural=True)
    independence = rows / sum(size.times * size.n**2 for size in sizes)
    return Repeats(
        True, False, independence, sum(size.times * size.n for size in sizes if size.is_spread) / rows
    )
