"""A single tree's answers as expressions over a table's own columns."""

from collections.abc import Callable
from functools import partial

from sqltree.model import Model, Node, decision
from sqltree.model.rules import Constraint
from sqltree.model.spread import check_has_quantiles, interval_at, later_interval, later_rows
from sqltree.score.compile.bindings import Bindings, case_when
from sqltree.score.compile.blends import blend
from sqltree.score.compile.cases import case
from sqltree.score.compile.conditions import Conditions
from sqltree.score.compile.decision import decide
from sqltree.score.compile.exposure import times_exposure
from sqltree.score.compile.intervals import interval_figure, is_later
from sqltree.score.compile.raw_score import raw_score, value_of
from sqltree.score.compile.routes import Stop
from sqltree.score.explain import attribution
from sqltree.sql.dialects import exact_style


class TreeExport:
    def __init__(self, model: Model, conditions: Conditions, blends: bool) -> None:
        self._model, self._conditions, self._blends = model, conditions, blends
        self._dialect = conditions.dialect
        self._exact = Conditions(model, exact_style(self._dialect)) if self._dialect.is_plain else conditions
        """Blends are arithmetic, which the decimals of the plain style would overflow."""

    def score(self, position: int | None) -> str:
        """The probability of a class, or else the number that the leaves hold."""
        value = raw_score(self._model, position).value
        return self._either(
            lambda stop: self._dialect.double(value(stop.node)), lambda: self._blend(value), position
        )

    def number(self, position: int | None) -> str:
        """The probability of a class, or else the predicted number."""
        return times_exposure(self._model, self._exact, self.score(position))

    def prediction(self) -> str:
        model = self._model
        if model.task == "regression":
            return self.number(None)
        labels = [self._dialect.value(model.target, label) for label in model.classes]
        if len(labels) == 1 or (len(model.trees) == 1 and model.trees[0].depth == 0):
            return case(model, self._conditions, lambda stop: labels[stop.node.label or 0])
        return self._either(lambda stop: labels[stop.node.label or 0], partial(self._blended_class, labels))

    def _either(
        self, answer: Callable[[Stop], str], blended: Callable[[], str], about: int | None = None
    ) -> str:
        """A CASE, or else the blend. Plain SQL has both, and blends only the rows that lack a value."""
        if self._blends and not self._dialect.is_plain:
            return blended()
        whole = case(self._model, self._conditions, answer, about=about, reserved=self._blends)
        tested = [Constraint(self._model.features[at]) for at in self._model.tested_features]
        if not (self._blends and tested):
            return whole
        is_complete = " AND ".join(map(self._conditions.passes, tested))
        otherwise = "ELSE  -- A value is missing, so the branches are blended."
        return "\n".join([f"CASE WHEN {is_complete} THEN", whole, otherwise, blended(), "END"])

    def _blended_class(self, labels: list[str]) -> str:
        model, bindings = self._model, Bindings(self._exact.dialect)
        probabilities = [self._blend(raw_score(model, at).value) for at in range(len(labels))]
        # Up to three classes there are no more pairs than classes, so comparing pairs is as short.
        if len(decision.eligible_classes(model)) <= 3:
            return bindings.choice(*decide(model, bindings, probabilities, labels, self._margin))
        return bindings.choice(*decide(model, bindings, bindings.bind("p", probabilities), labels))

    def _margin(self, first: int, second: int) -> str:
        utility = partial(decision.utility, self._model)
        return self._blend(
            lambda node: utility(first, node.probabilities) - utility(second, node.probabilities)
        )

    def node_id(self) -> str:
        return case(self._model, self._conditions, lambda stop: str(stop.node.id))

    def spread(self, name: str) -> str:
        """Quantiles cannot be blended, so a row that would be takes those of the split where it divides."""
        model = self._model
        if name != "std" or model.task != "regression":
            check_has_quantiles(model)

        return times_exposure(
            model, self._exact, self._blended_figure(name) if self._blends else self._figure(name)
        )

    def _figure(self, name: str) -> str:
        model, has_later = self._model, later_rows(self._model) is not None
        usual = self._at_stop(self._conditions, name, reserved=has_later)
        if not has_later:
            return usual

        def answer(stop: Stop) -> str:
            return self._dialect.double(later_interval(model, value_of(stop.node))[name])

        beyond = case(model, self._conditions, answer, reserved=1)
        return case_when([is_later(model, self._conditions)], [beyond, usual])

    def _blended_figure(self, name: str) -> str:
        model, bindings = self._model, Bindings(self._exact.dialect)
        if name in ("q50", "std") and not later_rows(model):
            return self._at_stop(self._conditions, name)
        values = [self._blend(value_of), self._at_stop(self._exact, name)]
        return bindings.expression(interval_figure(model, self._exact, name, *bindings.bind("value", values)))

    def _at_stop(self, conditions: Conditions, name: str, reserved: int = 0) -> str:
        def answer(stop: Stop) -> str:
            return conditions.dialect.double(interval_at(self._model.trees[stop.tree], stop.node)[name])

        return case(self._model, conditions, answer, halt=self._blends, reserved=reserved)

    def contributions(self, position: int | None) -> list[str]:
        return attribution.inlined_contributions(
            self._model, self._exact if self._blends else self._conditions, position, self._blends
        )

    def bound_contributions(self, bindings: Bindings, position: int | None) -> list[str]:
        parts = attribution.inlined_contributions(self._model, self._exact, position, self._blends)
        return [f"({each})" for each in parts]

    def _blend(self, value: Callable[[Node], float]) -> str:
        return blend(self._model, self._exact, value)
