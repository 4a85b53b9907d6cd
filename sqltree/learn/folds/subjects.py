"""Finds rows that repeat a subject, such as a customer, in a table without a key.

Two features give it away by occurring only in fixed pairs, as a person's income and age do, while the target
follows the pair and not its neighbours. A model could memorise such pairs as it would a key.
"""

import itertools
import math

from sqltree.engines.base import Engine
from sqltree.learn.folds.variance import Anova, anova
from sqltree.learn.target import Target
from sqltree.model.dataset import Dataset

FEWEST_SUBJECTS = 30
LEAST_CORRELATION = 0.3

_ANCHORS, _PARTNERS, _TRIES = 3, 6, 2
_EXACT_ROWS = 200_000
"""Beyond this, different pairs are counted approximately."""


def find_subject(engine: Engine, data: Dataset, target: Target) -> tuple[tuple[int, int], Anova] | None:
    """The two features that tell the subjects apart, and the target's variation between those."""
    n_rows = target.n_rows
    if n_rows < 2 * FEWEST_SUBJECTS or len(data.features) < 3:
        return None
    rough = _count_distinct(engine, data, [(f,) for f in range(len(data.features))], is_exact=False)
    repeating = sorted((f for (f,), n in rough.items() if 2 <= n <= 0.6 * n_rows), key=lambda f: -rough[f,])
    # Text of many values is either a key, and has been dealt with, or a category that new rows share.
    fewest = max(FEWEST_SUBJECTS, math.sqrt(n_rows) / 2)
    anchors = [f for f in repeating if data.features[f].is_ordered and rough[f,] >= fewest / 2][:_ANCHORS]
    pairs = [
        (a, b)
        for a, b in itertools.product(anchors, repeating[:_PARTNERS])
        if b not in anchors[: anchors.index(a) + 1]
    ]
    if not pairs:
        return None
    singles = [(f,) for f in sorted(set(itertools.chain(*pairs)))]
    counts = _count_distinct(engine, data, [*singles, *pairs], is_exact=n_rows <= _EXACT_ROWS)
    fixed = [
        (a, b)
        for a, b in pairs
        if fewest <= counts[a, b] <= n_rows / 2 and _are_fixed(counts[a,], counts[b,], counts[a, b], n_rows)
    ]
    for pair in sorted(fixed, key=lambda pair: -counts[pair])[:_TRIES]:
        found = anova(engine, data, target, [f"x{f}" for f in pair])
        if min(found.intraclass, found.roughness) >= LEAST_CORRELATION and found.largest <= n_rows / 20:
            return pair, found
    return None


def _are_fixed(n_first: int, n_second: int, n_pairs: int, n_rows: int) -> bool:
    """Whether there are far fewer different pairs than independent features would give."""
    expected = -n_first * n_second * math.expm1(-n_rows / (n_first * n_second or 1))
    is_determined = n_pairs <= 1.1 * max(n_first, n_second)
    return n_pairs <= (0.6 if is_determined else 0.25) * expected


def _count_distinct(
    engine: Engine, data: Dataset, combinations: list[tuple[int, ...]], is_exact: bool
) -> dict[tuple[int, ...], int]:
    values = {"relation": data.relation, "combinations": combinations, "is_exact": is_exact}
    (counts,) = engine.rows(engine.render("folds/distinct.sql", **values))
    return dict(zip(combinations, counts, strict=True))
