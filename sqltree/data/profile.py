"""The work relation, with its generated column names, and the counts that it is checked by."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqltree.engines.base import Engine
from sqltree.errors import SqlTreeError


@dataclass(frozen=True, slots=True)
class Profile:
    """Everything but `n_read` is about the rows that have a target. `data/profile.sql` names the figures."""

    n_read: int
    n_rows: int
    figures: Mapping[str, Any]

    def n_missing(self, column: str) -> int:
        return self.n_rows - int(self.figures[f"known_{column}"])

    def range_of(self, column: str) -> tuple[float, float]:
        return float(self.figures[f"least_{column}"]), float(self.figures[f"greatest_{column}"])

    def about_distinct(self, column: str) -> int:
        """An estimate, good to within a factor of two."""
        return int(self.figures[f"distinct_{column}"])


def work_relation(
    engine: Engine,
    relation: str,
    columns: Mapping[str, str],
    *,
    materialise: bool = False,
    with_target: bool = False,
) -> str:
    select = engine.render("data/project.sql", relation=relation, columns=columns, with_target=with_target)
    return engine.create("data", select) if materialise else f"({select})"


def profile(
    engine: Engine,
    relation: str,
    columns: Sequence[str],
    *,
    numeric_target: bool,
    distinct: Sequence[str] = (),
    ranged: Sequence[str] = (),
) -> Profile:
    names = [f"known_{column}" for column in columns] + [f"distinct_{column}" for column in distinct]
    names += ["whole_y"] if numeric_target else []
    ranged = [*ranged, *(name for name in ("w", "exposure") if name in columns)]
    if numeric_target:
        ranged.append("y")
    names += [f"{end}_{name}" for name in ranged for end in ("least", "greatest")]
    query = engine.render(
        "data/profile.sql",
        relation=relation,
        columns=columns,
        distinct=distinct,
        numeric_target=numeric_target,
        ranged=ranged,
    )
    [values] = engine.rows(query)
    [(n_read,)] = engine.rows(engine.render("data/count.sql", relation=relation))
    figures = dict(zip(names, values, strict=True))
    return Profile(n_read, figures["known_y"], figures)


def check_rows(found: Profile, label: str, target: str, weight: str | None, is_regression: bool) -> None:
    """Refuses data that has nothing to learn from, or whose targets or weights cannot be added up."""
    if not found.n_read:
        raise SqlTreeError(f"There are no rows in {label}.")
    if not found.n_rows:
        raise SqlTreeError(f"The target {target!r} is missing in all {found.n_read:,} rows of {label}.")
    figures = found.figures
    if is_regression and not (math.isfinite(figures["least_y"]) and math.isfinite(figures["greatest_y"])):
        raise SqlTreeError(f"The target {target!r} is infinite in some rows of {label}. Remove those rows.")
    if weight is None:
        return
    if n_missing := found.n_missing("w"):
        fault = f"is missing in {n_missing:,} of {found.n_rows:,} rows"
    elif figures["least_w"] < 0:
        fault = f"is negative ({figures['least_w']:g}) in some rows"
    elif math.isinf(figures["greatest_w"]):
        fault = "is infinite in some rows"
    elif figures["greatest_w"] == 0:
        fault = "is 0 in all rows"
    else:
        return
    raise SqlTreeError(
        f"The weight {weight!r} {fault} of {label}. "
        "Weights must be finite numbers of at least 0, and not all 0."
    )


def check_exposure(found: Profile, label: str, exposure: str) -> None:
    if n_missing := found.n_missing("exposure"):
        fault = f"is missing in {n_missing:,} of {found.n_rows:,} rows"
    elif found.figures["least_exposure"] <= 0:
        fault = f"is not positive ({found.figures['least_exposure']:g}) in some rows"
    elif math.isinf(found.figures["greatest_exposure"]):
        fault = "is infinite in some rows"
    else:
        return
    raise SqlTreeError(
        f"The exposure {exposure!r} {fault} of {label}. A time at risk must be a finite number above 0."
    )
