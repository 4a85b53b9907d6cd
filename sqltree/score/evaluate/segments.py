"""The column that divides data into segments. It need not be one of the model's."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from sqltree.data import Data, Renamed, Scoring
from sqltree.data.types.expressions import Typed, as_text, kind_of
from sqltree.data.types.inference import read_column
from sqltree.data.types.shapes import DATES
from sqltree.engines.base import Engine
from sqltree.errors import SqlTreeError, unknown
from sqltree.model import Column, Model
from sqltree.model.values import python_value

MAX_SEGMENTS = 1_000
MAX_DATES = 24
"""Where dates may be grouped, more of them than this are grouped by month."""


class Segments:
    """`sql` gives a row's segment as text, over the relation of `scoring`."""

    def __init__(
        self,
        engine: Engine,
        model: Model,
        data: Data,
        scoring: Scoring,
        name: object,
        *,
        by_month: bool = False,
    ) -> None:
        if not isinstance(name, str):
            raise SqlTreeError(f"Segments are the values of one column, so give its name, not {name!r}.")
        self.name, value = name, _read(engine, model, data, scoring, name)
        self.sql = as_text(engine, value)
        count = _n_distinct(engine, scoring, self.sql)
        if by_month and value.kind in ("date", "timestamp") and count > MAX_DATES:
            self.sql, value = f"substr({self.sql}, 1, 7)", Typed("", "VARCHAR")
            count = _n_distinct(engine, scoring, self.sql)
        if count > MAX_SEGMENTS:
            raise SqlTreeError(
                f"{name!r} has {count:,} values, and there can be at most {MAX_SEGMENTS:,} segments. "
                "Add a column that groups them."
            )
        self._column = Column(name, "categorical", value.sql_type)

    def labelled(self, frame: pd.DataFrame, texts: Sequence[str | None]) -> pd.DataFrame:
        """With each row's segment in front, in its own type and order. The missing one is last."""
        values = [None if text is None else python_value(self._column, text) for text in texts]
        keys: list[Any] = [(value is None, value) for value in values]
        name = f"by_{self.name}" if self.name in frame else self.name
        frame = frame.reset_index(drop=True)
        frame.insert(0, name, pd.Series(values, dtype=object if None in values else None))
        return frame.iloc[sorted(frame.index, key=keys.__getitem__)].reset_index(drop=True)


def _read(engine: Engine, model: Model, data: Data, scoring: Scoring, name: str) -> Typed:
    source = scoring.source
    if any(column.part and column.name == name for column in model.features) and name in scoring.typed:
        return Typed(scoring.typed[name], "INTEGER")
    here = source.find(data.names.get(name, name) if isinstance(data, Renamed) else name)
    if here is None:
        raise unknown("column", name, source.types)
    shapes = source.surveys[here].shapes.keys() if here in source.surveys else None
    value = read_column(engine, source, here, "feature" if shapes and shapes <= DATES else "label")
    if shapes is None and kind_of(value.sql_type) is None:
        raise SqlTreeError(f"Column {name!r} holds {value.sql_type} values, which cannot be segments.")
    return value


def _n_distinct(engine: Engine, scoring: Scoring, sql: str) -> int:
    return int(engine.rows(f"SELECT count(DISTINCT {sql}) FROM {scoring.relation}")[0][0])
