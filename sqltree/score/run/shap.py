"""Runs TreeSHAP in the engine: each distinct row is paired with each leaf."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from sqltree.model import Column
from sqltree.model.rules import Constraint
from sqltree.score.compile.keys import FIRST, UNSEEN, key_spec, keys_by_level
from sqltree.score.explain import shap
from sqltree.score.explain.attribution import contributors, tested_contributors
from sqltree.score.run.scorer import Scorer

_WIDTHS = (2, 4, 6, 8, 10, 12, 16, 24, 32, shap.MAX_PATH_FEATURES)
"""Paths are padded to one of these numbers of factors, and each width has a table."""

_FIELDS = {"slot": "INTEGER", "low": "INTEGER", "high": "INTEGER", "members": "VARCHAR"}
_FIELDS |= {"if_missing": "DOUBLE", "share": "DOUBLE"}
_PADDING = (1, 0, 2**31 - 1, None, 1.0, 1.0)


def with_shap(
    scorer: Scorer, scored: str, classes: Sequence[int | None]
) -> tuple[str, list[str], list[float]]:
    """The rows of `scored` in order, the names of their Shapley values, and each of the `classes`' base.

    There is a value for each of the `tested_contributors`. Of several classes, a row gets its `label`'s.
    """
    engine, model = scorer.engine, scorer.model
    by_name = {column.name: (column, keys) for column, keys in keys_by_level(model).items()}
    tested = dict(by_name[contributors(model)[at]] for at in tested_contributors(model))
    if not tested:
        return scored, [], [shap.game(model, each).base for each in classes]
    specs = [key_spec(scorer.conditions, column, list(keys)) for column, keys in tested.items()]
    keyed = engine.render("score/run/shap_rows.sql", scored=scored, keys=specs, by_label=len(classes) > 1)
    rows = engine.create_in_order("rows", keyed)
    distinct = engine.create("distinct", engine.render("score/run/shap_distinct.sql", rows=rows))
    present = {label for (label,) in engine.rows(f"SELECT DISTINCT label FROM {distinct}")}

    slots = {at: slot for slot, at in enumerate(tested_contributors(model), 1)}
    bases, results = [0.0] * len(classes), []
    for label in sorted(present) or [0]:
        bases[label], paths = shap.game(model, classes[label])
        tables = _path_tables(scorer, paths, tested, slots)
        select = engine.render(
            "score/run/shap.sql", rows=distinct, label=label, tables=tables, n_slots=len(slots)
        )
        results.append(engine.create("shap", select))
        engine.drop(*(table["name"] for table in tables))
    parts = [f"sqltree_shap{slot}" for slot in slots.values()]
    values = {"rows": rows, "distinct": distinct, "results": results, "parts": parts}
    return engine.render("score/run/shap_joined.sql", **values), parts, bases


def _path_tables(
    scorer: Scorer, paths: Sequence[shap.Path], tested: dict[Column, dict[Any, int]], slots: dict[int, int]
) -> list[dict[str, Any]]:
    @cache
    def passing(known: Constraint) -> tuple[int, int, str | None]:
        """The keys that meet it: a range, and for categories a 0 or 1 for each key from 1."""
        keys = tested[known.column]
        if not known.known:
            return 0, 0, None
        if known.allowed is None and not known.excluded:
            low = UNSEEN if known.lower is None else keys[known.lower] + 1
            return low, FIRST + len(keys) if known.upper is None else keys[known.upper], None
        named, others = {*(known.allowed or known.excluded)}, known.allowed is None
        return 0, 0, "".join(str(int(each)) for each in (others, *((key in named) != others for key in keys)))

    by_width: dict[int, list[tuple[Any, ...]]] = {}
    for value, factors in paths:
        width = next(each for each in _WIDTHS if each >= len(factors))
        cells = [cell for at, known, *shares in factors for cell in (slots[at], *passing(known), *shares)]
        by_width.setdefault(width, []).append((value, *cells, *_PADDING * (width - len(factors))))
    tables = []
    for width, rows in sorted(by_width.items()):
        types = {f"{field}{at}": each for at in range(width) for field, each in _FIELDS.items()}
        name = scorer.engine.values("paths", {"value": "DOUBLE"} | types, rows)
        points, weights = shap.quadrature(width)
        tables.append({"name": name, "width": width, "points": points, "weights": weights})
    return tables
