"""From whatever names a server to a session in it. A password goes to the driver, and nowhere else."""

from __future__ import annotations

import importlib
import os
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, unquote, urlencode

from sqltree.engines.server.backend import URL_SCHEME, client_of
from sqltree.errors import SqlTreeError
from sqltree.secrets import without_password
from sqltree.sql.render import render

if TYPE_CHECKING:
    from sqltree.engines.server.session import Session

_PARAMETERS = {"fallback_application_name": "sqltree", "keepalives_idle": "30", "connect_timeout": "15"}
"""Unless the user sets them. By libpq's own defaults, a server that is gone would be awaited for hours."""


@contextmanager
def open_session(con: Any, writable: bool) -> Iterator[Session]:
    """An ADBC connection is used as it is. For another client's, a second session is opened like it."""
    _require("pyarrow")
    _require("adbc_driver_manager")
    from sqltree.engines.server.postgres import PostgresSession
    from sqltree.engines.server.session import Session
    from sqltree.engines.server.sqlite import SQLiteSession

    if client_of(con) == "adbc_driver_manager":
        if not hasattr(con, "adbc_connection"):
            raise SqlTreeError("Pass the ADBC connection that the driver's dbapi.connect returns.")
        vendor = Session.vendor_of(con)
        yield {"PostgreSQL": PostgresSession, "SQLite": SQLiteSession}.get(vendor, Session)(con, vendor)
        return
    url, settings = (con, {}) if isinstance(con, str) else _like(con, writable)
    with closing(PostgresSession(_connected(url), "PostgreSQL")) as session:
        for name, value in settings.items():
            session.run("server/postgres/setting.sql", name=name, value=value)
        yield session


def _require(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise SqlTreeError(
            "A database server needs the extra sqltree[postgres]: pip install adbc-driver-postgresql pyarrow."
        ) from error


def _connected(given: str) -> Any:
    from sqltree.engines.server.session import message_of
    from sqltree.engines.server.waiting import awaited, in_thread

    dbapi = _require("adbc_driver_postgresql.dbapi")
    url = URL_SCHEME.sub("postgresql://", given, count=1)
    rest = url.removeprefix("postgresql://")
    # libpq would take a part of such a password for the host, and look it up.
    if "@" in re.sub(r"^[^@/?]*@", "", rest).partition("?")[0] or re.search(r"%(?![0-9a-fA-F]{2})", rest):
        raise SqlTreeError(
            f"Cannot read the URL of {without_password(url)}. In a password, write @ as %40, / as %2F, "
            "? as %3F and % as %25. Or leave it out, and set PGPASSWORD or use a password file."
        )
    added = {
        name: value
        for name, value in _PARAMETERS.items()
        if f"{name}=" not in url and f"PG{name.upper()}" not in os.environ
    }
    full = url + ("&" if "?" in url else "?") + urlencode(added) if added else url
    try:
        return awaited(in_thread(lambda: dbapi.connect(full, autocommit=True)))
    except dbapi.Error as error:
        message = message_of(error)
    # libpq quotes the parts of a URL that it cannot read.
    passwords = re.findall(r"^[^:@]*:(.*)@", rest) + re.findall(r"password=(.*)", rest)
    for part in (part for password in passwords for part in re.split(r"[&=@/?]", password) if part):
        message = re.sub(rf"(?<!\w)({re.escape(part)}|{re.escape(unquote(part))})(?!\w)", "...", message)
    raise SqlTreeError(f"Cannot connect to {without_password(url)}. {message}")


def _like(con: Any, writable: bool) -> tuple[str, dict[str, str]]:
    """The URL of a psycopg or SQLAlchemy connection, and the settings and role that its session has set."""
    if client_of(con) == "sqlalchemy" and hasattr(con, "raw_connection"):
        try:
            pooled = con.raw_connection()
        except Exception as error:  # Whatever its driver raises.
            raise SqlTreeError(f"The SQLAlchemy engine cannot connect. {error}") from None
        with closing(pooled):
            return _like(pooled.driver_connection, writable)
    if client_of(con) == "sqlalchemy" and hasattr(con, "engine"):
        return _like(con.connection.driver_connection, writable)
    if (
        client_of(con) not in ("psycopg", "psycopg2")
        or not hasattr(con, "info")
        or "Async" in type(con).__name__
    ):
        raise SqlTreeError(
            f"sqltree cannot work through this {type(con).__module__}.{type(con).__name__}. Pass a "
            "postgresql:// URL, or for another database the connection of its ADBC driver."
        )
    if con.closed:
        raise SqlTreeError("The connection is closed. Open it again, or pass a postgresql:// URL.")
    was_idle = con.info.transaction_status == 0
    try:
        with con.cursor() as cursor:
            cursor.execute(render("server/postgres/session_settings.sql"))
            rows = [tuple(row.values()) if isinstance(row, dict) else row for row in cursor.fetchall()]
    except importlib.import_module(str(client_of(con))).Error as error:
        raise SqlTreeError(f"The connection cannot be used. {error}") from None
    if was_idle:
        con.rollback()
    settings = dict(rows)
    if settings.pop("has_changes") == "true" or (writable and not was_idle):
        raise SqlTreeError(
            "The connection is inside a transaction, whose changes sqltree's own session would not see and "
            "whose locks it would wait for. Commit or roll back first."
        )
    parameters = con.info.get_parameters() if client_of(con) == "psycopg" else con.info.dsn_parameters
    if con.info.password:
        parameters = parameters | {"password": con.info.password}
    return "postgresql://?" + urlencode(parameters, quote_via=quote), settings
