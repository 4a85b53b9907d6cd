"""Deals rows into folds, or into a part to train on and one to hold out. Only their hashes have a say."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from sqltree.engines.base import Engine
from sqltree.learn.matrix.census import Fit
from sqltree.learn.matrix.repeats import Repeats
from sqltree.model.dataset import Dataset
from sqltree.sql.query import Query
from sqltree.sql.render import literal

STRATIFIED_ROWS = 50_000
"""Beyond this many rows, chance spreads the classes evenly enough over a holdout."""

_BUCKET_ROWS = 1_000_000
_GROUPS = {
    "g": "VARCHAR",
    "fit": "INTEGER",
    "n_parts": "INTEGER",
    "buckets": "INTEGER",
    "is_natural": "BOOLEAN",
}


@dataclass(frozen=True, slots=True)
class Scope:
    """A dealing of all rows, or of each group's. `fit` and the three fields after it are SQL expressions."""

    name: str
    fit: str
    n_parts: str
    buckets: str
    is_natural: str
    has_repeats: bool
    is_stratified: bool

    @property
    def keys(self) -> str:
        return "fit, " if self.name == "group" else ""

    @property
    def part(self) -> str:
        return f"{self.name}_part"


def scopes(fits: Sequence[Fit], repeats: Mapping[Fit, Repeats]) -> list[Scope]:
    whole, *groups = fits
    own = repeats[whole]
    n_parts, buckets, is_natural = map(literal, (whole.n_parts, _buckets(whole), own.are_natural))
    found = [Scope("whole", "0", n_parts, buckets, is_natural, own.exist, _is_stratified(whole))]
    if groups:
        has_repeats = any(repeats[fit].exist for fit in groups)
        is_stratified = any(map(_is_stratified, groups))
        found.append(Scope("group", "m.fit", "n_parts", "buckets", "is_natural", has_repeats, is_stratified))
    return found


@contextmanager
def group_table(engine: Engine, fits: Sequence[Fit], repeats: Mapping[Fit, Repeats]) -> Iterator[str]:
    """What the templates need to know of each group; "" if there are none."""
    rows = [(fit.group, fit.number, fit.n_parts, _buckets(fit), repeats[fit].are_natural) for fit in fits[1:]]
    table = engine.values("groups", _GROUPS, rows) if rows else ""
    yield table
    engine.drop(table)


def hashed(engine: Engine, data: Dataset, seed: int, groups: str = "", more: Sequence[str] = ()) -> Query:
    """The rows with hashes of their features and of `more`."""
    query = engine.steps(groups=groups, weighted=data.weighted, by_class=bool(data.classes))
    values = {"relation": data.relation, "features": data.features, "more": list(more), "seed": seed}
    return query.then("hashed", "prepare/hashed.sql", **values)


def with_turns(query: Query, scope: Scope, by_row: bool) -> Query:
    """Adds each row's turn. `by_row` spreads identical rows evenly, and needs the target among the hashed."""
    name = scope.name
    if by_row:
        return query.then(f"{name}_turns", "prepare/row_turns.sql", source=query.last, scope=scope)
    query = query.then(f"{name}_tickets", "prepare/tickets.sql", source=query.last, scope=scope)
    return query.then(f"{name}_turns", "prepare/turns.sql", source=query.last, scope=scope)


def _buckets(fit: Fit) -> int:
    return math.ceil(fit.n_rows / _BUCKET_ROWS)


def _is_stratified(fit: Fit) -> bool:
    return fit.n_rows <= STRATIFIED_ROWS or not fit.has_holdout
