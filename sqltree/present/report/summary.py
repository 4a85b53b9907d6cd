"""The top of the page: what is predicted, how well on unseen rows, and which segments matter."""

from datetime import UTC
from typing import NamedTuple

import pandas as pd

from sqltree.model import Model, Node
from sqltree.model.rules import listing, plain
from sqltree.model.segments import segment
from sqltree.present import segments, words
from sqltree.present.outline import tree_of
from sqltree.present.report import training
from sqltree.present.report.given import Given
from sqltree.present.report.held_out import held_out
from sqltree.present.report.results import headline
from sqltree.present.report.tables import Figure, Row, figure, percent
from sqltree.present.report.views import View

_SEGMENTS, _CLASSES = 3, 5


class Answer(NamedTuple):
    figures: list[Figure]
    notes: list[str]


class Chief(NamedTuple):
    rows: list[Row]
    """Each with two cells: its outcome, and the small print."""
    note: str


def subtitle(model: Model) -> str:
    if model.ensemble:
        kind = "Random forest" if model.ensemble.kind == "forest" else "Boosted model"
        parts = [f"{kind} of {words.counted(len(model.trees), 'tree')}"]
    else:
        trees = model.trees[1:] or model.trees
        kind = (
            f"A decision tree for each of {words.counted(len(trees), 'group')}"
            if model.by
            else "Decision tree"
        )
        uncut = "" if any(tree.pruning for tree in model.trees) else ", nothing pruned"
        parts = [
            f"{kind} ({model.options['algorithm']}{uncut})",
            words.counted(sum(tree.n_leaves for tree in trees), "leaf", "leaves"),
            f"depth {max(tree.depth for tree in trees):,}",
        ]
    used = f"uses {len(model.tested_features):,} of {words.counted(len(model.features), 'feature')}"
    return " · ".join([*parts, used, f"trained {model.trained_at.astimezone(UTC):%Y-%m-%d %H:%M} UTC"])


def predicted(model: Model) -> Answer:
    target, shares = plain(model.target.name), training.class_shares(model)
    rows = Figure("Training rows", f"{training.n_rows(model):,}")
    weighed = "by weight" if model.options.get("weight") else ""
    if not model.classes:
        quantile = model.options.get("quantile")
        what = f"The {percent(quantile)} quantile" if quantile else "The value"
        mean = Figure("Mean", training.amount(model, training.mean(model)), weighed)
        return Answer([rows, mean], [f"{what} of {target}."])
    if model.positive is None:
        commonest = sorted(range(len(shares)), key=lambda at: -shares[at])[:_CLASSES]
        listed = listing(
            [f"{plain(model.classes[at])} ({percent(shares[at])})" for at in commonest], len(shares)
        )
        first, second = f"The class of {target}: {listed}.", Figure("Classes", f"{len(shares):,}")
    else:
        first = f"Whether {target} is {plain(model.classes[model.positive])}."
        second = Figure(f"Rate of {words.positive(model)}", percent(shares[model.positive]), weighed)
    return Answer([rows, second], [first, *_decision(model)])


def _decision(model: Model) -> list[str]:
    if model.threshold is not None:
        notes = [f"It predicts {words.positive(model)} from a probability of {model.threshold:g}."]
    elif model.costs is not None:
        notes = ["It predicts the class of least expected cost."]
    else:
        notes = ["It predicts the most probable class."]
    reweighted = "Classes were reweighted in training, so its probabilities are not real rates."
    return notes + [reweighted] * words.is_reweighted(model)


def quality(model: Model, given: Given) -> Answer:
    """Scores on the training rows never stand here."""
    held = held_out(model)
    if given.evaluation is not None and not given.is_training:
        rows = words.counted(given.evaluation.to_dict()["n_rows"], "row")
        notes = [f"Measured on the given data ({rows}). This is fair if the model learnt from none of them."]
        if held:
            figures = (
                f"{each.name} {each.value} ({each.beside})" for each in held.figures if each.name != "Error"
            )
            notes.append(f"On rows held out in training: {'; '.join(figures)}.")
        return Answer(headline(model, given.evaluation, given.gains), notes)
    notes = [held.note if held else "Not known: training kept no figure from held-out rows."]
    if given.is_training:
        notes.append("The given data looks like the training rows, so the results below flatter the model.")
    elif not held:
        notes.append("To measure it, make the report with new data that holds the target.")
    return Answer(held.figures if held else [], notes)


def chief(view: View, given: Given) -> Chief:
    """The few segments that hold the most of what is sought."""
    model, order = view.model, segments.ranked(view.model, view.items)
    if len(order) < 2:
        return Chief([], "None: the tree has one leaf, and gives every row the same answer.")
    if model.positive is not None:
        best, together = segments.chief(model, view.items, order, _SEGMENTS)
        note = f"Those with the most {words.positive(model)} beyond chance, in the training rows."
        note += f" {together}" * (len(best) > 1)
    elif model.classes:
        best, note = order[:_SEGMENTS], "The largest, in the training rows."
    else:
        best = sorted(order, key=lambda at: -_pull(model, view.items[at].node))[:_SEGMENTS]
        note = "Those that lie furthest from the mean for their size, in the training rows."
    return Chief([Row(view.terms(at), _described(view, at, given), at) for at in best], note)


def _pull(model: Model, node: Node) -> float:
    return node.weight * abs((node.value or 0.0) - training.mean(model))


def _described(view: View, at: int, given: Given) -> tuple[str, str]:
    model, item = view.model, view.items[at]
    tree, size = tree_of(model, item), words.size(model, item.node)
    if model.positive is None:
        return words.prediction(model, item.node), f"{size}, {words.certainty(model, tree, item.node)}"
    rate, overall = segment(model, tree, item.node).rate or 0.0, training.class_shares(model)[model.positive]
    lift = f"{figure(rate / overall, 2)} times the average, " if overall else ""
    small = lift + size
    if given.drift is not None and given.evaluation is not None and not given.is_training:
        is_own = (given.drift["tree_id"] == item.tree_id) & (given.drift["node_id"] == item.node.id)
        now = given.drift["positive_rate"][is_own].item()
        small += f"; {percent(now)} in the given data" if pd.notna(now) else ""
    return f"{percent(rate)} {words.positive(model)}", small
