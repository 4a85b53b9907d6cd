"""The stored tables in PostgreSQL's current schema, where each save or drop is one transaction."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from sqltree.engines.base import Row
from sqltree.engines.server.postgres import PostgresSession, type_name
from sqltree.engines.server.session import Session
from sqltree.errors import SqlTreeError, StatementError
from sqltree.model import Model
from sqltree.score.compile.conditions import Conditions
from sqltree.score.export.ensemble import EnsembleExport, inlined_if_small
from sqltree.score.export.tree import TreeExport
from sqltree.sql.dialects import dialect_named
from sqltree.store.catalog import FUNCTIONS, Access, Catalog, function_bodies

_LONGEST_NAME = 63 - len("sqltree_probability_")
_DUCKDB_TYPES = {"text": "VARCHAR", "character varying": "VARCHAR", "double precision": "DOUBLE"}


class PostgresCatalog(Catalog):
    dialect = "postgres"
    _engine: PostgresSession

    def _existing_columns(self) -> set[Row]:
        return {
            (table, column, _DUCKDB_TYPES.get(kind, kind.removesuffix(" without time zone").upper()))
            for table, column, kind in self._engine.run("server/postgres/existing_columns.sql")
        }

    def check_free(self, name: str, replace: bool) -> None:
        if len(name.encode()) > _LONGEST_NAME:
            raise SqlTreeError(
                f"In PostgreSQL a model's name has at most {_LONGEST_NAME} bytes, so that the names of its "
                "functions fit. Choose a shorter one."
            )
        super().check_free(name, replace)
        self._engine.check_can_create(self._engine.current_schema(), "a model")

    def save(self, name: str, model: Model, replace: bool) -> None:
        self.check_free(name, replace)
        bodies = function_bodies(model, name, _body)
        staged, earlier = self.stage(model), self.stage_upgrade()
        self.upgrade(earlier)
        self.drop(self.find(name) or name, keeps=bodies)
        self.add(name, staged)
        for kind, body in bodies.items():
            is_number = kind == "probability" or model.task == "regression"
            returns = type_name("DOUBLE" if is_number else model.target.sql_type)
            self._set_function(kind, name, body=body, returns=returns)
        tables = [table for each in (staged, *earlier.values()) for table in each.values()]
        self._engine.execute(f"DROP TABLE {', '.join(tables)}")

    def drop(self, name: str, keeps: Mapping[str, str] = {}) -> None:
        """A function that is about to be replaced stays, since views may call it."""
        self.remove(name)
        for kind in FUNCTIONS:
            if kind not in keeps:
                self._set_function(kind, name, body=None)

    def _set_function(self, kind: str, name: str, body: str | None, returns: str | None = None) -> None:
        """In lower case, so that it can be called without quotes."""
        session = self._engine
        function = session.name_of([session.current_schema(), f"sqltree_{kind}_{name.lower()}"])
        if body is None or session.run(
            "server/postgres/returns_other.sql", function=function, returns=returns
        ):
            session.execute(f"DROP FUNCTION IF EXISTS {function}(anyelement)")
        if body is not None:
            session.run("server/postgres/function.sql", function=function, body=body, returns=returns)


def _body(model: Model, position: int | None) -> str:
    dialect = dialect_named("postgres")
    conditions = Conditions(model, dialect, lambda column: f"input_row.{dialect.identifier(column.name)}")
    export = (
        EnsembleExport(model, conditions, inlined_if_small(model, conditions))
        if model.ensemble
        else TreeExport(model, conditions, model.is_fractional)
    )
    return export.prediction() if position is None else export.number(position)


@contextmanager
def open_catalog(session: Session, access: Access) -> Iterator[Catalog]:
    """Writers take a lock before they look at the tables, so two at once lose nothing. Readers share it."""
    if not isinstance(session, PostgresSession):
        raise SqlTreeError(
            f"Models are kept in DuckDB, PostgreSQL or Spark, and not in {session.vendor}. "
            "Use the path of a DuckDB file."
        )
    try:
        with session.reading() if access == "read" else session.writing():
            session.run("server/postgres/lock_models.sql", is_shared=access == "read")
            yield PostgresCatalog(session)
    except StatementError as error:
        raise SqlTreeError(
            f"Cannot {'read' if access == 'read' else 'change'} the models. {error}"
        ) from error
