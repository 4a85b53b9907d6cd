"""What the options of training mean."""

import pickle
import re

import duckdb
import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import sqltree
from sqltree.learn.tree import fit
from tests.learn.samples import assert_same, mixed, outline

pytestmark = pytest.mark.filterwarnings("ignore::sqltree.SqlTreeWarning")


def numeric(n_classes):
    """Real weights make ties unlikely, and values that a float32 holds are the same to scikit-learn."""
    random = np.random.default_rng(n_classes)
    frame = mixed(600, n_classes, n_classes, gaps=0).drop(columns="colour")
    return frame.astype(dict.fromkeys(["even", "skewed"], "float32")).assign(w=random.uniform(0.5, 2, 600))


@pytest.mark.parametrize(
    ("n_classes", "ours", "theirs"),
    [
        (2, {"ccp_alpha": 0.004}, {"ccp_alpha": 0.004}),
        (4, {"ccp_alpha": 0.012, "criterion": "gain"}, {"ccp_alpha": 0.012, "criterion": "entropy"}),
        (0, {"ccp_alpha": 0.003}, {"ccp_alpha": 0.003}),
        (3, {"max_leaves": 12, "prune": "none"}, {"max_leaf_nodes": 12}),
        (0, {"max_leaves": 9, "prune": "none"}, {"max_leaf_nodes": 9}),
    ],
)
def test_the_tree_is_scikit_learns(n_classes, ours, theirs):
    frame = numeric(n_classes)
    features = frame.drop(columns=["y", "w"])
    kind = DecisionTreeClassifier if n_classes else DecisionTreeRegressor
    peer = kind(random_state=0, **theirs).fit(features, frame["y"], frame["w"])
    tree = sqltree.train(frame, "y", weight="w", **ours)
    leaves = set(zip(tree.apply(frame), peer.apply(features), strict=True))
    assert len(leaves) == tree.n_leaves == peer.get_n_leaves() > 4
    predicted = peer.predict(features).tolist()
    assert tree.predict(frame).tolist() == (predicted if n_classes else pytest.approx(predicted))


def test_the_pruning_path_is_scikit_learns():
    frame = numeric(0)
    path = DecisionTreeRegressor(max_depth=4).cost_complexity_pruning_path(
        frame.drop(columns=["y", "w"]), frame["y"], frame["w"]
    )
    steps = sqltree.train(frame, "y", weight="w", max_depth=4, ccp_alpha=1e-12).pruning
    assert steps["alpha"].tolist() == pytest.approx(path.ccp_alphas[1:].tolist())
    assert steps["risk_after"].tolist() == pytest.approx(path.impurities[1:].tolist())


@pytest.mark.parametrize(
    ("n_classes", "options"),
    [
        (3, {"prune": "none", "min_samples_leaf": 6}),
        (0, {"ccp_alpha": 0.005}),
        (2, {"algorithm": "id3", "max_depth": 4}),
    ],
)
def test_whole_weights_give_the_tree_of_repeated_rows(n_classes, options):
    frame = mixed(120, 3, n_classes).assign(w=np.arange(120) % 4)
    repeated = frame.loc[frame.index.repeat(frame["w"])].drop(columns="w")
    weighted = sqltree.train(frame, "y", weight="w", **options)
    assert weighted.n_leaves > 4
    assert_same(outline(weighted.nodes), outline(sqltree.train(repeated, "y", **options).nodes))


def test_class_weight_multiplies_row_weights():
    frame, options = mixed(150), {"prune": "none", "max_depth": 3}
    by_class = sqltree.train(frame, "y", class_weight={"k01": 2.5}, **options)
    by_row = sqltree.train(frame.assign(w=np.where(frame["y"] == "k01", 2.5, 1)), "y", weight="w", **options)
    assert_same(outline(by_class.nodes), outline(by_row.nodes))


def test_balanced_classes_keep_the_total_weight():
    frame = pd.DataFrame({"x": range(10), "y": list("aaaaaaaabb"), "w": [1.0] * 9 + [3.0]})
    root = (
        sqltree.train(frame, "y", weight="w", class_weight="balanced", max_depth=0)._model.trees[0].nodes[0]
    )
    assert root.class_weights == pytest.approx((6, 6))


