"""A single tree's answers as expressions over a table's own columns."""

from collections.abc import Callable
from functools import partial

from sqltree.model import Model, Node, decision
from sqltree.model.spread import check_has_quantiles, spread
from sqltree.score.compile.bindings import Bindings
from sqltree.score.compile.blends import blend
from sqltree.score.compile.cases import case
from sqltree.score.compile.conditions import Conditions
from sqltree.score.compile.decision import decide
from sqltree.score.compile.raw_score import raw_score
from sqltree.score.compile.routes import Stop
from sqltree.score.explain import attribution, reason_codes


class TreeExport:
    def __init__(self, model: Model, conditions: Conditions, blends: bool) -> None:
        self._model, self._conditions, self._blends = model, conditions, blends
        self._dialect = conditions.dialect

    def score(self, position: int | None) -> str:
        """The probability of a class, or else the predicted number."""
        value = raw_score(self._model, position).value
        if self._blends:
            return self._blend(value)
        return self._case(lambda stop: self._dialect.double(value(stop.node)), about=position)

    number = score

    def prediction(self) -> str:
        model = self._model
        if model.task == "regression":
            return self.score(None)
        labels = [self._dialect.value(model.target, label) for label in model.classes]
        if not self._blends or len(labels) == 1 or (len(model.trees) == 1 and model.trees[0].depth == 0):
            return self._case(lambda stop: labels[stop.node.label or 0])
        bindings, probabilities = Bindings(self._dialect), list(map(self.score, range(len(labels))))
        # Up to three classes there are no more pairs than classes, so comparing pairs is as short.
        if len(decision.contenders(model)) <= 3:
            return bindings.choice(*decide(model, bindings, probabilities, labels, self._margin))
        return bindings.choice(*decide(model, bindings, bindings.bind("p", probabilities), labels))

    def _margin(self, first: int, second: int) -> str:
        merit = partial(decision.merit, self._model)
        return self._blend(lambda node: merit(first, node.probabilities) - merit(second, node.probabilities))

    def node_id(self) -> str:
        return self._case(lambda stop: str(stop.node.id))

    def spread(self, name: str) -> str:
        """Quantiles cannot be blended, so a row that would be takes those of the split where it divides."""
        model = self._model
        if name != "std" or model.task != "regression":
            check_has_quantiles(model)

        def answer(stop: Stop) -> str:
            return self._dialect.double(spread(model.trees[stop.tree], stop.node)[name])

        return case(model, self._conditions, answer, halt=self._blends)

    def contributions(self, position: int | None) -> list[str]:
        return attribution.inlined_contributions(self._model, self._conditions, position, self._blends)

    def reasons(self, top: int, original: Model) -> dict[str, str]:
        return reason_codes.expressions(self._model, self._conditions, top, original)

    def _case(self, answer: Callable[[Stop], str], about: int | None = None) -> str:
        return case(self._model, self._conditions, answer, about=about)

    def _blend(self, value: Callable[[Node], float]) -> str:
        return blend(self._model, self._conditions, value)
