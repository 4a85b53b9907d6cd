"""The ways to name data that a path or a DataFrame cannot express."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields
from typing import Any, Protocol

import pandas as pd

from sqltree.errors import SqlTreeError
from sqltree.secrets import without_literals

PathLike = str | os.PathLike[str]

SPREADSHEET_ERRORS = (
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!"),
    *("#NV", "#WERT!", "#BEZUG!", "#ZAHL!", "#VALEUR!", "#NOMBRE!", "#¡DIV/0!", "#¡VALOR!", "#¡REF!", "#N/D"),
)
NULL_VALUES = ("NA", "N/A", "n/a", "?", "NULL", "null", "NaN", "nan", "<NA>", r"\N", *SPREADSHEET_ERRORS)

_NAME_PART = r'"(?:[^"]|"")+"|`(?:[^`]|``)+`|[^."`]+'


@dataclass(frozen=True, slots=True)
class Table:
    """A table or view of `con`: `name`, `schema.name` or `database.schema.name`.

    Put double quotes around a part that itself holds a dot.
    """

    name: str

    def __post_init__(self) -> None:
        pattern = rf"({_NAME_PART})(\.({_NAME_PART})){{0,2}}"
        if not isinstance(self.name, str) or not re.fullmatch(pattern, self.name):
            raise SqlTreeError(f"{self.name!r} is not a table name. Write it as 'name' or 'schema.name'.")

    @property
    def parts(self) -> list[str]:
        """The parts of the name, without their quotes."""
        return [
            part[1:-1].replace(part[0] * 2, part[0]) if part[0] in '"`' else part.strip()
            for part in re.findall(_NAME_PART, self.name)
        ]


@dataclass(frozen=True, slots=True)
class Query:
    """A SELECT statement, which is run once through `con`."""

    sql: str = field(repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.sql, str) or not self.sql.strip():
            raise SqlTreeError(f"A query must be the text of a SELECT statement, not {self.sql!r}.")


def select_of(query: Query) -> str:
    """Its text without a closing semicolon, so that it can stand in brackets."""
    return re.sub(r";\s*(--[^\n']*\s*)*$", "", query.sql.strip())


def label_of(data: Table | Query) -> str:
    """What messages and stored models call it."""
    if isinstance(data, Table):
        return f"the table {data.name}"
    text = without_literals(select_of(data))
    return f"the query {text}" if len(text) <= 200 else "the query"


def tables_in(select: str) -> tuple[str, ...]:
    part = r'(?:"[^"]+"|`[^`]+`|\w+)'
    return tuple(re.findall(rf"(?i)\b(?:FROM|JOIN)\s+({part}(?:\.{part}){{0,2}})", select))


@dataclass(frozen=True, slots=True)
class Csv:
    """Delimited text, with the options that cannot be told from the file.

    The text columns of any other data are read as cells of CSV are, so in place of a path it takes any data,
    with `decimal`, `null_values`, `date_format` and `latest_year`.

    Args:
        path: A path, glob, folder or list of paths.
        delimiter: One character. By default a comma, semicolon, tab or bar, whichever the header uses.
        decimal: "." or ",". The other one is then taken to separate thousands.
        encoding: Any Python codec, such as "cp1252", "gbk" or "utf-16". By default UTF-8.
        skip: The number of lines above the header. By default a title is recognised and skipped.
        header: False where the first row is data. The columns are then named column0, column1, ...
        null_values: The words for a missing value, in place of NA, ?, NULL and the like. An empty cell and
            a spreadsheet's error are always missing.
        date_format: How dates are written, such as "%d/%m/%Y".
        latest_year: The last year that two digits can stand for. By default the column's years stay together.
    """

    path: "PathLike | Sequence[PathLike] | Frame | Table | Query"
    _: KW_ONLY
    delimiter: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    skip: int | None = None
    header: bool = True
    null_values: str | Sequence[str] | None = None
    date_format: str | None = None
    latest_year: int | None = None

    def __post_init__(self) -> None:
        if self.delimiter in (r"\t", "tab"):  # As a tab is typed on a command line.
            object.__setattr__(self, "delimiter", "\t")
        delimiter = self.delimiter
        is_character = isinstance(delimiter, str) and len(delimiter) == 1 and delimiter not in '"\r\n'
        self._require("delimiter", is_character, "one character, such as ';'")
        self._require("decimal", self.decimal in (".", ","), "'.' or ','")
        self._require("encoding", _is_text_codec(self.encoding), "a Python codec, such as 'cp1252' or 'gbk'")
        self._require("skip", type(self.skip) is int and self.skip >= 0, "a number of lines")
        self._require("header", isinstance(self.header, bool), "True or False")
        words = self.null_values
        are_words = isinstance(words, Sequence) and all(isinstance(word, str) for word in words)
        self._require("null_values", are_words, "a list of words, such as ['NA', '-999']")
        is_format = isinstance(self.date_format, str) and "%" in self.date_format
        self._require("date_format", is_format, "a format such as '%d/%m/%Y'")
        is_year = type(self.latest_year) is int and 1000 <= self.latest_year <= 9999
        self._require("latest_year", is_year, "a year of four digits")

    def _require(self, option: str, holds: bool, expected: str) -> None:
        value = getattr(self, option)
        if not holds and (value is not None or option == "header"):
            raise SqlTreeError(f"{option} must be {expected}, not {value!r}.")

    def on_sheet(self, sheet: str | int | None) -> "Excel":
        return Excel(**{each.name: getattr(self, each.name) for each in fields(Csv)}, sheet=sheet)

    @property
    def given_words(self) -> list[str]:
        given = self.null_values or ()
        return [word.strip() for word in ([given] if isinstance(given, str) else given)]

    @property
    def missing_words(self) -> list[str]:
        """With a whole number such as -999 also as programs print it among fractions, and the reverse."""
        words = NULL_VALUES if self.null_values is None else self.given_words
        wholes = filter(None, (re.fullmatch(r"(-?(0|[1-9]\d*))([.,]00?)?", word) for word in words))
        others = [whole[1] + zeros for whole in wholes for zeros in ("", ".0", ",0", ".00", ",00")]
        return list(dict.fromkeys(["", *words, *others, *SPREADSHEET_ERRORS]))


@dataclass(frozen=True)
class Excel(Csv):
    """A sheet of a workbook. It is read as the CSV file that it would be saved as, and takes `Csv`'s options.

    Args:
        sheet: Its name, or its position from 0. By default the first that has the columns that are needed.
    """

    _: KW_ONLY
    sheet: str | int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require("sheet", type(self.sheet) in (str, int), "a sheet's name, or its position from 0")


def _is_text_codec(name: Any) -> bool:
    try:
        "".encode(name)
    except (LookupError, TypeError, ValueError):
        return False
    return True


class ArrowStream(Protocol):
    """A Polars or Arrow table, a DuckDB relation, or anything else that exports Arrow data."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


@dataclass(frozen=True, slots=True)
class Renamed:
    """Data to score, with its `names` for those columns that the model calls otherwise."""

    data: "Data"
    names: Mapping[str, str]


Frame = pd.DataFrame | ArrowStream
Data = PathLike | Sequence[PathLike] | Frame | Table | Query | Csv | Renamed


def without_options(data: object) -> object:
    return data.path if isinstance(data, Csv) else data
