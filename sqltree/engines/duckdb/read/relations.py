"""Opens a DuckDB relation, of the engine's own database or of another."""

import duckdb

from sqltree.data.sources.source import Source, refuse_repeated
from sqltree.engines.base import Engine
from sqltree.engines.duckdb.failures import translated
from sqltree.engines.duckdb.read.lineage import inputs_of
from sqltree.errors import SqlTreeError, StatementError

_LOST_IN_ARROW = ("HUGEINT", "UHUGEINT", "UUID", "ENUM")


def open_relation(engine: Engine, data: duckdb.DuckDBPyRelation) -> Source:
    """It is run once, as a query is, since it may cost much or draw random numbers."""
    label = "the relation"
    try:
        with translated():
            refuse_repeated(data.columns, label)
            paths, tables = inputs_of(engine, data.sql_query())
        relation = _copied(engine, data)
    except StatementError as error:
        raise SqlTreeError(f"Cannot read {label}. {error}") from error
    return Source(relation, engine.describe(f"SELECT * FROM {relation}"), label, paths=paths, tables=tables)


def _copied(engine: Engine, data: duckdb.DuckDBPyRelation) -> str:
    """A relation does not tell its connection. That of another database runs there, and streams its rows."""
    try:
        name = engine.register("relation", data)
    except StatementError:
        with translated():
            name = engine.register("relation", data.__arrow_c_stream__())
    types = dict(zip(data.columns, map(str, data.types), strict=True))
    casts = {column: kind for column, kind in types.items() if kind.partition("(")[0] in _LOST_IN_ARROW}
    try:
        return engine.create("relation", engine.render("duckdb/read/retyped.sql", relation=name, casts=casts))
    finally:
        engine.drop(name)
