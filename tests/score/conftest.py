from contextlib import closing

import duckdb
import pytest

from sqltree.engines.connect import connect


@pytest.fixture
def con():
    with closing(duckdb.connect()) as connection:
        yield connection


@pytest.fixture
def engine(con):
    with connect(con) as opened:
        yield opened
