"""Options that several commands take, and their meaning as arguments of the Python API."""

import csv
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

import sqltree
from sqltree.errors import SqlTreeError
from sqltree.secrets import without_password

if TYPE_CHECKING:
    from sqltree.data import Data

DEFAULT_DB = "models.duckdb"


def option(panel: str | None, metavar: str | None, meaning: str, *flags: str) -> Any:
    return typer.Option(
        *flags, metavar=metavar or " ", help=meaning, rich_help_panel=panel, show_default=False
    )


class _Address(str):
    """Shows no password in a message."""

    def __format__(self, spec: str) -> str:
        return without_password(self)


Name = Annotated[str, typer.Argument(metavar="NAME", help="The model's name.")]
Db = Annotated[
    str,
    typer.Option(
        metavar="FILE|URL", parser=_Address, help="The DuckDB file or PostgreSQL URL that holds the models."
    ),
]
Json = Annotated[bool, option(None, None, "Print JSON.", "--json")]
Columns = Annotated[
    list[str] | None, option(None, "LIST", "The data's names for the model's columns, as in age=age_years.")
]
Paths = Annotated[
    list[str] | None,
    typer.Argument(metavar="DATA", help="Parquet, CSV, TSV, JSON Lines or Excel: files, globs or folders."),
]


def items(lists: list[str] | None) -> list[str] | None:
    """The items of a repeatable, comma-separated option. An item that holds a comma goes in double quotes."""
    if lists is None:
        return None
    return [item.strip() for row in csv.reader(lists, skipinitialspace=True) for item in row]


def assignments(texts: list[str] | None, flag: str, example: str) -> dict[str, str] | None:
    """What each NAME=VALUE among `texts` gives."""
    if texts is None:
        return None
    found = {}
    for text in texts:
        name, equals, value = (part.strip() for part in text.partition("="))
        if not (name and equals and value):
            raise SqlTreeError(f"{flag} takes a form such as {example}, and {text!r} is not one.")
        if name in found:
            raise SqlTreeError(f"{flag} names {name!r} twice.")
        found[name] = value
    return found


def renames(lists: list[str] | None) -> dict[str, str] | None:
    return assignments(items(lists), "--columns", "age=age_years,sex=gender")


def given(**options: Any) -> dict[str, Any]:
    """Options that were left out keep the Python API's defaults."""
    return {name: value for name, value in options.items() if value is not None}


_DATABASE, _CSV, _RESOURCES = "Reading from a database", "Reading CSV and Excel", "Resources"
_FOR_ANY_TEXT = {"decimal", "null_values", "date_format", "latest_year"}


@dataclass
class Source:
    table: Annotated[str | None, option(_DATABASE, "NAME", "Read this table in place of DATA.")] = None
    query: Annotated[str | None, option(_DATABASE, "SQL", "Read this query in place of DATA.")] = None
    source_db: Annotated[
        str | None, option(_DATABASE, "FILE|URL", "The database of tables and queries; default: --db.")
    ] = None
    spark: Annotated[
        str | None, option(_DATABASE, "MASTER|URL", "Work in Spark, such as yarn, local[*] or sc://host.")
    ] = None
    sheet: Annotated[str | None, option(_CSV, "NAME", "The sheet of a workbook to read.")] = None
    delimiter: Annotated[str | None, option(_CSV, "TEXT", "What separates fields; \\t is a tab.")] = None
    decimal: Annotated[str | None, option(_CSV, "MARK", "The decimal mark: a point or a comma.")] = None
    encoding: Annotated[str | None, option(_CSV, "CODEC", "Such as cp1252 or gbk; default: UTF-8.")] = None
    skip: Annotated[int | None, option(_CSV, "N", "Lines to pass over before the header.")] = None
    header: Annotated[
        bool | None, option(_CSV, None, "Whether the first row holds names.", "--header/--no-header")
    ] = None
    null_values: Annotated[
        list[str] | None, option(_CSV, "LIST", "The texts that mean missing, in place of NA, ? and the like.")
    ] = None
    date_format: Annotated[str | None, option(_CSV, "FORMAT", "Such as %d/%m/%y.")] = None
    latest_year: Annotated[
        int | None,
        option(_CSV, "YEAR", "The last year that two digits can stand for."),
    ] = None

    @property
    def in_database(self) -> bool:
        return self.table is not None or self.query is not None

    def data(self, paths: list[str] | None) -> "Data":
        named = given(**{"DATA": paths or None, "--table": self.table, "--query": self.query})
        if not named:
            raise SqlTreeError("There is no data to read. Name a file, or give --table or --query.")
        if len(named) > 1:
            raise SqlTreeError(f"{' and '.join(named)} cannot be given together. Choose one.")
        if paths:
            return self.files(paths)
        if flag := min(self._csv_options.keys() - _FOR_ANY_TEXT, default=None):
            raise SqlTreeError(
                f"--{flag} is for CSV files and workbooks, and has no meaning with {next(iter(named))}."
            )
        table = sqltree.Query(self.query or "") if self.table is None else sqltree.Table(self.table)
        return sqltree.Csv(table, **self._csv_options) if self._csv_options else table

    def files(self, paths: list[str]) -> "Data":
        path = paths[0] if len(paths) == 1 else paths
        if self.sheet is not None:
            return sqltree.Excel(path, **self._csv_options)
        return sqltree.Csv(path, **self._csv_options) if self._csv_options else path

    def con(self, db: str, needed: bool = False) -> object:
        """The model database stays closed, and so unlocked, unless it holds the data or is `needed`."""
        if self.spark is not None:
            from sqltree.engines.spark.sessions import start_session

            if self.source_db:
                raise SqlTreeError("--spark and --source-db cannot be given together. Choose one.")
            return start_session(self.spark, with_metastore=needed or self.in_database)
        return self.source_db or (db if needed or self.in_database else None)

    @property
    def _csv_options(self) -> dict[str, Any]:
        options = asdict(self) | {"table": None, "query": None, "source_db": None, "spark": None}
        options["null_values"] = items(self.null_values)
        if self.delimiter:
            options["delimiter"] = self.delimiter.replace("\\t", "\t")
        return given(**options)


@dataclass
class Limits:
    threads: Annotated[int | None, option(_RESOURCES, "N", "Threads to use; default: all cores.")] = None
    memory_limit: Annotated[
        str | None, option(_RESOURCES, "SIZE", "Such as 2GB. Beyond it, work spills to a temporary folder.")
    ] = None


@dataclass
class Weighting:
    weight: Annotated[
        str | None, option(None, "COL", "A column of row weights; default: the model's own, if it is there.")
    ] = None
    no_weight: Annotated[bool, option(None, None, "Count each row once.", "--no-weight")] = False

    def chosen(self) -> str | Literal[False] | None:
        if self.no_weight and self.weight is not None:
            raise SqlTreeError("--weight and --no-weight cannot be given together. Choose one.")
        return False if self.no_weight else self.weight
