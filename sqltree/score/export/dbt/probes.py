"""Made-up rows that lie on both sides of a tree's splits, to try its SQL with."""

import itertools
import math
from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta
from decimal import ROUND_FLOOR, Context, Decimal

from sqltree.model import Column, Model, Node, Threshold, TreeData
from sqltree.model.rounding import as_printed, float32s_around
from sqltree.model.spread import later_rows
from sqltree.model.values import python_value, threshold_text
from sqltree.score.run.scorer import tested_columns
from sqltree.sql.dialects import Dialect
from sqltree.sql.dialects.base import ZONED, is_number, is_off_calendar, is_temporal

MAX_PROBES = 100
_CATEGORIES_PER_BRANCH = 3
_WIDE = Context(prec=100)

Probe = dict[Column, str | None]
"""Each input column's value, as DuckDB's text for it."""


def probes(model: Model, dialect: Dialect, with_missing: bool) -> list[Probe]:
    """A row for each leaf, the heaviest first; then, while there is room, each other way into each node."""
    usual: Probe = {
        column.input: next(iter(model.named_categories.get(column, ())), _any_value(column.input))
        for column in tested_columns(model)
    }
    usual |= {model.exposure: "0.25"} if model.exposure else {}
    branches = [(tree, node) for tree in model.trees for node in tree.nodes[1:]]
    branches.sort(key=lambda branch: -branch[1].weight)
    to_leaves = (_rows(model, tree, node, usual)[0] for tree, node in branches if node.is_leaf)
    others = (row for tree, node in branches for row in _rows(model, tree, node, usual))
    found: list[Probe] = []
    for row in itertools.chain(_later(model, usual), to_leaves, others):
        is_held = all(_is_held(dialect, *cell) for cell in row.items())
        if (
            is_held
            and row not in found
            and (with_missing or all(row[each] is not None for each in row if each != model.by))
        ):
            found.append(row)
        if len(found) == MAX_PROBES:
            break
    return found or [usual]


def as_select(dialect: Dialect, rows: Sequence[Probe], more: Sequence[Mapping[str, str]]) -> str:
    """The rows as a query that every engine takes. `more` has further constants for each, by name."""
    lines: list[str] = []
    for row, constants in zip(rows, more, strict=True):
        cells = {**constants, **{column.name: _constant(dialect, column, row[column]) for column in row}}
        named = (sql if lines else f"{sql} AS {dialect.identifier(name)}" for name, sql in cells.items())
        lines.append(f"SELECT {', '.join(named)}")
    return "\nUNION ALL ".join(lines)


def _later(model: Model, usual: Probe) -> list[Probe]:
    """On both sides of the last date of training, where intervals change."""
    if (later := later_rows(model)) is None:
        return []
    column = model.features[later.feature]
    return [usual | {column: _text(column, each)} for each in (later.last, later.last + 1)]


def _rows(model: Model, tree: TreeData, node: Node, usual: Probe) -> list[Probe]:
    path = [node]
    while path[-1].parent is not None:
        path.append(tree.nodes[path[-1].parent])
    rows = [usual | ({model.by: tree.group} if model.by else {})]
    for parent, child in zip(reversed(path), reversed(path[:-1]), strict=False):
        column = model.features[parent.feature or 0]
        rows = [rows[0] | {column.input: each} for each in _ways_in(column, parent, child, rows[0])] or rows[
            :1
        ]
    return rows


def _ways_in(column: Column, parent: Node, child: Node, row: Probe) -> list[str | None]:
    """Values that lead from the parent to the child."""
    is_first = child.id == parent.children[0]
    # Text that SQL or Jinja might misread is the most value trying.
    values: list[str | None] = [*sorted(child.categories, key=str.isalnum)[:_CATEGORIES_PER_BRANCH]]
    if parent.threshold is not None:
        value = _sides(column, parent)[not is_first]
        values = [_with_part(column, row[column.input], int(value)) if column.part else _text(column, value)]
    elif parent.split == "is_missing" and is_first:
        values = [row[column.input] or _any_value(column.input)]
    elif child.takes_unseen and column.sql_type == "VARCHAR":
        values.append(_any_value(column))
    return [*values, None] if child.takes_missing else values


