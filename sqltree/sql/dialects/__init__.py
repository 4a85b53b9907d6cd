"""How each engine spells names and constants so that it reads them exactly."""

from sqltree.errors import SqlTreeError, unknown
from sqltree.sql.dialects.base import Dialect, Tuning
from sqltree.sql.dialects.embedded import DuckDB, SQLite
from sqltree.sql.dialects.plain import Plain
from sqltree.sql.dialects.servers import TSQL, MySQL, Postgres
from sqltree.sql.dialects.warehouses import BigQuery, ClickHouse, Snowflake, Spark

__all__ = ["DIALECTS", "STYLES", "Dialect", "Tuning", "dialect_named", "exact_style"]

_EXACT = (DuckDB, SQLite, Postgres, MySQL, ClickHouse, Spark, BigQuery, Snowflake, TSQL)
_PLAIN = tuple(type(f"Plain{each.__name__}", (Plain, each), {"engine": each()}) for each in _EXACT)
_STYLED = {"exact": _EXACT, "plain": _PLAIN}
DIALECTS = tuple(dialect.name for dialect in _EXACT)
STYLES = tuple(_STYLED)


def dialect_named(
    name: str, style: str = "exact", case_sensitive: bool | None = None, tuning: Tuning | None = None
) -> Dialect:
    if name not in DIALECTS:
        raise unknown("dialect", name, DIALECTS)
    if style not in STYLES:
        raise unknown("style", style, STYLES)
    if not isinstance(case_sensitive, bool | None):
        raise SqlTreeError(f"case_sensitive must be True or False, not {case_sensitive!r}.")
    dialect: Dialect = _STYLED[style][DIALECTS.index(name)]()
    if case_sensitive is not None:
        dialect.case_sensitive = case_sensitive
    dialect.tuning = tuning or dialect.tuning
    return dialect


def exact_style(dialect: Dialect) -> Dialect:
    return dialect_named(dialect.name, "exact", dialect.case_sensitive, dialect.tuning)
