"""The search of categorical features: a branch for each category, or the best two subsets.

For a regression or two classes, the best subset is a cut of the categories sorted by their mean target
(Fisher, 1958; Breiman and others, 1984). With more classes that is a heuristic.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from sqltree.engines.base import Columns, Row
from sqltree.learn.core.criteria import CRITERIA
from sqltree.learn.exact import cells, cuts
from sqltree.learn.exact.candidates import selected
from sqltree.learn.exact.level import Level
from sqltree.learn.matrix.encoding import batches
from sqltree.sql.query import Query

FEW_CATEGORIES = 8
"""Up to this many, all subsets are tried wherever sorting the categories might miss the best."""

MAX_ORDERS = 8
"""Beyond `FEW_CATEGORIES`, categories are ordered by their share of each of this many heaviest classes."""

MANY_CATEGORIES = 32
"""Beyond this many, a subset's improvement is discounted by what chance alone would give."""

_ORDERS = {"node": "INTEGER", "variant": "INTEGER", "is_first": "BOOLEAN", "is_exhaustive": "BOOLEAN"}
_MASKS = [(m, mask) for m in range(2, FEW_CATEGORIES + 1) for mask in range(1, 2 ** (m - 1))]
"""Each way to divide `m` categories in two, with a bit for each category."""


def search_categories(level: Level, features: Sequence[int], discounts: bool) -> Iterator[Columns]:
    """Yields each feature's best split at each node. `discounts` penalises features of many categories."""
    if not features:
        return
    engine = level.engine
    if level.rules.options.categorical_splits == "multiway":
        yield from (_multiway(level, query, batch) for query, batch in _cells(level, features, shared=False))
        return
    rows = list(_orders(level))
    orders = engine.values("orders", _ORDERS | {"scale": "DOUBLE"}, rows)
    is_exhaustive = any(row[3] for row in rows)
    masks = engine.values("masks", {"m": "INTEGER", "mask": "INTEGER"}, _MASKS) if is_exhaustive else ""
    for query, batch in _cells(level, features, shared=level.stats.by_class):
        yield _subsets(level, query.given(orders=orders, masks=masks), batch, discounts)
    engine.drop(orders, masks)


def _cells(level: Level, features: Sequence[int], shared: bool) -> Iterator[tuple[Query, Sequence[int]]]:
    """Queries for the sums by category, each for as many of the features as fit in memory."""
    tuning, n_rows = level.engine.tuning, cells.count_rows(level.nodes)
    if n_rows < tuning.histogram_rows:
        for batch in batches(features, max(1, tuning.values // n_rows)):
            yield cells.by_value(level.steps(), {f: f"x{f}" for f in batch}, shared=shared), batch
    else:
        for run in cells.within_memory(level, level.nodes, features):
            yield cells.by_code(level, level.nodes, {f: f"x{f}" for f in run}, "cells", False, shared), run


def _multiway(level: Level, query: Query, features: Sequence[int]) -> Columns:
    """A branch for each category, as in ID3 and C4.5."""
    query = query.given(is_ordered=False, adds_variants=False, keys="pair", has_limit=False)
    skips_missing = not level.rules.places_missing(features)
    values = {"source": "cells", "kept": ["v"], "skips_missing": skips_missing}
    query = cuts.with_totals(
        level, query.then("sequences", "split/sequences.sql", shared=True, **values), "v IS NULL"
    )
    query = cuts.with_branches(level, query, "sequences", "pair, v").then("splits", "split/multiway.sql")
    return level.candidates(query.then("figures", "split/figures.sql", source="splits", kept={}))


def _subsets(level: Level, query: Query, features: Sequence[int], discounts: bool) -> Columns:
    """Sorts the categories in one or more ways, and searches each order as if it were a numeric feature."""
    stats, dictionaries = level.stats, level.matrix.encoding.dictionaries
    query = query.given(is_ordered=False, is_bounded=False, adds_variants=False, splits_off_missing=False)
    query = query.given(keys="pair, variant", sequence="pair, variant", order="v", extra=())
    query = query.then(
        "means", f"{stats.folder}/means.sql", skips_missing=not level.rules.places_missing(features)
    )
    query = query.then("ranked", "split/ranked.sql", shared=bool(query.values["masks"]))
    if query.values["masks"]:
        sums = () if stats.by_class else stats.cell
        query = query.then("all_subsets", "split/all_subsets.sql", few=FEW_CATEGORIES, sums=sums)
    if stats.by_class:
        query = query.then("placed", "split/many_classes/placed.sql", positions=query.last)
    values = {"source": query.last, "kept": ["variant", "code", "v"], "skips_missing": False}
    query = cuts.with_totals(
        level, query.then("sequences", "split/sequences.sql", shared=True, **values), "code < 0"
    )
    query = cuts.best_cuts(level, query, {"variant": "variant", "low": "v"}, shared=True)

    many = [f for f in features if discounts and len(dictionaries[f].names) > MANY_CATEGORIES]
    if many:
        variation = CRITERIA["gini" if stats.n_classes else "squared_error"].template
        query = query.then("categories", "split/first_variant.sql", features=many)
        query = cuts.with_branches(level, query, "categories", "pair, variant, code")
        query = query.then("f_ratios", "split/f_ratios.sql", variation_criterion=variation)
    found = level.candidates(query.then("subsets", "split/subsets.sql", has_f_ratios=bool(many)))
    del found["low"], found["variant"]
    return _discounted(level, found) if many else found


def _orders(level: Level) -> Iterator[Row]:
    """The classes by whose shares each node's categories are ordered; in a regression, just one order."""
    for node in level.nodes:
        classes, weight = node.stats.classes, node.stats.weight
        if len(classes) > 2:
            heaviest = sorted(classes, key=lambda label: (-round(classes[label] / weight, 9), label))
            variants = heaviest[:MAX_ORDERS]
        else:
            variants = [min(classes, default=0)]
        # The best subset within a limit on leaves need not be a cut of the order. Under the default's own
        # small limit, trying them all would not repay its time.
        is_limited = level.rules.min_leaf(node.tree) > 0 and "min_samples_leaf" in level.rules.options.given
        is_exhaustive = len(classes) > 2 or is_limited
        scale = math.sqrt(node.stats.variation) or 1.0
        yield from ((node.slot, variant, n == 0, is_exhaustive, scale) for n, variant in enumerate(variants))


def _discounted(level: Level, found: Columns) -> Columns:
    """Scales each gain by 1 - 2 / F, where F is the feature's ratio in a one-way analysis of variance.

    The best subset of many categories overfits, and would else crowd out real splits.
    """
    ratios = found.pop("f_ratio").copy()
    for row in np.flatnonzero(~np.isnan(ratios)).tolist():
        known = level.nodes[found["node"][row] - level.first].tree.categories.get(found["feature"][row])
        if known is not None and len(known) <= MANY_CATEGORIES:
            ratios[row] = np.nan
    factors = np.where(np.isnan(ratios), 1.0, 1 - 2 / np.maximum(ratios, 2))
    discounted = {
        name: found[name] * factors for name in ("improvement", "gain", "gain_ratio") if name in found
    }
    return selected(found | discounted, factors > 0)
