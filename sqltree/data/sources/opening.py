"""Opens any kind of data as a Source."""

from sqltree.data.sources.source import Source, Wanted
from sqltree.data.specs import Data
from sqltree.engines.base import Engine


def open_source(engine: Engine, data: Data, wanted: Wanted) -> Source:
    return engine.open(data, wanted)
