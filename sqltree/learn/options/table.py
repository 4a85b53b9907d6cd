"""Every option of training: its default, its check, its help, and which kinds of model take it.

To add one, declare a field here and name it in the signatures of the public functions that take it. The
docstrings, the command line's flags and the options that a model records all follow from this table.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal, get_args

from sqltree.learn.core.criteria import CRITERIA
from sqltree.learn.core.losses import LOSSES
from sqltree.learn.core.sizes import Sizes
from sqltree.learn.options import checks
from sqltree.learn.options.checks import (
    COLUMN,
    COLUMNS,
    FLAG,
    SIZE,
    Kind,
    checked_later,
    choice,
    number,
    whole,
)
from sqltree.learn.options.sizes import Size, parse_size

ModelKind = Literal["tree", "forest", "boosted"]

MAX_TREES = 100_000
_LARGE = 1e100
"""Bounds the numbers that are multiplied by sums of weights, which must not overflow."""


@dataclass(frozen=True, slots=True)
class Spec:
    kind: Kind
    help: str
    panel: str | None
    """Its heading in the command line's help; None if its flag is shared with other commands."""
    models: Sequence[ModelKind]
    is_recorded: bool
    prune: str | None
    """The way of pruning that it belongs to. Given alone, it selects that way."""


def _option(
    panel: str | None,
    kind: Kind,
    help: str,
    default: Any = None,
    *,
    models: Sequence[ModelKind] = get_args(ModelKind),
    is_recorded: bool = True,
    prune: str | None = None,
) -> Any:
    return field(default=default, metadata={"spec": Spec(kind, help, panel, models, is_recorded, prune)})


def _reading(kind: Kind, help: str) -> Any:
    """The model's columns show what came of it."""
    return _option("Columns", kind, help, is_recorded=False)


def _unrecorded(help: str, default: Any = None) -> Any:
    return _option(None, checked_later(), help, default, is_recorded=False)


def _pruning(kind: Kind, help: str, default: Any = None, prune: str | None = None) -> Any:
    return _option("Pruning", kind, help, default, models=["tree"], prune=prune)


def _preset(choices: Sequence[str], help: str, default: str) -> Any:
    return _option("Growing", choice(choices), help, default, models=["tree"])


def _ensemble(kind: Kind, help: str) -> Any:
    return _option("Ensembles", kind, help, models=["forest", "boosted"])


def _boosting(kind: Kind, help: str, default: Any = None) -> Any:
    return _option("Boosting", kind, help, default, models=["boosted"])


