"""The one query that runs a model on a relation, on which all of sqltree's own scoring builds."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial

from sqltree.engines.base import Engine
from sqltree.model import Column, Model, Node
from sqltree.model.exposure import as_rates
from sqltree.model.spread import interval_at
from sqltree.score.compile.bindings import Bindings
from sqltree.score.compile.blends import blend
from sqltree.score.compile.cases import case
from sqltree.score.compile.conditions import TypedConditions
from sqltree.score.compile.decision import decide
from sqltree.score.compile.intervals import interval_figure
from sqltree.score.compile.packed_tree import PackedTree, n_inlined_terms, node_outputs
from sqltree.score.compile.raw_score import probability_of, value_of
from sqltree.score.compile.routes import Numbering, Stop, splits
from sqltree.score.explain.attribution import packed_contributions, tested_contributors
from sqltree.sql.dialects import dialect_named


def tested_columns(model: Model) -> list[Column]:
    """All that the way through the trees depends on."""
    columns = [*([model.by] if model.by else []), *(model.features[at] for at in model.tested_features)]
    return list({column.name: column for column in columns}.values())


def needed_columns(model: Model) -> list[Column]:
    """All that scoring data must have."""
    return [*tested_columns(model), *filter(None, [model.exposure])]


class Scorer:
    """`typed` has the SQL over `relation` for each of the model's columns, as from `read_scoring`."""

    def __init__(self, engine: Engine, model: Model, relation: str, typed: Mapping[str, str]) -> None:
        self.engine = engine
        self.model = model
        self.aliases = {column.name: f"x{at}" for at, column in enumerate(tested_columns(model))}
        self.aliases |= {model.exposure.name: "exposure"} if model.exposure else {}
        self._rate = "rate" if model.exposure else "value"
        """The column of what the trees give in a regression."""
        self.dialect = dialect_named(engine.dialect)
        self.conditions = TypedConditions(model, self.dialect, lambda column: self.aliases[column.name])
        self.probabilities = [f"p{position}" for position in range(len(model.classes))]
        self.relation = relation
        self.typed = {
            self.aliases[column.name]: self._prepared(column, typed[column.name])
            for column in needed_columns(model)
        }

    @cached_property
    def numbering(self) -> Numbering:
        return Numbering(self.model)

    def _prepared(self, column: Column, sql: str) -> str:
        """Does once for a column what each of its tests would otherwise do."""
        if not column.is_ordered:
            return self.dialect.verbatim(f"({sql})")
        return f"CAST({sql} AS DOUBLE)" if column.is_float else sql

    def query(
        self,
        carry: Mapping[str, str] | None = None,
        *,
        route: bool = True,
        prediction: bool = False,
        probabilities: bool = False,
    ) -> str:
        """The rows of score/run/scored.sql, which also `carry` expressions over the relation under new names.

        A `prediction` is `label` or `value`. Without `route`, the model is not run and `stop` is NULL.
        """
        scored = self._query(carry, route, prediction, probabilities)
        is_exposed = prediction and self.model.exposure
        return self.engine.render("score/run/exposed.sql", scored=scored) if is_exposed else scored

    def _query(
        self, carry: Mapping[str, str] | None, route: bool, prediction: bool, probabilities: bool
    ) -> str:
        model = self.model
        is_regression = model.task == "regression"
        is_packed = model.is_fractional and n_inlined_terms(model) > self.engine.tuning.inlined_terms
        outputs: dict[str, Callable[[Node], float]] = {}
        if is_regression and prediction:
            outputs = {self._rate: value_of}
        elif probabilities or (prediction and model.is_fractional and not is_packed):
            outputs = {name: partial(probability_of, at) for at, name in enumerate(self.probabilities)}
        nodes = [node for _, node in self.numbering.nodes]
        figures = {
            name: {
                "by_node": [value(node) for node in nodes],
                "blend": blend(model, self.conditions, value)
                if model.is_fractional and not is_packed
                else None,
            }
            for name, value in outputs.items()
        }
        walked = decided = None
        if is_packed and (prediction or probabilities):
            walked = PackedTree(model, self.conditions).blend(node_outputs, start="-stop")
        if prediction and model.is_fractional and model.classes:
            bindings, positions = Bindings(self.dialect), range(len(model.classes))
            blended = bindings.bind_list("p", "walked", len(positions)) if is_packed else self.probabilities
            decided = bindings.choice(*decide(model, bindings, blended, positions))
        return self.engine.render(
            "score/run/scored.sql",
            relation=self.relation,
            typed={**self.typed, **(carry or {})},
            stop=self._stop if route else "NULL",
            walked=walked,
            figures=figures,
            labels=[node.label for node in nodes] if prediction and not is_regression else [],
            decided=decided,
        )

    def contributions(self, bindings: Bindings, classes: Sequence[int | None]) -> list[str]:
        """Binds one for each of the `tested_contributors`. Of several `classes`, a row gets its `label`'s."""
        listed = packed_contributions(self.model, self.conditions, classes)
        return bindings.bind_list("parts", listed, len(tested_contributors(self.model)))

    def spread(self, name: str) -> str:
        """An expression for one of the FIGURES of model/spread.py, over a query with the `prediction`."""
        model, at_node = self.model, None
        if model.ensemble is None:
            figures = [interval_at(model.trees[at], node).get(name) for at, node in self.numbering.nodes]
            at_node = self.engine.render("score/run/at_stop.sql", figures=figures)
        figure = interval_figure(model, self.conditions, name, self._rate, at_node)
        return f"({figure} * exposure)" if model.exposure else figure

    @cached_property
    def _stop(self) -> str:
        def number(stop: Stop) -> str:
            return f"{'-' if stop.lacks_value else ''}{self.numbering.number[stop.tree, stop.node.id]}"

        return case(self.model, self.conditions, number, halt=True)

    def moves(self) -> dict[int, str]:
        """For each split, the number of a row's child: 0 if it has none, NULL if it lacks the value."""
        number = self.numbering.number
        found = {}
        for split in splits(self.model, halt=True)[1]:
            if split.node is not None:
                arms = [
                    f"WHEN {self.conditions.passes(constraint)} THEN "
                    + ("0" if to.node is split.node else str(number[split.tree, to.node.id]))
                    for constraint, to in split.branches
                    if to.node is not None and not (isinstance(to, Stop) and to.lacks_value)
                ]
                found[number[split.tree, split.node.id]] = f"CASE {' '.join(arms)} END"
        return found

    def node_id(self) -> str:
        """An expression over the typed columns for the node where a row stops, as `apply` gives it."""
        return case(self.model, self.conditions, lambda stop: str(stop.node.id))

    def select(self, scored: str, columns: Mapping[str, str]) -> str:
        return self.engine.render("score/run/select.sql", scored=scored, columns=columns)

    def actual(self, y: str = "y") -> str:
        """The carried target `y`: its value, or its position among the classes (-1 if it is none of them)."""
        if self.model.task == "regression":
            return f"CAST({y} AS DOUBLE)"
        arms = " ".join(
            f"WHEN {self.dialect.text(label)} THEN {at}" for at, label in enumerate(self.model.classes)
        )
        return f"CASE WHEN {y} IS NOT NULL THEN CASE {self.dialect.verbatim(y)} {arms} ELSE -1 END END"


def dataset_scorer(engine: Engine, model: Model, relation: str) -> Scorer:
    """For a relation whose columns are named and typed as a Dataset's are. It gives rates, as learners do."""
    typed = {column.name: f"x{at}" for at, column in enumerate(model.features)}
    return Scorer(engine, as_rates(model), relation, typed | ({model.by.name: "g"} if model.by else {}))
