"""A row for each group of a `by` model, and for each group that only the given data has."""

from collections.abc import Callable
from functools import partial
from typing import Any

from sqltree.model import Model, TreeData
from sqltree.model.rules import category_text, plain
from sqltree.model.segments import segment
from sqltree.model.smoothing import observed_mean
from sqltree.model.values import python_value
from sqltree.present import words
from sqltree.present.report.given import Given
from sqltree.present.report.tables import Row, Table, capital, figure, percent
from sqltree.present.report.views import View, fallback_name

_MAX_GROUPS = 200


def groups(view: View, given: Given) -> Table | None:
    """New groups come first, and then the largest."""
    model, by = view.model, view.model.by
    if by is None:
        return None
    roots = {item.tree_id: at for at, item in enumerate(view.items) if item.node.id == 0}
    measures, evaluated = _measures(model, given), _evaluated(given)

    def row(group: str, tree_id: int, trained: list[str], n_rows: float) -> Row:
        try:
            found = evaluated.get(python_value(by, group), {})
        except (ValueError, ArithmeticError):  # A new group need not be of the column's type.
            found = evaluated.get(group, {})
        cells = [show(found[key]) if key in found else "–" for key, (_, show) in measures.items()]
        if given.drift is not None:
            cells.insert(0, figure(n_rows))
        scored_by = "its own" if tree_id else f"that for {fallback_name(model)}"
        return Row([category_text(by, group)], [scored_by, *cells, *trained], roots[tree_id])

    trained_headings = list(_in_training(model, model.trees[0]))
    new = {} if given.drift is None else given.drift.attrs["unseen_groups"]
    rows = [row(group, 0, ["–"] * len(trained_headings), n_rows) for group, n_rows in new.items()]
    for tree_id, tree in sorted(enumerate(model.trees), key=lambda each: -each[1].nodes[0].weight):
        if tree.group is not None:
            n_rows = given.at(view.items[roots[tree_id]]).n_rows
            rows.append(row(tree.group, tree_id, list(_in_training(model, tree).values()), n_rows))
    headings, styles = [plain(by.name), "Tree"], ["prose"]
    if given.drift is not None:
        headings += [f"Rows in {given.name}", *(heading for heading, _ in measures.values())]
        styles += ["", "tested" if measures and given.is_test_set else ""]
    return Table([*headings, *trained_headings], rows[:_MAX_GROUPS], len(rows), styles)


def _evaluated(given: Given) -> dict[object, dict[Any, Any]]:
    if given.by_group is None:
        return {}
    return dict(zip(given.by_group.iloc[:, 0], given.by_group.to_dict("records"), strict=True))


def _measures(model: Model, given: Given) -> dict[str, tuple[str, Callable[[Any], str]]]:
    """For each column of `evaluate_by` that is shown, its heading and how a value is written."""
    if given.by_group is None:
        return {}
    if model.positive is not None:
        rate = f"Their rate of {words.positive(model)}", percent
        return {"outcome_rate": rate, "mean_score": ("Predicted", percent), "auc": ("AUC", figure)}
    if model.classes:
        return {"accuracy": ("Their accuracy", percent)}
    mean = partial(words.mean, model)
    return {"mean_outcome": ("Their mean", mean), "mean_score": ("Predicted", mean), "mae": ("MAE", figure)}


def _in_training(model: Model, tree: TreeData) -> dict[str, str]:
    root = tree.nodes[0]
    cells = {"rows": figure(root.weight if root.rows is None else root.rows)}
    if model.positive is not None:
        cells["rate"] = percent(segment(model, tree, root).rate)
    elif not model.classes:
        cells["rate" if model.exposure else "mean"] = words.mean(model, observed_mean(model, tree, root))
    named = {f"{capital(name)} in training": cell for name, cell in cells.items()}
    return named | {"Leaves": f"{tree.n_leaves:,}"}
