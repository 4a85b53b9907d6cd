"""A whole SELECT around exported expressions, from a table or from a template's reference to one."""

import re
from collections.abc import Mapping

from sqltree.data import Table
from sqltree.model import Model
from sqltree.score.compile.names import added_name, is_column
from sqltree.sql.dialects import Dialect

_TEMPLATE = re.compile(r"\{\{.*\}\}", re.DOTALL)


def named(model: Model, dialect: Dialect, expressions: Mapping[str, str]) -> str:
    """`expressions` are keyed by the names that their columns should have."""
    return ",\n".join(
        f"{sql} AS {dialect.identifier(added_name(model, dialect, name))}"
        for name, sql in expressions.items()
    )


def select(model: Model, dialect: Dialect, added: str, table: str) -> str:
    """`added` are the `named` expressions."""
    text = jinja_text(added) if is_template(table) else added
    return f"SELECT *,\n{text}\nFROM {source(model, dialect, table)}"


def is_template(table: object) -> bool:
    return isinstance(table, str) and bool(_TEMPLATE.search(table))


def source(model: Model, dialect: Dialect, table: str) -> str:
    if is_template(table):
        name, last_words = table, re.findall(r"""['"](\w+)['"]""", table)[-1:]
    else:
        name, last_words = table_name(dialect, table), Table(table).parts[-1].split(".")[-1:]
    return name + "".join(alias(model, dialect, each) for each in last_words)


def table_name(dialect: Dialect, table: str, suffix: str = "") -> str:
    parts = Table(table).parts
    return ".".join(
        (dialect.quoted if f'"{part}"' in table else dialect.identifier)(part + suffix * (at == len(parts)))
        for at, part in enumerate(parts, 1)
    )


def alias(model: Model, dialect: Dialect, table: str) -> str:
    return " AS sqltree_input" if dialect.hides_column_by_table and is_column(model, table) else ""


def jinja_text(text: str) -> str:
    """A template that gives exactly this text. Jinja would turn a carriage return into a line feed."""
    return text.translate({ord("{"): "{{ '{' }}", ord("\r"): "{{ '\\r' }}"})
