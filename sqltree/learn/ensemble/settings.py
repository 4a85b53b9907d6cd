"""An ensemble's options with every automatic choice made. Each follows from the table's size and the task."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from sqltree.errors import SqlTreeError, warn
from sqltree.learn.ensemble.grower import Least, Limits
from sqltree.learn.ensemble.objectives import Objective
from sqltree.learn.ensemble.options import FEATURE_RULES, EnsembleOptions
from sqltree.learn.ensemble.rows import POOL_ROWS, Rows
from sqltree.learn.ensemble.scores import NO_PART
from sqltree.learn.ensemble.target import Target
from sqltree.learn.options import Options
from sqltree.learn.sizes import Size

_FOREST_DRAWS = 200_000
"""The most rows that a forest's tree draws."""

_FOREST_PARTS = 1_000
"""A node of at most one such part of its tree's rows is not split, so a forest stays small enough to keep."""

_FEWEST_TO_HOLD_OUT = 30
_FOLD_ROWS = 5_000
"""Up to so many rows, one holdout is too small to tell when to stop, and folds are cheap."""

_HOLDOUT_ROWS = 40_000
_ROUNDING = 1 - 1e-9


@dataclass(frozen=True, slots=True)
class Settings:
    tree: Options
    n_rows: int
    n_trees: int
    """Of boosting, the most rounds."""
    max_features: int
    subsample: float | None
    """None where boosting draws rows by their gradients."""
    directions: Sequence[int]
    """For each feature, or for none."""
    bootstrap: bool = False
    learning_rate: float = 1.0
    l2: float = 0.0
    patience: int | None = None
    """The rounds without progress that end boosting."""
    loss: str = ""
    quantile: float | None = None

    def limits(self, rows: Rows, objective: Objective) -> Limits:
        def least(size: Size) -> Least:
            name, unit = (objective.count, rows.row) if size.counts_rows else ("w", rows.unit)
            return Least(name, size.of(round(n_rows)) * unit * _ROUNDING)

        tree, n_rows = self.tree, self.n_rows * (self.subsample or 1)
        return Limits(
            depth=math.inf if tree.max_depth is None else tree.max_depth,
            n_leaves=tree.max_leaves,
            leaf=least(tree.leaf_size),
            split=least(tree.split_size),
            category=least(Size(_category_rows(self), "rows")),
            gain=max(tree.min_gain / objective.gain_unit, 1e-12),
            n_features=self.max_features,
            directions=self.directions,
        )

    @property
    def samples_table(self) -> bool:
        return self.subsample is None and self.n_rows > POOL_ROWS

    def writes_trees(self, rows_a_leaf: float) -> bool:
        """Whether a boosted tree reaches the scores sooner as a CASE than by routing every row."""
        n_leaves = min(self.tree.max_leaves or math.inf, 2 ** min(self.tree.max_depth or 30, 30))
        return bool(n_leaves * rows_a_leaf <= (self.pool_rows(1) if self.samples_table else self.n_rows))

    def tree_rows(self, n_scores: int) -> float:
        """About how many rows a boosted tree draws by their gradients."""
        return max(16_000 * math.pow(self.n_rows / 50_000, 0.125) / n_scores, 1_000)

    def pool_rows(self, n_scores: int) -> float:
        return 1.25 * self.tree_rows(n_scores) * n_scores

    def dealing(self) -> tuple[int, Sequence[int], float | None]:
        """For early stopping: how many parts to deal, which each fit holds out, and a holdout's share."""
        if self.tree.validation:
            return 2, [1], None
        if not self.patience:
            return 1, [NO_PART], None
        if self.n_rows <= _FOLD_ROWS:
            return 3, [NO_PART, 0, 1, 2], None
        # A second fit, on all rows, gains nothing where few are held out.
        if self.n_rows <= POOL_ROWS:
            return 2, [NO_PART, 1], 0.2
        return 2, [1], min(0.1, _HOLDOUT_ROWS / self.n_rows)


def _category_rows(settings: Settings) -> float:
    """Round after round, boosting would fit the noise of smaller categories."""
    leaf = settings.tree.leaf_size.of(settings.n_rows)
    return min(10, settings.n_rows // 200, leaf) if settings.loss else 0


def settled(
    options: EnsembleOptions, target: Target, n_features: int, directions: Mapping[int, int]
) -> Settings:
    signs = [directions.get(f, 0) for f in range(n_features)] if directions else []
    make = _forest if options.kind == "forest" else _boosted
    return replace(make(options, target, n_features), directions=signs)


def _forest(options: EnsembleOptions, target: Target, n_features: int) -> Settings:
    tree, n_trees, bootstrap = options.tree, options.n_trees or 100, options.bootstrap is not False
    subsample = options.subsample or min(1.0, _FOREST_DRAWS / target.n_rows)
    n_offered = _n_offered(options.max_features or ("sqrt" if target.class_weights else 0.5), n_features)
    if not options.sizes and tree.max_depth is None and tree.max_leaves is None:
        tree = replace(tree, min_samples_split=f"{int(target.n_rows * subsample / _FOREST_PARTS) + 1} rows")
    if n_trees > 1 and not bootstrap and subsample == 1 and n_offered == n_features:
        warn("With bootstrap=False all the forest's trees are the same. Lower max_features or `subsample`.")
    return Settings(tree, target.n_rows, n_trees, n_offered, subsample, (), bootstrap)


def _boosted(options: EnsembleOptions, target: Target, n_features: int) -> Settings:
    tree, n_rows, stopping = options.tree, target.n_rows, options.early_stopping
    if tree.max_depth is None and tree.max_leaves is None:
        tree = replace(tree, max_depth=5 if n_rows <= POOL_ROWS else 6)
    if "min_samples_leaf" not in options.sizes:
        least = n_rows // (25 * max(len(target.class_weights), 1))
        tree = replace(tree, min_samples_leaf=f"{min(max(least, 1), 20)} rows")
    # Shorter steps, each on a part of the rows, fit a small regression better, but take more rounds.
    is_gentle = not target.class_weights and n_rows <= _FOLD_ROWS and not options.learning_rate
    rate = options.learning_rate or (0.1 if is_gentle else 0.2)
    patience = None
    if stopping is not False and (tree.validation or n_rows >= _FEWEST_TO_HOLD_OUT):
        patience = max(5, round(2 / rate)) if stopping is None or stopping is True else stopping
    elif stopping and stopping is not True:
        warn(
            f"`early_stopping` is left off, since {n_rows} rows are too few to hold some out. "
            "Give `validation` rows to stop by."
        )
    return Settings(
        tree=tree,
        n_rows=n_rows,
        n_trees=options.n_trees or (500 if patience else 100),
        max_features=_n_offered(options.max_features or "all", n_features),
        subsample=options.subsample or (0.7 if is_gentle and patience else None),
        directions=(),
        learning_rate=rate,
        l2=target.weight / n_rows if options.l2 is None else options.l2,
        patience=patience,
        loss=options.loss or ("log_loss" if target.class_weights else "squared_error"),
        quantile=options.quantile,
    )


def _n_offered(wanted: int | float | str, n_features: int) -> int:
    if isinstance(wanted, int):
        if wanted > n_features:
            raise SqlTreeError(
                f"max_features={wanted} is more than the {n_features:,} features that there are."
            )
        return wanted
    count = FEATURE_RULES[wanted](n_features) if isinstance(wanted, str) else wanted * n_features
    return max(1, int(count + 1e-9))
