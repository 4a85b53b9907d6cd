"""Makes the matrix: the one encoded and binned table that all trees of a model share."""

from collections.abc import Sequence, Set
from dataclasses import dataclass

from sqltree.engines.base import Engine
from sqltree.learn.core.criteria import CRITERIA, Criterion
from sqltree.learn.matrix.encoding import Encoding, bin_count, encode
from sqltree.learn.matrix.statistics import Statistics, layout
from sqltree.learn.options import Options
from sqltree.learn.target import TrainingSet
from sqltree.model.dataset import Dataset


@dataclass(frozen=True, slots=True)
class Matrix:
    """`table` has the columns of sql_templates/prepare/matrix.sql."""

    engine: Engine
    table: str
    n_rows: int
    encoding: Encoding
    stats: Statistics
    criterion: Criterion
    with_missing: Set[int]
    has_weights: bool
    """Whether the user gave any, so that a node's weight is not its number of rows."""
    has_held: bool

    @property
    def has_whole_counts(self) -> bool:
        return bool(self.stats.classes) and not self.stats.weighted


def make_matrix(
    engine: Engine,
    data: Dataset,
    parted: str | None,
    options: Options,
    sets: Sequence[TrainingSet],
    *,
    work_rows: int,
    sorts_all: bool,
) -> Matrix:
    """`parted` is the `Splitter`'s relation, if rows are held out. `work_rows` counts a row once for each of
    its trees. `sorts_all` rules bins out.
    """
    has_held, has_validation = parted is not None, options.has_validation_data
    has_weights = data.weighted or options.class_weight is not None
    with_missing = {f for f, column in enumerate(data.features) if column.n_missing}
    splits_rows = options.missing == "fractional" and bool(with_missing or has_validation)
    limits_rows = has_weights and options.leaf_size.counts_rows
    n_classes = len(data.classes)
    stats = layout(n_classes)(n_classes, has_weights or splits_rows, sorts_all or limits_rows, limits_rows)
    is_exact = options.max_bins is None
    n_bins = options.max_bins or (0 if sorts_all else bin_count(engine.tuning, data.n_rows, work_rows))
    # A bin is routed whole only by a split that was chosen on its own rows.
    keeps_values = is_exact or has_held or options.prune == "error" or bool(options.first_splits)
    encoding = encode(engine, data, n_bins, is_exact, keeps_values=keeps_values, is_closed=not has_validation)

    groups, kept = "", ["part"] if has_held else []
    if len(sets) > 1:
        numbers = [(each.group, each.number) for each in sets[1:]]
        groups = engine.values("groups", {"g": "VARCHAR", "training_set": "INTEGER"}, numbers)
        kept.append("training_set")
    query = engine.steps(encoding=encoding, weighted=data.weighted).then(
        "coded",
        "prepare/coded.sql",
        relation=parted or data.relation,
        groups=groups,
        kept=[*kept, "w"] if data.weighted else kept,
        may_be_unseen=has_validation,
    )
    has_factors = options.class_weight is not None
    query = query.then(
        "matrix", "prepare/matrix.sql", kept=kept, stats=stats, has_held=has_held, has_factors=has_factors
    )
    table = engine.create_large("rows", query, data.n_rows * encoding.row_bytes)
    engine.drop(groups)
    criterion = CRITERIA[options.criterion]
    return Matrix(engine, table, data.n_rows, encoding, stats, criterion, with_missing, has_weights, has_held)
