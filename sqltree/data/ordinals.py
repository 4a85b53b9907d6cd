"""Categories that have an order. The learner sees their ranks, and its thresholds become ranges of levels."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace

import pandas as pd

from sqltree.data.profile import work_relation
from sqltree.data.roles import Roles
from sqltree.data.sources.source import Source
from sqltree.engines.base import Engine
from sqltree.errors import SqlTreeError
from sqltree.model import Candidate, Column, Model, Node, TreeData
from sqltree.model.dataset import Dataset
from sqltree.model.tree import KEPT_CATEGORIES

Ordered = Mapping[str, Iterable[object]] | None

_TEXT_LEVELS = ("string", "interval", "period", "boolean", "mixed", "mixed-integer")


def given_levels(source: Source, roles: Roles, ordered: Ordered) -> dict[str, list[object]]:
    """The user's `ordered`, under the source's names."""
    ordered = {} if ordered is None else ordered
    if not isinstance(ordered, Mapping) or any(
        not isinstance(levels, Iterable) or isinstance(levels, str | set | frozenset)
        for levels in ordered.values()
    ):
        raise SqlTreeError(
            "ordered must give each column's categories as a list from the lowest, such as "
            f"ordered={{'grade': ['A', 'B', 'C']}}, not {ordered!r:.80}."
        )
    levels = {source.require(name): list(each) for name, each in ordered.items()}
    for role, name in roles.special.items():
        if name in levels:
            raise SqlTreeError(f"`ordered` is for features, and column {name!r} is given as {role}.")
    return levels


def declared_categories(data: object, is_multiway: bool) -> dict[str, list[object] | None]:
    """A DataFrame's Categorical columns, each with its levels if it is ordered.

    Numbers or dates in their natural order are not listed, since thresholds serve them as they are. Nor does
    text need levels where each of its categories gets a branch of its own.
    """
    declared: dict[str, list[object] | None] = {}
    if not isinstance(data, pd.DataFrame):
        return declared
    for name, dtype in data.dtypes.items():
        if isinstance(dtype, pd.CategoricalDtype):
            levels = dtype.categories
            is_text = levels.inferred_type in _TEXT_LEVELS
            if not dtype.ordered or (is_text and is_multiway):
                declared[str(name)] = None
            elif is_text or not levels.is_monotonic_increasing:
                declared[str(name)] = list(levels)
    return declared


def with_ranks(engine: Engine, data: Dataset) -> Dataset:
    """Each ordinal feature as a number. A category that is none of its levels counts as missing."""
    if not any(column.is_ordinal for column in data.features):
        return data
    values = {name: name for name in data.other_columns}
    features, categories = list(data.features), list(data.categories)
    for at, column in enumerate(data.features):
        values[f"x{at}"] = f"x{at}"
        if column.is_ordinal:
            values[f"x{at}"] = engine.render("data/rank.sql", value=f"x{at}", levels=column.categories)
            features[at], categories[at] = Column(column.name, "numeric", "INTEGER", column.n_missing), ()
    relation = work_relation(engine, data.relation, values)
    return replace(data, relation=relation, features=tuple(features), categories=tuple(categories))


def with_levels(model: Model, features: tuple[Column, ...]) -> Model:
    """Turns a model of the data `with_ranks` into one of its real `features`."""
    if not any(column.is_ordinal for column in features):
        return model
    return replace(model, features=features, trees=tuple(_tree(tree, features) for tree in model.trees))


def _tree(tree: TreeData, features: tuple[Column, ...]) -> TreeData:
    nodes = list(tree.nodes)
    for at in range(len(nodes)):
        node = nodes[at]
        candidates = (_candidate(each, features[each.feature], node) for each in node.candidates)
        nodes[at] = node = replace(node, candidates=tuple(candidates))
        if node.feature is not None and features[node.feature].is_ordinal:
            _divide(nodes, node, features[node.feature].categories)
    return replace(tree, nodes=tuple(nodes))


def _candidate(candidate: Candidate, column: Column, node: Node) -> Candidate:
    if not column.is_ordinal:
        return candidate
    if candidate.feature == node.feature:
        return candidate._replace(threshold=None)
    lower = () if candidate.threshold is None else column.categories[: math.floor(candidate.threshold) + 1]
    return candidate._replace(threshold=None, categories=lower[:KEPT_CATEGORIES], n_categories=len(lower))


def _divide(nodes: list[Node], node: Node, levels: tuple[str, ...]) -> None:
    """Each side gets all the levels of its range, those that no training row brought here too."""
    low, high = (nodes[child] for child in node.children[:2])
    if node.threshold is None:
        nodes[low.id] = replace(low, takes_unseen=True)
        return
    cut = math.floor(node.threshold) + 1
    is_binary = len(node.children) == 2  # Else missing values have a branch of their own.
    nodes[node.id] = replace(
        node, split="subset" if is_binary else "multiway", threshold=None, neighbours=None
    )
    nodes[low.id] = replace(
        low, categories=levels[:cut], takes_unseen=is_binary and low.weight >= high.weight
    )
    nodes[high.id] = replace(
        high, categories=levels[cut:], takes_unseen=is_binary and low.weight < high.weight
    )
