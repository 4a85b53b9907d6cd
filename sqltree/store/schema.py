"""The stored format: every table and column, with the comment that the database shows for it.

What a later format added is marked: columns by `.adding(2, ...)`, and tables by `since=2`.
"""

from sqltree.store.distributions import DISTRIBUTIONS
from sqltree.store.stored_table import StoredColumn as StoredColumn
from sqltree.store.stored_table import StoredTable as StoredTable
from sqltree.store.stored_table import table as _table

FORMAT_VERSION = 3


_TREE = ("tree_id", "INTEGER", "The tree; 0 is the tree of all rows, or an ensemble's first member")
_NODE = ("node_id", "INTEGER", "The node, numbered breadth first from the root at 0")
_FEATURE = ("feature", "VARCHAR", "The feature's column name")
_CLASS = ("class", "VARCHAR", "The class, as text")
_THRESHOLD = (
    (
        "threshold",
        "DOUBLE?",
        "The cut point, for queries; for a date or time, in seconds as epoch() gives them",
    ),
    ("threshold_exact", "VARCHAR?", "The cut point exactly, as text; a value at or below it goes left"),
)
_PREDICTION = (
    ("prediction", "VARCHAR", "The predicted class or number, as text"),
    ("value", "DOUBLE?", "The predicted number, or what a boosted member adds; otherwise NULL"),
)
_WEIGHT = ("weight", "DOUBLE", "The weight of the training rows here; without weights, their number")
_FIGURES = (
    ("n_rows", "BIGINT", "Training rows that came here, in whole or in part, whatever their weight"),
    ("positive_rate", "DOUBLE", "The positive class's share of the training rows here, without class_weight"),
    ("positive_lift", "DOUBLE", "positive_rate over that of the whole tree"),
    ("positive_share", "DOUBLE", "The share of the tree's positives that are here"),
    ("std", "DOUBLE", "The standard deviation of the target here; NULL for classification"),
    ("q05", "DOUBLE", "The 5% quantile of a new row's target here; NULL for classification"),
    ("q50", "DOUBLE", "Its median"),
    ("q95", "DOUBLE", "Its 95% quantile"),
)

