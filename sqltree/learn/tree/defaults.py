"""A single tree's automatic choices that follow from the target alone."""

from dataclasses import replace

from sqltree.learn.options import Options
from sqltree.learn.target import Target

RARE = 0.5
"""A class is rare if it has less than this share of the weight of another."""
FEW_ROWS = 1_000
REGRESSION_LEAF_ROWS = 5
"""A smaller leaf would publish one person's value, and predicts no better."""


def with_defaults(options: Options, target: Target) -> Options:
    if target.class_weights:
        return _with_risk(options, target) if options.chooses_alpha else options
    is_as_asked = options.prune == "none" or options.ccp_alpha is not None
    if not is_as_asked and "min_samples_leaf" not in options.given:
        n_rows = min(REGRESSION_LEAF_ROWS, target.n_rows // REGRESSION_LEAF_ROWS)
        options = replace(options, min_samples_leaf=f"{n_rows} rows" if n_rows > 1 else 0.0)
    if options.chooses_alpha:
        return replace(options, pruning_risk=options.pruning_risk or "squared_error")
    return options


def _with_risk(options: Options, target: Target) -> Options:
    """Log loss where a class is rare, and else the Brier score.

    Each is the held-out form of one impurity, by which the tree is then grown: entropy, or the Gini index.
    """
    weights = [weight for weight in target.class_weights if weight]
    # Among many classes in few rows, log loss is ruled by the odd row of a class that a leaf has never seen.
    is_rare = min(weights) < RARE * max(weights) and (len(weights) == 2 or target.n_rows >= FEW_ROWS)
    risk = options.pruning_risk or ("log_loss" if is_rare else "brier")
    if risk == "log_loss" and options.algorithm == "cart" and "criterion" not in options.given:
        options = replace(options, criterion="gain")
    return replace(options, pruning_risk=risk)
