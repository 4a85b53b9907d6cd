"""Which rows depend on each other, and so must be held out together."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqltree.engines.base import Engine
from sqltree.errors import warn
from sqltree.learn.folds.copies import Copies, find_copies
from sqltree.learn.folds.periods import Timeline, find_timeline, given_timeline
from sqltree.learn.folds.subjects import find_subject
from sqltree.learn.folds.variance import Anova, anova
from sqltree.learn.options import Options
from sqltree.learn.target import Target
from sqltree.model.dataset import Dataset


@dataclass(frozen=True, slots=True)
class Dependence:
    entity: Sequence[str] = ()
    """The columns of the relation that tell whose row it is."""
    n_entities: int | None = None
    copies: Copies = Copies()  # noqa: RUF009  # It is immutable.
    timeline: Timeline | None = None
    effective_ratio: float = 1.0
    """The independent observations that the rows amount to, as a share of their number."""


def find_dependence(engine: Engine, data: Dataset, target: Target, options: Options) -> Dependence:
    timeline = given_timeline(engine, data, data.time) if data.time else None
    # Whoever names a time and no entity asks about the same customers' later rows.
    if data.entity and (options.entity or not timeline):
        key = engine.render("folds/entity.sql", data=data, entity=["entity"])
        return _of_entities(["entity"], anova(engine, data, target, [key]), timeline)

    copies = find_copies(engine, data, target.sets[0])
    timeline = timeline or find_timeline(engine, data, target)
    may_have_subjects = options.entity is None and not timeline and copies.effective_ratio > 0.7
    if may_have_subjects and (subject := find_subject(engine, data, target)):
        pair, found = subject
        first, second = (data.features[f].name for f in pair)
        warn(
            f"The rows seem to repeat {found.n_groups:,} subjects: {first!r} and {second!r} occur in fixed "
            "pairs, and the target follows them. The rows of each pair are held out together. If the data "
            "has a key for the subject, name it with `entity`; entity=False holds out single rows."
        )
        return _of_entities([f"x{f}" for f in pair], found, None)
    return Dependence(copies=copies, timeline=timeline, effective_ratio=copies.effective_ratio)


def _of_entities(columns: Sequence[str], found: Anova, timeline: Timeline | None) -> Dependence:
    """Kish's design effect: an entity counts once if its rows agree, and once for each if they do not."""
    design_effect = 1 + (found.n_rows / found.n_groups - 1) * found.intraclass
    return Dependence(columns, found.n_groups, timeline=timeline, effective_ratio=1 / design_effect)
