"""A PostgreSQL URL, any ADBC connection, a psycopg connection, or a SQLAlchemy engine or connection."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from sqltree.engines.base import Engine, Trace
from sqltree.engines.connect import Limits
from sqltree.engines.duckdb.connection import open_engine
from sqltree.store.catalog import Access, Catalog

URL_SCHEME = re.compile(r"postgres(ql)?(\+\w+)?://", re.IGNORECASE)
"""SQLAlchemy names its driver after a plus."""

_CLIENTS = ("adbc_driver_manager", "psycopg", "psycopg2", "sqlalchemy")


def client_of(con: object) -> str | None:
    """The package that made the connection, which can be told without importing any."""
    packages = [each.__module__.partition(".")[0] for each in type(con).__mro__]
    return next((package for package in packages if package in _CLIENTS), None)


def accepts(con: object, data: object) -> bool:
    return bool(URL_SCHEME.match(con) if isinstance(con, str) else client_of(con))


@contextmanager
def connect(
    con: object, data: object, limits: Limits, trace: Trace | None, writable: bool
) -> Iterator[Engine]:
    from sqltree.engines.server.clients import open_session

    with open_session(con, writable) as session:
        from sqltree.engines.server.engine import ServerEngine

        with open_engine(None, limits, trace, False, partial(ServerEngine, session)) as engine:
            yield engine


@contextmanager
def catalog(db: object, access: Access) -> Iterator[Catalog]:
    from sqltree.engines.server.clients import open_session

    with open_session(db, writable=access != "read") as session:
        from sqltree.engines.server.catalog import open_catalog

        with open_catalog(session, access) as opened:
            yield opened