def test_min_gain_is_the_nodes_own_fall_in_impurity():
    frame = mixed(300)
    falls = sqltree.train(frame, "y", prune="none", min_gain=0.04).candidates.query("chosen")["improvement"]
    assert len(falls) > 2
    assert falls.min() >= 0.04
    assert sqltree.train(frame, "y", prune="none", min_gain=falls[0] + 1e-6).n_leaves == 1


def test_max_bins_cuts_only_between_bins_and_says_so():
    frame = mixed(3000, gaps=0)
    options = {"features": ["even", "skewed"], "prune": "none", "max_depth": 5}
    tree = sqltree.train(frame, "y", max_bins=4, **options)
    assert tree.options["max_bins"] == 4
    assert not tree.candidates["exact"].any()
    for feature, thresholds in tree.nodes.groupby("split_feature")["threshold"]:
        sizes = np.bincount(np.searchsorted(np.unique(thresholds), frame[feature]))
        assert len(sizes) == 4
        assert sizes.min() > 300  # Skewed values too are spread over the bins.
    leaves = tree.nodes.query("is_leaf").set_index("node_id")["weight"]
    assert tree.apply(frame).value_counts().to_dict() == leaves.to_dict()


@pytest.mark.parametrize(
    ("n_classes", "options"), [(2, {"prune": "none"}), (0, {"ccp_alpha": 0.01}), (3, {"algorithm": "c45"})]
)
def test_a_groups_tree_is_the_one_trained_on_that_group_alone(n_classes, options):
    frame = mixed(240, 4, n_classes).assign(g=["east", "west", "west", None] * 60)
    options = options | {"max_depth": 3}
    model = sqltree.train(frame, "y", by="g", **options)
    for tree_id, rows in enumerate([frame, frame[frame["g"] == "east"], frame[frame["g"] == "west"]]):
        alone = sqltree.train(rows, "y", exclude=["g"], **options)
        assert_same(outline(model.nodes, tree_id), outline(alone.nodes))


@pytest.mark.parametrize("n_classes", [0, 3])
def test_threads_row_order_and_file_layout_make_no_difference(tmp_path, n_classes):
    frame = mixed(24_000, 5, n_classes).assign(w=lambda f: f.index % 7 / 3 + 0.1)
    frame.to_parquet(tmp_path / "whole.parquet")
    frame.sample(frac=1, random_state=0).to_parquet(tmp_path / "shuffled.parquet", row_group_size=3000)
    options = {"weight": "w", "max_depth": 4, "prune": "none"}
    one = sqltree.train(tmp_path / "whole.parquet", "y", threads=1, **options)
    with duckdb.connect(config={"threads": 8, "preserve_insertion_order": False}) as con:
        other = sqltree.train(tmp_path / "shuffled.parquet", "y", con=con, **options)
    pd.testing.assert_frame_equal(one.nodes, other.nodes, check_exact=True)


def test_a_wide_table_gives_the_tree_of_its_useful_columns(few_bins):
    few_bins(8)
    frame, options = mixed(300), {"prune": "none", "max_depth": 2}
    padded = frame.join(pd.DataFrame({f"constant{n}": [0.5] * 300 for n in range(70)})).iloc[:, ::-1]
    narrow = sqltree.train(frame.iloc[:, ::-1], "y", **options)
    assert_same(outline(sqltree.train(padded, "y", **options).nodes), outline(narrow.nodes))


def test_runners_up_that_are_made_late_are_the_same(tune):
    early = sqltree.train(mixed(200), "y", prune="none", max_depth=3)
    tune(eager_candidate_nodes=0)
    late = sqltree.train(mixed(200), "y", prune="none", max_depth=3)
    assert not isinstance(late._model.trees[0].nodes[0].candidates, tuple)
    copy = pickle.loads(pickle.dumps(late))
    assert copy._model.trees == early._model.trees == late._model.trees
    assert isinstance(copy._model.trees[0].nodes[0].candidates, tuple)
    assert late.candidates.equals(early.candidates)


