"""Opens tables, queries, DataFrames and Parquet paths in Spark."""

from __future__ import annotations

import os
import re
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sqltree.data.sources.lakes import lake_error, refuse_lake_files
from sqltree.data.sources.source import Source, refuse_repeated
from sqltree.data.specs import PathLike, Query, Table, label_of, select_of, tables_in
from sqltree.engines.spark.failures import translated
from sqltree.engines.spark.sessions import is_spark
from sqltree.errors import SqlTreeError, StatementError
from sqltree.secrets import without_password

if TYPE_CHECKING:
    from sqltree.engines.spark.engine import SparkEngine

_TEXT_FILE = r"(?i).*\.(csv|tsv|tab|txt|json|jsonl|ndjson)(\.gz)?"
_PLACE = ("_sqltree_path", "_sqltree_file", "_sqltree_row")


def open_source(engine: SparkEngine, data: Any) -> Source:
    """Anything but a table or files may cost much to compute or draw random numbers, and so is read once."""
    label, is_cheap, in_order = _label(data), False, None
    try:
        with translated():
            if isinstance(data, Table):
                name = engine.render("data/table_name.sql", parts=data.parts)
                frame = engine.caller.table(name)
                is_cheap = engine.caller.catalog.getTable(name).tableType in ("MANAGED", "EXTERNAL")
            elif isinstance(data, Query):  # Only a SELECT can stand in brackets, so nothing else is ever run.
                engine.hide_literals(data.sql)
                frame = engine.caller.sql(f"SELECT * FROM (\n{select_of(data)}\n)")
            elif is_spark(data, "DataFrame"):
                frame = data
            else:
                placed, is_cheap = _read_parquet(engine, _names(data)), True
                frame, in_order = placed.drop(*_PLACE), placed.sort(*_PLACE).drop(*_PLACE)
            if frame.isStreaming:
                raise SqlTreeError(f"Cannot read {label}: it is a stream, which has no end.")
            refuse_repeated(frame.columns, label)
            relation = engine.register("source", frame, in_order)
            types = engine.describe(f"SELECT * FROM {relation}")
    except StatementError as error:
        rule = ", which must be one SELECT statement" if isinstance(data, Query) else ""
        raise SqlTreeError(f"Spark cannot read {label}{rule}. {error}") from error
    tables: tuple[str, ...] = (data.name,) if isinstance(data, Table) else ()
    if isinstance(data, Query):
        tables = tables_in(data.sql)
    return Source(relation, types, label, is_cheap=is_cheap, tables=tables)


def spark_path(path: PathLike) -> str:
    """A URL as it is. Spark's own working directory may not be ours."""
    name = os.fspath(path)
    return name if re.match(r"\w{2,}:/", name) else str(Path(os.path.expanduser(name)).absolute())  # noqa: PTH111


def escaped(path: str) -> str:
    """Spark reads every path as a pattern, but a[1].parquet is that file."""
    return re.sub(r"([\\*?\[\]{}])", r"\\\1", path)


def _label(data: Any) -> str:
    if isinstance(data, Table | Query):
        return label_of(data)
    if is_spark(data, "DataFrame"):
        return "the DataFrame"
    names = [without_password(name) for name in _names(data)]
    return ", ".join(names) if len(names) <= 3 else f"{names[0]} and {len(names) - 1:,} more"


def _names(data: Any) -> list[str]:
    items = list(data) if isinstance(data, list | tuple) else [data]
    names = [os.fspath(item) if isinstance(item, str | os.PathLike) else "" for item in items]
    if any(re.fullmatch(_TEXT_FILE, name) for name in names):
        raise SqlTreeError(
            "On Spark, files must be Parquet. Read text with spark.read and pass the DataFrame, "
            "or leave Spark out."
        )
    if not names or not all(names):
        raise SqlTreeError(
            f"Spark cannot read this {type(data).__name__}. Pass a Spark DataFrame (from "
            "spark.createDataFrame, say), a Parquet path, or a sqltree.Table or Query."
        )
    return list(dict.fromkeys(names))


def _lake_advice(folder: str, kind: str) -> str:
    return f"Name the table with sqltree.Table(...), or load it with spark.read.format({kind.lower()!r})."


def _refuse_lake(engine: SparkEngine, path: str) -> None:
    """For a URL or a pattern, whose folders only Spark can look into."""
    parts = path.rstrip("/").split("/")
    for depth in range(3 if "://" in path else 2, len(parts) + 1):
        folder = "/".join(parts[:depth])
        for kind, mark in (("Delta", "_delta_log"), ("Iceberg", "metadata/*.metadata.json")):
            try:
                with translated():
                    engine.caller.read.format("binaryFile").load(f"{folder}/{mark}").inputFiles()
            except StatementError:  # It is not there, or the folder is closed to us.
                continue
            raise lake_error(without_password(folder), kind, _lake_advice)


def _read_parquet(engine: SparkEngine, names: list[str]) -> Any:
    """The rows, each with its `_PLACE`: Spark reads the largest file first, and answers keep input order."""
    frames = []
    for position, name in enumerate(names):
        path = spark_path(name)
        if without_password(path) != path:
            engine.secrets.append(path)
        if os.path.exists(path):  # noqa: PTH110
            refuse_lake_files([Path(path, "any")], _lake_advice)
            path = escaped(path)
        else:
            _refuse_lake(engine, path)
        place = engine.render("spark/file_place.sql", position=position, names=_PLACE).splitlines()
        frames.append(engine.caller.read.option("mergeSchema", "true").parquet(path).selectExpr("*", *place))
    return reduce(lambda first, second: first.unionByName(second, allowMissingColumns=True), frames)
