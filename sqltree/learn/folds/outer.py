"""The folds of `cross_validate`: each trains a model of its own, and tests it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqltree.engines.base import Engine
from sqltree.errors import SqlTreeError, warn
from sqltree.learn.folds.copies import find_copies
from sqltree.learn.folds.splitter import Splitter
from sqltree.learn.options import Options
from sqltree.learn.target import Target
from sqltree.model.dataset import Dataset

MAX_FOLDS = 1_000
_MANY_SHARED = 0.05


@dataclass(frozen=True, slots=True)
class OuterFold:
    name: str
    train: Dataset
    test: Dataset


def drawn_folds(
    engine: Engine, data: Dataset, target: Target, options: Options, n_folds: int
) -> list[OuterFold]:
    if n_folds > data.n_rows:
        raise SqlTreeError(f"There are only {data.n_rows:,} rows, too few for folds={n_folds}.")
    splitter = Splitter(engine, data, None, target, options, n_folds)
    parted = engine.create("folds", f"SELECT * FROM {splitter.relation(is_stratified=True)} AS parted")
    sizes: dict[int, int] = dict(engine.run("folds/sizes.sql", relation=parted, column="part"))
    folds = [
        fold for fold in splitter.k_fold(n_folds) if fold.test & sizes.keys() and fold.train & sizes.keys()
    ]
    if not splitter.dependence.timeline and len(folds) < n_folds:
        raise SqlTreeError(
            f"Apart from copies there are only {len(folds):,} rows, too few for folds={n_folds}."
        )
    if not folds:
        raise SqlTreeError(
            "No entity has later rows that another's earlier rows could predict. Leave out `entity`."
        )

    def subset(parts: frozenset[int]) -> Dataset:
        return _subset(engine, data, parted, "part", sorted(parts), sum(sizes.get(part, 0) for part in parts))

    return [
        OuterFold(str(number), subset(fold.train), subset(fold.test)) for number, fold in enumerate(folds)
    ]


def given_folds(engine: Engine, data: Dataset, target: Target, column: str) -> list[OuterFold]:
    sizes: dict[str, int] = dict(engine.run("folds/sizes.sql", relation=data.relation, column="fold"))
    if not 2 <= len(sizes) <= MAX_FOLDS:
        raise SqlTreeError(
            f"The fold column {column!r} must have 2 to {MAX_FOLDS:,} values, not {len(sizes):,}."
        )
    if data.entity:
        ((share,),) = engine.run("folds/shared_entities.sql", relation=data.relation)
        shared = f"another row of their {' and '.join(map(repr, data.entity))}"
    else:
        share, shared = find_copies(engine, data, target.sets[0], has_folds=True).across_folds, "a copy"
    if (share or 0) > _MANY_SHARED:
        warn(
            f"{share:.0%} of the rows have {shared} in another fold of {column!r}, so the scores will be too "
            "good. Put such rows in one fold, or give folds a number, which does that."
        )
    return [
        OuterFold(
            name,
            _subset(engine, data, data.relation, "fold", [name], data.n_rows - size, is_excluded=True),
            _subset(engine, data, data.relation, "fold", [name], size),
        )
        for name, size in sizes.items()
    ]


def _subset(
    engine: Engine,
    data: Dataset,
    relation: str,
    column: str,
    values: Sequence[object],
    n_rows: int,
    is_excluded: bool = False,
) -> Dataset:
    sql = engine.render(
        "folds/subset.sql",
        data=data,
        relation=relation,
        column=column,
        values=values,
        is_excluded=is_excluded,
    )
    return replace(data, relation=sql, n_rows=n_rows)
