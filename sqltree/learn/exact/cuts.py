"""The steps that go from cells to each feature's best cut in two. Every search ends in them."""

from collections.abc import Iterable, Mapping, Sequence

from sqltree.engines.base import Columns
from sqltree.learn.exact.level import CELL_BYTES, Level
from sqltree.learn.matrix.keys import Key
from sqltree.sql.query import Query


def best_thresholds(
    level: Level,
    cells: Query,
    features: Iterable[int],
    *,
    result_type: str = "DOUBLE",
    is_bounded: bool = False,
    may_split_off_missing: bool = True,
) -> Query:
    """Ends in `figures`, where the cut lies between `low` and `high`.

    Where missing values are learnt, they are tried on the right (variant 0) and on the left (variant 1).
    Cells that are bins may be bounded too.
    """
    stats = level.stats
    features, matrix = list(features), level.matrix
    places_missing = level.rules.places_missing(features)
    # Where the cells are all the rows of their nodes, their totals are known, and they are read only once.
    knows_totals = (
        cells.values["is_whole"] and matrix.has_whole_counts and matrix.with_missing.isdisjoint(features)
    )
    # With many classes a variant is a sequence of its own. Else the missing cell's sums are added to a side.
    is_doubled = places_missing and stats.by_class
    query = cells.given(
        is_ordered=True,
        is_bounded=is_bounded,
        adds_variants=places_missing and not is_doubled,
        splits_off_missing=places_missing and may_split_off_missing,
        keys="pair, variant" if is_doubled else "pair",
        sequence="pair, variant" if places_missing else "pair",
        order="place, v" if is_doubled else "v",
        extra=stats.bound_sums if is_bounded else (),
    )
    query = query.then(
        "unplaced" if is_doubled else "sequences",
        "split/sequences.sql",
        shared=is_doubled
        or not (cells.values["is_stored"] or (knows_totals and _n_lanes(level, cells) == 1)),
        source=cells.last,
        kept=["v", *query.values["extra"]],
        skips_missing=not places_missing,
    )
    if is_doubled:
        query = query.then("sequences", "split/many_classes/variants.sql", shared=True)
    kept = {"low": f"CAST(v AS {result_type})", "high": f"CAST(next_v AS {result_type})"}
    if places_missing:
        kept["variant"] = "variant"
    if level.matrix.has_whole_counts and not level.partition.has_held:
        prefixes = ("l_", "t_", "m_") if places_missing else ("l_", "t_")
        kept |= {prefix + name: prefix + name for prefix in prefixes for name in stats.classes}
    if knows_totals:
        query = query.then("sums", "split/node_sums.sql", features=features)
        return best_cuts(level, query.then("totals", "split/totals.sql", shared=True), kept, False)
    return best_cuts(level, with_totals(level, query, "v IS NULL" if places_missing else None), kept, False)


def with_totals(level: Level, sequences: Query, is_missing: str | None) -> Query:
    """Adds `totals`. `is_missing` picks out the cell of missing values, if there can be one."""
    stats = level.stats
    apart = stats.running if sequences.values["adds_variants"] else ()
    values = {"source": "sequences", "D": stats.rows("t_"), "is_missing": is_missing, "apart": apart}
    query = sequences.then("sums", f"{stats.folder}/sums.sql", **values)
    return query.then("totals", "split/totals.sql", shared=True)


def with_branches(level: Level, query: Query, source: str, keys: str) -> Query:
    """Adds `branches`: the cells of `source`, summed by `keys`."""
    values = {"source": source, "keys": keys, "D": level.stats.rows("d_"), "is_missing": None, "apart": ()}
    return query.then("branches", f"{level.stats.folder}/sums.sql", **values)


def best_cuts(level: Level, totals: Query, kept: Mapping[str, str], shared: bool) -> Query:
    """From `sequences` and their `totals` to `figures`, with the columns `kept`."""
    is_bounded, n_lanes = totals.values["is_bounded"], _n_lanes(level, totals)
    lanes = [_cuts(level, totals.given(lane=lane, n_lanes=n_lanes)) for lane in range(n_lanes)]
    query = lanes[0]
    if n_lanes > 1:
        query = totals.then(
            "cuts", "split/lanes.sql", shared=True, lanes=[each.beyond(totals) for each in lanes]
        )
    query = query.then("best", "split/best.sql", shared=is_bounded, each_feature=level.rules.needs_every_best)
    query = query.then("winners", "split/winners.sql")
    if level.stats.n_classes:
        query = query.then("binary_splits", "split/binary.sql")
    return query.then("figures", "split/figures.sql", shared=shared, source=query.last, kept=kept)


def _n_lanes(level: Level, query: Query) -> int:
    return 1 if level.stats.by_class else level.engine.n_lanes(query.n_bytes / CELL_BYTES)


def _cuts(level: Level, totals: Query) -> Query:
    query, is_bounded = totals, totals.values["is_bounded"]
    if level.stats.by_class:
        query = query.then("by_class", "split/many_classes/by_class.sql", shared=is_bounded)
    query = query.then("running", f"{level.stats.folder}/running.sql")
    if level.stats.by_class and is_bounded:
        query = query.then("edges", "split/many_classes/sides.sql", shared=True)
        query = query.then("sides", "split/many_classes/bin_costs.sql")
    else:
        query = query.then("sides", f"{level.stats.folder}/sides.sql")
    return query.then("cuts", "split/cuts.sql", shared=True)


def between_values(level: Level, cells: Query, keys: Sequence[Key]) -> Columns:
    """The best thresholds for cells of the keys' own values."""
    features = [key.feature for key in keys]
    found = level.candidates(best_thresholds(level, cells, features, result_type=keys[0].result_type))
    return found | {name: keys[0].numbers(found[name]) for name in ("low", "high")}
