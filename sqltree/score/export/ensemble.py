"""An ensemble's answers as expressions over a table's own columns."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from sqltree.errors import SqlTreeError
from sqltree.model import Model
from sqltree.score.compile.answers import answers, decided
from sqltree.score.compile.conditions import Conditions
from sqltree.score.compile.packed import Packed
from sqltree.score.compile.steps import Steps, first_of
from sqltree.score.compile.sums import score_of, scored_classes
from sqltree.score.compile.written import Written, n_splits
from sqltree.score.explain.largest import reason_choices
from sqltree.score.export.staged import Staged
from sqltree.sql.render import render

MOST_REASONS = 6
"""Each rank nests a subquery in the last, and SQLite's parser holds few."""


class EnsembleExport:
    """`written` spells the sums. Without one, they are walked."""

    def __init__(self, model: Model, conditions: Conditions, written: Written | None) -> None:
        assert model.ensemble is not None
        self._model, self._ensemble = model, model.ensemble
        self._conditions, self._dialect, self._written = conditions, conditions.dialect, written

    @cached_property
    def _packed(self) -> Packed:
        return Packed(self._model, self._conditions)

    @cached_property
    def _has_nan(self) -> str:
        """The test of the rows that are walked although the sums are written, if there are such."""
        model = self._model
        if isinstance(self._written, Staged) or n_splits(model) <= self._dialect.most_guarded:
            return ""
        return self._conditions.any_nan(model.features[at] for at in model.tested_features)

    @property
    def is_walked(self) -> bool:
        return self._written is None

    def score(self, position: int | None) -> str:
        if self._written is not None and not self._has_nan:
            return self._written.scores([score_of(self._model, position)])[0]
        steps = Steps(self._dialect)
        return steps.number(self._scores(steps, [position])[0])

    def number(self, position: int | None) -> str:
        """The probability of a class, or else the predicted number."""
        if self._ensemble.link == "identity":
            return self.score(position)
        steps = Steps(self._dialect)
        return steps.number(self._answers(steps)[position or 0])

    def prediction(self) -> str:
        model = self._model
        if model.task == "regression":
            return self.number(None)
        steps = Steps(self._dialect)
        found = self._answers(steps)
        tests, classes = decided(model, steps, found)
        return steps.choice(tests, [self._dialect.value(model.target, model.classes[at]) for at in classes])

    def contributions(self, position: int | None) -> list[str]:
        """Those of the tested features, where the sums are written."""
        assert self._written is not None
        return self._written.contributions(score_of(self._model, position), self._model.tested_features)

    def unnested(self, position: int | None, columns: Mapping[str, int | str]) -> str:
        """One item of a SELECT that gives all `columns`, so that the members are walked once.

        Each is the contribution of the feature at a position, or else a constant.
        """
        steps, tested = Steps(self._dialect), self._model.tested_features
        names = steps.name_list("parts", self._packed.contributions(position), len(tested))
        parts = dict(zip(tested, names, strict=True))
        fields = {name: parts[each] if isinstance(each, int) else each for name, each in columns.items()}
        record = steps.number(render("score/export/record.sql", self._dialect.name, fields=fields))
        return self._dialect.unnested.format(record)

    def reasons(self, top: int, original: Model) -> dict[str, str]:
        model, count = self._model, len(self._model.tested_features)
        if top > MOST_REASONS:
            raise SqlTreeError(
                f"An ensemble's SQL gives at most {MOST_REASONS} reasons, not {top}. "
                "For more, export output='contributions', and rank those."
            )
        score = score_of(model, model.positive)
        parts = [] if self.is_walked else self.contributions(model.positive)
        listed = self._packed.contributions(model.positive) if self.is_walked else None
        none = "NULLIF({0}, {0})".format(self._dialect.text("none"))
        found = dict.fromkeys((f"reason_{rank}" for rank in range(1, top + 1)), none)
        for rank in range(1, min(top, count) + 1):
            steps = Steps(self._dialect)
            named = steps.name_list("parts", listed, count) if listed else parts
            choices = reason_choices(model, self._conditions, steps, score, named, rank, original)
            found[f"reason_{rank}"] = steps.choice(*choices[-1])
        return found

    def _answers(self, steps: Steps) -> list[str]:
        return answers(self._model, steps, self._scores(steps, scored_classes(self._model)))

    def _scores(self, steps: Steps, classes: Sequence[int | None]) -> list[str]:
        if self._written is None:
            return steps.name_list("scores", self._packed.scores(classes), len(classes))
        sums = [score_of(self._model, each) for each in classes]
        if not self._has_nan:
            return steps.name("scores", self._written.scores(sums))
        bare = ",\n".join(Written(self._model, self._conditions.without_nan()).scores(sums))
        either = first_of([self._has_nan], [self._packed.scores(classes), f"[{bare}]"])
        return steps.name_list("scores", either, len(classes))


def written_if_small(model: Model, conditions: Conditions) -> Written | None:
    return Written(model, conditions) if n_splits(model) <= conditions.dialect.most_written else None
