import warnings
from decimal import Decimal

import pandas as pd
import pytest

import sqltree
from sqltree.model import Column
from sqltree.model.importance import importance
from sqltree.model.rules import category_text, plain, rules
from tests import walker
from tests.models import X, build, chain, columns_of, every_kind, leaf, random_rows, split
from tests.present.samples import CITY, LABELS, small


def leaf_rules(model, tree_id=0):
    tree = model.trees[tree_id]
    return [rule.text for node, rule in zip(tree.nodes, rules(model, tree), strict=True) if node.is_leaf]


def passes(constraint, value):
    if walker.is_missing(value):
        return constraint.missing
    column = constraint.column
    return (
        constraint.known
        and (constraint.lower is None or walker.position(column, value) > constraint.lower)
        and (constraint.upper is None or walker.position(column, value) <= constraint.upper)
        and (constraint.allowed is None or walker.is_among(column, value, constraint.allowed))
        and not walker.is_among(column, value, constraint.excluded)
    )


@pytest.mark.parametrize("model", every_kind(seed=4))
def test_a_rule_holds_for_exactly_the_rows_that_reach_its_node(model):
    found = [rules(model, tree) for tree in model.trees]
    for row in random_rows(columns_of(model), n=60):
        reached = set()
        for node in walker.path(model, row):
            reached.add((walker.tree_of(model, row), node.id))
            if (
                model.is_fractional
                and node.children
                and walker.is_missing(row[model.features[node.feature].name])
            ):
                break
        assert reached == {
            (tree_id, node_id)
            for tree_id, tree_rules in enumerate(found)
            for node_id, rule in enumerate(tree_rules)
            if all(passes(each, row[each.column.name]) for each in rule.constraints)
        }


def test_ranges_are_merged():
    assert leaf_rules(chain(3)) == ["x <= 0.5", "0.5 < x <= 1.5", "1.5 < x <= 2.5", "x > 2.5"]


def test_missing_is_named_only_where_training_saw_it():
    assert leaf_rules(small()) == [
        "x <= 3.5",
        "x > 3.5 and city in ('Bath, UK', '青绿')",
        "x > 3.5 and (city = 'Oslo' or missing)",
    ]


def test_a_split_on_missing_reads_is_null():
    assert leaf_rules(build(split(0, None, leaf(2, 0), leaf(0, 2)))) == ["x IS NOT NULL", "x IS NULL"]


def test_only_reachable_categories_are_named():
    below = split(0, [("s",), ("m",)], leaf(1, 1), leaf(1, 10))
    model = build(split(0, [("m", "s"), ("l",)], below, leaf(1, 100)), [CITY], classes=())
    assert leaf_rules(model) == ["city = 'l'", "city = 's'", "city = 'm'"]


def test_a_long_list_is_put_as_its_shorter_complement():
    model = build(split(0, [tuple("abcdefgh"), ("y", "z")], leaf(9, 0), leaf(0, 2)), [CITY])
    assert leaf_rules(model) == ["city not in ('y', 'z')", "city in ('y', 'z')"]


@pytest.mark.parametrize(
    ("kind", "sql_type", "threshold", "text"),
    [
        ("numeric", "DOUBLE", 4e-9, "4e-09"),
        ("numeric", "DOUBLE", 1 + 2**-52, "1.0000000000000002"),
        ("numeric", "INTEGER", Decimal(1700000005), "1700000005"),
        ("numeric", "BIGINT", Decimal(f"{2**53}.5"), "9007199254740992.5"),
        ("date", "DATE", 19783, "2024-03-01"),
        ("timestamp", "TIMESTAMP", 19783 * 86400 * 10**6 + 500_000, "2024-03-01 00:00:00.5"),
        ("time", "TIME", 34200 * 10**6, "09:30:00"),
    ],
)
def test_thresholds_are_faithful(kind, sql_type, threshold, text):
    model = build(split(0, threshold, leaf(1, 0), leaf(0, 1)), [Column("x", kind, sql_type)])
    assert leaf_rules(model) == [f"x <= {text}", f"x > {text}"]


def test_support_confidence_and_lift():
    model = small()
    rule = rules(model, model.trees[0])[3]
    assert (rule.support, rule.confidence, rule.lift) == pytest.approx((10 / 20, 0.9, 0.9 / (9 / 20)))


def test_a_group_opens_its_rules():
    model = build(leaf(1, 1), groups={"north": split(0, 0.5, leaf(1, 0), leaf(0, 1))})
    assert leaf_rules(model, 1) == ["region = 'north' and x <= 0.5", "region = 'north' and x > 0.5"]
    assert leaf_rules(model, 0) == ["region != 'north' or missing"]


@pytest.mark.parametrize("show", [plain, lambda text: category_text(CITY, text)])
def test_hostile_text_is_printable_and_distinct(show):
    shown = [show(label) for label in LABELS]
    assert all(text and text.isprintable() and text == text.strip() for text in shown)
    assert len(set(shown)) == len(LABELS)
    assert show("e\u0301") == r"'e\u0301'"


def test_importance_is_the_share_of_the_fall_in_impurity():
    # Weight times Gini: 9.9 at the root, 90/14 in its right child, and 1.8 in the one impure leaf.
    assert importance(small()) == pytest.approx(((9.9 - 90 / 14) / 8.1, (90 / 14 - 1.8) / 8.1))


def test_importance_is_zero_without_a_useful_split():
    assert importance(build(leaf(3, 1))) == (0.0,)
    assert importance(build(split(0, 0.5, leaf(1, 2), leaf(2, 4)))) == (0.0,)


def test_importance_of_a_grouped_model_counts_each_row_once():
    north = split(1, [("a",), ("b",)], leaf(1, 0), leaf(0, 1))
    model = build(split(0, 0.5, leaf(1, 0), leaf(0, 1)), [X, CITY], groups={"north": north})
    assert importance(model) == (0.0, 1.0)


def test_a_runner_up_among_many_classes_names_each_category_once():
    rows = pd.DataFrame(
        [(at % 30, "abc"[at % 30 // 11 if at % 7 else at % 3], f"class {at % 30}") for at in range(600)],
        columns=["x", "city", "y"],
    )
    with warnings.catch_warnings(action="ignore"):  # x gives the class away.
        tree = sqltree.train(rows, "y", max_depth=1, prune="none", first_splits=["x"])
    (runner_up,) = (each for each in tree._model.trees[0].nodes[0].candidates if each.feature == 1)
    assert len(set(runner_up.categories)) == runner_up.n_categories > 0
