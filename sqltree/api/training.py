"""Training one tree."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sqltree.api.fitting import TreeLearner, trained
from sqltree.api.inputs import Sheet
from sqltree.api.options import refuse_unknown
from sqltree.api.tree import Tree
from sqltree.data import Data, DateParts, Ordered
from sqltree.engines.base import Trace


def train(
    data: Data,
    target: str,
    *,
    features: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    categorical: Sequence[str] | None = None,
    ordered: Ordered = None,
    date_parts: DateParts = None,
    task: str = "auto",
    classes: Iterable[object] | None = None,
    weight: str | None = None,
    class_weight: Mapping[Any, float] | str | None = None,
    positive: object = None,
    threshold: float | None = None,
    costs: Mapping[Any, Any] | None = None,
    algorithm: str = "cart",
    criterion: str | None = None,
    categorical_splits: str | None = None,
    missing: str | None = None,
    max_depth: int | None = None,
    max_leaves: int | None = None,
    min_gain: float = 0.0,
    min_samples_split: float | str | None = None,
    min_samples_leaf: float | str | None = None,
    first_splits: object = None,
    monotonic: Mapping[str, int] | None = None,
    prune: str | None = None,
    validation: Data | float | None = None,
    ccp_alpha: float | None = None,
    pruning_risk: str | None = None,
    smoothing: float | None = None,
    confidence: float | None = None,
    prune_ties: bool | None = None,
    min_validation_gain: float | None = None,
    max_bins: int | None = None,
    by: str | None = None,
    seed: int = 0,
    sheet: Sheet = None,
    con: object = None,
    threads: int | None = None,
    memory_limit: str | None = None,
    progress: bool = True,
    trace: Trace | None = None,
    **misspelt: Any,
) -> Tree:
    """Learns a decision tree for `target` inside the database. No training row enters Python.

    Args:
        data: A path, glob, folder or list of paths; a pandas, Polars or Arrow table; a DuckDB relation;
            a `Table`, `Query`, `Csv` or `Excel`.
        target: The column to predict.
        features: The columns to use; by default all but `target`, `weight` and `by`. Their order breaks ties.
        exclude: Columns to leave out.
        categorical: Columns that hold categories although they look like numbers.
        ordered: For a column, its categories from the lowest. It then splits only between neighbours.
        date_parts: Parts of dates to add as features: of "quarter", "month", "day", "weekday" and "hour".
            A list is for every feature that holds dates, and a mapping gives one for each column.
        task: "classification", "regression", or "auto": text, booleans and up to 20 different whole numbers
            are classes.
        classes: The order of the classes, by default sorted. A tie between classes goes to the first.
        weight: A column of row weights.
        class_weight: A factor for each class, or "balanced", which evens them and keeps the total weight.
        positive: The class of interest; of two classes, by default the rarer.
        threshold: The least probability at which `positive` is predicted.
        costs: What each (actual, predicted) pair of classes costs; the least expected cost is predicted.
            Where none is given, a right prediction costs 0 and a wrong one 1.
        algorithm: "cart", "c45" or "id3": presets for the next three options and `prune`.
        criterion: "gini", "gain" (or "entropy"), "gain_ratio", "squared_error" or "poisson".
        categorical_splits: "binary" (two subsets) or "multiway" (a branch for each category).
        missing: "learn" (the better side) or "fractional" (every branch, in proportion).
        max_depth: The most edges from the root to a leaf.
        max_leaves: The most leaves; the splits that lower impurity most are made first.
        min_gain: The least fall in a node's own impurity that a split must give.
        min_samples_split: The least size of a node that is split: a weight, or text such as "5%" or
            "20 rows". Without `weight`, a number below 1 is a share of the rows too.
        min_samples_leaf: The least size of a leaf that has rows, likewise.
        first_splits: The splits of the top levels, which no pruning removes. Each is a feature, or a pair of
            a feature and its threshold or categories: `["region", ("income", 50_000)]`.
        monotonic: For a feature, 1 if the prediction may only rise with it, or -1 if only fall. Of two
            classes, that is the probability of `positive`.
        prune: "none", "pre", "post", "error" or "cost_complexity".
        validation: Data, or the fraction of rows to hold out, that judges pruning.
        ccp_alpha: The strength of cost-complexity pruning in scikit-learn's units; by default it is chosen.
        pruning_risk: What that choice minimises on held-out rows: "error", "brier" or "log_loss". By default
            it is log loss where a class is rare, and else the Brier score.
        smoothing: How far, in units of weight, predictions are shrunk toward those of a node's ancestors. By
            default it is chosen along with the strength, and else it is 0.
        confidence: C4.5's confidence factor, for `prune="error"`; by default 0.25. A lower one prunes more.
        prune_ties: With `prune="post"`, also prune where validation accuracy stays equal, as by default.
        min_validation_gain: With `prune="pre"`, the rise in validation accuracy that a split must exceed.
        max_bins: Try only the edges of this many bins for each feature, which is faster and not exact.
        by: A column: one tree for each of its values, beside one for all rows.
        seed: Decides the folds and holdouts.
        sheet: The name or position of the sheet to read, where `data` is an Excel workbook.
        con: A DuckDB connection or file, or a SparkSession; by default a private in-memory DuckDB.
        threads: The most threads that the private DuckDB uses.
        memory_limit: Its memory, such as "2GB"; beyond that it spills to a temporary folder.
        progress: Whether long work shows a progress bar, where standard error is a terminal.
        trace: Called with each SQL statement before it runs.
    """
    asked = dict(locals())
    refuse_unknown(misspelt, train)
    return Tree(trained(TreeLearner(asked), data, target))
