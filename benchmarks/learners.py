"""Runs one learner in this process, from a file to a model, and prints its figures as JSON.

Each function imports its library and returns the work to be timed, so that imports are left out of the time.
"""

import json
import os
import resource
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

Splits = dict[str, tuple[str, float, float]]
"""By a node's path from the root: its feature, the rows that go left, and the fall in impurity."""


@dataclass(frozen=True)
class Task:
    train: str
    test: str | None
    target: str
    is_regression: bool
    options: dict[str, Any]


@dataclass(frozen=True)
class Fitted:
    predict: Callable[[pd.DataFrame], Any]
    leaves: int | None = None
    splits: Callable[[], Splits] = dict
    probabilities: Callable[[pd.DataFrame], Any] | None = None
    """Of the sorted classes."""


def sqltree(task: Task) -> Callable[[], Fitted]:
    from sqltree import train

    def fit() -> Fitted:
        tree = train(task.train, task.target, **task.options)

        def splits() -> Splits:
            nodes = tree.nodes.set_index("node_id")
            chosen = tree.candidates.query("chosen").set_index("node_id")["improvement"]
            paths, found = {0: ""}, {}
            for parent, children in nodes.groupby("parent_id"):
                paths |= {child: paths[parent] + str(n) for n, child in enumerate(children.index)}
                feature = nodes.at[parent, "split_feature"]
                found[paths[parent]] = (feature, children["weight"].iloc[0], chosen[parent])
            return found

        return Fitted(tree.predict, tree.n_leaves, splits)

    return fit


def sklearn(task: Task) -> Callable[[], Fitted]:
    from sklearn.compose import make_column_transformer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    def fit() -> Fitted:
        features, y = _read(task)
        options = dict(task.options)
        encoder = (
            OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
            if options.pop("ordinal", False)
            else OneHotEncoder(handle_unknown="ignore")
        )
        kind = DecisionTreeRegressor if task.is_regression else DecisionTreeClassifier
        model = learner = kind(random_state=0, **options)
        if texts := _texts(features):
            model = make_pipeline(make_column_transformer((encoder, texts), remainder="passthrough"), learner)
        model.fit(features, y)
        names, tree = list(features), learner.tree_

        def splits() -> Splits:
            rows, loss = tree.n_node_samples, tree.n_node_samples * tree.impurity
            queue, found = [("", 0)] * (not texts), {}
            for path, node in queue:
                if (left := tree.children_left[node]) >= 0:
                    right = tree.children_right[node]
                    fall = (loss[node] - loss[left] - loss[right]) / rows[node]
                    found[path] = (names[tree.feature[node]], float(rows[left]), fall)
                    queue += [(path + "0", left), (path + "1", right)]
            return found

        return Fitted(model.predict, int(learner.get_n_leaves()), splits)

    return fit


def ydf(task: Task) -> Callable[[], Fitted]:
    import ydf

    def fit() -> Fitted:
        depth = task.options["max_depth"] + 1  # YDF counts nodes, not edges.
        learner = ydf.CartLearner(
            task.target, max_depth=depth, min_examples=1, validation_ratio=0.0, num_threads=os.cpu_count()
        )
        model = learner.train(pd.read_parquet(task.train), verbose=0)
        return Fitted(lambda rows: model.predict_class(rows).astype(int), leaves=(model.num_nodes() + 1) // 2)

    return fit


def lightgbm(task: Task) -> Callable[[], Fitted]:
    import lightgbm

    def fit() -> Fitted:
        # Squared error on 0 and 1 is the Gini index, so one round at full rate is the same kind of tree.
        settings = {"objective": "l2", "learning_rate": 1, "min_data_in_leaf": 1, "verbose": -1}
        settings |= task.options | {"num_leaves": 2 ** task.options["max_depth"]}
        model = lightgbm.train(settings, lightgbm.Dataset(*_read(task)), num_boost_round=1)
        leaves = model.dump_model()["tree_info"][0]["num_leaves"]
        return Fitted(lambda rows: (model.predict(rows) > 0.5).astype(int), leaves=leaves)

    return fit


def boosted(task: Task) -> Callable[[], Fitted]:
    from sqltree import train_boosted

    return lambda: _ours(train_boosted(task.train, task.target, **task.options))


def forest(task: Task) -> Callable[[], Fitted]:
    from sqltree import train_forest

    return lambda: _ours(train_forest(task.train, task.target, **task.options))


def _ours(model: Any) -> Fitted:
    return Fitted(model.predict, probabilities=model.predict_proba)


def lightgbm_boosted(task: Task) -> Callable[[], Fitted]:
    from lightgbm import LGBMClassifier

    return _theirs(task, LGBMClassifier(verbose=-1, n_jobs=os.cpu_count(), **task.options))


def sklearn_forest(task: Task) -> Callable[[], Fitted]:
    from sklearn.ensemble import RandomForestClassifier

    return _theirs(task, RandomForestClassifier(random_state=0, n_jobs=-1, **task.options))


def _theirs(task: Task, model: Any) -> Callable[[], Fitted]:
    return lambda: Fitted(model.fit(*_read(task)).predict, probabilities=model.predict_proba)


def c50py(task: Task) -> Callable[[], Fitted]:
    from c50py import C5Classifier

    def fit() -> Fitted:
        features, y = _read(task)
        return Fitted(C5Classifier(categorical_features=_texts(features)).fit(features, y).predict)

    return fit


def _read(task: Task) -> tuple[pd.DataFrame, pd.Series]:
    table = pd.read_parquet(task.train)
    return table, table.pop(task.target)


def _texts(table: pd.DataFrame) -> list[str]:
    return list(table.select_dtypes(exclude="number"))


def measure(learner: str, task: Task) -> dict[str, Any]:
    trees = (sqltree, sklearn, ydf, lightgbm, c50py)
    ensembles = (boosted, forest, lightgbm_boosted, sklearn_forest)
    fit = {each.__name__: each for each in (*trees, *ensembles)}[learner](task)
    start, cpu_start = time.perf_counter(), time.process_time()
    fitted = fit()
    figures = {"seconds": time.perf_counter() - start, "peak": peak_bytes(), "leaves": fitted.leaves}
    figures["cpu"] = time.process_time() - cpu_start
    if task.test:
        rows = pd.read_parquet(task.test)
        truth = rows.pop(task.target).to_numpy()
        predicted = np.asarray(fitted.predict(rows))
        if task.is_regression:
            figures["rmse"] = float(np.sqrt(np.mean((predicted - truth) ** 2)))
        else:
            figures["accuracy"] = float(np.mean(predicted == truth))
        if fitted.probabilities:
            shares = np.asarray(fitted.probabilities(rows))
            own = shares[np.arange(len(truth)), np.unique(truth, return_inverse=True)[1]]
            figures["log_loss"] = float(-np.log(own).mean())
    return figures | {"splits": {} if "by" in task.options else fitted.splits()}


def peak_bytes() -> int:
    if sys.platform != "linux":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    # On Linux, getrusage would count the peak of the process that started this one.
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024


if __name__ == "__main__":
    name, given = json.loads(sys.argv[1])
    print(json.dumps(measure(name, Task(**given))))
