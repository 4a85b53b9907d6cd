"""`min_samples_leaf` and `min_samples_split`: a weight, a count of rows, or a share of the rows."""

import math
import numbers
import re
from dataclasses import dataclass
from typing import Literal

from sqltree.errors import SqlTreeError

_LARGEST = 1e150
_TEXT = re.compile(r"\s*(\d+\.?\d*(?:e-?\d+)?|\.\d+)\s*(%|rows?)?\s*", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Size:
    amount: float
    unit: Literal["weight", "rows", "share"]

    @property
    def counts_rows(self) -> bool:
        return self.unit != "weight"

    def of(self, n_rows: int) -> float:
        """The limit in a tree that is grown on so many rows."""
        return math.ceil(self.amount * n_rows * (1 - 1e-12)) if self.unit == "share" else self.amount


def checked_size(name: str, value: object) -> float | str:
    """A number, or text such as `5%` or `20 rows`."""
    if isinstance(value, str) and (match := _TEXT.fullmatch(value)) and float(match[1]) <= _LARGEST:
        if not match[2]:
            return float(match[1])
        if match[2] != "%":
            return f"{match[1]} rows"
        if float(match[1]) <= 100:
            return f"{match[1]}%"
    if (
        isinstance(value, numbers.Real)
        and not isinstance(value, bool)
        and value <= _LARGEST
        and not value < 0
    ):
        return float(value)
    raise SqlTreeError(
        f"{name} must be a number of at least 0, a share of the rows such as '5%', or a count such as "
        f"'20 rows', not {value!r:.80}."
    )


def parse_size(value: float | str, has_weight: bool) -> Size:
    """Without a column of weights, a number below 1 can only mean a share."""
    if isinstance(value, str):
        return (
            Size(float(value[:-1]) / 100, "share")
            if value.endswith("%")
            else Size(float(value.split()[0]), "rows")
        )
    return Size(value, "share" if 0 < value < 1 and not has_weight else "weight")
