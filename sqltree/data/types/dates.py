"""Reads text as dates, times and durations: the order of a date's fields, its century and its zone."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from sqltree.data.types.cells import AmbiguityError, Cells, ParseError
from sqltree.data.types.date_formats import CLOCKS, ORDERS, formats_of, latest_year_for, order_of
from sqltree.data.types.expressions import INSTANT, Typed, cast
from sqltree.data.types.shapes import DATES, DURATIONS, ISO_DATES, OFFSET, TIMES
from sqltree.errors import SqlTreeError, StatementError
from sqltree.model.notation import Notation, default_latest_year
from sqltree.sql.dates import DURATION, parsed_type, parsing_steps

_ISO_TYPES = {"date": "DATE", "timestamp": "TIMESTAMP", "instant": INSTANT}
_MOST_PATTERNS = 2_000
_MOST_FORMATS = 100


def read_date(cells: Cells, as_day: bool = False) -> Typed:
    """`as_day` is for a caller who will drop the time: the day is then the one written, in whatever zone."""
    if as_day and cells.shapes - {"date"}:
        cells = replace(cells, sql=cells.expression("rezoned", OFFSET))
    if given := cells.source.options.date_format:
        try:
            return _in_format(cells, given)
        except ParseError as error:
            if "local_date" in cells.shapes and cells.shapes <= DATES:
                raise cells.ambiguity(str(error), "Change date_format.") from None
    elif cells.trained.date_format and cells.engine.can_parse_times:
        with suppress(ParseError):
            return _in_format(cells, cells.trained.date_format)
    cells.require(DATES, "a date")
    if cells.shapes - ISO_DATES:
        return in_any_format(cells)
    sql_type = [sql_type for shape, sql_type in _ISO_TYPES.items() if shape in cells.shapes][-1]
    if sql_type == "TIMESTAMP" and cells.longest("timestamp") > len("2000-01-01 00:00:00.000000"):
        sql_type = "TIMESTAMP_NS"
    return cells.checked(cells.attempted(sql_type), "a date")


def read_time(cells: Cells) -> Typed:
    cells.require(TIMES, "a time of day")
    cells.require_parser("times of day")
    sql = cells.expression("time_of_day") if "half_day" in cells.shapes else cells.attempted("TIME").sql
    return cells.checked(Typed(sql, "TIME"), "a time of day")


def read_duration(cells: Cells) -> Typed:
    """In seconds. Two fields, as in 34:45, are minutes and seconds."""
    cells.require(DURATIONS | {"whole"}, "a duration")  # As in 3 days.
    cells.require_parser("durations")
    seconds = Typed(cells.expression("duration", DURATION), "DOUBLE", Notation(is_duration=True))
    return cells.checked(seconds, "a duration")


def _in_format(cells: Cells, given: str) -> Typed:
    """One format serves the dates and the timestamps of a file."""
    choices = [[given], *([[given + clock for clock in CLOCKS]] if parsed_type([given]) == "DATE" else [])]
    try:
        fit, *_ = cells.fits([_parsed(cells, each) for each in choices], f"a date of the form {given!r}")
    except StatementError as error:
        raise SqlTreeError(f"date_format {given!r} cannot be used. {error}") from error
    order = order_of(given)
    return _with_century(cells, fit, date_format=given, date_orders=(order,) if order else ())


def in_any_format(cells: Cells) -> Typed:
    """Tries each order of day, month and year, in the punctuation that the cells have."""
    cells.require_parser("dates that are unlike 2024-01-31")
    examples = [example for (example,) in cells.rows("data/date_patterns.sql", most=_MOST_PATTERNS)]
    formats: dict[str, tuple[str, ...]] = {}
    for order in ORDERS:
        found = [formats_of(example, order) for example in examples]
        if all(found):
            formats[order] = tuple(dict.fromkeys(form for each in found for form in each))
    if "dmy" not in formats or len(formats["dmy"]) > _MOST_FORMATS:
        raise cells.parse_error(min(examples, key=lambda text: bool(formats_of(text, "dmy"))), "a date")
    readings = {order: _parsed(cells, each) for order, each in formats.items()}
    digests = cells.fits(list(dict.fromkeys(readings.values())), "a date")
    orders = [order for order, reading in readings.items() if reading in digests]
    orders = [order for order in orders if order in cells.trained.date_orders] or orders
    first = readings[orders[0]]
    example = cells.example(cells.shapes - ISO_DATES or cells.shapes)
    if other := next((order for order in orders if digests[readings[order]] != digests[first]), None):
        ours = next(form for form in formats[orders[0]] if form not in formats[other])
        theirs = next(form for form in formats[other] if form not in formats[orders[0]])
        raise _two_readings(cells, example, ours, theirs)
    if _may_be_days(cells, first) and "%b-%y" not in cells.trained.formats:
        raise _two_readings(cells, example, "%b-%y", "%b-%d")
    shows_order = any(formats.get(order) != formats["dmy"] for order in ORDERS)
    return _with_century(cells, first, date_orders=tuple(orders) if shows_order else ())


def _may_be_days(cells: Cells, value: Typed) -> bool:
    """Feb-27 is how spreadsheets show a month. But so many years, and none past 31, look like days."""
    if value.notation.formats != ("%b-%y", "%B-%y"):
        return False
    years = _short_years(cells, value)
    return min(years) > 0 and min(years) + 20 < max(years) <= 31


def _two_readings(cells: Cells, example: str, first: str, second: str) -> AmbiguityError:
    first, second = (re.sub(r" %[HI]:%M(:%S(\.%f)?)?( %p)?$", "", form) for form in (first, second))
    return cells.ambiguity(
        f"Dates such as {example!r} in {cells.where} can be read in more than one way.",
        f"Say which with date_format={first!r} or {second!r}.",
    )


def _parsed(cells: Cells, formats: Sequence[str], latest_year: int | None = None) -> Typed:
    sql_type = parsed_type(formats)
    sql = cells.expression("parsed", parsing_steps(formats), sql_type, latest_year or default_latest_year())
    return Typed(sql, sql_type, Notation(formats=tuple(formats), latest_year=latest_year))


def _short_years(cells: Cells, value: Typed) -> list[int]:
    return [year for (year,) in cells.rows("data/years.sql", date=cast(cells.engine, value, "TIMESTAMP").sql)]


def _with_century(cells: Cells, value: Typed, **notation: Any) -> Typed:
    if any("%y" in form for form in value.notation.formats):
        latest = cells.source.options.latest_year or cells.trained.latest_year
        if not latest and "%y" in "".join(cells.trained.formats):
            latest = default_latest_year()  # As the SQL of a model that stored none reads them.
        if not (latest := latest or latest_year_for(_short_years(cells, value), cells.name)):
            raise cells.ambiguity(
                f"The years in {cells.where} have two digits, which leave their century in doubt.",
                "Give the last year that they can stand for as latest_year.",
            )
        value = _parsed(cells, value.notation.formats, latest)
    return replace(value, notation=replace(value.notation, **notation))
