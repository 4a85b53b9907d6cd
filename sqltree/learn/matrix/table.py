"""Makes the matrix: the one prepared and binned table that all trees of a model share."""

from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from dataclasses import dataclass

from sqltree.engines.base import Engine
from sqltree.learn.criteria import CRITERIA, Criterion
from sqltree.learn.matrix import dealing
from sqltree.learn.matrix.bins import Style
from sqltree.learn.matrix.census import Fit
from sqltree.learn.matrix.encoding import Encoding, bin_count, encode
from sqltree.learn.matrix.repeats import Repeats, survey_repeats
from sqltree.learn.options import Options
from sqltree.learn.statistics import Statistics, layout
from sqltree.model.dataset import Dataset
from sqltree.sql.query import Query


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
    scopes: Sequence[dealing.Scope]
    repeats: Mapping[Fit, Repeats]

    @property
    def has_whole_counts(self) -> bool:
        return bool(self.stats.classes) and not self.stats.weighted


def make_matrix(
    engine: Engine,
    data: Dataset,
    validation: Dataset | None,
    options: Options,
    fits: Sequence[Fit],
    *,
    work_rows: int,
    sorts_all: bool,
) -> Matrix:
    """`work_rows` counts a row once for each of its trees. `sorts_all` rules bins out."""
    has_held = any(fit.n_parts > 1 for fit in fits)
    has_weights = data.weighted or options.class_weight is not None
    with_missing = {f for f, column in enumerate(data.features) if column.n_missing}
    splits_rows = options.missing == "fractional" and bool(with_missing or validation)
    limits_rows = has_weights and options.leaf_size.counts_rows
    n_classes = len(data.classes)
    stats = layout(n_classes)(n_classes, has_weights or splits_rows, sorts_all or limits_rows, limits_rows)

    is_exact = options.max_bins is None
    n_bins = options.max_bins or (0 if sorts_all else bin_count(engine.tuning, data.n_rows, work_rows))
    # A bin is routed whole only by a split that was chosen on its own rows.
    keeps_values = is_exact or has_held or options.prune == "error" or bool(options.first_splits)
    encoding = encode(
        engine,
        data,
        n_bins,
        Style(is_final=not is_exact),
        keeps_values=keeps_values,
        is_closed=not validation,
    )

    with matrix_query(engine, data, validation, options, fits, encoding, stats) as (query, scopes, repeats):
        table = engine.create_large("rows", query, data.n_rows * encoding.row_bytes)
    criterion = CRITERIA[options.criterion]
    return Matrix(
        engine,
        table,
        data.n_rows,
        encoding,
        stats,
        criterion,
        with_missing,
        has_weights,
        has_held,
        scopes,
        repeats,
    )


@contextmanager
def matrix_query(
    engine: Engine,
    data: Dataset,
    validation: Dataset | None,
    options: Options,
    fits: Sequence[Fit],
    encoding: Encoding,
    stats: Statistics,
) -> Iterator[tuple[Query, Sequence[dealing.Scope], Mapping[Fit, Repeats]]]:
    """The statement that deals and bins the rows, which holds good within the block, and how it deals."""
    has_held = any(fit.n_parts > 1 for fit in fits)
    is_drawn = has_held and not validation
    by_row = options.pruning_risk == "error" or (bool(data.classes) and not options.ranks)
    repeats: Mapping[Fit, Repeats] = dict.fromkeys(fits, Repeats())
    if is_drawn and not by_row:
        with dealing.group_table(engine, fits, repeats) as groups:
            repeats = survey_repeats(engine, dealing.hashed(engine, data, options.seed, groups), fits)
    scopes = dealing.scopes(fits, repeats)
    with dealing.group_table(engine, fits, repeats) as groups:
        if is_drawn:
            query = dealing.hashed(engine, data, options.seed, groups, ["y", *["w"] * data.weighted] * by_row)
            for scope in scopes:
                query = dealing.with_turns(query, scope, by_row)
        else:
            query = engine.steps(groups=groups, weighted=data.weighted)
            query = query.then("grouped", "prepare/grouped.sql", relation=data.relation)
        query = query.given(stats=stats, encoding=encoding, has_held=has_held)
        yield _prepared(query, validation, options, scopes if has_held else ()), scopes, repeats


def _prepared(
    rows: Query, validation: Dataset | None, options: Options, scopes: Sequence[dealing.Scope]
) -> Query:
    kept = [scope.part for scope in scopes] + ["fit"] * bool(rows.values["groups"])
    return (
        rows.given(validation=validation and validation.relation)
        .then(
            "parts",
            "prepare/parts.sql",
            source=rows.last,
            scopes=scopes,
            n_features=rows.values["encoding"].n_features,
            fraction=options.validation if isinstance(options.validation, float) else None,
        )
        .then("coded", "prepare/coded.sql", kept=kept + ["w"] * rows.values["weighted"])
        .then("matrix", "prepare/matrix.sql", kept=kept, has_factors=options.class_weight is not None)
    )
