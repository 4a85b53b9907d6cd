"""Reads text as times of day, and as durations in seconds."""

from dataclasses import replace

from sqltree.data.types.cells import AmbiguityError, Cells
from sqltree.data.types.expressions import Typed
from sqltree.data.types.shapes import DURATIONS, TIMES
from sqltree.model.notation import Notation
from sqltree.sql.dates import DURATION


def read_time(cells: Cells) -> Typed:
    cells.require(TIMES, "a time of day")
    _check_can_parse(cells, "times of day")
    sql = cells.expression("time_of_day") if "half_day" in cells.shapes else cells.attempted("TIME").sql
    return cells.fits([Typed(sql, "TIME")], "a time of day")[0].value


def with_style(cells: Cells, value: Typed) -> Typed:
    """The times or durations, with what exported SQL must know to read their text."""
    if cells.all_match(r"[+-]?[\d:.]+" if value.notation.is_duration else r"\d\d:\d\d(:\d\d(\.\d+)?)?"):
        return value
    return replace(value, notation=replace(value.notation, style="other"))


def read_duration(cells: Cells) -> Typed:
    """Two fields, as in 34:45, are minutes and seconds."""
    cells.require(DURATIONS, "a duration")
    _check_can_parse(cells, "durations")
    value = Typed(cells.expression("duration", DURATION), "DOUBLE", Notation(is_duration=True))
    return cells.fits([value], "a duration")[0].value


def _check_can_parse(cells: Cells, what: str) -> None:
    if not cells.engine.can_parse_times:
        raise AmbiguityError(
            f"On {cells.engine.title}, {what} are not read from text, as {cells.where} would need."
        )
