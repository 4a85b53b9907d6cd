"""Turns a template of `sql_templates/` into the text of a statement for one engine."""

import functools
import json
import math
from collections.abc import Sequence
from typing import Any

import jinja2

from sqltree.sql.dialects import dialect_named

_spelling = functools.cache(dialect_named)
"""Names and text are quoted as in exported SQL."""


def identifier(name: str, dialect: str = "duckdb") -> str:
    return _spelling(dialect).quoted(name)


def literal(value: object, dialect: str = "duckdb") -> str:
    """None, a bool, an int, a float (always read as DOUBLE) or a str."""
    if value is None:
        return "NULL"
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, int):
        return str(value)
    if isinstance(value, float):
        text = repr(float(value))
        if not math.isfinite(value):
            return f"CAST('{text}' AS DOUBLE)"
        return text if "e" in text else text + "e0"
    if not isinstance(value, str):
        raise TypeError(f"No SQL literal for a {type(value).__name__}")
    return _spelling(dialect).text(value)


def added(terms: Sequence[str], separator: str = " + ") -> str:
    """A sum in runs of 32, since an engine counts each `+` of a run as a level of depth."""
    while len(terms) > 32:
        terms = [f"({separator.join(terms[at : at + 32])})" for at in range(0, len(terms), 32)]
    return separator.join(terms)


@functools.cache
def _environment(dialect: str) -> jinja2.Environment:
    """A file under `sql_templates/<dialect>/` overrides the shared file of the same name.

    Where it says `{% include shared %}`, that file's text stands, so it can redefine single macros.
    """
    shared = jinja2.PackageLoader("sql_templates", ".")
    overrides = jinja2.FunctionLoader(lambda name: _override(shared, dialect, name))
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([overrides, shared]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters["identifier"] = functools.partial(identifier, dialect=dialect)
    environment.filters["literal"] = functools.partial(literal, dialect=dialect)
    environment.filters["type"] = _spelling(dialect).type_name
    environment.filters["sum_of"] = lambda items, term: added([term.format(each) for each in items])
    # DuckDB's settings can change the default direction and the place of NULLs.
    environment.filters["ascending"] = lambda keys: f"{keys},".replace(",", " ASC NULLS LAST,")[:-1]
    environment.filters["json"] = json.dumps
    return environment


def _override(loader: jinja2.BaseLoader, dialect: str, name: str) -> str:
    def source(path: str) -> str:
        return loader.get_source(jinja2.Environment(), path)[0]

    before, marker, after = source(f"{dialect}/{name}").partition("{% include shared %}")
    return before + (source(name) if marker else "") + after


def render(template: str, dialect: str = "duckdb", /, **values: Any) -> str:
    return _environment(dialect).get_template(template).render(values).strip()


def macros(template: str, dialect: str = "duckdb") -> Any:
    """A template's macros, as functions that give text."""
    return _environment(dialect).get_template(template).module
