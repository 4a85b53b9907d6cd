"""A forest or a boosted model, as users hold it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from sqltree import score
from sqltree.api.inputs import Columns
from sqltree.api.predictor import Codes, Predictor
from sqltree.api.tree import Tree
from sqltree.errors import SqlTreeError
from sqltree.model import Model, members
from sqltree.model.ensemble import CurvePoint, EnsembleData, EnsembleKind
from sqltree.score.compile.refusals import REFUSALS

_OF_A_MEMBER = "`{0}` is for a single tree, and this is an ensemble. Ask one member, as in tree(0).{0}."
_TREE_ONLY = {
    "apply": REFUSALS["node"],
    "refit": "`refit` counts the nodes of a single tree anew, and this is an ensemble. Train it again.",
}


class TreeOnlyError(SqlTreeError, AttributeError):
    """An ensemble was asked for what only a tree has. `hasattr` still answers False."""


class Ensemble(Predictor):
    """A forest or a boosted model, from `sqltree.train_forest`, `sqltree.train_boosted` or `sqltree.load`.

    It predicts, evaluates and saves as a `Tree` does, with the same options. It too is immutable, holds no
    connection and can be pickled.
    """

    @property
    def _whole(self) -> EnsembleData:
        assert self._model.ensemble is not None
        return self._model.ensemble

    @property
    def kind(self) -> EnsembleKind:
        """Either "forest" or "boosted"."""
        return self._whole.kind

    @property
    def n_trees(self) -> int:
        """The number of members. Boosting of more than two classes adds one for each class in a round."""
        return len(self._model.trees)

    @property
    def base(self) -> list[float]:
        """The scores that a boosted model starts from: one, or one for each of many classes.

        A forest has none.
        """
        return list(self._whole.base)

    @property
    def learning_curve(self) -> pd.DataFrame:
        """The `held_out_loss` after each `round`, as far as training looked; empty if no row was held out."""
        curve = pd.DataFrame(list(self._whole.curve), columns=list(CurvePoint._fields))
        return curve.astype({"round": "int64", "held_out_loss": "float64"})

    @property
    def oob_score(self) -> float | None:
        """A forest's out-of-bag accuracy, or R-squared for numbers. None where there is no such figure."""
        figures = self.held_out if self._whole.judge == "out_of_bag" else None
        return (figures or {}).get("accuracy" if self._model.classes else "r2")

    def tree(self, k: int) -> Tree:
        """The member `k`, counted from 0 as `tree_id` is, as a tree of its own.

        A boosted member is a regression tree of what it adds to its score.
        """
        return Tree(members.member(self._model, k))

    def to_statements(
        self,
        dialect: str = "duckdb",
        output: str | Sequence[str] = "prediction",
        *,
        table: str,
        into: str,
        label: object = None,
        columns: Columns = None,
        case_sensitive: bool | None = None,
        top: int | None = None,
        method: str = "path",
        codes: Codes = None,
    ) -> list[str]:
        """The SQL of `to_sql` as several statements, each within the engine's limits on size.

        Run in order, they create the table `into`, with the rows of `table` and the `output`.
        """
        return score.to_statements(
            self._renamed(columns),
            dialect,
            output,
            table=table,
            into=into,
            label=label,
            case_sensitive=case_sensitive,
            top=top,
            method=method,
            codes=codes,
            original=self._model,
        )

    def __repr__(self) -> str:
        return f"<sqltree.Ensemble: {self.kind}, {self.task} of {self.target!r}, {self.n_trees:,} trees>"

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        """A notebook shows the summary."""
        printer.text(str(self))

    if not TYPE_CHECKING:  # A type checker would take any name for an attribute.

        def __getattr__(self, name: str) -> Any:
            if name.startswith("_") or not hasattr(Tree, name):
                return object.__getattribute__(self, name)
            raise TreeOnlyError(_TREE_ONLY.get(name) or _OF_A_MEMBER.format(name))


def wrap(model: Model) -> Tree | Ensemble:
    """The model in the class that users hold it in."""
    return Tree(model) if model.ensemble is None else Ensemble(model)
