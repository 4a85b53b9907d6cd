"""Puts rows into a table `t` of each engine, and runs queries on it.

Rows go in as parameters or Parquet, never through the spelling that is under test. Each engine is set up as
awkwardly as a user's may be: a time zone other than UTC, and text columns that ignore case if it has any.
"""

import math
import sqlite3
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from unittest import mock
from urllib.parse import urlsplit

import duckdb

from sqltree.model import Column
from sqltree.score import to_sql
from tests import models, walker

ROW = Column("row_id", "numeric", "INTEGER")
ZONED = "TIMESTAMP WITH TIME ZONE"
ZONE = timezone(timedelta(hours=5, minutes=30))


def quoted(name, quote):
    return quote + name.replace(quote, quote * 2) + quote


class Runner:
    quote = '"'
    lacks = ("TIMESTAMP_NS",)

    def holds(self, column):
        return column.sql_type not in self.lacks

    def held(self, value):
        """The nearest value that the engine can hold."""
        return value

    def load(self, columns, rows):
        """Returns the rows as they are held."""
        held = [{name: self.held(value) for name, value in row.items()} for row in rows]
        self.create([ROW, *columns], [{ROW.name: at, **row} for at, row in enumerate(held)])
        return held

    def select(self, expressions):
        listed = ",\n".join(f"{sql} AS answer{at}" for at, sql in enumerate(expressions))
        return [list(row[1:]) for row in sorted(self.query(f"SELECT row_id,\n{listed}\nFROM t"))]

    def execute(self, statement):
        self.query(statement)

    def label(self, value):
        """A class as the engine's client gives it back."""
        return value


class DuckDB(Runner):
    dialect = "duckdb"
    lacks = ()

    def __init__(self):
        self.connection = duckdb.connect()
        self.query("SET TimeZone = 'Asia/Kolkata'; SET default_collation = 'nocase'")

    def create(self, columns, rows):
        models.load(self.connection, "t", columns, rows)

    def query(self, sql):
        return self.connection.execute(sql).fetchall()


class ByParameters(Runner):
    mark = "%s"

    def create(self, columns, rows):
        self.query("DROP TABLE IF EXISTS t")
        declared = (f"{quoted(c.name, self.quote)} {self.types.get(c.sql_type, c.sql_type)}" for c in columns)
        self.query(f"CREATE TEMPORARY TABLE t ({', '.join(declared)})")
        values = [[self.parameter(row[c.name]) for c in columns] for row in rows]
        self.connection.cursor().executemany(
            f"INSERT INTO t VALUES ({', '.join([self.mark] * len(columns))})", values
        )

    def parameter(self, value):
        return value

    def query(self, sql):
        cursor = self.connection.cursor()
        cursor.execute(sql)
        return list(cursor.fetchall()) if cursor.description else []


class SQLite(ByParameters):
    dialect, mark = "sqlite", "?"
    lacks = ("DECIMAL(38,20)",)

    def __init__(self):
        self.connection = sqlite3.connect(":memory:", isolation_level=None)
        self.types = {"VARCHAR": "TEXT COLLATE NOCASE"}

    def parameter(self, value):
        if isinstance(value, datetime):
            return (value.astimezone(ZONE) if value.tzinfo else value).isoformat()
        return value.isoformat() if isinstance(value, date | time) else self.label(value)

    def label(self, value):
        return (
            float(value) if isinstance(value, Decimal) else str(value) if isinstance(value, date) else value
        )


class Postgres(ByParameters):
    dialect = "postgres"

    def __init__(self, address):
        import psycopg

        self.connection = psycopg.connect(address, autocommit=True)
        self.types = {"DOUBLE": "float8", "FLOAT": "float4", "VARCHAR": "text COLLATE pg_temp.nocase"}
        self.query("SET TimeZone = 'Asia/Kolkata'")
        self.query(
            "CREATE COLLATION pg_temp.nocase "
            "(provider = icu, locale = 'und-u-ks-level1', deterministic = false)"
        )


