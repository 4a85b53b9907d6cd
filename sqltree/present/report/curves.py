"""How training went: a tree's risk against its leaves, or an ensemble's loss against its rounds."""

from itertools import accumulate
from typing import NamedTuple

from sqltree.model import Model, TreeData
from sqltree.model.ensemble import EnsembleData
from sqltree.model.rules import plain
from sqltree.model.tree import MAX_NODES
from sqltree.present import words
from sqltree.present.report.chart import Chart, Line, chart, count_axis, linear_axis
from sqltree.present.report.held_out import LOSSES, baseline_loss, tree_loss
from sqltree.present.report.tables import capital
from sqltree.present.report.views import fallback_name

_CURVES = 4
_PRUNING = {
    "pre": "A split was made only where it raised accuracy on validation rows.",
    "post": "Subtrees that did not help on validation rows were cut, from the bottom up.",
    "error": "Subtrees were cut where that lowered C4.5's estimate of the errors.",
    "cost_complexity": "Cost-complexity pruning cuts the split that gains least for its leaves first.",
}


class Curves(NamedTuple):
    title: str
    note: str
    charts: list[Chart]


def curves(model: Model) -> Curves | None:
    if model.ensemble:
        return _learning(model, model.ensemble) if model.ensemble.curve else None
    pruned = sorted((tree for tree in model.trees if tree.pruning), key=lambda tree: -tree.nodes[0].weight)
    if not pruned:
        return None
    note = _PRUNING[pruned[0].pruning[0].method]
    if len(model.trees) == 1:
        grown, kept = pruned[0].pruning[0].leaves_before, pruned[0].n_leaves
        note = f"The tree grew to {words.counted(grown, 'leaf', 'leaves')}, and kept {kept:,}. {note}"
    if len(pruned) > _CURVES:
        note += f" The {_CURVES} largest of {len(pruned):,} pruned trees are shown."
    return Curves("Pruning", note, [_pruning(model, tree) for tree in pruned[:_CURVES]])


def _learning(model: Model, ensemble: EnsembleData) -> Curves:
    loss, unit = LOSSES[ensemble.loss], "tree" if ensemble.kind == "forest" else "round"
    kept, baseline = model.trees[-1].round or 0, baseline_loss(model)
    x = count_axis(f"{unit.capitalize()}s", [kept, *(point.round for point in ensemble.curve)])
    lines = [Line(f"Held-out {loss}", ensemble.curve)]
    if baseline is not None:
        lines.append(Line("Baseline", [(x.low, baseline), (x.high, baseline)], "guide"))
    y = linear_axis(capital(loss), [value for line in lines for _, value in line.points])
    chosen = [point for point in ensemble.curve if point.round == kept]
    lines.append(Line(f"This model: {words.counted(kept, unit)}", chosen, "mark"))
    note = f"{_why_it_stopped(model, ensemble)} The chart shows the {loss} on held-out rows. Lower is better."
    return Curves("Why training stopped", note, [chart("", x, y, lines)])


def _why_it_stopped(model: Model, ensemble: EnsembleData) -> str:
    kept, last = model.trees[-1].round or 0, ensemble.curve[-1].round
    if ensemble.kind == "forest":
        return f"A forest does not stop early. This one has {kept:,} trees, and more would not overfit."
    patience, losses = model.options.get("early_stopping"), [each.held_out_loss for each in ensemble.curve]
    if not patience:
        return f"It ran the {words.counted(kept, 'round')} that n_trees asks for, without early stopping."
    best = f"The model is that of round {kept:,}, whose held-out loss was as low as any."
    split = max(1, len(losses) - patience)
    before, lately = min(losses[:split]), min(losses[split:], default=losses[-1])
    n_nodes = sum(len(tree.nodes) for tree in model.trees)
    is_at_limit = last >= model.options.get("n_trees", last) or n_nodes > 0.9 * MAX_NODES
    if len(losses) > patience and not is_at_limit:
        gain = "no gain" if lately >= before else "too little gain"
        return f"It stopped after round {last:,}, since the last {patience:,} had brought {gain}. {best}"
    limit = "n_trees" if last >= model.options.get("n_trees", last) else "the model's size"
    advice = " The loss was still falling, so more rounds may help." if kept == last else ""
    return f"It stopped after round {last:,}, at the limit on {limit}. {best}{advice}"


def _pruning(model: Model, tree: TreeData) -> Chart:
    measure, lines = _risks(model, tree)
    points = [point for line in lines for point in line.points]
    x = count_axis("Leaves", [tree.n_leaves, *(leaves for leaves, _ in points)])
    y = linear_axis(capital(measure), [risk for _, risk in points], are_shares=measure.endswith("error"))
    unpruned = tree.pruning[0].leaves_before
    ends = [line.points[0] for line in lines if line.points[0][0] == unpruned]
    chosen = [(tree.n_leaves, y.low), (tree.n_leaves, y.high)]
    lines += [
        Line(f"This tree: {words.counted(tree.n_leaves, 'leaf', 'leaves')}", chosen, "guide"),
        Line(f"Unpruned: {words.counted(unpruned, 'leaf', 'leaves')}", ends, "mark"),
    ]
    if model.by is None:
        return chart("", x, y, lines)
    title = fallback_name(model) if tree.group is None else f"{plain(model.by.name)}: {plain(tree.group)}"
    return chart(title, x, y, lines)


def _risks(model: Model, tree: TreeData) -> tuple[str, list[Line]]:
    """What the steps measured, and its lines, which start at the unpruned tree."""
    steps = tree.pruning
    first, leaves = steps[0], [steps[0].leaves_before, *(step.leaves_after for step in steps)]
    if first.method != "cost_complexity":
        validation = "validation error" if model.classes else "validation MSE"
        measure = f"change in {'estimated errors' if first.method == 'error' else validation}"
        changes = accumulate((step.risk_after - step.risk_before for step in steps), initial=0.0)
        return measure, [Line(capital(measure), list(zip(leaves, changes, strict=True)))]
    measure = tree_loss(model)
    trained = [first.risk_before, *(step.risk_after for step in steps)]
    held = [first.validation_risk_before, *(step.validation_risk for step in steps)]
    lines = [Line(f"Training {measure}", list(zip(leaves, trained, strict=True)), "other")]
    if points := [(count, risk) for count, risk in zip(leaves, held, strict=True) if risk is not None]:
        lines.append(Line(f"Held-out {measure}", points))
    return measure, lines
