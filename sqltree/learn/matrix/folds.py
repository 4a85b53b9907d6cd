"""The folds of `cross_validate`."""

from dataclasses import replace

from sqltree.engines.base import Engine
from sqltree.errors import SqlTreeError, warn
from sqltree.learn.matrix import dealing
from sqltree.learn.matrix.census import take_census
from sqltree.learn.matrix.repeats import survey_repeats
from sqltree.learn.options import Options
from sqltree.model.dataset import Dataset

MAX_FOLDS = 1_000

_MANY_COPIES = 0.05


def make_folds(
    engine: Engine, data: Dataset, folds: int | str, options: Options
) -> tuple[str, dict[str, int]]:
    """A relation with a `fold` column, and each fold's number of rows. `folds` is their number or column."""
    is_given = isinstance(folds, str)
    if not is_given and int(folds) > data.n_rows:
        raise SqlTreeError(f"There are only {data.n_rows:,} rows, too few for folds={folds}.")
    # The seed differs from that of the folds which each tree draws among its own rows.
    hashed = dealing.hashed(engine, data, options.seed, more=["'folds'"])
    fits = take_census(engine, replace(data, by=None, groups=()), replace(options, class_weight="balanced"))
    repeats = survey_repeats(engine, hashed, fits, has_folds=is_given)
    relation = data.relation
    if not is_given:
        scope = dealing.scopes(fits, repeats)[0]
        query = dealing.with_turns(hashed, scope, by_row=False)
        columns = [f"x{f}" for f in range(len(data.features))] + [
            "y",
            *["w"] * data.weighted,
            *["g"] * bool(data.by),
        ]
        query = query.then("folds", "prepare/folds.sql", source=query.last, columns=columns, folds=int(folds))
        relation = engine.create("folds", query)
    elif (share := repeats[fits[0]].across_folds) > _MANY_COPIES:
        warn(
            f"{share:.0%} of the rows have a copy in another fold of {folds!r}, so the scores will be too "
            "good. Put copies in one fold, or give folds a number, which does that."
        )
    sizes = {
        each.fold: each.n
        for each in engine.records(engine.render("prepare/fold_sizes.sql", relation=relation))
    }
    if None in sizes:
        raise SqlTreeError(
            f"The fold column {folds!r} is missing in {sizes[None]:,} rows. Give each row a fold."
        )
    if not is_given and len(sizes) < int(folds):
        raise SqlTreeError(
            f"Apart from copies there are only {len(sizes):,} rows, too few for folds={folds}."
        )
    if not 2 <= len(sizes) <= MAX_FOLDS:
        raise SqlTreeError(
            f"The fold column {folds!r} must have 2 to {MAX_FOLDS:,} values, not {len(sizes):,}."
        )
    return relation, sizes
