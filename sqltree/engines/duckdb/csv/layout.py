"""Finds a CSV file's delimiter and header from its first lines."""

import codecs
import itertools
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from sqltree.data.sources.files import suffix_of
from sqltree.data.sources.source import folded, listed, refuse_repeated
from sqltree.data.specs import NULL_VALUES, Csv
from sqltree.engines.duckdb.csv.records import (
    ALIGNED,
    LONGEST_LINE,
    Layout,
    Quoting,
    Record,
    is_blank,
    split,
    text_of,
    wrong_encoding,
)
from sqltree.errors import SqlTreeError

HEAD_LINES = 100

_NUMBER = re.compile(r"[+-]?(\d[\d.,]*|\.\d+)([eE][+-]?\d+)?")


def find_layout(path: Path, options: Csv, requested: Sequence[str], shown: Path) -> Layout:
    skip = options.skip or 0
    with text_of(path, options, shown) as file:
        lines = list(itertools.islice(file, skip + HEAD_LINES))
        has_mixed_ends = isinstance(file.newlines, tuple)  # DuckDB would count lines by the first kind alone.
    lines[:1] = [line.removeprefix("\ufeff") for line in lines[:1]]
    if lines and "\0" in lines[0]:
        raise wrong_encoding(options, shown)
    delimiters = options.delimiter or ("\t,;|" if suffix_of(shown) in (".tsv", ".tab") else ",;\t|")
    if lines and (hint := re.match(r'(?i)"?sep=(.)"?[,;\t]*$', lines[0])):
        delimiters, skip = options.delimiter or hint[1], max(skip, 1)

    keys = {folded(name) for name in requested}
    delimiter, head = _best_split(lines[skip:], delimiters, options, keys, shown)
    (last_line, fields), *rows = head
    names = [field.strip() if options.header else f"column{at}" for at, field in enumerate(fields)]
    from_header = lines[skip + last_line - 1 :]
    if options.header and _has_row_names(head, from_header, delimiter):
        names.insert(0, "")
    while not names[-1] and all(is_blank(row[len(names) - 1 :]) for _, row in rows):
        names.pop()
    if options.header:
        _check_header(names, [row for _, row in rows], keys, shown, options.skip is None)
        skip += last_line
    is_plain = (
        codecs.lookup(options.encoding or "utf-8").name in ("utf-8", "utf-8-sig")
        and delimiter.isascii()
        and delimiter != ALIGNED
        and not has_mixed_ends
        and (skip <= 1 or not any('"' in line or not line.strip() for line in lines[: skip - 1]))
    )
    return Layout(delimiter, tuple(names), skip, is_plain, _quoting(from_header, delimiter, len(names)))


def _best_split(
    lines: list[str], delimiters: str, options: Csv, keys: set[str], shown: Path
) -> tuple[str, list[Record]]:
    """The delimiter, and the records from the header on. Spaces are tried only where no other mark serves."""

    def head(delimiter: str) -> list[Record]:
        cut = (line[:LONGEST_LINE] for line in lines)
        found = [record for record in split(cut, delimiter, strict=False) if not is_blank(record[1])]
        if not found:
            raise SqlTreeError(f"{shown} is empty{f' below line {options.skip}' if options.skip else ''}.")
        return found[_header_at(found, keys) if options.header and options.skip is None else 0 :]

    heads = {mark: head(mark) for mark in delimiters}
    best = max(heads, key=lambda mark: _delimiter_score(heads[mark], keys))
    n_found, is_split, *_ = _delimiter_score(heads[best], keys)
    if best == " ":
        return (
            (best, heads[best]) if _regular_share(heads[best]) == 1 else _spaced(heads[best], head(ALIGNED))
        )
    if n_found or len(delimiters) == 1 or keys <= {"column0"}:
        return best, heads[best]
    delimiter, spaced = _spaced(head(" "), head(ALIGNED))
    n_found, *_ = _delimiter_score(spaced, keys)
    width = len(spaced[0][1])
    is_table = width > 1 and 2 * sum(len(fields) >= width for _, fields in spaced[1:]) >= len(spaced) - 1
    if is_table and (n_found or (not is_split and _regular_share(spaced) == 1)):
        return delimiter, spaced
    return best, heads[best]


