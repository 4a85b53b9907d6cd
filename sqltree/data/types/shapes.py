"""What a cell of text can look like. The patterns mean the same to DuckDB and to Spark."""

from collections.abc import Iterable

from sqltree.sql.dates import CLOCK_DURATION

_EXPONENT = r"([eE][+-]?\d+)?"
_SIGN = "[+\u2212-]?"
_GAP = "[ '\u2019\u00a0\u202f]"
_SPACE = "[ \u202f]"
_CLOCK = r"\d{1,2}:\d\d(:\d\d(\.\d+)?)?"
_HOUR = rf"([ T]{_CLOCK}( [AaPp][Mm])?)?"
_ISO_DATE = r"\d{4}(-\d\d?-|/\d\d?/)\d\d?"
_OCTET = r"(1\d\d|2[0-4]\d|25[0-5])"
_ANY_MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zA-Z]*"
_YEAR = r"(1[89]|2[01])\d\d"
_NTH = r"\d\d?(?i:st|nd|rd|th)?"

MONTH = (
    "(?i:jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?"
    "|nov(ember)?|dec(ember)?)"
)
WEEKDAY = "(?i:(mon|fri|sun)(day)?|tue(sday)?|wed(nesday)?|thu(rsday)?|sat(urday)?)"
DAY = (
    rf"\d\d?[/.-]\d\d?[/.-](\d{{4}}|\d\d)|\d{{4}}[/.-]\d\d?[/.-]\d\d?|\d{{4}}年\d\d?月\d\d?日"
    rf"|{_NTH}(\. |[ /.-])?{MONTH}\.?,?[ /-]?(\d{{4}}|\d\d)|{MONTH}\.?[ /-]{_NTH},?[ /-]\d{{4}}"
    rf"|\d{{4}}[ /-]{MONTH}[ /-]\d\d?"
)
BEFORE_CLOCK = "(,? +| at |T|[:_-])"
CLOCK = r"\d\d?(:\d\d(:\d\d([.,]\d+)?)?|\.\d\d\.\d\d(\.\d+)?)"
HALF_DAY = f"{_SPACE}?[AaPp][Mm]"
OFFSET = r"[+-]\d\d(:?\d\d)?"
ZONE = f" ?(Z|UTC|GMT|{OFFSET})"
COMPACT = r"\d{8}T\d{6}Z?"

_CURRENCY = r"[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|BRL|ZAR|Rs\.?|kr\.?"
_SYMBOL = r"[%‰°]|°[CF]|[kmc]?m[²³23]|[a-zµ][a-zA-Z]+|[ghkmsKMVW]|[KMGT]B|[MG]?Hz|[元円]"
"""A unit that may touch its number. Other capitals there make a code, as in 4G or 2WD."""
_WORD = "[a-zA-ZµÀ-žА-я]+"
_UNIT = rf"(?:{_GAP}?(?:{_CURRENCY}|{_SYMBOL})|{_GAP}(?:sq\.? )?{_WORD}[²³23.]?)?(?:/{_WORD})?"
AMOUNT = rf"([(+−-]?)({_CURRENCY})?{_GAP}?(-?[\d.,]*\d(?:{_GAP}[\d.,]*\d)*)({_UNIT})\)?"
"""Its groups are the sign, the currency, the number and the unit. It needs a currency or a unit."""
NO_AMOUNT = rf".*\d(.?([AaPp]\.?[Mm]\.?|{MONTH}\.?)|st|nd|rd|th)"


def _negative(thousands: str, mark: str) -> str:
    """As accounts write it: (4.50) or 4.50-. Without the fraction it could be a label or a grade."""
    amount = rf"(\d+|[1-9]\d{{0,2}}({thousands}\d{{3}})+){mark}\d\d?"
    return rf"\({amount}\)|{amount}-"


