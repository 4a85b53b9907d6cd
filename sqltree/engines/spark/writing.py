"""Has Spark's executors write a query's rows to a table or a folder of Parquet files."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING

from sqltree.data.sources.source import Source, listed
from sqltree.data.specs import PathLike, Table
from sqltree.engines.spark.failures import translated
from sqltree.engines.spark.reading import escaped, spark_path
from sqltree.errors import SqlTreeError, StatementError
from sqltree.secrets import without_password

if TYPE_CHECKING:
    from sqltree.engines.spark.engine import SparkEngine


def check_output(engine: SparkEngine, output: object, replace: bool, source: Source | None) -> None:
    if isinstance(output, Table):
        label, files = f"The table {output.name}", _table_files(engine, output)
        inputs = [_identity(engine, Table(name)) for name in (source.tables if source else ())]
        is_input = files is not None and _identity(engine, output) in inputs
    elif isinstance(output, str | os.PathLike) and re.search(r"(?i)\.parquet/?$", os.fspath(output)):
        label, files, is_input = without_password(output), _folder_files(engine, output) or None, False
    else:
        raise SqlTreeError(
            "On Spark, the output must be a table, or a path that ends in .parquet, "
            "which becomes a folder of files."
        )
    if files and source:
        with translated():
            is_input |= not set(files).isdisjoint(engine.session.table(source.relation).inputFiles())
    if is_input:
        raise SqlTreeError(f"{label} is also an input, and inputs are never changed. Write somewhere else.")
    if files is not None and not replace:
        raise SqlTreeError(
            f"{label} already exists. Use replace=True to overwrite it, or write somewhere else."
        )


def write_output(engine: SparkEngine, select: str, output: PathLike | Table, replace: bool) -> int:
    """Spark deletes what it overwrites before it begins, so there the new rows are computed first."""
    if replace:
        select = f"SELECT * FROM {engine.create('output', select)}"
    try:
        with engine.query(select) as rows:
            if isinstance(output, Table):
                rows.write.saveAsTable(_name(engine, output), mode="overwrite" if replace else "error")
                engine.caller.catalog.refreshTable(_name(engine, output))
                return int(engine.session.table(_name(engine, output)).count())
            # A write that failed leaves an empty folder, which is not in the way.
            rows.write.parquet(spark_path(output), mode="overwrite" if replace else "append")
            return int(engine.session.read.parquet(escaped(spark_path(output))).count())
    except StatementError as error:
        label = f"the table {output.name}" if isinstance(output, Table) else without_password(output)
        raise SqlTreeError(f"Cannot write {label}. {error}") from error


def _name(engine: SparkEngine, table: Table) -> str:
    return engine.render("data/table_name.sql", parts=table.parts)


def _identity(engine: SparkEngine, table: Table) -> object:
    """What all the spellings of a table's name share; None if there is no such table."""
    with translated():
        if not engine.session.catalog.tableExists(_name(engine, table)):
            return None
        found = engine.session.catalog.getTable(_name(engine, table))
    return found.catalog, found.namespace, found.name.lower()


def _table_files(engine: SparkEngine, table: Table) -> list[str] | None:
    """None if the table does not exist, but could."""
    catalog, schema = engine.session.catalog, table.parts[:-1]
    with translated():
        if schema and not catalog.databaseExists(engine.render("data/table_name.sql", parts=schema)):
            raise SqlTreeError(f"Cannot write the table {table.name}: there is no schema {listed(schema)}.")
        if not catalog.tableExists(_name(engine, table)):
            return None
        if catalog.getTable(_name(engine, table)).tableType in ("TEMPORARY", "VIEW"):
            raise SqlTreeError(f"Cannot write the table {table.name}: a view has that name. Use another.")
        return list(engine.session.table(_name(engine, table)).inputFiles())


def _folder_files(engine: SparkEngine, folder: PathLike) -> list[str]:
    if without_password(folder) != str(folder):
        engine.secrets.append(str(folder))
    reader = engine.session.read.format("binaryFile").option("recursiveFileLookup", "true")
    try:
        with translated():
            return list(reader.load(escaped(spark_path(folder))).inputFiles())
    except StatementError as error:
        if "PATH_NOT_FOUND" in str(error):
            return []
        raise SqlTreeError(f"Cannot write {without_password(folder)}. {error}") from error
