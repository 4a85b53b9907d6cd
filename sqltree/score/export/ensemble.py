"""An ensemble's answers as expressions over a table's own columns."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from sqltree.errors import SqlTreeError
from sqltree.model import Model
from sqltree.score.compile.bindings import Bindings, case_when
from sqltree.score.compile.conditions import Conditions
from sqltree.score.compile.decision import decide
from sqltree.score.compile.inlined_ensemble import InlinedEnsemble, n_inlined_splits
from sqltree.score.compile.link import inverse_link
from sqltree.score.compile.packed_ensemble import PackedEnsemble
from sqltree.score.compile.raw_score import raw_score, scored_classes
from sqltree.score.explain.top_features import reason_choices
from sqltree.score.export.statements import StagedEnsemble
from sqltree.sql.render import render

MAX_REASONS = 6
"""Each rank nests a subquery in the last, and SQLite's parser holds few."""


class EnsembleExport:
    """`inlined` spells the sums. Without one, the trees are packed."""

    def __init__(self, model: Model, conditions: Conditions, inlined: InlinedEnsemble | None) -> None:
        assert model.ensemble is not None
        self._model, self._ensemble = model, model.ensemble
        self._conditions, self._dialect, self._inlined = conditions, conditions.dialect, inlined

    @cached_property
    def _packed(self) -> PackedEnsemble:
        return PackedEnsemble(self._model, self._conditions)

    @cached_property
    def _has_nan(self) -> str:
        """The test of the rows that take the packed trees although the sums are inlined, if any."""
        model = self._model
        if (
            isinstance(self._inlined, StagedEnsemble)
            or n_inlined_splits(model) <= self._dialect.tuning.max_guarded_splits
        ):
            return ""
        return self._conditions.any_nan(model.features[at] for at in model.tested_features)

    @property
    def is_packed(self) -> bool:
        return self._inlined is None

    def score(self, position: int | None) -> str:
        if self._inlined is not None and not self._has_nan:
            return self._inlined.scores([raw_score(self._model, position)])[0]
        bindings = Bindings(self._dialect)
        return bindings.expression(self._scores(bindings, [position])[0])

    def number(self, position: int | None) -> str:
        """The probability of a class, or else the predicted number."""
        if self._ensemble.link == "identity":
            return self.score(position)
        bindings = Bindings(self._dialect)
        return bindings.expression(self._answers(bindings)[position or 0])

    def prediction(self) -> str:
        model = self._model
        if model.task == "regression":
            return self.number(None)
        bindings = Bindings(self._dialect)
        labels = [self._dialect.value(model.target, label) for label in model.classes]
        return bindings.choice(*decide(model, bindings, self._answers(bindings), labels))

    def contributions(self, position: int | None) -> list[str]:
        """Those of the tested features, where the sums are inlined."""
        assert self._inlined is not None
        return self._inlined.contributions(raw_score(self._model, position))

    def unnested(self, position: int | None, columns: Mapping[str, int | str]) -> str:
        """One item of a SELECT that gives all `columns`, so that the trees are traversed once.

        Each is the contribution of the feature at a position, or else a constant.
        """
        bindings, tested = Bindings(self._dialect), self._model.tested_features
        names = bindings.bind_list("parts", self._packed.contributions(position), len(tested))
        parts = dict(zip(tested, names, strict=True))
        fields = {name: parts[each] if isinstance(each, int) else each for name, each in columns.items()}
        record = bindings.expression(render("score/export/record.sql", self._dialect.name, fields=fields))
        return self._dialect.unnested.format(record)

    def reasons(self, top: int, original: Model) -> dict[str, str]:
        model, count = self._model, len(self._model.tested_features)
        if top > MAX_REASONS:
            raise SqlTreeError(
                f"An ensemble's SQL gives at most {MAX_REASONS} reasons, not {top}. "
                "For more, export output='contributions', and rank those."
            )
        score = raw_score(model, model.positive)
        parts = [] if self.is_packed else self.contributions(model.positive)
        listed = self._packed.contributions(model.positive) if self.is_packed else None
        none = self._dialect.null_text()
        found = dict.fromkeys((f"reason_{rank}" for rank in range(1, top + 1)), none)
        for rank in range(1, min(top, count) + 1):
            bindings = Bindings(self._dialect)
            named = bindings.bind_list("parts", listed, count) if listed else parts
            choices = reason_choices(model, self._conditions, bindings, score, named, rank, original)
            found[f"reason_{rank}"] = bindings.choice(*choices[-1])
        return found

    def _answers(self, bindings: Bindings) -> list[str]:
        return inverse_link(self._model, bindings, self._scores(bindings, scored_classes(self._model)))

    def _scores(self, bindings: Bindings, classes: Sequence[int | None]) -> list[str]:
        if self._inlined is None:
            return bindings.bind_list("scores", self._packed.scores(classes), len(classes))
        sums = [raw_score(self._model, each) for each in classes]
        if not self._has_nan:
            return bindings.bind("scores", self._inlined.scores(sums))
        bare = ",\n".join(InlinedEnsemble(self._model, self._conditions.without_nan()).scores(sums))
        either = case_when([self._has_nan], [self._packed.scores(classes), f"[{bare}]"])
        return bindings.bind_list("scores", either, len(classes))


def inlined_if_small(model: Model, conditions: Conditions) -> InlinedEnsemble | None:
    return (
        InlinedEnsemble(model, conditions)
        if n_inlined_splits(model) <= conditions.dialect.tuning.max_inlined_splits
        else None
    )
