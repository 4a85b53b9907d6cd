"""Which words mean missing in a column: in training, and again in new data."""

from collections.abc import Collection
from dataclasses import replace
from datetime import date

from sqltree.data.sources.source import Source
from sqltree.data.specs import NULL_VALUES, Csv
from sqltree.data.types.expressions import Typed, expression
from sqltree.data.types.numbers import numbers_among
from sqltree.engines.base import Engine
from sqltree.model import Column


def with_missing_words(engine: Engine, source: Source, name: str, value: Typed) -> Typed:
    """A column of training data, with the words that new data must know of in its notation."""
    found, words = source.surveys.get(name), tuple(source.options.given_words)
    if source.options.null_values is None:
        bare_word = found.quoted_and_bare if found else None
        return replace(value, notation=replace(value.notation, bare_word=bare_word))
    sentinels: tuple[str, ...] = ()
    if value.kind == "numeric" and not value.notation.is_duration:
        sentinels = numbers_among(words, value.notation.decimal)
    elif value.sql_type == "DATE":
        sentinels = tuple(word for word in words if _is_day(word))
    elif value.sql_type == "VARCHAR":
        sentinels = tuple(sorted(filter(None, found.absent if found else words)))
    notation = replace(value.notation, null_values=words, sentinels=sentinels)
    return replace(without(engine, value, sentinels), notation=notation)


def _is_day(word: str) -> bool:
    try:
        return date.fromisoformat(word).isoformat() == word
    except ValueError:
        return False


def without(engine: Engine, value: Typed, sentinels: Collection[str]) -> Typed:
    """The value, and NULL where it equals one of the `sentinels`."""
    if not sentinels:
        return value
    as_type = "DOUBLE" if value.kind == "numeric" else value.sql_type
    return replace(value, sql=expression(engine, "without", value.sql, sentinels, as_type))


def missing_words(source: Source, name: str, column: Column, known: Collection[str]) -> list[str]:
    """For a column of new data that the model reads as `column`, with the categories `known`."""
    found, trained = source.surveys[name], column.notation
    if source.options.null_values is not None:
        return source.options.missing_words
    usual = list(found.missing) if found.origin == "folder" else ["", *NULL_VALUES]
    given = Csv((), null_values=trained.null_values or ()).missing_words
    if column.sql_type != "VARCHAR":
        return list(dict.fromkeys([*usual, *given]))
    if trained.null_values is not None:
        return given

    def is_category(word: str) -> bool:
        """As NA is for Namibia, unless this file would have put it in quotes."""
        if word in found.quoted:
            return word in known or word == found.quoted_and_bare
        return word in known and word != trained.bare_word and not source.quotes_text

    return [word for word in usual if not word or not is_category(word)]
