"""The criterion for counts, against scikit-learn's."""

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeRegressor

import sqltree

pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqlTreeWarning")


@pytest.mark.parametrize("n_bins", [0, 4, 40])
@pytest.mark.parametrize("rate", [0.3, 50])
def test_the_tree_is_scikit_learns(few_bins, n_bins, rate):
    """The weights sum exactly. Else scikit-learn's rounding lets a branch of nothing but zeros through."""
    few_bins(n_bins)
    random = np.random.default_rng(n_bins)
    features = pd.DataFrame(random.random((1500, 3), np.float32), columns=list("abc"))
    counts, weights = (
        random.poisson(rate * np.exp(2 * features["a"] * features["b"])),
        random.integers(1, 64, 1500) / 16,
    )
    peer = DecisionTreeRegressor(criterion="poisson", max_depth=4).fit(features, counts, weights)
    tree = sqltree.train(
        features.assign(y=counts, w=weights), "y", weight="w", criterion="poisson", max_depth=4, prune="none"
    )
    assert tree.predict(features).tolist() == pytest.approx(peer.predict(features).tolist())
    assert sorted(tree.nodes["impurity"]) == pytest.approx(sorted(peer.tree_.impurity), abs=1e-9)


def test_a_negative_count_is_refused():
    with pytest.raises(sqltree.SqlTreeError, match="criterion='poisson' needs a target of at least 0"):
        sqltree.train(pd.DataFrame({"x": [1, 2], "y": [3, -1]}), "y", criterion="poisson")
