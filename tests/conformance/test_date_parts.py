"""Each engine's spelling of each part of a date, against Python's."""

from datetime import UTC, datetime, timedelta

import pytest
import sqlglot

from sqltree.model import Column
from sqltree.model.columns import DATE_PARTS
from sqltree.sql.dialects import dialect_named
from tests.conformance.engines import ZONED

LAST_MOMENT = datetime(2023, 12, 31, 23, 59, 59, 999_999)
MOMENTS = [LAST_MOMENT + timedelta(days=29 * at, hours=5 * at) for at in range(15)]


@pytest.mark.parametrize("sql_type", ["DATE", "TIMESTAMP", ZONED])
def test_parts(runner, sql_type):
    origin = Column("at", "date" if sql_type == "DATE" else "timestamp", sql_type)
    parts = [part for part in DATE_PARTS if part != "hour" or sql_type != "DATE"]
    values = [
        {"DATE": each.date(), "TIMESTAMP": each, ZONED: each.replace(tzinfo=UTC)}[sql_type]
        for each in MOMENTS
    ]
    runner.load([origin], [{"at": value} for value in [*values, None]])
    dialect = dialect_named(runner.dialect)
    columns = [Column(part, "numeric", "INTEGER", origin=origin, part=part) for part in parts]
    found = runner.select([dialect.date_part(column, dialect.identifier("at")) for column in columns])
    expected = [
        [(at.month + 2) // 3, at.month, at.day, at.isoweekday(), at.hour][: len(parts)] for at in MOMENTS
    ]
    assert found == [*expected, [None] * len(parts)]


@pytest.mark.parametrize("name", ["snowflake", "tsql"])
@pytest.mark.parametrize("part", DATE_PARTS)
def test_the_dialects_that_no_engine_here_runs_parse(name, part):
    column = Column(part, "numeric", "INTEGER", origin=Column("at", "timestamp", ZONED), part=part)
    dialect = dialect_named(name)
    parsed = sqlglot.parse_one(f"SELECT {dialect.date_part(column, dialect.identifier('at'))}", name)
    assert [each.name.lower() for each in parsed.find_all(sqlglot.exp.Column)] == ["at"]
