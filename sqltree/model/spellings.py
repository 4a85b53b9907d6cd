"""The same category as another tool spells it: 1234 for 01234, 2.0 for 2, 1 for TRUE, and yes for Yes."""

import re
from collections.abc import Collection, Iterable
from decimal import Decimal
from functools import cached_property

_NUMBER = r"[+-]?\d{1,38}(\.\d{1,38}|,0{1,2})?"
_PAIRS = (("yes", "no"), ("t", "f"))
_TRUTH_WORDS = {"yes", "no", "true", "false"}


def truth_words(categories: Collection[str]) -> dict[str, list[str]]:
    """The spellings of each word for true or false, by its lower case. `Y` is one only beside `N` alone."""
    found: dict[str, list[str]] = {}
    words = {each.lower() for each in categories}
    are_initials = words <= {"y", "n"} or words <= {"t", "f"}
    for category in sorted(categories, key=lambda text: (not text.istitle(), not text.islower(), text)):
        if are_initials or category.lower() in _TRUTH_WORDS:
            found.setdefault(category.lower(), []).append(category)
    return found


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
        self.in_other_case = {
            text: each[0]
            for word, each in truth_words(self._categories).items()
            for text in (word, word.title(), word.upper())
            if len(each) == 1 and text != each[0]
        }

    @property
    def exist(self) -> bool:
        return bool(self._by_value or self.in_other_case)

    def match(self, text: str) -> str | None:
        """The category that the text stands for, if it is not one itself."""
        if text in self.in_other_case:
            return self.in_other_case[text]
        value = self._truths.get(text.lower(), _number(text))
        return None if value is None or text in self._categories else self._by_value.get(value)

    @cached_property
    def listed(self) -> dict[str, str]:
        """The category for each text that a database prints for its value, and each usual case."""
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
        return found | self.in_other_case


def _number(text: str) -> Decimal | None:
    return Decimal(text.replace(",", ".")) if re.fullmatch(_NUMBER, text, re.ASCII) else None
