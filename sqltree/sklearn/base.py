"""What all the estimators share: scikit-learn's data and parameters, as sqltree takes them."""

import inspect
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_array, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

import sqltree
from sqltree.errors import SqlTreeError

Monotonic = Mapping[Any, int] | None
Seed = int | np.random.RandomState | None


class EstimatorError(SqlTreeError, ValueError):
    """Bad data or parameters, which scikit-learn's tools expect as a ValueError."""


@contextmanager
def _as_value_error() -> Iterator[None]:
    try:
        yield
    except SqlTreeError as error:
        raise EstimatorError(str(error)) from error


class Estimator(BaseEstimator):  # type: ignore[misc]
    _trainer: ClassVar[Callable[..., "sqltree.Tree | sqltree.Ensemble"]]
    _attribute: ClassVar[str]
    """The name under which the trained model is kept."""

    def _fitted(self) -> "sqltree.Tree | sqltree.Ensemble":
        model: sqltree.Tree | sqltree.Ensemble = getattr(self, self._attribute)
        return model

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, self._attribute)

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        """Each column's `importance`, in the order of X. A date's includes its parts'."""
        check_is_fitted(self)
        model = self._fitted()
        inputs = {column.name: column.input.name for column in model.load_report.columns}
        shares = model.importance.set_index("feature")["importance"].rename(inputs).groupby(level=0).sum()
        return shares.reindex(self._names(), fill_value=0.0).to_numpy(dtype=np.float64)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Parameters that an earlier release did not have take their defaults."""
        parameters = inspect.signature(type(self)).parameters
        super().__setstate__({name: each.default for name, each in parameters.items()} | state)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _names(self) -> list[str]:
        """A DataFrame's own column names, so that the model's SQL runs on the same table; else x0, x1, ..."""
        return list(getattr(self, "feature_names_in_", [f"x{at}" for at in range(self.n_features_in_)]))

    def _frame(self, X: Any, *, reset: bool) -> pd.DataFrame:
        """A table keeps each column's type, where scikit-learn would make one array of them all."""
        table = X.to_pandas() if hasattr(X, "to_pandas") else X
        if not isinstance(table, pd.DataFrame):
            # In one array of text, a list's numbers would become categories.
            cells = np.array(X, dtype=object) if isinstance(X, list | tuple) else X
            table = check_array(cells, dtype=None, ensure_all_finite=False, estimator=self)
        validate_data(self, table, reset=reset, skip_check_array=True)
        return pd.DataFrame(table).set_axis(self._names(), axis="columns").infer_objects()

    def _target(self, y: Any, dtype: str | None) -> NDArray[Any]:
        if y is None:
            raise EstimatorError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        values = check_array(y, ensure_2d=False, dtype=dtype, input_name="y", estimator=self)
        return np.asarray(column_or_1d(values, warn=True))

    def _train(self, X: Any, y: NDArray[Any], y_name: object, sample_weight: Any, **fixed: Any) -> None:
        # A fit that fails leaves no model of other columns behind.
        self.__dict__.pop(self._attribute, None)
        frame = self._frame(X, reset=True)
        check_consistent_length(frame, y)
        names, options = self._names(), self.get_params() | fixed
        target = _unused(y_name if isinstance(y_name, str) and y_name else "y", names)
        columns = {target: y}
        if sample_weight is not None:
            weights = np.full(len(y), sample_weight) if np.isscalar(sample_weight) else sample_weight
            weights = column_or_1d(check_array(weights, ensure_2d=False, input_name="sample_weight"))
            check_consistent_length(y, weights)
            if not weights.any():
                raise EstimatorError("Every sample weight is zero, so there is nothing to learn from.")
            options["weight"] = _unused("sample_weight", [*names, target])
            columns[options["weight"]] = weights
        if options["categorical"] is not None:
            options["categorical"] = _named(options["categorical"], names)
        if isinstance(options["monotonic"], Mapping):
            options["monotonic"] = _directions(options["monotonic"], names)
        options["seed"] = _seed(options.pop("random_state"))
        options = {name: _plain(value) for name, value in options.items() if value is not None}
        for name in options.keys() & {"min_samples_split", "min_samples_leaf"}:
            options[name] = _in_rows(options[name], may_be_all=name == "min_samples_split")
        with _as_value_error():
            model = self._trainer(frame.assign(**columns), target, progress=False, **options)
        setattr(self, self._attribute, model)

    def _score(self, method: str, X: Any) -> Any:
        check_is_fitted(self)
        with _as_value_error():
            return getattr(self._fitted(), method)(self._frame(X, reset=False))