@dataclass(frozen=True, slots=True)
class Options:
    """What a learner is asked to do. None leaves an option out, or to be chosen once the data is known."""

    model: ModelKind = "tree"
    given: frozenset[str] = frozenset()
    """The names of the options that the user set."""
    sizes: Sizes = field(default_factory=Sizes)

    features: Sequence[str] | None = _reading(COLUMNS, "The columns to use. Their order breaks ties.")
    exclude: Sequence[str] | None = _reading(COLUMNS, "Columns to leave out.")
    categorical: Sequence[str] | None = _reading(COLUMNS, "Columns of numbers that are categories.")
    ordered: Any = _reading(checked_later(list[str], "COL=LIST"), "A column's categories, from the lowest.")
    date_parts: Any = _reading(
        checked_later(list[str], "[COL=]LIST"), "Parts of dates to add: quarter, month, day, weekday or hour."
    )
    task: str | None = _reading(
        choice(["auto", "classification", "regression"]), "auto, classification or regression."
    )
    classes: Iterable[object] | None = _reading(COLUMNS, "The order of the classes. Ties go to the first.")
    weight: str | None = _option("Columns", COLUMN, "A column of row weights.")
    exposure: str | None = _option(
        "Columns", COLUMN, "A column of time at risk, for a Poisson rate.", models=["tree", "boosted"]
    )
    class_weight: Mapping[Any, float] | str | None = _option(
        "Columns", checks.CLASS_WEIGHT, "A factor for each class, or balanced."
    )
    by: str | None = _option("Columns", COLUMN, "A column: one tree for each of its values.", models=["tree"])

    entity: Sequence[str] | Literal[False] | None = _option(
        "Holding out",
        checks.ENTITY,
        "The key of a customer, whose rows stay together. By default it is found.",
    )
    time: str | None = _option("Holding out", COLUMN, "A column of time: the model is judged on later rows.")
    gap: float | str | None = _option(
        "Holding out",
        checks.GAP,
        "The time between the rows that train and those that judge, such as 30 days.",
    )
    validation: Any = _option(
        "Holding out", checks.VALIDATION, "Data, or a fraction of the rows.", models=["tree", "boosted"]
    )
    seed: int = _option("Holding out", whole(0, 2**63 - 1), "Decides the folds and every draw.", 0)

    positive: object = _unrecorded("The class of interest; of two, by default the rarer.")
    threshold: float | None = _unrecorded(
        "The least probability at which `positive` is predicted; False for the most probable class."
    )
    costs: Mapping[Any, Any] | None = _unrecorded("What each (actual, predicted) pair of classes costs.")

    algorithm: str = _preset(["cart", "c45", "id3"], "The preset: cart, c45 or id3.", "cart")
    criterion: str = _option(
        "Growing",
        choice(CRITERIA, entropy="gain"),
        "gini, gain (or entropy), gain_ratio, squared_error or poisson.",
        "gini",
        models=["tree", "forest"],
    )
    categorical_splits: str = _preset(["binary", "multiway"], "binary or multiway.", "binary")
    missing: str = _preset(["learn", "fractional"], "learn (the better side) or fractional.", "learn")
    max_depth: int | None = _option("Growing", whole(0), "The most edges from the root to a leaf.")
    max_leaves: int | None = _option("Growing", whole(1), "The most leaves; the best splits are made first.")
    min_gain: float = _option("Growing", number(0, _LARGE), "The least fall in impurity for a split.", 0.0)
    min_samples_split: float | str = _option(
        "Growing", SIZE, "The least weight to split, or a size such as 5% or '20 rows'.", 0.0
    )
    min_samples_leaf: float | str = _option("Growing", SIZE, "The least size of a leaf, likewise.", 0.0)
    first_splits: Any = _option(
        "Growing", COLUMNS, "The top levels' splits: features, perhaps with thresholds.", models=["tree"]
    )
    monotonic: Mapping[str, int] | None = _option(
        "Growing", checks.MONOTONIC, "Features along which the prediction may only rise, or only fall."
    )
    max_bins: int | None = _option("Growing", whole(2), "Try only the edges of so many bins of a feature.")

    prune: str = _pruning(
        choice(["none", "pre", "post", "error", "cost_complexity"]),
        "none, pre, post, error or cost_complexity.",
        "none",
    )
    ccp_alpha: float | None = _pruning(
        number(0), "The strength of cost_complexity; by default it is chosen.", prune="cost_complexity"
    )
    pruning_risk: str | None = _pruning(
        choice(["error", "brier", "log_loss", "squared_error"]),
        "What that choice minimises: error, brier or log_loss.",
        prune="cost_complexity",
    )
    smoothing: float | None = _pruning(number(0, _LARGE), "Shrinks predictions toward the ancestors'.")
    confidence: float = _pruning(number(1e-9, 0.5), "C4.5's confidence factor.", 0.25, prune="error")
    prune_ties: bool = _pruning(FLAG, "With post: prune where accuracy stays equal.", True, prune="post")
    min_validation_gain: float = _pruning(
        number(), "With pre: the rise in accuracy that a split must exceed.", 0.0, prune="pre"
    )

    n_trees: int | None = _ensemble(whole(1, MAX_TREES), "A forest's trees, or the most rounds of boosting.")
    max_features: int | float | str | None = _ensemble(
        checks.MAX_FEATURES, "The features drawn at each node: a count, a share, sqrt, log2 or all."
    )
    subsample: float | None = _ensemble(number(1e-9, 1), "The share of the rows that a tree draws.")
    bootstrap: bool = _option("Forests", FLAG, "Whether a row can be drawn twice.", True, models=["forest"])
    learning_rate: float | None = _boosting(number(1e-9, 1), "The part of each tree's step that is taken.")
    l2: float | None = _boosting(number(0, _LARGE), "The penalty on the leaves' values, in units of weight.")
    early_stopping: bool | int = _boosting(
        checks.EARLY_STOPPING, "Whether to keep only the rounds up to the least held-out loss.", True
    )
    loss: str | None = _boosting(
        choice(LOSSES), "log_loss, squared_error, absolute_error, quantile or poisson."
    )
    quantile: float | None = _boosting(checks.QUANTILE, "The quantile to predict, such as 0.9.")

    sheet: str | int | None = _unrecorded("The sheet to read, where `data` is an Excel workbook.")
    con: object = _unrecorded("The database that `data` is read through; by default a private DuckDB.")
    threads: int | None = _unrecorded("The most threads that the private DuckDB uses.")
    memory_limit: str | None = _unrecorded("Its memory, such as 2GB; beyond that it spills to disk.")
    progress: bool = _unrecorded("Whether long work shows a progress bar in a terminal.", True)
    trace: Any = _unrecorded("Called with each SQL statement before it runs.")

    @property
    def leaf_size(self) -> Size:
        return self._size(self.min_samples_leaf)

    @property
    def split_size(self) -> Size:
        return self._size(self.min_samples_split)

    def _size(self, value: float | str) -> Size:
        size = parse_size(value, has_weight=self.weight is not None)
        if self.exposure and not self.weight and size.unit == "weight" and size.amount:
            return Size(size.amount, "rows")  # The learner's weights are then exposures, and not the user's.
        return size

    @property
    def has_validation_data(self) -> bool:
        return self.validation is not None and not isinstance(self.validation, float)

    @property
    def chooses_alpha(self) -> bool:
        """Whether held-out rows decide how hard cost-complexity pruning cuts."""
        return self.prune == "cost_complexity" and self.ccp_alpha is None

    def recorded(self) -> dict[str, Any]:
        """Those that the model keeps. An ensemble also keeps the rules that its members follow."""
        of_members = ("algorithm", "criterion", "categorical_splits", "missing", "prune", "by")
        found = {
            name: getattr(self, name)
            for name, spec in SPECS.items()
            if spec.is_recorded and (self.model in spec.models or name in of_members)
        }
        return found | {"validation": "data"} if self.has_validation_data else found


SPECS: dict[str, Spec] = {each.name: each.metadata["spec"] for each in fields(Options) if each.metadata}
