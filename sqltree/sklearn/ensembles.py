"""The estimators of forests and boosted trees."""

from collections.abc import Mapping, Sequence
from typing import Any

from sklearn.utils.validation import check_is_fitted

import sqltree
from sqltree.data import DateParts
from sqltree.sklearn.base import Classifier, Estimator, Monotonic, Regressor, Seed, store_parameters


class _Ensemble(Estimator):
    ensemble_: "sqltree.Ensemble"
    _attribute = "ensemble_"


class _Forest(_Ensemble):
    _trainer = staticmethod(sqltree.train_forest)

    @property
    def oob_score_(self) -> float | None:
        """The out-of-bag accuracy, or R-squared; None if every tree drew every row."""
        check_is_fitted(self)
        return self.ensemble_.oob_score


class _Boosted(_Ensemble):
    _trainer = staticmethod(sqltree.train_boosted)


class ForestClassifier(Classifier, _Forest):
    """A random forest for classes. After `fit`, `ensemble_` is the `sqltree.Ensemble`.

    The parameters are the options of `sqltree.train_forest`, read as `TreeClassifier` reads its own.
    """

    def __init__(
        self,
        *,
        n_trees: int | None = None,
        max_features: int | float | str | None = None,
        subsample: float | None = None,
        bootstrap: bool = True,
        criterion: str | None = None,
        categorical: Sequence[str | int] | None = None,
        ordered: Mapping[str, Sequence[object]] | None = None,
        date_parts: DateParts = None,
        class_weight: Mapping[Any, float] | str | None = None,
        positive: object = None,
        threshold: float | None = None,
        costs: Mapping[Any, Any] | None = None,
        max_depth: int | None = None,
        max_leaves: int | None = None,
        min_gain: float | None = None,
        min_samples_split: float | str | None = None,
        min_samples_leaf: float | str | None = None,
        monotonic: Monotonic = None,
        max_bins: int | None = None,
        random_state: Seed = None,
        threads: int | None = None,
        memory_limit: str | None = None,
    ) -> None:
        store_parameters(self, locals())


class ForestRegressor(Regressor, _Forest):
    """A random forest for numbers: as `ForestClassifier`, less the parameters that concern classes."""

    def __init__(
        self,
        *,
        n_trees: int | None = None,
        max_features: int | float | str | None = None,
        subsample: float | None = None,
        bootstrap: bool = True,
        categorical: Sequence[str | int] | None = None,
        ordered: Mapping[str, Sequence[object]] | None = None,
        date_parts: DateParts = None,
        max_depth: int | None = None,
        max_leaves: int | None = None,
        min_gain: float | None = None,
        min_samples_split: float | str | None = None,
        min_samples_leaf: float | str | None = None,
        monotonic: Monotonic = None,
        max_bins: int | None = None,
        random_state: Seed = None,
        threads: int | None = None,
        memory_limit: str | None = None,
    ) -> None:
        store_parameters(self, locals())


class BoostedClassifier(Classifier, _Boosted):
    """Gradient-boosted trees for classes. After `fit`, `ensemble_` is the `sqltree.Ensemble`.

    The parameters are the options of `sqltree.train_boosted`, read as `TreeClassifier` reads its own.
    """

    def __init__(
        self,
        *,
        n_trees: int | None = None,
        max_features: int | float | str | None = None,
        subsample: float | None = None,
        learning_rate: float | None = None,
        l2: float | None = None,
        early_stopping: bool | int = True,
        validation: float | None = None,
        categorical: Sequence[str | int] | None = None,
        ordered: Mapping[str, Sequence[object]] | None = None,
        date_parts: DateParts = None,
        class_weight: Mapping[Any, float] | str | None = None,
        positive: object = None,
        threshold: float | None = None,
        costs: Mapping[Any, Any] | None = None,
        max_depth: int | None = None,
        max_leaves: int | None = None,
        min_gain: float | None = None,
        min_samples_split: float | str | None = None,
        min_samples_leaf: float | str | None = None,
        monotonic: Monotonic = None,
        max_bins: int | None = None,
        random_state: Seed = None,
        threads: int | None = None,
        memory_limit: str | None = None,
    ) -> None:
        store_parameters(self, locals())


class BoostedRegressor(Regressor, _Boosted):
    """Gradient-boosted trees for numbers: as `BoostedClassifier`, with a `loss` and without classes."""

    def __init__(
        self,
        *,
        n_trees: int | None = None,
        max_features: int | float | str | None = None,
        subsample: float | None = None,
        learning_rate: float | None = None,
        l2: float | None = None,
        early_stopping: bool | int = True,
        validation: float | None = None,
        loss: str | None = None,
        quantile: float | None = None,
        categorical: Sequence[str | int] | None = None,
        ordered: Mapping[str, Sequence[object]] | None = None,
        date_parts: DateParts = None,
        max_depth: int | None = None,
        max_leaves: int | None = None,
        min_gain: float | None = None,
        min_samples_split: float | str | None = None,
        min_samples_leaf: float | str | None = None,
        monotonic: Monotonic = None,
        max_bins: int | None = None,
        random_state: Seed = None,
        threads: int | None = None,
        memory_limit: str | None = None,
    ) -> None:
        store_parameters(self, locals())
