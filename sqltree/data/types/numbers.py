"""Reads text as numbers: their decimal mark, and the type that keeps them apart."""

import re
from collections.abc import Iterable
from dataclasses import replace

from sqltree.data.types.cells import AmbiguityError, Cells
from sqltree.data.types.expressions import Typed, expression
from sqltree.data.types.shapes import COMMA, EITHER, NUMBERS, PLAIN, POINT, decimal_marks
from sqltree.errors import warn
from sqltree.model.notation import Notation, is_number_text
from sqltree.model.rounding import as_float32, as_printed

_FRACTIONS = {
    ".": {"point", "styled_point", "point_or_thousands", "float"},
    ",": {"comma", "comma_or_thousands", "float"},
}


def is_code(cells: Cells) -> bool:
    """A leading zero marks a code. So does a row of digits too long for any number type."""
    is_address = cells.shapes == {"address"} and cells.source.options.decimal != ","
    return "code" in cells.shapes or cells.longest("whole") > 38 or is_address


def read_number(cells: Cells, exact: bool = False) -> Typed:
    """`exact` asks for a DECIMAL where there are fractions."""
    cells.require(NUMBERS, "a number")
    source, shown = cells.source, _decimal_mark(cells)
    mark = shown or "."
    if others := cells.shapes & (COMMA if mark == "." else POINT):
        error = cells.parse_error(cells.example(others), f"a number with decimal={mark!r}")
        raise AmbiguityError(str(error), "Correct it, change `decimal`, or list the column in `categorical`.")
    is_plain = cells.shapes <= (PLAIN if mark == "." else PLAIN - EITHER)
    digits = cells.sql if is_plain else cells.expression("digits", mark)
    sql_type = _number_type(cells, digits, bool(cells.shapes & _FRACTIONS[mark]), exact)
    notation = Notation(
        decimal=shown,
        is_decimal_shared=shown is None or source.marks_anywhere <= {shown},
        delimiter=source.options.delimiter if shown else None,
    )
    return Typed(expression(cells.engine, "converted", digits, "VARCHAR", sql_type), sql_type, notation)


def with_style(cells: Cells, value: Typed) -> Typed:
    """The numbers, with what exported SQL must know to read their text."""
    if value.sql_type != "DOUBLE" and cells.longest(*cells.shapes) > 15:
        return replace(value, notation=replace(value.notation, style="other"))
    if cells.shapes <= PLAIN - {"float"}:
        return value
    is_usual = cells.all_match(r"[+-]?[\d.,]+([eE][+-]?\d+)?")
    style = "other" if not is_usual else "plain" if cells.shapes <= PLAIN else "grouped"
    return replace(value, notation=replace(value.notation, style=style))  # type: ignore[arg-type]


def numbers_among(words: Iterable[str], mark: str | None) -> tuple[str, ...]:
    """Those words for missing that are numbers, in plain form. 007 is a code, and stands for no number.

    One with a fraction, such as -99.9, also comes as the other number that a 32-bit column holds for it.
    """
    thousands = "." if mark == "," else ","
    texts = (re.sub(rf"[{thousands}](?=\d{{3}}(?!\d))", "", word).replace(",", ".") for word in words)
    found = [text for text in texts if is_number_text(text) and not re.match(r"0\d", text)]
    inexact = [
        each for each in map(float, found) if each % 1 and as_printed(each) == each != as_float32(each)
    ]
    return tuple(dict.fromkeys([*found, *(repr(as_float32(each)) for each in inexact)]))


def _number_type(cells: Cells, digits: str, has_fractions: bool, exact: bool) -> str:
    """BIGINT or DOUBLE, unless that would make different numbers equal."""
    exact &= has_fractions and "float" not in cells.shapes
    if cells.longest(*cells.shapes) <= (15 if has_fractions else 18) and not exact:
        return "DOUBLE" if has_fractions else "BIGINT"
    [(fits_bigint, has_exponent, fits_double, before, after)] = cells.rows(
        "data/number_sizes.sql", digits=digits
    )
    if fits_bigint and not has_fractions:
        return "BIGINT"
    is_double = has_fractions and (has_exponent or (fits_double and not exact))
    return "DOUBLE" if is_double or before + after > 38 else f"DECIMAL(38,{after})"


def _decimal_mark(cells: Cells) -> str | None:
    """The option; else what this column shows, then other columns, then training. None if nothing says."""
    options, trained = cells.source.options, cells.trained
    if options.decimal:
        return options.decimal
    own, ambiguous = decimal_marks(cells.shapes), cells.shapes & EITHER
    if "." in own:
        return "."
    if "address" in cells.shapes:
        return ","
    elsewhere = cells.source.marks_of_numbers if trained.is_decimal_shared else set()
    if options.delimiter == "," and "." in elsewhere:
        return "."  # Here "1,5" may be a list of two.
    if len(marks := own or elsewhere) == 1:
        return min(marks)
    if not ambiguous:
        return trained.decimal
    example = cells.example(ambiguous)
    readings = {example[-4]: example.replace(",", "."), None: re.sub("[.,]", "", example)}
    if trained.decimal:
        is_foreign = (
            options.delimiter == {".": ";", ",": ","}[trained.decimal] and len(cells.source.types) > 1
        )
        if is_foreign and trained.delimiter not in (None, options.delimiter):
            warn(
                f"{example!r} in {cells.where} was read as {readings.get(trained.decimal, readings[None])}, "
                f"with training's decimal={trained.decimal!r}, though this file has another delimiter. "
                "Say which mark starts the fraction with `decimal`."
            )
        return trained.decimal
    if ambiguous == {"point_or_thousands"} and options.delimiter != ";":
        return "."
    raise AmbiguityError(
        f"{example!r} in {cells.where} could be {' or '.join(readings.values())}.",
        "Say which mark starts the fraction with decimal='.' or decimal=','.",
    )
