"""An ensemble's automatic choices. Each follows from the size of the table and from the task."""

import math
from dataclasses import replace

import numpy as np

from sqltree.errors import SqlTreeError, warn
from sqltree.learn.histogram.objectives import Measure, Objective
from sqltree.learn.histogram.splitter import Limits, Minimum
from sqltree.learn.options import Options
from sqltree.learn.options.checks import FEATURE_RULES
from sqltree.learn.options.sizes import Size
from sqltree.learn.problem import Problem

N_BINS = 255
FEWEST_TO_HOLD_OUT = 30
FEW_FEATURES = 4
TINY_ROWS = 1_000
RATES = ((0.3, 0.3), (0.5, 0.4))
"""From these shares of the classes' variance that the first trees explain, these learning rates."""
_ROUNDING = 1 - 1e-9


def forest_defaults(problem: Problem) -> Options:
    options, target, n_features = problem.options, problem.target, len(problem.data.features)
    subsample = options.subsample or min(1.0, options.sizes.sampled_rows / target.n_rows)
    # Of a few features, half would often leave a regression's node without the one that matters.
    # The more rows there are, the less the trees gain from differing.
    share = 0.5 if target.n_rows <= options.sizes.ten_fold_rows else 0.8
    of_numbers = max(math.ceil(n_features * share), min(n_features, FEW_FEATURES))
    n_drawn = _n_drawn(options.max_features or ("sqrt" if target.class_weights else of_numbers), n_features)
    options = replace(options, n_trees=options.n_trees or 100, subsample=subsample, max_features=n_drawn)
    if options.n_trees != 1 and not options.bootstrap and subsample == 1 and n_drawn == n_features:
        warn("With bootstrap=False all the forest's trees are the same. Lower max_features or `subsample`.")
    return options


def boosting_defaults(problem: Problem, explained: float = 0.0) -> Options:
    """`explained` is the share of the target's variance that the first trees explain, once that is known."""
    options, target = problem.options, problem.target
    n_rows, n_classes = target.n_rows, len(target.class_weights)
    if options.max_depth is None and options.max_leaves is None:
        options = replace(options, max_depth=5 if n_rows <= options.sizes.sampled_rows else 6)
    if "min_samples_leaf" not in options.given:
        least = n_rows // (25 * n_classes if n_classes else 60)
        options = replace(options, min_samples_leaf=f"{min(max(least, 1), 20)} rows")
    # Shorter steps, each on a part of the rows, fit a small regression better, but take more rounds. The
    # better one tree separates classes, the less noise they hold, and the longer the steps can be.
    is_gentle = not n_classes and n_rows <= options.sizes.boosting_fold_rows and not options.learning_rate
    by_signal = max((rate for least, rate in RATES if n_classes and explained >= least), default=0.2)
    rate = options.learning_rate or (0.15 if is_gentle else by_signal)
    l2_rows = min(max(n_rows // 5_000, 1), 8) if n_classes else 1
    # In a larger regression a small slice can hold large errors, which only later rounds turn to. In a tiny
    # one the held-out loss falls by fits and starts.
    is_patient = not n_classes and not TINY_ROWS <= n_rows <= options.sizes.boosting_fold_rows
    patience = _patience(options, n_rows, (4.0 if is_patient else 1.5) / rate)
    return replace(
        options,
        n_trees=options.n_trees or (500 if patience else 100),
        max_features=_n_drawn(options.max_features or "all", len(problem.data.features)),
        subsample=options.subsample or (0.7 if is_gentle and patience else None),
        learning_rate=rate,
        l2=l2_rows * target.training_weight / n_rows if options.l2 is None else options.l2,
        early_stopping=patience,
        loss=options.loss or ("log_loss" if n_classes else "squared_error"),
    )


def _patience(options: Options, n_rows: int, automatic: float) -> int | bool:
    """The rounds without progress that end boosting; False if it does not stop early."""
    if options.early_stopping is False:
        return False
    if options.validation is None and n_rows < FEWEST_TO_HOLD_OUT:
        if options.early_stopping is not True:
            warn(
                f"`early_stopping` is left off, since {n_rows} rows are too few to hold some out. "
                "Give `validation` rows to stop by."
            )
        return False
    return round(min(max(automatic, 6), 500)) if options.early_stopping is True else options.early_stopping


def _n_drawn(wanted: int | float | str, n_features: int) -> int:
    if isinstance(wanted, int):
        if wanted > n_features:
            raise SqlTreeError(
                f"max_features={wanted} is more than the {n_features:,} features that there are."
            )
        return wanted
    count = FEATURE_RULES[wanted](n_features) if isinstance(wanted, str) else wanted * n_features
    return max(1, int(count + 1e-9))


def at_least(measure: Measure, size: float) -> Minimum:
    return Minimum(measure.name, max(size * measure.unit * _ROUNDING, 0.5))


def tree_limits(problem: Problem, objective: Objective, signs: dict[int, int]) -> Limits:
    """The options' limits, in the units of the objective's sums."""
    options, n_features = problem.options, len(problem.data.features)
    n_rows = round(problem.target.n_rows * (options.subsample or 1))
    assert isinstance(options.max_features, int)

    def minimum(size: Size) -> Minimum:
        return at_least(objective.rows if size.counts_rows else objective.weight, size.of(n_rows))

    return Limits(
        depth=math.inf if options.max_depth is None else options.max_depth,
        n_leaves=options.max_leaves,
        leaf=minimum(options.leaf_size),
        split=minimum(options.split_size),
        category=at_least(objective.rows, 0),
        gain=options.min_gain / max(objective.gain_unit, 1e-180),
        n_features=options.max_features,
        directions=np.array([signs.get(f, 0) for f in range(n_features)]) if signs else None,
    )