def _sides(column: Column, node: Node) -> tuple[Threshold, Threshold]:
    """The nearest training values if they are known, and else the nearest that the column can have."""
    cut = node.threshold
    assert cut is not None
    if node.neighbours and node.neighbours[0] <= cut < node.neighbours[1]:
        return node.neighbours
    if isinstance(cut, float):
        return float32s_around(cut) if column.sql_type == "FLOAT" else (cut, math.nextafter(cut, math.inf))
    if column.kind != "numeric":
        return int(cut), int(cut) + 1
    step = Decimal(1).scaleb(-int(column.sql_type.partition(",")[2].rstrip(")") or 0))
    below = Decimal(cut).quantize(step, ROUND_FLOOR, _WIDE)
    return below, _WIDE.add(below, step)


def _text(column: Column, value: Threshold) -> str:
    if isinstance(value, float):
        return repr(as_printed(value) if column.sql_type == "FLOAT" else value)
    return threshold_text(column, value)


def _with_part(column: Column, text: str | None, wanted: int) -> str | None:
    """The first date from this one on whose part is as wanted."""
    start = datetime.fromisoformat((text or _any_value(column.input))[:19])
    step = timedelta(hours=1 if column.part == "hour" else 24)
    for moment in (start + count * step for count in range(366)):
        parts = {"quarter": (moment.month + 2) // 3, "weekday": moment.isoweekday()}
        if (parts.get(column.part or "") or getattr(moment, column.part or "", None)) == wanted:
            is_zoned = column.input.sql_type == ZONED
            zone = "+00:00" if is_zoned else ""
            return str(moment.date()) if column.input.kind == "date" else f"{moment}{zone}"
    return text


def _any_value(column: Column) -> str:
    """For text, a category that training is unlikely to have seen."""
    if column.sql_type.startswith("TIMESTAMP"):
        return "2024-01-01 00:00:00" + ("+00:00" if column.sql_type == ZONED else "")
    by_type = {"BOOLEAN": "true", "DATE": "2024-01-01", "TIME": "12:00:00"}
    by_type["UUID"] = "00000000-0000-0000-0000-000000000000"
    return by_type.get(column.sql_type, "0" if is_number(column) else "never seen")


def _is_held(dialect: Dialect, column: Column, text: str | None) -> bool:
    if text is not None and is_temporal(column):
        return not (is_off_calendar(text) or text.startswith("-")) and dialect.holds(column, text)
    return text is None or not column.is_float or math.isfinite(float(text))


def _constant(dialect: Dialect, column: Column, text: str | None) -> str:
    """The value as the table of training held it, which may be as text. A NULL has the column's type."""
    notation = column.notation
    if text is None:
        return "NULLIF({0}, {0})".format(_constant(dialect, column, _any_value(column)))
    if notation.is_duration and notation.held_as:
        if notation.held_as != "text":
            return f"INTERVAL '{Decimal(text):f} seconds'"
        minutes, seconds = divmod(abs(Decimal(text)), 60)
        clock = f"{minutes // 60:f}:{int(minutes % 60):02}:{'0' if seconds < 10 else ''}{seconds:f}"
        return dialect.text(f"-{clock}" if text.startswith("-") else clock)
    if notation.held_as == "text" or (notation.held_as and notation.formats and column.kind == "date"):
        value = python_value(column, text)
        if notation.formats and isinstance(value, date):
            return dialect.text(value.strftime(notation.formats[0]))
        return dialect.text(text.replace(".", notation.decimal or ".") if is_number(column) else text)
    if column.sql_type == "FLOAT":
        return dialect.float32_bound(float(str(python_value(column, text))))
    return dialect.value(column, text)
