"""Training data as the learner sees it: a relation in the database, and what is known about it."""

from dataclasses import dataclass

from sqltree.model.columns import Column, LoadReport
from sqltree.model.tree import Task


@dataclass(frozen=True, slots=True)
class Dataset:
    """`relation` can follow FROM, gives the same rows each time it is read, and has generated column names:

    - `x0`, `x1`, ...: the features. An ordered one has its `sql_type`, and a categorical one is its text.
    - `y`: the class as text, or the regression target as a finite DOUBLE. Never NULL.
    - `w`: the row's weight, a finite DOUBLE of at least 0; only where `weighted`.
    - `g`: the group as text; only with `by`.
    - `fold`: the fold as text; only where a fold column was asked for.
    - `entity`: a hash of the entity's key; only with `entity`.
    - `moment`: the row's time, in the type of the column `time`. Never NULL; only with `time`.
    - `exposure`: the time at risk, a finite DOUBLE above 0; only with `exposure`.

    Every missing value, NaN included, is NULL.
    """

    relation: str
    n_rows: int
    features: tuple[Column, ...]
    categories: tuple[tuple[str, ...], ...]
    """For each feature, its categories in the order of their own type (text by code point); () if ordered."""
    target: Column
    task: Task
    classes: tuple[str, ...]
    weighted: bool
    source: str
    """What was read, in words."""
    report: LoadReport
    by: Column | None = None
    groups: tuple[str, ...] = ()
    weight: str | None = None
    """The name of the column that `w` came from."""
    entity: tuple[str, ...] = ()
    """The names of the columns that tell whose row it is."""
    time: Column | None = None
    exposure: Column | None = None

    @property
    def other_columns(self) -> list[str]:
        """Those of `relation` that are no features, apart from `fold`."""
        optional = {
            "w": self.weighted,
            "g": self.by,
            "entity": self.entity,
            "moment": self.time,
            "exposure": self.exposure,
        }
        return ["y", *(name for name, is_present in optional.items() if is_present)]
