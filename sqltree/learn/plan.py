"""Which trees to grow on which rows, and how the rows are placed at their roots."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqltree.learn.exact.categories import MANY_CATEGORIES
from sqltree.learn.exact.nodes import GrowingNode, TreeState
from sqltree.learn.exact.partition import Partition
from sqltree.learn.matrix.census import Fit, class_factors
from sqltree.learn.matrix.encoding import batches
from sqltree.learn.matrix.table import Matrix
from sqltree.learn.options import Options
from sqltree.model.dataset import Dataset

SMALL_ROWS = 10_000
SMALL_VALUES = 1_000_000
"""Up to these many rows, and rows times features, ten folds are needed and are cheap."""

HOLDOUT_ROWS = 50_000
"""Beyond this many rows, one fifth held out judges the strength of pruning well enough."""

FEW_OUTCOMES = 5_000
FOLD_ROWS = 1_000_000
"""Unless fewer than so many lie outside the commonest class. Then folds serve up to this many rows."""

_ROOTS = {"fit": "INTEGER", "part": "INTEGER", "node": "INTEGER", "held": "BOOLEAN"}
_FACTORS = {"fit": "INTEGER", "y": "INTEGER", "factor": "DOUBLE"}


@dataclass(frozen=True, slots=True)
class TreePlan:
    """One tree to grow. It holds back one part of its fit's rows, or none."""

    fit: Fit
    tree: TreeState
    held_part: int | None = None


def is_large(fit: Fit, data: Dataset, options: Options) -> bool:
    """Whether the fit is too costly for ten folds, and for growing on where splits find only noise."""
    is_costly = data.n_rows > HOLDOUT_ROWS or fit.n_rows * len(data.features) > SMALL_VALUES
    return fit.n_rows > SMALL_ROWS or (options.ranks and is_costly)


def held_parts(fit: Fit, data: Dataset, options: Options) -> tuple[int, Sequence[int | None]]:
    """How many parts to deal, and which each tree holds back. The first tree is kept, or is grown again."""
    if options.validation is not None:
        return 2, [1]
    if not options.chooses_strength or fit.n_rows < 2:
        return 1, [None]
    outcomes = fit.n_rows - max((total.rows for total in fit.class_totals), default=0)
    is_scarce = options.ranks and outcomes < FEW_OUTCOMES and fit.n_rows <= FOLD_ROWS
    if fit.n_rows > HOLDOUT_ROWS and not is_scarce:
        return 5, [0]
    folds = min(fit.n_rows, 10 if not is_large(fit, data, options) else 3 if options.ranks else 5)
    return folds, [None, *range(folds)]


def place_rows(
    matrix: Matrix, data: Dataset, options: Options, plans: Sequence[TreePlan], may_move: bool
) -> Partition:
    """Puts each row at the roots of its trees, which have consecutive numbers, and counts those roots.

    Unless the rows `may_move` for good, they will be needed at the roots again.
    """
    engine, fits = matrix.engine, list(dict.fromkeys(plan.fit for plan in plans))
    scopes = [matrix.scopes[is_group] for is_group in sorted({fit.group is not None for fit in fits})]
    is_disjoint = len(plans) == len(fits) and len(scopes) == 1
    in_place = engine.can_update and is_disjoint and may_move
    partition = Partition(matrix, matrix.table, any(plan.held_part is not None for plan in plans), in_place)
    if plans[0].tree.slot or partition.is_narrow:  # The matrix is made with every row at node 0.
        rows = [
            (plan.fit.number, part, plan.tree.slot, part == plan.held_part)
            for plan in plans
            for part in range(plan.fit.n_parts)
        ]
        roots = engine.values("roots", _ROOTS, rows)
        factors = _factors(matrix, data, options, fits) if options.class_weight is not None else ""
        query = partition.steps(matrix=matrix, roots=roots, factors=factors, in_place=in_place).then(
            "start",
            "partition/start.sql",
            scopes=[(scope.fit, f"m.{scope.part}" if matrix.has_held else "0") for scope in scopes],
            carried=["m.rowid AS id"] if partition.is_narrow else [f"m.{name}" for name in partition.carried],
        )
        if in_place:
            engine.rows(query)
        else:
            partition.table = engine.create("rows", query)
        engine.drop(roots, factors)

    trees = {plan.tree.slot: plan.tree for plan in plans}
    found = partition.roots(range(min(trees), max(trees) + 1))
    for slot, tree in trees.items():
        tree.root = GrowingNode(tree, slot=slot)
        if slot in found:
            tree.root.stats, tree.root.held = found[slot].stats, found[slot].held
    _find_categories(partition, options, trees, by_group=data.by is not None)
    return partition


def _factors(matrix: Matrix, data: Dataset, options: Options, fits: Sequence[Fit]) -> str:
    """A class whose factor is 0 has no row here, and so none in any tree."""
    rows = [
        (fit.number, label, factor)
        for fit in fits
        for label, factor in enumerate([*class_factors(data, options, fit), 1.0])
        if factor
    ]
    return matrix.engine.values("factors", _FACTORS, rows)


def _find_categories(
    partition: Partition, options: Options, trees: dict[int, TreeState], by_group: bool
) -> None:
    """A tree knows only the categories of its own training rows."""
    dictionaries = partition.matrix.encoding.dictionaries
    if options.categorical_splits == "multiway" or partition.matrix.stats.counts_rows:
        features = list(dictionaries)
    else:  # Subsets need only to know if a group has fewer than "many".
        features = [f for f, each in dictionaries.items() if by_group and len(each.names) > MANY_CATEGORIES]
    for batch in batches(features, 256):
        query = partition.steps().then("seen", "partition/distinct.sql", columns={f: f"x{f}" for f in batch})
        found = partition.matrix.engine.columns(query)
        for slot, f, code in sorted(zip(*(found[name].tolist() for name in ("node", "f", "v")), strict=True)):
            if slot in trees:
                trees[slot].categories.setdefault(f, []).append(code)
