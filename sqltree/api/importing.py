"""Brings in the models of LightGBM, XGBoost and scikit-learn."""

import math
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import pandas as pd

from sqltree.api.ensemble import Ensemble, wrap
from sqltree.api.inputs import opened
from sqltree.api.tree import Tree
from sqltree.data import Data
from sqltree.data.sources.opening import open_source
from sqltree.data.sources.source import Request
from sqltree.errors import SqlTreeError
from sqltree.importing import files, lightgbm, sklearn, xgboost
from sqltree.importing.convert import convert
from sqltree.importing.foreign import Foreign, Given, refusal
from sqltree.model import Model
from sqltree.score.evaluate.reference import with_distributions

Categories = Mapping[str, Sequence[Any]] | None


def from_lightgbm(
    model: Any,
    *,
    data: Data | None = None,
    target: str = "target",
    features: Sequence[str] | None = None,
    classes: Sequence[Any] | None = None,
    categories: Categories = None,
    con: object = None,
) -> Ensemble:
    """A LightGBM model as an `Ensemble` that gives the same answers.

    Args:
        model: A fitted LGBMClassifier, LGBMRegressor or Booster, or the path of a file from `save_model`.
            A file needs no LightGBM.
        data: Rows like those of training. The model keeps their distributions, for `drift`.
        target: The name of the column that it predicts.
        features: The names of all its columns, in the order of training, in place of the model's own.
        classes: The labels of its classes 0, 1, ..., in place of the model's own.
        categories: For a feature that it knows by codes, what 0, 1, ... stand for.
        con: The DuckDB connection or file, or the SparkSession, through which `data` is read.
    """

    def read(given: Given) -> Foreign:
        if _is_path(model):
            return lightgbm.read(_content(model, "LightGBM").decode(), given)
        if _package(model) != "lightgbm":
            raise _not_of("LightGBM", model)
        if hasattr(model, "model_to_string"):
            return lightgbm.read(model.model_to_string(), given)
        _check_is_fitted(model)
        is_classifier = hasattr(model, "classes_")
        found = lightgbm.read(model.booster_.model_to_string(), given, is_classifier)
        return _as_wrapper(found, is_classifier, getattr(model, "classes_", ()))

    return Ensemble(_Import(data, target, features, classes, categories, con).run(model, read))


def from_xgboost(
    model: Any,
    *,
    data: Data | None = None,
    target: str = "target",
    features: Sequence[str] | None = None,
    classes: Sequence[Any] | None = None,
    categories: Categories = None,
    missing: float | None = None,
    rounds: int | None = None,
    con: object = None,
) -> Ensemble:
    """An XGBoost model as an `Ensemble` that gives the same answers, within XGBoost's 32-bit precision.

    The other options are those of `from_lightgbm`.

    Args:
        model: A fitted XGBClassifier, XGBRegressor or Booster, or the path of a JSON or UBJSON file from
            `save_model`. A file needs no XGBoost.
        missing: A number that stood for a missing value, such as -999. A file or Booster does not record it.
        rounds: Keep only so many rounds. By default, those that its own `predict` uses.
    """
    if missing is not None and (isinstance(missing, bool) or not isinstance(missing, Real)):
        raise SqlTreeError(f"`missing` must be a number, such as -999, not {missing!r}.")
    if rounds is not None and (isinstance(rounds, bool) or not isinstance(rounds, Integral) or rounds < 1):
        raise SqlTreeError(f"`rounds` must be a whole number of at least 1, not {rounds!r}.")

    def read(given: Given) -> Foreign:
        is_classifier, absent = None, missing
        if _is_path(model):
            learner = xgboost.learner_of(_content(model, "XGBoost"))
            is_classifier = xgboost.saved_by_wrapper(learner)
        elif _package(model) != "xgboost":
            raise _not_of("XGBoost", model)
        elif hasattr(model, "save_raw"):
            learner = xgboost.learner_of(bytes(model.save_raw("ubj")))
        else:
            _check_is_fitted(model)
            learner = xgboost.learner_of(bytes(model.get_booster().save_raw("ubj")))
            is_classifier, absent = hasattr(model, "classes_"), model.missing if missing is None else missing
        found = xgboost.read(learner, given, is_classifier, math.nan if absent is None else absent, rounds)
        return found if is_classifier is None else _as_wrapper(found, is_classifier, ())

    return Ensemble(_Import(data, target, features, classes, categories, con).run(model, read))


