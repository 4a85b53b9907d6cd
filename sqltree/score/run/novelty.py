"""Warns of values that training never met: unseen categories, and dates beyond all its own."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from sqltree.errors import warn
from sqltree.model import Column, Model
from sqltree.model.rules import Constraint
from sqltree.score.compile.conditions import Conditions
from sqltree.score.compile.routes import Numbering
from sqltree.score.run.scorer import Scorer, tested_columns

Tests = list[tuple[Column, str]]
Counter = Callable[[Tests, bool], list[tuple[int, str]]]
"""For each test of a column, how many rows pass it and an example. The flag is whether tests need routes."""


def warn_of_novelty(scorer: Scorer) -> None:
    def count(tests: Tests, route: bool) -> list[tuple[int, str]]:
        if not tests:
            return []
        checks = [{"column": scorer.aliases[column.name], "test": test} for column, test in tests]
        (row,) = scorer.engine.run("score/run/unseen.sql", scored=scorer.query(route=route), checks=checks)
        return list(zip(row[::2], row[1::2], strict=True))

    model = scorer.model
    warn_of_unseen(model, scorer.conditions, count, None if model.ensemble else scorer.numbering)
    warn_of_new_dates(model, scorer.conditions, count)


def warn_of_new_dates(model: Model, conditions: Conditions, counter: Counter) -> None:
    """A threshold on a date cannot carry a trend on, so all later rows count as training's last did."""
    tests: list[tuple[Column, str, str]] = []
    for column in tested_columns(model):
        for side, text in zip(("before", "after"), column.span or (), strict=False):
            with suppress(ValueError):  # Nothing lies beyond infinity.
                end = int(np.datetime64(text.removesuffix("+00"), column.unit).astype(np.int64))
                beyond = (
                    Constraint(column, lower=end) if side == "after" else Constraint(column, upper=end - 1)
                )
                tests.append((column, f"{side} {text}", conditions.passes(beyond)))
    found = counter([(column, test) for column, _, test in tests], False)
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


def warn_of_unseen(model: Model, conditions: Conditions, counter: Counter, routes: Numbering | None) -> None:
    """Counts the values that training did not see; for a model of format 1, those that no split names.

    Unless a split at the root tests the column, a value counts only in rows that come to a split of it.
    Without `routes` it always counts.
    """
    reaches: dict[Column, list[str]] = {}
    whole = {model.by, *(model.features if routes is None else ())}
    if routes is not None:
        for tree_id, node in routes.nodes:
            if node.feature is not None and node.split in ("subset", "multiway"):
                column = model.features[node.feature]
                reaches.setdefault(column, []).append(f"WHEN {routes.passes(tree_id, node)} THEN TRUE")
                if (node.split == "multiway" and tree_id == 0) or (tree_id, node.id) == (0, 0):
                    whole.add(column)

    tests = {
        column: conditions.passes(Constraint(column, excluded=tuple(sorted({*column.categories, *named}))))
        for column, named in model.named_categories.items()
    }
    found = dict(zip(tests, counter(list(tests.items()), False), strict=True))
    doubtful = {
        column: f"{tests[column]} AND CASE {' '.join(reaches[column])} END"
        for column, (count, _) in found.items()
        if count and column not in whole
    }
    found.update(zip(doubtful, counter(list(doubtful.items()), True), strict=True))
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
