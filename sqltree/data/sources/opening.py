"""Opens any kind of data as a Source."""

from sqltree.data.sources.source import Request, Source
from sqltree.data.specs import Data
from sqltree.engines.base import Engine


def open_source(engine: Engine, data: Data, request: Request) -> Source:
    return engine.open(data, request)
