"""The names that users' programs and queries depend on. Add to these lists; never take from them."""

import inspect

import pytest

import sqltree
from sqltree.store import schema

SIGNATURES = {
    "train": (
        "data target | features exclude categorical task classes weight class_weight algorithm criterion "
        "categorical_splits missing max_depth max_leaves min_gain min_samples_split min_samples_leaf prune "
        "validation ccp_alpha confidence prune_ties min_validation_gain max_bins by seed con threads "
        "memory_limit progress trace"
    ),
    "cross_validate": "data target folds |",
    "load": "db name |",
    "models": "db |",
    "drop": "db name |",
    "Table": "name |",
    "Query": "sql |",
    "Csv": "path | delimiter decimal encoding skip header null_values date_format",
    **{
        f"Tree.{name}": "data | con"
        for name in ("predict", "predict_proba", "apply", "evaluate", "explain", "drift")
    },
    "Tree.score_into": (
        "data output probabilities node explain prefix replace | spreadsheet_safe con threads memory_limit"
    ),
    "Tree.to_sql": "dialect output | label table blend",
    "Tree.gains": "data | positive con",
    "Tree.predict_interval": "data | con",
    "Tree.with_decision": "| threshold costs positive",
    "Tree.to_dict": "|",
    **{f"Tree.to_{name}": "| max_nodes max_depth" for name in ("dot", "mermaid", "svg")},
    "Tree.report": "path data | title con",
    "Tree.save": "db name replace |",
}
"""Parameters in their order, and after the bar those that are passed by name."""

MEMBERS = {
    "Tree": (
        "nodes candidates rules importance pruning n_leaves depth classes features load_report target task "
        "options"
    ),
    "Evaluation": "accuracy confusion per_class auc log_loss rmse mae r2 to_dict",
    "sklearn": "TreeClassifier TreeRegressor",
}
COLUMNS = {
    "models": "format_version target task options source n_rows trained_at",
    "trees": "tree_id group_value n_leaves depth",
    "features": "feature position kind sql_type n_missing",
    "nodes": (
        "tree_id node_id parent_id depth is_leaf condition split_feature threshold weight impurity "
        "prediction value branch_share takes_missing takes_unseen"
    ),
    "node_categories": "tree_id node_id category",
    "node_classes": "tree_id node_id class weight probability",
    "candidates": (
        "tree_id node_id feature threshold gain split_info gain_ratio gini_index improvement known_share "
        "chosen exact"
    ),
    "rules": "tree_id node_id rule where_sql prediction weight support confidence lift "
    "positive_rate positive_lift positive_share",
    "importance": "feature importance",
    "pruning": "tree_id step method action node_id risk_before risk_after",
}


@pytest.mark.parametrize("name", SIGNATURES)
def test_parameters(name):
    function = sqltree
    for part in name.split("."):
        function = getattr(function, part)
    ordered, named = (part.split() for part in SIGNATURES[name].split("|"))
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    assert [each.name for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD][
        : len(ordered)
    ] == ordered
    assert set(named) <= {each.name for each in parameters}


@pytest.mark.parametrize("name", MEMBERS)
def test_members(name):
    assert set(MEMBERS[name].split()) <= set(dir(getattr(sqltree, name)))


@pytest.mark.parametrize("name", COLUMNS)
def test_stored_columns(name):
    (table,) = (table for table in schema.TABLES if table.name == f"sqltree_{name}")
    assert {"model", *COLUMNS[name].split()} <= {column.name for column in table.columns}
