"""Opens any kind of data as a Source."""

import os

import duckdb

from sqltree.data.sources.files import expand, format_of
from sqltree.data.sources.lakes import refuse_lake_files
from sqltree.data.sources.source import Request, Source, listed, refuse_repeated
from sqltree.data.specs import Csv, Data, Excel, Query, Table, label_of, select_of, without_options
from sqltree.engines.base import Engine
from sqltree.engines.duckdb.csv.reader import open_csv
from sqltree.engines.duckdb.read.frames import open_frame
from sqltree.engines.duckdb.read.lineage import definitions, inputs_of
from sqltree.engines.duckdb.read.relations import open_relation
from sqltree.engines.duckdb.read.typed_files import open_json, open_parquet
from sqltree.engines.duckdb.read.workbooks import open_workbooks
from sqltree.errors import SqlTreeError, StatementError


def open_source(engine: Engine, data: Data, request: Request) -> Source:
    if type(data).__module__.startswith("pyspark.sql."):
        raise SqlTreeError("A Spark DataFrame is read where it is. Pass its session as con.")
    if isinstance(data, Table):
        return _open_table(engine, data)
    if isinstance(data, Query):
        return _open_query(engine, data)
    if isinstance(data, duckdb.DuckDBPyRelation):
        return open_relation(engine, data)
    if isinstance(data, Csv | str | os.PathLike | list | tuple):
        return _open_files(engine, data, request)
    return open_frame(engine, data)


def _open_files(engine: Engine, data: object, request: Request) -> Source:
    paths, label = expand(without_options(data))
    by_format = {format_of(path): path for path in paths}
    if by_format.keys() & {"Parquet", "JSON"}:
        refuse_lake_files(paths)
    if isinstance(data, Excel) and (other := min(by_format.keys() - {"Excel"}, default=None)):
        raise SqlTreeError(f"{by_format[other]} is a {other} file, and `sheet` is for Excel workbooks.")
    if len(by_format) > 1:
        raise SqlTreeError(
            f"There are files of different formats in {label}: {listed(map(str, by_format.values()))}. "
            "Choose one kind with a pattern such as '*.parquet'."
        )
    options = data if isinstance(data, Csv) else Csv(paths)
    if "Excel" in by_format:
        return open_workbooks(engine, paths, label, options, request)
    if "CSV" in by_format:
        return open_csv(engine, paths, label, options, request)
    return (open_parquet if "Parquet" in by_format else open_json)(engine, paths, label)


def _open_table(engine: Engine, table: Table) -> Source:
    relation = engine.render("data/table_name.sql", parts=table.parts)
    select, label = f"SELECT * FROM {relation}", label_of(table)
    refusal = f"Cannot read {label}; is con the database that holds it?"
    try:
        types = engine.describe(select)
    except StatementError as error:
        raise SqlTreeError(f"{refusal} {error}") from error
    found = definitions(engine, table.parts[-1])
    if not found:  # DuckDB took the name for a file's, and would read that file with none of our checks.
        raise SqlTreeError(f"{refusal} For a file, pass the path itself.")
    paths, tables = inputs_of(engine, select)
    # A view may cost much to run, or draw random numbers.
    is_table = all(query is None for query in found)
    return Source(relation, types, label, is_cheap=is_table, paths=paths, tables=tables)


def _open_query(engine: Engine, query: Query) -> Source:
    text = select_of(query)
    engine.hide_literals(text)
    select = f"SELECT * FROM (\n{text}\n)"
    try:
        engine.describe(select)  # Only a SELECT can stand in brackets, so nothing else is ever run.
        refuse_repeated([name for name, *_ in engine.rows(f"DESCRIBE (\n{text}\n)")], "the query")
    except StatementError as error:
        raise SqlTreeError(f"Cannot run the query, which must be one SELECT statement. {error}") from error
    try:
        relation = engine.create("query", select)
    except StatementError as error:
        raise SqlTreeError(f"The query failed. {error}") from error
    label = label_of(query)
    paths, tables = inputs_of(engine, select)
    return Source(relation, engine.describe(f"SELECT * FROM {relation}"), label, paths=paths, tables=tables)
