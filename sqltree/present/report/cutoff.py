"""What acting on the rows that score highest would reach: cumulative gains, for cutoff.js to read."""

from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from sqltree.model import Model
from sqltree.present import words
from sqltree.present.report import chart
from sqltree.present.report.given import Given
from sqltree.present.report.leaves import listed_leaves
from sqltree.present.report.tables import capital, figure, percent
from sqltree.present.report.views import View


class Step(NamedTuple):
    """All the rows whose probability is at least the threshold."""

    threshold: float
    n_rows: float
    n_positives: float


class GainsCurve(NamedTuple):
    name: str
    """Of the rows that it was counted on."""
    steps: list[Step]
    """From the highest threshold down."""
    is_test_set: bool
    is_weighted: bool
    is_binned: bool = False
    """Whether a step holds a range of scores, and not one."""

    @property
    def points(self) -> list[chart.Point]:
        last = self.steps[-1]
        shares = [(each.n_rows / last.n_rows, each.n_positives / last.n_positives) for each in self.steps]
        return [(0.0, 0.0), *shares]

    def recall_at(self, share: float) -> float:
        """Tied rows are taken at random, so the curve is linear between its points."""
        shares, recalls = np.array(self.points).T
        return float(np.interp(share, shares, recalls))


class Cutoff(NamedTuple):
    note: str
    chart: chart.Chart
    headings: list[str]
    """Of the table of segments; none for an ensemble."""
    data: dict[str, Any]


def gains_curves(model: Model, given: Given) -> list[GainsCurve]:
    """The one to trust most comes first."""
    curves, is_weighted = [], bool(model.options.get("weight"))
    if given.gains is not None:
        rows = given.gains[list(Step._fields)].astype(float).itertuples(index=False)
        steps = [Step(*row) for row in rows]
        curves.append(GainsCurve(given.name, steps, given.is_test_set, bool(given.gains.attrs["weight"])))
    if not (curves and given.is_training) and (steps := _training_steps(model)):
        curves.append(GainsCurve("the training rows", steps, False, is_weighted))
    if steps := _held_out_steps(model):
        held_out = GainsCurve("the held-out rows", steps, True, is_weighted, is_binned=True)
        curves.insert(len(curves) if given.is_test_set else 0, held_out)
    return curves


def _held_out_steps(model: Model) -> list[Step]:
    """From the bins of an ensemble's held-out scores. A step's threshold is its bin's lower edge."""
    score = next((each for each in model.distributions if each.subject == "score"), None)
    if model.positive is None or score is None or score.name != model.classes[model.positive]:
        return []
    bins = [each for each in score.bins if each.kind == "range"]
    if not score.is_held_out or any(each.outcome is None for each in bins):
        return []
    steps, n_rows, n_positives = [], 0.0, 0.0
    for lower, each in reversed(list(zip([0.0, *score.cuts], bins, strict=True))):
        size = each.share * score.n_rows
        n_rows, n_positives = n_rows + size, n_positives + size * (each.outcome or 0.0)
        steps.append(Step(lower, n_rows, n_positives))
    return steps if n_positives else []


def _training_steps(model: Model) -> list[Step]:
    """From the counts in a tree's leaves. Leaves of one probability make one step."""
    if model.positive is None or model.ensemble:
        return []
    leaves = [
        (round(node.probabilities[model.positive], 12), model.real_weights(tree, node))
        for tree in model.trees[1:] or model.trees
        for node in tree.nodes
        if node.is_leaf and node.weight
    ]
    steps, n_rows, n_positives = [], 0.0, 0.0
    for probability, tied in groupby(sorted(leaves, reverse=True), key=lambda leaf: leaf[0]):
        for _, weights in tied:
            n_rows, n_positives = n_rows + sum(weights), n_positives + weights[model.positive]
        steps.append(Step(probability, n_rows, n_positives))
    return steps if n_positives else []


def cutoff(model: Model, view: View, given: Given) -> Cutoff | None:
    curves = gains_curves(model, given)
    if not curves:
        return None
    first, outcome = curves[0], words.outcome(model)
    note = f"Counted on {first.name}{', by weight' if first.is_weighted else ''}."
    if not first.is_test_set:
        note += " The model learnt from them, so expect less of new rows."
    if first.is_binned:
        note += " The model keeps their scores in bands, so the figures are approximate."
    lines = [
        chart.Line(capital(each.name), each.points, "main" if each is first else "other")
        for each in reversed(curves)
    ]
    lines += [chart.Line("By chance", [(0, 0), (1, 1)], "guide"), chart.Line("Cut-off", [(0, 0)], "mark")]
    x = chart.linear_axis("Share of rows, highest scores first", [0, 1], are_shares=True)
    y = chart.linear_axis(f"Share of all {words.positive(model)}", [0, 1], are_shares=True)
    headings = [] if model.ensemble else ["Take", "Probability", f"Rate of {words.positive(model)}", "Rows"]
    data = {
        "steps": first.steps,
        "outcome": outcome,
        "unit": "weight" if first.is_weighted else "rows",
        "isTested": first.is_test_set,
        "isBinned": first.is_binned,
        "plot": [chart.LEFT, chart.RIGHT, chart.BOTTOM, chart.TOP],
        "segments": [] if model.ensemble else _segments(view, given, first.is_test_set),
    }
    return Cutoff(note, chart.chart("Gains", x, y, lines), headings, data)


def _segments(view: View, given: Given, is_tested: bool) -> list[tuple[float, int, list[str]]]:
    """Each leaf's probability, position and cells, the most probable first."""
    model, found = view.model, []
    assert model.positive is not None
    for at in listed_leaves(view, given):
        item = view.items[at]
        if is_tested:
            n_rows, rate = given.at(item)
        elif view.is_fallback(at):
            continue
        else:
            weights = model.real_weights(model.trees[item.tree_id or 0], item.node)
            n_rows, rate = item.node.rows or sum(weights), weights[model.positive] / sum(weights)
        probability = item.node.probabilities[model.positive]
        found.append((probability, at, [percent(probability), percent(rate), figure(n_rows)]))
    return sorted(found, key=lambda each: -each[0])
