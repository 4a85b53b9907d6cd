"""Finds the split of every node of a level, and the sums of its branches."""

from collections.abc import Mapping
from typing import Any

from sqltree.learn.core.node_stats import NodeStats
from sqltree.learn.exact.candidates import Candidates
from sqltree.learn.exact.categories import search_categories
from sqltree.learn.exact.histograms import Histograms, SearchPlan
from sqltree.learn.exact.level import Level
from sqltree.learn.exact.nodes import MISSING, Outcome, Split
from sqltree.learn.exact.partition import Outcomes
from sqltree.learn.exact.refine import search_histograms
from sqltree.learn.exact.sorted_search import search_sorted


def search_level(level: Level, plan: SearchPlan, histograms: Histograms) -> Candidates:
    encoding, candidates = level.matrix.encoding, Candidates()
    searches = [
        search_histograms(level, histograms.count(level, plan)),
        search_sorted(level, plan.small, list(encoding.keys.values())) if plan.small else (),
        search_categories(level, list(encoding.dictionaries), level.rules.options.prune != "none"),
    ]
    for search in searches:
        for found in search:
            candidates.add(found)
    return candidates


def find_outcomes(level: Level, splits: Mapping[int, Split]) -> Outcomes:
    """The search has counted the branches of a plain threshold. Those of other splits take a scan."""
    classes = level.stats.classes
    outcomes = {slot: _counted(split, classes) for slot, split in splits.items() if "t_c0" in split.details}
    rest = {slot: split for slot, split in splits.items() if slot not in outcomes}
    return outcomes | level.partition.outcomes(rest) if rest else outcomes


def _counted(split: Split, classes: tuple[str, ...]) -> dict[int, Outcome]:
    sums: Mapping[str, Any] = split.details
    missing = [sums.get(f"m_{c}", 0.0) for c in classes]
    left = [sums[f"l_{c}"] - split.chosen.variant * m for c, m in zip(classes, missing, strict=True)]
    right = [sums[f"t_{c}"] - a - m for c, a, m in zip(classes, left, missing, strict=True)]
    # Where being missing is the split, known values may have either outcome.
    by_code = {MISSING: missing, 0: left, 1: right} if any(missing) else {0: left, 1: right}
    return {
        code: Outcome(NodeStats(round(sum(counts)), sum(counts), {y: c for y, c in enumerate(counts) if c}))
        for code, counts in by_code.items()
    }
