"""What the cells of untyped text look like, counted by shape in one pass."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from sqltree.sql.engine import Engine

_EXPONENT = r"([eE][+-]?\d+)?"
_SIGN = "[+\u2212-]?"
_GAP = "[ '\u2019\u00a0\u202f]"
_CLOCK = r"\d{1,2}:\d\d(:\d\d(\.\d+)?)?"
_HOUR = rf"([ T]{_CLOCK}( [AaPp][Mm])?)?"
_ISO_DATE = r"\d{4}(-\d\d?-|/\d\d?/)\d\d?"
_OCTET = r"(1\d\d|2[0-4]\d|25[0-5])"
_MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zA-Z]*"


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
        rf"(\d\d?([/.-]\d\d?[/.-]|[ -]{_MONTH}[ -])(\d\d|\d{{4}})|{_MONTH} \d\d?,? \d{{4}}"
        rf"|\d{{4}}[/.-]\d\d?[/.-]\d\d?){_HOUR}"
    ),
    "amount": r"[(+-]?\p{Sc}? ?-?\p{Nd}[\p{Nd}., ]*([)%-]|\p{Sc}| [\p{L}°/²³]{1,5})?",
    "total": "(?i:(grand |sub)?totals?|sum|summe|gesamt|totaal|totale|итого|合计|总计|合計):?",
}
"""A cell has the first shape that matches all of it, or else the shape "word"."""

_N_COMMON = 7
"""The first shapes are those that fill columns with millions of different values."""


@dataclass(frozen=True, slots=True)
class Tally:
    """The cells of one shape in one column."""

    count: int
    example: str
    longest: int


@dataclass(frozen=True, slots=True)
class Survey:
    shapes: Mapping[str, Tally]
    """Missing cells are not counted, so this is empty for a column with no values."""
    missing: tuple[str, ...]
    """The words that the column is read with as missing."""
    absent: Mapping[str, int]
    """How many cells hold each word for missing that occurs, with "" for the empty ones."""
    is_clean: bool
    """Whether no cell needs trimming, or is a word for missing."""
    has_padded_quote: bool
    """Whether a cell has a quote after several spaces, which DuckDB takes for part of the text."""
    quoted: frozenset[str] = frozenset()
    """The usual words for missing that a CSV file is known to hold here in quotes."""
    two_faced: str | None = None
    """One of those that it holds bare as well. The bare ones are NULL in the relation."""

    @property
    def n_cells(self) -> int:
        return sum(tally.count for tally in self.shapes.values()) + sum(self.absent.values())

    @property
    def may_be_text(self) -> bool:
        return not self.shapes or not self.shapes.keys().isdisjoint({"word", "code", "amount", "total"})


def survey(engine: Engine, relation: str, names: Sequence[str], missing: Sequence[str]) -> dict[str, Survey]:
    if not names:
        return {}
    query = engine.render(
        "data/survey.sql", relation=relation, names=names, missing=missing, shapes=SHAPES, n_common=_N_COMMON
    )
    shapes: list[dict[str, Tally]] = [{} for _ in names]
    absent: list[dict[str, int]] = [{} for _ in names]
    unclean, padded = set(), set()
    for position, shape, word, count, example, longest, is_clean, is_padded in engine.rows(query):
        if shape is None:
            absent[position][word] = count
        else:
            shapes[position][shape] = Tally(count, example, longest)
        if not is_clean:
            unclean.add(position)
        if is_padded:
            padded.add(position)
    return {
        name: Survey(shapes[at], tuple(missing), absent[at], at not in unclean, at in padded)
        for at, name in enumerate(names)
    }


def surveyed_with(
    engine: Engine, relation: str, surveys: Mapping[str, Survey], missing: Mapping[str, Collection[str]]
) -> dict[str, Survey]:
    """The surveys, with other words for `missing` in some columns. Few of those need another look."""
    found, waiting = dict(surveys), defaultdict(list)
    for name, words in missing.items():
        old = surveys[name]
        if old.absent.keys() <= set(words) <= set(old.missing):
            found[name] = replace(old, missing=tuple(words))
        else:
            waiting[tuple(words)].append(name)
    for words, names in waiting.items():
        for name, new in survey(engine, relation, names, words).items():
            found[name] = replace(new, quoted=surveys[name].quoted, two_faced=surveys[name].two_faced)
    return found
