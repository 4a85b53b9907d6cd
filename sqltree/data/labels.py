"""Categories, classes and groups: finding them, ordering them, and noticing when they look wrong."""

import unicodedata
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from decimal import Decimal

from sqltree.data.sources.source import folded, listed
from sqltree.data.types.expressions import kind_of
from sqltree.engines.base import Engine
from sqltree.errors import SqlTreeError, warn
from sqltree.model import Column
from sqltree.model.spellings import truth_words
from sqltree.model.values import python_value

LIKELY_ID_ROWS = 10
"""With fewer values than this, it means nothing that all of them differ."""

_PLAIN = {0xFEE0 + code: code for code in range(0x21, 0x7F)} | dict.fromkeys((0xA0, 0x202F, 0x3000), 0x20)
"""Full-width letters, and no-break and ideographic spaces."""


def distinct_values(engine: Engine, relation: str, types: Mapping[str, str]) -> dict[str, tuple[str, ...]]:
    """The texts in each of the relation's columns `types`, in the order of the type that they came from."""
    names = list(types)
    found: list[list[str]] = [[] for _ in names]
    if names:
        for position, text in engine.rows(engine.render("data/distinct.sql", relation=relation, names=names)):
            found[position].append(text)
    return {
        name: tuple(sorted(texts, key=Decimal if kind_of(types[name]) == "numeric" else str))
        for name, texts in zip(names, found, strict=True)
    }


def in_given_order(
    column: Column, present: tuple[str, ...], labels: Iterable[object], option: str = "classes"
) -> tuple[str, ...]:
    """The user's `classes` or `ordered` categories as text. They may include some that the data lacks."""
    if isinstance(labels, str) or not isinstance(labels, Iterable):
        raise SqlTreeError(f"classes must be a list of class labels, not {labels!r}.")
    by_value = {python_value(column, text): text for text in present}
    texts = [_label_text(column, by_value, label, option) for label in labels]
    if absent := [text for text in present if text not in texts]:
        raise SqlTreeError(
            f"{option} must list every {'class' if option == 'classes' else 'category'} of {column.name!r}, "
            f"but lacks {listed(absent)}. "
            f"It lists {listed(texts) or 'none'}."
        )
    if len(set(texts)) < len(texts):
        raise SqlTreeError(f"{option} lists {max(texts, key=texts.count)!r} more than once.")
    return tuple(texts)


def _label_text(column: Column, by_value: Mapping[object, str], label: object, option: str) -> str:
    with suppress(TypeError):
        if label in by_value:
            return by_value[label]
    text = str(label).lower() if column.sql_type == "BOOLEAN" else str(label)
    with suppress(ValueError, ArithmeticError):
        if column.sql_type != "BOOLEAN" or text in ("true", "false"):
            value = python_value(column, text)
            return by_value.get(value, str(value) if kind_of(column.sql_type) == "numeric" else text)
    raise SqlTreeError(f"{option} lists {label!r}, but {column.name!r} holds {column.sql_type} values.")


def other_spellings(texts: Collection[str], named: object) -> dict[str, str]:
    """The one label for each other case of a word for true or false, and for each text that differs from
    another only by outer spaces, the kind of its spaces or the width of its letters.

    Labels that are `named` stay.
    """
    chosen = [each for each in named if isinstance(each, str)] if isinstance(named, Iterable) else []
    known, spellings = {*texts, *chosen}, {}
    for text in texts:
        plain = (text if text.isascii() else text.translate(_PLAIN)).strip(" ")
        if plain != text and plain in known and text not in chosen:
            spellings[text] = plain
    for group in truth_words(known - spellings.keys()).values():
        kept = [text for text in group if text in chosen] or group[:1]
        spellings |= {text: kept[0] for text in group if text not in kept}
    return {text: spellings.get(label, label) for text, label in spellings.items()}


def refuse_classes_alike(name: str, classes: Collection[str]) -> None:
    first_of: dict[str, str] = {}
    for label in classes:
        if (first := first_of.setdefault(label.casefold(), label)) != label:
            raise SqlTreeError(
                f"The target {name!r} holds {first!r} and {label!r}, which differ only in letter case. "
                "Spell them alike, or list all the classes in `classes` to keep them apart."
            )


def refuse_id_as_target(name: str, n_classes: int, n_rows: int) -> None:
    if is_likely_id(n_classes, n_rows):
        raise SqlTreeError(
            f"The target {name!r} is a likely id, with {n_classes:,} different values in {n_rows:,} rows. "
            "Name another target. If each value really is a class, set task='classification'."
        )


def warn_of_spellings(name: str, texts: Collection[str]) -> None:
    """Values that differ only in letter case, width, spaces or a full stop are rarely meant to differ."""
    spellings: dict[str, list[str]] = {}
    for text in texts:
        spellings.setdefault(folded(unicodedata.normalize("NFKC", text)).rstrip("."), []).append(text)
    alike = [" and ".join(map(repr, group)) for group in spellings.values() if len(group) > 1]
    if alike:
        more = f", and {len(alike) - 3:,} more such" if len(alike) > 3 else ""
        warn(
            f"Column {name!r} holds {'; '.join(alike[:3])}{more}. They count as different values; "
            "if they mean the same, spell them alike."
        )


def is_likely_id(n_distinct: int, n_known: int) -> bool:
    return n_known >= LIKELY_ID_ROWS and n_distinct > 0.95 * n_known
