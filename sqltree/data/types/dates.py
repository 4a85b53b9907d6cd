"""Reads text as dates and timestamps: the order of their fields, their century and their zone."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from sqltree.data.types.cells import AmbiguityError, Cells, ParseError, Reading
from sqltree.data.types.date_formats import CLOCKS, ORDERS, formats_of, order_of
from sqltree.data.types.expressions import INSTANT, Typed
from sqltree.data.types.shapes import DATES, ISO_DATES, OFFSET
from sqltree.errors import SqlTreeError, StatementError, warn
from sqltree.model.notation import Notation, default_latest_year
from sqltree.sql.dates import parsed_type, parsing_steps

_ISO_TYPES = {"date": "DATE", "timestamp": "TIMESTAMP", "instant": INSTANT}
_STRICT_ISO = {
    "DATE": r"\d{4}-\d\d-\d\d",
    "TIMESTAMP": r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d+)?)?)?",
    INSTANT: r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)",
}
_MOST_PATTERNS = 2_000
_MOST_FORMATS = 100
_USUAL_FIRST_YEAR = 1969
"""Other programs take two digits for a year from this one on."""


def read_date(cells: Cells, as_day: bool = False) -> Typed:
    """`as_day` is for a caller who will drop the time: the day is then the one written, in whatever zone."""
    if as_day and cells.shapes - {"date"}:
        cells = replace(cells, sql=cells.expression("rezoned", OFFSET))
    if given := cells.source.options.date_format:
        try:
            return _in_format(cells, given)
        except ParseError as error:
            if "local_date" in cells.shapes and cells.shapes <= DATES:
                raise AmbiguityError(str(error), "Change date_format.") from None
    elif cells.trained.date_format and cells.engine.can_parse_times:
        with suppress(ParseError):
            return _in_format(cells, cells.trained.date_format)
    cells.require(DATES, "a date")
    if cells.shapes - ISO_DATES:
        return _in_any_format(cells)
    sql_type = [sql_type for shape, sql_type in _ISO_TYPES.items() if shape in cells.shapes][-1]
    if sql_type == "TIMESTAMP" and cells.longest("timestamp") > len("2000-01-01 00:00:00.000000"):
        sql_type = "TIMESTAMP_NS"
    return cells.fits([cells.attempted(sql_type)], "a date")[0].value


def with_style(cells: Cells, value: Typed) -> Typed:
    """The dates, with what exported SQL must know to read their text."""
    if value.notation.formats or cells.all_match(_STRICT_ISO[value.sql_type.removesuffix("_NS")]):
        return value
    if value.sql_type == "DATE":
        return _in_any_format(cells)
    return replace(value, notation=replace(value.notation, style="other"))


def _in_format(cells: Cells, given: str) -> Typed:
    """One format serves the dates and the timestamps of a file."""
    choices = [[given], *([[given + clock for clock in CLOCKS]] if parsed_type([given]) == "DATE" else [])]
    try:
        fit, *_ = cells.fits([_parsed(cells, each) for each in choices], f"a date of the form {given!r}")
    except StatementError as error:
        raise SqlTreeError(f"date_format {given!r} cannot be used. {error}") from error
    order = order_of(given)
    return _with_notation(cells, fit, date_format=given, date_orders=(order,) if order else ())


def _in_any_format(cells: Cells) -> Typed:
    """Tries each order of day, month and year, in the punctuation that the cells have."""
    if not cells.engine.can_parse_times:
        raise AmbiguityError(
            f"On {cells.engine.title}, dates in text must look like 2024-01-31, "
            f"unlike those in {cells.where}."
        )
    examples = [example for (example,) in cells.rows("data/date_patterns.sql", most=_MOST_PATTERNS)]
    formats: dict[str, tuple[str, ...]] = {}
    for order in ORDERS:
        found = [formats_of(example, order) for example in examples]
        if all(found):
            formats[order] = tuple(dict.fromkeys(form for each in found for form in each))
    if "dmy" not in formats or len(formats["dmy"]) > _MOST_FORMATS:
        raise cells.parse_error(min(examples, key=lambda text: bool(formats_of(text, "dmy"))), "a date")
    readings = {order: _parsed(cells, each) for order, each in formats.items()}
    fits = {fit.value: fit for fit in cells.fits(list(dict.fromkeys(readings.values())), "a date")}
    orders = [order for order, reading in readings.items() if reading in fits]
    orders = [order for order in orders if order in cells.trained.date_orders] or orders
    first = fits[readings[orders[0]]]
    example = cells.example(cells.shapes - ISO_DATES or cells.shapes)
    for other in (order for order in orders if fits[readings[order]].digest != first.digest):
        ours = next(form for form in formats[orders[0]] if form not in formats[other])
        theirs = next(form for form in formats[other] if form not in formats[orders[0]])
        raise _two_readings(cells, example, ours, theirs)
    if _may_be_days(first) and "%b-%y" not in cells.trained.formats:
        raise _two_readings(cells, example, "%b-%y", "%b-%d")
    shows_order = any(formats.get(order) != formats["dmy"] for order in ORDERS)
    return _with_notation(cells, first, date_orders=tuple(orders) if shows_order else ())


def _may_be_days(fit: Reading) -> bool:
    """Feb-27 is how spreadsheets show a month. But so many years, and none past 31, look like days."""
    if fit.value.notation.formats != ("%b-%y", "%B-%y"):
        return False
    first, last = _years(fit)
    return first > 2000 and first + 20 < last <= 2031


def _two_readings(cells: Cells, example: str, first: str, second: str) -> AmbiguityError:
    first, second = (re.sub(r" %[HI]:%M(:%S(\.%f)?)?( %p)?$", "", form) for form in (first, second))
    return AmbiguityError(
        f"Dates such as {example!r} in {cells.where} can be read in more than one way.",
        f"Say which with date_format={first!r} or {second!r}.",
    )


def _latest_year(cells: Cells) -> int | None:
    return cells.source.options.latest_year or cells.trained.latest_year


def _parsed(cells: Cells, formats: Sequence[str]) -> Typed:
    sql_type = parsed_type(formats)
    sql = cells.expression(
        "parsed", parsing_steps(formats), sql_type, _latest_year(cells) or default_latest_year()
    )
    return Typed(sql, sql_type, Notation(formats=tuple(formats)))


def _years(fit: Reading) -> tuple[int, int]:
    first, last = (re.match(r"\d*", text or "") for text in (fit.least, fit.greatest))
    return int((first and first[0]) or 9999), int((last and last[0]) or 0)


def _with_notation(
    cells: Cells, fit: Reading, date_orders: tuple[str, ...], date_format: str | None = None
) -> Typed:
    """The reading with its notation. Says which century it took, where other programs take another."""
    notation = replace(fit.value.notation, date_orders=date_orders, date_format=date_format)
    if any("%y" in form for form in notation.formats):
        latest, (first, last) = _latest_year(cells), _years(fit)
        if latest is None and default_latest_year() - 100 < first < _USUAL_FIRST_YEAR:
            latest = default_latest_year()
            warn(
                f"The years in {cells.where} have two digits, and were read as {first} to {last}, so that "
                f"none is after {latest}. "
                + (
                    "To choose, give the last year that they can stand for as latest_year."
                    if cells.takes_options
                    else "To choose other centuries, convert the column."
                )
            )
        notation = replace(notation, latest_year=latest)
    return replace(fit.value, notation=notation)
