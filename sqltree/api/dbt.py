"""Puts a model's dbt files in their places, all or none."""

import os
import re
import tempfile
import warnings
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import asdict
from pathlib import Path

from sqltree.engines.connect import connect
from sqltree.errors import SqlTreeError, SqlTreeWarning
from sqltree.model import Model
from sqltree.score.export.dbt import Additions, DbtFiles, reference
from sqltree.score.export.exporter import Export

_PROJECT = "dbt_project.yml"


def write_dbt(
    model: Model,
    names: Mapping[str, str],
    export: Export,
    folder: object,
    name: object,
    additions: Additions,
    macro: bool,
    replace: bool,
    *,
    ref: object,
    source: object,
) -> list[Path]:
    if not isinstance(folder, str | os.PathLike) or not os.fspath(folder):
        raise SqlTreeError(f"The output must be the path of a dbt project's folder, not {folder!r}.")
    if not isinstance(name, str) or not re.fullmatch(r"\w+", name, re.ASCII):
        raise SqlTreeError(f"A name in dbt must be of ASCII letters, digits and underscores, not {name!r}.")
    flags = {"macro": macro, "replace": replace, **asdict(additions)}
    for flag, value in flags.items():
        if flag not in ("reasons", "method", "codes") and not isinstance(value, bool):
            raise SqlTreeError(f"{flag} must be True or False, not {value!r}.")
    rows = None if macro and ref is None and source is None else reference(ref, source)
    with connect(None) as engine, warnings.catch_warnings():
        warnings.simplefilter("ignore", SqlTreeWarning)  # Probes have unseen categories on purpose.
        files = DbtFiles(engine, model, names, export, name, additions)
    try:
        models, macros, tests = _folders(Path(folder).expanduser())
        texts = {macros / f"sqltree_{name}.sql": files.macro()}
        if macro or rows is None:
            scored, texts[macros / f"sqltree_{name}.yml"] = None, files.macro_yaml()
        else:
            scored = f"{name}_scored" if name.casefold() == rows.table.casefold() else name
            texts[models / f"{scored}.sql"] = files.model(rows)
            texts[models / f"{scored}.yml"] = files.model_yaml(scored)
        texts[tests / f"{name}_matches_sqltree.sql"] = files.test(scored)
        _write(texts, replace)
    except OSError as error:
        raise SqlTreeError(f"Cannot write in {folder}: {error.strerror}.") from error
    return list(texts)


def _folders(folder: Path) -> list[Path]:
    """Those of models, macros and tests. `folder` is a project, a folder of its models, or a new place."""
    whole = folder.resolve()
    root = next((each for each in (whole, *whole.parents) if (each / _PROJECT).is_file()), None)
    if root is None:
        return [folder / kind for kind in ("models", "macros", "tests")]
    settings = (root / _PROJECT).read_text("utf-8", "replace")
    models, macros, tests = (
        [(root / each).resolve() for each in _paths(settings, kind)] for kind in ("model", "macro", "test")
    )
    is_among_models = any(whole.is_relative_to(each) for each in models)
    if whole != root and not (is_among_models or whole in (*macros, *tests)):
        raise SqlTreeError(
            f"dbt would not look in {folder}. Write to the project's folder, {root}, or to one of its models."
        )
    return [whole if is_among_models else models[0], macros[0], tests[0]]


def _paths(settings: str, kind: str) -> list[str]:
    """A list such as `test-paths: ["checks"]`, or the same on lines of its own."""
    found = re.search(
        rf"^{kind}-paths *:\s*(\[.*?\]|(?:\s*-[^\n]*)+)", re.sub(r"#.*", "", settings), re.M | re.S
    )
    paths = (
        [each.strip().removeprefix("- ").strip("\"' ") for each in re.split(r"[][,\n]", found[1])]
        if found
        else []
    )
    return list(filter(None, paths)) or [f"{kind}s"]


def _write(texts: Mapping[Path, str], replace: bool) -> None:
    """Each is written beside its place, and only when all are whole are they renamed."""
    for path in texts:
        if path.is_dir():
            raise SqlTreeError(f"Cannot write {path}: it is a folder.")
        if path.exists() and not replace:
            raise SqlTreeError(f"{path} already exists. Use replace=True to overwrite it.")
    with ExitStack() as stack:
        drafts = {}
        for path, text in texts.items():
            for parent in reversed(path.parents):
                if not parent.exists():
                    parent.mkdir()
                    stack.callback(_remove_if_empty, parent)
            scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix=".sqltree-", dir=path.parent))
            drafts[path] = Path(scratch, "draft")
            drafts[path].write_text(text, "utf-8", newline="\n")
        for path, draft in drafts.items():
            draft.replace(path)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