SHAPES = {
    "point": r"[+-]?((0\d*|\d{4,})\.\d*|\d+\.(\d{0,2}|\d{4,})|\.\d+|(\d+\.\d*|\.\d+)[eE][+-]?\d+)",
    "whole": r"[+-]?(0|[1-9]\d*)",
    "point_or_thousands": r"[+-]?[1-9]\d{0,2}\.\d{3}",
    "timestamp": rf"{_ISO_DATE}[ T]{_CLOCK}",
    "instant": rf"{_ISO_DATE}[ T]{_CLOCK}(Z| UTC|[+-]\d\d(:?\d\d)?)",
    "comma_or_thousands": rf"{_SIGN}[1-9]\d{{0,2}},\d{{3}}",
    "comma": rf"{_SIGN}(\d*,\d+{_EXPONENT}|[1-9]\d{{0,2}}((\.|{_GAP})\d{{3}})+,\d+)|" + _negative("[.]", ","),
    "code": r"0\d+",
    "float": r"[+-]?(\d+[eE][+-]?\d+|(?i:inf|infinity))",
    "styled_point": rf"{_SIGN}(\d*\.\d+{_EXPONENT}|[1-9]\d{{0,2}}(,\d{{2,3}}|{_GAP}\d{{3}})+\.\d+)|"
    + _negative(",", "[.]"),
    "comma_thousands": rf"{_SIGN}[1-9]\d{{0,2}}(,\d{{3}})+",
    "address": rf"(?:[1-9]\d?|{_OCTET})(\.{_OCTET}){{3}}",
    "point_thousands": rf"{_SIGN}[1-9]\d{{0,2}}(\.\d{{3}})+",
    "styled_whole": rf"{_SIGN}(\d+|[1-9]\d{{0,2}}({_GAP}\d{{3}})+)",
    "boolean": "true|false",
    "date": _ISO_DATE,
    "time": _CLOCK,
    "local_date": (
        rf"(\d\d?([/.-]\d\d?[/.-]|[ -]{_ANY_MONTH}[ -])(\d\d|\d{{4}})|{_ANY_MONTH} \d\d?,? \d{{4}}"
        rf"|\d{{4}}[/.-]\d\d?[/.-]\d\d?){_HOUR}"
    ),
    "rare_date": rf"({WEEKDAY},? )?({DAY})({BEFORE_CLOCK}{CLOCK}({HALF_DAY})?({ZONE})?)?|{COMPACT}",
    "season": "(19|20)(" + "|".join(f"{year:02}-{year + 1:02}" for year in range(12)) + ")",
    "month": (
        rf"{_YEAR}[-/M](0[1-9]|1[0-2])|(0?[1-9]|1[0-2])[/-]{_YEAR}|{MONTH}(,? |[/-])?{_YEAR}|{MONTH}-\d\d"
        rf"|{_YEAR}[ -]{MONTH}|{_YEAR}年\d\d?月"
    ),
    "half_day": rf"\d\d?(:\d\d(:\d\d)?)?{_SPACE}?[AaPp]\.?[Mm]\.?",
    "duration": CLOCK_DURATION,
    "total": "(?i:(grand |sub)?totals?|sum|summe|gesamt|totaal|totale|итого|合计|总计|合計):?",
}
"""A cell has the first shape that matches all of it, or else the shape "word". An amount has its number's."""

N_COMMON = 7
"""The first shapes are those that fill columns with millions of different values."""

PLAIN = frozenset({"whole", "code", "point", "point_or_thousands", "float"})
POINT = frozenset({"point", "styled_point", "comma_thousands"})
COMMA = frozenset({"comma", "point_thousands", "address"})
EITHER = frozenset({"point_or_thousands", "comma_or_thousands"})
NUMBERS = PLAIN | POINT | COMMA | EITHER | {"styled_whole"}

ISO_DATES = frozenset({"date", "timestamp", "instant"})
DATES = ISO_DATES | {"local_date", "rare_date", "season", "month"}
TIMES = frozenset({"time", "half_day"})
DURATIONS = frozenset({"time", "duration"})
TYPED = NUMBERS | DATES | TIMES | DURATIONS

LEFT_BY_LOADERS = frozenset({"rare_date", "season", "month", "half_day", "duration"})
"""What a database loads from CSV as text, and what reads best as it is written where it is a label."""


def pattern_of(shapes: Iterable[str]) -> str:
    return "|".join(f"({SHAPES[shape]})" for shape in sorted(shapes))


def decimal_marks(shapes: Iterable[str]) -> set[str]:
    """The marks that cells of these shapes leave no doubt about."""
    found = set(shapes) - {"address"}
    return {mark for mark, decisive in ((".", POINT), (",", COMMA)) if found & decisive}
