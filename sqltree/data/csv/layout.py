"""Finds a CSV file's delimiter and header from its first lines, and mends or names the faults of its form."""

import codecs
import csv
import gzip
import itertools
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from sqltree.data.sources.files import is_gzip, suffix_of
from sqltree.data.sources.source import folded, refuse_repeated
from sqltree.data.specs import Csv
from sqltree.errors import SqlTreeError

HEAD_LINES = 100
LONGEST_LINE = 2_000_000
"""In bytes, as DuckDB has it."""

Record = tuple[int, list[str]]
"""The number of the line on which a record ends, and its fields."""


@dataclass(frozen=True, slots=True)
class Layout:
    delimiter: str
    names: tuple[str, ...]
    """As in the header, so a name may be empty."""
    skip: int
    """The lines above the first row of data."""
    is_plain: bool
    """Whether DuckDB can be trusted to read the file as it is, or else to fail."""


@contextmanager
def text_of(path: Path, options: Csv, shown: Path) -> Iterator[TextIO]:
    """Opens `path`, which messages call `shown`."""
    encoding = options.encoding or "utf-8"
    try:
        with (gzip.open if is_gzip(path) else open)(path, "rt", encoding=encoding) as file:
            yield file
    except UnicodeError as error:
        raise SqlTreeError(
            f"{shown} is not {encoding.upper()} text. Save it as CSV UTF-8, or name its encoding, such as "
            "encoding='cp1252' (Western Windows), 'gbk' or 'utf-16'."
        ) from error
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise SqlTreeError(f"{shown} is truncated, or is not a gzip file. ({error})") from error


def find_layout(path: Path, options: Csv, wanted: Sequence[str], shown: Path) -> Layout:
    skip = options.skip or 0
    with text_of(path, options, shown) as file:
        lines = list(itertools.islice(file, skip + HEAD_LINES))
        has_mixed_ends = isinstance(file.newlines, tuple)  # DuckDB would count lines by the first kind alone.
    lines[:1] = [line.removeprefix("\ufeff") for line in lines[:1]]
    delimiters = options.delimiter or ("\t,;|" if suffix_of(shown) in (".tsv", ".tab") else ",;\t|")
    if lines and (hint := re.match(r'(?i)"?sep=(.)"?[,;\t]*$', lines[0])):
        delimiters, skip = options.delimiter or hint[1], max(skip, 1)

    keys = {folded(name) for name in wanted}
    may_have_title = options.header and options.skip is None
    heads = {delimiter: _head(lines[skip:], delimiter) for delimiter in delimiters}
    if not all(heads.values()):
        raise SqlTreeError(f"{shown} is empty{f' below line {skip}' if options.skip else ''}.")
    heads = {mark: head[_header_at(head, keys) if may_have_title else 0 :] for mark, head in heads.items()}
    delimiter = max(heads, key=lambda mark: _fitness(heads[mark], keys))
    (last_line, fields), *rows = heads[delimiter]

    names = [field.strip() if options.header else f"column{at}" for at, field in enumerate(fields)]
    while not names[-1] and not any(_filled(row[len(names) - 1 :]) for _, row in rows):
        names.pop()
    refuse_repeated(filter(None, names), str(shown))
    if not keys & set(map(folded, names)) and re.match(r'\[?\{"|[{\[]$|<[!?]', names[0]):
        raise SqlTreeError(f"{shown} does not hold CSV. If it holds JSON Lines, rename it to end in .jsonl.")
    skip += last_line if options.header else 0
    is_plain = (
        codecs.lookup(options.encoding or "utf-8").name in ("utf-8", "utf-8-sig")
        and delimiter.isascii()
        and not has_mixed_ends
        and (skip <= 1 or not any('"' in line or not line.strip() for line in lines[: skip - 1]))
    )
    return Layout(delimiter, tuple(names), skip, is_plain)


def _reader(lines: Iterable[str], delimiter: str, strict: bool) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != " ", strict=strict)
    return ((reader.line_num, fields) for fields in reader)


def _head(lines: list[str], delimiter: str) -> list[Record]:
    cut = (line[:LONGEST_LINE] for line in lines)
    return [record for record in _reader(cut, delimiter, strict=False) if _filled(record[1])]


def _filled(fields: Sequence[str]) -> int:
    return sum(bool(field.strip()) for field in fields)


def _header_at(head: list[Record], keys: set[str]) -> int:
    """The row that names a wanted column. Only emptier rows, such as a title, can be above it."""
    width = Counter(len(fields) for _, fields in head).most_common(1)[0][0]
    fullest = max(_filled(fields) for _, fields in head if len(fields) == width)
    wide_enough = []
    above = 0
    for at, (_, fields) in enumerate(head):
        filled = _filled(fields)
        if filled > above and 2 * filled >= fullest:
            if keys & set(map(folded, fields)):
                return at
            wide_enough += [at] if 2 * filled > fullest else []
        above = max(above, filled)
    return wide_enough[0] if wide_enough else 0


def _fitness(head: list[Record], keys: set[str]) -> tuple[int, bool, float, int]:
    """How well a delimiter reads the first lines: the names that it finds, then how evenly it splits them."""
    header = head[0][1]
    even = sum(len(fields) == len(header) for _, fields in head) / len(head)
    return len(keys & set(map(folded, header))), len(header) > 1, even, len(header)


def records(path: Path, options: Csv, layout: Layout, shown: Path) -> Iterator[Record]:
    """The rows of data, each of the header's width. It names the line of the first that is not."""
    width = len(layout.names)
    line = layout.skip
    with text_of(path, options, shown) as file:
        lines = itertools.chain([file.readline().removeprefix("\ufeff")], file)
        try:
            for end, fields in _reader(
                itertools.islice(lines, layout.skip, None), layout.delimiter, strict=True
            ):
                if "".join(fields).strip():
                    if len(fields) < width or _filled(fields[width:]):
                        raise _ragged(shown, line + 1, fields, layout)
                    yield layout.skip + end, fields[:width]
                line = layout.skip + end
        except csv.Error as error:
            if "field limit" in str(error):
                raise SqlTreeError(
                    f"The row on line {line + 1:,} of {shown} is longer than {LONGEST_LINE:,} bytes, "
                    "which is the limit. Is a quote not closed?"
                ) from error
            raise SqlTreeError(
                f"The row on line {line + 1:,} of {shown} has a quote that is not closed, or text after "
                f'a closing quote. Inside quotes, write a quote twice: "5"" disk". ({error})'
            ) from error


def _ragged(path: Path, line: int, fields: list[str], layout: Layout) -> SqlTreeError:
    text = layout.delimiter.join(fields)
    advice = (
        f"Put quotes around a value that holds {layout.delimiter!r}, or name the header's place with `skip`."
        if len(fields) > len(layout.names)
        else "Complete the row, or remove it if it is a note or a footer."
    )
    return SqlTreeError(
        f"The row on line {line:,} of {path} has {len(fields):,} field{'s' * (len(fields) > 1)}, but "
        f"the header has {len(layout.names):,}: {text if len(text) <= 80 else text[:77] + '...'!r}. {advice}"
    )
