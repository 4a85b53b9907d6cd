"""The same category as another tool spells it: 1234 for 01234, 2.0 for 2, and 1 for TRUE."""

import re
from collections.abc import Iterable
from decimal import Decimal
from functools import cached_property

_NUMBER = r"[+-]?\d{1,38}(\.\d{1,38}|,0{1,2})?"
_PAIRS = (("yes", "no"), ("t", "f"))


class Spellings:
    """A text stands for a category where just one category has its value."""

    PATTERN = rf"{_NUMBER}|(?i:true|false)"
    """Of the texts that can."""

    def __init__(self, categories: Iterable[str]) -> None:
        self._categories = set(categories)
        self._truths = {"true": Decimal(1), "false": Decimal(0)}
        meanings = dict(self._truths)
        if 0 < len(self._categories) <= 2:  # Loaders turn a column of Yes and No into booleans.
            words = {each.lower() for each in self._categories}
            for yes, no in (pair for pair in _PAIRS if words <= set(pair)):
                meanings |= {yes: Decimal(1), no: Decimal(0)}
        owners: dict[Decimal, list[str]] = {}
        for category in self._categories:
            if (value := meanings.get(category.lower(), _number(category))) is not None:
                owners.setdefault(value, []).append(category)
        self._by_value = {value: each[0] for value, each in owners.items() if len(each) == 1}

    @property
    def exist(self) -> bool:
        return bool(self._by_value)

    def match(self, text: str) -> str | None:
        """The category that the text stands for, if it is not one itself."""
        value = self._truths.get(text.lower(), _number(text))
        return None if value is None or text in self._categories else self._by_value.get(value)

    @cached_property
    def listed(self) -> dict[str, str]:
        """The category for each text that a database prints for its value, as a number or a boolean."""
        found: dict[str, str] = {}
        for value, category in sorted(self._by_value.items()):
            whole, _, fraction = f"{value:f}".partition(".")
            fraction = fraction.rstrip("0")
            texts = [f"{whole}.{fraction}"] if fraction else [whole, f"{whole}.0"]
            if value in (0, 1):
                word = str(value == 1)
                texts += (
                    [word.lower()] if _number(category) is not None else [word.lower(), word, word.upper()]
                )
            found |= {text: category for text in texts if text not in self._categories}
        return found


def _number(text: str) -> Decimal | None:
    return Decimal(text.replace(",", ".")) if re.fullmatch(_NUMBER, text, re.ASCII) else None
