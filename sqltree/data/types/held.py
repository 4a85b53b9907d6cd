"""Finds the text columns of a table, a DataFrame or a Parquet file that may hold numbers or dates."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from sqltree.data.sources.source import Source
from sqltree.data.types.shapes import MONTH, TYPED, WEEKDAY
from sqltree.data.types.survey import Survey, survey
from sqltree.engines.base import Engine

SAMPLE_ROWS = 1_000

_START = rf"\s*([^a-zA-Z0-9]{{0,3}}\d|({WEEKDAY},? )?{MONTH}.{{0,2}}\d|{WEEKDAY},? \d|(?i:[+-]?inf)).*"


def with_held_text(engine: Engine, source: Source, names: Iterable[str]) -> Source:
    """The source with surveys of those columns. The first rows rule out the others, which so cost no scan."""
    texts = [name for name in names if source.types[name] == "VARCHAR" and name not in source.surveys]
    if not texts or source.keeps_text:
        return source
    missing = source.options.missing_words
    sample = f"({engine.render('data/sample.sql', relation=source.relation, names=texts, most=SAMPLE_ROWS)})"
    [(n_rows, *balances)] = engine.run(
        "data/likely_values.sql", relation=sample, names=texts, missing=missing, start=_START
    )
    likely = [name for name, balance in zip(texts, balances, strict=True) if (balance or 0) >= 0]
    if n_rows == SAMPLE_ROWS:
        likely = [
            name for name, found in survey(engine, sample, likely, missing).items() if _is_likely(found)
        ]
    return surveyed_as_held(engine, source, likely)


def surveyed_as_held(engine: Engine, source: Source, names: Sequence[str]) -> Source:
    if not names:
        return source
    found = survey(engine, source.relation, names, source.options.missing_words)
    held = {name: replace(each, origin="table") for name, each in found.items()}
    return replace(source, surveys={**source.surveys, **held})


def _is_likely(found: Survey) -> bool:
    counts = {shape: each.count for shape, each in found.shapes.items()}
    n_values = sum(count for shape, count in counts.items() if shape in TYPED or shape == "amount")
    return "code" not in counts and 2 * n_values >= sum(counts.values())
