"""Reads text as numbers: their unit, their decimal mark, and the type that keeps them apart."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace

from sqltree.data.specs import Excel
from sqltree.data.types.cells import Cells, ParseError
from sqltree.data.types.expressions import Typed, expression
from sqltree.data.types.shapes import AMOUNT, COMMA, EITHER, NUMBERS, PLAIN, POINT, decimal_marks
from sqltree.model.notation import Notation, is_number_text, unit_stems
from sqltree.model.rounding import as_float32, as_printed

_FRACTIONS = {
    ".": {"point", "styled_point", "point_or_thousands", "float"},
    ",": {"comma", "comma_or_thousands", "float"},
}


def is_code(cells: Cells) -> bool:
    """A leading zero marks a code. So does a row of digits too long for any number type."""
    is_address = cells.shapes == {"address"} and cells.source.options.decimal != ","
    return ("code" in cells.shapes and not any(cells.units)) or cells.longest("whole") > 38 or is_address


def read_number(cells: Cells, exact: bool = False) -> Typed:
    """`exact` asks for a DECIMAL where there are fractions."""
    cells.require(NUMBERS, "a number")
    if unit := _unit(cells):
        cells = replace(cells, sql=cells.expression("amount_number", AMOUNT))
    source, shown = cells.source, _decimal_mark(cells, unit)
    mark = shown or "."
    if others := cells.shapes & (COMMA if mark == "." else POINT):
        error = cells.parse_error(cells.example(others), f"a number with decimal={mark!r}")
        raise cells.ambiguity(
            str(error), "Correct it, change `decimal`, or list the column in `categorical`."
        )
    is_plain = cells.shapes <= (PLAIN if mark == "." else PLAIN - EITHER)
    digits = cells.sql if is_plain else cells.expression("digits", mark)
    sql_type = _number_type(cells, digits, bool(cells.shapes & _FRACTIONS[mark]), exact)
    notation = Notation(
        unit=unit,
        decimal=shown,
        is_decimal_shared=shown is None or source.marks_anywhere <= {shown},
        delimiter=source.options.delimiter if shown else None,
    )
    return Typed(expression(cells.engine, "converted", digits, "VARCHAR", sql_type), sql_type, notation)


def _unit(cells: Cells) -> str | None:
    """A bare number may stand among amounts of money. Beside 5% or 10k it could mean a fraction or 1,000."""
    by_stems = {tuple(unit_stems(unit)): unit for unit in sorted(cells.units, key=len)}
    units = [unit for unit in by_stems.values() if unit]
    if len(units) > 1 or (units and () in by_stems and not _is_money(units[0])):
        first, second, *_ = (cells.units[unit] for unit in by_stems.values())
        raise ParseError(
            f"The amounts in {cells.where} have different units, as in {first!r} and {second!r}."
        )
    return " ".join(units[0].split()) if units else None


def check_unit(cells: Cells, unit: str | None) -> None:
    """New data has training's unit, or none."""
    trained, is_workbook = cells.trained.unit, isinstance(cells.source.options, Excel)
    if unit and unit_stems(unit) != unit_stems(trained):
        example = cells.units[max(cells.units, key=len)]
        raise cells.parse_error(example, f"in {trained}" if trained else "a bare number")
    if is_workbook and trained == "%" and not unit and cells.all_match(r"-?0.*|1"):
        raise cells.parse_error(cells.example(cells.shapes), "in %: a cell that shows 5% holds 0.05")


def _is_money(unit: str | None) -> bool:
    return unit is not None and " " not in unit and unicodedata.category(unit[-1]) == "Sc"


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


def _decimal_mark(cells: Cells, unit: str | None) -> str | None:
    """The option; else what this column shows, then other columns, then training. None if nothing says."""
    options, trained = cells.source.options, cells.trained
    if options.decimal:
        return options.decimal
    own, ambiguous = decimal_marks(cells.shapes), cells.shapes & EITHER
    if isinstance(options, Excel):  # A workbook's numbers have a point, so only its text can have a comma.
        return "," if own == {","} and "point_or_thousands" not in ambiguous else "."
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
    if trained.decimal:
        has_other_delimiter = (
            trained.delimiter not in (None, options.delimiter) and len(cells.source.types) > 1
        )
        if not has_other_delimiter or options.delimiter != {".": ";", ",": ","}[trained.decimal]:
            return trained.decimal
    elif ambiguous == {"point_or_thousands"} and options.delimiter != ";" and unit != "€":
        return "."
    elif ambiguous == {"comma_or_thousands"} and (_is_money(unit) or "DOUBLE" in cells.source.types.values()):
        return "."  # Money has no third place, and a loader that read 1.5 as a number would have read 1,500.
    example = cells.example(ambiguous)
    digits = re.sub(r"^\D+|\D+$", "", example).replace(",", ".")
    raise cells.ambiguity(
        f"{example!r} in {cells.where} could be {digits} or {digits.replace('.', '')}.",
        "Say which mark starts the fraction with decimal='.' or decimal=','.",
    )
