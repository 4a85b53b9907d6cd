"""Opens any kind of data as a Source, with the options that say how its text is read."""

import os
from dataclasses import replace

from sqltree.data.sources.source import Request, Source
from sqltree.data.specs import Csv, Data
from sqltree.data.types.survey import surveyed_with
from sqltree.engines.base import Engine
from sqltree.errors import SqlTreeError


def open_source(engine: Engine, data: Data, request: Request) -> Source:
    if not isinstance(data, Csv):
        return engine.open(data, request)
    source = engine.open(
        data if isinstance(data.path, str | os.PathLike | list | tuple) else data.path, request
    )
    if source.options.delimiter is not None:  # It was read as CSV, under these options.
        return source
    for option in ("delimiter", "encoding", "skip", "header", "sheet"):
        if getattr(data, option, None) != getattr(source.options, option, None):
            raise SqlTreeError(f"`{option}` is for CSV files or workbooks, and {source.label} is neither.")
    missing = {} if data.null_values is None else dict.fromkeys(source.surveys, data.missing_words)
    return replace(
        source, options=data, surveys=surveyed_with(engine, source.relation, source.surveys, missing)
    )
