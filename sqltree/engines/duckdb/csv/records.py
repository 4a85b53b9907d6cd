"""Reads a CSV file in Python, to mend or name the faults of its form."""

import csv
import gzip
import itertools
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TextIO

from sqltree.data.sources.files import is_gzip
from sqltree.data.specs import NULL_VALUES, Csv
from sqltree.errors import SqlTreeError

LONGEST_LINE = 2_000_000
"""In bytes, as DuckDB has it."""

ALIGNED = "  "
"""As a delimiter, any run of spaces."""

Record = tuple[int, list[str]]
"""The number of the line on which a record ends, and its fields."""

Quoting = Literal["none", "some", "text", "all"]

_IN_QUOTES = "\ufdd0"
"""Marks a word for missing that stood in quotes. Unicode keeps this code for such use within a program."""
_PADDED = "\ufdd1"
"""Stands before the spaces that start a value, which Python's reader would skip as it does before a quote."""


@dataclass(frozen=True, slots=True)
class Layout:
    delimiter: str
    names: tuple[str, ...]
    """As in the header, so a name may be empty."""
    skip: int
    """The lines above the first row of data."""
    is_plain: bool
    """Whether DuckDB can be trusted to read the file as it is, or else to fail."""
    quoting: Quoting
    """Which fields of the first lines stand in quotes."""


@contextmanager
def text_of(path: Path, options: Csv, shown: Path) -> Iterator[TextIO]:
    """Opens `path`, which messages call `shown`."""
    try:
        with (gzip.open if is_gzip(path) else open)(path, "rt", encoding=options.encoding or "utf-8") as file:
            yield file
    except UnicodeError as error:
        raise wrong_encoding(options, shown) from error
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise SqlTreeError(f"{shown} is truncated, or is not a gzip file. ({error})") from error


def wrong_encoding(options: Csv, shown: Path) -> SqlTreeError:
    return SqlTreeError(
        f"{shown} is not {(options.encoding or 'utf-8').upper()} text. Save it as CSV UTF-8, or name its "
        "encoding, such as encoding='cp1252' (Western Windows), 'gbk', 'utf-16' or 'utf-16-le'."
    )


def split(lines: Iterable[str], delimiter: str, strict: bool) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    if delimiter == ALIGNED:
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=delimiter[0], skipinitialspace=delimiter != " ", strict=strict)
    return ((reader.line_num, fields) for fields in reader)


def is_blank(fields: Sequence[str]) -> bool:
    return not "".join(fields).strip()


def tidy(path: Path, copy: Path, options: Csv, layout: Layout, shown: Path, empty_rows: bool) -> Layout:
    """Writes the rows of data in a form that DuckDB reads. Words for missing keep their quotes, or none."""
    words = {word: word for word in NULL_VALUES} | {_IN_QUOTES + word: f'"{word}"' for word in NULL_VALUES}

    def cell(field: str) -> str:
        if word := words.get(field.lstrip(" ")):
            # DuckDB is told of bare words after one space.
            return f" {word}" if field.startswith(" ") else word
        return '"' + field.replace('"', '""') + '"'

    with copy.open("w", encoding="utf-8", newline="") as file:
        for _, fields in records(path, options, layout, shown, empty_rows):
            file.write(",".join(map(cell, fields)) + "\n")
    return Layout(",", layout.names, 0, True, layout.quoting)


def records(
    path: Path, options: Csv, layout: Layout, shown: Path, empty_rows: bool = False
) -> Iterator[Record]:
    """The rows of data, each of the header's width. It names the line of the first that is not.

    `empty_rows` keeps a row of empty cells, unless it is padding at the end.
    """
    width = len(layout.names)
    line, n_empty = layout.skip, 0
    with text_of(path, options, shown) as file:
        lines = itertools.chain([file.readline().removeprefix("\ufeff")], file)
        below = _marked(itertools.islice(lines, layout.skip, None), layout.delimiter[0])
        try:
            for end, marked in split(below, layout.delimiter, strict=True):
                fields = [field.replace(_PADDED, "") for field in marked]
                if is_blank(fields):
                    if empty_rows and max(len(fields), 1) >= width:
                        n_empty += 1
                else:
                    if len(fields) < width or not is_blank(fields[width:]):
                        raise _ragged_row_error(shown, line + 1, fields, layout)
                    yield from itertools.repeat((line, [""] * width), n_empty)
                    yield layout.skip + end, fields[:width]
                    n_empty = 0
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


def _marked(lines: Iterable[str], delimiter: str) -> Iterator[str]:
    """Python's reader does not tell which fields stood in quotes, or after spaces."""
    edge, words = re.escape(delimiter), "|".join(map(re.escape, NULL_VALUES))
    quoted = re.compile(rf'((?:^|{edge}) *")(?=(?:{words})"(?:{edge}|$))')
    padded = re.compile(rf'(^|{edge})(?= +(?![ "]))')
    for line in lines:
        marked = quoted.sub(rf"\1{_IN_QUOTES}", line) if '"' in line else line
        is_padded = delimiter != " " and (line.startswith(" ") or f"{delimiter} " in line)
        yield padded.sub(rf"\1{_PADDED}", marked) if is_padded else marked


def _ragged_row_error(path: Path, line: int, fields: list[str], layout: Layout) -> SqlTreeError:
    text = layout.delimiter[0].join(fields).replace(_IN_QUOTES, "")
    advice = "Complete the row, or remove it if it is a note or a footer."
    if layout.delimiter[0] == " ":
        advice = (
            "Spaces separate this file's columns, so a value that holds one needs quotes, and a missing "
            "value needs a word such as NA. Or save it with commas or tabs as the delimiter."
        )
    elif len(fields) > len(layout.names):
        advice = (
            f"Put quotes around a value that holds {layout.delimiter!r}, or name the header's place with "
            "`skip`. If every row starts with its name, start the header with a delimiter."
        )
    return SqlTreeError(
        f"The row on line {line:,} of {path} has {len(fields):,} field{'s' if len(fields) > 1 else ''}, "
        f"but the header has {len(layout.names):,}: "
        f"{text if len(text) <= 80 else text[:77] + '...'!r}. {advice}"
    )
