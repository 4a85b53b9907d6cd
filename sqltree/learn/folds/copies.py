"""Whether rows with the same features are copies of each other, or repeat by nature.

Copies, as in an oversampled table, must share a fold, or each would predict its twins. Rows that repeat by
nature must not, or no fold would ever have seen the categories that it is asked about.
"""

import math
from dataclasses import dataclass

from sqltree.engines.base import Engine
from sqltree.learn.target import TrainingSet
from sqltree.model.dataset import Dataset

FEW_DISTINCT = 20
"""A table with no more different rows than this repeats them by nature. So does one row that makes up over
one such part of a table, and that would else swallow a fold."""
DISAGREEMENT = 0.35
"""Equal rows repeat by nature if their targets differ this often, as a share of what chance would give."""

_SAMPLE_ROWS = 250_000


@dataclass(frozen=True, slots=True)
class Copies:
    has_equal_rows: bool = False
    most: int = 1
    """Up to so many equal rows are copies. More are independent rows."""
    effective_ratio: float = 1.0
    """The share of the rows that is left when each set of copies counts once."""
    across_folds: float = 0.0
    """The share of the rows that have a copy in another of the user's folds."""


def find_copies(engine: Engine, data: Dataset, rows: TrainingSet, has_folds: bool = False) -> Copies:
    """Of a large table only some hashes are read, but each with all its rows."""
    n_buckets = math.ceil(rows.n_rows / _SAMPLE_ROWS)
    sql = engine.render("folds/copies.sql", data=data, n_buckets=n_buckets, has_folds=has_folds)
    found = sorted(engine.records(sql), key=repr)
    if all(each.n == 1 for each in found):
        return Copies()

    most = max(rows.n_rows // FEW_DISTINCT, 1)
    small = [each for each in found if each.n <= most]
    n_distinct, n_small = sum(each.times for each in small), sum(each.times * each.n for each in small)
    n_rows = sum(each.times * each.n for each in found)
    # The chance that two rows have the same target, which for a number is nil.
    agreement = sum((count.rows / rows.n_rows) ** 2 for count in rows.class_counts)
    n_mixed = sum(each.times for each in small if each.is_mixed)
    by_chance = sum(each.times * (1 - agreement ** (each.n - 1)) for each in small)
    # Nobody copies each row more often than the square root of the number of rows that are copied.
    is_dense = (
        n_distinct * n_buckets <= FEW_DISTINCT or n_small * n_buckets >= (n_distinct * n_buckets) ** 1.5
    )
    if is_dense or n_mixed >= DISAGREEMENT * by_chance:
        return Copies(has_equal_rows=True)
    across_folds = sum(each.times * each.n for each in small if each.is_spread) / n_rows
    return Copies(True, most, (n_distinct + n_rows - n_small) / n_rows, across_folds)
