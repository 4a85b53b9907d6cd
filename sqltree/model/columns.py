"""The columns that a model was trained on."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from sqltree.model.notation import Notation

Kind = Literal["numeric", "date", "timestamp", "time", "categorical"]

DATE_PARTS = ("quarter", "month", "day", "weekday", "hour")

Threshold = float | Decimal | int
"""An exact cut point; `value <= threshold` goes left. Its type follows the column:

- FLOAT and DOUBLE: a float, compared as DOUBLE. It is -inf when only -inf is on the left.
- Integers and DECIMAL: a Decimal, such as 3.5, which may have one more place than the column.
- Dates and times: an int that counts `Column.unit` since 1970-01-01 (UTC where there is a zone) or midnight.
"""


@dataclass(frozen=True, slots=True)
class Column:
    """A feature, the target or the grouping column.

    `sql_type` is DuckDB's name for the type (an ENUM is VARCHAR). Categories, class labels and group values
    are held as text: DuckDB's `CAST(value AS VARCHAR)` of that type, with instants in UTC.
    """

    name: str
    kind: Kind
    sql_type: str
    n_missing: int = 0
    categories: tuple[str, ...] = field(default=(), hash=False, repr=False)
    """All that training saw, if a split tests them; for an ordinal column, all its levels from the lowest."""
    is_ordinal: bool = False
    """Whether its categories have an order, which splits keep to. They are `subset` splits all the same."""
    span: tuple[str, str] | None = None
    """The earliest and latest date of training, as text, if a split tests the column."""
    origin: "Column | None" = None
    part: str | None = None
    """One of DATE_PARTS, if the feature is not in the data but is that part of the column `origin`."""
    notation: Notation = field(default=Notation(), compare=False, repr=False)

    @property
    def input(self) -> "Column":
        """The column that data must have to give this one."""
        return self.origin or self

    @property
    def kind_in_words(self) -> str:
        kind = "duration" if self.notation.is_duration and self.is_ordered else self.kind
        if self.notation.unit:
            return f"{kind} (in {self.notation.unit})"
        words = f"ordered {kind}" if self.is_ordinal else kind
        return f"{words} (held as text)" if self.notation.held_as == "text" else words

    @property
    def is_ordered(self) -> bool:
        return self.kind != "categorical"

    @property
    def is_float(self) -> bool:
        return self.sql_type in ("FLOAT", "DOUBLE")

    @property
    def unit(self) -> Literal["D", "us", "ns"]:
        """What a threshold counts, for a date or time column."""
        if self.kind == "date":
            return "D"
        return "ns" if self.sql_type == "TIMESTAMP_NS" else "us"


@dataclass(frozen=True, slots=True)
class LoadReport:
    """What training read. `rows_read` includes the rows that were skipped for having no target."""

    rows_read: int
    rows_skipped: int
    columns: tuple[Column, ...]
    left_out: Mapping[str, str] = field(default_factory=dict)
    """Columns that could not be features, each with the reason."""
    target: Column | None = field(default=None, compare=False)

    def __str__(self) -> str:
        lines = [f"{self.rows_read:,} rows read, {self.rows_skipped:,} skipped for having no target"]
        if self.target and self.target.notation.unit:
            lines.append(f"  {self.target.name}: the target, {self.target.kind_in_words}")
        lines += [
            f"  {column.name}: {column.kind_in_words}, {column.n_missing:,} missing"
            for column in self.columns
        ]
        lines += [f"  {name}: left out, {reason}" for name, reason in self.left_out.items()]
        return "\n".join(lines)