MODELS = (
    _table(
        "models",
        "A row for each model",
        "",
        ("format_version", "INTEGER", "The version of the stored format"),
        ("target", "VARCHAR", "The column that the model predicts"),
        ("task", "VARCHAR", "classification or regression"),
        ("algorithm", "VARCHAR", "A tree's preset: cart, c45 or id3. An ensemble's kind: forest or boosted"),
        ("options", "VARCHAR", "The training options in force, as a JSON object"),
        ("source", "VARCHAR", "What the model was trained on"),
        ("n_rows", "BIGINT", "Training rows that had a target"),
        ("n_skipped", "BIGINT", "Rows skipped for having no target"),
        ("trained_at", "TIMESTAMP", "When the model was trained, in UTC"),
    )
    .adding(
        2,
        ("positive", "VARCHAR", "The class of interest, as text"),
        ("threshold", "DOUBLE", "The least probability at which that class is predicted, if one was set"),
    )
    .adding(
        3, ("held_out", "VARCHAR", "The model's figures on held-out rows, and their method, as a JSON object")
    )
)
TREES = _table(
    "trees",
    "A row for each tree: that of all rows and one for each group, or else an ensemble's members",
    "tree_id",
    _TREE,
    ("group_value", "VARCHAR?", "The group that the tree scores, as text; NULL unless its role is group"),
    ("n_leaves", "INTEGER", "The number of leaves"),
    ("depth", "INTEGER", "Edges on the longest path from the root"),
).adding(
    2,
    ("counted_splits", "VARCHAR", "A digest of the splits that the counts belong to; it reveals edits"),
    ("role", "VARCHAR", "all_rows, group (of a model trained with by) or member (of an ensemble)"),
    ("round", "INTEGER", "The round that added a member, from 1; a forest adds one tree a round"),
    ("score_id", "INTEGER", "The score that a boosted member adds to"),
)
ENSEMBLES = _table(
    "ensembles",
    "A row for each forest and boosted model",
    "",
    ("link", "VARCHAR", "How scores become answers: identity, exp, expit, square, logistic or softmax"),
    ("weight", "DOUBLE", "The weight of all training rows; a member's root has those drawn for it"),
    ("mean", "DOUBLE?", "The mean of the training target; NULL for classification"),
    ("loss", "VARCHAR", "What the learning curve measures"),
    ("judge", "VARCHAR?", "The rows that it is measured on: out_of_bag, holdout, folds or validation"),
    ("held_out", "VARCHAR?", "The model's figures on those rows, as a JSON object"),
    since=2,
)
SCORES = _table(
    "scores",
    "A row for each score of a boosted model: one, or one for each of more than two classes",
    "score_id",
    ("score_id", "INTEGER", "The score, from 0"),
    ("class", "VARCHAR?", "The class that a higher score favours, as text; NULL for regression"),
    ("base", "DOUBLE", "What the score starts from, before the members add to it"),
    since=2,
)
CURVE = _table(
    "learning_curve",
    "A row for each round of an ensemble that was judged, those beyond the last member included",
    "round",
    ("round", "INTEGER", "The rounds so far; 0 is the base alone"),
    ("held_out_loss", "DOUBLE", "The mean loss on held-out rows after so many rounds"),
    since=2,
)
FEATURES = _table(
    "features",
    "A row for each feature",
    "position",
    _FEATURE,
    ("position", "INTEGER", "The order that broke ties, from 0"),
    ("kind", "VARCHAR", "numeric, date, timestamp, time or categorical"),
    ("sql_type", "VARCHAR", "The type in training, as DuckDB names it"),
    ("n_missing", "BIGINT", "Training rows that lacked a value"),
).adding(
    2,
    ("is_ordinal", "BOOLEAN", "Whether its categories have the order of sqltree_categories"),
    ("earliest", "VARCHAR", "The first date of training, if a split tests the feature"),
    ("latest", "VARCHAR", "The last such date"),
    ("origin", "VARCHAR", "The column of dates that it is a part of, if date_parts added it"),
    ("date_part", "VARCHAR", "That part: quarter, month, day, weekday or hour"),
    ("notation", "VARCHAR", "How its text was read, such as the decimal mark, as a JSON object"),
)
CATEGORIES = _table(
    "categories",
    "A row for each category that training saw in a tested feature, and for each level of an ordered one",
    "feature position",
    _FEATURE,
    ("position", "INTEGER", "The order among the feature's categories, from 0"),
    ("category", "VARCHAR", "The value, as text"),
    since=2,
)
COLUMNS = _table(
    "columns",
    "A row for the target, the grouping column and each line of the load report",
    "position",
    ("position", "INTEGER", "The order of these rows, from 0"),
    ("column_name", "VARCHAR", "The column's name in the training data"),
    (
        "role",
        "VARCHAR",
        "target, group, exposure, origin (of date parts), or, in the load report, read or left_out",
    ),
    ("kind", "VARCHAR?", "As in sqltree_features; NULL if left out"),
    ("sql_type", "VARCHAR?", "As in sqltree_features; NULL if left out"),
    ("n_missing", "BIGINT?", "As in sqltree_features; NULL if left out"),
    ("reason", "VARCHAR?", "Why the column was left out"),
).adding(2, ("notation", "VARCHAR", "As in sqltree_features; NULL if left out"))
CLASSES = _table(
    "classes",
    "A row for each class",
    "position",
    _CLASS,
    ("position", "INTEGER", "The order that breaks ties, from 0"),
).adding(2, ("weight", "DOUBLE", "In an ensemble, the weight of its training rows, without class_weight"))
COSTS = _table(
    "costs",
    "A row for each actual and predicted class, where costs decide the prediction",
    "actual predicted",
    ("actual", "VARCHAR", "The class that a row has, as text"),
    ("predicted", "VARCHAR", "The class that it is given, as text"),
    ("cost", "DOUBLE", "What that costs; the class of least expected cost is predicted"),
    since=2,
)
NODES = (
    _table(
        "nodes",
        "A row for each node",
        "tree_id node_id",
        _TREE,
        _NODE,
        ("parent_id", "INTEGER?", "The node above; NULL for the root. Siblings are in order of node_id"),
        ("depth", "INTEGER", "Edges from the root"),
        ("is_leaf", "BOOLEAN", "Whether the node has no children"),
        ("condition", "VARCHAR?", "The edge from the parent, in words; NULL for the root"),
        ("split_feature", "VARCHAR?", "The feature that the node tests; NULL for a leaf"),
        ("split_kind", "VARCHAR?", "threshold, subset, multiway or is_missing; NULL for a leaf"),
        *_THRESHOLD,
        ("n_missing", "BIGINT", "Training rows here that lacked split_feature"),
        _WEIGHT,
        ("impurity", "DOUBLE", "Gini impurity, entropy in bits or variance, as the criterion has it"),
        *_PREDICTION,
        (
            "branch_share",
            "DOUBLE",
            "The node's share of its parent's weight, by which a fractional tree blends",
        ),
        (
            "takes_missing",
            "BOOLEAN",
            "Whether a missing value comes here; in a fractional tree, the heaviest branch",
        ),
        ("takes_unseen", "BOOLEAN", "Whether a category that the parent never saw comes here"),
    )
    .adding(
        2,
        *_FIGURES,
        ("value_below", "VARCHAR", "The nearest training value on the threshold's <= side, if it is known"),
        ("value_above", "VARCHAR", "The nearest on its > side"),
    )
    .adding(
        3,
        ("residual_std", "DOUBLE", "The root mean square of a new row's error here, if it differs from std"),
    )
)
NODE_CATEGORIES = _table(
    "node_categories",
    "A row for each node and category that leads to it from its parent",
    "tree_id node_id position",
    _TREE,
    _NODE,
    ("category", "VARCHAR", "A value of the parent's split_feature, as text"),
    ("position", "INTEGER", "The order among the node's categories, from 0"),
)
NODE_CLASSES = _table(
    "node_classes",
    "A row for each node and class, except in a boosted model",
    "tree_id node_id class",
    _TREE,
    _NODE,
    _CLASS,
    ("weight", "DOUBLE", "The weight of the class's training rows at the node"),
    ("probability", "DOUBLE", "The class's predicted probability; an empty branch has its parent's"),
)
CANDIDATES = _table(
    "candidates",
    "A row for each split node and feature: that feature's best split there",
    "tree_id node_id position",
    _TREE,
    _NODE,
    ("position", "INTEGER", "The order among the node's candidates, from 0"),
    _FEATURE,
    *_THRESHOLD,
    ("gain", "DOUBLE?", "Information gain in bits; NULL for regression"),
    ("split_info", "DOUBLE?", "The entropy of the branches' weights; NULL for regression"),
    ("gain_ratio", "DOUBLE?", "gain over split_info; NULL for regression"),
    ("gini_index", "DOUBLE?", "The branches' weighted Gini impurity; NULL for regression"),
    ("improvement", "DOUBLE", "The score under the criterion in use; higher is better"),
    ("known_share", "DOUBLE", "The share of the node's weight that has a value for the feature"),
    ("chosen", "BOOLEAN", "Whether the node splits on this feature"),
    ("exact", "BOOLEAN", "False if the search stopped short of the feature's very best threshold"),
).adding(
    2,
    ("categories", "VARCHAR", "Of a categorical runner-up, up to 50 categories of one side, as a JSON array"),
    ("n_categories", "INTEGER", "How many that side has; 0 if only missing values are there"),
)
RULES = (
    _table(
        "rules",
        "A row for each leaf, except in an ensemble: its whole path as one rule",
        "tree_id node_id",
        _TREE,
        _NODE,
        ("rule", "VARCHAR", "The rule in words, with each feature's tests merged"),
        ("where_sql", "VARCHAR", "A condition that selects the leaf's rows, in the database's dialect"),
        *_PREDICTION,
        _WEIGHT,
        ("support", "DOUBLE", "The leaf's share of its tree's weight"),
        (
            "confidence",
            "DOUBLE?",
            "The predicted class's share of the leaf; NULL for regression or an empty leaf",
        ),
        ("lift", "DOUBLE?", "confidence over that class's share of the whole tree"),
    )
    .adding(2, *_FIGURES)
    .adding(
        3,
        (
            "lower_bound",
            "DOUBLE",
            "Ranks the rules: a lower confidence bound on positive_rate, confidence or value",
        ),
    )
)
IMPORTANCE = _table(
    "importance",
    "A row for each feature: how much the model relies on it",
    "feature",
    _FEATURE,
    (
        "importance",
        "DOUBLE",
        "Its share of what the splits gain, on held-out rows if any; sums to 1 or is all 0",
    ),
)
INTERVALS = _table(
    "intervals",
    "A row for each band of predictions whose intervals are not those of a tree's nodes",
    "position",
    ("position", "INTEGER", "The order of the bands, from 0"),
    ("later_feature", "VARCHAR?", "The date that makes a row a later one; NULL in the bands of other rows"),
    ("later_than", "BIGINT?", "Its last value in training, in days or the timestamp's unit since 1970"),
    ("up_to", "DOUBLE?", "The band's greatest prediction; NULL in the last band"),
    ("q05", "DOUBLE", "The 5% quantile of the held-out residuals, which is added to the prediction"),
    ("q50", "DOUBLE", "Their median"),
    ("q95", "DOUBLE", "Their 95% quantile"),
    ("std", "DOUBLE", "Their root mean square"),
    ("floor", "DOUBLE?", "What no interval reaches below, unless its prediction does"),
    since=3,
)
PRUNING = _table(
    "pruning",
    "A row for each pruning step",
    "tree_id step",
    _TREE,
    ("step", "INTEGER", "The order of the steps, from 0"),
    ("method", "VARCHAR", "pre, post, error, cost_complexity or smoothing"),
    ("action", "VARCHAR", "prune, raise (a branch replaces its parent) or collapse"),
    ("node_id", "INTEGER?", "Where in the final tree the cut was or would be; NULL if that node is gone too"),
    ("depth", "INTEGER", "The depth of the cut"),
    ("split_feature", "VARCHAR?", "The feature whose test the step removes"),
    ("leaves_before", "INTEGER", "The tree's leaves before the step"),
    ("leaves_after", "INTEGER", "The tree's leaves after the step"),
    ("risk_before", "DOUBLE", "The risk before the step; under the method error, C4.5's estimate of errors"),
    ("risk_after", "DOUBLE", "The same risk after the step"),
    ("applied", "BOOLEAN", "False for the steps of a cost-complexity path beyond the chosen strength"),
    ("alpha", "DOUBLE?", "The strength at which cost-complexity pruning takes the step"),
    ("validation_risk", "DOUBLE?", "Under cost_complexity, the held-out risk after the step"),
).adding(2, ("validation_risk_before", "DOUBLE", "The same before the step"))

ESSENTIAL = (
    MODELS,
    TREES,
    FEATURES,
    CATEGORIES,
    COLUMNS,
    CLASSES,
    COSTS,
    NODES,
    NODE_CATEGORIES,
    NODE_CLASSES,
    CANDIDATES,
    PRUNING,
    INTERVALS,
    DISTRIBUTIONS,
)
"""What loading reads, with the importance that was measured on held-out rows. The rules follow from these."""

OF_ENSEMBLES = (ENSEMBLES, SCORES, CURVE)
"""What it also reads of an ensemble."""

TABLES = (*ESSENTIAL, *OF_ENSEMBLES, RULES, IMPORTANCE)