class MySQL(ByParameters):
    dialect, quote = "mysql", "`"

    def __init__(self, address):
        import pymysql

        url = urlsplit(address)
        self.connection = pymysql.connect(
            host=url.hostname,
            port=url.port,
            user=url.username,
            password=url.password or "",
            database=url.path[1:],
        )
        self.types = {
            "VARCHAR": "VARCHAR(100) CHARACTER SET utf8mb4",
            "TIMESTAMP": "DATETIME(6)",
            ZONED: "TIMESTAMP(6) NULL",
            "TIME": "TIME(6)",
        }
        self.query("SET time_zone = '+05:30'")

    def query(self, sql):
        return super().query(sql.replace("DROP TABLE IF", "DROP TEMPORARY TABLE IF"))

    def execute(self, statement):
        super().query(statement)

    def held(self, value):
        is_too_early = isinstance(value, datetime) and value.tzinfo and value.year < 1970
        return None if is_too_early or (isinstance(value, float) and not math.isfinite(value)) else value

    def parameter(self, value):
        return value.astimezone(ZONE) if isinstance(value, datetime) and value.tzinfo else value


class BigQuery(Runner):
    """ZetaSQL, Google's reference implementation of BigQuery's language."""

    dialect, quote = "bigquery", "`"
    zone = "America/Los_Angeles"

    def __init__(self):
        from zetasql import types
        from zetasql.core import ZetaSqlLocalService, wasm_client

        config = wasm_client.Config()
        config.cache = True  # Compiling its WebAssembly takes half a minute.
        with mock.patch.object(wasm_client, "Config", lambda: config):
            self.service = ZetaSqlLocalService.get_instance()
        self.language = types.LanguageOptions.maximum_features()
        self.language.product_mode = types.ProductMode.PRODUCT_EXTERNAL
        self.types = {"TIMESTAMP": "DATETIME", ZONED: "TIMESTAMP", "DECIMAL(38,20)": "BIGNUMERIC"}
        self.types |= {"DECIMAL(6,2)": "NUMERIC", "DATE": "DATE", "TIME": "TIME"}

    def create(self, columns, rows):
        """Its tables take only the simplest types from Python, so `t` casts the others from text."""
        from zetasql import api, types

        kinds = {
            "DOUBLE": "DOUBLE",
            "FLOAT": "DOUBLE",
            "INTEGER": "INT64",
            "BIGINT": "INT64",
            "BOOLEAN": "BOOL",
        }
        table, listed = api.TableBuilder("cells"), []
        for at, column in enumerate(columns):
            table.add_column(f"c{at}", types.TypeKind[f"TYPE_{kinds.get(column.sql_type, 'STRING')}"])
            value = (
                f"CAST(c{at} AS {self.types[column.sql_type]})" if column.sql_type in self.types else f"c{at}"
            )
            listed.append(value + " AS `" + column.name.replace("`", r"\`") + "`")
        self.with_t = f"WITH t AS (SELECT {', '.join(listed)} FROM cells)\n"
        functions = types.ZetaSQLBuiltinFunctionOptions(language_options=self.language)
        self.catalog = (
            api.CatalogBuilder("c").add_table(table.build()).with_builtin_functions(functions).build()
        )
        self.cells = api.create_table_content(
            [[self.parameter(row[c.name]) for c in columns] for row in rows]
        )

    def parameter(self, value):
        if isinstance(value, Decimal):
            return f"{value:f}"
        return value.isoformat() if isinstance(value, date | time) else value

    def execute(self, statement):
        """It keeps no tables, so one that is created becomes a step of later queries."""
        if statement.startswith("CREATE TABLE "):
            self.with_t += ", {} AS ({})\n".format(*statement.removeprefix("CREATE TABLE ").split(" AS\n", 1))

    def query(self, sql):
        from zetasql import types

        answer = self.service.evaluate_query(
            sql=self.with_t + sql,
            options=types.AnalyzerOptions(language_options=self.language, default_timezone=self.zone),
            simple_catalog=self.catalog,
            table_content={"cells": self.cells},
        )
        rows = answer.content.to_proto().table_data.row if answer.content else []
        return [tuple(map(self.answer, row.cell)) for row in rows]

    def answer(self, cell):
        kind = cell.WhichOneof("value")
        if kind == "numeric_value":
            return Decimal(int.from_bytes(cell.numeric_value, "little", signed=True)).scaleb(-9)
        if kind == "date_value":
            return date(1970, 1, 1) + timedelta(cell.date_value)
        return kind and getattr(cell, kind)