def test_a_large_histogram_is_counted_a_few_features_at_a_time(few_bins, tune):
    def grown(places):
        tune(cells=places)
        log = []
        tree = sqltree.train(mixed(500), "y", prune="none", max_depth=4, trace=log.append)
        return outline(tree.nodes), any("INSERT INTO" in statement for statement in log)

    few_bins(8)
    (whole, was_divided), (in_parts, is_divided) = grown(10**6), grown(1)
    assert (was_divided, is_divided) == (False, True)
    assert_same(in_parts, whole)


@pytest.mark.parametrize(("n_classes", "options"), [(2, {}), (0, {"prune": "none"}), (11, {"prune": "none"})])
def test_short_of_memory_the_matrix_is_a_file_and_shared_steps_are_tables(
    few_bins, monkeypatch, tune, n_classes, options
):
    """DuckDB holds a materialised step outside its limit, and spills a temporary table again and again."""

    def grown():
        log = []
        tree = sqltree.train(mixed(400, 0, n_classes), "y", max_depth=3, trace=log.append, **options)
        return outline(tree.nodes), ["cuts AS MATERIALIZED" in "".join(log), "ATTACH" in "".join(log)]

    few_bins(8)
    roomy, usual = grown()
    tune(negligible_bytes=0)
    monkeypatch.setattr("sqltree.engines.duckdb.engine.DuckDBEngine._memory", 0)
    tight, sparing = grown()
    assert (usual, sparing) == ([True, False], [False, True])
    assert_same(tight, roomy)


def test_statements_grow_with_depth_and_not_with_nodes():
    def statements(depth):
        log = []
        tree = sqltree.train(mixed(2000), "y", prune="none", max_depth=depth, trace=log.append)
        return len(log), tree.n_leaves

    (first, _), (sixth, leaves) = map(statements, (1, 6))
    assert leaves > 30
    assert sixth <= first + 5 * 4  # Routing, numbers, categories, and the rows of the branches.


@pytest.mark.parametrize(
    ("options", "fault"),
    [
        ({"max_dept": 3}, "max_depth"),
        ({"criterion": "ginni"}, "gini"),
        ({"max_depth": -1}, "max_depth must be a whole number of at least 0"),
        ({"max_depth": True}, "max_depth must be"),
        ({"min_gain": float("nan")}, "min_gain must be"),
        ({"algorithm": "c45", "criterion": "gini"}, "algorithm='c45' chooses by gain ratio"),
        ({"algorithm": "c45", "max_bins": 8}, "cannot take max_bins"),
        ({"prune": "none", "ccp_alpha": 0.1}, "ccp_alpha belongs to"),
        ({"prune": "none", "validation": 0.2}, "validation would go unused"),
        ({"prune": "post", "validation": 30}, "a fraction between 0 and 1"),
        ({"class_weight": {"k1": 2}}, "k01"),
        ({"class_weight": "even"}, "'balanced'"),
        ({"criterion": "squared_error"}, "'y'"),
    ],
)
def test_a_wrong_option_is_named(options, fault):
    with pytest.raises(sqltree.SqlTreeError, match=re.escape(fault)):
        sqltree.train(mixed(20), "y", **options)


@pytest.mark.parametrize(
    "options", [{"algorithm": "c45"}, {"criterion": "gini"}, {"class_weight": "balanced"}]
)
def test_options_for_classes_are_refused_in_a_regression(options):
    with pytest.raises(sqltree.SqlTreeError, match=f"{next(iter(options))}.* is for classes"):
        sqltree.train(mixed(30, n_classes=0), "y", **options)


def test_limits_name_the_likely_mistake(resize):
    ids = pd.DataFrame({"code": [f"c{n}" for n in range(fit.MAX_BRANCHES + 1)]}).assign(
        y=lambda f: f.index % 2
    )
    with pytest.raises(sqltree.SqlTreeError, match=r"'code' has 10,001 categories.*If it is an id"):
        sqltree.train(ids, "y", algorithm="id3", features=["code"])
    resize(max_nodes=10)
    with pytest.raises(sqltree.SqlTreeError, match="past 10 nodes"):
        sqltree.train(mixed(200), "y", prune="none")
