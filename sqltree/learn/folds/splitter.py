"""Puts each row in a part, and makes folds and holdouts of those parts. Only hashes and times have a say.

A part is one period of one shuffle group: `part = period * n_groups + group`. Without a time there is one
period. With one, the groups keep entities apart, or halve the held-out rows.
"""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sqltree.engines.base import Engine
from sqltree.errors import SqlTreeError
from sqltree.learn.folds.dependence import Dependence, find_dependence
from sqltree.learn.folds.periods import N_BLOCKS
from sqltree.learn.options import Options
from sqltree.learn.target import Target
from sqltree.model.dataset import Dataset

N_PARTS = N_BLOCKS
"""Of these, 3, 5 or 10 equal folds can be made."""
FEWEST_ENTITIES = 5
ORIGINS = (0.4, 0.6, 0.8)
"""Rolling-origin validation trains on these shares of the rows, and tests on those up to the next."""

Parts = frozenset[int]


@dataclass(frozen=True, slots=True)
class Fold:
    """The rows of one model: it is trained on some, its size is chosen on others, and it is measured."""

    train: Parts
    validation: Parts = frozenset()
    test: Parts = frozenset()
    is_later: bool = False
    """Whether the test rows are later than all training rows."""


class Splitter:
    def __init__(
        self,
        engine: Engine,
        data: Dataset,
        validation: Dataset | None,
        target: Target,
        options: Options,
        n_folds: int | None = None,
    ) -> None:
        """`n_folds` is for `cross_validate`, which then asks for just so many."""
        self._engine, self._data, self._validation, self._options = engine, data, validation, options
        self._fraction = options.validation if isinstance(options.validation, float) and not n_folds else None
        self.dependence = Dependence() if validation else find_dependence(engine, data, target, options)
        self._check_entities(n_folds or FEWEST_ENTITIES)
        self._salt = [options.seed, n_folds or 0]  # The folds of a fold's own rows are drawn apart from it.

        timeline = self.dependence.timeline
        self._origins: list[float] = []
        self._cuts: list[float] = []
        self._gap = timeline.span_of(options.gap) if timeline else 0.0
        self._is_blocked = bool(timeline) and not data.time and not self._fraction
        if not timeline:
            self._n_groups = 3 if validation or self._fraction else n_folds or N_PARTS
            return
        self._n_groups = 6 if self.dependence.entity else 2
        if self._fraction:
            self._origins = [timeline.cut(1 - self._fraction)]
        elif not n_folds:
            self._origins = sorted(set(map(timeline.cut, ORIGINS)))
        elif not self._is_blocked:
            self._origins = timeline.cuts(n_folds + 1)
        blocks = timeline.cuts(n_folds or N_BLOCKS) if self._is_blocked else []
        self._cuts = sorted({*blocks, *self._origins, *(origin - self._gap for origin in self._origins)})

    @property
    def all_parts(self) -> Parts:
        return frozenset(range((len(self._cuts) + 1) * self._n_groups))

    @property
    def method(self) -> str:
        """What the rows that measure a model are, in words."""
        if self._validation:
            return "validation data"
        if self.dependence.timeline:
            return "later periods of new entities" if self.dependence.entity else "later periods"
        return "new entities" if self.dependence.entity else "random rows"

    def k_fold(self, k: int) -> list[Fold]:
        """Cross-validation; with `time`, from rolling origins.

        Where a date was found and not named, whole periods choose the size, since a change in the last period
        could be learnt from no earlier one. Later periods still measure the model.
        """
        if self._data.time:
            return self._rolling(chooses=True)
        folds = [self._leaving_out(range(first, N_PARTS * k, k)) for first in range(k)]
        return folds + self.later()

    def holdout(self, share: float) -> list[Fold]:
        """One fold that holds out about that share; perhaps with another that only measures."""
        if self._data.time:
            return self._rolling(chooses=True)[-1:]
        fold = self._leaving_out(range(0, N_PARTS, min(round(1 / share), N_PARTS)))
        return [fold, *self.later()[-1:]]

    def later(self) -> list[Fold]:
        """The folds that measure a model on later periods; none without a time."""
        return self._rolling(chooses=False) if self._origins else []

    def given(self) -> Fold:
        """The holdout that the option `validation` asks for."""
        if self._origins:
            return self._rolling(chooses=True)[0]
        return Fold(frozenset({0}), frozenset({1, 2}), frozenset({1, 2}))

    @staticmethod
    def halves(fold: Fold) -> list[Fold]:
        """Two folds, each of which chooses on one half of the held-out rows and is measured on the other."""
        odd = frozenset(part for part in fold.validation if part % 2)
        even = fold.validation - odd
        return [Fold(fold.train, odd, even, fold.is_later), Fold(fold.train, even, odd, fold.is_later)]

    def relation(self, is_stratified: bool) -> str:
        """The data, and any validation data, with `part`, and with the hashes of folds/parts.sql."""
        timeline = self.dependence.timeline
        sql = self._engine.render(
            "folds/parts.sql",
            data=self._data,
            validation=self._validation,
            dependence=self.dependence,
            salt=self._salt,
            is_stratified=is_stratified and not timeline,
            fraction=None if timeline else self._fraction,
            n_groups=self._n_groups,
            time=timeline.sql if timeline else None,
            cuts=self._cuts,
        )
        return f"({sql})"

    def _leaving_out(self, numbers: Iterable[int]) -> Fold:
        """`numbers` are of periods, if there are any, and else of groups."""
        chosen, width = set(numbers), self._n_groups if self._is_blocked else 1
        held = frozenset(part for part in self.all_parts if part // width in chosen)
        return Fold(self.all_parts - held, held, held)

    def _rolling(self, chooses: bool) -> list[Fold]:
        timeline, groups = self.dependence.timeline, set(range(self._n_groups))
        assert timeline
        folds = []
        for number, (origin, end) in enumerate(itertools.pairwise([*self._origins, math.inf])):
            if origin - self._gap <= timeline.starts[0][1]:
                continue
            tested = {2 * (number % 3), 2 * (number % 3) + 1} if self.dependence.entity else groups
            train = self._parts(-math.inf, origin - self._gap, groups - tested or groups)
            test = self._parts(origin, end, tested)
            folds.append(Fold(train, test if chooses else frozenset(), test, is_later=True))
        if not folds:
            raise SqlTreeError(
                f"gap={self._options.gap!r} leaves no earlier row of {timeline.column.name!r} to train on. "
                "Make it shorter."
            )
        return folds

    def _parts(self, start: float, end: float, groups: set[int]) -> Parts:
        firsts: Sequence[float] = [-math.inf, *self._cuts]
        periods = (number for number, first in enumerate(firsts) if start <= first < end)
        return frozenset(period * self._n_groups + group for period in periods for group in groups)

    def _check_entities(self, fewest: int) -> None:
        n_entities = self.dependence.n_entities
        if n_entities is not None and n_entities < fewest:
            names = " and ".join(map(repr, self._data.entity)) or "of these rows"
            raise SqlTreeError(
                f"The entity {names} has only {n_entities:,} different "
                f"{'value' if n_entities == 1 else 'values'}, too "
                f"few for {fewest} folds. `entity` is for a key with many, such as a customer's."
            )