class ByParquet(Runner):
    def write(self, columns, rows):
        self.count = getattr(self, "count", 0) + 1
        path = self.folder / f"{self.count}.parquet"
        with duckdb.connect() as connection:
            models.load(connection, "t", columns, rows)
            connection.execute(f"COPY t TO '{path}'").fetchall()
        return path


class ClickHouse(ByParquet):
    dialect, quote = "clickhouse", "`"
    lacks = ()

    def __init__(self, folder):
        from chdb.session import Session

        self.folder, self.connection = folder, Session()

    def create(self, columns, rows):
        """Naive times are given as text, which the server reads in its own zone, as it does a user's."""
        types = {"TIMESTAMP": "DateTime64(6)", "TIMESTAMP_NS": "DateTime64(9)", "TIME": "Time64(6)"}
        stored = [Column(c.name, "categorical", "VARCHAR") if c.sql_type in types else c for c in columns]
        types[ZONED] = "DateTime64(6, 'Asia/Kolkata')"
        listed = ", ".join(
            f"CAST({name} AS Nullable({types[c.sql_type]})) AS {name}" if c.sql_type in types else name
            for c in columns
            for name in [quoted(c.name, "`")]
        )
        source = f"file('{self.write(stored, rows)}')"
        self.connection.query(f"CREATE OR REPLACE TABLE t ENGINE = Memory AS SELECT {listed} FROM {source}")

    def execute(self, statement):
        self.connection.query(statement)

    def query(self, sql):
        table = self.connection.query(sql, "ArrowTable")
        return list(zip(*(column.to_pylist() for column in table.columns), strict=True))


class Spark(ByParquet):
    dialect, quote = "spark", "`"
    lacks = ("TIMESTAMP_NS", "TIME")

    def __init__(self, session, folder):
        self.folder, self.session = folder, session.newSession()
        self.session.conf.set("spark.sql.session.timeZone", "Asia/Kolkata")

    def create(self, columns, rows):
        frame = self.session.read.parquet(str(self.write(columns, rows)))
        texts = {c.name: frame[quoted(c.name, "`")] for c in columns if c.sql_type == "VARCHAR"}
        folded = {name: column.cast("STRING COLLATE UTF8_LCASE") for name, column in texts.items()}
        frame.withColumns(folded).createOrReplaceTempView("t")

    def query(self, sql):
        # As docs/export.md advises: Spark would spend minutes on compiling a long expression as one method.
        self.session.conf.set("spark.sql.codegen.wholeStage", len(sql) < 50_000)
        return [tuple(row) for row in self.session.sql(sql).collect()]


def check(runner, model, rows, *, blend=True, outputs=("prediction", "node", "probability"), style="exact"):
    """Runs the model's SQL on rows that `runner.load` returned, against the walker's answers."""
    oracles = {
        "prediction": lambda row: runner.label(walker.predict(model, row, blend)),
        "node": lambda row: walker.apply(model, row),
        "probability": lambda row: walker.predict_proba(model, row, blend)[-1],
    }
    outputs = [output for output in outputs if model.classes or output != "probability"]
    found = runner.select(
        to_sql(
            model,
            runner.dialect,
            output,
            label=model.classes[-1] if output == "probability" else None,
            blend=blend,
            style=style,
        )
        for output in outputs
    )
    if style == "plain":  # Its numbers are decimals in most engines.
        found = [[float(each) if isinstance(each, Decimal) else each for each in row] for row in found]
    expected = [[oracles[output](row) for output in outputs] for row in rows]
    wrong = [
        (row, got, want)
        for row, got, want in zip(rows, found, expected, strict=True)
        if not walker.agree(got, want)
    ]
    assert rows
    assert not wrong, f"{len(wrong)} of {len(rows)} rows differ in {outputs}; the first:\n{wrong[0]}"
    return found
