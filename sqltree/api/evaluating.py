"""The methods that trees and ensembles share for evaluation, drift and the decision rule."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Self

import pandas as pd

from sqltree import score
from sqltree.api.backends import converter
from sqltree.api.described import Described
from sqltree.api.inputs import Columns, Sheet, opened
from sqltree.data import Data
from sqltree.errors import warn
from sqltree.model import decision
from sqltree.score.evaluate.by_segment import evaluate_by
from sqltree.score.evaluate.effects import effects
from sqltree.score.evaluate.feature_drift import LACKS_DISTRIBUTIONS, feature_drift
from sqltree.score.evaluate.labelled import Weight
from sqltree.score.evaluate.reference import with_distributions
from sqltree.score.evaluate.shift_tests import TOLERANCE


class Evaluable(Described):
    def evaluate(
        self,
        data: Data,
        *,
        weight: Weight = None,
        con: object = None,
        columns: Columns = None,
        sheet: Sheet = None,
    ) -> score.Evaluation:
        """How well the model predicts `data`, which must hold the target, beside a constant baseline.

        Args:
            weight: The column of row weights. By default it is the model's own, where the data has it.
                False counts each row once.
        """
        with opened(data, con, sheet, columns, self._model) as (engine, data):
            return score.evaluate(engine, self._model, data, weight)

    def evaluate_by(
        self,
        data: Data,
        column: str,
        *,
        positive: object = None,
        weight: Weight = None,
        con: object = None,
        columns: Columns = None,
        sheet: Sheet = None,
        backend: str = "pandas",
    ) -> pd.DataFrame | Any:
        """A row of figures for each value of `column`, which need not be a feature.

        They are `n_rows`, `outcome_rate`, `mean_score`, `share_flagged`, `recall`, `false_positive_rate`,
        `auc` and `accuracy`; in a regression, `mean_outcome`, `mean_score`, `bias`, `mae` and `rmse`. Columns
        that end in `_low` and `_high` give 95% intervals. `positive` and `weight` are as for `gains`.
        """
        ask = partial(evaluate_by, column=column, weight=weight)
        return self._about(positive)._answer(ask, data, con, columns, sheet, backend)

    def effects(
        self,
        data: Data,
        features: Sequence[str] | None = None,
        *,
        label: object = None,
        weight: Weight = None,
        con: object = None,
        columns: Columns = None,
        sheet: Sheet = None,
        backend: str = "pandas",
    ) -> pd.DataFrame | Any:
        """Partial dependence: the mean prediction if every row of `data` had one value of a feature.

        The columns are `feature`, `value`, `effect`, and the `n_rows` of `data` at or near that value. For
        classes, the effect is the probability of `label`, by default the positive class. Without either, each
        class has rows of its own, which a column `label` names.
        """
        ask = partial(effects, features=features, label=label, weight=weight)
        return self._answer(ask, data, con, columns, sheet, backend)

    def gains(
        self,
        data: Data,
        *,
        positive: object = None,
        weight: Weight = None,
        con: object = None,
        columns: Columns = None,
        sheet: Sheet = None,
        backend: str = "pandas",
    ) -> pd.DataFrame | Any:
        """A row for each cut-off of the positive class's probability on `data`, the highest first.

        It tells what that `threshold` flags: `row_share`, `positive_share`, `precision`, `lift`, `n_rows` and
        `n_positives`. `positive` ranks by another class, and `weight` is as for `evaluate`.
        """
        return self._about(positive)._answer(
            partial(score.gains, weight=weight), data, con, columns, sheet, backend
        )

    def drift(
        self,
        data: Data,
        *,
        tolerance: float = TOLERANCE,
        weight: Weight = None,
        con: object = None,
        columns: Columns = None,
        sheet: Sheet = None,
        backend: str = "pandas",
    ) -> pd.DataFrame | Any:
        """Whether `data` differs from training: in its features, its scores, its segments or its outcome.

        `attrs["verdict"]` is "moved", "steady" or "unchecked", and `attrs["reasons"]` says what moved.
        The rows are a tree's nodes, or the bands of an ensemble's score, worst first.

        Args:
            tolerance: How far beyond chance a stability index must be to count; for an outcome, how far it
                must move in log odds or standard deviations.
            weight: As for `evaluate`.
        """
        if not (self._model.distributions or self._model.ensemble):
            warn(f"The features and the score are not checked. {LACKS_DISTRIBUTIONS}")
        ask = partial(score.drift, tolerance=tolerance, weight=weight)
        return self._answer(ask, data, con, columns, sheet, backend)

    def feature_drift(
        self,
        data: Data,
        by: str | None = None,
        *,
        tolerance: float = TOLERANCE,
        weight: Weight = None,
        con: object = None,
        columns: Columns = None,
        sheet: Sheet = None,
        backend: str = "pandas",
    ) -> pd.DataFrame | Any:
        """A row for each feature and one for the score, against training. It needs no target.

        It has the stability index `psi`, what `chance` alone would give, the shares of missing and unseen
        values beside training's, whether it `moved`, and the `change` in words. Options are as for `drift`.

        Args:
            by: Gives those rows for each value of this column. Many dates are grouped by month.
        """
        ask = partial(feature_drift, by=by, tolerance=tolerance, weight=weight)
        return self._answer(ask, data, con, columns, sheet, backend)

    def with_reference(
        self,
        data: Data,
        *,
        weight: Weight = None,
        con: object = None,
        columns: Columns = None,
        sheet: Sheet = None,
    ) -> Self:
        """The same model with the distributions of `data`, which `drift` then compares with."""
        with opened(data, con, sheet, columns, self._model) as (engine, data):
            return type(self)(with_distributions(engine, self._model, data, weight))

    def _about(self, positive: object) -> Self:
        """The same model with another class of interest. Costs stay, but a threshold is for its own class."""
        if positive is None or decision.class_position(self._model, positive) == self._model.positive:
            return self
        return self.with_decision(positive=positive, costs=self.options["costs"])

    def _answer(
        self, ask: Callable[..., Any], data: Data, con: object, columns: Columns, sheet: Sheet, backend: str
    ) -> Any:
        convert = converter(backend)
        with opened(data, con, sheet, columns, self._model) as (engine, data):
            return convert(ask(engine, self._model, data))

    def with_decision(
        self,
        *,
        threshold: float | None = None,
        costs: Mapping[Any, Any] | None = None,
        positive: object = None,
    ) -> Self:
        """The same probabilities under another decision. With neither, the most probable class wins.

        Args:
            threshold: The least probability at which the positive class is predicted.
            costs: What each (actual, predicted) pair of classes costs, as for `train`.
            positive: Another class of interest.
        """
        return type(self)(decision.decided(self._model, positive, threshold, costs))
