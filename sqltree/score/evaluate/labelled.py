"""Data to judge a model on: its target, and the weights of its rows."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from sqltree.data import Data, Scoring
from sqltree.data.profile import check_rows, profile, work_relation
from sqltree.engines.base import Engine
from sqltree.errors import SqlTreeError
from sqltree.model import Column, Model
from sqltree.score.run.reading import open_data, target_column
from sqltree.score.run.scorer import Scorer

Weight = str | Literal[False] | None
"""A column's name; False for none; None for the model's own, where the data has it."""


class Labelled(NamedTuple):
    """`target` and `weight` are expressions over the scorer's relation."""

    scorer: Scorer
    target: str
    weight: str | None = None
    weight_name: str | None = None

    def query(self, carry: Mapping[str, str] | None = None, *, probabilities: bool = False) -> str:
        """The scored rows, with their target `y` and weight `w`."""
        weight = f"CAST({self.weight} AS DOUBLE)" if self.weight else "1"
        columns = {"y": self.target, "w": weight, **(carry or {})}
        return self.scorer.query(columns, prediction=True, probabilities=probabilities)

    def check_weights(self) -> None:
        if self.weight and self.weight_name:
            check_weights(
                self.scorer.engine, self.scorer.relation, self.target, self.weight, self.weight_name
            )


def check_weights(engine: Engine, relation: str, target: str, weight: str, name: str) -> None:
    """Those of the rows that have a `target`."""
    columns = {"y": target, "w": f"CAST({weight} AS DOUBLE)"}
    found = profile(engine, work_relation(engine, relation, columns), list(columns), numeric_target=False)
    try:
        if found.n_rows:
            check_rows(found, "the data", "", name, is_regression=False)
    except SqlTreeError as error:
        raise SqlTreeError(f"{error} To count each row once, use weight=False.") from None


def weight_columns(weight: Weight, *models: Model) -> tuple[list[Column], list[Column]]:
    """The columns of weights that the data must have, and those that it may have."""
    if weight is False:
        return [], []
    if weight is None:
        names = dict.fromkeys(model.options.get("weight") for model in models)
        return [], [Column(name, "numeric", "DOUBLE") for name in names if name]
    if not isinstance(weight, str) or not weight:
        raise SqlTreeError(f"weight must be the name of a column, or False for none, not {weight!r}.")
    own = (column for model in models for column in (*model.features, model.target, model.by) if column)
    column = next((each for each in own if each.name == weight), Column(weight, "numeric", "DOUBLE"))
    if column.kind != "numeric":
        raise SqlTreeError(f"The weight {weight!r} must be numbers, and the model reads it as {column.kind}.")
    return [column], []


def weight_in(scoring: Scoring, columns: Sequence[Column]) -> str | None:
    return next((each.name for each in columns if each.name in scoring.typed), None)


def open_labelled(
    engine: Engine, model: Model, data: Data, weight: Weight = None, others: Sequence[str] = ()
) -> tuple[Labelled, Scoring]:
    needed, optional = weight_columns(weight, model)
    scorer, scoring = open_data(engine, model, data, [*needed, target_column(model)], optional, others)
    name = weight_in(scoring, [*needed, *optional])
    rows = Labelled(scorer, scoring.typed[model.target.name], scoring.typed[name] if name else None, name)
    rows.check_weights()
    return rows, scoring


def has_outcomes(engine: Engine, model: Model, data: Data) -> bool:
    """Whether any row has the target."""
    scoring = open_data(engine, model, data, optional=[target_column(model)])[1]
    if model.target.name not in scoring.typed:
        return False
    rows = work_relation(engine, scoring.relation, {"y": scoring.typed[model.target.name]})
    return bool(profile(engine, rows, ["y"], numeric_target=False).n_rows)


def nothing_to_compare(target: Column) -> SqlTreeError:
    return SqlTreeError(
        f"No row has a value of {target.name!r}, so there is nothing to compare predictions with."
    )
