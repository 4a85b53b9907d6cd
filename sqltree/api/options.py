"""The options that a training function takes, read from its signature."""

import inspect
from collections.abc import Callable, Iterable
from typing import Any

from sqltree.errors import unknown


def defaults(trainer: Callable[..., object]) -> dict[str, Any]:
    parameters = inspect.signature(trainer).parameters.values()
    return {each.name: each.default for each in parameters if each.kind is each.KEYWORD_ONLY}


def refuse_unknown(names: Iterable[str], trainer: Callable[..., object]) -> None:
    for name in names:
        if name not in defaults(trainer):
            raise unknown("option", name, defaults(trainer))
