"""The part of a `Tree` that needs no data: what it is, and how it looks."""

import copy
from typing import Any

import pandas as pd

from sqltree import present, store
from sqltree.model import LoadReport, Model, Task, decision
from sqltree.model.values import python_value
from sqltree.store import schema


class Described:
    def __init__(self, model: Model) -> None:
        self._model = model

    @property
    def target(self) -> str:
        """The name of the column that the tree predicts."""
        return self._model.target.name

    @property
    def task(self) -> Task:
        """Either "classification" or "regression"."""
        return self._model.task

    @property
    def features(self) -> list[str]:
        """The columns that the tree could choose from, in the order that broke ties."""
        return [column.name for column in self._model.features]

    @property
    def classes(self) -> list[Any]:
        """The class labels in the target's own type; empty for regression."""
        return [python_value(self._model.target, label) for label in self._model.classes]

    @property
    def positive(self) -> Any:
        """The class of interest: the one that was named, or else the rarer of two. Otherwise None."""
        return None if self._model.positive is None else self.classes[self._model.positive]

    @property
    def options(self) -> dict[str, Any]:
        """The training options that were in force, with presets and automatic choices resolved."""
        return copy.deepcopy(decision.as_options(self._model))

    @property
    def n_leaves(self) -> int:
        """The number of leaves; with `by`, of all the model's trees together."""
        return sum(tree.n_leaves for tree in self._model.trees)

    @property
    def depth(self) -> int:
        """The edges on the longest path from a root to a leaf."""
        return max(tree.depth for tree in self._model.trees)

    @property
    def load_report(self) -> LoadReport:
        """The rows that training read and skipped, and each column's kind and missing count."""
        return self._model.report

    @property
    def nodes(self) -> pd.DataFrame:
        """A row for each node, as in the table `sqltree_nodes`."""
        return store.frame(self._model, schema.NODES)

    @property
    def candidates(self) -> pd.DataFrame:
        """Each feature's best split at each split node, as in `sqltree_candidates`."""
        return store.frame(self._model, schema.CANDIDATES)

    @property
    def rules(self) -> pd.DataFrame:
        """A rule for each leaf, in words and in SQL, as in `sqltree_rules`."""
        return store.frame(self._model, schema.RULES)

    @property
    def importance(self) -> pd.DataFrame:
        """Each feature's share of the fall in impurity, largest first, as in `sqltree_importance`."""
        return store.frame(self._model, schema.IMPORTANCE)

    @property
    def pruning(self) -> pd.DataFrame:
        """What pruning cut and the figures that decided it, as in `sqltree_pruning`."""
        return store.frame(self._model, schema.PRUNING)

    def to_dict(self) -> Any:
        """The tree as `{feature: {branch: subtree or label}}`; a tree of one leaf is just its label."""
        return present.to_dict(self._model)

    def to_dot(self, *, max_nodes: int | None = None, max_depth: int | None = None) -> str:
        """The tree in Graphviz's DOT language. Limits keep its heaviest part, and mark the rest."""
        return present.to_dot(self._model, max_nodes=max_nodes, max_depth=max_depth)

    def to_mermaid(self, *, max_nodes: int | None = None, max_depth: int | None = None) -> str:
        """The tree as a Mermaid flowchart, with limits as for `to_dot`."""
        return present.to_mermaid(self._model, max_nodes=max_nodes, max_depth=max_depth)

    def to_svg(self, *, max_nodes: int | None = None, max_depth: int | None = None) -> str:
        """The tree as an SVG drawing, with limits as for `to_dot`. It needs no Graphviz."""
        return present.to_svg(self._model, max_nodes=max_nodes, max_depth=max_depth)

    def __str__(self) -> str:
        return present.to_text(self._model)

    def __repr__(self) -> str:
        return f"<sqltree.Tree: {self.task} of {self.target!r}, {self.n_leaves:,} leaves, depth {self.depth}>"

    def __rich__(self) -> object:
        return present.to_rich(self._model)

    def _repr_svg_(self) -> str:
        return present.notebook_svg(self._model)
