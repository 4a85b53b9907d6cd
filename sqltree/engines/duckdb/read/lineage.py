"""The files and tables that a query reads, through views too, so that no output replaces one of them."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from sqltree.data.sources.files import expand
from sqltree.engines.base import Engine
from sqltree.errors import SqlTreeError
from sqltree.sql.render import identifier

_VIEW_HEAD = r'(?:"[^"]*"|[^"])*? AS '


def definitions(engine: Engine, name: str) -> list[str | None]:
    """For everything of this name, in any schema: a view's query, or None for a table."""
    found = engine.run("duckdb/read/definitions.sql", name=name)
    return [None if sql is None else re.sub(_VIEW_HEAD, "", sql, count=1) for (sql,) in found]


def inputs_of(engine: Engine, select: str) -> tuple[tuple[Path, ...], tuple[str, ...]]:
    tables: set[tuple[str, ...]] = set()
    texts: set[str] = set()
    pending = [select]
    while pending:
        engine.hide_literals(select := pending.pop())
        [(syntax,)] = engine.run("duckdb/read/syntax.sql", select=select)
        for node in _nodes(json.loads(syntax)):
            if node.get("type") == "TABLE_FUNCTION":
                texts |= {inner["text"] for inner in _nodes(node) if inner.get("kind") == "STRING"}
            elif node.get("type") == "BASE_TABLE":
                parts = tuple(node["qualified_name"]["path"])
                if parts not in tables:
                    tables.add(parts)
                    found = definitions(engine, parts[-1])
                    pending += filter(None, found)
                    if not found:  # As in FROM 'sales.csv'.
                        texts.add(".".join(parts))
    paths: list[Path] = []
    for text in texts:
        if Path(text).suffix or "*" in text:
            with suppress(SqlTreeError):
                paths += expand(text)[0]
    return tuple(paths), tuple(".".join(map(identifier, parts)) for parts in tables)


def _nodes(syntax: object) -> Iterator[dict[str, Any]]:
    pending = [syntax]
    while pending:
        node = pending.pop()
        if isinstance(node, dict):
            yield node
            pending += node.values()
        elif isinstance(node, list):
            pending += node
