"""Opens what earlier releases stored: models of formats 1 and 2, and their pickles.

Those pickles hold the classes of this package under their names, so the classes that `_PICKLED` lists, and
`Tree`, `Ensemble`, `Model`, `EnsembleData` and the named tuples among their fields, must stay where they are.
"""

from dataclasses import fields, replace
from typing import Any

from sqltree.model.columns import Column, LoadReport
from sqltree.model.log_odds import negated
from sqltree.model.notation import Notation
from sqltree.model.tree import Model, Node, TreeData

_PICKLED: dict[Any, str] = {
    Column: "name kind sql_type n_missing",
    LoadReport: "rows_read rows_skipped columns left_out",
    Notation: "held_as style is_duration decimal is_decimal_shared delimiter date_format date_orders formats "
    "latest_year null_values sentinels bare_word",
    Node: "id parent depth weight impurity class_weights probabilities label value children feature split "
    "threshold n_missing candidates categories share takes_missing takes_unseen",
    TreeData: "nodes group pruning",
}
"""Slotted dataclasses, with the fields that a release pickled as a list."""


def _get_state(self: Any) -> dict[str, Any]:
    return {field.name: getattr(self, field.name) for field in fields(self)}


def _set_state(self: Any, state: dict[str, Any] | list[Any]) -> None:
    """A field that a pickle lacks takes its default, and one that the class has lost is dropped."""
    named = state if isinstance(state, dict) else dict(zip(_PICKLED[type(self)].split(), state, strict=True))
    type(self).__init__(
        self, **{field.name: named[field.name] for field in fields(self) if field.name in named}
    )


for _class in _PICKLED:
    _class.__getstate__, _class.__setstate__ = _get_state, _set_state


def from_pickle(model: Model) -> Model:
    """Of a `Tree` or an `Ensemble` that a release pickled as objects."""
    if model.ensemble is None:
        return replace(model)  # That fills in the positive class, which the first release lacked.
    return from_format_2(replace(model, held_out=vars(model.ensemble).pop("held_out", None)))


def from_format_2(model: Model) -> Model:
    """Its log odds were those of the second class, and its held-out figures did not name their method."""
    if model.ensemble is None:
        return model
    is_second_class = model.ensemble.link == "logistic"
    if model.held_out:
        method = "validation data" if model.options.get("validation") == "data" else "random rows"
        model = replace(model, held_out={"method": method, **model.held_out})
    return negated(model) if is_second_class and model.positive == 0 else model


def from_format_1(model: Model) -> Model:
    """It has no counts of rows, but its weights give them unless rows were weighted or divided."""
    is_divided = model.is_fractional and any(node.n_missing for tree in model.trees for node in tree.nodes)
    if is_divided or model.options.get("weight") is not None:
        return model

    def counted(tree: TreeData) -> TreeData:
        sizes = (sum(model.real_weights(tree, node)) or node.weight for node in tree.nodes)
        nodes = (replace(node, rows=round(size)) for node, size in zip(tree.nodes, sizes, strict=True))
        return replace(tree, nodes=tuple(nodes))

    return replace(model, trees=tuple(map(counted, model.trees)))
