"""The properties that trees and ensembles share, which need no data."""

import copy
from dataclasses import replace
from typing import Any, Self

import pandas as pd

import sqltree
from sqltree import present, store
from sqltree.model import LoadReport, Model, Task, decision, migrations
from sqltree.model.values import python_value
from sqltree.store import pickles, schema


class Described:
    def __init__(self, model: Model) -> None:
        self._model = model

    def __reduce__(self) -> tuple[Any, ...]:
        return sqltree._unpickle, (pickles.as_tables(self._model),)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Only a pickle of an earlier release has a state."""
        self._model = migrations.from_pickle(state["_model"])

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __str__(self) -> str:
        return present.to_text(self._model)

    def __rich__(self) -> object:
        return present.to_rich(self._model)

    @property
    def target(self) -> str:
        """The name of the column that the model predicts."""
        return self._model.target.name

    @property
    def task(self) -> Task:
        """Either "classification" or "regression"."""
        return self._model.task

    @property
    def features(self) -> list[str]:
        """The columns that the model could choose from, in the order that broke ties."""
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
        """The number of leaves, of all the model's trees together."""
        return sum(tree.n_leaves for tree in self._model.trees)

    @property
    def depth(self) -> int:
        """The edges on the longest path from a root to a leaf."""
        return max(tree.depth for tree in self._model.trees)

    @property
    def load_report(self) -> LoadReport:
        """The rows that training read and skipped, and each column's kind and missing count."""
        return replace(self._model.report, target=self._model.target)

    @property
    def held_out(self) -> dict[str, Any] | None:
        """How well the model does on rows that it has not seen; None if no row was held out.

        `method` says which rows those were. `n_rows`, `baseline` and `loss` follow, and then `accuracy`,
        `log_loss` and, for a positive class, `auc`, `recall` and `precision`; or else `rmse`, `mae` and `r2`.
        """
        return None if self._model.held_out is None else dict(self._model.held_out)

    @property
    def nodes(self) -> pd.DataFrame:
        """A row for each node, as in the table `sqltree_nodes`."""
        return store.frame(self._model, schema.NODES)

    @property
    def importance(self) -> pd.DataFrame:
        """Each feature's share of what the splits gain, on held-out rows if there were any, largest first."""
        return store.frame(self._model, schema.IMPORTANCE)
