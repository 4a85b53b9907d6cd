"""What every command shares: groups of options, and how warnings and mistakes reach the user."""

import dataclasses
import errno
import functools
import inspect
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

from sqltree.cli.console import say
from sqltree.cli.spelling import with_flags
from sqltree.errors import SqlTreeError, SqlTreeWarning

MISTAKE = 2

_OPTIONS: set[str] = set()
"""Those of all commands, since one may advise another: `sql`, to train with fewer leaves."""


def _without_types(parameters: list[Any]) -> list[Any]:
    """Typer would show Python's types, such as <bool>, for whatever names no value of its own."""
    for each in parameters:
        if each.metavar is None or each.param_type_name == "argument":
            each.display_type_rich = lambda ctx: None
    return parameters


class Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _without_types(super().get_params(ctx))


class Group(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _without_types(super().get_params(ctx))


def as_command(function: Callable[..., None]) -> Callable[..., None]:
    """Shows Typer the fields of each dataclass parameter as options, and hands the function the dataclass."""
    parameters = inspect.signature(function).parameters.values()
    groups: dict[str, Any] = {
        each.name: each.annotation for each in parameters if dataclasses.is_dataclass(each.annotation)
    }
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}
    flat = [
        member.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for each in parameters
        for member in members.get(each.name, {each.name: each}).values()
    ]
    _OPTIONS.update(each.name for each in flat)

    @functools.wraps(function)
    def command(**given: Any) -> None:
        values = [
            each for value in given.values() for each in (value if isinstance(value, list) else [value])
        ]
        for name, group in groups.items():
            given[name] = group(**{member: given.pop(member) for member in members[name]})
        with _reporting([value for value in values if isinstance(value, str)]):
            function(**given)

    command.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in flat}
    return command


@contextmanager
def _reporting(typed: Iterable[str]) -> Iterator[None]:
    def for_terminal(message: object) -> str:
        return with_flags(str(message), _OPTIONS, typed)

    with warnings.catch_warnings():
        warnings.simplefilter("default", SqlTreeWarning)
        say_once = functools.cache(say)  # A command may read the same data twice.
        warnings.showwarning = lambda message, *_, **__: say_once(f"Warning: {for_terminal(message)}")
        try:
            yield
            sys.stdout.flush()
        except SqlTreeError as error:
            say(f"Error: {for_terminal(error)}")
            raise typer.Exit(MISTAKE) from None
        except OSError as error:
            if error.errno == errno.EPIPE:  # The reader has had enough, as `head` does. Typer ends quietly.
                raise
            say(f"Error: {error.strerror}: {error.filename or 'standard output'}")
            sys.stdout = open(os.devnull, "w")  # noqa: PTH123, SIM115  # Else exit would flush and fail again.
            raise typer.Exit(MISTAKE) from None
