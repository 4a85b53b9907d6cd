"""The one binned table that all members of an ensemble share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqltree.engines.base import Engine, Statement
from sqltree.learn.ensemble.cells import FINEST, Cells, make_cells
from sqltree.learn.ensemble.target import Target
from sqltree.learn.matrix.bins import Style
from sqltree.learn.matrix.census import Fit
from sqltree.learn.matrix.encoding import encode
from sqltree.learn.matrix.table import matrix_query
from sqltree.learn.options import Options
from sqltree.learn.statistics import layout
from sqltree.model.dataset import Dataset
from sqltree.sql.query import Query

POOL_ROWS = 200_000
"""A table of more rows is sampled, unless `subsample` says otherwise."""

_TOTAL_BITS = 46
"""Weights are scaled to a total near 2 to this power, and rounded, so that their sums are exact."""

_FEW_COPIES = 1.1


@dataclass(frozen=True, slots=True)
class Rows:
    """`table` has the columns of sql_templates/ensemble/rows.sql."""

    engine: Engine
    table: str
    n_bytes: int
    cells: Cells
    unit: float
    """What a weight of 1 has become."""
    row: float
    """And what a count of one row has."""
    has_weights: bool
    has_held: bool

    @property
    def fixed_columns(self) -> list[str]:
        """All but the draw and the scores."""
        bins = [scale.column for scale in self.cells.scales]
        return ["y", *["part"] * self.has_held, *["w"] * self.has_weights, *bins]

    def replaced(self, select: Statement) -> "Rows":
        table = self.engine.create_large("rows", select, self.n_bytes)
        self.engine.drop(self.table)
        return replace(self, table=table)

    def taken(self, share: float = 1.0, salt: int = 0, judged: float = 0.0) -> Query:
        """A statement whose first step gives a random share of the rows."""
        values = {"share": share, "salt": salt, "judged": judged}
        return self.engine.steps(rows=self).then("taken", "ensemble/taken.sql", **values)

    def pool(self, query: Query, carried: Sequence[str] = ()) -> str:
        """A work table of the rows that the query's last step gives, in the form that trees are grown on."""
        values = {"rows": self, "source": query.last, "carried": carried}
        return self.engine.create("pool", query.then("pool", "ensemble/pool.sql", **values))


def make_rows(
    engine: Engine,
    data: Dataset,
    validation: Dataset | None,
    options: Options,
    census: Fit,
    target: Target,
    n_offered: int,
    *,
    n_scores: int = 0,
    by_rank: bool = False,
) -> Rows:
    """The census says how many parts to deal. The table has a column for each of `n_scores`, at 0."""
    n_bins = options.max_bins or FINEST
    style = Style(is_final=True, spares_bins=True, by_rank=by_rank)
    encoding = encode(engine, data, n_bins, style, keeps_values=False, is_closed=not validation)
    has_missing = any(column.n_missing for column in data.features)
    has_nulls = has_missing or bool(validation)
    cells = make_cells(encoding, has_missing, has_nulls, n_offered, may_coarsen=options.max_bins is None)
    has_factors, has_held = options.class_weight is not None, census.n_parts > 1
    n_bytes = data.n_rows * (encoding.row_bytes + 8 * n_scores + 8)
    units = _unit(target.weight), _unit(target.n_rows)
    rows = Rows(engine, "", n_bytes, cells, *units, data.weighted or has_factors, has_held)

    stats = layout(0)(0, rows.has_weights, False, False)
    others = [*rows.fixed_columns, *(f"s{k}" for k in range(n_scores))]
    encoding = replace(encoding, keeps_values=bool(validation))
    with matrix_query(engine, data, validation, options, [census], encoding, stats) as (query, *_):
        if validation:
            kept = ["y", "whole_part", *["w"] * rows.has_weights, *(f"x{f}" for f in encoding.dictionaries)]
            ladders = [cells.ladder(f) for f in encoding.keys]
            query = query.then("settled", "ensemble/settled.sql", kept=kept, ladders=ladders)
        query = query.then(
            "shared",
            "ensemble/rows.sql",
            source=query.last,
            has_held=has_held,
            columns=[scale.column for scale in cells.scales],
            factors=target.factors if has_factors else None,
            unit=rows.unit,
            n_scores=n_scores,
            seed=options.seed,
        )
        if target.n_rows <= POOL_ROWS:
            return rows.replaced(query.then("apart", "ensemble/apart.sql", source="shared", others=others))
        # To tell equal rows apart takes a sort, which a large table is spared if it has few.
        rows = rows.replaced(query)
    (found,) = engine.records(engine.render("ensemble/copies.sql", source=rows.table))
    if found.copies <= _FEW_COPIES:
        return rows
    return rows.replaced(engine.render("ensemble/apart.sql", source=rows.table, others=others))


def _unit(total: float) -> float:
    return math.ldexp(1, min(_TOTAL_BITS - math.frexp(total)[1], 1000))
