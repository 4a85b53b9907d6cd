"""The estimators of one tree."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

import sqltree
from sqltree.data import DateParts
from sqltree.sklearn.base import Classifier, Estimator, Monotonic, Regressor, Seed, store_parameters


class _Tree(Estimator):
    tree_: "sqltree.Tree"
    _trainer, _attribute = staticmethod(sqltree.train), "tree_"

    def apply(self, X: Any) -> NDArray[np.int64]:
        """The node where each row stops."""
        return np.asarray(self._score("apply", X), dtype=np.int64)


class TreeClassifier(Classifier, _Tree):
    """A classification tree. It takes text, categories, dates and missing values as they are.

    The parameters are the options of `sqltree.train`, and None leaves one at its default. `random_state` is
    the seed, `categorical` takes names, positions or a mask, and `validation` is a fraction. The least sizes
    count rows, or are shares of them. After `fit`, `tree_` is the `sqltree.Tree`.
    """

    def __init__(
        self,
        *,
        algorithm: str = "cart",
        criterion: str | None = None,
        categorical: Sequence[str | int] | None = None,
        ordered: Mapping[str, Sequence[object]] | None = None,
        date_parts: DateParts = None,
        categorical_splits: str | None = None,
        missing: str | None = None,
        class_weight: Mapping[Any, float] | str | None = None,
        positive: object = None,
        threshold: float | None = None,
        costs: Mapping[Any, Any] | None = None,
        max_depth: int | None = None,
        max_leaves: int | None = None,
        min_gain: float | None = None,
        min_samples_split: float | str | None = None,
        min_samples_leaf: float | str | None = None,
        first_splits: object = None,
        monotonic: Monotonic = None,
        prune: str | None = None,
        validation: float | None = None,
        confidence: float | None = None,
        ccp_alpha: float | None = None,
        pruning_risk: str | None = None,
        smoothing: float | None = None,
        prune_ties: bool | None = None,
        min_validation_gain: float | None = None,
        max_bins: int | None = None,
        random_state: Seed = None,
        threads: int | None = None,
        memory_limit: str | None = None,
    ) -> None:
        store_parameters(self, locals())


class TreeRegressor(Regressor, _Tree):
    """A regression tree. Its parameters are as for `TreeClassifier`, less those that concern classes."""

    def __init__(
        self,
        *,
        criterion: str | None = None,
        categorical: Sequence[str | int] | None = None,
        ordered: Mapping[str, Sequence[object]] | None = None,
        date_parts: DateParts = None,
        categorical_splits: str | None = None,
        missing: str | None = None,
        max_depth: int | None = None,
        max_leaves: int | None = None,
        min_gain: float | None = None,
        min_samples_split: float | str | None = None,
        min_samples_leaf: float | str | None = None,
        first_splits: object = None,
        monotonic: Monotonic = None,
        prune: str | None = None,
        validation: float | None = None,
        ccp_alpha: float | None = None,
        pruning_risk: str | None = None,
        smoothing: float | None = None,
        max_bins: int | None = None,
        random_state: Seed = None,
        threads: int | None = None,
        memory_limit: str | None = None,
    ) -> None:
        store_parameters(self, locals())
