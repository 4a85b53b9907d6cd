"""Notices text that was probably meant as numbers or dates."""

from sqltree.data.types.cells import Cells, ParseError
from sqltree.data.types.dates import read_date
from sqltree.data.types.shapes import COMMA, DATES, LEFT_BY_LOADERS, NUMBERS, POINT
from sqltree.errors import SqlTreeError, warn

FEW_NUMBERS = 20
"""Up to this many different numbers beside some words are simply categories, as in `2, 4, more`."""
STRAY_SHARE = 0.05

_QUANTITIES = NUMBERS - {"code"}
_AMOUNTS = _QUANTITIES | {"amount", "days"}


def check_strays(cells: Cells, may_refuse: bool) -> None:
    """Refuses, or warns of, a column of numbers or dates that a few stray words turn into categories."""
    total, where = cells.count(cells.shapes), f"Column {cells.name!r} of {cells.source.label}"
    may_refuse &= not cells.shapes & LEFT_BY_LOADERS or cells.count(_QUANTITIES) > total / 2
    advice = (
        "Correct it, list it in null_values if it means missing, or list the column in `categorical`."
        if cells.takes_options
        else "Correct it, make it null if it means missing, or list the column in `categorical`."
    )
    for what, shapes in (("numbers", _QUANTITIES), ("dates", DATES)):
        strays = cells.shapes - shapes
        n_strays = cells.count(strays)
        is_rare = n_strays < STRAY_SHARE * total
        if "code" in strays or cells.shapes & shapes == {"season"} or not (is_rare or n_strays == 1 < total):
            continue
        n_distinct = cells.n_distinct(shapes, FEW_NUMBERS + 1)
        if not strays:
            if n_distinct > FEW_NUMBERS and what == "dates":
                _refuse_as_dates(cells, may_refuse)
            continue
        message = (
            f"{where} holds {what}, but also {cells.example(strays)!r}"
            + (f" and other text, in {n_strays:,} of {total:,} rows" if n_strays > 1 else "")
            + f". {advice}"
        )
        is_sure = is_rare and n_distinct > FEW_NUMBERS
        if is_sure and may_refuse:
            raise SqlTreeError(message)
        if n_distinct > 5 or (n_strays == 1 and cells.shapes & (POINT | COMMA | DATES - LEFT_BY_LOADERS)):
            warn(f"{message} It was read as categories.")
            return
    mostly = "code" not in cells.shapes and cells.count(_AMOUNTS) > total / 2 and cells.shapes - NUMBERS
    if mostly and (cells.shapes <= _AMOUNTS or cells.n_distinct(_AMOUNTS, FEW_NUMBERS + 1) > FEW_NUMBERS):
        example = cells.example(cells.shapes - NUMBERS)
        warn(f"{where} was read as categories, because {example!r} is not a plain number. {advice}")


def _refuse_as_dates(cells: Cells, may_refuse: bool) -> None:
    try:
        read_date(cells)
    except ParseError as error:
        if not may_refuse:
            warn(f"{error} It was read as categories. Correct it, or list the column in `categorical`.")
            return
        raise SqlTreeError(f"{error} Correct it, give date_format, or list it in `categorical`.") from None
