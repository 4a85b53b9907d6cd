"""Warns of values that training never met: unseen categories, and dates beyond all its own."""

from contextlib import suppress

import numpy as np

from sqltree.errors import warn
from sqltree.model import Column
from sqltree.model.rules import Constraint
from sqltree.score.run.scorer import Scorer, tested_columns


def warn_of_new_dates(scorer: Scorer) -> None:
    """A threshold on a date cannot carry a trend on, so all later rows count as training's last did."""
    tests: list[tuple[Column, str, str]] = []
    for column in tested_columns(scorer.model):
        for side, text in zip(("before", "after"), column.span or (), strict=False):
            with suppress(ValueError):  # Nothing lies beyond infinity.
                end = int(np.datetime64(text.removesuffix("+00"), column.unit).astype(np.int64))
                beyond = (
                    Constraint(column, lower=end) if side == "after" else Constraint(column, upper=end - 1)
                )
                tests.append((column, f"{side} {text}", scorer.conditions.passes(beyond)))
    found = _count(scorer, [(column, test) for column, _, test in tests], route=False)
    parts = [
        f"{_rows(count)} of {column.name!r} {words}"
        for (column, words, _), (count, _) in zip(tests, found, strict=True)
        if count
    ]
    if parts:
        warn(
            f"Dates beyond all those of training: {', '.join(parts)}. They are scored as the nearest date of "
            "training is. To learn what recurs, leave the date out and train with date_parts."
        )


def warn_of_unseen(scorer: Scorer) -> None:
    """Counts the values that training did not see; for a model of format 1, those that no split names.

    Unless a split at the root tests the column, a value counts only in rows that come to a split of it. In an
    ensemble it always counts.
    """
    model = scorer.model
    reaches: dict[Column, list[str]] = {}
    whole = {model.by, *(model.features if model.ensemble else ())}
    for tree_id, node in () if model.ensemble else scorer.numbering.nodes:
        if node.feature is not None and node.split in ("subset", "multiway"):
            column = model.features[node.feature]
            reaches.setdefault(column, []).append(f"WHEN {scorer.numbering.passes(tree_id, node)} THEN TRUE")
            if (node.split == "multiway" and tree_id == 0) or (tree_id, node.id) == (0, 0):
                whole.add(column)

    tests = {
        column: scorer.conditions.passes(
            Constraint(column, excluded=tuple(sorted({*column.categories, *named})))
        )
        for column, named in model.named_categories.items()
    }
    found = dict(zip(tests, _count(scorer, list(tests.items()), route=False), strict=True))
    doubtful = {
        column: f"{tests[column]} AND CASE {' '.join(reaches[column])} END"
        for column, (count, _) in found.items()
        if count and column not in whole
    }
    found.update(zip(doubtful, _count(scorer, list(doubtful.items()), route=True), strict=True))
    parts = [
        f"{_rows(count)} of {column.name!r} (such as {example!r})"
        for column, (count, example) in found.items()
        if count
    ]
    if parts:
        warn(
            f"Unseen categories, which the {'model' if model.ensemble else 'tree'} has no branch for: "
            f"{', '.join(parts)}. They are still scored."
        )


def _rows(count: int) -> str:
    return f"{count:,} {'row' if count == 1 else 'rows'}"


def _count(scorer: Scorer, tests: list[tuple[Column, str]], route: bool) -> list[tuple[int, str]]:
    if not tests:
        return []
    checks = [{"column": scorer.aliases[column.name], "test": test} for column, test in tests]
    engine = scorer.engine
    (row,) = engine.rows(
        engine.render("score/run/unseen.sql", scored=scorer.query(route=route), checks=checks)
    )
    return list(zip(row[::2], row[1::2], strict=True))
