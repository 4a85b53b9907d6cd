"""Tells the text "NA" from the missing NA, in files that quote the one and not the other, as R's do."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from sqltree.data.sources.source import Source
from sqltree.data.types.survey import surveyed_with
from sqltree.engines.base import Engine
from sqltree.engines.duckdb.csv.records import Quoting

Scan = Callable[[Sequence[str], Sequence[str] | None], str]
"""Gives the files' rows with some words as NULL where they are bare: in some columns, or with None in all."""


def with_quoted_words(
    engine: Engine, source: Source, names: Sequence[str], quoting: Quoting, scan: Scan
) -> Source:
    """The source in which words for missing are categories where their quotes say so."""
    surveys = source.surveys
    cells = [(name, word) for name in names for word in surveys[name].absent if word]
    texts = {name for name, _ in cells if surveys[name].may_be_text}
    if not texts or quoting == "none" or source.options.null_values is not None:
        return source
    relation = scan(sorted({word for _, word in cells}), None)
    [counts] = engine.run("duckdb/read/quoted_words.sql", relation=relation, cells=cells)
    quoted: dict[str, set[str]] = {}
    bare: dict[str, set[str]] = {}
    for (name, word), n_quoted in zip(cells, counts, strict=True):
        if n_quoted:
            quoted.setdefault(name, set()).add(word)
        if n_quoted < surveys[name].absent[word]:
            bare.setdefault(name, set()).add(word)

    meant = {name: words - bare.get(name, set()) for name, words in quoted.items() if name in texts}
    if quoted.keys() - texts or (quoting == "all" and not bare):
        meant = {}  # This writer quotes its missing values too.
    elif not bare:
        meant = {name: words & {"NA"} for name, words in meant.items()}
    word, both = _in_both_forms({name: quoted.get(name, set()) & bare.get(name, set()) for name in texts})
    meant |= {name: meant.get(name, set()) | {word} for name in both}

    relation = scan([word], both) if both else source.relation
    missing = {name: [w for w in surveys[name].missing if w not in words] for name, words in meant.items()}
    surveys = surveyed_with(engine, relation, surveys, missing)
    for name, words in quoted.items():
        surveys[name] = replace(
            surveys[name], quoted=frozenset(words), quoted_and_bare=word if name in both else None
        )
    return replace(source, relation=relation, surveys=surveys)


def _in_both_forms(found: Mapping[str, set[str]]) -> tuple[str, list[str]]:
    """A writer has one word for missing. Gives it, and the columns that also hold it in quotes."""
    word = min(set().union(*found.values()), key=lambda each: (each != "NA", each), default="")
    return word, [name for name, words in found.items() if word in words]