def from_sklearn(
    model: Any,
    *,
    data: Data | None = None,
    target: str = "target",
    features: Sequence[str] | None = None,
    classes: Sequence[Any] | None = None,
    categories: Categories = None,
    con: object = None,
) -> Tree | Ensemble:
    """A fitted scikit-learn tree as a `Tree`; a forest, extra trees or gradient boosting as an `Ensemble`.

    It gives the same answers. The options are those of `from_lightgbm`.
    """
    if _is_path(model):
        raise refusal(
            str(model),
            "scikit-learn saves its models as pickles, which can run code, and sqltree never opens one. "
            "If you trust it, load it yourself and pass the model.",
        )
    options = _Import(data, target, features, classes, categories, con)
    return wrap(options.run(model, lambda given: sklearn.read(model, given)))


@dataclass(frozen=True)
class _Import:
    data: Data | None
    target: str
    features: Sequence[str] | None
    classes: Sequence[Any] | None
    categories: Categories
    con: object

    def run(self, model: Any, read: Callable[[Given], Foreign]) -> Model:
        if not isinstance(self.target, str) or not self.target:
            raise SqlTreeError(f"`target` must be the name of a column, not {self.target!r}.")
        if not isinstance(self.categories, Mapping | None):
            raise SqlTreeError(
                f"`categories` must be such as {{'size': ['S', 'M']}}, not {self.categories!r}."
            )
        given = Given(
            None if self.features is None else list(map(str, _listed(self.features, "features"))),
            {str(name): _listed(each, "categories") for name, each in (self.categories or {}).items()},
        )
        if self.data is None:
            return self._converted(model, read, given, ())
        with opened(self.data, self.con) as (engine, data):
            source = open_source(engine, data, Request(()))
            given = replace(given, columns=dict.fromkeys(source.types) | _pandas_categories(data))
            booleans = [name for name, sql_type in source.types.items() if sql_type == "BOOLEAN"]
            return with_distributions(engine, self._converted(model, read, given, booleans), data)

    def _converted(
        self, model: Any, read: Callable[[Given], Foreign], given: Given, booleans: Sequence[str]
    ) -> Model:
        classes = None if self.classes is None else _listed(self.classes, "classes")
        with files.reading(str(model) if _is_path(model) else f"this {type(model).__name__}"):
            foreign = read(given)
            for feature in foreign.features:  # Not every engine compares a boolean with a number.
                if feature.name in booleans and feature.categories is None:
                    feature.categories = (False, True)
            origin = Path(model).name if _is_path(model) else type(model).__name__
            return convert(foreign, self.target, classes, f"{foreign.library}'s {origin}")


def _pandas_categories(data: object) -> dict[str, list[Any]]:
    dtypes = data.dtypes.items() if isinstance(data, pd.DataFrame) else ()
    return {
        str(name): each.categories.tolist() for name, each in dtypes if isinstance(each, pd.CategoricalDtype)
    }


def _listed(values: object, option: str) -> list[Any]:
    if isinstance(values, str | bytes | set | frozenset | Mapping) or not isinstance(values, Iterable):
        raise SqlTreeError(f"`{option}` takes a list, in the model's own order, and not {values!r}.")
    return list(values)


def _as_wrapper(found: Foreign, is_classifier: bool, classes: Iterable[Any]) -> Foreign:
    """A scikit-learn wrapper says whether a probability is of a class, or is itself the prediction."""
    if found.link in ("logistic", "expit"):
        found.link = "logistic" if is_classifier else "expit"
    if is_classifier != (found.link in ("logistic", "softmax")):
        kind = "classifier" if is_classifier else "regressor"
        raise refusal(f"a {kind} with the objective {found.options['objective']!r}", "the two do not agree.")
    return replace(found, classes=list(classes))


def _is_path(model: object) -> bool:
    return isinstance(model, str | os.PathLike)


def _content(path: str | os.PathLike[str], wanted: files.Library) -> bytes:
    library, content = files.read_file(path)
    if library != wanted:
        raise refusal(str(path), f"it is a model of {library}. Use from_{library.lower()}.")
    return content


def _package(model: object) -> str | None:
    """Which of the two libraries the model's class, or one that it derives from, is of."""
    packages = (each.__module__.partition(".")[0] for each in type(model).__mro__)
    return next((each for each in packages if each in ("lightgbm", "xgboost")), None)


def _not_of(library: files.Library, model: object) -> SqlTreeError:
    if hasattr(model, "steps"):
        reason = (
            "its preprocessing is no tree. Import pipeline[-1], and score rows that have been through it."
        )
        return refusal("a Pipeline", reason)
    advice = f" Use from_{_package(model)}." if _package(model) else ""
    return refusal(f"a {type(model).__name__}", f"it is no model of {library}, nor the path of one.{advice}")


def _check_is_fitted(model: Any) -> None:
    if not hasattr(model, "__sklearn_is_fitted__"):
        raise refusal(f"a {type(model).__name__}", "it is not one model.")
    if not model.__sklearn_is_fitted__():
        raise SqlTreeError(f"This {type(model).__name__} has not been fitted yet.")
