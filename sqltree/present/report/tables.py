"""The shapes that the page's tables take, and how a cell is written."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from sqltree.model.rules import plain
from sqltree.present import words

Facts = list[tuple[str, str]]


class Row(NamedTuple):
    name: str | list[str]
    """A class, or the terms of a rule."""
    cells: Sequence[str]
    link: int | None = None
    """The position in the outline of the node that the name leads to."""
    fills: Sequence[str] = ()


class Table(NamedTuple):
    headings: Sequence[str]
    rows: list[Row]
    total: int
    """How many rows there are to choose from."""
    styles: Sequence[str] = ()
    """The CSS class of each of the first cells in a row."""


def label(value: object) -> str:
    """A class as the tree spells it."""
    return str(value).lower() if pd.api.types.is_bool(value) else plain(str(value))


def percent(share: float | None) -> str:
    return "–" if share is None or pd.isna(share) else words.percent(share)


def figure(value: float | None, digits: int = 3) -> str:
    return "–" if value is None or pd.isna(value) else words.figure(value, digits)


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
