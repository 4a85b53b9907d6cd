"""Each test has a schema of its own in the PostgreSQL that .ci/servers starts."""

import importlib.util
import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.reference import absent


def require(*modules):
    for module in modules:
        if importlib.util.find_spec(module) is None:
            absent(f"{module} is not installed (it is in the extra 'engines')")


@dataclass
class Server:
    url: str
    schema: str
    connection: object

    def __call__(self, sql):
        cursor = self.connection.execute(sql)
        return cursor.fetchall() if cursor.description else []

    def load(self, name, frame):
        import pyarrow
        from adbc_driver_postgresql import dbapi

        with dbapi.connect(self.url, autocommit=True) as con, con.cursor() as cursor:
            cursor.adbc_ingest(name, pyarrow.table(frame))

    @property
    def tables(self):
        return sorted(
            name for (name,) in self(f"SELECT tablename FROM pg_tables WHERE schemaname = '{self.schema}'")
        )


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def pg():
    require("psycopg", "adbc_driver_postgresql")
    import psycopg

    if not (address := os.environ.get("SQLTREE_TEST_POSTGRES")):
        absent("PostgreSQL was not run: SQLTREE_TEST_POSTGRES names no server (see .ci/servers)")
    schema = f"s{uuid.uuid4().hex[:12]}"
    url = f"{address}?application_name={schema}&options=-csearch_path%3D{schema}%20-cTimeZone%3DAsia/Kolkata"
    with psycopg.connect(url, autocommit=True, application_name="test") as connection:
        connection.execute(f"CREATE SCHEMA {schema}")
        yield Server(url, schema, connection)
        connection.execute(f"DROP SCHEMA {schema} CASCADE")


@pytest.fixture
def reader(pg):
    """The URL of a role that may do nothing but use the schema."""
    pg(f"CREATE ROLE {pg.schema} LOGIN; GRANT USAGE ON SCHEMA {pg.schema} TO {pg.schema}")
    pg(f"ALTER ROLE {pg.schema} SET default_transaction_read_only = on")
    yield f"{pg.url}&user={pg.schema}"
    pg(f"DROP OWNED BY {pg.schema}; DROP ROLE {pg.schema}")


@dataclass
class OwnServer:
    """One that asks for a password, and that a test may stop."""

    folder: Path
    programs: Path
    port: int
    password = "s3cr3t/p@ss"

    def url(self, password=None):
        return f"postgresql://analyst{f':{password}' if password else ''}@127.0.0.1:{self.port}/postgres"

    def run(self, program, *arguments):
        user = "postgres" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
        command = [self.programs / program, "-D", self.folder / "data", *arguments]
        subprocess.run(command, user=user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)

    def start(self):
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off"
        self.run("pg_ctl", "start", "--wait", "--log=log", "-o", options)

    def stop(self):
        self.run("pg_ctl", "stop", "--mode=immediate")


@pytest.fixture(scope="module")
def own_server():
    require("psycopg", "adbc_driver_postgresql")
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if initdb is None:
        absent("PostgreSQL is not installed")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        server = OwnServer(Path(folder), Path(initdb).parent, port)
        if os.geteuid() == 0:
            shutil.chown(folder, "postgres")
        Path(folder, "password").write_text(server.password)
        login = ("--username=analyst", "--pwfile=password", "--auth=scram-sha-256")
        server.run("initdb", *login, "--encoding=UTF8", "--locale=C", "--no-sync")
        server.start()
        yield server
        server.stop()
