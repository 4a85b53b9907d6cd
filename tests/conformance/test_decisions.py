"""Each engine decides a blended row on its blended probabilities, by a threshold or by costs."""

import numpy as np
import pytest

from sqltree import Tree
from tests import models, walker
from tests.conformance.test_made_up_trees import features_of, loaded


@pytest.mark.parametrize("n_classes", [2, 3, 5])
def test_a_threshold_and_costs(runner, n_classes):
    shape = {"n_nodes": 20, "n_classes": n_classes, "fractional": True, "features": features_of(runner)}
    model = models.random_model(n_classes, **shape)
    chances = np.array([walker.predict_proba(model, row) for row in loaded(runner, model, n=100)])
    classes, least = np.array(model.classes), chances[:, 0].mean()
    matrix = np.random.default_rng(0).uniform(1, 1.6, (n_classes, n_classes)) - 1.2 * np.eye(n_classes)
    costs = {(classes[actual], classes[given]): cost for (actual, given), cost in np.ndenumerate(matrix)}
    trees = (
        Tree(model).with_decision(threshold=least, positive=classes[0]),
        Tree(model).with_decision(costs=costs),
    )
    expected = (
        np.where(chances[:, 0] >= least, 0, 1 + chances[:, 1:].round(10).argmax(axis=1)),
        (chances @ matrix).argmin(axis=1),
    )
    found = runner.select(tree.to_sql(runner.dialect) for tree in trees)
    assert [list(row) for row in found] == classes[np.transpose(expected)].tolist()