class Classifier(ClassifierMixin, Estimator):  # type: ignore[misc]
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        labels = self._target(y, dtype=None)
        check_classification_targets(labels)
        self.classes_ = np.unique(labels)
        fixed: dict[str, Any] = {"task": "classification", "classes": self.classes_.tolist()}
        if self.threshold is None:  # scikit-learn's tools expect the most probable class.
            fixed["threshold"] = False
        self._train(X, labels, getattr(y, "name", None), sample_weight, **fixed)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        predictions = self._score("predict", X)
        return np.asarray(predictions.to_numpy(), dtype=self.classes_.dtype)

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Each row's probabilities, in the order of `classes_`."""
        return np.array(self._score("predict_proba", X), dtype=np.float64)


class Regressor(RegressorMixin, Estimator):  # type: ignore[misc]
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self._train(X, self._target(y, "float64"), getattr(y, "name", None), sample_weight, task="regression")
        return self

    def predict(self, X: Any) -> NDArray[np.float64]:
        return np.array(self._score("predict", X), dtype=np.float64)

    def predict_interval(self, X: Any) -> NDArray[np.float64]:
        """For each row, the 5, 50 and 95% quantiles of its target, and its error's standard deviation."""
        return np.array(self._score("predict_interval", X), dtype=np.float64)


def store_parameters(estimator: Estimator, arguments: Mapping[str, Any]) -> None:
    """scikit-learn asks that a constructor store each parameter untouched, and do nothing else."""
    for name, value in arguments.items():
        if name != "self":
            setattr(estimator, name, value)


def _unused(name: str, taken: Sequence[str]) -> str:
    folded = {each.casefold() for each in taken}
    while name.casefold() in folded:
        name += "_"
    return name


def _named(columns: Sequence[str | int], names: Sequence[str]) -> list[str]:
    """A position or name that X lacks is left for `train` to refuse."""
    given = [columns] if np.isscalar(columns) else list(columns)
    is_flag = [isinstance(each, bool | np.bool_) for each in given]
    if not any(is_flag):
        by_position: dict[object, str] = dict(enumerate(names))
        return [by_position.get(each, str(each)) for each in given]
    if not all(is_flag) or len(given) != len(names):
        raise EstimatorError(
            f"As a mask, categorical must have True or False for each of the {len(names)} columns of X, "
            f"not {columns!r}."
        )
    return [name for name, is_chosen in zip(names, given, strict=True) if is_chosen]


def _directions(monotonic: Mapping[Any, int], names: Sequence[str]) -> dict[str, object]:
    by_position: dict[object, str] = dict(enumerate(names))
    named = {by_position.get(column, str(column)): _plain(sign) for column, sign in monotonic.items()}
    if len(named) < len(monotonic):
        raise EstimatorError(f"monotonic names a column twice, by its name and its position: {monotonic!r}.")
    return named


def _in_rows(size: object, may_be_all: bool) -> object:
    """scikit-learn's limits ignore the weights: a whole number counts rows, and a float is a share."""
    if isinstance(size, bool) or not isinstance(size, int | float) or not 0 < size < math.inf:
        return size
    is_share = isinstance(size, float) and (size < 1 or (size == 1 and may_be_all))
    return f"{size * 100:.12g}%" if is_share else f"{size} rows"


def _seed(random_state: object) -> object:
    if random_state is None or isinstance(random_state, int | np.integer):
        return random_state
    return check_random_state(random_state).randint(2**31 - 1)


def _plain(value: object) -> object:
    """A grid made with NumPy holds NumPy's numbers."""
    return value.item() if isinstance(value, np.generic) else value
