"""The names around exported expressions: of their columns, and of a table or a template for one."""

import re
from collections.abc import Mapping

from sqltree.data import Table
from sqltree.model import Model
from sqltree.score.compile.names import added_name, is_column
from sqltree.sql.dialects import Dialect

_TEMPLATE = re.compile(r"\{\{.*\}\}", re.DOTALL)


def named(model: Model, dialect: Dialect, expressions: Mapping[str, str]) -> list[str]:
    """`expressions` are keyed by the names that their columns should have."""
    return [
        f"{sql} AS {dialect.identifier(added_name(model, dialect, name))}"
        for name, sql in expressions.items()
    ]


def is_template(table: object) -> bool:
    return isinstance(table, str) and bool(_TEMPLATE.search(table))


def source(model: Model, dialect: Dialect, table: str) -> str:
    if is_template(table):
        name, last_words = table, re.findall(r"""['"](\w+)['"]""", table)[-1:]
    else:
        name, last_words = table_name(dialect, table), Table(table).parts[-1].split(".")[-1:]
    return name + "".join(alias(model, dialect, each) for each in last_words)


def table_name(dialect: Dialect, table: str, suffix: str = "") -> str:
    """With a `suffix`, it is a new table beside that one."""
    *schema, last = parts = Table(table).parts
    names = [*schema, dialect.column_name(last + suffix) if suffix else last]
    spellers = (dialect.quoted if f'"{part}"' in table else dialect.identifier for part in parts)
    return ".".join(spell(name) for spell, name in zip(spellers, names, strict=True))


def alias(model: Model, dialect: Dialect, table: str) -> str:
    return " AS sqltree_input" if dialect.hides_column_by_table and is_column(model, table) else ""


def jinja_text(text: str) -> str:
    """A template that gives exactly this text. Jinja would turn a carriage return into a line feed."""
    return text.translate({ord("{"): "{{ '{' }}", ord("\r"): "{{ '\\r' }}"})
