"""One trained tree, or one for each group, as users hold it."""

from __future__ import annotations

from typing import Any

import pandas as pd

from sqltree import present, score, store
from sqltree.api.inputs import Columns, Sheet, opened
from sqltree.api.predictor import Predictor
from sqltree.data import Data
from sqltree.learn.refit import refitting
from sqltree.store import schema


class Tree(Predictor):
    """A trained decision tree, from `sqltree.train` or `sqltree.load`.

    It is immutable, holds no connection and can be pickled. Scoring data needs only the columns that the
    tree tests, in any order. Methods that take `data` share these options:

        con: The DuckDB connection or file, or the SparkSession, through which it is read.
        columns: The data's names for columns that the model calls otherwise, as {"model name": "name here"}.
        sheet: The sheet to read, where the data is an Excel workbook.
        backend: "pandas", "polars" or "arrow": the kind of table that answers come in.
    """

    @property
    def candidates(self) -> pd.DataFrame:
        """Each feature's best split at each split node, as in `sqltree_candidates`."""
        return store.frame(self._model, schema.CANDIDATES)

    @property
    def rules(self) -> pd.DataFrame:
        """A rule for each leaf, in words and in SQL, as in `sqltree_rules`."""
        return store.frame(self._model, schema.RULES)

    @property
    def pruning(self) -> pd.DataFrame:
        """What pruning cut and the figures that decided it, as in `sqltree_pruning`."""
        return store.frame(self._model, schema.PRUNING)

    def to_text(self, *, max_nodes: int | None = None, max_depth: int | None = None) -> str:
        """The whole tree as text, of which printing gives only the top. Limits keep its heaviest part."""
        return present.to_text(self._model, max_nodes, max_depth)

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

    def __repr__(self) -> str:
        return f"<sqltree.Tree: {self.task} of {self.target!r}, {self.n_leaves:,} leaves, depth {self.depth}>"

    def _repr_svg_(self) -> str:
        return present.notebook_svg(self._model)

    # Scoring

    def apply(
        self,
        data: Data,
        *,
        con: object = None,
        columns: Columns = None,
        sheet: Sheet = None,
        backend: str = "pandas",
    ) -> pd.Series[int] | Any:
        """The node where each row stops. In a fractional tree a missing value takes the heaviest branch."""
        return self._answer(score.apply, data, con, columns, sheet, backend)

    def refit(
        self,
        data: Data,
        *,
        con: object = None,
        columns: Columns = None,
        sheet: Sheet = None,
        threads: int | None = None,
        memory_limit: str | None = None,
    ) -> Tree:
        """The same splits, with every count, probability and prediction taken anew from `data`.

        It is needed after the stored splits have been edited, and when the outcome has moved but the rules
        must stay. The model's `weight`, `class_weight`, `by` and decision apply as in training.
        """
        limits = {"threads": threads, "memory_limit": memory_limit}
        with opened(data, con, sheet, columns, self._model, **limits) as (engine, data):
            return Tree(refitting.refit(engine, self._model, data))
