"""An ensemble's answers as expressions over a table's own columns."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from sqltree.model import Model
from sqltree.model.spread import check_has_quantiles
from sqltree.score.compile.bindings import Bindings, case_when
from sqltree.score.compile.conditions import Conditions
from sqltree.score.compile.decision import decide
from sqltree.score.compile.exposure import times_exposure
from sqltree.score.compile.inlined_ensemble import InlinedEnsemble, n_inlined_splits
from sqltree.score.compile.intervals import interval_figure
from sqltree.score.compile.link import inverse_link
from sqltree.score.compile.packed_ensemble import PackedEnsemble
from sqltree.score.compile.raw_score import raw_score, scored_classes
from sqltree.score.export.statements import StagedEnsemble
from sqltree.sql.render import render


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
            return times_exposure(self._model, self._conditions, self.score(position))
        bindings = Bindings(self._dialect)
        number = bindings.expression(self._answers(bindings)[position or 0])
        return times_exposure(self._model, self._conditions, number)

    def spread(self, name: str) -> str:
        check_has_quantiles(self._model)
        bindings = Bindings(self._dialect)
        (value,) = self._answers(bindings)
        if self._ensemble.link != "identity":
            (value,) = bindings.bind("value", [value])
        figure = bindings.expression(interval_figure(self._model, self._conditions, name, value))
        return times_exposure(self._model, self._conditions, figure)

    def prediction(self) -> str:
        model = self._model
        if model.task == "regression":
            return self.number(None)
        bindings = Bindings(self._dialect)
        labels = [self._dialect.value(model.target, label) for label in model.classes]
        return bindings.choice(*decide(model, bindings, self._answers(bindings), labels))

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

    def bound_contributions(self, bindings: Bindings, position: int | None) -> list[str]:
        """Those of the tested features, for an expression that needs them all."""
        score, tested = raw_score(self._model, position), self._model.tested_features
        if self._inlined is None:
            return bindings.bind_list("parts", self._packed.contributions(position), len(tested))
        if self._looks_up_leaves:
            by_node = {id(tree): score.path_contributions(tree) for tree in score.trees}
            values = [lambda tree, node, at=at: by_node[id(tree)][node.id].get(at, 0.0) for at in tested]
            by_feature = self._inlined.looked_up_terms(bindings, score.trees, values)
        else:
            by_feature = self._inlined.contribution_terms(score)
        return [self._inlined.total(score._replace(intercept=0.0), terms) for terms in by_feature]

    @property
    def _looks_up_leaves(self) -> bool:
        is_few = len(self._model.trees) <= self._dialect.tuning.max_bound_leaves
        return is_few and not isinstance(self._inlined, StagedEnsemble)

    def _answers(self, bindings: Bindings) -> list[str]:
        return inverse_link(self._model, bindings, self._scores(bindings, scored_classes(self._model)))

    def _scores(self, bindings: Bindings, classes: Sequence[int | None]) -> list[str]:
        if self._inlined is None:
            return bindings.bind_list("scores", self._packed.scores(classes), len(classes))
        sums = [raw_score(self._model, each) for each in classes]
        if self._looks_up_leaves and len(sums) > 1 and self._ensemble.kind == "forest":
            values = [lambda _, node, score=score: score.value(node) for score in sums]
            by_score = self._inlined.looked_up_terms(bindings, sums[0].trees, values)
            return bindings.bind("scores", list(map(self._inlined.total, sums, by_score)))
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
