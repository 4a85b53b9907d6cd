"""The kinds of value that an option can take. Each check returns the value in its plain Python form."""

import math
import numbers
import re
from collections.abc import Callable, Collection, Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqltree.errors import SqlTreeError, unknown
from sqltree.learn.options.sizes import checked_size

FEATURE_RULES: dict[str, Callable[[int], float]] = {"sqrt": math.sqrt, "log2": math.log2, "all": float}

_DAYS = {"second": 1 / 86_400, "minute": 1 / 1_440, "hour": 1 / 24, "day": 1, "week": 7}
_DAYS |= {"month": 365.25 / 12, "year": 365.25}
_DURATION = re.compile(r"\s*(\d+\.?\d*)\s*([a-z]*?)s?\s*")


@dataclass(frozen=True, slots=True)
class Kind:
    check: Callable[[str, Any], Any]
    """Takes the option's name and its value."""
    flag_type: Any = str
    """What the command line parses its flag as."""
    metavar: str | None = None


def as_number(value: object) -> float:
    """NaN for anything but a finite number, so that every comparison fails."""
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        with suppress(OverflowError):
            return float(value) if math.isfinite(value) else math.nan
    return math.nan


def _is_whole(value: object) -> bool:
    return isinstance(value, numbers.Integral) and not isinstance(value, bool)


def _is_flag(value: object) -> bool:
    return isinstance(value, Hashable) and not isinstance(value, tuple) and value in {True, False}


def _refusal(name: str, wanted: str, value: object) -> SqlTreeError:
    return SqlTreeError(f"{name} must be {wanted}, not {value!r:.80}.")


def _limits(least: float, greatest: float) -> str:
    if greatest < math.inf:
        return f" from {least:,} to {greatest:,}"
    return f" of at least {least}" if least > -math.inf else ""


def whole(least: int, greatest: float = math.inf) -> Kind:
    def check(name: str, value: Any) -> int:
        if not (_is_whole(value) and least <= as_number(value) and value <= greatest):
            raise _refusal(name, f"a whole number{_limits(least, greatest)}", value)
        return int(value)

    return Kind(check, int, "N")


def number(least: float = -math.inf, greatest: float = math.inf) -> Kind:
    def check(name: str, value: Any) -> float:
        if not least <= as_number(value) <= greatest:
            raise _refusal(name, f"a number{_limits(least, greatest)}", value)
        return float(value)

    return Kind(check, float, "X")


def choice(choices: Collection[str], **aliases: str) -> Kind:
    def check(name: str, value: object) -> str:
        chosen = str(value).lower()
        if chosen not in (*choices, *aliases):
            raise unknown(name, value, [*choices, *aliases])
        return aliases.get(chosen, chosen)

    return Kind(check, str, "NAME")


def checked_later(flag_type: Any = str, metavar: str | None = None) -> Kind:
    """For a value that is checked against the data."""
    return Kind(lambda name, value: value, flag_type, metavar)


def _flag(name: str, value: object) -> bool:
    if not _is_flag(value):
        raise _refusal(name, "True or False", value)
    return bool(value)


def _early_stopping(name: str, value: Any) -> bool | int:
    if _is_whole(value) and value > 0:
        return int(value)
    if not _is_flag(value):
        raise _refusal(name, "True, False or a number of rounds", value)
    return bool(value)


def _quantile(name: str, value: Any) -> float:
    if not 0 < as_number(value) < 1:
        raise _refusal(name, "a number above 0 and below 1", value)
    return float(value)


def _max_features(name: str, value: Any) -> int | float | str:
    if isinstance(value, str) and value.lower() in FEATURE_RULES:
        return value.lower()
    if _is_whole(value) and value > 0:
        return int(value)
    if not 0 < as_number(value) <= 1:
        raise _refusal(name, "a count, a share of at most 1.0, 'sqrt', 'log2' or 'all'", value)
    return float(value)


def _validation(name: str, value: Any) -> Any:
    if not isinstance(value, numbers.Real):
        return value
    if not 0 < as_number(value) < 1:
        raise _refusal(name, "data, or a fraction between 0 and 1", value)
    return float(value)


def _class_weight(name: str, value: object) -> dict[Any, float] | str:
    if isinstance(value, Mapping):
        factor = number(0, 1e30).check
        return {label: factor(f"{name} of {label!r}", each) for label, each in value.items()}
    if not isinstance(value, str) or value != "balanced":
        raise _refusal(name, "'balanced' or a mapping of class to weight", value)
    return value


def _monotonic(name: str, value: object) -> dict[str, int]:
    """0 leaves a feature free, as in scikit-learn."""
    if not isinstance(value, Mapping):
        raise SqlTreeError(
            "`monotonic` must map features to 1 (the prediction rises) or -1 (it falls), such as "
            f"monotonic={{'income': 1, 'debt': -1}}, not {value!r:.80}."
        )
    for feature, sign in value.items():
        if as_number(sign) not in (1, 0, -1):
            raise SqlTreeError(
                f"`monotonic` must give {feature!r} 1 (the prediction rises) or -1 (it falls), not {sign!r}."
            )
    return {str(feature): int(sign) for feature, sign in value.items()}


def _entity(name: str, value: object) -> list[str] | bool:
    if value is False:
        return False
    names = [value] if isinstance(value, str) or _is_whole(value) else value
    if not isinstance(names, Collection) or not len(names):
        raise _refusal(name, "a column's name, a list of them, or False", value)
    return [str(each) for each in names]


def _gap(name: str, value: Any) -> float | str:
    """A bare number, or a duration as text such as `30 days`."""
    if isinstance(value, timedelta) and value >= timedelta(0):
        return f"{value / timedelta(days=1)!r} days"
    if isinstance(value, str) and (found := _DURATION.fullmatch(value.lower())):
        if not found[2] and "s" not in value.lower():
            return float(found[1])
        units = [unit for unit in _DAYS if unit.startswith(found[2] or "s")]
        if len(units) == 1:
            return f"{float(found[1]) * _DAYS[units[0]]!r} days"
    if not as_number(value) >= 0:
        raise _refusal(name, "a number of at least 0, or a duration such as '30 days'", value)
    return float(value)


COLUMN = checked_later(str, "COL")
COLUMNS = checked_later(list[str], "LIST")
FLAG = Kind(_flag, bool)
SIZE = Kind(checked_size, str, "SIZE")
EARLY_STOPPING = Kind(_early_stopping, bool)
QUANTILE = Kind(_quantile, float, "X")
MAX_FEATURES = Kind(_max_features, str, "N|X|RULE")
VALIDATION = Kind(_validation, str, "DATA|X")
CLASS_WEIGHT = Kind(_class_weight, str, "WEIGHTS")
MONOTONIC = Kind(_monotonic, list[str], "LIST")
ENTITY = Kind(_entity, list[str], "LIST")
GAP = Kind(_gap, str, "SPAN")
