"""The rules of docs/architecture.md that a program can check."""

import ast
import re
from pathlib import Path

import jinja2.meta
import pytest

from tests.reference import ROOT

LAYERS = [
    "__main__",
    "sklearn",
    "cli",
    "api",
    "backend",
    "store",
    "importing",
    "learn",
    "score",
    "data",
    "present",
    "sql",
    "model",
    "secrets",
    "errors",
]
"""A module imports only from its own layer and those after it. Each folder of engines/ is a backend, and the
interface that they share is of one layer with the data that it opens.
"""
PARTS = {
    "learn": "fit refit notices histogram tree prune exact matrix quantiles held_out problem folds monotonic "
    "target options core",
    "score": "export evaluate run explain compile",
}
"""Inside these layers too, a part imports only from those after it."""
BACKENDS = sorted(path.parent.name for path in (ROOT / "sqltree/engines").glob("*/backend.py"))

SOURCES = {
    path.relative_to(ROOT / "sqltree"): path.read_text("utf-8")
    for path in sorted((ROOT / "sqltree").rglob("*.py"))
}
TEMPLATES = {
    path.relative_to(ROOT / "sql_templates"): path.read_text("utf-8")
    for path in sorted((ROOT / "sql_templates").rglob("*.sql"))
}


def imports(source):
    """Each imported name, as its dotted parts."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from ((prefix + alias.name).split(".") for alias in node.names)


def layer(parts):
    """Of a module's path within the package. What the package itself exports comes from the API."""
    first = parts[0].removesuffix(".py") if parts else "api"
    if first == "engines":
        return "backend" if parts[1] in BACKENDS else "data"
    return first if first in LAYERS else "api"


def test_imports_run_down_the_layers():
    upward = [
        (str(path), ".".join(name))
        for path, source in SOURCES.items()
        if str(path) != "__init__.py"
        for package, *name in imports(source)
        if package == "sqltree" and LAYERS.index(layer(name)) < LAYERS.index(layer(path.parts))
    ]
    assert upward == []


@pytest.mark.parametrize("package", PARTS)
def test_imports_run_one_way_inside(package):
    parts = PARTS[package].split()
    upward = [
        (str(path), ".".join(name))
        for path, source in SOURCES.items()
        if path.parts[0] == package and path.parts[1] != "__init__.py"
        for name in imports(source)
        if name[:2] == ["sqltree", package]
        and parts.index(name[2]) < parts.index(path.parts[1].removesuffix(".py"))
    ]
    assert upward == []


def asks_which_engine(source):
    """Whether it imports a backend or a database's client, or compares an engine's name with anything."""
    clients = ("duckdb", "pyspark", "py4j", "psycopg", "sqlalchemy", "adbc")
    for package, *name in imports(source):
        if package.startswith(clients) or (package == "sqltree" and layer(name) == "backend"):
            return True
    comparisons = (ast.unparse(node) for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Compare))
    return any(re.search(r"engine\.(dialect|title)\b|type\(\S*engine\)", each) for each in comparisons)


def test_nothing_outside_the_backends_asks_which_engine_it_has():
    outside = {str(path): source for path, source in SOURCES.items() if layer(path.parts) != "backend"}
    del outside["cli/options.py"]  # For --spark, it starts the session that a program would bring.
    assert [path for path, source in outside.items() if asks_which_engine(source)] == []


def test_each_way_to_ask_is_found():
    assert asks_which_engine("from sqltree.engines.spark.sessions import is_spark")
    assert asks_which_engine("import duckdb")
    assert asks_which_engine("if self.engine.dialect in names: pass")
    assert not asks_which_engine("from sqltree.engines.base import Engine; dialect_named(engine.dialect)")


def test_only_a_backend_names_its_own_templates():
    own = re.compile(rf"[\"']({'|'.join(BACKENDS)})/\S+\.sql")
    texts = {path: text for path, text in SOURCES.items() if layer(path.parts) != "backend"}
    texts |= {path: text for path, text in TEMPLATES.items() if path.parts[0] not in BACKENDS}
    assert [path for path, text in texts.items() if own.search(text)] == []


def test_statistics_are_in_templates_and_not_in_python():
    strings = {path: str(list(strings_in(ast.parse(source)))) for path, source in SOURCES.items()}
    assert [path for path, text in strings.items() if re.search("GROUP BY|PARTITION BY", text)] == []


def test_each_sort_in_duckdb_names_its_direction():
    """A connection's default_order would reverse it."""
    unnamed = [
        (str(path), keys)
        for path, text in TEMPLATES.items()
        for keys in re.findall("ORDER BY (.*)", text)
        if path.parts[0] != "spark" and not re.search("ASC|DESC|ascending|directed", keys)
    ]
    assert unnamed == []


def test_no_source_file_is_over_400_lines():
    assert [path for path, source in SOURCES.items() if source.count("\n") > 400] == []


def test_each_template_opens_with_a_comment():
    assert [path for path, text in TEMPLATES.items() if not text.startswith("{#")] == []


def strings_in(code):
    """What the code's strings can spell in full. A field of an f-string is None."""
    docstrings = {node.value for node in ast.walk(code) if isinstance(node, ast.Expr)}
    formatted = [node.values for node in ast.walk(code) if isinstance(node, ast.JoinedStr)]
    partial = docstrings.union(*formatted)
    for node in ast.walk(code):
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in partial:
            yield (node.value,)
    for parts in formatted:
        yield tuple(part.value if isinstance(part, ast.Constant) else None for part in parts)


def unused(templates, sources):
    """The templates that no string of the code names, nor any template that is itself used.

    An f-string names those whose remaining parts are strings of the code too. A file in `spark/` goes by the
    name of the shared file that it replaces.
    """
    strings = {parts for source in sources for parts in strings_in(ast.parse(source))}
    words = {parts[0] for parts in strings if len(parts) == 1}
    patterns = [
        re.compile("".join("(.+)" if part is None else re.escape(part) for part in parts))
        for parts in strings
        if parts and (parts[-1] or "").endswith(".sql")
    ]

    def is_named(name):
        matches = filter(None, (pattern.fullmatch(name) for pattern in patterns))
        return any(words.issuperset(match.groups()) for match in matches)

    names = {path: {path.as_posix(), path.as_posix().removeprefix("spark/")} for path in templates}
    used = [path for path in templates if any(map(is_named, names[path]))]
    for path in used:
        imported = set(jinja2.meta.find_referenced_templates(jinja2.Environment().parse(templates[path])))
        used += [each for each in templates if names[each] & imported and each not in used]
    return sorted(path.as_posix() for path in templates if path not in used)


def test_each_template_is_used():
    assert unused(TEMPLATES, SOURCES.values()) == []


def test_an_unused_template_is_found():
    source = '''
"""a/in_docstring.sql"""
render("a/named.sql", "see a/in_message.sql")  # a/in_comment.sql
render(f"losses/{choose('huber')}.sql")
'''
    used = {"a/named.sql": '{% import "a/imported.sql" as it %}{# a/in_comment.sql #}'}
    used |= dict.fromkeys(["a/imported.sql", "spark/a/named.sql", "losses/huber.sql"], "")
    orphans = {"a/orphan.sql": '{% include "a/of_orphan.sql" %}'}
    orphans |= dict.fromkeys(["a/of_orphan.sql", "b/named.sql", "spark/a/gone.sql", "losses/hinge.sql"], "")
    orphans |= dict.fromkeys(["a/in_docstring.sql", "a/in_message.sql", "a/in_comment.sql"], "")
    assert unused({Path(name): text for name, text in (used | orphans).items()}, [source]) == sorted(orphans)
