"""How a column was written in the training data, so that new data and exported SQL can read it alike."""

import json
import math
import re
from dataclasses import asdict, dataclass
from datetime import date
from typing import Any, Literal

NUMBER = r"-?\d+(\.\d+)?([eE][+-]?\d+)?"


@dataclass(frozen=True, slots=True)
class Notation:
    """The defaults say nothing, as for a column that had a type of its own."""

    held_as: Literal["text", "interval", "either"] | None = None
    """What a table holds, where that is not the column's type. "either" is for text of a file that
    some loaders convert and some leave as it is."""
    style: Literal["plain", "grouped", "other"] = "plain"
    """Of that text: what every engine casts; that with thousands marks; or anything else."""
    is_duration: bool = False
    """Whether the column's numbers are seconds."""

    decimal: str | None = None
    is_decimal_shared: bool = True
    """False if another column showed the other mark, so that other columns are no evidence for this one."""
    delimiter: str | None = None
    """That of the file in which the decimal mark was found."""

    date_format: str | None = None
    """The option, if it served this column."""
    date_orders: tuple[str, ...] = ()
    """Those of "dmy", "mdy" and "ymd" that fitted dates such as 01/02/03."""
    formats: tuple[str, ...] = ()
    """What read the dates, unless they were in ISO form."""
    latest_year: int | None = None
    """The last that a year of two digits stands for, where the dates had such years."""

    null_values: tuple[str, ...] | None = None
    """The option."""
    sentinels: tuple[str, ...] = ()
    """Those of its words that data with types can hold, such as -999, in the column's own type."""
    missing_range: tuple[float, float] | None = None
    """The least and the greatest number that an imported model takes for missing."""
    may_be_boolean: bool = False
    """Whether an imported model's numbers may have been true and false, which its library does not record."""
    bare_word: str | None = None
    """A word that was a category in quotes, and missing without them."""

    unit: str | None = None
    """What stood before and after each amount, with a space between: `$`, `%`, `months`, `$ /hr`."""
    spellings: tuple[str, ...] = ()
    """Categories such as `yes` that stood for another, `Yes`, each followed by that one."""

    @property
    def respelled(self) -> dict[str, str]:
        return dict(zip(self.spellings[::2], self.spellings[1::2], strict=False))

    def to_json(self) -> str | None:
        usual = asdict(Notation())
        said = {name: value for name, value in asdict(self).items() if value != usual[name]}
        return json.dumps(said, ensure_ascii=False) if said else None

    @classmethod
    def from_json(cls, text: str | None) -> "Notation":
        """Raises ValueError for anything that `to_json` would not write."""
        said = json.loads(text or "{}")
        if not isinstance(said, dict) or not all(_is_valid(*each) for each in said.items()):
            raise ValueError(text)
        return cls(**{name: tuple(each) if isinstance(each, list) else each for name, each in said.items()})  # type: ignore[arg-type]


_CHOICES: dict[str, tuple[Any, ...]] = {
    "held_as": ("text", "interval", "either"),
    "style": ("grouped", "other"),
    "decimal": (".", ","),
    "is_duration": (True,),
    "may_be_boolean": (True,),
    "is_decimal_shared": (False,),
}


def _is_valid(name: str, value: object) -> bool:
    if name in ("date_orders", "formats", "null_values", "sentinels", "spellings"):
        return isinstance(value, list) and all(isinstance(each, str) for each in value)
    if name == "missing_range":
        return (
            isinstance(value, list)
            and [type(each) is float and math.isfinite(each) for each in value] == [True] * 2
        )
    if name in ("delimiter", "date_format", "bare_word", "unit"):
        return isinstance(value, str)
    return type(value) is int if name == "latest_year" else value in _CHOICES.get(name, ())


def unit_stems(unit: str | None) -> list[str]:
    """The words of a unit in lower case and in the singular, so that `Months` is `month`."""
    return [word.removesuffix("s") if len(word) > 2 else word for word in (unit or "").lower().split()]


def default_latest_year() -> int:
    """Ten years from now: a date of birth is never in the future, and few other dates are far into it."""
    return date.today().year + 10


def is_number_text(text: str) -> bool:
    return re.fullmatch(NUMBER, text, re.ASCII) is not None
