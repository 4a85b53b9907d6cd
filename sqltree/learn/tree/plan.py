"""Which trees to grow on which rows, and how the rows are placed at their roots."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqltree.learn.exact.categories import MANY_CATEGORIES
from sqltree.learn.exact.nodes import GrowingNode, TreeState
from sqltree.learn.exact.partition import Partition
from sqltree.learn.folds import Fold, Splitter
from sqltree.learn.matrix.encoding import batches
from sqltree.learn.matrix.table import Matrix
from sqltree.learn.options import Options
from sqltree.learn.target import TrainingSet
from sqltree.model.dataset import Dataset

HOLDOUT_SHARE = 0.2
AMPLE_ROWS = 2_000
"""So many validation rows are not flattered by choosing one number. Choosing every split flatters any."""

ALL_ROWS = Fold(frozenset({0}))
"""Where no row is held out, all are in part 0."""

_ROOTS = {"training_set": "INTEGER", "part": "INTEGER", "node": "INTEGER", "held": "BOOLEAN"}
_FACTORS = {"training_set": "INTEGER", "y": "INTEGER", "factor": "DOUBLE"}


@dataclass(frozen=True, slots=True)
class TreePlan:
    rows: TrainingSet
    fold: Fold
    tree: TreeState


def holds_rows_out(options: Options) -> bool:
    return options.validation is not None or options.chooses_alpha


def is_large(rows: TrainingSet, data: Dataset, options: Options) -> bool:
    """Whether the trees cost too much for many folds, and for growing on where splits find only noise."""
    sizes = options.sizes
    is_wide = rows.n_rows * len(data.features) > sizes.five_fold_values
    return rows.n_rows > sizes.ten_fold_rows or data.n_rows > sizes.holdout_rows or is_wide


def uses_holdout(rows: TrainingSet, options: Options) -> bool:
    """Whether one holdout will do in place of folds."""
    if options.validation is not None:
        return True
    sizes = options.sizes
    n_outcomes = rows.n_rows - max((count.rows for count in rows.class_counts), default=0)
    is_scarce = n_outcomes < sizes.few_outcomes and rows.n_rows <= sizes.scarce_fold_rows
    return rows.n_rows > sizes.holdout_rows and not is_scarce


def tree_folds(
    splitter: Splitter, rows: TrainingSet, data: Dataset, validation: Dataset | None, options: Options
) -> list[Fold]:
    """The rows of each tree. The first is the tree that is kept or, after a holdout, is grown again."""
    if options.validation is not None:
        given = splitter.given()
        n_held = validation.n_rows if validation else options.validation * rows.n_rows
        if n_held < AMPLE_ROWS:
            return [replace(given, test=frozenset()), *splitter.halves(given)]
        if not options.chooses_alpha:
            return [replace(given, test=frozenset()), splitter.halves(given)[0]]
        return [given]
    if uses_holdout(rows, options):
        return splitter.holdout(HOLDOUT_SHARE)
    is_small = rows.n_rows * len(data.features) <= options.sizes.ten_fold_values
    n_folds = 3 if is_large(rows, data, options) else 10 if is_small else 5
    return [Fold(splitter.all_parts), *splitter.k_fold(n_folds)]


def place_rows(
    matrix: Matrix, data: Dataset, options: Options, plans: Sequence[TreePlan], may_move: bool
) -> Partition:
    """Puts each row at the roots of its trees, which have consecutive numbers, and counts those roots.

    Unless the rows `may_move` for good, they will be needed at the roots again.
    """
    engine, sets = matrix.engine, list(dict.fromkeys(plan.rows for plan in plans))
    set_numbers = sorted({"0" if rows.group is None else "m.training_set" for rows in sets})
    is_disjoint = len(plans) == len(sets) and len(set_numbers) == 1
    in_place = engine.can_update and is_disjoint and may_move
    partition = Partition(matrix, matrix.table, any(plan.fold.validation for plan in plans), in_place)
    if plans[0].tree.slot or partition.is_narrow:  # The matrix is made with every row at node 0.
        starts = [
            (plan.rows.number, part, plan.tree.slot, part in plan.fold.validation)
            for plan in plans
            for part in sorted(plan.fold.train | plan.fold.validation)
        ]
        roots = engine.values("roots", _ROOTS, starts)
        factors = _factors(matrix, sets) if options.class_weight is not None else ""
        query = partition.steps(matrix=matrix, roots=roots, factors=factors, in_place=in_place).then(
            "start",
            "partition/start.sql",
            set_numbers=set_numbers,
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


def _factors(matrix: Matrix, sets: Sequence[TrainingSet]) -> str:
    """A class whose factor is 0 has no row here, and so none in any tree."""
    factors = [
        (rows.number, label, factor)
        for rows in sets
        for label, factor in enumerate([*rows.class_factors, 1.0])
        if factor
    ]
    return matrix.engine.values("factors", _FACTORS, factors)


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
