"""scikit-learn estimators over sqltree's training, for pipelines, grid searches and stacks."""

try:
    from sqltree.sklearn.base import EstimatorError as EstimatorError
    from sqltree.sklearn.ensembles import (
        BoostedClassifier,
        BoostedRegressor,
        ForestClassifier,
        ForestRegressor,
    )
    from sqltree.sklearn.trees import TreeClassifier, TreeRegressor
except ImportError as error:
    raise ImportError(
        "sqltree.sklearn needs scikit-learn 1.6 or later. In sqltree's folder, run: pip install '.[sklearn]'"
    ) from error

__all__ = [
    "BoostedClassifier",
    "BoostedRegressor",
    "ForestClassifier",
    "ForestRegressor",
    "TreeClassifier",
    "TreeRegressor",
]
