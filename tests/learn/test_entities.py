"""Rows that belong together, an entity's or copies, are held out together."""

import numpy as np
import pandas as pd
import pytest

import sqltree
from sqltree import SqlTreeError, SqlTreeWarning
from sqltree.learn.options.resolve import DEFAULT_VALIDATION
from tests.learn.samples import mixed
from tests.learn.tables import customers, each_learner, noise

pytestmark = pytest.mark.filterwarnings("ignore:The tree is only its root")

WAYS_OF_PRUNING = [{}, {"prune": "post"}, {"prune": "pre"}, {"pruning_risk": "error"}, {"validation": 0.3}]


@each_learner
@pytest.mark.parametrize("options", [{}, {"exclude": ["customer_id"]}], ids=["found", "excluded"])
def test_a_coin_flip_for_each_customer_is_not_predicted(train, options):
    model = train(customers(), "y", **options)
    assert model.held_out["method"] == "new entities"
    assert model.held_out["auc"] == pytest.approx(0.5, abs=0.12)
    assert "customer_id" not in model.features
    assert "customer_id" in str(model.load_report)
    assert "new entities" in str(model)


@pytest.mark.parametrize("options", WAYS_OF_PRUNING, ids=str)
def test_no_way_of_pruning_memorises_customers(options):
    tree = sqltree.train(customers(), "y", **options)
    assert tree.n_leaves <= 3
    assert tree.held_out["accuracy"] < 0.65


@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_post_pruning_keeps_a_signal_that_both_halves_of_the_holdout_bear_out(n_classes):
    checked, plain = (
        sqltree.train(mixed(400, n_classes=n_classes), "y", prune="post", **options)
        for options in ({}, {"validation": DEFAULT_VALIDATION})
    )
    assert checked.n_leaves == plain.n_leaves > 2


def test_a_customers_rows_are_out_of_bag_together():
    assert sqltree.train_forest(customers(), "y", n_trees=20).oob_score < 0.62


@pytest.mark.parametrize("options", [{"prune": "none"}, {"ensemble": "forest", "n_trees": 5}], ids=str)
def test_cross_validation_tests_on_new_customers(options):
    assert sqltree.cross_validate(customers(), "y", folds=3, **options)["auc"].mean() < 0.62


def test_entity_false_holds_out_single_rows():
    forest = sqltree.train_forest(customers(), "y", n_trees=10, entity=False, exclude=["customer_id"])
    assert forest.held_out["method"] == "random rows"
    assert forest.oob_score > 0.8


@each_learner
def test_several_columns_make_one_entity(train):
    rows = customers()
    number = rows.pop("customer_id")
    model = train(rows.assign(shop=number // 20, till=number % 20), "y", entity=["shop", "till"])
    assert model.features == ["income", "age", "spend"]
    assert model.held_out["auc"] < 0.62


@each_learner
def test_subjects_without_a_key_are_found_by_their_fixed_features(train):
    with pytest.warns(SqlTreeWarning, match="'income' and 'age'.*`entity`"):
        model = train(customers().drop(columns="customer_id"), "y")
    assert model.held_out["auc"] < 0.62


@each_learner
def test_too_few_entities_are_refused(train):
    with pytest.raises(SqlTreeError, match="'customer_id' has only 3 different values"):
        train(customers(3, 40), "y", entity="customer_id")


@each_learner
def test_a_real_effect_is_learnt_from_entities(train):
    rows = customers().assign(y=lambda rows: np.where((rows["age"] > 50) ^ (rows["spend"] < 10), "yes", "no"))
    assert train(rows, "y").held_out["auc"] > 0.9


def test_oversampled_rows_are_out_of_bag_together():
    rows = noise(600, rate=0.125)
    oversampled = pd.concat([rows, *[rows[rows["y"] == "yes"]] * 6])
    assert sqltree.train_forest(oversampled, "y", n_trees=20).oob_score < 0.6


@pytest.mark.parametrize("options", WAYS_OF_PRUNING, ids=str)
def test_copied_noise_is_pruned_away(options):
    assert sqltree.train(pd.concat([noise(300)] * 5), "y", **options).n_leaves <= 3


@pytest.mark.parametrize("options", [{}, {"max_bins": 16}], ids=str)
def test_a_huge_group_of_equal_rows_swallows_neither_a_fold_nor_the_bins(options):
    random = np.random.default_rng(0)
    x = np.where(random.random(20_000) < 0.95, 0, random.uniform(1, 100, 20_000))
    tree = sqltree.train(pd.DataFrame({"x": x, "y": x > 30}), "y", **options)
    assert tree.n_leaves <= (3 if options else 2)
    assert tree.held_out["accuracy"] > 0.997
