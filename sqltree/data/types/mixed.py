"""Refuses a column that was meant as numbers or dates and cannot be read so. Else it would be categories."""

from sqltree.data.types.cells import FEW, Cells, ParseError
from sqltree.data.types.shapes import COMMA, DATES, LEFT_BY_LOADERS, NUMBERS, POINT
from sqltree.errors import SqlTreeError

_HANDFUL = 5
_NO_LABELS = POINT | COMMA | DATES - LEFT_BY_LOADERS


def refuse_mixed(cells: Cells, error: ParseError) -> None:
    """`error` says why the cells are not all numbers, or not all dates."""
    shapes, what = (DATES, "dates") if cells.count(DATES) > cells.count(NUMBERS) else (NUMBERS, "numbers")
    n_values, n_words = cells.count(shapes), cells.count(cells.shapes - shapes)
    if not n_values or cells.shapes & shapes == {"season"} or len(cells.units) > _HANDFUL:
        return
    if 4 * n_words >= n_values and cells.source.surveys[cells.name].n_words > _HANDFUL:
        return  # Such as tickets, of which some happen to be numbers.
    n_distinct = len(cells.distinct(shapes))
    recur = n_distinct <= FEW and n_values >= 2 * n_distinct
    if not n_words:  # The units differ, or a date is in no calendar.
        if not recur and (what == "numbers" or n_distinct > _HANDFUL):
            raise SqlTreeError(f"{error} Correct it, or list the column in `categorical` or `exclude`.")
        return
    is_rare = 20 * n_words < n_values or n_words == 1 < n_values
    if (n_distinct > _HANDFUL and (is_rare or not recur)) or (is_rare and cells.shapes & _NO_LABELS):
        raise cells.ambiguity(
            f"Column {cells.name!r} of {cells.source.label} holds {what}, but also text such as "
            f"{cells.example(cells.shapes - shapes)!r}, in {n_words:,} of {n_values + n_words:,} rows.",
            "Correct it, list it in null_values if it means missing, or list the column in `categorical`.",
        )
