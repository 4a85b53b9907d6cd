"""What scoring needs of a server that can run a model's exported SQL where the rows are."""

from collections.abc import Callable
from typing import NamedTuple

from sqltree.data.sources.source import Source
from sqltree.engines.base import Row
from sqltree.sql.dialects import Dialect


class Remote(NamedTuple):
    """All its statements run in one transaction."""

    dialect: Dialect
    source: Source
    """Its relation is in the server's SQL."""
    run: Callable[..., list[Row]]
    """Like `Engine.run`."""
    typed: Callable[[str, str], str]
    """An expression as the server's nearest type to one of DuckDB's."""
    write: Callable[[str], int]
    """Makes the output table of a query's rows, and returns their number."""