def _spaced(single: list[Record], aligned: list[Record]) -> tuple[str, list[Record]]:
    """Two spaces hold an empty cell only where runs of spaces would leave some row short."""
    if single == aligned or _regular_share(aligned) < _regular_share(single) == 1:
        return " ", single
    return ALIGNED, aligned


def _n_filled(fields: Sequence[str]) -> int:
    return sum(map(bool, map(str.strip, fields)))


def _header_at(head: list[Record], keys: set[str]) -> int:
    """The row that names a requested column. Only emptier rows, such as a title, can be above it."""
    width = Counter(len(fields) for _, fields in head).most_common(1)[0][0]
    fullest = max(_n_filled(fields) for _, fields in head if len(fields) == width)
    wide_enough = []
    above = 0
    for at, (_, fields) in enumerate(head):
        filled = _n_filled(fields)
        if filled > above and 2 * filled >= fullest:
            if keys & set(map(folded, fields)):
                return at
            if 2 * filled > fullest:
                wide_enough.append(at)
        above = max(above, filled)
    return wide_enough[0] if wide_enough else 0


def _regular_share(head: list[Record]) -> float:
    return sum(len(fields) == len(head[0][1]) for _, fields in head) / len(head)


def _delimiter_score(head: list[Record], keys: set[str]) -> tuple[int, bool, float, int]:
    """How well a delimiter reads the first lines: the names that it finds, then how evenly it splits them."""
    header = head[0][1]
    return len(keys & set(map(folded, header))), len(header) > 1, _regular_share(head), len(header)


def _has_row_names(head: list[Record], lines: list[str], delimiter: str) -> bool:
    """Whether each row starts with a name of its own that the header has no field for, as R writes them.

    A comma or a space inside a value of every row would look the same, so those need more of a sign.
    """
    header, *rows = (fields for _, fields in head)
    firsts = {row[0] for row in rows if len(row) == len(header) + 1 and row[0].strip()}
    if len(firsts) < len(rows) or is_blank([row[-1] for row in rows]):
        return False
    if delimiter[0] not in ", " or all(line.startswith('"') for line in lines[:2]):
        return True
    is_numbered = all(map(str.isdigit, firsts))
    return is_numbered and (delimiter == " " or (delimiter == ALIGNED and lines[0].startswith(" ")))


def _check_header(
    names: list[str], rows: list[list[str]], keys: set[str], shown: Path, is_guessed: bool
) -> None:
    found = [at for at, name in enumerate(names) if folded(name) in keys]
    if not found and re.match(r'\[?\{"|[{\[]$|<[!?]', names[0]):
        raise SqlTreeError(f"{shown} does not hold CSV. If it holds JSON Lines, rename it to end in .jsonl.")

    others = [row for row in rows if list(map(str.strip, row[: len(names)])) != names]

    def recurs(at: int) -> bool:
        return bool(names[at]) and any(names[at] == row[at].strip() for row in others if at < len(row))

    def is_like_data(at: int) -> bool:
        return bool(_NUMBER.fullmatch(names[at])) or recurs(at)

    advice = (
        f"The first row of {shown} looks like data, and not like names: {listed(names, 5)}. If the file has "
        "no header, use header=False, which names the columns column0, column1 and so on."
    )
    is_asked_by_place = any(re.fullmatch(r"column\d+", key) for key in keys - {"column0"})
    if keys and not found and (is_asked_by_place or any(map(is_like_data, range(len(names))))):
        raise SqlTreeError(f"There is no column {listed(sorted(keys), 3)}. {advice}")
    if is_guessed and found and all(map(recurs, found)) and any(map(_NUMBER.fullmatch, names)):
        raise SqlTreeError(f"{advice} If it is the header, say where it is with `skip`, such as skip=0.")
    refuse_repeated(filter(None, names), str(shown))


def _quoting(lines: list[str], delimiter: str, width: int) -> Quoting:
    """`lines` start with the header."""
    text = "".join(lines)
    if '"' not in text:
        return "none"
    rows = (line.split(delimiter[0])[:width] for line in re.sub(r'"[^"]*("|$)', '"', text).splitlines())
    bare = {field.strip() for row in rows if not is_blank(row) for field in row if '"' not in field}
    words = bare - {*NULL_VALUES, "TRUE", "FALSE", "true", "false"}
    if any(word[:1].isalpha() for word in words):
        return "some"
    return "text" if bare else "all"
