"""Finds the text columns of a table, a DataFrame or a Parquet file that may hold numbers or dates."""

from collections.abc import Iterable
from dataclasses import replace

from sqltree.data.sources.source import Source
from sqltree.data.types.shapes import MONTH, TYPED, WEEKDAY
from sqltree.data.types.survey import survey
from sqltree.engines.base import Engine

SAMPLE_ROWS = 1_000

_START = rf"\s*([^a-z0-9]{{0,5}}\d|(Rs|kr)|({WEEKDAY},? )?{MONTH}.{{0,2}}\d|{WEEKDAY},? \d|(?i:[+-]?inf)).*"


def with_held_text(engine: Engine, source: Source, names: Iterable[str]) -> Source:
    """The source with surveys of those columns. The first rows rule out the others, which so cost no scan."""
    if not (texts := _unsurveyed_text(source, names)):
        return source
    missing = source.options.missing_words
    sample = f"({engine.render('data/sample.sql', relation=source.relation, names=texts, most=SAMPLE_ROWS)})"
    [row] = engine.run("data/likely_values.sql", relation=sample, names=texts, missing=missing, start=_START)
    varied = [name for name, is_varied in zip(texts, row[1::2], strict=True) if is_varied]
    likely = [name for name, has_value in zip(texts, row[2::2], strict=True) if has_value]
    if row[0] == SAMPLE_ROWS:
        shapes = {name: each.shapes.keys() for name, each in survey(engine, sample, likely, missing).items()}
        likely = [name for name in likely if shapes[name] & TYPED and "code" not in shapes[name]]
        likely += [name for name in texts if name not in (*varied, *likely)]  # The rows may be sorted.
    return surveyed_as_held(engine, source, likely)


def surveyed_as_held(engine: Engine, source: Source, names: Iterable[str]) -> Source:
    found = survey(engine, source.relation, _unsurveyed_text(source, names), source.options.missing_words)
    held = {name: replace(each, origin="table") for name, each in found.items()}
    return replace(source, surveys={**source.surveys, **held})


def _unsurveyed_text(source: Source, names: Iterable[str]) -> list[str]:
    return [name for name in names if source.types[name] == "VARCHAR" and name not in source.surveys]
