"""The search of ordered features at small nodes: sort their values, and try every cut."""

from collections.abc import Iterator, Sequence

from sqltree.engines.base import Columns
from sqltree.learn.exact import cells, cuts
from sqltree.learn.exact.level import Level
from sqltree.learn.exact.nodes import GrowingNode
from sqltree.learn.matrix.encoding import blocks
from sqltree.learn.matrix.keys import Key

_TINY = 12
"""In nodes of this many rows, too few values repeat to repay grouping them."""


def search_sorted(level: Level, nodes: Sequence[GrowingNode], keys: Sequence[Key]) -> Iterator[Columns]:
    """`nodes` are consecutive. With `max_bins`, the values that are sorted are bins."""
    encoding, n_rows = level.matrix.encoding, cells.count_rows(nodes)
    for block in blocks(keys, max(1, level.engine.tuning.values // n_rows)):
        repeats = not (encoding.is_exact and encoding.is_continuous(block)) and n_rows > _TINY * len(nodes)
        columns = {key.feature: key.column if encoding.is_exact else key.bin for key in block}
        query = cells.by_value(
            level.steps(nodes, is_whole=True), columns, grouped=repeats or level.stats.by_class
        )
        if encoding.is_exact:
            yield cuts.between_values(level, query, block)
        else:
            yield encoding.bins.between_bins(level.candidates(cuts.best_thresholds(level, query, columns)))
