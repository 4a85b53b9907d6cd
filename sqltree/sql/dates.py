"""How DuckDB is to read dates and durations from text, in training and in exported SQL alike."""

import re
from collections.abc import Sequence
from typing import NamedTuple

DAYS = r"-?\d+ days?"
CLOCK_DURATION = rf"({DAYS},? )?[+-]?\d+:[0-5]\d(:[0-5]\d)?(\.\d+)?"
DURATION = f"{CLOCK_DURATION}|{DAYS}"

_ZONED = "%[zZ]|(?<!%)(Z|UTC|GMT)$"


class Step(NamedTuple):
    """Formats that one call can try, since their results have one type and need the same mending."""

    has_offset: bool
    has_short_year: bool
    formats: list[str]


def parsed_type(formats: Sequence[str]) -> str:
    if any(re.search(_ZONED, form) for form in formats):
        return "TIMESTAMP WITH TIME ZONE"
    return "TIMESTAMP" if any(re.search("%-?[HIcXT]", form) for form in formats) else "DATE"


def parsing_steps(formats: Sequence[str]) -> list[Step]:
    groups: dict[tuple[bool, bool], list[str]] = {}
    for form in formats:
        groups.setdefault((bool(re.search("%[zZ]", form)), "%y" in form), []).append(form)
    return [Step(*kind, each) for kind, each in groups.items()]
